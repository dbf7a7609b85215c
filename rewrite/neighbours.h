// The Python files around a file, any of which may import it.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "ir/file.h"

namespace irtool {

// Remembers what it has listed and read, since the files of a project ask for the same.
class Neighbours {
 public:
  // Those under the topmost package around an absolute `folder`, or under that folder, and under
  // the one above if it has scripts. Sorted.
  const std::vector<std::string>& Around(const std::string& folder);
  // Empty if the file cannot be read. It lasts until the next call.
  const std::string& Text(const std::string& path);

  bool IsFull() const { return bytes_ > kMostBytes; }

 private:
  static constexpr size_t kMostBytes = size_t{2} << 20;

  const std::vector<FolderEntry>& Entries(const std::string& folder);
  std::vector<std::string> List(const std::string& folder);

  std::unordered_map<std::string, std::vector<FolderEntry>> entries_;
  std::unordered_map<std::string, std::vector<std::string>> around_;
  std::unordered_map<std::string, std::string> texts_;
  std::string unkept_;
  size_t bytes_ = 0;
};

}  // namespace irtool
