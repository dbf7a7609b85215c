// The Python that stands for a C++ file's networks, and the way back to the C++ lines.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/cpp/helper.h"

namespace irtool::cpp {

struct Translation {
  std::string python;
  std::vector<Line> lines;            // One for each of its lines.
  std::string expression;             // The network that was asked for, in Python.
  std::set<std::string> missing;      // The includes that were not found.
  std::vector<std::string> problems;  // What the network that was asked for may lack.
};

// `network` is a class, a function or a call of one, or empty. A body that the file only
// declares is looked for in the sources beside its header. `texts` replace files, by real path.
// Throws InputError.
Translation Translate(const Helper& helper, const std::string& path, const std::string& network,
                      const std::map<std::string, std::string>& texts);

}  // namespace irtool::cpp
