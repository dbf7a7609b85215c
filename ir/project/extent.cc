#include "ir/project/extent.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "ir/notebook/notebook.h"
#include "ir/python/characters.h"
#include "ir/support/words.h"

namespace irtool {
namespace {

using EntryType = FolderEntry::Type;

bool Holds(const std::string& folder, std::string_view name) {
  return access(PathIn(folder, name).c_str(), F_OK) == 0;
}

std::string_view NameOf(const std::string& path) {
  return std::string_view(path).substr(path.rfind('/') + 1);
}

// A folder that holds unrelated things: the root, one right under it, a home, or a shared one.
bool IsCommonGround(const std::string& folder) {
  const char* home = std::getenv("HOME");
  struct stat status = {};
  return folder.rfind('/') == 0 || (home != nullptr && folder == home) ||
         Words{"site-packages dist-packages"}.Contains(NameOf(folder)) ||
         stat(folder.c_str(), &status) != 0 || (status.st_mode & S_ISVTX) != 0;
}

bool IsSignOfTop(const FolderEntry& entry) {
  return entry.type != EntryType::kFolder &&
         Words{"README readme Readme ReadMe LICENSE requirements.txt environment.yml"}.HasPrefixOf(
             entry.name) &&
         !entry.name.ends_with(".py");
}

// As `bin/train` may be. A folder of data has too many files to open.
bool IsScript(const std::string& folder, const std::string& name, size_t siblings) {
  constexpr size_t kMostSiblings = 256;
  if (siblings > kMostSiblings || name.find('.') != name.npos) return false;
  std::array<char, 64> line{};
  std::ifstream(PathIn(folder, name)).get(line.data(), line.size());
  const std::string_view text(line.data());
  return text.starts_with("#!") && text.find("python") != text.npos;
}

bool HasSignOfTop(const std::string& folder) {
  std::error_code ignored;
  return std::ranges::any_of(ListFolder(folder, ignored), IsSignOfTop);
}

bool HasWord(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !python::IsNameByte(text[at - 1])) &&
        (end == text.size() || !python::IsNameByte(text[end])))
      return true;
  }
  return false;
}

// Whether the folder above is part of the same project, although nothing marks that.
bool BelongsWithParent(const std::string& folder, bool is_first_step) {
  constexpr size_t kMostSiblings = 32;
  constexpr Words kParts{"src lib libs python test tests script scripts tools examples"};
  const std::string parent = FolderOf(folder);
  if (kParts.Contains(NameOf(folder))) return true;
  std::error_code ignored;
  const std::vector<FolderEntry> entries = ListFolder(parent, ignored);
  for (const FolderEntry& entry : entries) {
    const std::string path = PathIn(parent, entry.name);
    if (entry.type == EntryType::kFolder && kParts.Contains(entry.name)) return true;
    if (entry.type == EntryType::kFile && entry.name.ends_with(".py") &&
        access(path.c_str(), R_OK) == 0 && HasWord(ReadFile(path), NameOf(folder)))
      return true;
  }
  if (HasSignOfTop(folder)) return false;
  return entries.size() == 1 ||
         (entries.size() <= kMostSiblings && (is_first_step || HasSignOfTop(parent)));
}

}  // namespace

std::string ImportRootOf(std::string folder) {
  while (folder.size() > 1 && Holds(folder, "__init__.py")) folder = FolderOf(folder);
  return folder;
}

std::string ProjectTopOf(const std::string& folder) {
  std::string distribution;
  // A container has its project in a folder such as /app.
  for (std::string above = folder; above.size() > 1; above = FolderOf(above)) {
    if (above.rfind('/') != 0 && IsCommonGround(above)) break;
    if (Holds(above, ".git") || Holds(above, ".hg")) return above;
    if (Holds(above, "pyproject.toml") || Holds(above, "setup.py") || Holds(above, "setup.cfg"))
      distribution = above;
  }
  if (!distribution.empty()) return distribution;

  std::string top = folder;
  for (bool is_first_step = true; top.size() > 1;) {
    const std::string parent = FolderOf(top);
    const bool is_package = Holds(top, "__init__.py");
    if (IsCommonGround(parent) || !(is_package || BelongsWithParent(top, is_first_step))) break;
    is_first_step = is_package && Holds(parent, "__init__.py");
    top = parent;
  }
  return top;
}

void Extent::Walk(const std::string& top, const Listings* known) {
  std::vector<std::string> pending{top};
  std::vector<FolderEntry> listed;
  for (size_t seen = 0; !pending.empty() && is_complete;) {
    const std::string folder = std::move(pending.back());
    pending.pop_back();
    std::error_code error;
    const auto found = known != nullptr ? known->find(folder) : Listings::const_iterator();
    const std::vector<FolderEntry>& entries = known != nullptr && found != known->end()
                                                  ? found->second
                                                  : listed = ListFolder(folder, error);
    const auto has = [&](std::string_view name) {
      return std::ranges::find(entries, name, &FolderEntry::name) != entries.end();
    };
    if (folder != top && (has("pyvenv.cfg") || has("conda-meta"))) continue;
    if (std::ranges::any_of(entries, IsSignOfTop)) tops.insert(folder);
    for (const auto& [name, type] : entries) {
      const bool is_code = IsPythonFile(name);
      if (type == EntryType::kFile && (is_code || IsScript(folder, name, entries.size()))) {
        files.push_back(PathIn(folder, name));
      } else if (type == EntryType::kFolder) {
        if (!name.starts_with('.') &&
            !Words{"site-packages node_modules __pycache__"}.Contains(name))
          pending.push_back(PathIn(folder, name));
      } else if (type == EntryType::kLink &&
                 (name.ends_with(".py") || name.find('.') == name.npos)) {
        const std::string link = PathIn(folder, name);
        const std::string target = std::filesystem::canonical(link, error);
        const size_t suffix = target.ends_with(".py") && is_code ? 3 : 0;
        if (!error)
          links[link.substr(0, link.size() - suffix)] = target.substr(0, target.size() - suffix);
        if (suffix > 0 && std::filesystem::is_regular_file(target, error)) files.push_back(target);
      }
    }
    seen += entries.size();
    is_complete = seen <= kMostEntries && files.size() <= kMostFiles;
  }
}

}  // namespace irtool
