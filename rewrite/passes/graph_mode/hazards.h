// What MindSpore 2.10's compiler refuses, or gives another meaning, in one function.
#pragma once

#include <string>
#include <vector>

#include "rewrite/rule.h"

namespace irtool::graph_mode {

struct Hazard {
  std::string_view rule;
  NodeId node = kNoNode;
  std::string what;
  std::string_view advice;
  Level level = Level::kBreaks;
  bool needs_strict = false;  // It raises only under `fullgraph=True`.
};

std::vector<Hazard> HazardsIn(Values& values, Ref function);

}  // namespace irtool::graph_mode
