#include "ir/values/infer/parameters.h"

#include <algorithm>
#include <set>

#include "ir/flow/signature.h"
#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"
#include "ir/values/classes.h"
#include "ir/values/infer/annotations.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

constexpr Words kAxisNames{"axis axes dim dims"};
// Of lists, dicts and arrays. A Tensor has none of them.
constexpr Words kForeignAttributes{
    "append extend insert pop remove items keys values get update setdefault tobytes tofile "
    "tostring flags flat dump dumps ctypes byteswap setflags partition argpartition compress put"};

// What one call gives the parameter.
Value Passed(Evaluator& evaluator, Ref parameter, const Use& call, bool& is_omitted) {
  const Tree& tree = call.ref.tree();
  const Ref function = parameter.At(parameter.tree().Parent(parameter.node));
  const bool is_method = SelfParameter(function.tree(), function.node) != kNoNode;
  const bool is_call =
      call.how == Use::How::kCalled && tree[call.ref.node].field != Field::kDecorator;
  if (!is_call) {
    // A decorator or a layer in a sequence gets one argument.
    const Signature signature = Signature::Of(function.tree(), function.node, is_method);
    is_omitted |= signature.parameters[0].node != parameter.node;
    if (signature.parameters[0].node != parameter.node) return {};
    if (call.how == Use::How::kCalledInTurn) {
      Value fed = Value(evaluator.Of(call.ref.At(tree.Next(tree.First(call.ref.node)))))
                      .Join(evaluator.Of(call.ref));
      fed.type = {};
      return fed;
    }
    const Ref definition = call.ref.At(tree.Parent(call.ref.node));
    const bool is_class = tree.Is(definition.node, Kind::kClassDef);
    const bool is_innermost = tree[tree.Next(call.ref.node)].field != Field::kDecorator;
    return Value::Of({is_class ? Object::Role::kClass : Object::Role::kFunction, {}, definition})
        .Join({is_innermost ? 0 : kLost});
  }

  const Value& callee = evaluator.Of(call.ref.At(tree.First(call.ref.node)));
  std::set<bool> bindings;
  if (callee.MayBe(kAnyOwn)) bindings.insert(is_method);
  for (const Object& each : callee.objects) {
    for (const Object& run : FunctionsOf(evaluator, each)) {
      if (run.ref == function) bindings.insert(run.is_bound);
    }
  }
  Value value;
  for (const bool is_bound : bindings) {
    const Signature signature = Signature::Of(function.tree(), function.node, is_bound);
    const auto own =
        std::ranges::find(signature.parameters, parameter.node, &Signature::Parameter::node);
    // The receiver goes to a wrapper's first parameter.
    if (own == signature.parameters.end() ||
        (is_bound && !is_method && own == signature.parameters.begin() &&
         own->kind == Variant::kStar))
      value.Join({kLost});
    bool is_given = false;
    for (const Signature::Placement& placement : signature.Place(tree, call.ref.node)) {
      if (std::ranges::count(placement.parameters,
                             static_cast<size_t>(own - signature.parameters.begin())) == 0)
        continue;
      const Value& given = evaluator.Of(call.ref.At(placement.argument));
      value.Join(tree.Is(placement.argument, Kind::kKeyword) && !placement.is_certain ? given.Item()
                                                                                      : given);
      is_given |= placement.is_certain;
    }
    is_omitted |= !is_given;
  }
  return value;
}

bool IsUsedAsNonTensor(Evaluator& evaluator, Ref read) {
  const Tree& tree = read.tree();
  if (const NodeId attribute = Postfix(tree, read.node, Kind::kAttribute); attribute != kNoNode) {
    const NodeId call = Postfix(tree, attribute, Kind::kCall);
    // Only NumPy's `mean` spells it `keepdims`.
    const bool numpy_mean = call != kNoNode && tree.Name(attribute) == "mean" &&
                            tree.Is(tree.Last(call), Kind::kKeyword) &&
                            tree.Name(tree.Last(call)) == "keepdims";
    return numpy_mean || kForeignAttributes.Contains(tree.Name(attribute));
  }
  if (const NodeId item = Postfix(tree, read.node, Kind::kSubscript); item != kNoNode) {
    return IsLiteral(tree, tree.Last(item), Variant::kStr);
  }
  const NodeId call = CallTaking(tree, read.node);
  if (call == kNoNode) return false;
  if (tree.Is(tree.Parent(read.node), Kind::kKeyword) &&
      kAxisNames.Contains(tree.Name(tree.Parent(read.node)))) {
    return true;
  }
  // A test would be pointless if it could only be a Tensor; where it passes, it is known.
  const std::string_view callee = evaluator.Of(read.At(tree.First(call))).library_name();
  return callee == "builtins.isinstance" || callee == "builtins.range" ||
         library::IsArrayPackage(library::Package(callee)) ||
         operators::Named(callee).rank == RankRule::kData;
}

