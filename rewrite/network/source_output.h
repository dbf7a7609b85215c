// The edits of a network as changes to its source files.
#pragma once

#include <string>
#include <vector>

#include "ir/network/network.h"

namespace irtool::network {

struct ChangedFile {
  std::string path;
  std::string before;  // Bytes, as the file is saved.
  std::string after;
  std::string text;  // `after` as UTF-8.
};

struct SourceOutput {
  std::vector<ChangedFile> files;     // By path.
  std::vector<std::string> problems;  // Edits that source cannot say, and that are left out.
};

// An edit that all instances have is made in place. Throws EditError for an undefined name.
SourceOutput WriteSource(Network& network);
// The file that defines the root's class, or else its function; empty if there is none.
std::string RootPath(Network& network);

}  // namespace irtool::network
