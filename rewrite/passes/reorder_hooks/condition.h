// Whether the test of an `if` around a hook can be evaluated earlier.
#pragma once

#include <set>

#include "rewrite/passes/reorder_hooks/hook.h"

namespace irtool::hooks {

// A part of `test` that may have an effect, or another value above the code in `between`.
Obstacle FindUnsteadyPart(RuleContext& context, const Hook& hook, NodeId test,
                          const std::set<NodeId>& between);

}  // namespace irtool::hooks
