// Follows the data through a network's functions, as edited, and runs nothing.
#pragma once

#include "ir/network/graph/graph.h"
#include "ir/network/network.h"

namespace irtool::network {

struct TraceOptions {
  // A test of the root's own plain settings is not settled, since they are only defaults.
  bool open_settings = false;
  // The user's functions of tensors are not single operations, so that a comparison sees inside.
  bool follows_helpers = false;
};

// A branch that constants settle gives only the arm that runs.
Graph Trace(Network& network, Instance& root, TraceOptions options);

}  // namespace irtool::network
