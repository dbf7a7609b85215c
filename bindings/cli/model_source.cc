#include "bindings/cli/model_source.h"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "bindings/cli/console.h"
#include "ir/network/source/cpp_objects.h"
#include "ir/network/trace/trace.h"
#include "ir/operators/library.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "rewrite/cpp/driver.h"
#include "rewrite/in_memory.h"
#include "rewrite/settings/settings.h"

namespace irtool::cli {
namespace {

std::string FileOfModule(const std::string& dotted, interpreter::Installation& installation) {
  std::string stem = dotted;
  std::ranges::replace(stem, '.', '/');
  const auto under = [&](const std::filesystem::path& folder) {
    for (const char* ending : {"/__init__.py", ".py"}) {
      if (is_regular_file(folder / (stem + ending))) return (folder / (stem + ending)).string();
    }
    return std::string();
  };
  if (std::string near = under("."); !near.empty()) return near;
  const std::optional<std::string> folder =
      installation.FolderWith(std::string(library::Package(dotted)));
  std::string installed = folder && !folder->empty() ? under(*folder) : "";
  if (installed.empty())
    throw InputError("there is no such file, nor such a module for " +
                     installation.pythons().users);
  return installed;
}

// The program is about to end, and freeing a large model takes a twentieth of its time.
template <typename T, typename... Arguments>
T& Lasting(Arguments&&... arguments) {
  static auto* const all = new std::deque<T>;
  return all->emplace_back(std::forward<Arguments>(arguments)...);
}

network::Graph TraceObjects(network::SourceObjects& objects, const std::string& expression,
                            const Tracing& tracing) {
  try {
    python::Parse(Source::FromText(expression));
  } catch (const InputError& error) {
    throw InputError("`" + expression + "` is not a name or a call: " + error.what());
  }
  auto& network = Lasting<network::Network>(objects, objects.Build(expression));
  return Trace(
      network, network.root(),
      {objects.is_bare_class() && tracing.shapes.empty(), tracing.follows_helpers, tracing.shapes});
}

network::Graph TracePython(const ModelName& model, const Tracing& tracing) {
  interpreter::Installation installation({tracing.python, tracing.own_python});
  const std::string path =
      IsPythonFile(model.where) ? model.where : FileOfModule(model.where, installation);
  const auto read = [&tracing](const std::string& file) {
    if (tracing.passes == nullptr) return ReadSource(file);
    const std::optional<std::string> text =
        RewriteInMemory(file, *tracing.passes, tracing.own_python);
    return text ? Source::FromText(*text) : ReadSource(file);
  };
  auto& objects =
      Lasting<network::SourceObjects>(std::filesystem::absolute(path).lexically_normal(), read);
  objects.machine().installation = std::move(installation);
  return TraceObjects(objects, model.expression, tracing);
}

network::Graph TraceFolder(const std::filesystem::path& folder, const Tracing& tracing) {
  auto& objects = Lasting<network::SourceObjects>(
      "", Source::FromText(""), interpreter::Pythons{tracing.python, tracing.own_python});
  auto& network = Lasting<network::Network>(objects, objects.BuildFolder(RealPath(folder)));
  return Trace(network, network.root(), {false, tracing.follows_helpers, tracing.shapes});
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
  network::Graph graph = TraceObjects(objects, objects.translation().expression, tracing);
  objects.PlaceInCpp(graph);
  return graph;
}

}  // namespace

ModelName::ModelName(const std::string& named) {
  // A file's name may hold a colon too.
  const auto is_source = [](std::string_view path) {
    return IsPythonFile(path) || cpp::IsCppFile(path);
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
    if (const std::filesystem::path where = model.where; model.expression.empty()) {
      if (where.filename() == "config.json")
        return TraceFolder(absolute(where).parent_path(), tracing);
      if (is_regular_file(where / "config.json")) return TraceFolder(where, tracing);
    }
    const std::string ending = std::filesystem::path(model.where).extension();
    if (Words{".pt .pth .ckpt .safetensors .onnx .mindir"}.Contains(ending) ||
        (!IsPythonFile(model.where) && model.where.find('/') != std::string::npos)) {
      throw InputError(
          "name the model's source: model.py, model.py:Net, package.module:Net, net.cpp:Net or a "
          "Hugging Face folder");
    }
    return TracePython(model, tracing);
  } catch (const InputError& error) {
    const Position at = error.position();
    const std::string place =
        at.line == 0 ? "" : ":" + std::to_string(at.line) + ":" + std::to_string(at.column);
    throw InputError(InCell(model.where, at.cell) + place + ": " + error.what());
  }
}

}  // namespace irtool::cli
