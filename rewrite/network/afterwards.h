// Where no constructor call can say an edit, statements change the layers once they are built.
#pragma once

#include <map>

#include "rewrite/network/draft_files.h"
#include "rewrite/network/slot_changes.h"
#include "rewrite/network/statements.h"

namespace irtool::network {

// What runs the statements: the root's class, its factory, or the new module's `edit`.
struct Builder {
  std::string path;
  NodeId definition = kNoNode;
  bool is_fixed = false;  // It takes no arguments, so it always builds the same layers.
};

// For the innermost layers first. `root_class` is a subclass that the root is to become, if it is
// not empty, with `root_methods`. Throws EditError.
Statements ChangesAfterwards(DraftFiles& files, const Builder& builder,
                             const std::map<Slot*, SlotChange>& changes,
                             const std::vector<Body*>& root_methods = {},
                             const std::string& root_class = {});

}  // namespace irtool::network
