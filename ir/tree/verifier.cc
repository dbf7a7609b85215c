#include "ir/tree/verifier.h"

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
         (a.next == kNoNode) == (b.next == kNoNode) &&
         (a.kind != Kind::kConstant || tree.OriginText(id) == other.OriginText(other_id));
}

}  // namespace

NodeId FindMismatch(const Tree& tree, const Tree& reparsed) {
  constexpr auto kAbsent = static_cast<Symbol>(-1);
  std::vector<Symbol> twin_names(tree.symbols().size());
  for (size_t name = 1; name < twin_names.size(); ++name) {
    const Symbol found = reparsed.symbols().Find(tree.symbols().Text(static_cast<Symbol>(name)));
    twin_names[name] = found != Symbol::kNone ? found : kAbsent;
  }
  NodeId twin = reparsed.root();
  for (NodeId id = tree.root(); id != kNoNode;) {
    if (!IsWellLinked(tree, id) || !AreEqual(tree, id, reparsed, twin) ||
        twin_names[static_cast<size_t>(tree[id].name)] != reparsed[twin].name)
      return id;
    const bool descends = tree.First(id) != kNoNode;
    for (; !descends && id != tree.root() && tree.Next(id) == kNoNode; id = tree.Parent(id))
      twin = reparsed.Parent(twin);
    id = descends ? tree.First(id) : tree.Next(id);
    twin = descends ? reparsed.First(twin) : reparsed.Next(twin);
  }
  return kNoNode;
}

}  // namespace irtool
