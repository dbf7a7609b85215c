// What the edits to some instances ask of the slots that hold them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rewrite/network/subclasses.h"

namespace irtool::network {

// What is to become of the layer in one slot.
struct SlotChange {
  Slot* slot = nullptr;
  std::vector<Body*> methods;
  std::vector<Slot*> followers;  // Inserted after it. Positions of their own would change keys.
  std::string signature;
};

// `forks` holds the methods that only those instances have edited. Throws EditError.
std::map<Slot*, SlotChange> CollectChanges(Network& network,
                                           const std::map<Instance*, std::vector<Body*>>& forks,
                                           const std::vector<Slot*>& slots);
// What goes around the layer, if anything does. The file at `path` gets the names that it needs.
std::optional<Wrapping> WrappingFor(DraftFiles& files, const std::string& path,
                                    const SlotChange& change);

// Equal for two bodies if source would say the same of them.
std::string Signature(const Body& body);
inline std::string PathOf(const Slot& slot) { return "`" + slot.key + "`"; }

}  // namespace irtool::network
