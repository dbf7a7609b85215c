// Where a late hook can go, and moving it there.
#pragma once

#include <span>
#include <vector>

#include "rewrite/passes/reorder_hooks/hook.h"

namespace irtool::hooks {

// A test of an `if` that the hook leaves.
struct Condition {
  NodeId test = kNoNode;
  bool negated = false;
  size_t crossed_inside = 0;  // How many of Destination::crossed come after the test.
  bool may_be_tensor = false;
};

struct Destination {
  Obstacle obstacle;  // If set, the rest is incomplete.
  Obstacle doubt;
  NodeId block = kNoNode;
  NodeId after = kNoNode;             // kNoNode for the top of the block.
  std::vector<Condition> conditions;  // From the innermost.
  std::vector<NodeId> crossed;        // Statements and tests, from the hook upwards.
  std::vector<NodeId> aliases;        // Names in the tests that are not yet bound there.
};

// Just after the binding, or the top of the nearest block that has no use above it.
Destination FindDestination(RuleContext& context, const Hook& hook);

// Sets an obstacle or a doubt if running the hook there could change what eager mode computes.
void CheckTheWay(RuleContext& context, const Hook& hook, Destination& destination);

// A hook's statement as it now stands, and where it goes.
struct Movement {
  NodeId statement;
  const Destination* destination;
};
// One hook, or one from each of several arms of an `if`, in order. `name` is the value's there.
void Move(Editor& editor, std::span<const Movement> hooks, const std::string& name);

}  // namespace irtool::hooks
