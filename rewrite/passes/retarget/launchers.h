// Configuration files and shell scripts. irtool does not edit them, and a device may come from one.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/project/index.h"
#include "rewrite/finding.h"

namespace irtool::retarget {

struct Launcher {
  std::string name;
  std::string commands;          // The text of a shell script.
  std::optional<Note> obstacle;  // The first line that chooses CUDA.
  // What may be modules that it has the program import, as `_target_: models.net.Net`.
  std::vector<std::string> dotted_names;
};

class Launchers {
 public:
  // Those near the file that start it, or that it may read.
  std::vector<const Launcher*> Of(const Index::File& program);

 private:
  const std::vector<Launcher>& Under(const std::string& folder);

  std::map<std::string, std::vector<Launcher>> by_folder_;
};

}  // namespace irtool::retarget
