// Says an edit to some instances in source, by changing the constructor calls that build exactly
// those.
#pragma once

#include <map>
#include <vector>

#include "rewrite/network/slot_changes.h"

namespace irtool::network {

// `forks` holds the methods that only those instances have edited. Where other networks share the
// calls, the root's constructor changes its layers instead. Throws EditError, naming the line,
// where no call builds exactly the layers that one edit is for.
void EditConstructors(DraftFiles& files, std::map<Instance*, std::vector<Body*>> forks,
                      const std::vector<Slot*>& slots);

}  // namespace irtool::network
