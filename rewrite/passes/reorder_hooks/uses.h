// What one read of a variable does to the tensor that it holds.
#pragma once

#include <vector>

#include "rewrite/passes/reorder_hooks/hook.h"

namespace irtool::hooks {

// Whether a gradient can flow back through the read. None does through `y.shape` or `if y > 0`.
bool CarriesGradient(const Tree& tree, NodeId read);
// The first of `reads` that carries a gradient, or kNoNode.
NodeId FirstUse(const Tree& tree, const std::vector<NodeId>& reads);

// Whether the read makes the hook at `statement` late: it carries a gradient, or stands in the test
// of a branch or loop above the hook, where MindSpore 2.10 stops with an internal error.
bool MakesLate(const Tree& tree, NodeId read, NodeId statement);

bool RegistersHook(const Use& use);

}  // namespace irtool::hooks
