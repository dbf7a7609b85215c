// The files that a file imports.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "ir/flow/module.h"
#include "ir/support/file.h"

namespace irtool {

// Finds and reads imported files, each at most once. A module is named by its stem: its path
// without `.py`, or its folder if it is a package.
class Project {
 public:
  using Reader = std::function<Source(const std::string& path)>;
  Reader read = ReadSource;

  // The stem of what `importer` calls `name` (dotted, perhaps relative), if the project has it.
  std::optional<std::string> Locate(const Module& importer, std::string_view name);
  static std::string StemOf(const std::string& path);
  bool Exists(const std::string& stem);
  // Null if there is no such file, or it does not parse.
  Module* Load(const std::string& stem);
  // Takes in a file that is parsed already. `path` is absolute, or empty for text with no file.
  Module& Add(const std::string& path, std::unique_ptr<Tree> tree);

  // The size of the sources that it has loaded, which its memory is in proportion to.
  size_t loaded_bytes() const { return loaded_bytes_; }

 private:
  struct File {
    std::unique_ptr<Tree> tree;
    std::unique_ptr<Module> module;
  };

  std::optional<std::string> Search(const std::string& folder, std::string_view name);
  bool IsFile(const std::string& path);

  // By the importer's folder, as its path spells it, and the name.
  std::map<std::pair<std::string, std::string>, std::optional<std::string>> located_;
  std::unordered_map<std::string, bool> is_module_;
  std::unordered_map<std::string, bool> is_file_;
  std::unordered_map<std::string, File> files_;
  size_t loaded_bytes_ = 0;
};

}  // namespace irtool
