// What code may ask of how it is run. It runs eagerly. A network is built on the CPU, and a call
// with given shapes runs there too, without gradients.
#pragma once

#include "ir/interpreter/machine.h"

namespace irtool::interpreter {

// Absent for any other operation. It notes those that change the precision or the default device.
Datum AskOfSurroundings(Machine& m, const Operation& operation);

}  // namespace irtool::interpreter