// A network's input is likely a Tensor, unless its name, its default or its uses say otherwise.
bool LooksLikeTensor(Evaluator& evaluator, Ref parameter) {
  const Tree& tree = parameter.tree();
  const NodeId fallback = tree.Child(parameter.node, Field::kDefault);
  if (kAxisNames.Contains(tree.Name(parameter.node)) ||
      (fallback != kNoNode && evaluator.Of(parameter.At(fallback)).MayBe(~(kNone | kAnyTensor))))
    return false;
  return std::ranges::none_of(parameter.module->ReadsOf(parameter.node), [&](NodeId read) {
    return IsUsedAsNonTensor(evaluator, parameter.At(read));
  });
}

}  // namespace

Value Parameter(Evaluator& evaluator, Ref parameter) {
  const Tree& tree = parameter.tree();
  const Ref function = parameter.At(tree.Parent(parameter.node));
  if (SelfParameter(tree, function.node) == parameter.node) {
    const bool is_class = HasDecorator(tree, function.node, "classmethod") ||
                          Words{"__new__ __init_subclass__"}.Contains(tree.Name(function.node));
    const Ref owner = parameter.At(ClassOf(tree, function.node));
    if (!is_class) return Value::Of({Object::Role::kSelf, {}, owner});
    Value classes;
    for (const Use& relative :
         evaluator.AskUses(About::kFamily, owner, static_cast<uint32_t>(Object::Role::kSelf))) {
      if (relative.is_open() || LineageOf(evaluator, relative.ref).MayDeriveFrom(owner))
        classes.Join(relative.is_open() ? Value{kLost}
                                        : Value::Of({Object::Role::kClass, {}, relative.ref}));
    }
    return classes;
  }

  Value value;
  bool is_called = false;
  bool is_omitted = false;
  for (const Use& call : evaluator.AskUses(About::kCalls, function)) {
    value.Join(call.is_open() ? Value{call.how == Use::How::kGivenData ? kForeign : kLost}
                              : Passed(evaluator, parameter, call, is_omitted));
    is_omitted |= call.is_open();
    is_called |= call.ref.module != function.module || call.is_open() ||
                 !tree.Contains(function.node, call.ref.node);
  }
  if (!is_called && evaluator.solver().HasSettled()) {
    value.Join({kForeign});
    is_omitted = true;
  }
  const Variant variant = tree[parameter.node].variant;
  if (variant >= Variant::kStar)
    return Value::Container(
        variant == Variant::kStar ? kTuple : kDict,
        variant == Variant::kStar ? value : value.Join(evaluator.Ask(About::kAdded, parameter)));
  if (const NodeId fallback = tree.Child(parameter.node, Field::kDefault);
      fallback != kNoNode && is_omitted)
    value.Join(evaluator.Of(parameter.At(fallback)));
  // Its callers may be dead code, or only each other.
  if (value.sorts == 0 && evaluator.solver().HasSettled()) value = {kLost};
  if (!value.MayBe(kUnknown | kTorchOther)) return value;

  if (const NodeId annotation = tree.Child(parameter.node, Field::kAnnotation);
      annotation != kNoNode)
    return Declared(evaluator, std::move(value), parameter.At(annotation));
  const Framework framework = EntryPointOf(evaluator, function);
  if (framework == Framework::kTorch) return value.Without(kUnknown).Join({kTorchOther});
  if (framework == Framework::kMindSpore && value.MayBe(kUnknown) &&
      LooksLikeTensor(evaluator, parameter))
    value.sorts = (value.sorts & ~kUnknown) | kGuessed;
  return value;
}

}  // namespace irtool::evaluate
