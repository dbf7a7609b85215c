#include "ir/values/infer/demands.h"

#include "ir/flow/signature.h"
#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/values/classes.h"
#include "ir/values/semantics.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

// No more than this is looked at for one value, so that the work on a long function stays linear.
constexpr int kMostStatements = 24;
constexpr int kMostNodes = 1000;  // Of one statement.
constexpr int kMostLevels = 64;

// Whether the node is evaluated whenever its statement is.
bool AlwaysRuns(const Tree& tree, NodeId id, NodeId statement) {
  for (; id != statement; id = tree.Parent(id)) {
    const Kind kind = tree[tree.Parent(id)].kind;
    const bool is_first = tree.First(tree.Parent(id)) == id;
    const bool is_lazy =
        kind == Kind::kIfExp
            ? tree[id].field != Field::kTest
            : !is_first && (kind == Kind::kBoolOp || kind == Kind::kCompare || kind == Kind::kIf);
    if (is_lazy || kind == Kind::kBlock || kind == Kind::kLambda || kind == Kind::kAssert ||
        IsComprehension(kind))
      return false;
  }
  return true;
}

// There, raising may be what the code expects.
bool MayBeInTry(const Tree& tree, NodeId id) {
  for (int level = 0; id != kNoNode && !IsFunction(tree[id].kind); id = tree.Parent(id)) {
    if (tree.Is(id, Kind::kTry) || ++level > kMostLevels) return true;
  }
  return false;
}

bool IsPlainLocal(Ref name) {
  Names& names = name.module->names();
  const Variable* variable = names.VariableOf(name.node);
  const NodeId scope = name.tree().Is(name.node, Kind::kParameter) ? name.tree().Parent(name.node)
                                                                   : names.ScopeOf(name.node);
  return variable != nullptr && !variable->rebound_elsewhere && variable->scope == scope &&
         (name.tree().Is(scope, Kind::kFunctionDef) || scope == name.tree().root()) &&
         !MayBeInTry(name.tree(), name.node);
}

Value DemandByCallee(Evaluator& evaluator, Ref call, NodeId argument) {
  const Tree& tree = call.tree();
  const Value callee = evaluator.Of(call.At(tree.First(call.node))).Without(kNone);
  if (callee.MayBe(~kObject) || (callee.sorts == 0 && evaluator.solver().HasSettled()))
    return {kLost};
  Value demanded;
  for (const Object& each : callee.objects) {
    if (each.role <= Object::Role::kOperator) {
      const bool is_strict =
          operators::Named(each.name).Has(Trait::kStrict) &&
          tree.Next(tree.First(call.node)) == argument &&
          (each.role == Object::Role::kOperator || !library::IsClassName(each.name));
      demanded.Join(is_strict ? Value{.sorts = TensorSortOf(library::HomeOf(each.name).framework),
                                      .demand = call}
                              : Value{kLost});
      continue;
    }
    const std::vector<Object> functions = FunctionsOf(evaluator, each);
    if (functions.empty() && evaluator.solver().HasSettled()) return {kLost};
    for (const Object& function : functions) {
      const Signature signature =
          Signature::Of(function.ref.tree(), function.ref.node, function.is_bound);
      for (const Signature::Placement& placement : signature.Place(tree, call.node)) {
        if (placement.argument != argument) continue;
        if (!placement.is_certain || placement.parameters.empty() ||
            signature.parameters[placement.parameters[0]].kind >= Variant::kStar)
          return {kLost};
        demanded.Join(evaluator.Ask(
            About::kDemand, function.ref.At(signature.parameters[placement.parameters[0]].node)));
      }
    }
  }
  return demanded;
}

// What an array's method or arithmetic gives is an array, so the demand passes through those.
Value DemandOnResult(Evaluator& evaluator, Ref expression) {
  const Tree& tree = expression.tree();
  for (NodeId id = tree.WithParentheses(expression.node);; id = tree.WithParentheses(id)) {
    const NodeId parent = tree.Parent(id);
    const NodeId method = Postfix(tree, id, Kind::kAttribute);
    if (const NodeId call = method != kNoNode ? Postfix(tree, method, Kind::kCall) : kNoNode;
        call != kNoNode) {
      if (const Framework framework = TellingFramework(evaluator, expression.At(call));
          framework != Framework::kNone)
        return {.sorts = TensorSortOf(framework), .demand = expression.At(call)};
      if (operators::Member(Framework::kNumPy, operators::Form::kMethod, tree.Name(method)).gives !=
              Gives::kTensor ||
          evaluator.HasMethod(*expression.module, tree.Name(method)))
        return {kLost};
      id = call;
    } else if (tree.Is(parent, Kind::kBinOp)) {
      const NodeId other = tree.First(parent) == id ? tree.Last(parent) : tree.First(parent);
      if (!IsLiteral(tree, other, Variant::kInt) && !IsLiteral(tree, other, Variant::kFloat))
        return {kLost};
      id = parent;
    } else if (tree.Is(parent, Kind::kAssign) && tree.Is(tree.First(parent), Kind::kName)) {
      return evaluator.Ask(About::kDemand, expression.At(tree.First(parent)));
    } else {
      return tree.Is(parent, Kind::kCall) && tree.First(parent) != id
                 ? DemandByCallee(evaluator, expression.At(parent), id)
                 : Value{kLost};
    }
  }
}

