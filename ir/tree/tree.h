// The mutable tree of one file. Anyone reads it; the parser builds it; only the Editor changes it.
#pragma once

#include <deque>
#include <forward_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/layout.h"
#include "ir/tree/node.h"
#include "ir/tree/source.h"
#include "ir/tree/symbol.h"

namespace irtool {

class Tree;

// Nodes reached by repeating one step. Do not edit the tree while iterating.
class NodeRange {
 public:
  enum class Step : uint8_t { kSibling, kParent, kPreorder };

  NodeRange(const Tree& tree, NodeId start, Step step)
      : tree_(&tree), start_(start), current_(start), step_(step) {}

  NodeRange begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  NodeId operator*() const { return current_; }
  NodeRange& operator++();
  bool operator==(std::default_sentinel_t) const { return current_ == kNoNode; }

  std::vector<NodeId> ToVector() const;

 private:
  const Tree* tree_;
  NodeId start_;
  NodeId current_;
  Step step_;
};

class Tree {
 public:
  explicit Tree(Source source) : source_(std::move(source)) {}
  // Its symbols point into its text.
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  const Source& source() const { return source_; }
  const SymbolTable& symbols() const { return symbols_; }
  NodeId root() const { return root_; }
  // Every id is below this.
  size_t size() const { return nodes_.size(); }
  // For a tree that is kept long. Parsing reserves by the size of the text, docstrings included.
  void ShrinkToFit() { nodes_.shrink_to_fit(); }
  // Changes whenever an edit is made or undone.
  size_t revision() const { return revision_; }
  // Whether no edit was ever tried. Every node is then attached, and its origin is its place.
  bool IsAsParsed() const { return revision_ == 0 && fragments_.empty(); }

  // kNoNode reads as an empty Module with no links, so that paths need no check at each step.
  const Node& operator[](NodeId id) const { return nodes_[static_cast<size_t>(id)]; }
  bool Is(NodeId id, Kind kind) const { return (*this)[id].kind == kind; }
  std::string_view Name(NodeId id) const { return symbols_.Text((*this)[id].name); }
  NodeId Parent(NodeId id) const { return (*this)[id].parent; }
  NodeId First(NodeId id) const { return (*this)[id].first; }
  NodeId Last(NodeId id) const { return (*this)[First(id)].previous; }
  NodeId Next(NodeId id) const { return (*this)[id].next; }
  NodeId Previous(NodeId id) const {
    return First(Parent(id)) == id ? kNoNode : (*this)[id].previous;
  }
  // The first child in that field, if any.
  NodeId Child(NodeId id, Field field) const;

  NodeRange Children(NodeId id) const { return {*this, First(id), NodeRange::Step::kSibling}; }
  NodeRange SiblingsAfter(NodeId id) const { return {*this, Next(id), NodeRange::Step::kSibling}; }
  NodeRange Ancestors(NodeId id) const { return {*this, Parent(id), NodeRange::Step::kParent}; }
  // `id` and all below it, in source order, without recursion.
  NodeRange Subtree(NodeId id) const { return {*this, id, NodeRange::Step::kPreorder}; }
  // The node that follows the whole of `id` in a walk of `top`'s subtree.
  NodeId SkipSubtree(NodeId id, NodeId top) const;

  bool Contains(NodeId outer, NodeId inner) const;
  bool IsAttached(NodeId id) const { return Contains(root_, id); }
  // The innermost statement that is or holds `id`.
  NodeId StatementOf(NodeId id) const;
  // The expression inside any parentheses.
  NodeId Unwrap(NodeId id) const;
  // The outermost parentheses around `id`, or `id`.
  NodeId WithParentheses(NodeId id) const;

  // The text that a span was parsed from, in the source or in a fragment added since.
  std::string_view Text(Span span) const;
  std::string_view OriginText(NodeId id) const { return Text((*this)[id].origin); }
  // Where to point a person: the origin, or for a new node that of its nearest old ancestor.
  Span Anchor(NodeId id) const;
  // Null until the editor has opened the node or its parent.
  const Layout* LayoutOf(NodeId id) const {
    const auto index = static_cast<size_t>(id);
    return index < layouts_.size() ? layouts_[index] : nullptr;
  }

 private:
  friend class Editor;
  friend class TreeBuilder;

  struct Fragment {
    uint32_t offset;
    std::string text;
  };

  Node& Mutable(NodeId id) { return nodes_[static_cast<size_t>(id)]; }
  Layout& MutableLayout(NodeId id);
  // Links a parentless node before `before`, or last if that is kNoNode.
  void Link(NodeId parent, NodeId before, NodeId id);
  void Unlink(NodeId id);

  Source source_;
  std::deque<Fragment> fragments_;  // Their offsets continue past the end of the source.
  SymbolTable symbols_;
  std::vector<Node> nodes_{1};
  std::forward_list<Layout> made_layouts_;
  std::vector<Layout*> layouts_;  // By node; empty until an edit.
  NodeId root_ = kNoNode;
  size_t revision_ = 0;
};

inline NodeId Tree::SkipSubtree(NodeId id, NodeId top) const {
  while (id != top && Next(id) == kNoNode) id = Parent(id);
  return id == top ? kNoNode : Next(id);
}

inline void Tree::Link(NodeId parent, NodeId before, NodeId id) {
  Node& node = Mutable(id);
  Node& owner = Mutable(parent);
  node.parent = parent;
  node.next = before;
  if (owner.first == kNoNode) {
    owner.first = node.previous = id;
    return;
  }
  Node& follower = Mutable(before == kNoNode ? owner.first : before);
  node.previous = follower.previous;
  follower.previous = id;
  (before == owner.first ? owner.first : Mutable(node.previous).next) = id;
}

[[gnu::always_inline]] inline NodeRange& NodeRange::operator++() {
  const Node& node = (*tree_)[current_];
  switch (step_) {
    case Step::kSibling:
      current_ = node.next;
      break;
    case Step::kParent:
      current_ = node.parent;
      break;
    case Step::kPreorder:
      current_ = node.first != kNoNode ? node.first : tree_->SkipSubtree(current_, start_);
      break;
  }
  return *this;
}

}  // namespace irtool
