// What imports bind, in every form, and what the top of a module holds.
#pragma once

#include <string_view>

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

// Aliases get one spelling: `mindspore.common.tensor.Tensor` is `mindspore.Tensor`.
Value LibraryName(Evaluator& evaluator, Module& user, std::string_view dotted);
// What the project stores into a library's name.
Value PatchOf(Evaluator& evaluator, Module& module, std::string_view dotted);
Value Imported(Evaluator& evaluator, Ref alias);
Value ModuleNamed(Evaluator& evaluator, Module& importer, std::string_view name);
Value ModuleMember(Evaluator& evaluator, std::string_view stem, std::string_view name);
// Has kMissing if neither the module nor a project file that it imports with `*` binds the name.
Value Global(Evaluator& evaluator, Module& module, std::string_view name);
Value GlobalOrBuiltin(Evaluator& evaluator, Module& module, std::string_view name);
// What other code stores into a module's variable.
Value Patch(Evaluator& evaluator, Module& module, std::string_view name);

}  // namespace irtool::evaluate
