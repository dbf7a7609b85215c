// What running code may do, besides giving its result or raising.
#pragma once

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

// Whether a call of this row, or the one that made its layer, asks it to write into its input.
bool IsAskedToWrite(const Object& callee, Ref call);
Effects EffectsOf(Evaluator& evaluator, Ref code);

}  // namespace irtool::evaluate
