#include "bindings/cli/inputs.h"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "ir/cpp/helper.h"
#include "ir/notebook/notebook.h"
#include "ir/support/file.h"
#include "rewrite/files/globs.h"

namespace irtool::cli {
namespace {

namespace fs = std::filesystem;

class Finder {
 public:
  explicit Finder(const Search& search) : search_(search), excludes_(search.excludes) {}

  void Add(const std::string& path) {
    std::error_code error;
    if (path == "-") return inputs_.push_back({path, AbsolutePath(path)});
    const fs::path real = fs::canonical(path, error);
    const bool is_folder = fs::is_directory(real, error);
    const bool leads_outside = path.starts_with('/') || path.starts_with("..");
    own_part_ = !leads_outside ? 0 : (is_folder ? path.size() : path.rfind('/') + 1);
    if (IsExcluded(path)) return;
    is_folder ? Walk(path, real.string())
              : AddFile(path, real.empty() ? AbsolutePath(path) : real.string());
  }

  std::vector<Input> Take() { return std::move(inputs_); }

 private:
  bool IsExcluded(const std::string& path) const { return excludes_.Match(path, own_part_); }

  // A link is followed, so its target counts too.
  bool IsIgnored(const std::string& real, const std::string& target) const {
    return search_.ignores != nullptr &&
           (search_.ignores->Has(real) || (!target.empty() && GitIgnores::Ask(target)));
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
      if (error) {
        inputs_.push_back(
            {WithoutDotSlash(folder), PathIn(real, "."), "cannot read: " + error.message()});
      }
      const auto holds = [&](std::string_view name) {
        return std::ranges::count(entries, name, &FolderEntry::name) > 0;
      };
      if (folder != top && (holds("pyvenv.cfg") || holds("conda-meta"))) continue;
      if (search_.ignores != nullptr && (folder == top || holds(".git")))
        search_.ignores->LookUnder(real);
      const bool takes_cpp = search_.takes_cpp && !cpp::IsForeign(PathIn(real, ""));

      for (const auto& [name, type] : entries) {
        const bool is_wanted = type == Type::kFolder
                                   ? !name.starts_with('.')
                                   : IsPythonFile(name) || (takes_cpp && cpp::IsCppFile(name));
        std::string path = is_wanted ? PathIn(folder, name) : "";
        if (!is_wanted || type == Type::kOther || IsExcluded(path)) continue;
        std::string target;
        if (type == Type::kLink) {
          if (fs::is_directory(path, error) || fs::is_other(path, error)) continue;
          target = fs::canonical(path, error);
        }
        std::string place = PathIn(real, name);
        if (IsIgnored(place, target)) continue;
        (type == Type::kFolder ? pending : files)
            .emplace_back(std::move(path), std::move(target.empty() ? place : target));
      }
      listed_ += entries.size();
      if (search_.listings != nullptr && listed_ < kMostListed)
        search_.listings->emplace(real, std::move(entries));
    }
    std::ranges::sort(files, {}, &std::pair<std::string, std::string>::first);
    for (auto& [path, real] : files) AddFile(std::move(path), std::move(real));
  }

  static constexpr size_t kMostListed = 100'000;  // Entries, of some 50 bytes each.

  const Search& search_;
  size_t listed_ = 0;
  Globs excludes_;
  // Where bare names start to match: `tests` must not exclude all of /home/tests/project.
  size_t own_part_ = 0;
  std::vector<Input> inputs_;
  std::unordered_set<std::string> seen_;
};

}  // namespace

std::vector<Input> FindInputs(const std::vector<std::string>& paths, const Search& search) {
  Finder finder(search);
  for (const std::string& path : paths) finder.Add(path);
  return finder.Take();
}

std::string PathForDiff(const Input& input) {
  std::error_code error;
  const fs::path relative = fs::path(input.real_path).lexically_relative(fs::current_path(error));
  return relative.empty() ? input.path : relative.string();
}

}  // namespace irtool::cli
