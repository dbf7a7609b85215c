// The parameters and multiply-adds of a graph and its parts, in words.
#pragma once

#include <string>
#include <vector>

#include "viz/outline.h"

namespace irtool::viz {

// Each is empty if it is zero or not known.
struct Costs {
  std::string parameters;
  std::string macs;
  // Of the whole network's, for all the copies that the box is drawn for. Only with an input.
  std::string share_of_parameters;
  std::string share_of_macs;
};
Costs CostsOf(const Outline& outline, size_t id);

// Such as "25,557,032 parameters". A total with unknown parts says so.
std::vector<std::string> TotalsOf(const Graph& graph);

}  // namespace irtool::viz
