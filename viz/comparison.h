// Two graphs in one.
#pragma once

#include "ir/network/graph/graph.h"

namespace irtool::viz {

// Every vertex and link of either, marked where they differ. The caller names the two.
network::Graph Compared(const network::Graph& before, const network::Graph& after);

}  // namespace irtool::viz
