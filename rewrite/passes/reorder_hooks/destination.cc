#include "rewrite/passes/reorder_hooks/destination.h"

#include <algorithm>
#include <set>

#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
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

// With `name` for each alias.
std::string TextOf(Editor& editor, NodeId test, const Destination& destination,
                   const std::string& name) {
  Editor::Transaction undone(editor);
  for (const NodeId alias : destination.aliases) python::Rename(editor, alias, name);
  return Print(editor.tree(), test);
}

std::string Spell(Editor& editor, const Condition& condition, bool alone,
                  const Destination& destination, const std::string& name) {
  const Tree& tree = editor.tree();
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
      .append(TextOf(editor, test, destination, name))
      .append(parenthesize ? ")" : "");
}

// Whether the statements are all that an `if` holds.
bool FillIf(const Tree& tree, std::span<const Movement> hooks) {
  const NodeId owner = tree.Parent(tree.Parent(hooks[0].statement));
  size_t next = 0;
  for (const NodeId child : tree.Children(owner)) {
    if (!tree.Is(child, Kind::kBlock)) continue;
    if (next == hooks.size() || tree.First(child) != hooks[next].statement ||
        tree.Last(child) != hooks[next].statement)
      return false;
    ++next;
  }
  return true;
}

// The hooks stay in one `if`, so that they are seen to exclude each other.
NodeId Gather(Editor& editor, std::span<const Movement> hooks, const std::string& name) {
  const Tree& tree = editor.tree();
  const NodeId owner = tree.Parent(tree.Parent(hooks[0].statement));
  std::string text;
  for (NodeId child = tree.First(owner); !hooks.empty(); child = tree.Next(child)) {
    if (!tree.Is(child, Kind::kBlock)) continue;
    const NodeId test = tree.Previous(child);
    const bool has_hook = tree.Parent(hooks[0].statement) == child;
    text += tree[child].field == Field::kElse
                ? "else"
                : (text.empty() ? "if " : "elif ") +
                      TextOf(editor, test, *hooks.back().destination, name);
    text += has_hook ? ":\n    _\n" : ":\n    pass\n";
    if (has_hook) hooks = hooks.subspan(1);
  }
  return python::ParseStatement(editor, text);
}

// From the innermost. Graph mode cannot compile `and` between a tensor and a bool, so a test that
// may be of a tensor keeps an `if` of its own.
std::vector<std::string> JoinTests(Editor& editor, std::span<const Condition> conditions,
                                   const Destination& destination, const std::string& name) {
  const bool apart =
      conditions.size() == 1 || std::ranges::any_of(conditions, &Condition::may_be_tensor);
  std::vector<std::string> tests;
  for (const Condition& condition : conditions) {
    std::string test = Spell(editor, condition, apart, destination, name);
    if (apart || tests.empty()) {
      tests.push_back(std::move(test));
    } else {
      tests.back().insert(0, test.append(" and "));
    }
  }
  return tests;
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

void Move(Editor& editor, std::span<const Movement> hooks, const std::string& name) {
  const Tree& tree = editor.tree();
  const Destination& destination = *hooks.back().destination;
  NodeId statement = hooks[0].statement;
  auto condition = destination.conditions.begin();
  const auto leave = [&](NodeId owner) {
    while (condition != destination.conditions.end() && tree.Parent(condition->test) == owner)
      ++condition;
  };
  // An `if` that holds nothing else moves with its hooks.
  std::vector<Movement> inside(hooks.begin(), hooks.end());
  while (condition != destination.conditions.end() && FillIf(tree, inside)) {
    statement = tree.Parent(condition->test);
    leave(statement);
    inside = {{statement, &destination}};
  }
  for (const NodeId alias : destination.aliases) {
    if (tree.Contains(statement, alias)) python::Rename(editor, alias, name);
  }
  const NodeId gathered = inside.size() > 1 ? Gather(editor, hooks, name) : kNoNode;
  if (gathered != kNoNode) leave(tree.Parent(condition->test));

  const std::vector<std::string> tests =
      JoinTests(editor, {condition, destination.conditions.end()}, destination, name);
  NodeId moved = gathered != kNoNode ? gathered : python::RemoveStatement(editor, statement);
  for (const std::string& test : tests)
    moved = python::Guard(editor, moved, test, destination.block);
  python::InsertStatement(editor, destination.block, destination.after, moved);
  for (const NodeId block : tree.Children(gathered).ToVector()) {
    const NodeId hole = tree.First(block);
    if (!tree.Is(block, Kind::kBlock) || !tree.Is(hole, Kind::kExpr)) continue;
    python::InsertStatement(editor, block, hole,
                            python::RemoveStatement(editor, hooks[0].statement));
    python::RemoveStatement(editor, hole);
    hooks = hooks.subspan(1);
  }
}

}  // namespace irtool::hooks
