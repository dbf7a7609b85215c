// What may not lie between a hook and its destination.
#include <algorithm>
#include <set>
#include <span>

#include "rewrite/passes/reorder_hooks/aliases.h"
#include "rewrite/passes/reorder_hooks/condition.h"
#include "rewrite/passes/reorder_hooks/destination.h"
#include "rewrite/passes/reorder_hooks/uses.h"

namespace irtool::hooks {
namespace {

std::set<NodeId> NodesIn(const Tree& tree, std::span<const NodeId> tops) {
  std::set<NodeId> nodes;
  for (const NodeId top : tops) {
    for (const NodeId id : tree.Subtree(top)) nodes.insert(id);
  }
  return nodes;
}

// The loop that a `break` or `continue` leaves.
NodeId LoopOf(const Tree& tree, NodeId id) {
  while (id != kNoNode && !(tree[id].field == Field::kBody && IsLoop(tree[tree.Parent(id)].kind)))
    id = tree.Parent(id);
  return tree.Parent(id);
}

Obstacle FindExit(RuleContext& context, const Hook& hook, const std::set<NodeId>& between) {
  const Tree& tree = context.tree();
  for (const NodeId id : between) {
    if (context.module().names().FrameOf(id) != hook.function) continue;
    const Kind kind = tree[id].kind;
    const bool leaves_loop =
        (kind == Kind::kBreak || kind == Kind::kContinue) && !between.contains(LoopOf(tree, id));
    if (leaves_loop || kind == Kind::kReturn || kind == Kind::kYield || kind == Kind::kYieldFrom) {
      const std::string_view text = tree.OriginText(id);
      return Remark{id, "a `" + std::string(text.substr(0, text.find_first_of(" \t(\\"))) +
                            "` can skip the hook"};
    }
    if (kind == Kind::kTry || kind == Kind::kWith || kind == Kind::kMatch) {
      return Remark{id, "the hook would have to cross a `try`, `with` or `match` block"};
    }
  }
  for (NodeId outer = tree.Parent(hook.statement); outer != hook.function;
       outer = tree.Parent(outer)) {
    if (tree.Is(outer, Kind::kTry))
      return Remark{outer, "inside a `try`, an exception can skip the hook"};
  }
  return std::nullopt;
}

}  // namespace

Obstacle FindObstacleOnTheWay(RuleContext& context, const Hook& hook,
                              const Destination& destination) {
  const Tree& tree = context.tree();
  Module& module = context.module();
  const std::set<NodeId> between = NodesIn(tree, destination.crossed);
  if (Obstacle exit = FindExit(context, hook, between)) return exit;

  for (const NodeId read :
       ReadsOfValue(context.values(), module, hook.bindings, Sharing::kMemory)) {
    const bool may_run = between.contains(read) || module.names().FrameOf(read) != hook.function;
    if (may_run && MayMutate(context.values(), {&module, read})) {
      return Remark{read, "the value may be changed in place before the hook"};
    }
  }
  for (const Condition& condition : destination.conditions) {
    const auto above = std::span(destination.crossed).subspan(condition.crossed_inside + 1);
    if (Obstacle obstacle = FindUnsteadyPart(context, hook, condition.test, NodesIn(tree, above)))
      return obstacle;
  }
  return std::nullopt;
}

}  // namespace irtool::hooks
