#include "ir/network/trace/remarks.h"

#include <algorithm>

#include "ir/operators/library.h"

namespace irtool::network {
namespace {

using interpreter::Problem;

// The first place from which each of its shapes, cost and parameters is not known.
void NoteUnknownMeasures(Graph& graph) {
  const auto note = [&](const std::string& start, size_t id) {
    const Vertex& vertex = graph.vertices[id];
    const std::string name =
        vertex.attribute.empty() ? std::string(library::LastPart(vertex.op)) : vertex.attribute;
    graph.notes.push_back(start + " `" + name + "`" +
                          (vertex.file != kNowhere
                               ? " at " + Where(graph.files[vertex.file].path, vertex.line)
                               : ""));
  };
  // The innermost of the first layers that lack it.
  const auto innermost = [&](const auto& lacks) {
    size_t found = kNowhere;
    for (size_t id = 0; id < graph.vertices.size(); ++id) {
      const Vertex& vertex = graph.vertices[id];
      if (found != kNowhere && (vertex.parent == kNowhere || vertex.parent < found)) break;
      if (vertex.kind >= VertexKind::kModule && vertex.kind <= VertexKind::kOperator &&
          lacks(vertex))
        found = id;
    }
    return found;
  };

  const auto is_open = [](const TensorShape& shape) {
    return !shape.is_known || std::ranges::count(shape.sizes, "?") > 0;
  };
  const auto link = std::ranges::find_if(graph.links, is_open, &Link::shape);
  if (link != graph.links.end() &&
      (!graph.has_outputs || std::ranges::any_of(graph.outputs, is_open) || graph.macs.empty())) {
    note("the shape is not known after", link->from);
  } else if (const size_t id = innermost([](const Vertex& each) { return each.macs.empty(); });
             id != kNowhere && graph.macs.empty()) {
    note("the multiply-adds are not known for", id);
  }
  const size_t id = innermost(
      [](const Vertex& each) { return each.kind == VertexKind::kModule && each.parameters < 0; });
  if (id != kNowhere && graph.least_parameters > 0) note("the parameters are not known for", id);
}

}  // namespace

std::vector<Fault> FaultsAmong(const std::vector<Problem>& problems, Wiring& wiring,
                               const Graph& graph) {
  const auto remark = [&](Vertex& place, Ref site, const std::string& text) {
    wiring.Place(place, site);
    return Remark{place.file != kNowhere ? graph.files[place.file].path : "", place.line, text};
  };
  std::vector<Fault> faults;
  for (const Problem& problem : problems) {
    if (!problem.is_certain) continue;
    Vertex place;
    Fault& fault = faults.emplace_back(Fault{remark(place, problem.site, problem.reason)});
    std::tie(fault.end_line, fault.column, fault.end_column) =
        std::tie(place.end_line, place.column, place.end_column);
    for (const auto& [site, text] : problem.origins)
      fault.origins.push_back(remark(place = {}, site, text));
  }
  return faults;
}

void AddNotes(Graph& graph, const std::vector<Problem>& problems, const Mirror& mirror,
              const Wiring& wiring) {
  constexpr size_t kMostNotes = 8;
  std::set<std::string> places;
  const auto note = [&](const std::string& place, const std::string& reason) {
    if (places.size() < kMostNotes && places.insert(place).second)
      graph.notes.push_back("lost track" + (place.empty() ? "" : " at " + place) + reason);
  };
  for (const Fault& fault : graph.faults) {
    const std::string place = Where(fault.remark.path, fault.remark.line);
    places.insert(place);
    graph.notes.push_back("the call fails" + (place.empty() ? "" : " at " + place) + ": " +
                          fault.remark.text);
  }
  for (const Problem& problem : problems) {
    const Body* body = mirror.BodyOf(problem.site.module);
    note(body != nullptr ? Where(body->path, wiring.LineOf(problem.site)) : Where(problem.site),
         ": " + problem.reason);
  }
  for (Vertex& vertex : graph.vertices) {
    if (vertex.unresolved && vertex.lost.empty() && vertex.file != kNowhere)
      vertex.lost = Where(graph.files[vertex.file].path, vertex.line);
    if (vertex.unresolved) note(vertex.lost, "");
    // Whatever comes out of a network that is in doubt as a whole is in doubt.
    if (vertex.kind == VertexKind::kOutput && problems.size() > graph.faults.size())
      vertex.unresolved = true;
  }
  if (graph.has_input && graph.faults.empty()) NoteUnknownMeasures(graph);
}

}  // namespace irtool::network
