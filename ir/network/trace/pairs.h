// Layers that could be merged into one, since nothing else sees the value between them.
#pragma once

#include <map>
#include <set>

#include "ir/network/survey.h"

namespace irtool::network {

// For each of `seconds` that has one: the layer of `firsts` whose results are all that it is ever
// given, and go nowhere else.
std::map<ObjectId, ObjectId> ExclusivePairs(Network& network, const Survey& survey,
                                            const std::set<ObjectId>& firsts,
                                            const std::set<ObjectId>& seconds);

}  // namespace irtool::network
