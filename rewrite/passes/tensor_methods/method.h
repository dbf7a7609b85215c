// A deprecated overload of a Tensor method, as one row of a table.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "rewrite/rule.h"

namespace irtool::tensor_methods {

class OldCall;
using Answer = std::optional<Proposal>;  // Empty if the call needs no change.

// What running the old and the new spelling on MindSpore 2.10 showed.
enum class Verdict : uint8_t {
  kSafe,       // Equal in eager and graph mode.
  kSafeOnCpu,  // Likewise, but eager Ascend would switch to a kernel that was not run.
  kRepair,     // The old spelling raises; the new one gives what 2.0 gave.
};

struct Keyword {
  std::string_view old_name;
  std::string_view new_name;  // Empty to pass all the arguments by position.
};

// Calls that are reported with no fix.
struct Refusal {
  std::string_view keywords;  // Separated by spaces. Empty for every call that fits the signature.
  Level level = Level::kOutdated;
  std::string_view advice;
};

struct Method {
  std::string_view name;
  // The old parameters in Python's notation, less the commas. A call that does not fit them is
  // left alone. Empty if the whole method is deprecated.
  std::string_view signature;
  std::array<Keyword, 2> keywords;
  Verdict verdict = Verdict::kSafe;
  // The first release that runs its fixes, apart from the new keywords. 1.x cannot be run.
  Release needs{2, 0};
  Refusal refusal;
  // For a method that needs more than its keywords changed.
  Answer (*decide)(const OldCall&) = nullptr;
  // A fix that is right for an array too, if the call has one.
  Answer (*for_any_receiver)(const OldCall&) = nullptr;

  std::string_view example;
  std::string_view summary;  // Needed only with `decide`.
  std::string_view declines;
};

std::span<const Method> Methods();

}  // namespace irtool::tensor_methods
