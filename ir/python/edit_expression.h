// Edits to expressions that keep commas, parentheses and comments right. All throw EditError.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ir/tree/editor.h"

namespace irtool::python {

// Renames a Name, an Attribute, a Keyword, or a ClassDef without decorators.
void Rename(Editor& editor, NodeId id, std::string_view name);

// Puts a detached expression where `old` is, with the parentheses and spaces that it needs there.
void Replace(Editor& editor, NodeId old, NodeId replacement);

// Detaches `id`, and returns the placeholder that keeps its place.
NodeId HoldPlace(Editor& editor, NodeId id);

// Puts `pattern` where `id` is, with `id` in place of the pattern's `_`. Returns the new node.
NodeId Wrap(Editor& editor, NodeId id, const std::string& pattern);

// Detaches an expression, without the parentheses around it that only its old place needed.
NodeId TakeOut(Editor& editor, NodeId id);

// Like TakeOut, but adds parentheses if the expression's lines hold together only inside some.
NodeId TakeOutWhole(Editor& editor, NodeId id);

// What stands for an operand in the text that ParseWithOperands takes.
inline std::string Hole(size_t index) { return "_irtool_operand_" + std::to_string(index); }
// Parses an expression, and fills its holes with detached operands. Each is used at most once.
NodeId ParseWithOperands(Editor& editor, const std::string& text, std::span<const NodeId> operands);

// Adds a detached argument before the argument `before`, or last if that is kNoNode.
void InsertArgument(Editor& editor, NodeId call, NodeId before, NodeId argument);
void RemoveArgument(Editor& editor, NodeId argument);
// Drops the other arguments, and puts these in this order.
void KeepArguments(Editor& editor, NodeId call, const std::vector<NodeId>& kept);

// Passes an argument under `keyword`, or by position if that is empty. It does not move. Returns
// the node that is now the call's child.
NodeId SetKeyword(Editor& editor, NodeId argument, std::string_view keyword);

}  // namespace irtool::python
