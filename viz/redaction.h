// People share a page, and the files behind it may hold tokens and passwords.
#pragma once

#include "ir/network/graph/graph.h"

namespace irtool::viz {

// Of the files, only the statements that the graph draws stay, on their lines and without
// comments. A string from anywhere else stays only as a setting of the framework's own layers.
network::Graph Redacted(network::Graph graph);

}  // namespace irtool::viz
