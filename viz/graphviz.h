// Runs Graphviz's `dot`.
#pragma once

#include <optional>
#include <string>

namespace irtool::viz {

// Nothing if it fails to lay the graph out, or takes too long. Throws InputError if it is missing.
std::optional<std::string> RunDot(const std::string& source, const std::string& format);

}  // namespace irtool::viz
