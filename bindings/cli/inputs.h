// Turns the paths on the command line into a list of files.
#pragma once

#include <string>
#include <vector>

#include "bindings/cli/git_ignores.h"
#include "ir/support/file.h"

namespace irtool::cli {

struct Input {
  std::string path;  // "-" for standard input.
  std::string
      real_path;  // Absolute, and through no link. Standard input is in the working directory.
  std::string problem;  // Set for a folder that could not be read.
};

struct Search {
  std::vector<std::string> excludes;
  bool takes_cpp = false;
  GitIgnores* ignores = nullptr;  // With it, what git ignores is left out of folders.
  Listings* listings = nullptr;   // Gets what the folders hold, as far as memory allows.
};

// In the order given, a folder's files sorted by path, and each file once.
std::vector<Input> FindInputs(const std::vector<std::string>& paths, const Search& search);

// The path for a diff's header: relative to the working directory, and through no link, which
// `git apply` would refuse.
std::string PathForDiff(const Input& input);

}  // namespace irtool::cli
