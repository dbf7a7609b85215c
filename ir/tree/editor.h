// The only code that changes a tree. It knows links and text, not grammar: ir/python/edit_*.h
// build edits that keep the source valid out of these steps.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_set>
#include <variant>
#include <vector>

#include "ir/tree/tree.h"
#include "ir/tree/tree_builder.h"

namespace irtool {

// An edit that cannot be made at this place. The message says why.
class EditError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Editor {
 public:
  // Undoes every edit made during its life, unless committed. Transactions nest.
  class Transaction {
   public:
    explicit Transaction(Editor& editor);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void Commit() { committed_ = true; }
    // Whether the edits so far dropped a comment. It errs towards yes: any `#` counts.
    bool LosesComment() const;

   private:
    Editor& editor_;
    size_t journal_size_;
    size_t detached_size_;
    ptrdiff_t comment_balance_;
    bool committed_ = false;
  };

  explicit Editor(Tree& tree) : tree_(tree) {}

  const Tree& tree() const { return tree_; }
  // For parsing new text into detached nodes.
  TreeBuilder NewFragment(std::string text) { return {tree_, std::move(text)}; }

  // As Tree::IsAttached, but quick for many nodes of one deep expression. Not in a transaction.
  bool IsAttached(NodeId id);

  // Splits the text of `id` and its ancestors among their children. The printed text is the same.
  void Open(NodeId id);

  const Layout& LayoutOf(NodeId id);
  // The parent's text just before its child `before`, or after its last if that is kNoNode.
  const std::string& Gap(NodeId parent, NodeId before);
  void SetGap(NodeId parent, NodeId before, std::string text);
  void SetComments(NodeId statement, std::string text);
  void SetLineEnd(NodeId statement, std::string text);
  // `starts_line` records whether the statement follows a line break; it adds none.
  void SetIndent(NodeId statement, std::string text, bool starts_line = true);
  // Changes the name in the tree, not in the text.
  void SetName(NodeId id, std::string_view name);

  // Links a detached node into Gap(parent, before), `offset` bytes into it.
  void Insert(NodeId parent, NodeId before, size_t offset, NodeId id, Field field = Field::kNone);
  // Unlinks a node; the gaps on its two sides become one. Returns `id`.
  NodeId Detach(NodeId id);
  // Puts a detached node in the place and field of `old`, which is detached.
  void Swap(NodeId old, NodeId replacement);

 private:
  struct Text {
    std::string Layout::* part;
    std::string text;
    bool starts_line;
  };
  // What one step changed of a node, as it was before.
  struct Snapshot {
    NodeId id;
    std::variant<Node, Text, std::unique_ptr<Layout>> old;
  };

  // In place: GCC 12 warns falsely when a whole variant is moved.
  template <typename Old>
  void Journal(NodeId id, Old old) {
    journal_.emplace_back().id = id;
    journal_.back().old.emplace<Old>(std::move(old));
  }
  void Restore(Snapshot& snapshot);
  void OpenOne(NodeId id);
  void OpenParent(NodeId id);
  void Record(NodeId id);
  void RecordNeighbours(NodeId parent, NodeId before, NodeId after);
  void SetText(NodeId id, std::string Layout::* part, std::string text);

  Tree& tree_;
  int transactions_ = 0;
  std::unordered_set<NodeId> attached_;  // With all their ancestors.
  std::vector<Snapshot> journal_;
  std::vector<NodeId> detached_;   // Some are back in the tree, and may be listed twice.
  ptrdiff_t comment_balance_ = 0;  // The `#` characters put into layouts, less those taken out.
};

}  // namespace irtool
