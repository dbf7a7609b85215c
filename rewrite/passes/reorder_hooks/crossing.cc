// What may not lie between a hook and its destination.
#include <algorithm>
#include <set>
#include <span>

#include "ir/flow/syntax.h"
#include "rewrite/passes/reorder_hooks/between.h"
#include "rewrite/passes/reorder_hooks/destination.h"

namespace irtool::hooks {
namespace {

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

bool IsTensorOperand(RuleContext& context, NodeId id) {
  const Tree& tree = context.tree();
  const Kind kind = tree[id].kind;
  return (kind == Kind::kName || kind == Kind::kAttribute || kind == Kind::kCall) &&
         Postfix(tree, id, Kind::kAttribute) == kNoNode &&
         Postfix(tree, id, Kind::kCall) == kNoNode &&
         context.values().Of(id).MayBe(sort::kAnyTensor | sort::kUnknown);
}

}  // namespace

void CheckTheWay(RuleContext& context, const Hook& hook, Destination& destination) {
  const Between between(context, hook, destination.crossed);
  if (destination.obstacle = FindExit(context, hook, between.nodes()); destination.obstacle) return;
  if (const std::optional<Use> change = between.ChangeOf(hook.root)) {
    const bool is_seen = change->how == Use::How::kWritten;
    (is_seen ? destination.obstacle : destination.doubt) = context.RemarkAt(
        change->ref, hook.root,
        is_seen ? "the value may be changed in place before the hook"
                : "code that is not followed could change the value in place before the hook");
  }
  for (Condition& condition : destination.conditions) {
    if (destination.obstacle) return;
    const auto above = std::span(destination.crossed).subspan(condition.crossed_inside + 1);
    destination.obstacle =
        FindUnsteadyPart(context, hook, condition.test, Between(context, hook, above));
    for (const NodeId id : context.tree().Subtree(condition.test)) {
      if (IsCopyOfRoot(context, hook, id)) destination.aliases.push_back(id);
      condition.may_be_tensor |= IsTensorOperand(context, id);
    }
  }
}

}  // namespace irtool::hooks
