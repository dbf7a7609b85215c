#include "ir/project/imports.h"

#include <algorithm>

#include "ir/notebook/notebook.h"
#include "ir/operators/library.h"
#include "ir/support/file.h"

namespace irtool {

std::string StemOf(const std::string& path) {
  if (path.ends_with("/__init__.py")) return FolderOf(path);
  if (IsNotebook(path)) return path;  // No import finds it, and a module may have its name.
  const size_t dot = path.rfind('.');
  return dot != path.npos && dot > path.rfind('/') + 1 ? path.substr(0, dot) : path;
}

std::vector<std::string> StemsFor(const std::string& folder, const std::string& import_root,
                                  std::string_view name) {
  const size_t dots = std::min(name.find_first_not_of('.'), name.size());
  std::vector<std::string> stems{dots == 0 ? import_root : folder};
  for (size_t level = 1; level < dots; ++level) stems[0] = FolderOf(stems[0]);
  if (dots == 0) {
    if (folder != import_root) stems.push_back(folder);
    // `src/net.py` may import `src.utils` though `src` has no `__init__.py`.
    const std::string part = "/" + std::string(library::Package(name));
    for (size_t at = folder.rfind(part); at != folder.npos && at > 0;
         at = folder.rfind(part, at - 1)) {
      const size_t end = at + part.size();
      if (end == folder.size() || folder[end] == '/') stems.push_back(folder.substr(0, at));
    }
  }
  std::string relative(name.substr(dots));
  std::ranges::replace(relative, '.', '/');
  for (std::string& stem : stems) stem = relative.empty() ? stem : PathIn(stem, relative);
  return stems;
}

}  // namespace irtool
