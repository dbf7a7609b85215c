// How a front end adds new nodes to a tree.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "ir/tree/tree.h"

namespace irtool {

// Origins are given relative to text(). A child's must lie inside its parent's, after those of
// the children before it: the printer depends on that.
class TreeBuilder {
 public:
  // Builds the tree's own source.
  explicit TreeBuilder(Tree& tree) : tree_(tree), text_(tree.source_.text()) {
    constexpr size_t kTypicalBytesPerNode = 6;
    tree.nodes_.reserve(text_.size() / kTypicalBytesPerNode + kBlanks);
  }
  // Builds detached nodes from new text, for the editor to put in place.
  TreeBuilder(Tree& tree, std::string fragment)
      : tree_(tree),
        offset_(NextOffset(tree)),
        text_(tree.fragments_.emplace_back(Tree::Fragment{offset_, std::move(fragment)}).text) {}
  TreeBuilder(const TreeBuilder&) = delete;
  TreeBuilder& operator=(const TreeBuilder&) = delete;
  ~TreeBuilder() { tree_.nodes_.resize(used_); }

  const Tree& tree() const { return tree_; }
  const std::string& text() const { return text_; }
  uint32_t BeginOf(NodeId id) const { return At(id).origin.begin - offset_; }
  uint32_t EndOf(NodeId id) const { return At(id).origin.end - offset_; }

  [[gnu::always_inline]] NodeId Add(Kind kind, uint32_t begin, Variant variant = Variant::kPlain) {
    if (used_ == made_) MakeBlanks();
    const auto id = static_cast<NodeId>(used_++);
    Node& node = At(id);
    node.kind = kind;
    node.variant = variant;
    node.origin.begin = offset_ + begin;
    return id;
  }
  [[gnu::always_inline]] void Append(NodeId parent, NodeId child, Field field = Field::kNone) {
    Node& owner = At(parent);
    if (owner.first == kNoNode) return AppendFirst(parent, child, field);
    Node& node = At(child);
    node.field = field;
    node.parent = parent;
    node.previous = std::exchange(At(owner.first).previous, child);
    At(node.previous).next = child;
  }
  void AppendFirst(NodeId parent, NodeId child, Field field) {
    Node& node = At(child);
    node.field = field;
    node.parent = parent;
    node.previous = At(parent).first = child;
  }
  void SetEnd(NodeId id, uint32_t end) { At(id).origin.end = offset_ + end; }
  void SetKind(NodeId id, Kind kind) { At(id).kind = kind; }
  void SetVariant(NodeId id, Variant variant) { At(id).variant = variant; }
  // `name` is a part of text().
  void SetName(NodeId id, std::string_view name) {
    At(id).name = tree_.symbols_.InternLasting(name);
  }
  void SetOtherName(NodeId id, std::string_view name) { At(id).name = tree_.symbols_.Intern(name); }
  // The first part of a dotted name is a symbol too, so the symbols tell what a file may import.
  void NotePackage(std::string_view name) { tree_.symbols_.InternLasting(name); }
  void SetRoot(NodeId id) { tree_.root_ = id; }

 private:
  static constexpr size_t kBlanks = 64;

  Node& At(NodeId id) const { return nodes_[static_cast<size_t>(id)]; }
  // The vector's own `push_back` is not inlined, and would cost a call for each node.
  [[gnu::noinline]] void MakeBlanks() {
    made_ += std::min(kBlanks, text_.size() + 1);
    tree_.nodes_.resize(made_);
    nodes_ = tree_.nodes_.data();
  }
  static uint32_t NextOffset(const Tree& tree) {
    if (tree.fragments_.empty()) return static_cast<uint32_t>(tree.source_.text().size()) + 1;
    const Tree::Fragment& last = tree.fragments_.back();
    return last.offset + static_cast<uint32_t>(last.text.size()) + 1;
  }

  Tree& tree_;
  uint32_t offset_ = 0;
  const std::string& text_;
  Node* nodes_ = tree_.nodes_.data();
  size_t used_ = tree_.nodes_.size();
  size_t made_ = used_;
};

}  // namespace irtool
