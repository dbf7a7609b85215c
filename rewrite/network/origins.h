// Which calls in the source built the layers of a network.
#pragma once

#include <map>
#include <vector>

#include "ir/network/network.h"
#include "ir/network/source/source_objects.h"

namespace irtool::network {

// For each slot of the network, the things in the interpreter's view that may be its layer.
using Origins = std::map<Slot*, ObjectIds>;

// The ways in which source may have built the network, the most general first: the root's class
// with any arguments, with its defaults, and then each factory in its file that gives this very
// structure. Calls `accept` with each until it returns true.
void ForEachOrigins(Network& network, SourceObjects& source,
                    const std::function<bool(const Origins&)>& accept);

// The factory that the network was loaded from. For a live one, the only one of several in the
// root's file that gives this very structure, unless the class's defaults do. It has no module if
// there is none.
Ref FactoryOf(Network& network, SourceObjects& source);

}  // namespace irtool::network
