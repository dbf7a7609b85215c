// The text around a node, which exists apart from the source only once an edit needs it.
#pragma once

#include <string>
#include <string_view>

namespace irtool {

// A node prints as `gap comments indent BODY line_end`. Its body is its origin's bytes until the
// editor opens it, and from then on its children followed by `tail`.
struct Layout {
  // The parent's text between the previous child and this one. It stays when the node leaves.
  std::string gap;

  // These belong to a statement and move with it. The last is handed down to the innermost last
  // statement as nodes are opened.
  std::string comments;  // The comment lines directly above.
  std::string indent;
  std::string line_end;  // Any semicolon and trailing comment, and the line break.
  bool starts_line = false;

  bool open = false;
  std::string tail;
};

// The offset of the first `wanted` outside comments in text that holds no string, or npos.
size_t FindOutsideComments(std::string_view gap, char wanted);

// Removes and returns the rest of the logical line from the front of `gap`, if it ends there.
std::string_view TakeLineEnd(std::string_view& gap);

// Divides the text before a statement into its layout's gap, comments and indent.
// `at_line_start` says whether that text begins a line.
void SplitBeforeStatement(std::string_view text, bool at_line_start, Layout& layout);

}  // namespace irtool
