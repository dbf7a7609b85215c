// What a graph says in words: where the call must fail, and where track was lost.
#pragma once

#include "ir/network/trace/wiring.h"

namespace irtool::network {

// One for each problem that is certain. It may add to the graph's files.
std::vector<Fault> FaultsAmong(const std::vector<interpreter::Problem>& problems, Wiring& wiring,
                               const Graph& graph);

void AddNotes(Graph& graph, const std::vector<interpreter::Problem>& problems, const Mirror& mirror,
              const Wiring& wiring);

}  // namespace irtool::network
