// The edits of a network as changes to its source files.
#pragma once

#include <string>
#include <vector>

#include "ir/network/network.h"

namespace irtool::network {

struct ChangedFile {
  std::string path;    // For a new module, a name with no folder.
  std::string before;  // Bytes, as the file is saved. Empty for a new module.
  std::string after;
  std::string text;  // `after` as UTF-8.
};

struct SourceOutput {
  std::vector<ChangedFile> files;     // By path.
  std::vector<std::string> problems;  // Edits that source cannot say, and that are left out.
};

// An edit that all instances have is made in place, unless that is in an installed package. With
// `stands_apart`, or for a package's own network, there is just one new module of subclasses.
// `portable` is the file of irtool's functions that source may need a copy of. Throws EditError for
// an undefined name.
SourceOutput WriteSource(Network& network, const std::string& portable, bool stands_apart);
// The file that defines the root's class, or else its function; empty if there is none.
std::string RootPath(Network& network);

}  // namespace irtool::network
