#include "ir/interpreter/installation.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "ir/support/file.h"
#include "ir/support/subprocess.h"
#include "ir/support/text.h"

namespace irtool::interpreter {
namespace {

constexpr std::chrono::seconds kPatience(20);

// The first line keeps the project's own files from standing in for Python's. A package that is
// installed for editing may have a finder in the place of a folder.
constexpr const char* kDescribe = R"(import sys; sys.path[:] = filter(None, sys.path)
import os
home = os.path.dirname(os.__file__)
names = list(sys.builtin_module_names)
for folder in sys.path:
    if folder in (home, os.path.join(home, "lib-dynload")):
        names += [name.partition(".")[0] for name in os.listdir(folder)]
mapped = [
    name + "=" + os.path.dirname(path)
    for title, module in list(sys.modules.items()) if title.startswith("__editable__")
    for name, path in getattr(module, "MAPPING", {}).items()
]
lines = [" ".join(names), *("=" + folder for folder in sys.path if folder != home), *mapped]
sys.stdout.buffer.write(os.fsencode("\n".join(lines))))";

constexpr const char* kParseYaml = R"(import sys; sys.path[:] = filter(None, sys.path)
import yaml
class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)): pass
Loader.add_constructor("tag:yaml.org,2002:python/tuple", lambda l, n: tuple(l.construct_sequence(n)))
documents = list(yaml.load_all(sys.stdin.buffer.read(), Loader))
size, pending = 0, [documents]
while pending and size < 1e6:  # Aliases can make a short text stand for a huge one.
    item, size = pending.pop(), size + 1
    pending += item.values() if type(item) is dict else item if type(item) in (list, tuple) else ()
print("" if pending else ascii(documents)))";

bool Has(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string Normalised(std::string_view distribution) {
  return Replaced(Replaced(Lowered(distribution), "-", "_"), ".", "_");
}

}  // namespace

void Installation::AddFolder(const std::string& folder) {
  if (std::ranges::count(pythons_.folders, folder) == 0) pythons_.folders.push_back(folder);
}

bool Installation::Ask() {
  if (std::exchange(has_asked_, true) || pythons_.users.empty()) return false;
  const std::optional<Finished> answer =
      RunProgram({pythons_.users, "-c", kDescribe}, "", kPatience);
  if (!answer || !answer->succeeded) return false;
  for (const std::string_view line : Split(answer->output, '\n')) {
    const size_t equal = line.find('=');
    if (equal == line.npos) {
      for (const std::string_view name : Split(line, ' ')) standard_modules_.emplace(name);
    } else if (equal == 0) {
      AddFolder(std::string(line.substr(1)));
    } else {
      editable_.emplace(line.substr(0, equal), line.substr(equal + 1));
    }
  }
  return true;
}

std::optional<std::string> Installation::FolderWith(const std::string& package) {
  do {
    if (standard_modules_.contains(package)) return "";
    for (const std::string& folder : pythons_.folders) {
      const std::string stem = PathIn(folder, package);
      const bool is_standard = Has(PathIn(folder, "os.py"));
      if (Has(stem) || Has(stem + ".py")) return is_standard ? "" : folder;
    }
    if (const auto found = editable_.find(package); found != editable_.end()) return found->second;
  } while (Ask());
  return std::nullopt;
}

std::string Installation::VersionOf(const std::string& distribution) {
  constexpr std::string_view kEnding = ".dist-info";
  do {
    for (const std::string& folder : pythons_.folders) {
      std::error_code ignored;
      for (const auto& [name, type] : ListFolder(folder, ignored)) {
        const size_t dash = name.find('-');
        if (name.ends_with(kEnding) && dash < name.size() - kEnding.size() &&
            Normalised(name.substr(0, dash)) == Normalised(distribution))
          return name.substr(dash + 1, name.size() - kEnding.size() - dash - 1);
      }
    }
  } while (Ask());
  return "";
}

std::string Installation::ParseYaml(const std::string& text) const {
  const std::optional<Finished> answer =
      RunProgram({pythons_.own, "-c", kParseYaml}, text, kPatience);
  return answer && answer->succeeded && answer->output.size() > 1 ? answer->output : "";
}

}  // namespace irtool::interpreter
