// What the interpreter needs of a real Python: where its packages are, and its YAML parser.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace irtool::interpreter {

struct Pythons {
  std::string users = "python3";  // Its packages are the ones that a model imports. May be empty.
  std::string own = "python3";    // It has irtool's dependencies.
  std::vector<std::string> folders;  // The user's `sys.path`, if that is known already.
};

// Each asks only when it must, since starting Python takes longer than following most models.
class Installation {
 public:
  explicit Installation(Pythons pythons) : pythons_(std::move(pythons)) {}

  const Pythons& pythons() const { return pythons_; }
  // The folder that holds a top-level package. Empty for one of Python's own, which is not read.
  std::optional<std::string> FolderWith(const std::string& package);
  // Of an installed distribution; empty if there is none.
  std::string VersionOf(const std::string& distribution);
  // Looks here first, as for the other packages beside one that is followed.
  void AddFolder(const std::string& folder);
  // A Python list of the documents. Empty if the text is not plain YAML.
  std::string ParseYaml(const std::string& text) const;

 private:
  bool Ask();

  Pythons pythons_;
  bool has_asked_ = false;
  std::set<std::string> standard_modules_;
  std::map<std::string, std::string> editable_;
};

// Whether a file belongs to an installed package.
inline bool IsInstalled(const std::string& path) {
  return path.find("/site-packages/") != path.npos || path.find("/dist-packages/") != path.npos;
}

}  // namespace irtool::interpreter
