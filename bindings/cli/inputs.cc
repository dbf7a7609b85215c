#include "bindings/cli/inputs.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "ir/cpp/helper.h"
#include "ir/file.h"

namespace irtool::cli {
namespace {

namespace fs = std::filesystem;

std::string WithoutDotSlash(std::string path) {
  while (path.starts_with("./") && path.size() > 2 && path[2] != '/') path.erase(0, 2);
  return path;
}

class Finder {
 public:
  Finder(const std::vector<std::string>& excludes, bool walks_for_cpp, Listings* listings)
      : walks_for_cpp_(walks_for_cpp), listings_(listings) {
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
    is_folder ? Walk(path, real.string()) : AddFile(path, real.empty() ? path : real.string());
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

  void AddFile(std::string path, std::string real) {
    if (seen_.insert(real).second)
      inputs_.push_back({WithoutDotSlash(std::move(path)), std::move(real)});
  }

  void Walk(const std::string& top, const std::string& real_top) {
    using Type = FolderEntry::Type;
    std::vector<std::pair<std::string, std::string>> files;
    std::vector<std::pair<std::string, std::string>> pending{{top, real_top}};
    while (!pending.empty()) {
      const auto [folder, real] = std::move(pending.back());
      pending.pop_back();
      std::error_code error;
      std::vector<FolderEntry> entries = ListFolder(folder, error);
      if (error)
        inputs_.push_back(
            {.path = WithoutDotSlash(folder), .problem = "cannot read: " + error.message()});
      const bool is_environment = std::ranges::any_of(entries, [](const FolderEntry& entry) {
        return entry.name == "pyvenv.cfg" || entry.name == "conda-meta";
      });
      if (is_environment && folder != top) continue;
      const bool takes_cpp = walks_for_cpp_ && !cpp::IsForeign(PathIn(real, ""));

      for (const auto& [name, type] : entries) {
        const bool is_wanted = type == Type::kFolder
                                   ? !name.starts_with('.')
                                   : name.ends_with(".py") || (takes_cpp && cpp::IsCppFile(name));
        std::string path = is_wanted ? PathIn(folder, name) : "";
        if (!is_wanted || type == Type::kOther || IsExcluded(path)) continue;
        std::string target;
        if (type == Type::kLink) {
          if (fs::is_directory(path, error) || fs::is_other(path, error)) continue;
          target = fs::canonical(path, error);
        }
        (type == Type::kFolder ? pending : files)
            .emplace_back(std::move(path), target.empty() ? PathIn(real, name) : target);
      }
      listed_ += entries.size();
      if (listings_ != nullptr && listed_ < kMostListed)
        listings_->emplace(real, std::move(entries));
    }
    std::ranges::sort(files, {}, &std::pair<std::string, std::string>::first);
    for (auto& [path, real] : files) AddFile(std::move(path), std::move(real));
  }

  static constexpr size_t kMostListed = 100'000;  // Entries, of some 50 bytes each.

  bool walks_for_cpp_;
  Listings* listings_;
  size_t listed_ = 0;
  std::vector<std::string> excludes_;
  // Where bare names start to match: `tests` must not exclude all of /home/tests/project.
  size_t own_part_ = 0;
  std::vector<Input> inputs_;
  std::unordered_set<std::string> seen_;
};

}  // namespace

std::vector<Input> FindInputs(const std::vector<std::string>& paths,
                              const std::vector<std::string>& excludes, bool walks_for_cpp,
                              Listings* listings) {
  Finder finder(excludes, walks_for_cpp, listings);
  for (const std::string& path : paths) finder.Add(path);
  return finder.Take();
}

std::string PathForDiff(const Input& input) {
  std::error_code error;
  const fs::path relative = fs::path(input.real_path).lexically_relative(fs::current_path(error));
  return relative.empty() ? input.path : relative.string();
}

}  // namespace irtool::cli
