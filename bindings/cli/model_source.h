// A model as the command line names it, from its source alone.
#pragma once

#include <string>

#include "ir/network/graph.h"
#include "rewrite/options.h"

namespace irtool::cli {

struct ModelName {
  explicit ModelName(const std::string& named);

  std::string where;       // A file, or a dotted module.
  std::string expression;  // May be empty.
};

// `python` is asked where an installed package lies. With `passes`, each file is rewritten first.
// Throws InputError.
network::Graph TraceSource(const ModelName& model, const std::string& python, const Options* passes,
                           bool follows_helpers);

}  // namespace irtool::cli
