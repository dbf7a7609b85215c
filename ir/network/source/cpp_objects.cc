#include "ir/network/source/cpp_objects.h"

#include <algorithm>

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
    : SourceObjects(path, Parsable(translation)), translation_(std::move(translation)) {}

// A layer is held by a field, perhaps in a vector, and again under the name that `register_module`
// gave it. That one is in checkpoints, and a layer is called by its first.
std::vector<Objects::Child> CppObjects::Children(ObjectId object) {
  std::vector<Child> children = SourceObjects::Children(object);
  if (Describe(object).container) return children;
  std::map<ObjectId, std::string> last_keys;
  for (const auto& [key, child] : children) last_keys[child] = key;
  std::ranges::stable_partition(children, [&](const Child& child) {
    return last_keys[child.second] == child.first && Describe(child.second).role != Role::kList;
  });
  return children;
}

void CppObjects::PlaceInCpp(Graph& graph) const {
  graph.files.clear();
  for (Vertex& vertex : graph.vertices) {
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
  for (const std::string& problem : translation_.problems)
    graph.notes.push_back("the graph may be incomplete: " + problem);
}

}  // namespace irtool::network
