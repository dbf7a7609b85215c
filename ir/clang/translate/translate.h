// Says the project's classes and functions in Python, so that one tree and one tracer serve both.
// The translation is only ever interpreted, to find layers and data flow. So it keeps what decides
// those, and what it cannot say becomes a call of `unknown`, which is drawn as unresolved.
#pragma once

#include "ir/clang/project_files.h"

namespace irtool::helper {

// `suffix` goes on the names that are private to the unit.
std::vector<cpp::Definition> Translate(clang::Sema& sema, const ProjectFiles& files,
                                       const std::string& suffix);

}  // namespace irtool::helper
