// Checks that an edited tree is sound and that its text means what it does.
#pragma once

#include "ir/tree/tree.h"

namespace irtool {

// The first node of `tree` that is badly linked or has no equal at its place in `reparsed`, a
// fresh parse of the printed tree. kNoNode if there is none.
NodeId FindMismatch(const Tree& tree, const Tree& reparsed);

}  // namespace irtool
