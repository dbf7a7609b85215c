// Replacing a branch or a loop by its body.
#include <algorithm>

#include "ir/network/edit/edits.h"
#include "ir/network/survey.h"
#include "ir/python/edit_statement.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

using Part = Item::Part;

void EraseAfterReturn(Editor& editor, NodeId block) {
  const Tree& tree = editor.tree();
  bool returned = false;
  for (const NodeId statement : tree.Children(block).ToVector()) {
    if (returned) python::RemoveStatement(editor, statement);
    returned |= tree.Is(statement, Kind::kReturn);
  }
}

// Whether the test reads only settings: no argument, nothing that the network's own code assigns,
// and not `training`, which changes after the edit.
bool IsSetting(const Body& body, NodeId test, const std::set<std::string_view>& assigned) {
  const Tree& tree = body.tree();
  return std::ranges::all_of(tree.Subtree(test).ToVector(), [&](NodeId id) {
    switch (tree[id].kind) {
      case Kind::kName:
        return body.lookup().IsSelf(id) || !body.code->dataflow.ProvidersOf(id).local;
      case Kind::kAttribute:
        return !Words{"training phase requires_grad"}.Contains(tree.Name(id)) &&
               !assigned.contains(tree.Name(id));
      case Kind::kCall:
        return Words{"isinstance len hasattr callable"}.Contains(body.lookup().BuiltinCalled(id));
      default:
        return !IsFunction(tree[id].kind) && !IsComprehension(tree[id].kind);
    }
  });
}

}  // namespace

void Flatten(Network& network, Item& item, bool erase_after_return) {
  RequireAlive(item);
  if (TypeOf(network, item) != NodeType::kControlFlow) {
    throw EditError(Label(item) + " is not a branch or a loop");
  }
  const Tree& tree = item.body->tree();
  const NodeId statement = tree.StatementOf(item.node);
  const NodeId block = tree.Parent(statement);
  Editor& editor = network.Edit(*item.body);
  if (tree.Is(statement, Kind::kIf)) {
    python::SettleTest(editor, item.node, item.part == Part::kArm);
  } else {
    python::Unnest(editor,
                   tree.Child(statement, item.part == Part::kElse ? Field::kElse : Field::kBody));
  }
  if (erase_after_return) EraseAfterReturn(editor, block);
}

void FlattenSettledBranches(Network& network, Instance& instance) {
  const Survey survey = TakeSurvey(network, instance);
  std::set<std::string_view> assigned;
  for (const Body* body : survey.bodies) {
    for (const NodeId id : body->tree().Subtree(body->code->function)) {
      const Node& node = body->tree()[id];
      if (node.kind == Kind::kAttribute && node.variant != Variant::kPlain) {
        assigned.insert(body->tree().Name(id));
      }
    }
  }
  for (Item* item : survey.items) {
    if (item->part != Part::kArm || !IsAlive(*item)) continue;
    const Body& body = *item->body;
    const NodeId test = body.tree().Previous(item->node);
    if (network.IsFrameworkCode(body) || !body.bound || !IsSetting(body, test, assigned)) {
      continue;
    }
    const std::optional<bool> result = network.layers().objects().Truth(
        body.context.function, body.context.self, "(" + Print(body.tree(), test) + ")");
    if (!result) continue;
    const NodeId block = body.tree().Parent(body.tree().StatementOf(test));
    Editor& editor = network.Edit(*item->body);
    python::SettleTest(editor, item->node, *result);
    EraseAfterReturn(editor, block);
  }
}

}  // namespace irtool::network
