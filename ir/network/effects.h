// What running code of a network may do. What cannot be followed has any effect.
#pragma once

#include "ir/network/lookup.h"

namespace irtool::network {

// From the mildest.
enum class Effect : uint8_t {
  kNone,
  kLayerCall,  // It can move past other code, but has hooks and state: never repeat or drop it.
  kAny,
};

// The worst that an expression or a statement may do, besides binding local names.
Effect EffectOf(ObjectLookup& lookup, NodeId id);

}  // namespace irtool::network
