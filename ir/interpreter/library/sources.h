// The Python modules in the folders beside this file, which CMake embeds.
#pragma once

#include <string_view>

namespace irtool::interpreter {

// Null if there is no such module.
const std::string_view* SourceOfStandIn(std::string_view module);

}  // namespace irtool::interpreter
