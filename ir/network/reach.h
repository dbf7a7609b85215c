// All the code that a call of a network may run, also that which the graph view does not list:
// properties, decorators, hooks, and the methods of objects that are no layers. Whatever goes to
// code that cannot be read is taken to be called there.
#pragma once

#include <vector>

#include "ir/network/network.h"

namespace irtool::network {

// What other code takes from each layer, besides calling it: "weight", or "weight.dtype" if it
// looks only at that. A test of its class is "isinstance Linear", one of its exact type
// "__class__", and indexing or iterating "[]".
using Reads = std::map<ObjectId, std::set<std::string>>;

struct Reach {
  std::vector<Body*> methods;  // Those of layers, which can be edited.
  std::vector<Body*> fixed;    // Those that a new network would run as they are.
  // Layers that are called where no node stands for the call, each with the instance that does so.
  std::vector<std::pair<Slot*, Instance*>> hidden;
  Reads reads;
};

Reach Explore(Network& network, Instance& from);

}  // namespace irtool::network
