#include <unistd.h>

#include <filesystem>

#include "bindings/cli/program.h"
#include "ir/support/file.h"

namespace {

// As `python -m irtool`, but no file in the working directory can stand in for a module.
constexpr const char* kStart = R"(import sys
sys.path[:] = filter(None, sys.path)
try:
    from irtool.__main__ import main
except ImportError as error:
    print(f"irtool: error: this command needs irtool's package in {sys.executable}: {error}", file=sys.stderr)
    sys.exit(2)
main())";

// The one that irtool is installed in, or else `python3`.
std::string Interpreter() {
  std::error_code ignored;
  const auto beside =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("python3");
  return beside.is_absolute() && exists(beside, ignored) ? beside.string() : "python3";
}

int HandOver(std::vector<std::string> words) {
  words.insert(words.begin(), {Interpreter(), "-c", kStart});
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  execvp(argv[0], argv.data());
  throw irtool::InputError(irtool::SystemMessage("run " + words[0] + ", which this command needs"));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return irtool::cli::Main(words, Interpreter(),
                           [&](const irtool::cli::Arguments&) { return HandOver(words); });
}
