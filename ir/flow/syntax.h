// Small questions about the shape of code, which need no analysis.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/tree.h"

namespace irtool {

// The function that a call calls, without parentheses.
inline NodeId Callee(const Tree& tree, NodeId call) { return tree.Unwrap(tree.First(call)); }
// The `x` of `x.method()`, without parentheses.
inline NodeId Receiver(const Tree& tree, NodeId call) {
  return tree.Unwrap(tree.First(Callee(tree, call)));
}
// The arguments of a call, as written: expressions, Starred and Keyword nodes.
inline NodeRange Arguments(const Tree& tree, NodeId call) {
  return tree.SiblingsAfter(tree.First(call));
}
// What is passed, without keyword or parentheses.
NodeId ArgumentValue(const Tree& tree, NodeId argument);
// Whether an argument is `*args` or `**kwargs`.
bool IsUnpacking(const Tree& tree, NodeId argument);
// Whether an item of a display is `*items`.
bool HasStarred(const Tree& tree, NodeId display);

// The node of `kind` whose first child `id` is, parentheses aside: the call of a callee, the
// attribute or subscript of a value. Otherwise kNoNode.
NodeId Postfix(const Tree& tree, NodeId id, Kind kind);
// The first node down a chain of attributes that is not one.
NodeId BaseOfAttributes(const Tree& tree, NodeId id);
// The call that `id` is passed to directly, or kNoNode.
NodeId CallTaking(const Tree& tree, NodeId id);

// The class that a function is a method of, or kNoNode.
NodeId ClassOf(const Tree& tree, NodeId function);
// A method's first parameter, unless the method is static. Otherwise kNoNode.
NodeId SelfParameter(const Tree& tree, NodeId function);
// Whether a decorator ends in that name. For Python's own, which nobody renames.
bool HasDecorator(const Tree& tree, NodeId function, std::string_view name);
// The value of a keyword argument, or kNoNode.
NodeId KeywordOf(const Tree& tree, NodeId call, std::string_view keyword);

// Whether a call has `out=` or `inplace=`, or may have. With `takes_flag`, also `True` by position.
bool MayAskToWrite(const Tree& tree, NodeId call, bool takes_flag);

// The dotted name that an import binds to `name`; empty if `name` is bound some other way.
std::string ImportedAs(const Tree& tree, NodeId name);

// The nodes of a function's body, less those of nested functions and classes.
std::vector<NodeId> OwnNodes(const Tree& tree, NodeId function);

// The value of an integer literal, with or without a minus sign.
std::optional<int> IntegerLiteral(const Tree& tree, NodeId id);
// The contents of a string literal with no prefix or escape.
std::optional<std::string_view> StringLiteral(const Tree& tree, NodeId id);
inline bool IsLiteral(const Tree& tree, NodeId id, Variant variant) {
  return tree.Is(id, Kind::kConstant) && tree[id].variant == variant;
}

}  // namespace irtool
