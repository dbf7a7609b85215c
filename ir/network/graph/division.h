// How the graph view divides code into nodes. The division is that of `mindspore.rewrite`, which
// gives each operand of a call, an operator or a display a statement of its own.
#pragma once

#include <string>
#include <vector>

#include "ir/network/network.h"

namespace irtool::network {

// A name, a constant, `super()`, or attributes of one of those.
bool IsAtom(const Body& body, NodeId expression);
// The operands of an expression or statement that are nodes beside it, in source order.
std::vector<NodeId> NestedOperands(const Body& body, NodeId id);
// The calls inside a node that the division leaves out, as those in a ternary or a subscript.
std::vector<NodeId> InnerCalls(const Body& body, const Item& item);

// The expression that an assignment assigns, if that is a node; else kNoNode.
NodeId ComputedValue(const Body& body, NodeId statement);
// The assignment whose whole value the expression is, or kNoNode.
NodeId AssignmentOf(const Tree& tree, NodeId expression);
// Whether a value is part of a larger expression or statement, and so has no variable in the text.
bool IsNested(const Item& item);

// What an item takes: expressions and Keyword nodes, by position and then by name.
std::vector<NodeId> ArgumentsOf(const Item& item);
// What it assigns to, with tuples unpacked.
std::vector<NodeId> TargetsOf(const Item& item);
// The expressions that the item evaluates, with those of the nodes nested in it.
std::vector<NodeId> ExpressionsOf(const Item& item);

// `binop_add` or `tuple`, and `add_var` or `tuple_var`. Not for the name of a call.
std::string NodeStem(const Item& item);
std::string VariableStem(const Tree& tree, NodeId expression);

}  // namespace irtool::network
