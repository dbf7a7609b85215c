// `--match` and `--replace`: a substitution over one whole file.
#pragma once

#include <functional>
#include <string>

#include "rewrite/pattern/pattern.h"
#include "rewrite/rule.h"

namespace irtool {

// Hands over each match in turn. `take` may apply its fix at once. `tree` is as it was parsed.
void ProposeSubstitutions(const Tree& tree, const std::string& path,
                          const Substitution& substitution,
                          const std::function<void(const Proposal&)>& take);

}  // namespace irtool
