// Which other names a tensor goes by. Eager mode hooks the value under all of them; graph mode
// hooks only the later uses of one.
#pragma once

#include "rewrite/passes/reorder_hooks/hook.h"

namespace irtool::hooks {

// The name that a binding is a plain copy of, or kNoNode.
NodeId CopiedName(const Tree& tree, NodeId binding);

// Looks behind the hook's bindings: the value may be older than its name, and have users that no
// place for the hook would cover.
Obstacle FindOtherUser(RuleContext& context, const Hook& hook);

}  // namespace irtool::hooks
