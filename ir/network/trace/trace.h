// Follows the data through a network's functions, as edited, and runs nothing.
#pragma once

#include "ir/network/graph.h"
#include "ir/network/network.h"

namespace irtool::network {

// A branch that constants settle gives only the arm that runs. With `open_settings`, a test of the
// root's own plain settings is not settled, since they are only defaults.
Graph Trace(Network& network, Instance& root, bool open_settings);

}  // namespace irtool::network
