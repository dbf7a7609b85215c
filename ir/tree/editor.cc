#include "ir/tree/editor.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "ir/tree/printer.h"

namespace irtool {

Editor::Transaction::Transaction(Editor& editor)
    : editor_(editor),
      journal_size_(editor.journal_.size()),
      detached_size_(editor.detached_.size()),
      comment_balance_(editor.comment_balance_) {
  ++editor_.transactions_;
}

Editor::Transaction::~Transaction() {
  if (!committed_) {
    ++editor_.tree_.revision_;
    for (; editor_.journal_.size() > journal_size_; editor_.journal_.pop_back())
      editor_.Restore(editor_.journal_.back());
    editor_.detached_.resize(detached_size_);
    editor_.comment_balance_ = comment_balance_;
  }
  if (--editor_.transactions_ == 0) {
    editor_.journal_.clear();
    editor_.detached_.clear();
  }
}

bool Editor::Transaction::LosesComment() const {
  const Tree& tree = editor_.tree_;
  ptrdiff_t balance = editor_.comment_balance_ - comment_balance_;
  const std::set<NodeId> detached(
      editor_.detached_.begin() + static_cast<ptrdiff_t>(detached_size_), editor_.detached_.end());
  for (const NodeId id : detached) {
    if (tree.Parent(id) == kNoNode) balance -= std::ranges::count(Print(tree, id), '#');
  }
  return balance < 0;
}

bool Editor::IsAttached(NodeId id) {
  NodeId known = id;
  while (known != kNoNode && known != tree_.root() && !attached_.contains(known))
    known = tree_.Parent(known);
  if (known == kNoNode) return false;
  while (id != known) attached_.insert(id = tree_.Parent(id));
  return true;
}

void Editor::Open(NodeId id) {
  std::vector<NodeId> closed;
  for (; id != kNoNode; id = tree_.Parent(id)) {
    const Layout* layout = tree_.LayoutOf(id);
    if (layout != nullptr && layout->open) break;
    closed.push_back(id);
  }
  for (const NodeId node : std::views::reverse(closed)) OpenOne(node);
}

void Editor::OpenOne(NodeId id) {
  // Opening before the first edit needs no undoing, and redoing it for each edit that is tried and
  // undone would be quadratic.
  const bool record = !journal_.empty();
  const auto layout_of = [&](NodeId node) -> Layout& {
    Layout& layout = tree_.MutableLayout(node);
    if (record) Journal(node, std::make_unique<Layout>(layout));
    return layout;
  };

  Layout& layout = layout_of(id);
  const Span origin = tree_[id].origin;
  uint32_t position = origin.begin;
  Layout* unfinished_line = nullptr;
  bool at_line_start = tree_.Is(id, Kind::kModule);
  for (const NodeId child : tree_.Children(id)) {
    const Node& node = tree_[child];
    std::string_view gap = tree_.Text({position, node.origin.begin});
    if (unfinished_line != nullptr) {
      unfinished_line->line_end = TakeLineEnd(gap);
      at_line_start = !unfinished_line->line_end.empty();
    }
    Layout& child_layout = layout_of(child);
    if (IsStatement(node.kind)) {
      SplitBeforeStatement(gap, at_line_start, child_layout);
    } else {
      child_layout.gap = gap;
    }
    unfinished_line = EndsWithLine(node.kind) ? &child_layout : nullptr;
    position = node.origin.end;
  }

  layout.open = true;
  layout.tail = tree_.Text({position, origin.end});
  if (id == tree_.root() && origin.end > 0 && !IsLineBreak(tree_.OriginText(id).back())) {
    layout.tail += tree_.source().newline();
  }
  if (unfinished_line != nullptr) {
    const std::string after_last = layout.tail + std::exchange(layout.line_end, {});
    std::string_view rest = after_last;
    unfinished_line->line_end = TakeLineEnd(rest);
    layout.tail = rest;
  }
}

void Editor::OpenParent(NodeId id) { Open(tree_.Parent(id)); }

const Layout& Editor::LayoutOf(NodeId id) {
  OpenParent(id);
  return tree_.MutableLayout(id);
}

const std::string& Editor::Gap(NodeId parent, NodeId before) {
  Open(parent);
  return before == kNoNode ? tree_.MutableLayout(parent).tail : tree_.MutableLayout(before).gap;
}

void Editor::SetGap(NodeId parent, NodeId before, std::string text) {
  Open(parent);
  if (before == kNoNode) {
    SetText(parent, &Layout::tail, std::move(text));
  } else {
    SetText(before, &Layout::gap, std::move(text));
  }
}

void Editor::SetComments(NodeId statement, std::string text) {
  SetText(statement, &Layout::comments, std::move(text));
}

void Editor::SetLineEnd(NodeId statement, std::string text) {
  SetText(statement, &Layout::line_end, std::move(text));
}

void Editor::SetIndent(NodeId statement, std::string text, bool starts_line) {
  SetText(statement, &Layout::indent, std::move(text));
  tree_.MutableLayout(statement).starts_line = starts_line;
}

void Editor::SetName(NodeId id, std::string_view name) {
  Record(id);
  tree_.Mutable(id).name = tree_.symbols_.Intern(name);
}

void Editor::Insert(NodeId parent, NodeId before, size_t offset, NodeId id, Field field) {
  if (tree_.Parent(id) != kNoNode) throw EditError("the node is already in the tree");
  const std::string gap = Gap(parent, before);
  SetGap(parent, before, gap.substr(offset));
  SetText(id, &Layout::gap, gap.substr(0, offset));
  Record(id);
  RecordNeighbours(parent, before == kNoNode ? tree_.Last(parent) : tree_.Previous(before), before);
  tree_.Mutable(id).field = field;
  tree_.Link(parent, before, id);
}

NodeId Editor::Detach(NodeId id) {
  const NodeId parent = tree_.Parent(id);
  if (parent == kNoNode) throw EditError("the node is not in the tree");
  const NodeId next = tree_.Next(id);
  SetGap(parent, next, Gap(parent, id) + Gap(parent, next));
  SetText(id, &Layout::gap, {});
  Record(id);
  RecordNeighbours(parent, tree_.Previous(id), next);
  tree_.Unlink(id);
  if (attached_.contains(id)) attached_ = std::unordered_set<NodeId>();
  if (transactions_ > 0) detached_.push_back(id);
  return id;
}

void Editor::Swap(NodeId old, NodeId replacement) {
  const NodeId parent = tree_.Parent(old);
  Insert(parent, old, Gap(parent, old).size(), replacement, tree_[old].field);
  Detach(old);
}

void Editor::Record(NodeId id) {
  ++tree_.revision_;
  if (transactions_ > 0 && id != kNoNode) Journal(id, tree_[id]);
}

void Editor::Restore(Snapshot& snapshot) {
  if (const Node* node = std::get_if<Node>(&snapshot.old)) {
    tree_.Mutable(snapshot.id) = *node;
    return;
  }
  Layout& layout = tree_.MutableLayout(snapshot.id);
  if (Text* text = std::get_if<Text>(&snapshot.old)) {
    layout.*text->part = std::move(text->text);
    layout.starts_line = text->starts_line;
  } else {
    layout = std::move(*std::get<std::unique_ptr<Layout>>(snapshot.old));
  }
}

void Editor::RecordNeighbours(NodeId parent, NodeId before, NodeId after) {
  for (const NodeId id : {parent, tree_.First(parent), before, after}) Record(id);
}

void Editor::SetText(NodeId id, std::string Layout::* part, std::string text) {
  OpenParent(id);
  ++tree_.revision_;
  Layout& layout = tree_.MutableLayout(id);
  comment_balance_ += std::ranges::count(text, '#') - std::ranges::count(layout.*part, '#');
  text.swap(layout.*part);
  if (transactions_ > 0) Journal(id, Text{part, std::move(text), layout.starts_line});
}

}  // namespace irtool
