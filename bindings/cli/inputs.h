// Turns the paths on the command line into a list of files.
#pragma once

#include <string>
#include <vector>

#include "ir/file.h"

namespace irtool::cli {

struct Input {
  std::string path;       // "-" for standard input.
  std::string real_path;  // Absolute, and through no link.
  std::string problem;    // Set for a folder that could not be read.
};

// In the order given, a folder's files sorted by path, and each file once. `listings` gets
// what the folders hold, as far as memory allows.
std::vector<Input> FindInputs(const std::vector<std::string>& paths,
                              const std::vector<std::string>& excludes, bool walks_for_cpp,
                              Listings* listings = nullptr);

// The path for a diff's header: relative to the working directory, and through no link, which
// `git apply` would refuse.
std::string PathForDiff(const Input& input);

}  // namespace irtool::cli
