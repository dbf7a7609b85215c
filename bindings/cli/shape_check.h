// `irtool check MODEL --shape ...`
#pragma once

#include <string>

#include "bindings/cli/arguments.h"

namespace irtool::cli {

// Gives the exit status. Throws InputError.
int CheckCall(const Arguments& arguments, const std::string& python);

}  // namespace irtool::cli
