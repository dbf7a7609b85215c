// Questions about everything that an instance can reach.
#pragma once

#include <string>
#include <vector>

#include "ir/network/graph/listing.h"
#include "ir/network/reach.h"

namespace irtool::network {

// An instance's own graph with all its bodies, and with `sub_trees` then those of the networks that
// it calls: once for each call, as in `mindspore.rewrite`.
Items AllNodes(Network& network, Instance& instance, bool sub_trees);

struct Survey {
  Items items;                // Each once, in the order of the code.
  std::vector<Body*> bodies;  // Likewise.
  std::vector<Body*> fixed;   // Other code that runs, which cannot be edited.
  Reads reads;
};
// Also enters the framework's own composite layers.
Survey TakeSurvey(Network& network, Instance& from);

// One item for each way in which a layer or operator gets called, so that wrapping them all sees
// each call once: the calls, if each is a node that names the layer, and otherwise its slot.
Items LayerCalls(Network& network, const Survey& survey);

// Throws EditError if a new network might not run what the current edit has changed.
void RequireEffective(Network& network);

// The items that run a layer which source alone does not identify, or an unknown number of layers.
Items Unsettled(Network& network, const Survey& survey);

// Whether the object's class, or a base, has this dotted name or one that ends with it.
bool IsInstanceOf(Network& network, ObjectId object, const std::string& name);

// Follows a dotted path of attributes and container keys. Throws EditError.
Instance& InstanceAt(Network& network, Instance& from, const std::string& path);

struct PlacedLayer {
  std::string path;
  Slot* slot = nullptr;
};
// The layers below an instance, as edited, each before its children. One that stands in several
// slots is listed for each, and its children once.
std::vector<PlacedLayer> PlacedLayers(Network& network, Instance& from);

// The item that is to `peer`, another instance of the same class, what `item` is to its own.
// Null if the peer does not run that code.
Item* Counterpart(Network& network, const Item& item, Instance& peer);

}  // namespace irtool::network
