// `irtool show` and `irtool graph`.
#pragma once

#include <functional>
#include <string>

#include "bindings/cli/arguments.h"
#include "ir/network/graph/graph.h"

namespace irtool::cli {

// The graph of a model's name, with or without the passes.
using GraphMaker = std::function<network::Graph(const std::string& named, bool rewrites)>;

bool RunsTheModel(const Arguments& arguments);
// Runs none of the model's code. `python` is the interpreter to use without `--python`.
GraphMaker FromSource(const Arguments& arguments, const std::string& python);
// Throws InputError.
void ShowOrGraph(const Arguments& arguments, const GraphMaker& make);

}  // namespace irtool::cli
