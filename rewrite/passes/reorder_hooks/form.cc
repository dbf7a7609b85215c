#include "rewrite/passes/reorder_hooks/form.h"

#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "rewrite/passes/reorder_hooks/uses.h"

namespace irtool::hooks {
namespace {

// The node that reads or keeps the call's result, or kNoNode.
NodeId FindHandleUser(RuleContext& context, NodeId call) {
  const Tree& tree = context.tree();
  const NodeId value = tree.WithParentheses(call);
  const NodeId statement = tree.Parent(value);
  if (tree.Is(statement, Kind::kExpr)) return kNoNode;
  const bool is_assigned =
      tree.Is(statement, Kind::kAssign) || tree.Is(statement, Kind::kAnnAssign);
  if (!is_assigned || tree[value].field != Field::kValue) return statement;

  const Flow& flow = context.module().FlowAround(call);
  for (const NodeId target : tree.Children(statement)) {
    if (tree[target].field != Field::kTarget) continue;
    if (!flow.TracksBinding(target)) return target;
    const Variable* variable = context.module().names().VariableOf(target);
    const std::vector<NodeId> reads = flow.ReadsAfter(flow.After(target), variable);
    if (!reads.empty()) return reads[0];
    for (const NodeId read : variable->reads) {
      if (!flow.Tracks(read)) return read;
    }
    for (const NodeId binding : variable->bindings) {
      if (tree[binding].variant == Variant::kDel) return binding;
    }
  }
  return kNoNode;
}

NodeId FindRequiresGradTest(const Tree& tree, const Hook& hook) {
  for (NodeId block = hook.statement; block != hook.function; block = tree.Parent(block)) {
    if (!tree.Is(tree.Parent(block), Kind::kIf) || tree[block].field != Field::kBody) continue;
    for (const NodeId id : tree.Subtree(tree.Previous(block))) {
      if (tree.Is(id, Kind::kAttribute) && tree.Name(id) == "requires_grad") return id;
    }
  }
  return kNoNode;
}

}  // namespace

std::optional<Flaw> FindFlawInCall(RuleContext& context, NodeId call) {
  const Tree& tree = context.tree();
  const NodeId receiver = Receiver(tree, call);
  if (context.values().Of(receiver).MayBe(sort::kParameter)) {
    return Flaw{
        {receiver, "it is on a Parameter, where eager mode adds one more hook with every call"},
        Level::kBreaks,
        "register it once, outside `construct`"};
  }
  if (!context.module().FlowAround(call).Tracks(receiver) ||
      context.module().names().VariableOf(receiver)->rebound_elsewhere) {
    return Flaw{{receiver, context.Quote(receiver) + " is not a local name"},
                Level::kDiffers,
                "give the tensor a local name, and register the hook on that before any use"};
  }
  const NodeId argument = tree.Next(tree.First(call));
  if (argument != tree.Last(call) || tree.Is(argument, Kind::kKeyword) ||
      tree.Is(argument, Kind::kStarred)) {
    return Flaw{{call, "graph mode takes the hook function only as the one positional argument"},
                Level::kBreaks,
                "pass the function by position"};
  }
  if (const NodeId user = FindHandleUser(context, call); user != kNoNode) {
    const bool removes = tree.Name(Postfix(tree, user, Kind::kAttribute)) == "remove";
    return Flaw{
        {user, "its result is read, which is a handle in eager mode but the tensor in graph mode"},
        removes ? Level::kBreaks : Level::kDiffers,
        "make the call a statement of its own, and do without the handle"};
  }
  return std::nullopt;
}

std::optional<Flaw> FindFlawInHook(RuleContext& context, const Hook& hook) {
  const Tree& tree = context.tree();
  const NodeId function = tree.Unwrap(tree.Last(hook.call));
  for (const Object& object : context.values().Of(function).objects) {
    if (object.role != Object::Role::kFunction) continue;
    const Tree& home = object.ref.tree();
    const bool is_lambda = home.Is(object.ref.node, Kind::kLambda);
    if (is_lambda || IsFunction(home[object.ref.module->names().FrameOf(object.ref.node)].kind)) {
      return Flaw{
          {function, std::string("the hook is a ") + (is_lambda ? "lambda" : "nested function") +
                         ", which graph mode refuses"},
          Level::kBreaks,
          "make it a module-level function or a method"};
    }
  }
  if (const NodeId test = FindRequiresGradTest(tree, hook); test != kNoNode) {
    return Flaw{
        {test, "its condition reads `requires_grad`, which a MindSpore Tensor does not have"},
        Level::kBreaks,
        "drop that test: a hook is harmless in a forward-only call"};
  }
  if (const std::vector<NodeId> others = FindOtherHooks(context, hook, /*on_one_path=*/true);
      !others.empty()) {
    const NodeId other = others[0];
    if (tree.Contains(hook.call, other)) {
      return Flaw{{hook.call, "the loop registers it on the same value once for each pass"},
                  Level::kDiffers,
                  "register one combined function, before the loop"};
    }
    const bool same_block = tree.Parent(tree.StatementOf(other)) == tree.Parent(hook.statement);
    return Flaw{
        {other, "the same value gets a second hook, and graph mode drops, reorders or refuses one"},
        same_block ? Level::kBreaks : Level::kDiffers,
        "register one combined function that applies both"};
  }
  return std::nullopt;
}

Obstacle FindUnprovenFunction(RuleContext& context, const Hook& hook) {
  const Tree& tree = context.tree();
  const NodeId function = tree.Unwrap(tree.Last(hook.call));
  Remark unproven{function, context.Quote(function) +
                                " is not known to be a module-level function or a method"};
  const Value value = context.values().Of(function);
  if (!value.Is(sort::kObject) || value.objects.empty()) return unproven;
  for (const Object& object : value.objects) {
    // A function that is imported from outside the project is at the top of its own module.
    if (object.role == Object::Role::kLibraryName && !object.name.starts_with("builtins."))
      continue;
    if (object.role != Object::Role::kFunction) return unproven;
    const bool is_method = ClassOf(object.ref.tree(), object.ref.node) != kNoNode;
    if (tree.Is(function, Kind::kAttribute) && !is_method &&
        object.ref.tree().Name(object.ref.node) != tree.Name(function)) {
      return unproven;
    }
  }

  NodeId base = function;
  while (tree.Is(base, Kind::kAttribute)) base = tree.Unwrap(tree.First(base));
  const Variable* variable =
      tree.Is(base, Kind::kName) ? context.module().names().VariableOf(base) : nullptr;
  if (variable == nullptr) return tree.Is(base, Kind::kName) ? std::nullopt : Obstacle(unproven);
  const bool is_self = variable->bindings[0] == SelfParameter(tree, hook.function);
  if (variable->scope != tree.root() && !is_self) return unproven;
  const auto reassigns = [&](NodeId id) {
    return tree.Is(id, Kind::kAttribute) && tree[id].variant != Variant::kPlain;
  };
  if (variable->rebound_elsewhere || (is_self && variable->bindings.size() > 1) ||
      (function != base &&
       std::ranges::any_of(context.module().names().Occurrences(tree.Name(function)), reassigns))) {
    return Remark{function,
                  context.Quote(function) + " may be rebound before the hook is registered"};
  }
  return std::nullopt;
}

bool MayNotCompile(RuleContext& context, const Hook& hook) {
  constexpr Kind kRefused[] = {Kind::kTry,    Kind::kWith,       Kind::kMatch,    Kind::kDelete,
                               Kind::kImport, Kind::kImportFrom, Kind::kClassDef, Kind::kNamedExpr,
                               Kind::kSet,    Kind::kSetComp};
  for (const Object& object : context.values().Of(context.tree().Last(hook.call)).objects) {
    if (object.role != Object::Role::kFunction) continue;
    const Tree& tree = object.ref.tree();
    for (const NodeId id : tree.Subtree(tree.Last(object.ref.node))) {
      if (std::ranges::find(kRefused, tree[id].kind) != std::end(kRefused)) return true;
      if (tree.Is(id, Kind::kCall) && context.values().Of(object.ref.At(id)).MayBe(sort::kArray))
        return true;
    }
  }
  return false;
}

std::vector<NodeId> FindOtherHooks(RuleContext& context, const Hook& hook, bool on_one_path) {
  const Tree& tree = context.tree();
  Module& module = context.module();
  const Flow& flow = module.FlowOf(hook.function);
  const NodeId receiver = Receiver(tree, hook.call);
  const Point here = flow.Before(receiver);
  // In a loop the hook meets the same value again, unless each pass binds a new one.
  for (const NodeId name : {receiver, hook.root}) {
    const std::vector<NodeId> reads =
        flow.HistoryAt(flow.Before(name), module.names().VariableOf(name)).reads;
    if (std::ranges::find(reads, name) != reads.end()) return {receiver};
  }
  std::set<NodeId> others;
  for (const NodeId binding : hook.bindings) {
    for (const Use& use : context.values().UsesOf(binding, Sharing::kTensor)) {
      if (!RegistersHook(use) || use.ref == Ref{&module, Callee(tree, hook.call)}) continue;
      const NodeId read =
          use.ref.module == &module ? tree.Unwrap(tree.First(use.ref.node)) : hook.function;
      if (!on_one_path || !flow.Tracks(read) || flow.Reaches(here, flow.Before(read)) ||
          flow.Reaches(flow.Before(read), here))
        others.insert(read);
    }
  }
  return {others.begin(), others.end()};
}

}  // namespace irtool::hooks
