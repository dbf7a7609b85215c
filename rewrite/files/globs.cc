#include "rewrite/files/globs.h"

#include <fnmatch.h>

#include <algorithm>

namespace irtool {

std::string WithoutDotSlash(std::string path) {
  while (path.starts_with("./") && path.size() > 2 && path[2] != '/') path.erase(0, 2);
  return path;
}

Globs::Globs(std::vector<std::string> globs) : globs_(std::move(globs)) {
  for (std::string& glob : globs_) {
    while (glob.size() > 1 && glob.ends_with('/')) glob.pop_back();
    glob = WithoutDotSlash(std::move(glob));
  }
}

bool Globs::Match(const std::string& path, size_t own_part) const {
  return std::ranges::any_of(globs_, [&](const std::string& glob) {
    for (size_t at = 0; at < path.size(); at = std::min(path.find('/', at), path.size()) + 1) {
      const bool applies = at >= own_part || glob.find('/') != std::string::npos;
      if (applies && fnmatch(glob.c_str(), &path[at], FNM_LEADING_DIR) == 0) return true;
    }
    return false;
  });
}

}  // namespace irtool
