// A graph as JSON.
#pragma once

#include <string>

#include "ir/network/graph/graph.h"

namespace irtool::viz {

// The public format, schema 1.
std::string ToJson(const network::Graph& graph);

// Every field, for irtool's own Python code and its workers. It is never stored.
std::string Pack(const network::Graph& graph);
network::Graph Unpack(const std::string& packed);

}  // namespace irtool::viz
