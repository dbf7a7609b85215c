// The shapes and layers of a file's networks, as short texts for places in its source.
#pragma once

#include <string>
#include <vector>

#include "ir/interpreter/installation.h"
#include "ir/project/project.h"

namespace irtool::viz {

struct Hint {
  Span span;
  std::string text;
};

struct Hints {
  std::vector<Hint> shapes;  // Of each input, and of the last value on each line.
  std::vector<Hint> layers;
};

// Each class is built with its defaults. Its inputs are those of a comment in it, such as
// `# irtool: shape 1x3x32x32`, or else what its first layer takes. Throws InputError.
Hints HintsFor(const std::string& path, Project::Reader read, interpreter::Pythons pythons);

}  // namespace irtool::viz
