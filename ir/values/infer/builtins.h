// Python's own functions, and the methods of its containers.
#pragma once

#include <string_view>

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

Value CallBuiltin(Evaluator& evaluator, std::string_view name, Ref call);
Value CallContainerMethod(Evaluator& evaluator, const Value& container, std::string_view name,
                          Ref call);

}  // namespace irtool::evaluate
