// Runs the shape rules of library/shapes/ for an operation on tensors.
#pragma once

#include "ir/interpreter/machine.h"

namespace irtool::interpreter {

// Shapes are always followed in constructors, and in a call if its observer wants them.
inline bool FollowsShapes(const Machine& m) {
  return m.observer == nullptr || m.observer->WantsShapes();
}

// The result by the operation's rule, with a new unknown for each tensor. Absent if no rule tells.
// It adds to the cost, and notes a problem if the operation raises.
Datum Infer(Machine& m, const Operation& operation);
// Likewise for a call of one of the framework's own layers.
Datum InferLayer(Machine& m, Datum layer, const Arguments& arguments);
// Likewise by a rule's name.
Datum InferByName(Machine& m, std::string_view name, const Arguments& arguments);

// Gives what was inferred the place in the graph that `drawn` has, which is a new unknown.
Datum Dressed(Machine& m, Datum inferred, Datum drawn);
bool HoldsTensor(Datum inferred);

}  // namespace irtool::interpreter
