// Works out what a call of the graph view runs.
#pragma once

#include "ir/network/network.h"

namespace irtool::network {

// Fills in the item's callees, bodies, containers and slots, and returns the stem of its name.
std::string FollowCall(Network& network, Item& item);
// Likewise for the attribute that a `for` iterates, if it is a list of layers.
void FollowIteration(Network& network, Item& item);

}  // namespace irtool::network
