// Where a project begins, and which files it has.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/support/file.h"

namespace irtool {

// The folder that has the topmost package around an absolute folder; else that folder.
std::string ImportRootOf(std::string folder);

// The top of the project around an absolute folder: that of its repository or distribution. Without
// one, the highest folder above it that shows signs of belonging with it.
std::string ProjectTopOf(const std::string& folder);

struct Extent {
  static constexpr size_t kMostEntries = 1'000'000;
  static constexpr size_t kMostFiles = 30'000;

  // Adds the Python files and notebooks under `top`. `known` spares listing a folder again.
  void Walk(const std::string& top, const Listings* known = nullptr);

  std::vector<std::string> files;
  std::map<std::string, std::string> links;  // To what they lead to; both without `.py`.
  std::set<std::string> tops;  // Folders that look like a project of their own, as by a README.
  bool is_complete = true;     // No limit stopped a walk.
};

}  // namespace irtool
