// What Python has to do to build the edited network from the live one.
#pragma once

#include <string>
#include <vector>

#include "ir/network/network.h"

namespace irtool::network {

// New text for one function of one instance.
struct Graft {
  ObjectId instance = kNoObject;
  ObjectId function = kNoObject;  // The original; for a wrapper, one whose globals it shares.
  std::string text;
  int line = 0;
  std::string class_name;  // What its `super` calls may name.
  bool bound = false;      // It overrides a method. If not, other grafts call it by a redirect.
  std::vector<Binding> bindings;
  std::vector<std::pair<std::string, size_t>> redirects;  // Free names that are other grafts.
  std::vector<Held> held;
};

// One child of a layer whose children changed.
struct Placement {
  std::string key;
  ObjectId object = kNoObject;
  ObjectId original = kNoObject;
  int wrapper = -1;  // A graft.
};

struct Plan {
  std::vector<Graft> grafts;
  std::vector<std::pair<ObjectId, std::vector<Placement>>> children;
  std::vector<std::pair<ObjectId, ObjectId>> setups;  // A layer, and a function to call on it.
};

// Throws EditError if edited code reads a name that is undefined.
Plan MakePlan(Network& network);

// The calls of a body that name a function directly, so that no subclass can override it.
std::vector<Item*> DirectCalls(const Body& body);

// The edited ones of some functions, and all edited slots, each checked for undefined names.
struct Edited {
  std::vector<Body*> reachable;
  std::set<Body*> bodies;
  std::vector<Slot*> slots;
};
Edited FindEdits(Network& network, std::vector<Body*> among);

}  // namespace irtool::network
