// The `irtool` program.
#pragma once

#include <string>
#include <vector>

namespace irtool::cli {

inline constexpr int kDone = 0;
inline constexpr int kFindings = 1;
inline constexpr int kTrouble = 2;

// `arguments` are those after the program's name.
int Main(const std::vector<std::string>& arguments);

}  // namespace irtool::cli
