#include "ir/project/project.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "ir/python/parser.h"
#include "ir/values/library.h"

namespace irtool {
namespace {

// Zero if there is no such file.
mode_t ModeOf(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 ? status.st_mode : 0;
}

}  // namespace

bool Project::IsFile(const std::string& path) {
  const auto [entry, is_new] = is_file_.try_emplace(path);
  if (is_new) entry->second = S_ISREG(ModeOf(path));
  return entry->second;
}

bool Project::Exists(const std::string& stem) {
  const auto [entry, is_new] = is_module_.try_emplace(stem);
  if (is_new) entry->second = IsFile(stem + ".py") || S_ISDIR(ModeOf(stem));
  return entry->second;
}

std::optional<std::string> Project::Locate(const Module& importer, std::string_view name) {
  const std::string& path = importer.path();
  if (path.empty()) return std::nullopt;
  const auto [entry, is_new] =
      located_.try_emplace({path.substr(0, path.rfind('/') + 1), std::string(name)});
  if (is_new) entry->second = Search(FolderOf(AbsolutePath(path)), name);
  return entry->second;
}

std::optional<std::string> Project::Search(const std::string& folder, std::string_view name) {
  const size_t dots = std::min(name.find_first_not_of('.'), name.size());
  // Where the import may start, most likely first.
  std::vector<std::string> roots{folder};
  for (size_t level = 1; level < dots; ++level) roots[0] = FolderOf(roots[0]);
  if (dots == 0) {
    while (roots[0].size() > 1 && IsFile(PathIn(roots[0], "__init__.py")))
      roots[0] = FolderOf(roots[0]);
    roots.push_back(folder);
    // `src/net.py` may import `src.utils` though `src` has no `__init__.py`.
    const std::string ending = "/" + std::string(library::Package(name));
    for (std::string above = folder; above.size() > 1; above = FolderOf(above)) {
      if (above.ends_with(ending)) roots.push_back(FolderOf(above));
    }
  }

  std::string relative(name.substr(dots));
  std::ranges::replace(relative, '.', '/');
  for (const std::string& root : roots) {
    std::string stem = relative.empty() ? root : PathIn(root, relative);
    if (Exists(stem)) return stem;
  }
  return std::nullopt;
}

std::string Project::StemOf(const std::string& path) {
  const std::filesystem::path file(path);
  return file.stem() == "__init__" ? file.parent_path() : file.parent_path() / file.stem();
}

Module& Project::Add(const std::string& path, std::unique_ptr<Tree> tree) {
  File& added = files_[path.empty() ? std::to_string(files_.size()) : StemOf(path)];
  added.tree = std::move(tree);
  added.module = std::make_unique<Module>(*added.tree, path);
  return *added.module;
}

Module* Project::Load(const std::string& stem) {
  const auto [entry, is_new] = files_.try_emplace(stem);
  File& file = entry->second;
  if (!is_new) return file.module.get();

  const std::string path = IsFile(stem + "/__init__.py") ? stem + "/__init__.py" : stem + ".py";
  if (!IsFile(path)) return nullptr;
  try {
    file.tree = python::Parse(read(path));
  } catch (const InputError&) {
    return nullptr;  // Its names are then unknown. The fault is reported if the file is an input.
  }
  loaded_bytes_ += file.tree->source().text().size();
  file.module = std::make_unique<Module>(*file.tree, path);
  return file.module.get();
}

}  // namespace irtool
