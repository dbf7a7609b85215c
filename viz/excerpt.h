// Parts of a graph.
#pragma once

#include <string>

#include "ir/network/graph/graph.h"

namespace irtool::viz {

// The first call of the layer at `path`, or the layers under it, with inputs and outputs of their
// own. Throws InputError.
network::Graph Focused(const network::Graph& graph, const std::string& path);

// Without the optional inputs after the first that no embedding takes, if they are many, nor the
// operations on those alone. Masks, caches and flags would fill a transformer's page.
network::Graph WithoutSideInputs(const network::Graph& graph);

// Without what lies inside more than `depth - 1` modules, whose links go to the module instead.
network::Graph Folded(const network::Graph& graph, int depth);

}  // namespace irtool::viz
