#include "ir/network/edit/hoist.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/graph/division.h"
#include "ir/network/graph/listing.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"

namespace irtool::network {
namespace {

std::string_view WhyConditionalIn(const Tree& tree, NodeId child) {
  const NodeId parent = tree.Parent(child);
  const bool is_first = child == tree.First(parent);
  switch (tree[parent].kind) {
    case Kind::kBoolOp:
      return is_first ? "" : "it runs only if the operand before `and` or `or` lets it";
    case Kind::kCompare:
      return is_first || tree.Previous(child) == tree.First(parent)
                 ? ""
                 : "it runs only if the comparison before it holds";
    case Kind::kIfExp:
      return tree[child].field == Field::kTest ? "" : "it is one arm of a conditional expression";
    case Kind::kIf:
      return is_first ? "" : "it is in the test of an `elif`";
    case Kind::kWhile:
      return "it is in the test of a `while`";
    case Kind::kLambda:
      return "it is in a lambda";
    case Kind::kAssert:
      return "it is in an `assert`";
    case Kind::kWith:
      return is_first ? "" : "it runs inside an earlier context of the `with`";
    case Kind::kExceptHandler:
    case Kind::kMatchCase:
      return "it is in the header of a clause";
    default:
      if (tree[child].field == Field::kTarget) return "it is in the target of an assignment";
      return IsComprehension(tree[parent].kind) ? "it is in a comprehension" : "";
  }
}

bool ReadsAnyName(const Tree& tree, NodeId id) {
  const auto is_name = [&](NodeId inner) { return tree.Is(inner, Kind::kName); };
  return std::ranges::any_of(tree.Subtree(id).ToVector(), is_name);
}

void MoveOut(Network& network, Body& body, NodeId id) {
  const Tree& tree = body.tree();
  const auto known = body.code->items.find(id);
  const std::string variable = known != body.code->items.end()
                                   ? VariableOf(*known->second)
                                   : body.scope->variable_names.Fresh(VariableStem(tree, id));
  Editor& editor = network.Edit(body);
  const NodeId statement = tree.StatementOf(id);
  const NodeId outer = tree.WithParentheses(id);
  const NodeId anchor = tree.Previous(outer);
  const NodeId parent = tree.Parent(outer);
  const NodeId value = python::TakeOutWhole(editor, outer);
  python::Replace(editor, anchor == kNoNode ? tree.First(parent) : tree.Next(anchor),
                  python::ParseExpression(editor, variable));
  const NodeId assignment = python::ParseStatement(editor, variable + " = _");
  python::Replace(editor, tree.Last(assignment), value);

  // The comments above the statement now stand above its first part.
  python::InsertBefore(editor, statement, assignment);
  const std::string comments = editor.LayoutOf(statement).comments;
  editor.SetComments(statement, {});
  editor.SetComments(assignment, comments);
  Register(network, body, assignment);
}

}  // namespace

std::string_view WhyConditional(const Tree& tree, NodeId id) {
  for (; !IsStatement(tree[id].kind); id = tree.Parent(id)) {
    if (const std::string_view reason = WhyConditionalIn(tree, id); !reason.empty()) return reason;
  }
  return {};
}

std::vector<NodeId> EvaluatedBefore(const Tree& tree, NodeId id) {
  std::vector<NodeId> earlier;
  for (; !IsStatement(tree[id].kind); id = tree.Parent(id)) {
    const Kind parent = tree[tree.Parent(id)].kind;
    if (parent == Kind::kIfExp) continue;
    for (NodeId sibling = tree.Previous(id); sibling != kNoNode; sibling = tree.Previous(sibling)) {
      const Field field = tree[sibling].field;
      if (field == Field::kAnnotation || (field == Field::kTarget && parent != Kind::kAugAssign)) {
        continue;
      }
      earlier.push_back(sibling);
    }
  }
  std::ranges::reverse(earlier);
  return earlier;
}

NodeId Hoist(Network& network, Item& item) {
  Body& body = *item.body;
  const Tree& tree = body.tree();
  if (!IsNested(item)) return tree.StatementOf(item.node);
  const auto refuse = [&](std::string_view reason) {
    throw EditError(Label(item) + " cannot get a statement of its own, as " + std::string(reason) +
                    "; `wrap`, `bypass` and `substitute` work in place");
  };
  if (const std::string_view reason = WhyConditional(tree, item.node); !reason.empty()) {
    refuse(reason);
  }

  const bool acts = EffectOf(body.lookup(), item.node) == Effect::kAny;
  std::vector<NodeId> moved;
  for (const NodeId earlier : EvaluatedBefore(tree, item.node)) {
    NodeId value = ArgumentValue(tree, earlier);
    if (tree.Is(value, Kind::kStarred)) value = tree.Unwrap(tree.First(value));
    // Looking up a method reads nothing that a call changes.
    if (Postfix(tree, value, Kind::kCall) != kNoNode) value = BaseOfAttributes(tree, value);
    const bool reads_state = !IsAtom(body, value) || tree.Is(value, Kind::kAttribute);
    if (!reads_state || !ReadsAnyName(tree, value) || (!acts && IsAtom(body, value))) continue;
    if (tree[earlier].field == Field::kTarget || tree.Is(value, Kind::kSlice) ||
        tree.Is(value, Kind::kInterpolation)) {
      if (acts || EffectOf(body.lookup(), value) != Effect::kNone) {
        refuse("part of its statement has to run before it");
      }
      continue;
    }
    moved.push_back(value);
  }
  moved.push_back(item.node);
  for (const NodeId id : moved) MoveOut(network, body, id);
  return tree.StatementOf(item.node);
}

void HoistOperands(Network& network, Item& item) {
  if (item.part == Item::Part::kElse) return;
  Body& body = *item.body;
  for (const NodeId operand : NestedOperands(body, item.node)) {
    if (ReadsAnyName(body.tree(), operand) && WhyConditional(body.tree(), operand).empty()) {
      Hoist(network, *body.code->items.at(operand));
    }
  }
}

}  // namespace irtool::network
