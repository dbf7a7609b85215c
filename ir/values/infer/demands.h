// Values that must be Tensors, because on every path they go to something that takes nothing else.
#pragma once

#include "ir/operators/operator.h"
#include "ir/values/evaluator.h"

namespace irtool::evaluate {

// The framework whose tensors alone have this method, as it is called there; or none.
Framework TellingFramework(Evaluator& evaluator, Ref call);
// The Tensor that an expression must be if the code is not to raise; otherwise unknown.
Value DemandAt(Evaluator& evaluator, Ref expression);
// Likewise for what a target or a parameter binds.
Value DemandOnBinding(Evaluator& evaluator, Ref binding);

}  // namespace irtool::evaluate
