// Runs the passes over C++ files. They are taken together, since a header's types come from the
// units that include it.
#pragma once

#include <string>
#include <vector>

#include "rewrite/report/report.h"

namespace irtool::cpp {

struct Settings {
  std::string python;    // The interpreter to ask for torch's headers.
  std::string database;  // The folder of compile_commands.json, if the user gave one.
  unsigned jobs = 0;
};

struct Result {
  FileReport report;
  std::string before;  // The file's bytes.
  std::string after;
};

// One result for each path, and then one for each header that they include and that has findings,
// which is not edited. Throws SetupError.
std::vector<Result> RunPasses(const std::vector<std::string>& paths, const Settings& settings,
                              const Options& options);

}  // namespace irtool::cpp
