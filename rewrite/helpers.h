// Small definitions that a fix writes into the user's file, where no call could do what the old
// did.
#pragma once

#include <string>
#include <string_view>

#include "rewrite/importer.h"

namespace irtool {

struct Helper {
  std::string_view name;
  // The definition, with a docstring. `$name` is its name, `$needed` that of the helper which it
  // calls, and `@` starts a library's name.
  std::string_view text;
  const Helper* needed = nullptr;
  std::string_view replaces;  // A dotted name whose import may give way to it.

  // Its name in this file, with underscores after it if the file has other uses for that.
  std::string NameIn(Place place) const;
  // Whether the top-level statement is this helper, as an earlier run wrote it.
  bool Is(const Tree& tree, NodeId statement) const;
  // Defines it above `use`, unless it is there. Returns its name. Throws EditError.
  std::string Require(Editor& editor, Place place, NodeId use) const;
};

}  // namespace irtool
