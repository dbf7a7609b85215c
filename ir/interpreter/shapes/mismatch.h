// Words for an operation that a shape rule refuses, with where each size came from.
#pragma once

#include "ir/interpreter/machine.h"

namespace irtool::interpreter {

// `refusal` is a reason with a `{}` for each of the sizes that follow it. Raises if the program
// would handle that.
void NoteMismatch(Machine& m, const Operation& operation, const Data& tensors, const Data& refusal);

}  // namespace irtool::interpreter
