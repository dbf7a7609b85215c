// Where the value of an expression may come from, if it is not a new tensor.
#pragma once

#include <optional>
#include <vector>

#include "rewrite/passes/reorder_hooks/aliases.h"

namespace irtool::hooks {

// An expression, or one position in the tuple that it gives.
struct Part {
  NodeId node = kNoNode;
  std::optional<size_t> position;
};

struct Sources {
  std::vector<NodeId> names;  // Reads whose value it may be.
  std::vector<NodeId> kept;   // Attributes whose value it may be.
  // Calls of the user's own functions, with the function called. It may be what they return.
  std::vector<std::pair<Part, Ref>> calls;
};

// What a binding is given; no node for a parameter, an import or the like.
Part AssignedPart(const Tree& tree, NodeId binding);

// What a function or lambda returns, or that position in it.
std::vector<Part> ReturnedParts(const Tree& tree, NodeId function,
                                std::optional<size_t> position = {});

// Does not look inside the user's functions.
Sources FindSources(Values& values, Module& module, Part part, Sharing sharing);

// Whether a function of the user's may return something that it was given.
bool MayReturnParameter(Values& values, Ref function, Sharing sharing);

}  // namespace irtool::hooks
