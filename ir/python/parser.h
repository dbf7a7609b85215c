// Parses Python 3.8 to 3.14: what `ast.parse` accepts in any of them, and 3.6's `f(async=...)`.
#pragma once

#include <memory>
#include <string>

#include "ir/tree/editor.h"
#include "ir/tree/tree.h"

namespace irtool::python {

// Throws InputError for the first fault in the source.
std::unique_ptr<Tree> Parse(Source source);

// New nodes are born from text. These return them detached, and throw EditError for bad text.
NodeId ParseExpression(Editor& editor, const std::string& text);
// `text` is unindented and ends its lines with "\n"; the statement gets the file's line ending.
NodeId ParseStatement(Editor& editor, std::string_view text);

// Prints an edited tree, parses the text again and compares. Throws std::logic_error on a mismatch,
// which is always a bug in irtool.
std::string PrintVerified(const Tree& tree);

}  // namespace irtool::python
