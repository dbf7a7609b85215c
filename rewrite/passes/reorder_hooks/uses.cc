#include "rewrite/passes/reorder_hooks/uses.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"

namespace irtool::hooks {
namespace {

bool IsHookReceiver(const Tree& tree, NodeId read) {
  return tree.Name(Postfix(tree, read, Kind::kAttribute)) == "register_hook";
}

}  // namespace

bool CarriesGradient(const Tree& tree, NodeId read) {
  if (IsHookReceiver(tree, read) ||
      library::IsMetadata(tree.Name(Postfix(tree, read, Kind::kAttribute)))) {
    return false;
  }
  for (NodeId id = read; id != kNoNode && !IsStatement(tree[id].kind); id = tree.Parent(id)) {
    if (tree.Is(id, Kind::kNamedExpr)) break;
    if (tree[id].field == Field::kTest) return false;
  }
  return true;
}

bool MakesLate(const Tree& tree, NodeId read, NodeId statement) {
  if (CarriesGradient(tree, read)) return true;
  const NodeId owner = tree.StatementOf(read);
  // Two guarded hooks must not push each other up for ever.
  const NodeId first = tree.First(tree.Child(owner, Field::kBody));
  const bool guards_hook = tree.Name(tree.First(tree.First(first))) == "register_hook";
  return IsCompound(tree[owner].kind) && !guards_hook && !tree.Contains(owner, statement);
}

NodeId FirstUse(const Tree& tree, const std::vector<NodeId>& reads) {
  const auto found =
      std::ranges::find_if(reads, [&](NodeId read) { return CarriesGradient(tree, read); });
  return found == reads.end() ? kNoNode : *found;
}

bool RegistersHook(const Use& use) {
  return use.how == Use::How::kAttribute && use.ref.tree().Name(use.ref.node) == "register_hook";
}

}  // namespace irtool::hooks
