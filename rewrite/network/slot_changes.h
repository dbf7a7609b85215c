// What the edits to some instances ask of the slots that hold them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/network/network.h"

namespace irtool::network {

// The methods that only some instances have edited.
using Forks = std::map<Instance*, std::vector<Body*>>;

// What is to become of the layer in one slot.
struct SlotChange {
  Slot* slot = nullptr;
  std::vector<Body*> methods;
  std::string signature;  // Equal for two changes if source would say the same of them.
};

// Leaves out what is inside a layer that has been replaced. Throws EditError.
std::map<Slot*, SlotChange> CollectChanges(Network& network, const Forks& forks,
                                           const std::vector<Slot*>& slots);

std::string Signature(const Body& body);
inline std::string PathOf(const Slot& slot) { return "`" + slot.key + "`"; }

}  // namespace irtool::network
