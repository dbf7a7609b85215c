#include "rewrite/passes/reorder_hooks/destination.h"

#include <algorithm>
#include <set>

#include "ir/python/edit_statement.h"
#include "ir/python/precedence.h"
#include "ir/tree/printer.h"
#include "rewrite/passes/reorder_hooks/uses.h"

namespace irtool::hooks {
namespace {

using python::Precedence;

// Records the tests that decide whether `block`, an arm of an `if`, runs.
void LeaveArm(const Tree& tree, NodeId block, Destination& destination) {
  bool own = tree[block].field == Field::kBody;
  for (NodeId id = tree.Previous(block); id != kNoNode; id = tree.Previous(id)) {
    if (tree[id].field != Field::kTest) continue;
    destination.conditions.push_back({id, !own, destination.crossed.size()});
    destination.crossed.push_back(id);
    own = false;
  }
}

std::string Spell(const Tree& tree, const Condition& condition, bool alone) {
  const Node& node = tree[condition.test];
  const bool cancels =
      condition.negated && node.kind == Kind::kUnaryOp && node.variant == Variant::kNot;
  const NodeId test = cancels ? node.first : condition.test;
  const bool negated = condition.negated && !cancels;
  const Precedence needed =
      negated ? Precedence::kNot : (alone ? Precedence::kConditional : Precedence::kAnd);
  const bool parenthesize = python::PrecedenceOf(tree, test) < needed;
  return std::string(negated ? "not " : "")
      .append(parenthesize ? "(" : "")
      .append(Print(tree, test))
      .append(parenthesize ? ")" : "");
}

}  // namespace

Destination FindDestination(RuleContext& context, const Hook& hook) {
  const Tree& tree = context.tree();
  const Flow& flow = context.module().FlowOf(hook.function);
  std::set<NodeId> binders;
  for (const NodeId binding : hook.bindings) {
    for (const NodeId ancestor : tree.Ancestors(binding)) binders.insert(ancestor);
  }
  const auto reads_before = [&](Point point) { return flow.HistoryAt(point, hook.variable).reads; };
  const auto makes_late = [&](NodeId read) { return MakesLate(tree, read, hook.statement); };

  Destination destination;
  const auto decline = [&](NodeId where, std::string reason) {
    destination.obstacle = Remark{where, std::move(reason)};
    return destination;
  };
  const NodeId copy = tree.StatementOf(hook.root);
  bool above_copy = copy == hook.statement;
  for (NodeId current = hook.statement;; current = tree.Parent(destination.block)) {
    destination.block = tree.Parent(current);
    const NodeId owner = tree.Parent(destination.block);
    const NodeId docstring =
        owner == hook.function ? python::Docstring(tree, destination.block) : kNoNode;
    for (NodeId above = tree.Previous(current); above != docstring; above = tree.Previous(above)) {
      if (above_copy && binders.contains(above)) {
        destination.after = above;
        if (FirstUse(tree, reads_before(flow.After(above))) == kNoNode) return destination;
        return decline(above, "the value is used before or inside this statement, which binds `" +
                                  std::string(tree.Name(hook.root)) +
                                  "` on only some paths or passes");
      }
      destination.crossed.push_back(above);
      above_copy |= tree.Contains(above, copy);
    }
    destination.after = docstring;
    if (owner == hook.function) return destination;
    if (above_copy &&
        std::ranges::none_of(reads_before(flow.Before(tree.First(destination.block))), makes_late))
      return destination;
    if (IsLoop(tree[owner].kind)) return decline(owner, "the hook would have to leave this loop");
    if (!tree.Is(owner, Kind::kIf))
      return decline(tree.StatementOf(owner), "the hook would have to leave this block");
    LeaveArm(tree, destination.block, destination);
  }
}

void Move(Editor& editor, NodeId statement, const Destination& destination) {
  const Tree& tree = editor.tree();
  // An `if` that holds nothing else moves with the hook.
  auto condition = destination.conditions.begin();
  for (; condition != destination.conditions.end(); ++condition) {
    const NodeId block = tree.Parent(statement);
    const NodeId owner = tree.Parent(block);
    if (tree.First(block) != tree.Last(block) || tree.First(owner) != condition->test ||
        tree.Next(condition->test) != tree.Last(owner)) {
      break;
    }
    statement = owner;
  }
  std::string test;
  const bool alone = destination.conditions.end() - condition == 1;
  for (; condition != destination.conditions.end(); ++condition) {
    test = Spell(tree, *condition, alone).append(test.empty() ? "" : " and ").append(test);
  }
  NodeId moved = python::RemoveStatement(editor, statement);
  if (!test.empty()) moved = python::Guard(editor, moved, test, destination.block);
  python::InsertStatement(editor, destination.block, destination.after, moved);
}

}  // namespace irtool::hooks
