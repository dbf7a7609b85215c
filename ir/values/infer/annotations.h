// What annotations promise.
#pragma once

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

// An annotation fills in what is unknown. It does not overrule what the code is seen to do.
Value Declared(Evaluator& evaluator, Value value, Ref annotation);
// The values that an annotation allows.
Value Type(Evaluator& evaluator, Ref annotation);

}  // namespace irtool::evaluate
