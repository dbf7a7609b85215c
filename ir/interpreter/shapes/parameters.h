// The parameters that a layer and all the layers in it hold.
#pragma once

#include <string>
#include <vector>

#include "ir/interpreter/machine.h"

namespace irtool::interpreter {

struct Parameters {
  std::vector<std::pair<std::string, Datum>> named;  // A tied one comes under each of its names.
  bool is_whole = true;                              // Else there may be others.
};
Parameters ParametersOf(Machine& m, Datum layer, bool recurses = true);

struct ParameterCount {
  int64_t known = 0;  // A tied one counts once.
  bool is_exact = true;
};
ParameterCount CountParameters(Machine& m, Datum layer);

}  // namespace irtool::interpreter
