// Parts of a graph.
#pragma once

#include <string>

#include "ir/network/graph.h"

namespace irtool::viz {

// The first call of the layer at `path`, or the layers under it, with inputs and outputs of their
// own. Throws InputError.
network::Graph Focused(const network::Graph& graph, const std::string& path);

// Without what lies inside more than `depth - 1` modules, whose links go to the module instead.
network::Graph Folded(const network::Graph& graph, int depth);

}  // namespace irtool::viz
