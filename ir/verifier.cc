#include "ir/verifier.h"

namespace irtool {
namespace {

bool IsWellLinked(const Tree& tree, NodeId id) {
  const NodeId first = tree.First(id);
  const NodeId next = tree.Next(id);
  return (first == kNoNode || (tree.Parent(first) == id && tree.Next(tree.Last(id)) == kNoNode)) &&
         (next == kNoNode || (tree[next].previous == id && tree.Parent(next) == tree.Parent(id)));
}

bool AreEqual(const Tree& tree, NodeId id, const Tree& other, NodeId other_id) {
  const Node& a = tree[id];
  const Node& b = other[other_id];
  return a.kind == b.kind && a.field == b.field && a.variant == b.variant &&
         (a.first == kNoNode) == (b.first == kNoNode) &&
         (a.next == kNoNode) == (b.next == kNoNode) && tree.Name(id) == other.Name(other_id) &&
         (a.kind != Kind::kConstant || tree.OriginText(id) == other.OriginText(other_id));
}

}  // namespace

NodeId FindMismatch(const Tree& tree, const Tree& reparsed) {
  NodeRange twin = reparsed.Subtree(reparsed.root());
  for (const NodeId id : tree.Subtree(tree.root())) {
    if (!IsWellLinked(tree, id) || !AreEqual(tree, id, reparsed, *twin)) return id;
    ++twin;
  }
  return kNoNode;
}

}  // namespace irtool
