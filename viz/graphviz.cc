#include "viz/graphviz.h"

#include "ir/support/subprocess.h"
#include "ir/tree/source.h"

namespace irtool::viz {

std::optional<std::string> RunDot(const std::string& source, const std::string& format) {
  constexpr std::chrono::seconds kPatience(15);
  std::vector<std::string> command{"dot", "-T" + format};
  // Sharp on a dense screen, and within the size that an image can have.
  if (format == "png") command.insert(command.end(), {"-Gdpi=144", "-Gsize=110,110"});
  const std::optional<Finished> finished = RunProgram(command, source, kPatience);
  if (!finished) {
    throw InputError(
        "this format needs Graphviz's `dot`: install it with `apt install graphviz` or `conda "
        "install graphviz`. DOT and JSON need nothing");
  }
  if (finished->errors.find("not recognized") != std::string::npos) {
    throw InputError("this Graphviz cannot write " + format + ": " + finished->errors);
  }
  return finished->succeeded ? std::optional(finished->output) : std::nullopt;
}

}  // namespace irtool::viz
