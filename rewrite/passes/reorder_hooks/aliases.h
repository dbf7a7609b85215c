// Which other names a tensor goes by. Eager mode hooks the value under all of them; graph mode
// hooks only the later uses of one.
#pragma once

#include <vector>

#include "rewrite/passes/reorder_hooks/hook.h"

namespace irtool::hooks {

enum class Sharing : uint8_t {
  kIdentity,  // The same tensor.
  kMemory,    // Or a view of it.
};

// The name that a binding is a plain copy of, or kNoNode.
NodeId CopiedName(const Tree& tree, NodeId binding);

// Every read of what the bindings hold, under their own names or those that it is later given.
std::vector<NodeId> ReadsOfValue(Values& values, Module& module, std::vector<NodeId> bindings,
                                 Sharing sharing);

// Looks behind the hook's bindings: the value may be older than its name, and have users that no
// place for the hook would cover.
Obstacle FindOtherUser(RuleContext& context, const Hook& hook);

}  // namespace irtool::hooks
