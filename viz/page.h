// One HTML file that shows a graph and needs no network. Its template is in page/.
#pragma once

#include <string>

#include "viz/view.h"

namespace irtool::viz {

// The view says what is open at first. Throws InputError.
std::string ToPage(const View& view);

}  // namespace irtool::viz
