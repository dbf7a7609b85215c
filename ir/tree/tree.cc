#include "ir/tree/tree.h"

#include <algorithm>

namespace irtool {

std::vector<NodeId> NodeRange::ToVector() const {
  std::vector<NodeId> nodes;
  for (const NodeId id : *this) nodes.push_back(id);
  return nodes;
}

NodeId Tree::Child(NodeId id, Field field) const {
  for (const NodeId child : Children(id)) {
    if ((*this)[child].field == field) return child;
  }
  return kNoNode;
}

bool Tree::Contains(NodeId outer, NodeId inner) const {
  while (inner != kNoNode && inner != outer) inner = Parent(inner);
  return inner != kNoNode;
}

NodeId Tree::StatementOf(NodeId id) const {
  while (id != kNoNode && !IsStatement((*this)[id].kind)) id = Parent(id);
  return id;
}

NodeId Tree::Unwrap(NodeId id) const {
  while (Is(id, Kind::kGroup)) id = First(id);
  return id;
}

NodeId Tree::WithParentheses(NodeId id) const {
  while (Is(Parent(id), Kind::kGroup)) id = Parent(id);
  return id;
}

std::string_view Tree::Text(Span span) const {
  const size_t size = span.end - span.begin;
  if (span.begin <= source_.text().size()) {
    return std::string_view(source_.text()).substr(span.begin, size);
  }
  const Fragment& fragment =
      std::ranges::upper_bound(fragments_, span.begin, {}, &Fragment::offset)[-1];
  return std::string_view(fragment.text).substr(span.begin - fragment.offset, size);
}

Span Tree::Anchor(NodeId id) const {
  while ((*this)[id].origin.begin > source_.text().size()) id = Parent(id);
  return (*this)[id].origin;
}

Layout& Tree::MutableLayout(NodeId id) {
  // With room for the nodes that the edit is about to add.
  if (layouts_.size() < nodes_.size()) layouts_.resize(nodes_.size() + nodes_.size() / 8 + 64);
  Layout*& layout = layouts_[static_cast<size_t>(id)];
  if (layout == nullptr) layout = &made_layouts_.emplace_front();
  return *layout;
}

void Tree::Unlink(NodeId id) {
  Node& node = Mutable(id);
  Node& owner = Mutable(node.parent);
  Mutable(node.next == kNoNode ? owner.first : node.next).previous = node.previous;
  (id == owner.first ? owner.first : Mutable(node.previous).next) = node.next;
  node.parent = node.next = node.previous = kNoNode;
}

}  // namespace irtool
