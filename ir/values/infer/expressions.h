// Operators, displays, subscripts and attributes.
#pragma once

#include <string_view>

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

// What an expression may be.
Value Made(Evaluator& evaluator, Ref ref);
// What is later put into the container that the expression makes.
Value AddedTo(Evaluator& evaluator, Ref container);
Value Attribute(Evaluator& evaluator, const Value& owner, std::string_view name, Ref place);

}  // namespace irtool::evaluate
