// How a front end adds new nodes to a tree.
#pragma once

#include <string>
#include <utility>

#include "ir/tree.h"

namespace irtool {

// Origins are given relative to text(). A child's must lie inside its parent's, after those of
// the children before it: the printer depends on that.
class TreeBuilder {
 public:
  // Builds the tree's own source.
  explicit TreeBuilder(Tree& tree) : tree_(tree), text_(tree.source_.text()) {
    constexpr size_t kTypicalBytesPerNode = 6;
    tree.nodes_.reserve(text_.size() / kTypicalBytesPerNode);
  }
  // Builds detached nodes from new text, for the editor to put in place.
  TreeBuilder(Tree& tree, std::string fragment)
      : tree_(tree),
        offset_(NextOffset(tree)),
        text_(tree.fragments_.emplace_back(Tree::Fragment{offset_, std::move(fragment)}).text) {}

  const Tree& tree() const { return tree_; }
  const std::string& text() const { return text_; }
  uint32_t BeginOf(NodeId id) const { return tree_[id].origin.begin - offset_; }
  uint32_t EndOf(NodeId id) const { return tree_[id].origin.end - offset_; }

  NodeId Add(Kind kind, uint32_t begin, Variant variant = Variant::kPlain) {
    const size_t id = tree_.nodes_.size();
    // Filled in place: copying a node just after writing its parts stalls the processor.
    Node& node = tree_.nodes_.emplace_back();
    node.kind = kind;
    node.variant = variant;
    node.origin.begin = offset_ + begin;
    return static_cast<NodeId>(id);
  }
  void Append(NodeId parent, NodeId child, Field field = Field::kNone) {
    Node& owner = tree_.Mutable(parent);
    if (owner.first == kNoNode) return AppendFirst(parent, child, field);
    Node& node = tree_.Mutable(child);
    node.field = field;
    node.parent = parent;
    node.previous = std::exchange(tree_.Mutable(owner.first).previous, child);
    tree_.Mutable(node.previous).next = child;
  }
  void AppendFirst(NodeId parent, NodeId child, Field field) {
    Node& node = tree_.Mutable(child);
    node.field = field;
    node.parent = parent;
    node.previous = tree_.Mutable(parent).first = child;
  }
  void SetEnd(NodeId id, uint32_t end) { tree_.Mutable(id).origin.end = offset_ + end; }
  void SetKind(NodeId id, Kind kind) { tree_.Mutable(id).kind = kind; }
  void SetVariant(NodeId id, Variant variant) { tree_.Mutable(id).variant = variant; }
  void SetName(NodeId id, std::string_view name) {
    tree_.Mutable(id).name = tree_.symbols_.Intern(name);
  }
  void SetRoot(NodeId id) { tree_.root_ = id; }

 private:
  static uint32_t NextOffset(const Tree& tree) {
    if (tree.fragments_.empty()) return static_cast<uint32_t>(tree.source_.text().size()) + 1;
    const Tree::Fragment& last = tree.fragments_.back();
    return last.offset + static_cast<uint32_t>(last.text.size()) + 1;
  }

  Tree& tree_;
  uint32_t offset_ = 0;
  const std::string& text_;
};

}  // namespace irtool
