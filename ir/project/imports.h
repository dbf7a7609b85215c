// Where Python looks for a module. One is named by its stem: its path without `.py`, or its folder
// if it is a package.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irtool {

std::string StemOf(const std::string& path);

// The stems that `name` (dotted, perhaps relative) may have for a file in `folder`, most likely
// first. `import_root` is the folder that has its topmost package.
std::vector<std::string> StemsFor(const std::string& folder, const std::string& import_root,
                                  std::string_view name);

}  // namespace irtool
