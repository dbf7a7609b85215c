// Says an edit to some instances in source: in the constructor calls that build exactly those, or
// else by statements that change the layers once they are built.
#pragma once

#include <vector>

#include "rewrite/network/draft_files.h"
#include "rewrite/network/slot_changes.h"
#include "rewrite/network/statements.h"

namespace irtool::network {

// Returns what is still to be put at the end of the root's `__init__`, after all other edits.
// Throws EditError.
Statements EditConstructors(DraftFiles& files, const Forks& forks, const std::vector<Slot*>& slots);

}  // namespace irtool::network
