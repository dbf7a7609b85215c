// The options for each file: those that the user gave, completed from the project around the file.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/support/file.h"
#include "rewrite/options.h"

namespace irtool {

class Settings {
 public:
  // `python` parses the TOML, YAML and INI files. `listings` may hold folders that were listed.
  Settings(Options given, std::string python, const Listings* listings = nullptr);
  ~Settings();

  // Reads the projects around many files at once, which saves processes. Paths are absolute.
  void Read(const std::vector<std::string>& paths);
  // The Python files of one project get the same object. Both throw UsageError for a bad
  // `[tool.irtool]`.
  const Options& For(const std::string& path);
  bool Excludes(const std::string& path);

 private:
  struct Folder;

  Folder& Visit(const std::string& path, std::vector<Folder*>& added);
  Folder& FolderOfFile(const std::string& path);
  const Options& OptionsOf(Folder& folder);

  Options given_;
  std::string python_;
  const Listings* listings_;
  std::unordered_map<std::string, std::unique_ptr<Folder>> folders_;
  std::unordered_map<std::string, Options> notebooks_;  // Each may install releases of its own.
};

// For one file, whose path may be relative.
Options OptionsFor(const std::string& path, const Options& given, const std::string& python);

}  // namespace irtool
