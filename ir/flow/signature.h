// A function's parameters, and which of them the arguments of a call go to.
#pragma once

#include <string_view>
#include <vector>

#include "ir/tree/tree.h"

namespace irtool {

struct Signature {
  struct Parameter {
    std::string_view name;
    Variant kind = Variant::kPlain;  // As that of a Parameter node.
    std::string_view fallback;       // The text of its default; empty if it has none.
    NodeId node = kNoNode;
  };

  // An argument, and the parameters that it may go to: one, unless something is unpacked.
  struct Placement {
    NodeId argument;
    std::vector<size_t> parameters;  // None if the call cannot take it.
    bool is_certain;
  };

  // Python's notation without the commas. `...` takes any other arguments, and `()` is no
  // parameter. The result points into `text`.
  static Signature Parse(std::string_view text);
  // If it is bound, the first parameter is taken already.
  static Signature Of(const Tree& tree, NodeId function, bool is_bound);

  std::vector<Placement> Place(const Tree& tree, NodeId call) const;

  std::vector<Parameter> parameters;
};

// The value that `call` may pass for a parameter, with `self` taken as bound; or kNoNode.
NodeId ArgumentFor(const Tree& tree, NodeId call, const Tree& callee_tree, NodeId parameter);

}  // namespace irtool
