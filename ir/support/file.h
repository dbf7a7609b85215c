// Reading a whole file or folder.
#pragma once

#include <algorithm>
#include <string>
#include <system_error>
#include <unordered_map>
#include <vector>

#include "ir/tree/source.h"

namespace irtool {

// Both throw InputError. They stop one byte past kMaxSourceBytes, which a Source then refuses.
std::string ReadFile(const std::string& path);
std::string ReadDescriptor(int descriptor);

struct FolderEntry {
  enum class Type : uint8_t { kFile, kFolder, kLink, kOther };
  std::string name;
  Type type;
};
// In the system's order. `std::filesystem` would parse the whole path of each entry.
std::vector<FolderEntry> ListFolder(const std::string& path, std::error_code& error);
// By absolute path.
using Listings = std::unordered_map<std::string, std::vector<FolderEntry>>;

std::string AbsolutePath(const std::string& path);
// Also without links, as far as it exists. An empty path stays so.
std::string RealPath(const std::string& path);
// An absolute path for people: from the working directory, if it is below that.
std::string ShortPath(const std::string& path);
// Of an absolute path. The root is its own folder.
inline std::string FolderOf(const std::string& path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}
inline std::string PathIn(const std::string& folder, std::string_view name) {
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

// "cannot ACTION: " and the system's words for errno.
std::string SystemMessage(const std::string& action);

// Closes a file descriptor when it goes out of scope.
class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace irtool
