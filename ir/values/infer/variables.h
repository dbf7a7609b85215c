// What names hold: reads, assignments, type tests and decorators.
#pragma once

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

Value Read(Evaluator& evaluator, Ref name);
Value DefinedBy(Evaluator& evaluator, Ref frame, DefinitionId id);
// What is assigned to a target, a parameter or a definition.
Value Target(Evaluator& evaluator, Ref target);
// Whether calling what the decorator gives is as good as calling the function.
bool KeepsFunction(Evaluator& evaluator, Ref decorator);

}  // namespace irtool::evaluate
