// A view as an indented table, for a terminal.
#pragma once

#include <string>

#include "viz/view.h"

namespace irtool::viz {

std::string ToTable(const View& view);

}  // namespace irtool::viz
