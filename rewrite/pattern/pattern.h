// A user's rule: a piece of source to look for, and one to put in its place.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ir/tree/tree.h"

namespace irtool {

// An expression in which `$X` stands for one value, and `$$$X` for the other arguments of a call.
class Pattern {
 public:
  // Throws UsageError.
  explicit Pattern(std::string_view text);

  const std::string& text() const { return text_; }
  const Tree& tree() const { return *tree_; }
  NodeId root() const { return root_; }

  // The name of the placeholder at `id`, without its dollars; empty if there is none.
  std::string_view Single(NodeId id) const;
  std::string_view Rest(NodeId id) const;

 private:
  std::string text_;
  std::shared_ptr<const Tree> tree_;
  NodeId root_ = kNoNode;
};

struct Substitution {
  // Throws UsageError, also if the replacement has a placeholder that the pattern lacks.
  Substitution(std::string_view match_text, std::string_view replacement_text);

  Pattern match;
  Pattern replacement;
};

}  // namespace irtool
