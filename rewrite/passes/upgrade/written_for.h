// Which releases a program may have been written for, by the names and keywords that it uses.
#pragma once

#include <map>

#include "ir/operators/catalogue/release_set.h"
#include "rewrite/rule.h"

namespace irtool::upgrade {

// By package, the releases that have every name and keyword. An empty set means that none has.
struct FittingReleases : std::map<std::string_view, ReleaseSet> {
  // Keeps those that are in both, so that the files of a program can be added up.
  void Narrow(std::string_view package, ReleaseSet releases);
};

// For each package with a table that the file imports. Guarded code says nothing, and nor does a
// name or keyword that no release has.
FittingReleases ReleasesThatFit(RuleContext& context);

}  // namespace irtool::upgrade
