#include "ir/support/subprocess.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "ir/support/file.h"

namespace irtool {
namespace {

// Unlike a pipe, a file in memory never makes either side wait.
class MemoryFile : public Descriptor {
 public:
  MemoryFile() : Descriptor(memfd_create("irtool", MFD_CLOEXEC)) {
    if (get() < 0) throw InputError(SystemMessage("make a temporary file"));
  }

  std::string path() const { return "/proc/self/fd/" + std::to_string(get()); }
  std::string Contents() const {
    return (std::ostringstream() << std::ifstream(path()).rdbuf()).str();
  }
};

}  // namespace

std::optional<Finished> RunProgram(std::vector<std::string> command, std::string_view input,
                                   std::chrono::seconds patience) {
  const MemoryFile streams[3];
  std::ofstream(streams[STDIN_FILENO].path()) << input;
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i].get(), i);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::nullopt;

  const auto deadline = std::chrono::steady_clock::now() + patience;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) kill(child, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return Finished{status == 0, streams[STDOUT_FILENO].Contents(),
                  streams[STDERR_FILENO].Contents()};
}

}  // namespace irtool
