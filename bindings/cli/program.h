// The `irtool` program.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bindings/cli/arguments.h"

namespace irtool::cli {

inline constexpr int kDone = 0;
inline constexpr int kFindings = 1;
inline constexpr int kTrouble = 2;

// `words` are those after the program's name, and `python` the interpreter that it is installed in.
// `take_over` carries out a command that needs Python.
int Main(const std::vector<std::string>& words, const std::string& python,
         const std::function<int(const Arguments&)>& take_over);

}  // namespace irtool::cli