// Nothing if the statement leaves the question open.
std::optional<Value> DemandIn(Evaluator& evaluator, Ref statement, Symbol name, bool must_go_on) {
  const Tree& tree = statement.tree();
  bool ends = false;
  std::vector<NodeId> reads;
  for (int count = 0; const NodeId id : tree.Subtree(statement.node)) {
    const Node& node = tree[id];
    if (node.kind == Kind::kNamedExpr || ++count > kMostNodes) return Value{kLost};
    if (node.name == name && node.kind == Kind::kName && node.variant == Variant::kPlain)
      reads.push_back(id);
    ends |= node.name == name && IsBinding(node);
    ends |= must_go_on && (node.kind == Kind::kReturn || node.kind == Kind::kBreak ||
                           node.kind == Kind::kContinue || node.kind == Kind::kYield ||
                           node.kind == Kind::kYieldFrom);
  }
  // Looking back, a statement that binds the name has read an older value.
  for (const NodeId read : ends && !must_go_on ? std::vector<NodeId>() : reads) {
    if (!AlwaysRuns(tree, read, statement.node)) continue;
    if (Value demanded = DemandOnResult(evaluator, statement.At(read)); !demanded.MayBe(kUnknown))
      return demanded;
  }
  return ends ? std::optional(Value{kLost}) : std::nullopt;
}

}  // namespace

Framework TellingFramework(Evaluator& evaluator, Ref call) {
  const Tree& tree = call.tree();
  const std::string_view name = tree.Name(Callee(tree, call.node));
  const Operator row = operators::Member(Framework::kNone, operators::Form::kMethod, name);
  if (!row.Has(Trait::kTelling) ||
      (row.rank == RankRule::kSizes && tree.Next(tree.Next(tree.First(call.node))) == kNoNode))
    return Framework::kNone;
  const bool has_torch = call.module->Imports("torch");
  const Framework framework = has_torch ? Framework::kTorch : Framework::kMindSpore;
  return has_torch != call.module->Imports("mindspore") &&
                 operators::Member(framework, operators::Form::kMethod, name)
                     .Has(Trait::kTelling) &&
                 !evaluator.HasMethod(*call.module, name)
             ? framework
             : Framework::kNone;
}

Value DemandOnBinding(Evaluator& evaluator, Ref binding) {
  const Tree& tree = binding.tree();
  if (!IsPlainLocal(binding) ||
      !(binding.module->Imports("mindspore") || binding.module->Imports("torch")))
    return {kLost};
  const NodeId owner = tree.StatementOf(binding.node);
  const bool opens_block = tree.Is(binding.node, Kind::kParameter) || tree.Is(owner, Kind::kFor);
  if (!opens_block &&
      (!tree.Is(owner, Kind::kAssign) || tree.Is(tree.Parent(binding.node), Kind::kNamedExpr)))
    return {kLost};
  NodeId statement = opens_block ? tree.First(tree.Child(owner, Field::kBody)) : tree.Next(owner);
  for (int count = 0; statement != kNoNode && count < kMostStatements;
       ++count, statement = tree.Next(statement)) {
    if (std::optional<Value> answer =
            DemandIn(evaluator, binding.At(statement), tree[binding.node].name, true))
      return std::move(*answer);
  }
  return {kLost};
}

Value DemandAt(Evaluator& evaluator, Ref expression) {
  const Tree& tree = expression.tree();
  if (MayBeInTry(tree, expression.node)) return {kLost};
  if (Value demanded = DemandOnResult(evaluator, expression); !demanded.MayBe(kUnknown))
    return demanded;
  if (!tree.Is(expression.node, Kind::kName) || !IsPlainLocal(expression)) return {kLost};
  const NodeId own = tree.StatementOf(expression.node);
  for (const bool is_forward : {true, false}) {
    NodeId statement = is_forward ? own : tree.Previous(own);
    for (int count = 0; statement != kNoNode && count < kMostStatements; ++count) {
      const std::optional<Value> answer =
          DemandIn(evaluator, expression.At(statement), tree[expression.node].name, is_forward);
      if (answer && !answer->MayBe(kUnknown)) return *answer;
      if (answer) break;
      statement = is_forward ? tree.Next(statement) : tree.Previous(statement);
    }
  }
  return {kLost};
}

}  // namespace irtool::evaluate
