// Helpers for tests that start from source text.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "ir/python/parser.h"

namespace irtool::testing {

inline std::unique_ptr<Tree> Parse(std::string text) {
  return python::Parse(Source::FromText(std::move(text)));
}

// The innermost node whose text is `text`; after `skip` others, if there are several.
inline NodeId Find(const Tree& tree, std::string_view text, int skip = 0) {
  for (const NodeId id : tree.Subtree(tree.root())) {
    const bool is_innermost = tree.First(id) == kNoNode || tree.OriginText(tree.First(id)) != text;
    if (tree.OriginText(id) == text && is_innermost && skip-- == 0) return id;
  }
  throw std::invalid_argument("no node is `" + std::string(text) + "`");
}

inline NodeId FindStatement(const Tree& tree, std::string_view text) {
  return tree.StatementOf(Find(tree, text));
}

inline std::string Repeat(std::string_view text, int count) {
  std::string repeated;
  for (int i = 0; i < count; ++i) repeated += text;
  return repeated;
}

}  // namespace irtool::testing
