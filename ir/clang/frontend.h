// Runs Clang so that no error stops it, on top of a cached precompiled header.
#pragma once

#include <clang/Frontend/FrontendAction.h>

#include <functional>

#include "ir/clang/flags.h"

namespace irtool::helper {

// Sets what building the header and using it have in common. Call it from `BeginInvocation`.
void CarryOnPastErrors(clang::CompilerInstance& compiler);

using MakeAction = std::function<std::unique_ptr<clang::FrontendAction>()>;
// `has_run` says whether an action got to see the unit. Throws InputError if none could.
void RunOnUnit(const Flags& flags, const std::string& path, const MakeAction& make,
               const std::function<bool()>& has_run);

}  // namespace irtool::helper
