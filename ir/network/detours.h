// Code that may run in the place of a function, so that an edit to the function would be lost.
#pragma once

#include <string>

#include "ir/network/network.h"

namespace irtool::network {

// Whether every path through a decorator's wrapper runs the function under it, or raises.
bool AlwaysRuns(Layers& layers, Body& wrapper, ObjectId wrapped);

// Why calls may miss the body: a decorator with a path of its own, or a `__call__` that does not
// lead to it. Empty if they do not.
const std::string& DetourAround(Network& network, Body& body);

}  // namespace irtool::network
