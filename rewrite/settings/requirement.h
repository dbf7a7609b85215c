// One requirement, as pip, Poetry or conda spells it.
#pragma once

#include <optional>
#include <string_view>

#include "rewrite/options.h"

namespace irtool {

struct Requirement {
  std::string_view package;  // As `--to` names it.
  Release oldest;            // Zero if the text has a bound that cannot be read.
};

// Nothing unless it sets a bound on a package that irtool has rules for.
std::optional<Requirement> ParseRequirement(std::string_view text);

}  // namespace irtool
