// Which releases code looks written for, by the names that it uses.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "ir/operators/release.h"

namespace irtool {

struct Dating {
  // A name, and a release that lacks it.
  struct Sign {
    Release release;
    std::string name;

    auto operator<=>(const Sign&) const = default;
  };
  std::optional<Sign> after;   // The latest release that is too old.
  std::optional<Sign> before;  // The earliest that is too new.

  bool operator==(const Dating&) const = default;
  void Add(const Dating& more) {
    after = std::max(after, more.after);
    if (more.before && (!before || more.before < before)) before = more.before;
  }
  // A sentence for the summary. Empty without a sign.
  std::string Describe(std::string_view framework) const;
};

// By framework.
using Datings = std::map<std::string_view, Dating>;

}  // namespace irtool
