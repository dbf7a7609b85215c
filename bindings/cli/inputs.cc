#include "bindings/cli/inputs.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "ir/cpp/helper.h"

namespace irtool::cli {
namespace {

namespace fs = std::filesystem;

std::string WithoutDotSlash(std::string path) {
  while (path.starts_with("./") && path.size() > 2 && path[2] != '/') path.erase(0, 2);
  return path;
}

class Finder {
 public:
  Finder(const std::vector<std::string>& excludes, bool walks_for_cpp)
      : walks_for_cpp_(walks_for_cpp) {
    for (std::string glob : excludes) {
      while (glob.size() > 1 && glob.ends_with('/')) glob.pop_back();
      excludes_.push_back(WithoutDotSlash(std::move(glob)));
    }
  }

  void Add(const std::string& path) {
    std::error_code error;
    if (path == "-") return inputs_.push_back({path});
    const fs::path real = fs::canonical(path, error);
    const bool is_folder = fs::is_directory(real, error);
    const bool leads_outside = path.starts_with('/') || path.starts_with("..");
    own_part_ = !leads_outside ? 0 : (is_folder ? path.size() : path.rfind('/') + 1);
    if (IsExcluded(path)) return;
    is_folder ? Walk(path, real) : AddFile(path, real.empty() ? path : real.string());
  }

  std::vector<Input> Take() { return std::move(inputs_); }

 private:
  // A glob is tried on the path and on each tail of it, so `tests` and `src/*.py` match anywhere.
  bool IsExcluded(const std::string& path) const {
    return std::ranges::any_of(excludes_, [&](const std::string& glob) {
      for (size_t at = 0; at < path.size(); at = std::min(path.find('/', at), path.size()) + 1) {
        const bool applies = at >= own_part_ || glob.find('/') != std::string::npos;
        if (applies && fnmatch(glob.c_str(), &path[at], FNM_LEADING_DIR) == 0) return true;
      }
      return false;
    });
  }

  void AddFile(const std::string& path, const std::string& real) {
    if (seen_.insert(real).second) inputs_.push_back({WithoutDotSlash(path)});
  }

  void Walk(const fs::path& top, const fs::path& real_top) {
    std::vector<std::pair<std::string, std::string>> files;
    std::vector<std::pair<fs::path, fs::path>> pending{{top, real_top}};
    while (!pending.empty()) {
      const auto [folder, real] = std::move(pending.back());
      pending.pop_back();
      std::vector<fs::directory_entry> entries;
      std::error_code error;
      for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator();
           it.increment(error)) {
        entries.push_back(*it);
      }
      if (error)
        inputs_.push_back({WithoutDotSlash(folder.string()), "cannot read: " + error.message()});
      const bool is_environment =
          std::ranges::any_of(entries, [](const fs::directory_entry& entry) {
            return entry.path().native().ends_with("/pyvenv.cfg") ||
                   entry.path().native().ends_with("/conda-meta");
          });
      if (is_environment && folder != top) continue;
      const bool takes_cpp = walks_for_cpp_ && !cpp::IsForeign(real / "");

      for (const fs::directory_entry& entry : entries) {
        const std::string& path = entry.path().native();
        const std::string name = path.substr(path.rfind('/') + 1);
        if (IsExcluded(path)) continue;
        const bool is_link = entry.is_symlink(error);
        if (entry.is_directory(error)) {
          if (!is_link && !name.starts_with('.')) pending.emplace_back(entry.path(), real / name);
        } else if ((name.ends_with(".py") || (takes_cpp && cpp::IsCppFile(name))) &&
                   !entry.is_other(error)) {
          const std::string target = is_link ? fs::canonical(path, error).string() : "";
          files.emplace_back(path, target.empty() ? real.native() + "/" + name : target);
        }
      }
    }
    std::ranges::sort(files);
    for (const auto& [path, real] : files) AddFile(path, real);
  }

  bool walks_for_cpp_;
  std::vector<std::string> excludes_;
  // Where bare names start to match: `tests` must not exclude all of /home/tests/project.
  size_t own_part_ = 0;
  std::vector<Input> inputs_;
  std::unordered_set<std::string> seen_;
};

}  // namespace

std::vector<Input> FindInputs(const std::vector<std::string>& paths,
                              const std::vector<std::string>& excludes, bool walks_for_cpp) {
  Finder finder(excludes, walks_for_cpp);
  for (const std::string& path : paths) finder.Add(path);
  return finder.Take();
}

std::string PathForDiff(const std::string& path) {
  std::error_code error;
  const fs::path relative = fs::relative(path, error);
  return relative.empty() ? path : relative.string();
}

}  // namespace irtool::cli
