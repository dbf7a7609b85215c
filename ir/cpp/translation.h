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
  std::vector<std::string> problems;  // What the network that was asked for may lack.
};

// `names` are those of the network, or none for all that the file has. A body that the file only
// declares is looked for in the sources beside its header. `texts` replace files, by real path.
// Throws InputError.
Translation Translate(const Helper& helper, const std::string& path,
                      const std::set<std::string>& names,
                      const std::map<std::string, std::string>& texts);

}  // namespace irtool::cpp
