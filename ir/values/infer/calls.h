// What calls return.
#pragma once

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

Value Call(Evaluator& evaluator, Ref call);
// Whether a container is sure to have a layer that does not just hand its input on.
bool AlwaysComputes(Evaluator& evaluator, const Object& layers, bool must_be_new = false);
// What a function returns.
Value Result(Evaluator& evaluator, Ref function);

}  // namespace irtool::evaluate
