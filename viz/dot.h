// A view in Graphviz's language.
#pragma once

#include <string>

#include "viz/titles.h"
#include "viz/view.h"

namespace irtool::viz {

std::string ToDot(const View& view, const std::vector<std::string>& notes,
                  const Indents& indents = {});

// Graphviz's search for a neater layout takes far longer than it is worth past this LayoutWork.
inline constexpr size_t kMuchWork = 1000;

}  // namespace irtool::viz
