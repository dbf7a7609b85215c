#include "bindings/cli/git_ignores.h"

#include <unistd.h>

#include "ir/support/file.h"
#include "ir/support/subprocess.h"
#include "ir/support/text.h"

namespace irtool::cli {
namespace {

// Empty outside any.
std::string RepositoryOf(std::string folder) {
  while (access(PathIn(folder, ".git").c_str(), F_OK) != 0) {
    if (folder.size() <= 1) return {};
    folder = FolderOf(folder);
  }
  return folder;
}

// A git hook sets those variables for its own repository, and a monitor is a program of the user's.
Finished Git(const std::string& repository, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{
      "env", "-u", "GIT_DIR",  "-u", "GIT_WORK_TREE",  "-u", "GIT_INDEX_FILE",
      "git", "-C", repository, "-c", "core.fsmonitor="};
  command.insert(command.end(), arguments.begin(), arguments.end());
  constexpr std::chrono::minutes kPatience(5);
  return RunProgram(command, "", kPatience).value_or(Finished{.errors = "it cannot be started"});
}

}  // namespace

bool GitIgnores::Ask(const std::string& path) {
  const std::string repository = RepositoryOf(FolderOf(path));
  return !repository.empty() && Git(repository, {"check-ignore", "-q", "--", path}).succeeded;
}

void GitIgnores::LookUnder(const std::string& folder) {
  const std::string repository = RepositoryOf(folder);
  if (repository.empty()) return;
  const Finished listed =
      Git(repository, {"--literal-pathspecs", "ls-files", "-z", "--others", "--ignored",
                       "--exclude-standard", "--directory", "--", folder});
  // git fails on a path that lies deep in an ignored folder.
  if (!listed.succeeded && !Ask(folder))
    failure_ = listed.errors.substr(0, listed.errors.find('\n'));
  for (std::string_view path : Split(listed.output, '\0')) {
    if (path.ends_with('/')) path.remove_suffix(1);
    ignored_.insert(PathIn(repository, path));
  }
}

}  // namespace irtool::cli
