#include "bindings/cli/model_source.h"

#include <algorithm>
#include <filesystem>

#include "bindings/cli/console.h"
#include "ir/network/source/cpp_objects.h"
#include "ir/network/trace/trace.h"
#include "ir/operators/library.h"
#include "ir/python/parser.h"
#include "ir/support/subprocess.h"
#include "ir/support/words.h"
#include "rewrite/cpp/driver.h"
#include "rewrite/in_memory.h"
#include "rewrite/settings/settings.h"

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

network::Graph TraceObjects(network::SourceObjects& objects, const std::string& expression,
                            bool follows_helpers) {
  try {
    python::Parse(Source::FromText(expression));
  } catch (const InputError& error) {
    throw InputError("`" + expression + "` is not a name or a call: " + error.what());
  }
  network::Network network(objects, objects.Build(expression));
  return Trace(network, network.root(), {objects.IsBareClass(expression), follows_helpers});
}

network::Graph TracePython(const std::string& path, const std::string& expression,
                           const Tracing& tracing) {
  const auto read = [&tracing](const std::string& file) {
    if (tracing.passes == nullptr) return ReadSource(file);
    const std::optional<std::string> text =
        RewriteInMemory(file, *tracing.passes, tracing.own_python);
    return text ? Source::FromText(*text) : ReadSource(file);
  };
  network::SourceObjects objects(std::filesystem::absolute(path).lexically_normal(), read);
  return TraceObjects(objects, expression, tracing.follows_helpers);
}

network::Graph TraceCpp(const ModelName& model, const Tracing& tracing) {
  const std::string path = std::filesystem::absolute(model.where);
  std::map<std::string, std::string> texts;
  if (tracing.passes != nullptr) {
    const cpp::Result result =
        cpp::RunPasses({path}, {tracing.python, tracing.database},
                       OptionsFor(path, *tracing.passes, tracing.own_python))[0];
    if (result.report.changed) texts[std::filesystem::canonical(path)] = result.after;
  }
  network::CppObjects objects(cpp::Helper(tracing.python, tracing.database), path, model.expression,
                              texts);
  for (const std::string& header : objects.translation().missing)
    PrintMessage("irtool: note: went on without `" + header + "`, which was not found\n");
  network::Graph graph =
      TraceObjects(objects, objects.translation().expression, tracing.follows_helpers);
  objects.PlaceInCpp(graph);
  return graph;
}

}  // namespace

ModelName::ModelName(const std::string& named) {
  // A file's name may hold a colon too.
  const auto is_source = [](std::string_view path) {
    return path.ends_with(".py") || cpp::IsCppFile(path);
  };
  size_t colon = named.find(':');
  while (colon != std::string::npos && !is_source(named.substr(0, colon)))
    colon = named.find(':', colon + 1);
  if (colon == std::string::npos && !is_source(named)) colon = named.find(':');
  where = named.substr(0, colon);
  if (colon != std::string::npos) expression = named.substr(colon + 1);
  expression.erase(0, expression.find_first_not_of(' '));
}

network::Graph TraceSource(const ModelName& model, const Tracing& tracing) {
  try {
    if (cpp::IsCppFile(model.where)) return TraceCpp(model, tracing);
    const std::string ending = std::filesystem::path(model.where).extension();
    if (Words{".pt .pth .ckpt .safetensors .onnx .mindir"}.Contains(ending) ||
        (ending != ".py" && model.where.find('/') != std::string::npos)) {
      throw InputError(
          "name the model's source: model.py, model.py:Net, package.module:Net or net.cpp:Net");
    }
    return TracePython(ending == ".py" ? model.where : FileOfModule(model.where, tracing.python),
                       model.expression, tracing);
  } catch (const InputError& error) {
    const Position at = error.position();
    const std::string place =
        at.line == 0 ? "" : ":" + std::to_string(at.line) + ":" + std::to_string(at.column);
    throw InputError(model.where + place + ": " + error.what());
  }
}

}  // namespace irtool::cli
