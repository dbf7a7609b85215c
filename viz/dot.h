// A view in Graphviz's language.
#pragma once

#include <string>

#include "viz/view.h"

namespace irtool::viz {

std::string ToDot(const View& view, const std::vector<std::string>& notes);

}  // namespace irtool::viz
