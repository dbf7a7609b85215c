// A model as the command line names it, from its source alone.
#pragma once

#include <string>

#include "ir/network/graph/graph.h"
#include "ir/network/trace/inputs.h"
#include "rewrite/options.h"

namespace irtool::cli {

struct ModelName {
  explicit ModelName(const std::string& named);

  std::string where;       // A file, or a dotted module.
  std::string expression;  // May be empty.
};

struct Tracing {
  std::string python;               // It is asked where an installed package lies.
  std::string database;             // The folder of compile_commands.json, or empty.
  const Options* passes = nullptr;  // With these, each file is rewritten first.
  bool follows_helpers = false;
  std::string own_python;  // irtool's, which reads the project's settings.
  std::vector<network::InputShape> shapes;
};

// Throws InputError.
network::Graph TraceSource(const ModelName& model, const Tracing& tracing);

}  // namespace irtool::cli
