// The graph view: which nodes there are, in which order, under which names.
#pragma once

#include <string>
#include <vector>

#include "ir/network/network.h"

namespace irtool::network {

using Items = std::vector<Item*>;

// The top level of an instance's graph: that of its function, or a container's children.
Items TopLevel(Network& network, Instance& instance);
Items TopLevel(Network& network, Body& body);
// What stands inside an item: a block, the functions that it calls, a container's children.
Items ChildrenOf(Network& network, Item& item);
// `top` and everything inside it, in `mindspore.rewrite`'s order: level by level, last body first.
Items WithChildren(Network& network, const Items& top);
// The item of a slot in an instance's graph.
Item& ItemFor(Network& network, Instance& scope, Slot& slot, Item* parent);

// Makes and names the items of a statement that an edit added or changed.
void Register(Network& network, Body& body, NodeId statement);
// Makes the item of a new call or parameter. `name` is from the scope's namer.
Item& RegisterAs(Network& network, Body& body, NodeId id, const std::string& name);
// Finds out anew what each call runs, once a layer has been put in another's place.
void FollowCallsAgain(Network& network);
// The variable of a nested value.
const std::string& VariableOf(Item& item);

bool IsAlive(const Item& item);
NodeType TypeOf(Network& network, const Item& item);
// The one layer, operator or function that the item calls or stands for; else kNoObject.
ObjectId ObjectOf(const Item& item);
// "`relu_1` (net.py:12)", for messages.
std::string Label(const Item& item);

}  // namespace irtool::network
