// Follows the data through a network's functions, as edited, and runs nothing.
#pragma once

#include "ir/network/graph/graph.h"
#include "ir/network/network.h"
#include "ir/network/trace/inputs.h"

namespace irtool::network {

struct TraceOptions {
  // A test of the root's own plain settings is not settled, since they are only defaults.
  bool open_settings = false;
  // The user's functions of tensors are not single operations, so that a comparison sees inside.
  bool follows_helpers = false;
  // Those of one call. Its other arguments take their defaults, and it runs in inference mode.
  std::vector<InputShape> inputs;
  // Without inputs, it still follows the sizes that the layers give.
  bool finds_faults = false;
  // Also has the operations that lead nowhere, and a vertex that takes what the layers keep.
  bool shows_all_uses = false;
  Body* method = nullptr;  // Of the root, to follow in the place of its usual function.
};

// A branch that constants settle gives only the arm that runs. Throws InputError if the
// inputs do not suit the network's function.
Graph Trace(Network& network, Instance& root, const TraceOptions& options);

}  // namespace irtool::network
