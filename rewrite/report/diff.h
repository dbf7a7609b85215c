// Unified diffs that `git apply` and `patch -p1` accept.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace irtool {

// Works on bytes, and like git ends a line only at LF. Empty if the two are equal.
std::string UnifiedDiff(std::string_view path, std::string_view before, std::string_view after);

// The positions in both of a longest run of items that they have in the same order.
std::vector<std::pair<size_t, size_t>> CommonItems(const std::vector<std::string>& before,
                                                   const std::vector<std::string>& after);

}  // namespace irtool
