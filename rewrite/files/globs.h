// The patterns of `--exclude`.
#pragma once

#include <string>
#include <vector>

namespace irtool {

class Globs {
 public:
  explicit Globs(std::vector<std::string> globs);

  // A glob is tried on the path and on each tail of it, so `tests` and `src/*.py` match anywhere.
  // One without a slash is not tried before the offset `own_part`.
  bool Match(const std::string& path, size_t own_part = 0) const;

 private:
  std::vector<std::string> globs_;
};

std::string WithoutDotSlash(std::string path);

}  // namespace irtool
