// Writing files so that each ends wholly old or wholly new.
#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <string_view>
#include <vector>

namespace irtool {

// Writes all of some files, or none. A file keeps its mode and owner, and a symbolic link is
// followed. Other hard links keep the old text. Both steps throw InputError.
class FileWriter {
 public:
  FileWriter();
  ~FileWriter();

  // Makes the folder if it is missing, and removes it again unless the files are committed.
  void AddFolder(const std::filesystem::path& folder);
  void Add(const std::string& path, std::string_view bytes);
  void Commit();

 private:
  class Draft;

  std::list<Draft> drafts_;
  std::vector<std::filesystem::path> folders_;  // Those that it made, from the outermost.
};

// For one file, which may also be a device.
void WriteFile(const std::string& path, std::string_view bytes);

// False on failure, with errno set.
bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace irtool
