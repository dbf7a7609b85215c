// Where other networks share the code that builds a layer, the root's constructor or its factory
// changes the layer once it is built.
#pragma once

#include <map>
#include <vector>

#include "rewrite/network/slot_changes.h"

namespace irtool::network {

// The statements that follow the code of `builder`, which is that class or that factory, for the
// innermost layers first. `root_methods` are for the root itself. Throws EditError.
std::vector<Held> ChangesAfterwards(DraftFiles& files, Ref builder,
                                    std::map<Slot*, SlotChange> changes,
                                    const std::vector<Body*>& root_methods = {});

}  // namespace irtool::network
