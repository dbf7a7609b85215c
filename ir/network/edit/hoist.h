// Gives a nested value a statement of its own, where an edit needs its variable.
#pragma once

#include "ir/network/network.h"

namespace irtool::network {

// Also moves out whatever ran before it, so that the order stays. Returns the value's statement.
// Throws EditError where it runs only sometimes, or repeatedly.
NodeId Hoist(Network& network, Item& item);

// Hoists the values nested directly in an item, other than literals and those that cannot be.
void HoistOperands(Network& network, Item& item);

// Why an expression may not run exactly once whenever its statement does; empty if it does.
std::string_view WhyConditional(const Tree& tree, NodeId id);
// The largest parts of its statement that run before an expression, in order.
std::vector<NodeId> EvaluatedBefore(const Tree& tree, NodeId id);

}  // namespace irtool::network
