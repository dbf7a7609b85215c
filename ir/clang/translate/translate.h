// Says the project's classes and functions in Python, so that one tree and one tracer serve both.
#pragma once

#include "ir/clang/project_files.h"

namespace irtool::helper {

// `suffix` goes on the names that are private to the unit.
std::vector<cpp::Definition> Translate(clang::Sema& sema, const ProjectFiles& files,
                                       const std::string& suffix);

}  // namespace irtool::helper
