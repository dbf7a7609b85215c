#include "rewrite/passes/retarget/launchers.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "ir/operators/library.h"
#include "ir/support/file.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

namespace fs = std::filesystem;

constexpr Words kShellEndings{".sh .bash .slurm .sbatch"};
constexpr Words kSettingEndings{".yaml .yml .json .toml .ini .cfg .conf .gin"};
constexpr Words kSettingReaders{
    "yaml ruamel omegaconf hydra yacs configparser toml tomli tomllib gin"};

std::vector<std::string> WordsOf(std::string_view line) {
  std::string spaced(line);
  for (char& c : spaced) c = std::string_view("\t\r\"'=,{}[]();$").find(c) == line.npos ? c : ' ';
  std::vector<std::string> words;
  for (std::string_view word : Split(spaced, ' ')) {
    if (word.ends_with(':')) word.remove_suffix(1);
    if (const size_t fallback = word.find(":-"); fallback != word.npos)
      word.remove_prefix(fallback + 2);
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

// `device: cuda`, `--dist-backend nccl`, `device_target: "GPU"`.
bool ChoosesCuda(const std::string& key, const std::string& value) {
  const auto says = [lowered = Lowered(key)](const char* word) {
    return lowered.find(word) != lowered.npos;
  };
  if (Lowered(value) == "gpu") return says("target") || says("accelerator") || says("platform");
  const bool takes_it = says("dev") || says("backend") || says("accelerator") || says("location");
  return (takes_it || value.find(':') != value.npos) &&
         (IsCudaDevice(value) || IsNcclBackend(value));
}

Launcher ReadLauncher(const fs::path& path) {
  const std::string text = ReadFile(path);
  Launcher launcher{path.filename()};
  const bool is_shell = kShellEndings.Contains(path.extension().native());
  if (is_shell) launcher.commands = text;
  int number = 0;
  std::string previous;
  for (const std::string_view line : Split(text, '\n')) {
    ++number;
    if (line.find("irtool: ignore") != line.npos) continue;
    for (std::string& word : WordsOf(line.substr(0, line.find('#')))) {
      if (!launcher.obstacle && ChoosesCuda(previous, word)) {
        launcher.obstacle = {{number, 1},
                             "`" + word + "` is chosen in a file that irtool does not edit",
                             ShortPath(path)};
      }
      if (!is_shell && word.find('.') != word.npos && word[0] > '9' && word.find('/') == word.npos)
        launcher.dotted_names.push_back(word);
      if (word != "-" && word != "\\") previous = std::move(word);
    }
  }
  return launcher;
}

}  // namespace

const std::vector<Launcher>& Launchers::Under(const std::string& folder) {
  constexpr int kMostLevels = 4;
  constexpr uintmax_t kMostBytes = 1 << 18;  // A larger file is data.
  const auto [entry, is_new] = by_folder_.try_emplace(folder);
  if (!is_new) return entry->second;
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied,
                                             error);
       each != fs::recursive_directory_iterator(); each.increment(error)) {
    const fs::path& path = each->path();
    const std::string ending = path.extension();
    if (each->is_directory(error)) {
      if (each.depth() == kMostLevels || path.filename().native().starts_with('.') ||
          fs::exists(path / "pyvenv.cfg", error))
        each.disable_recursion_pending();
    } else if ((kShellEndings.Contains(ending) || kSettingEndings.Contains(ending)) &&
               each->file_size(error) <= kMostBytes && access(path.c_str(), R_OK) == 0) {
      paths.push_back(path);
    }
  }
  std::ranges::sort(paths);
  std::ranges::transform(paths, std::back_inserter(entry->second), ReadLauncher);
  return entry->second;
}

std::vector<const Launcher*> Launchers::Of(const Index::File& program) {
  if (access(program.path.c_str(), R_OK) != 0) return {};
  const fs::path file(program.path);
  fs::path top = file.parent_path();
  while (top.has_relative_path() && fs::exists(top / "__init__.py")) top = top.parent_path();
  std::vector<std::string> folders{top};
  // `src/train.py` has its settings and scripts beside `src`.
  for (const char* name : {"conf", "config", "configs", "cfg", "scripts"}) {
    if (!fs::exists(top / ".git")) folders.push_back(top.parent_path() / name);
  }

  const std::string text = ReadFile(program.path);
  const bool reads_settings = std::ranges::any_of(
      program.summary.imports,
      [](const std::string& name) { return kSettingReaders.Contains(library::Package(name)); });
  const bool reads_json = text.find("json.load") != text.npos;
  std::vector<const Launcher*> found;
  for (const std::string& folder : folders) {
    for (const Launcher& launcher : Under(folder)) {
      const auto runs = [&](const std::string& name) {
        return launcher.commands.find(name) != std::string::npos;
      };
      const bool may_be_read = text.find(launcher.name) != text.npos ||
                               (launcher.name.ends_with(".json") ? reads_json : reads_settings);
      if (launcher.commands.empty() ? may_be_read
                                    : runs(file.filename()) || runs("-m " + file.stem().string()) ||
                                          runs("." + file.stem().string() + " "))
        found.push_back(&launcher);
    }
  }
  return found;
}

}  // namespace irtool::retarget
