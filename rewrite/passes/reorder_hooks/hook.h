// A `register_hook` call, and what the parts of the rule share.
#pragma once

#include <optional>
#include <vector>

#include "rewrite/rule.h"

namespace irtool::hooks {

// Why a hook cannot be repaired, and where the cause is.
using Obstacle = std::optional<Remark>;

// `v.register_hook(f)` as a statement of its own, on a local variable.
struct Hook {
  NodeId call = kNoNode;
  NodeId statement = kNoNode;
  NodeId function = kNoNode;  // The one that it stands in.

  // Plain copies (`v = u`) lead back to the first name for the value. This is the read of that
  // name in the earliest copy, or the receiver if there is none.
  NodeId root = kNoNode;
  const Variable* variable = nullptr;  // Of the root.
  std::vector<NodeId> bindings;        // Those that reach the root.
  std::vector<NodeId> copies;          // The bindings between the root and the receiver.
  std::vector<NodeId> earlier_uses;    // Every copy counts as one.
};

}  // namespace irtool::hooks
