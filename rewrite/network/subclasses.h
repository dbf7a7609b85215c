// Writes the subclasses that edited instances need, and has a constructor call build them.
// Both functions throw EditError.
#pragma once

#include <string>
#include <vector>

#include "rewrite/network/draft_files.h"

namespace irtool::network {

// A subclass of the class at `base` with only the changed methods.
void UseEditedSubclass(DraftFiles& files, const std::string& path, NodeId call, Ref base,
                       const std::vector<Body*>& methods);

struct Wrapping {
  std::vector<Held> held;
  std::string value;               // What the layer is to return, in terms of `super()`.
  std::vector<std::string> steps;  // The statements that come first.
};

// If the call does not name its class, a function subclasses whatever it builds.
void UseWrappingSubclass(DraftFiles& files, const std::string& path, NodeId call, bool names_class,
                         const Wrapping& wrapping);

}  // namespace irtool::network
