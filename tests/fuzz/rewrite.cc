// A line of option letters, then a file. The result parses, and a second run changes nothing.
#include "rewrite/driver.h"
#include "rewrite/report/diff.h"
#include "tests/fuzz/fuzz.h"

namespace irtool::fuzz {

void Check(std::string_view input) {
  const std::string_view letters = TakeLine(input);
  const auto has = [&](char letter) { return letters.find(letter) != letters.npos; };
  const auto tree = TryParse(input);
  if (!tree) return;
  Options options;
  if (has('u')) options.AllowUnsafe();
  if (has('c')) options.SetChecking();
  if (has('n')) options.SetTo("numpy", "2.0");
  if (has('a') || has('r')) options.SetTarget(has('a') ? "ascend" : "rocm");
  // `--from` is no longer true of the result.
  const Options again = options;
  if (has('m')) options.SetFrom("mindspore", "2.0");
  if (has('t')) options.SetFrom("torch", "1.0");

  const std::optional<std::string> text = RunPasses(*tree, "", options).text;
  if (!text) return;
  UnifiedDiff("net.py", tree->source().text(), *text);
  Require(!RunPasses(*python::Parse(Source::FromText(*text)), "", again).text,
          "a second run changed the result");
}

}  // namespace irtool::fuzz
