// Patterns and passes over the functions of a network. Edits run between Network::Begin and End.
#pragma once

#include <vector>

#include "ir/network/survey.h"
#include "rewrite/pattern/pattern.h"
#include "rewrite/report/report.h"

namespace irtool::network {

// The items that are the last step of a match.
Items FindPattern(Network& network, const std::vector<Body*>& bodies, const Pattern& pattern);
// Returns the number of matches.
int Substitute(Network& network, const std::vector<Body*>& bodies,
               const Substitution& substitution);
// Whether the producers, listed first to last, can all be computed where `root` is.
bool CanFuse(Item& root, const Items& producers);

// One report for each file, and for each other way in which instances have edited it. `python`
// reads the releases that their projects declare.
std::vector<FileReport> ApplyPasses(Network& network, const std::vector<Body*>& bodies,
                                    const Options& given, const std::string& python);

}  // namespace irtool::network
