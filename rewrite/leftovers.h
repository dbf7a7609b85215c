// Imports whose last use a fix has taken away.
#pragma once

#include <vector>

#include "rewrite/rule.h"

namespace irtool {

// The aliases of libraries' names that the file reads.
std::vector<NodeId> ImportsInUse(Module& module);
// Those of them that nothing needs now, in this file or in another.
std::vector<NodeId> Leftovers(RuleContext& context, const std::vector<NodeId>& aliases);
// One stays if a comment would go with it.
void RemoveLeftovers(Editor& editor, const std::vector<NodeId>& aliases);

}  // namespace irtool
