// Edits to statements that keep indentation, semicolons, one-line suites and comments right.
#pragma once

#include <string>

#include "ir/tree/editor.h"

namespace irtool::python {

// Detaches a statement with its comments, and leaves `pass` if its block would be empty.
NodeId RemoveStatement(Editor& editor, NodeId statement);

// Adds a detached statement to a Block or Module: after `previous`, or first if that is kNoNode.
void InsertStatement(Editor& editor, NodeId block, NodeId previous, NodeId statement);

// Adds a detached statement just above another, below the blank lines that precede that one.
void InsertBefore(Editor& editor, NodeId next, NodeId statement);

// Puts a detached simple statement where `old` is. The comments stay.
void ReplaceStatement(Editor& editor, NodeId old, NodeId replacement);

// Returns a detached `if TEST:` around a detached statement, indented like the code at `near`.
NodeId Guard(Editor& editor, NodeId statement, const std::string& test, NodeId near);

// Gives a function that has no decorator one.
void Decorate(Editor& editor, NodeId function, const std::string& decorator);

// Puts the comments of `old_text` that a statement lacks above it.
void KeepComments(Editor& editor, NodeId statement, const std::string& old_text);

// Puts the statements of one of a compound statement's blocks in its place.
void Unnest(Editor& editor, NodeId block);

// Rewrites an `if` for one of its tests having a known result. `arm` is the block under that test.
void SettleTest(Editor& editor, NodeId arm, bool result);

// Removes the `elif` and `else` clauses that follow a block.
void RemoveClausesAfter(Editor& editor, NodeId block);

// One level of indentation, as the nearest enclosing block has it.
std::string IndentUnit(Editor& editor, NodeId near);

// The block's docstring statement, or kNoNode.
NodeId Docstring(const Tree& tree, NodeId block);

}  // namespace irtool::python
