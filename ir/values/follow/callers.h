// Who calls a function: by its name, through an instance, or from a library.
#pragma once

#include <string_view>

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

// The calls of a function, and where it goes to code that may call it.
Uses Calls(Evaluator& evaluator, Ref function);
// The calls that run a method without naming it.
Uses ImplicitCalls(Evaluator& evaluator, Ref class_definition, std::string_view method);
// The calls of all instances of a class, and where they go to code that may call them.
Uses Instances(Evaluator& evaluator, Ref class_definition);

}  // namespace irtool::evaluate
