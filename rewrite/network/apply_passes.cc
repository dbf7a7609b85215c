// A pass needs the whole file for what its names mean. So the edited functions go into a copy of
// the file, the passes run there, and the functions that changed are read back.
#include <algorithm>

#include "ir/network/edit/function_text.h"
#include "ir/python/parser.h"
#include "rewrite/importer.h"
#include "rewrite/network/file_edits.h"
#include "rewrite/network/transforms.h"
#include "rewrite/settings/settings.h"

namespace irtool::network {
namespace {

std::vector<NodeId> FunctionsOf(const Tree& file) {
  std::vector<NodeId> functions;
  for (NodeId id = file.root(); id != kNoNode;) {
    const bool is_function = file.Is(id, Kind::kFunctionDef);
    if (is_function) functions.push_back(id);
    id = file.First(id) != kNoNode ? file.First(id) : file.SkipSubtree(id, file.root());
  }
  return functions;
}

// Bodies of different functions of one file, each with the others that have the same text.
using Round = std::map<int, std::vector<Body*>>;

// The file with the round's edits in it. `positions` gets each function's place among the file's.
std::unique_ptr<Tree> Compose(Network& network, const std::string& path, const Round& round,
                              std::map<int, size_t>& positions) {
  const auto file = python::Parse(network.FileAt(path).source());
  Editor editor(*file);
  std::map<int, NodeId> definitions;
  for (const auto& [line, bodies] : round) {
    const Body& body = *bodies[0];
    definitions[line] = network.DefinitionOf(body);
    if (!body.IsEdited()) continue;
    definitions[line] = ReplaceDefinition(editor, definitions[line], body.Text());
    for (const Binding& binding : body.context.bindings) {
      if (!binding.dotted.empty()) AddImport(editor, binding.name, binding.dotted);
    }
    std::vector<Held> held = body.held;
    std::erase_if(held, [](const Held& each) { return each.constructor.empty(); });
    const NodeId owner = ClassOfBody(network, body);
    if (owner != kNoNode && !held.empty())
      AddToInit(editor, owner, body.tree().Name(body.code->function), Assignments(held));
  }
  const std::vector<NodeId> functions = FunctionsOf(*file);
  for (const auto& [line, definition] : definitions) {
    positions[line] =
        static_cast<size_t>(std::ranges::find(functions, definition) - functions.begin());
  }
  return python::Parse(Source::FromText(python::PrintVerified(*file)));
}

FileReport Run(Network& network, const std::string& path, const Round& round,
               const Options& options) {
  std::map<int, size_t> positions;
  const auto file = Compose(network, path, round, positions);
  const size_t parsed = file->size();
  const std::vector<NodeId> functions = FunctionsOf(*file);
  std::vector<NodeId> within;
  within.reserve(positions.size());
  for (const auto& [line, position] : positions) within.push_back(functions.at(position));
  FileReport report{.path = path, .outcome = RunPasses(*file, path, options, within)};
  if (!report.outcome.text) return report;

  std::vector<Binding> imports;
  for (const NodeId id : file->Subtree(file->root())) {
    if (!file->Is(id, Kind::kAlias) || static_cast<size_t>(id) < parsed) continue;
    const std::string dotted = ImportedAs(*file, file->First(id));
    for (const ObjectId module : network.layers().Locate(dotted)) {
      imports.push_back({std::string(file->Name(file->First(id))), module, dotted});
    }
  }
  const auto result =
      python::Parse(Source::FromText(*std::exchange(report.outcome.text, std::nullopt)));
  const std::vector<NodeId> changed = FunctionsOf(*result);
  for (const auto& [line, bodies] : round) {
    const std::string text = LinesOf(*result, changed.at(positions[line]));
    for (Body* body : text != bodies[0]->Text() ? bodies : std::vector<Body*>()) {
      for (const Binding& binding : imports) network.Append(body->context.bindings, binding);
      Reload(network, *body, text);
    }
  }
  return report;
}

}  // namespace

std::vector<FileReport> ApplyPasses(Network& network, const std::vector<Body*>& bodies,
                                    const Options& given, const std::string& python) {
  std::map<std::string, std::vector<Round>> rounds;
  for (Body* body : bodies) {
    if (body->is_fixed) continue;
    std::vector<Round>& of_file = rounds[body->path];
    const auto has_room = [&](const Round& round) {
      return !round.contains(body->line) || round.at(body->line)[0]->Text() == body->Text();
    };
    const auto round = std::ranges::find_if(of_file, has_room);
    (round != of_file.end() ? *round : of_file.emplace_back())[body->line].push_back(body);
  }
  Settings settings({}, python);
  std::optional<Note> obstacle;
  const auto run_all = [&] {
    std::vector<FileReport> reports;
    for (const auto& [path, of_file] : rounds) {
      Options options = given;
      if (path.starts_with('/')) options.TakeReleasesFrom(settings.For(path));
      if (obstacle) options.SetObstacle(*obstacle);
      for (const Round& round : of_file) reports.push_back(Run(network, path, round, options));
    }
    return reports;
  };
  network.Begin();
  std::vector<FileReport> reports;
  try {
    reports = run_all();
  } catch (...) {
    network.End(false);
    throw;
  }
  for (const FileReport& report : reports) {
    if (!obstacle) obstacle = report.outcome.obstacle;
  }
  // The network moves whole or not at all, so what one file keeps on CUDA undoes the others' moves.
  network.End(!obstacle);
  return obstacle ? run_all() : reports;
}

}  // namespace irtool::network
