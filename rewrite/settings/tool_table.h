// `[tool.irtool]` in a pyproject.toml.
#pragma once

#include <string>
#include <vector>

#include "rewrite/options.h"
#include "rewrite/settings/documents.h"

namespace irtool {

struct ToolTable {
  Options options;
  std::vector<std::string> excludes;
};

// Empty if the document has no such table. Throws UsageError.
ToolTable ReadToolTable(const Document& pyproject);

}  // namespace irtool
