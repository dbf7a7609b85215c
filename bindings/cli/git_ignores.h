// What git ignores. git itself is asked, so that tracked files and all its sources of rules count.
#pragma once

#include <string>
#include <unordered_set>

namespace irtool::cli {

// Paths are absolute, and through no link.
class GitIgnores {
 public:
  // Learns what is ignored under a folder, if that is in a repository. Under one that is ignored
  // itself, nothing counts as ignored.
  void LookUnder(const std::string& folder);
  // For an entry of a folder that is not ignored.
  bool Has(const std::string& path) const { return ignored_.contains(path); }
  bool empty() const { return ignored_.empty(); }
  // For a file anywhere.
  static bool Ask(const std::string& path);

  // Why git gave no answer, if it once did not.
  const std::string& failure() const { return failure_; }

 private:
  std::unordered_set<std::string> ignored_;
  std::string failure_;
};

}  // namespace irtool::cli
