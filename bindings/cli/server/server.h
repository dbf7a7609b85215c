// `irtool server`
#pragma once

#include <string>

#include "bindings/cli/arguments.h"

namespace irtool::server {

// Answers an editor until that says to exit, and gives the exit status.
int Serve(const cli::Arguments& arguments, const std::string& python);

}  // namespace irtool::server
