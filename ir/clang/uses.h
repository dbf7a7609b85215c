// What each mention of a requested name means: whose it is, and what takes its result.
#pragma once

#include "ir/clang/project_files.h"

namespace irtool::helper {

// Fills in each inclusion's uses, and the unit's declared names.
void CollectUses(clang::ASTContext& context, const ProjectFiles& files, cpp::Unit& unit);

}  // namespace irtool::helper
