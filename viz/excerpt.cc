#include "viz/excerpt.h"

#include <algorithm>
#include <map>
#include <set>

#include "ir/operators/library.h"
#include "ir/tree/printer.h"
#include "viz/outline.h"

namespace irtool::viz {
namespace {

Graph Emptied(const Graph& graph) {
  return {.root = graph.root,
          .focus = graph.focus,
          .layers = graph.layers,
          .files = graph.files,
          .parameters = graph.parameters,
          .least_parameters = graph.least_parameters,
          .is_live = graph.is_live,
          .has_input = graph.has_input,
          .macs = graph.macs,
          .has_outputs = graph.has_outputs,
          .outputs = graph.outputs,
          .faults = graph.faults,
          .compared = graph.compared,
          .notes = graph.notes};
}

// The vertices inside one come straight after it.
size_t EndOf(const Graph& graph, size_t vertex) {
  size_t end = vertex + 1;
  while (end < graph.vertices.size() && graph.vertices[end].parent != kNowhere &&
         graph.vertices[end].parent >= vertex)
    ++end;
  return end;
}

[[noreturn]] void RefusePath(const Graph& graph, const std::string& path) {
  // The choices at the longest start of the path that is there.
  std::vector<std::string> choices;
  for (std::string stem = path + "?"; choices.empty() && !stem.empty();) {
    stem.pop_back();
    stem.erase(stem.rfind('.') + 1);
    for (const Vertex& vertex : graph.vertices) {
      if (vertex.attribute.empty() || !vertex.attribute.starts_with(stem)) continue;
      const std::string choice =
          vertex.attribute.substr(0, vertex.attribute.find('.', stem.size()));
      if (std::ranges::count(choices, choice) == 0) choices.push_back(choice);
    }
  }
  constexpr size_t kLongestList = 400;
  std::string list;
  for (const std::string& choice : choices) list += (list.empty() ? "; try " : ", ") + choice;
  throw InputError(graph.root + " calls no layer `" + path + "`" + Shortened(list, kLongestList));
}

std::pair<size_t, size_t> RangeOf(const Graph& graph, const std::string& path) {
  size_t begin = kNowhere;
  size_t end = 0;
  for (size_t id = 0; id < graph.vertices.size(); ++id) {
    const std::string& attribute = graph.vertices[id].attribute;
    if (!path.empty() && attribute == path) return {id, EndOf(graph, id)};
    if (id < end || !attribute.starts_with(path + ".")) continue;
    begin = std::min(begin, id);
    end = EndOf(graph, id);
  }
  if (begin == kNowhere) RefusePath(graph, path);
  return {begin, end};
}

}  // namespace

Graph Focused(const Graph& graph, const std::string& path) {
  auto [begin, end] = RangeOf(graph, path);
  Graph part = Emptied(graph);
  std::erase_if(part.layers, [&](const network::Layer& layer) {
    return !layer.attribute.starts_with(path + ".");
  });
  const Vertex& top = graph.vertices[begin];
  const bool is_one = top.attribute == path;
  part.root = is_one ? path + " (" + std::string(library::LastPart(top.op)) + ")" : path;
  part.focus = is_one && end > begin + 1 ? path : "";
  part.parameters = is_one ? top.parameters : -1;
  part.least_parameters = 0;
  part.macs = is_one ? top.macs : "";
  part.has_outputs = false;
  if (is_one && end > begin + 1) ++begin;
  const auto is_inside = [&, first = begin, last = end](size_t id) {
    return id >= first && id < last;
  };

  std::map<network::Outlet, size_t> inputs;
  for (const Link& link : graph.links) {
    if (is_inside(link.from) || !is_inside(link.to)) continue;
    if (!inputs.try_emplace({link.from, link.part}, inputs.size()).second) continue;
    part.vertices.push_back(
        {.kind = VertexKind::kInput, .name = "input_" + link.value, .op = link.value});
  }
  const size_t shift = begin - inputs.size();
  for (size_t id = begin; id < end; ++id) {
    Vertex& vertex = part.vertices.emplace_back(graph.vertices[id]);
    vertex.parent = is_inside(vertex.parent) ? vertex.parent - shift : kNowhere;
  }
  part.vertices.push_back({.kind = VertexKind::kOutput, .name = "return", .op = "return"});
  std::set<network::Outlet> outputs;
  for (Link link : graph.links) {
    if (!is_inside(link.to) &&
        !(is_inside(link.from) && outputs.insert({link.from, link.part}).second))
      continue;
    link.from = is_inside(link.from) ? link.from - shift : inputs[{link.from, link.part}];
    link.to = is_inside(link.to) ? link.to - shift : part.vertices.size() - 1;
    part.links.push_back(std::move(link));
  }
  return part;
}

Graph WithoutSideInputs(const Graph& graph) {
  const std::vector<Vertex>& vertices = graph.vertices;
  std::vector<bool> gone(vertices.size());
  for (const Link& link : graph.links) {
    gone[link.from] = link.from > 0 && vertices[link.from].kind == VertexKind::kInput &&
                      vertices[link.from].optional;
  }
  std::vector<std::vector<size_t>> needs(vertices.size());
  for (const Link& link : graph.links) {
    if (vertices[link.to].kind == VertexKind::kModule && !link.back &&
        vertices[link.to].op.find("Embedding") != std::string::npos)
      gone[link.from] = false;
    if (!link.back) needs[link.to].push_back(link.from);
  }
  constexpr int kFewest = 3;
  const auto count = std::ranges::count(gone, true);
  if (count < kFewest || !graph.compared.empty()) return graph;

  std::vector<bool> kept(vertices.size());
  for (size_t id = 0; id < vertices.size(); ++id) {
    if (EndOf(graph, id) > id + 1) continue;
    const bool is_operation = vertices[id].kind > VertexKind::kModule && !needs[id].empty();
    if (is_operation)
      gone[id] = std::ranges::all_of(needs[id], [&](size_t source) { return gone[source]; });
    for (size_t each = id; !gone[id] && each != kNowhere; each = vertices[each].parent)
      kept[each] = true;
  }
  Graph rest = Emptied(graph);
  rest.notes.push_back(std::to_string(count) +
                       " optional inputs and what only they feed are left out");
  std::vector<size_t> ids(vertices.size(), kNowhere);
  for (size_t id = 0; id < vertices.size(); ++id) {
    if (!kept[id]) continue;
    ids[id] = rest.vertices.size();
    rest.vertices.push_back(vertices[id]);
    if (vertices[id].parent != kNowhere) rest.vertices.back().parent = ids[vertices[id].parent];
  }
  for (Link link : graph.links) {
    std::tie(link.from, link.to) = std::pair(ids[link.from], ids[link.to]);
    if (link.from != kNowhere && link.to != kNowhere) rest.links.push_back(std::move(link));
  }
  return rest;
}

Graph Folded(const Graph& graph, int depth) {
  Graph folded = Emptied(graph);
  if (depth == 0) return folded;
  std::vector<size_t> ids;
  std::vector<int> levels;
  for (Vertex vertex : graph.vertices) {
    const size_t parent = vertex.parent;
    levels.push_back(parent == kNowhere
                         ? 0
                         : levels[parent] +
                               (graph.vertices[parent].kind == VertexKind::kModule ? 1 : 0));
    ids.push_back(levels.back() < depth ? folded.vertices.size() : ids[parent]);
    if (parent != kNowhere) vertex.parent = ids[parent];
    if (levels.back() < depth) {
      folded.vertices.push_back(std::move(vertex));
    } else if (vertex.change != Change::kNone &&
               folded.vertices[ids.back()].change == Change::kNone) {
      folded.vertices[ids.back()].change = Change::kChanged;
    }
  }
  std::set<std::tuple<size_t, int, size_t>> known;
  for (Link link : graph.links) {
    if (ids[link.from] == ids[link.to] && levels[link.from] >= depth) continue;
    if (!known.emplace(link.from, link.part, ids[link.to]).second) continue;
    std::tie(link.from, link.to) = std::pair(ids[link.from], ids[link.to]);
    folded.links.push_back(std::move(link));
  }
  return folded;
}

}  // namespace irtool::viz
