#include "ir/cpp/helper.h"

#include <algorithm>
#include <filesystem>

#include "ir/cpp/tokens.h"
#include "ir/support/file.h"
#include "ir/support/subprocess.h"
#include "ir/support/words.h"

namespace irtool::cpp {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProgram = "irtool-clang";
constexpr std::chrono::seconds kParseLimit(600);

// Prints the folders of torch's and Python's headers, and imports no torch.
constexpr const char* kFindHeaders = R"(import sys
sys.path[:] = filter(None, sys.path)
import importlib.util, os, sysconfig
torch = os.path.join(importlib.util.find_spec("torch").submodule_search_locations[0], "include")
sys.stdout.buffer.write(os.fsencode(torch + "\0" + sysconfig.get_path("include"))))";

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool EndsInOneOf(std::string_view path, Words endings) {
  return endings.Contains(path.substr(std::min(path.rfind('.'), path.size())));
}

std::string FindProgram(const std::string& python) {
  std::error_code ignored;
  for (fs::path near : {fs::read_symlink("/proc/self/exe", ignored), fs::path(python)}) {
    if (near.is_absolute() && Exists(near.replace_filename(kProgram))) return near;
  }
  return kProgram;
}

}  // namespace

bool IsHeader(std::string_view path) { return EndsInOneOf(path, {".h .hh .hpp .hxx .cuh"}); }
bool IsCppFile(std::string_view path) {
  return IsHeader(path) || EndsInOneOf(path, {".cc .cpp .cxx .cu"});
}

bool IsCuda(std::string_view path, std::string_view text) {
  if (!IsHeader(path) || path.ends_with(".cuh")) return EndsInOneOf(path, {".cu .cuh"});
  const Tokens tokens(text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (Words{"__global__ __device__"}.Contains(tokens.Text(i))) return true;
  }
  return false;
}

bool HoldsTorchHeaders(const std::string& folder) {
  return Exists(fs::path(folder) / "ATen/ATen.h");
}

bool IsForeign(const std::string& real_path) {
  for (fs::path folder = real_path; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (HoldsTorchHeaders(folder)) return true;
  }
  return Words{"/usr/include/ /usr/lib/ /usr/local/include/ /usr/local/cuda"}.HasPrefixOf(
      real_path);
}

// C++ declares no encoding, and needs none: an edit changes only ASCII.
Source ReadCppFile(const std::string& path) {
  Source source = Source::FromText(ReadFile(path));
  if (source.text().find('\0') != std::string::npos)
    throw InputError("this is binary or UTF-16, which compilers do not read: save it as UTF-8");
  return source;
}

Helper::Helper(const std::string& python, const std::string& database)
    : program_(FindProgram(python)) {
  constexpr std::chrono::seconds kAnswerLimit(60);
  const std::optional<Finished> version = RunProgram({program_, "--version"}, "", kAnswerLimit);
  if (!version || !version->succeeded) {
    throw SetupError(
        "C++ needs `irtool-clang`, which is not installed or does not start: install Clang 18, 19 "
        "or 20 (on "
        "Debian, `apt-get install libclang-19-dev libclang-cpp19-dev llvm-19-dev`), and then "
        "irtool again from source, with `pip install .`");
  }
  if (!database.empty()) {
    const fs::path named = fs::absolute(database);
    usual_.database = named.filename() == "compile_commands.json" ? named.parent_path() : named;
    if (!Exists(usual_.database + "/compile_commands.json"))
      throw SetupError("there is no compile_commands.json in `" + database + "`");
  }
  for (const std::string& interpreter : {python, std::string("python3")}) {
    const std::optional<Finished> found =
        RunProgram({interpreter, "-c", kFindHeaders}, "", kAnswerLimit);
    if (!found || !found->succeeded) continue;
    const size_t split = found->output.find('\0');
    usual_.torch = found->output.substr(0, split);
    usual_.python = found->output.substr(split + 1);
    break;
  }
}

Request Helper::RequestFor(const std::string& real_path, std::string_view text) const {
  constexpr int kMostLevels = 6;
  Request request = usual_;
  request.path = real_path;
  request.cuda = IsCuda(real_path, text);
  fs::path folder = real_path;
  for (int level = 0; level < kMostLevels && folder.has_relative_path(); ++level) {
    folder = folder.parent_path();
    request.folders.insert(request.folders.end(), {folder, folder / "include"});
    if (Exists(folder / ".git")) break;
  }
  return request;
}

Unit Helper::Parse(const Request& request) const {
  const std::optional<Finished> run = RunProgram({program_}, ToJson(request), kParseLimit);
  if (!run || !run->succeeded) {
    // A message on standard output is a refusal; anything else is a crash.
    throw InputError(run && !run->output.empty()
                         ? run->output
                         : "Clang crashed on this file, or took over " +
                               std::to_string(kParseLimit.count() / 60) + " minutes");
  }
  Unit unit = ReadUnit(run->output);
  if (!unit.has_torch) {
    throw SetupError(
        "C++ needs torch's headers: run `pip install torch`, or give -p the folder of a "
        "compile_commands.json that names LibTorch's");
  }
  return unit;
}

}  // namespace irtool::cpp
