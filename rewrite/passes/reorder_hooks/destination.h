// Where a late hook can go, and moving it there.
#pragma once

#include <vector>

#include "rewrite/passes/reorder_hooks/hook.h"

namespace irtool::hooks {

// A test of an `if` that the hook leaves.
struct Condition {
  NodeId test = kNoNode;
  bool negated = false;
  size_t crossed_inside = 0;  // How many of Destination::crossed come after the test.
};

struct Destination {
  Obstacle obstacle;  // If set, the rest is incomplete.
  NodeId block = kNoNode;
  NodeId after = kNoNode;             // kNoNode for the top of the block.
  std::vector<Condition> conditions;  // From the innermost.
  std::vector<NodeId> crossed;        // Statements and tests, from the hook upwards.
};

// Just after the binding, or the top of the nearest block that has no use above it.
Destination FindDestination(RuleContext& context, const Hook& hook);

// Whether running the hook at the destination could change what eager mode computes.
Obstacle FindObstacleOnTheWay(RuleContext& context, const Hook& hook,
                              const Destination& destination);

// `statement` is the hook's, as it now stands.
void Move(Editor& editor, NodeId statement, const Destination& destination);

}  // namespace irtool::hooks
