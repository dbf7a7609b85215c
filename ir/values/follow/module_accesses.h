// The code, in any file, that may read or store a module's variable.
#pragma once

#include <string_view>

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

// The `file` of each use is the one whose variable it takes, or kAnyModule.
Uses Importers(Evaluator& evaluator, Module& any, std::string_view name);
// The code that may reach the module's variables by a computed name.
Uses ModuleReflections(Evaluator& evaluator, Module& module, Mention mention);
// The attributes and reflection, in any file, that may read or store a module's variable.
Uses ModuleAccesses(Evaluator& evaluator, Module& module, Mention mention, std::string_view name);
// The imports, free names, attributes and reflection that may take a module's variable.
Uses OutsideReads(Evaluator& evaluator, Module& module, std::string_view name);

}  // namespace irtool::evaluate
