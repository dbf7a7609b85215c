// Graphviz routes arrows without regard to the titles of frames, so each title is moved to a gap.
#pragma once

#include <map>
#include <string>

namespace irtool::viz {

// The blank space around a title, in points.
struct Indent {
  int left = 0;
  int right = 0;
};
using Indents = std::map<size_t, Indent>;  // By box.

// `layout` is Graphviz's `json0` for the picture with these indents. Whether any has changed.
bool MoveTitles(const std::string& layout, Indents& indents);

}  // namespace irtool::viz
