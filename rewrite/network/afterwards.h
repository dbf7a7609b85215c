// Where other networks share the code that builds a layer, the root's constructor changes the layer
// once it is built.
#pragma once

#include <map>
#include <vector>

#include "rewrite/network/slot_changes.h"

namespace irtool::network {

// The statements that end that constructor, for the innermost layers first. Throws EditError.
std::vector<Held> ChangesAfterwards(DraftFiles& files, Ref root,
                                    std::map<Slot*, SlotChange> changes);

}  // namespace irtool::network
