#include "ir/clang/flags.h"

#include <clang/Tooling/JSONCompilationDatabase.h>

#include <filesystem>

#include "ir/cpp/helper.h"

namespace irtool::helper {
namespace {

namespace fs = std::filesystem;
namespace tooling = clang::tooling;

bool Holds(const fs::path& folder, const char* name) {
  return llvm::sys::fs::exists((folder / name).native());
}

// That of the file, or for a header that of the most similar one. Empty without a database.
tooling::CompileCommand CommandFor(const cpp::Request& request) {
  fs::path folder = request.database.empty() ? request.path : request.database;
  while (folder.has_relative_path() && !Holds(folder, "compile_commands.json"))
    folder = folder.parent_path();
  const std::string path = folder / "compile_commands.json";
  std::string problem;
  auto database = tooling::JSONCompilationDatabase::loadFromFile(
      path, problem, tooling::JSONCommandLineSyntax::Gnu);
  if (!database && !request.database.empty()) throw InputError(path + ": " + problem);
  if (!database) return {};
  const std::vector<tooling::CompileCommand> commands =
      tooling::inferMissingCompileCommands(
          tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem()))
          ->getCompileCommands(request.path);
  return commands.empty() ? tooling::CompileCommand() : commands[0];
}

// The rest of a command is for its own compiler, which may be nvcc.
std::vector<std::pair<std::string, std::string>> PreprocessorOptions(
    const tooling::CompileCommand& command) {
  std::vector<std::pair<std::string, std::string>> options;
  const std::vector<std::string>& words = command.CommandLine;
  for (size_t i = 1; i < words.size(); ++i) {
    for (const std::string name : {"-D", "-U", "-I", "-isystem", "-iquote", "-include"}) {
      if (!words[i].starts_with(name) || words[i] == "-include-pch") continue;
      std::string value = words[i].substr(name.size());
      if (value.empty() && i + 1 < words.size()) value = words[++i];
      if (value.starts_with('=')) value.erase(0, 1);
      const bool is_path = name != "-D" && name != "-U";
      options.emplace_back(name, is_path ? (command.Directory / fs::path(value)).string() : value);
      break;
    }
  }
  return options;
}

}  // namespace

Flags FlagsFor(const cpp::Request& request) {
  Flags flags;
  if (cpp::HoldsTorchHeaders(request.torch)) flags.torch = request.torch;
  std::string python = request.python;
  for (const auto& [name, value] : PreprocessorOptions(CommandFor(request))) {
    if (cpp::HoldsTorchHeaders(value)) {
      flags.torch = fs::canonical(value);
    } else if (Holds(value, "Python.h")) {
      python = value;
    } else if (!Holds(value, "cuda_runtime.h")) {  // The prelude stands in for the toolkit.
      flags.own.insert(flags.own.end(), {name, value});
    }
  }
  // torch's build defines this, and a module's entry point does not parse without it.
  flags.own.insert(flags.own.begin(), "-DTORCH_EXTENSION_NAME=extension");
  for (const std::string& name : request.defines) flags.own.push_back("-D" + name);

  flags.common = {"clang++",
                  "-fsyntax-only",
                  "-std=c++20",
                  "-w",
                  "-ferror-limit=0",
                  "-fno-spell-checking",
                  "-resource-dir=" IRTOOL_CLANG_RESOURCES,
                  "-x",
                  request.cuda ? "cuda" : "c++"};
  if (request.cuda)
    flags.common.insert(flags.common.end(), {"--cuda-host-only", "-nocudainc", "-nocudalib"});
  for (const std::string& folder : {flags.torch, flags.torch + "/torch/csrc/api/include", python}) {
    if (!folder.empty()) flags.common.insert(flags.common.end(), {"-isystem", folder});
  }
  return flags;
}

}  // namespace irtool::helper
