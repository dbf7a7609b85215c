// Edits to statements that keep indentation, semicolons, one-line suites and comments right.
#pragma once

#include <string>

#include "ir/editor.h"

namespace irtool::python {

// Detaches a statement with its comments, and leaves `pass` if its block would be empty.
NodeId RemoveStatement(Editor& editor, NodeId statement);

// Adds a detached statement to a Block or Module: after `previous`, or first if that is kNoNode.
void InsertStatement(Editor& editor, NodeId block, NodeId previous, NodeId statement);

// Puts a detached simple statement where `old` is. The comments stay.
void ReplaceStatement(Editor& editor, NodeId old, NodeId replacement);

// Returns a detached `if TEST:` around a detached statement, indented like the code at `near`.
NodeId Guard(Editor& editor, NodeId statement, const std::string& test, NodeId near);

// The block's docstring statement, or kNoNode.
NodeId Docstring(const Tree& tree, NodeId block);

}  // namespace irtool::python
