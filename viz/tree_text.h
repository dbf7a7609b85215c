// The tree as text, for debugging and for comparing with Python's own parser.
#pragma once

#include <string>

#include "ir/tree/tree.h"

namespace irtool {

// One line for each node in source order: depth, field, kind, variant, name and origin.
std::string TreeText(const Tree& tree);

}  // namespace irtool
