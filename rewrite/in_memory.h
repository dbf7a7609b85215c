// The passes for a file that a model imports, as `rewrite` would apply them to its project.
#pragma once

#include <optional>
#include <string>

#include "rewrite/options.h"

namespace irtool {

// The new text, if it changes. `python` reads the project's settings. Throws InputError.
std::optional<std::string> RewriteInMemory(const std::string& path, const Options& given,
                                           const std::string& python);

}  // namespace irtool
