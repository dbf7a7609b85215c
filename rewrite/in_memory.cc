#include "rewrite/in_memory.h"

#include <filesystem>

#include "ir/python/parser.h"
#include "rewrite/driver.h"
#include "rewrite/passes/retarget/programs.h"
#include "rewrite/settings/settings.h"

namespace irtool {

std::optional<std::string> RewriteInMemory(const std::string& path, const Options& given,
                                           const std::string& python) {
  const auto tree = python::Parse(ReadSource(path));
  const std::string real = std::filesystem::canonical(path);
  Settings settings(given, python);
  if (settings.Excludes(real)) return std::nullopt;
  Options options = settings.For(real);
  if (options.MovesWhole()) {
    const auto obstacle = FindObstacles({{real, &options}}, retarget::Others::kMoveToo)[0];
    if (obstacle) options.SetObstacle(*obstacle);
  }
  return RunPasses(*tree, path, options).text;
}

}  // namespace irtool
