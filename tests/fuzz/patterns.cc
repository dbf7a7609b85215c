// A pattern, a replacement, then a file. The driver checks that the result is the edited tree.
#include "rewrite/driver.h"
#include "tests/fuzz/fuzz.h"

namespace irtool::fuzz {

void Check(std::string_view input) {
  const std::string_view match = TakeLine(input);
  const std::string_view replacement = TakeLine(input);
  Options options;
  options.AllowUnsafe();
  try {
    options.SetSubstitution(match, replacement);
  } catch (const UsageError&) {
    return;
  }
  if (const auto tree = TryParse(input)) RunPasses(*tree, "", options);
}

}  // namespace irtool::fuzz
