// The code that may read or store an attribute of a class's instances.
#pragma once

#include <string_view>

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

// The reflection that computes its name, or goes through `self`.
Uses Reflections(Evaluator& evaluator, Ref class_definition, Object::Role role, Mention mention);
// The attributes and reflection, in any file, that may read or store `name`.
Uses Accesses(Evaluator& evaluator, Ref class_definition, Object::Role role, Mention mention,
              std::string_view name);
// Whether the reflection at `node` may read or store `name`.
bool Reaches(Evaluator& evaluator, Ref node, Mention mention, std::string_view name);
Value StoredBy(Evaluator& evaluator, const Use& access);

}  // namespace irtool::evaluate
