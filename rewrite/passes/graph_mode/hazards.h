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
  bool is_certain = true;     // It raises whenever it is compiled.
};

std::vector<Hazard> HazardsIn(Values& values, Ref function);
// For an `if` or a `while`.
void AddBranchHazards(Values& values, Ref branch, std::vector<Hazard>& found);

}  // namespace irtool::graph_mode
