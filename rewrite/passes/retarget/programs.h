// A program is a file with all that it imports. It moves to Ascend whole or not at all.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rewrite/options.h"

namespace irtool::retarget {

struct Mover {
  std::string path;  // Absolute, and through no link.
  const Options* options;
};

enum class Others : uint8_t { kStay, kMoveToo };

// For each file, a place in another that keeps one of its programs on CUDA. `others` says what
// becomes of the project's files that are not among them.
std::vector<std::optional<Note>> FindObstacles(const std::vector<Mover>& files, Others others);

}  // namespace irtool::retarget
