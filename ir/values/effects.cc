#include "ir/values/effects.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/values/classes.h"
#include "ir/values/hooks.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

Effects EffectsOfRow(const Operator& row) {
  if (row.Has(Trait::kUnseen)) return effect::kAny;
  return (row.Has(Trait::kWrites) || row.Has(Trait::kUpdates) ? effect::kWrites : 0) |
         (row.Has(Trait::kRandom) ? effect::kRandom : 0) |
         (row.Has(Trait::kActs) ? effect::kOther : 0);
}

// The project's own classes may do anything for an operator.
bool MayRunSpecialMethod(Evaluator& evaluator, Ref operation) {
  const Tree& tree = operation.tree();
  const auto has = [&](std::string_view name) {
    return evaluator.HasMethod(*operation.module, name);
  };
  constexpr std::string_view kArithmetic[] = {
      "__add__", "__sub__",    "__mul__",    "__matmul__", "__truediv__", "__floordiv__", "__mod__",
      "__pow__", "__lshift__", "__rshift__", "__or__",     "__xor__",     "__and__"};
  const NodeId operand = tree.First(operation.node);
  // A `defaultdict` calls its factory for a key that it lacks.
  if (tree.Is(operation.node, Kind::kSubscript) && tree.Name(operand) != "shape") {
    const Ref made = evaluator.Of(operation.At(operand)).origin;
    if (made.module != nullptr && made.tree().Is(made.node, Kind::kCall) &&
        evaluator.Of(made.At(made.tree().First(made.node))).IsName("collections.defaultdict"))
      return true;
  }
  const bool is_defined = tree.Is(operation.node, Kind::kSubscript)
                              ? tree.Name(operand) != "shape" && has("__getitem__")
                              : has(kArithmetic[static_cast<int>(tree[operation.node].variant) -
                                                static_cast<int>(Variant::kAdd)]);
  return is_defined && std::ranges::any_of(
                           evaluator.Of(operation.At(operand)).objects,
                           [](const Object& each) { return each.role >= Object::Role::kInstance; });
}

Effects EffectsOfCall(Evaluator& evaluator, Ref call) {
  const Tree& tree = call.tree();
  const NodeId function = Callee(tree, call.node);
  Effects effects = 0;

  if (tree.Is(function, Kind::kAttribute)) {
    const std::string_view name = tree.Name(function);
    const Value& receiver = evaluator.Of(call.At(tree.First(function)));
    if (receiver.MayBe(kContainer | kCell) ||
        (receiver.MayBe(kUnknown | kTorchOther) && evaluator.HasMethod(*call.module, name)))
      return effect::kAny;
    if (receiver.MayBe(~(kObject | kNone | kStr))) {
      effects =
          EffectsOfRow(operators::Member(receiver.Is(kArray) ? Framework::kNumPy : Framework::kNone,
                                         operators::Form::kMethod, name));
      if (MayAskToWrite(tree, call.node, false)) effects |= effect::kWrites;
    }
    if (!receiver.MayBe(kObject)) return effects;
  }
  const Value& callee = evaluator.Of(call.At(function));
  if (callee.MayBe(~(kObject | kNone | kDtype))) return effect::kAny;
  for (const Object& each : callee.objects) {
    const Hooks hooks = each.is_layer() ? HooksOn(evaluator, each) : Hooks();
    if (hooks.has_unknown) return effect::kAny;
    for (const Ref hook : hooks.functions)
      effects |= evaluator.solver().Ask({About::kEffects, hook}).effects;
    if (each.role > Object::Role::kOperator) {
      const std::vector<Object> functions = FunctionsOf(evaluator, each);
      if (functions.empty() && evaluator.solver().HasSettled()) return effect::kAny;
      for (const Object& run : functions)
        effects |= evaluator.solver().Ask({About::kEffects, run.ref}).effects;
    } else if (const Operator& row = operators::Named(each.name); !operators::IsListed(row)) {
      if (!library::IsPure(each.name)) return effect::kAny;
    } else if (each.role == Object::Role::kLibraryName && library::MakesOperators(each.name)) {
      if (row.Has(Trait::kWeights) || row.Has(Trait::kUnseen)) effects |= effect::kRandom;
    } else {
      effects |= EffectsOfRow(row) | (IsAskedToWrite(each, call) ? effect::kWrites : 0);
    }
  }
  return effects;
}

}  // namespace

bool IsAskedToWrite(const Object& callee, Ref call) {
  const Operator& row = operators::Named(callee.name);
  const bool is_layer = callee.role == Object::Role::kOperator;
  const Ref settings = is_layer ? callee.ref : call;
  const Tree& tree = settings.tree();
  const bool has_flag = callee.name.starts_with("torch.") &&
                        (row.Has(Trait::kFlagFirst) || row.Has(Trait::kFlagLater));
  int skipped = (is_layer ? 0 : 1) + (row.Has(Trait::kFlagLater) ? 1 : 0);
  for (const NodeId argument : Arguments(tree, has_flag ? settings.node : kNoNode)) {
    if (tree.Is(argument, Kind::kStarred) ||
        (skipped-- <= 0 && !tree.Is(argument, Kind::kKeyword) &&
         !IsLiteral(tree, argument, Variant::kFalse)))
      return true;
  }
  return MayAskToWrite(call.tree(), call.node, false) || MayAskToWrite(tree, settings.node, false);
}

Effects EffectsOf(Evaluator& evaluator, Ref code) {
  const Tree& tree = code.tree();
  Effects effects = 0;
  for (NodeId id = code.node; id != kNoNode && effects != effect::kAny;) {
    const Node& node = tree[id];
    switch (node.kind) {
      case Kind::kCall:
        effects |= EffectsOfCall(evaluator, code.At(id));
        break;
      case Kind::kAttribute:
        for (const Ref property : PropertiesAt(evaluator, code.At(id)))
          effects |= evaluator.solver().Ask({About::kEffects, property}).effects;
        if (node.variant != Variant::kPlain) effects |= effect::kWrites;
        break;
      case Kind::kSubscript:
      case Kind::kBinOp:
        if (node.variant == Variant::kStore || node.variant == Variant::kDel)
          effects |= effect::kWrites;
        if (MayRunSpecialMethod(evaluator, code.At(id))) effects = effect::kAny;
        break;
      case Kind::kAugAssign:
      case Kind::kGlobal:
      case Kind::kNonlocal:
      case Kind::kNamedExpr:
        effects |= effect::kWrites;
        break;
      case Kind::kYield:
      case Kind::kYieldFrom:
      case Kind::kAwait:
      case Kind::kWith:
      case Kind::kImport:
      case Kind::kImportFrom:
      case Kind::kClassDef:
        effects = effect::kAny;
        break;
      default:
        break;  // The rest only evaluate their parts.
    }
    id = node.first != kNoNode && !IsFunction(node.kind) ? node.first
                                                         : tree.SkipSubtree(id, code.node);
  }
  return effects;
}

}  // namespace irtool::evaluate
