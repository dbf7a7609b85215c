#include "ir/network/source/cpp_objects.h"

#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/network/network.h"
#include "ir/python/parser.h"

namespace irtool::network {
namespace {

Source Parsable(const cpp::Translation& translation) {
  Source source = Source::FromText(translation.python);
  try {
    python::Parse(source);
  } catch (const InputError& error) {
    const size_t number = std::clamp<size_t>(error.position().line, 1, translation.lines.size());
    const cpp::Line& line = translation.lines[number - 1];
    throw InputError("irtool cannot follow line " + std::to_string(line.first) + " of " +
                     line.path);
  }
  return source;
}

}  // namespace

CppObjects::CppObjects(const cpp::Helper& helper, const std::string& path, const std::string& name,
                       const std::map<std::string, std::string>& texts)
    : CppObjects(path, cpp::Translate(helper, path, name, texts)) {}

CppObjects::CppObjects(const std::string& path, cpp::Translation translation)
    : SourceObjects(path, Parsable(translation)), translation_(std::move(translation)) {
  // Its definitions come in any order, and it names things that have no translation.
  machine().defers_all = true;
  interpreter::ModuleOf(machine(), module())->is_open = true;
}

std::string CppObjects::WithCppPlace(std::string text) const {
  const std::string& path = translation_.lines[0].path;
  const std::string start = Where(path, 1).substr(0, Where(path, 1).size() - 1);
  const size_t at = text.find(start);
  if (at == text.npos) return text;
  const int number = std::stoi(text.substr(at + start.size()));
  const cpp::Line& line = translation_.lines.at(number - 1);
  return text.replace(at, Where(path, number).size(), Where(line.path, line.first));
}

void CppObjects::PlaceInCpp(Graph& graph) const {
  graph.files.clear();
  for (std::string& note : graph.notes) note = WithCppPlace(note);
  for (Vertex& vertex : graph.vertices) {
    vertex.lost = WithCppPlace(vertex.lost);
    const cpp::Line* line = vertex.line > 0 ? &translation_.lines.at(vertex.line - 1) : nullptr;
    vertex.file = kNowhere;
    if (line == nullptr || line->path.empty()) continue;
    const auto known = std::ranges::find(graph.files, line->path, &GraphFile::path);
    vertex.file = static_cast<size_t>(known - graph.files.begin());
    if (known == graph.files.end())
      graph.files.push_back({line->path, cpp::ReadCppFile(line->path).text()});
    vertex.line = line->first;
    vertex.end_line = line->last;
    vertex.column = vertex.end_column = 0;
  }
  auto place = graph.notes.begin();
  for (const std::string& problem : translation_.problems)
    place = graph.notes.insert(place, "the graph may be incomplete: " + problem) + 1;
}

}  // namespace irtool::network
