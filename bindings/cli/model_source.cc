#include "bindings/cli/model_source.h"

#include <algorithm>
#include <filesystem>

#include "ir/analysis/library.h"
#include "ir/network/source/source_objects.h"
#include "ir/network/trace/trace.h"
#include "ir/python/parser.h"
#include "ir/subprocess.h"
#include "ir/words.h"
#include "rewrite/driver.h"

namespace irtool::cli {
namespace {

// Prints the folder that holds a top-level package, and imports none of it.
constexpr const char* kFindPackage = R"(import sys
sys.path[:] = filter(None, sys.path)
import importlib.util, os
spec = importlib.util.find_spec(sys.argv[1])
sys.stdout.buffer.write(os.fsencode(os.path.dirname([*(spec.submodule_search_locations or ()), spec.origin][0]))))";

std::string FileOfModule(const std::string& dotted, const std::string& python) {
  std::string stem = dotted;
  std::ranges::replace(stem, '.', '/');
  const auto under = [&](const std::filesystem::path& folder) {
    for (const char* ending : {"/__init__.py", ".py"}) {
      if (is_regular_file(folder / (stem + ending))) return (folder / (stem + ending)).string();
    }
    return std::string();
  };
  if (std::string near = under("."); !near.empty()) return near;
  constexpr std::chrono::seconds kPatience(20);
  const std::optional<Finished> asked = RunProgram(
      {python, "-c", kFindPackage, std::string(library::Package(dotted))}, "", kPatience);
  std::string installed = asked && asked->succeeded ? under(asked->output) : "";
  if (installed.empty()) throw InputError("there is no such file, nor such a module for " + python);
  return installed;
}

network::Graph TraceFile(const std::string& path, const std::string& expression,
                         const Options* passes, bool follows_helpers) {
  const auto read = [passes](const std::string& file) {
    if (passes == nullptr) return ReadSource(file);
    const std::optional<std::string> text =
        RunPasses(*python::Parse(ReadSource(file)), file, *passes).text;
    return text ? Source::FromText(*text) : ReadSource(file);
  };
  network::SourceObjects objects(std::filesystem::absolute(path).lexically_normal(), read);
  try {
    python::Parse(Source::FromText(expression));
  } catch (const InputError& error) {
    throw InputError("`" + expression + "` is not a name or a call: " + error.what());
  }
  network::Network network(objects, objects.Build(expression));
  return Trace(network, network.root(), {objects.IsBareClass(expression), follows_helpers});
}

}  // namespace

ModelName::ModelName(const std::string& named) {
  // A file's name may hold a colon too.
  const size_t ending = named.find(".py:");
  size_t colon = ending != std::string::npos ? ending + 3 : named.find(':');
  if (ending == std::string::npos && named.ends_with(".py")) colon = std::string::npos;
  where = named.substr(0, colon);
  if (colon != std::string::npos) expression = named.substr(colon + 1);
  expression.erase(0, expression.find_first_not_of(' '));
}

network::Graph TraceSource(const ModelName& model, const std::string& python, const Options* passes,
                           bool follows_helpers) {
  try {
    const std::string ending = std::filesystem::path(model.where).extension();
    if (Words{".pt .pth .ckpt .safetensors .onnx .mindir .cpp .cc .cxx .cu .h .hpp"}.Contains(
            ending) ||
        (ending != ".py" && model.where.find('/') != std::string::npos)) {
      throw InputError(
          "name the model's Python source: model.py, model.py:Net or package.module:Net");
    }
    return TraceFile(ending == ".py" ? model.where : FileOfModule(model.where, python),
                     model.expression, passes, follows_helpers);
  } catch (const InputError& error) {
    const Position at = error.position();
    const std::string place =
        at.line == 0 ? "" : ":" + std::to_string(at.line) + ":" + std::to_string(at.column);
    throw InputError(model.where + place + ": " + error.what());
  }
}

}  // namespace irtool::cli
