// A minor release of a package.
#pragma once

#include <string>

namespace irtool {

struct Release {
  int major = 0;
  int minor = 0;

  auto operator<=>(const Release&) const = default;
  std::string ToString() const { return std::to_string(major) + "." + std::to_string(minor); }
};

}  // namespace irtool
