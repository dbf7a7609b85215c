// A layout by Graphviz for the inside of each box, with its children closed. The page stretches
// these around whatever is open, so it needs no layout engine of its own.
#pragma once

#include <map>

#include "viz/outline.h"

namespace irtool::viz {

using Numbers = std::vector<int>;  // In points, from the top left.

struct Layout {
  Numbers size;
  std::vector<Numbers> centres;
  // A spline for each pair of nodes, but for the longest of a crowded level.
  std::map<std::pair<size_t, size_t>, Numbers> paths;
};

// The nodes of a level are the box's children, and then a port for each value that enters or
// leaves.
struct Level {
  struct Arrow {
    size_t from = 0;
    size_t to = 0;
    size_t source = 0;  // The box that made the value.
    auto operator<=>(const Arrow&) const = default;
  };

  std::map<size_t, size_t> entries;  // The node for each source.
  std::map<size_t, size_t> exits;
  std::map<Arrow, const Link*> arrows;
  size_t layout = 0;
};

struct Levels {
  // `sizes` has the width and height of each box when it is closed. Throws InputError.
  Levels(const Outline& outline, const std::vector<Numbers>& sizes);

  std::map<size_t, Level> levels;  // By box.
  std::vector<Layout> layouts;     // Levels that are alike share one.
};

}  // namespace irtool::viz
