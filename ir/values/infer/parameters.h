// What parameters get from their callers.
#pragma once

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

Value Parameter(Evaluator& evaluator, Ref parameter);

}  // namespace irtool::evaluate
