// Unified diffs that `git apply` and `patch -p1` accept.
#pragma once

#include <string>
#include <string_view>

namespace irtool {

// Works on bytes, and like git ends a line only at LF. Empty if the two are equal.
std::string UnifiedDiff(std::string_view path, std::string_view before, std::string_view after);

}  // namespace irtool
