// `irtool rewrite` and `irtool check`.
#pragma once

#include "bindings/cli/arguments.h"

namespace irtool::cli {

// Returns the exit status.
int RewriteOrCheck(const Arguments& arguments, const std::string& python);

}  // namespace irtool::cli
