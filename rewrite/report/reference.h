// What `irtool passes` prints. It reads well as text, and is the Markdown of docs/rules.md.
#pragma once

#include <string>
#include <string_view>

namespace irtool {

std::string ListPasses();
// Explains a pass or a `pass/rule`, by running each rule on its example. Throws UsageError.
std::string Explain(std::string_view selector);

}  // namespace irtool
