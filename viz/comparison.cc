#include "viz/comparison.h"

#include <algorithm>
#include <map>
#include <span>

#include "ir/analysis/library.h"
#include "rewrite/diff.h"
#include "viz/caption.h"

namespace irtool::viz {
namespace {

using Siblings = std::span<const size_t>;

struct Version {
  explicit Version(const Graph& graph)
      : graph(graph), children(graph.vertices.size() + 1), merged(graph.vertices.size()) {
    for (size_t id = 0; id < graph.vertices.size(); ++id) {
      children[std::min(graph.vertices[id].parent, graph.vertices.size())].push_back(id);
    }
  }

  // What must be equal for two vertices to be one, from the surest sign to the weakest.
  static constexpr int kSigns = 6;
  std::string Sign(size_t id, int sign) const {
    const Vertex& vertex = graph.vertices[id];
    const std::string name(library::LastPart(vertex.attribute));
    // An insertion renumbers a container's other children.
    const bool is_numbered = name.find_first_not_of("0123456789") == std::string::npos;
    const bool is_operation =
        vertex.kind == VertexKind::kCall || vertex.kind == VertexKind::kOperator;
    const std::string form = std::to_string(vertex.arm) + (children[id].empty() ? "." : ":") +
                             (is_operation ? "" : std::to_string(static_cast<int>(vertex.kind))) +
                             " ";
    switch (sign) {
      case 0:
        return form + (is_numbered ? "" : name) + " " + CallText(vertex);
      case 1:
        return form + name + " " + std::string(library::LastPart(vertex.op));
      case 2:
        return form + (is_numbered ? std::string(library::LastPart(vertex.op)) : name);
      case 3:
        return form + CallText(vertex);
      case 4:
        return form + (name.empty() ? std::to_string(vertex.column) : name);
      default:
        return form + (vertex.kind == VertexKind::kModule ? name : "");
    }
  }

  std::vector<std::string> Signs(Siblings siblings, int sign) const {
    std::vector<std::string> signs;
    for (const size_t id : siblings) signs.push_back(Sign(id, sign));
    return signs;
  }

  const Graph& graph;
  std::vector<std::vector<size_t>> children;  // Those of the root come last.
  std::vector<size_t> merged;
};

class Merger {
 public:
  Merger(const Graph& before, const Graph& after) : old_(before), new_(after) {}

  Graph Run() {
    graph_ = new_.graph;
    graph_.vertices.clear();
    graph_.links.clear();
    std::ranges::copy(old_.graph.files, std::back_inserter(graph_.files));
    for (const std::string& note : old_.graph.notes) {
      if (std::ranges::count(graph_.notes, note) == 0) graph_.notes.push_back(note);
    }
    Align(old_.children.back(), new_.children.back(), kNowhere, 0);
    std::map<std::pair<size_t, size_t>, int> versions;
    for (const Link& link : old_.graph.links)
      versions[{old_.merged[link.from], old_.merged[link.to]}] |= 1;
    for (const Link& link : new_.graph.links)
      versions[{new_.merged[link.from], new_.merged[link.to]}] |= 2;
    for (const Version* version : {&new_, &old_}) {
      for (Link link : version->graph.links) {
        std::tie(link.from, link.to) =
            std::pair(version->merged[link.from], version->merged[link.to]);
        const bool is_in_both = versions[{link.from, link.to}] == 3;
        if (!is_in_both) link.change = version == &new_ ? Change::kAdded : Change::kRemoved;
        if (!is_in_both || version == &new_) graph_.links.push_back(std::move(link));
      }
    }
    return std::move(graph_);
  }

 private:
  size_t Add(Version& version, size_t id, size_t parent, Change change) {
    Vertex& vertex = graph_.vertices.emplace_back(version.graph.vertices[id]);
    vertex.parent = parent;
    vertex.change = change;
    if (&version == &old_ && vertex.file != kNowhere) vertex.file += new_.graph.files.size();
    return version.merged[id] = graph_.vertices.size() - 1;
  }

  void AddAll(Version& version, Siblings siblings, size_t parent, Change change) {
    for (const size_t id : siblings)
      AddAll(version, version.children[id], Add(version, id, parent, change), change);
  }

  void Pair(size_t old_id, size_t new_id, size_t parent) {
    const Vertex& before = old_.graph.vertices[old_id];
    const size_t id = old_.merged[old_id] = Add(new_, new_id, parent, Change::kNone);
    Vertex& after = graph_.vertices[id];
    if (CallText(before) != CallText(after)) {
      after.before = CallText(before);
    } else if (before.hooks != after.hooks) {
      after.before = before.hooks.empty() ? "without a hook" : "hook: " + before.hooks[0];
    } else if (before.arms != after.arms) {
      for (const std::string& arm : before.arms)
        after.before += (after.before.empty() ? "" : "; ") + arm;
    } else if (library::LastPart(before.attribute) != library::LastPart(after.attribute) &&
               old_.Sign(old_id, 0) != new_.Sign(new_id, 0)) {
      after.before = before.attribute;
    }
    if (!after.before.empty()) after.change = Change::kChanged;
    // A removed arm keeps its head.
    for (size_t arm = after.arms.size(); arm < before.arms.size(); ++arm)
      after.arms.push_back(before.arms[arm]);
    Align(old_.children[old_id], new_.children[new_id], id, 0);
  }

  // Pairs by one sign, and what lies between those pairs by the next.
  void Align(Siblings before, Siblings after, size_t parent, int sign) {
    const bool is_last = sign == Version::kSigns - 1;
    if (sign == Version::kSigns || before.empty() || after.empty() ||
        (is_last && before.size() != after.size())) {
      AddAll(old_, before, parent, Change::kRemoved);
      return AddAll(new_, after, parent, Change::kAdded);
    }
    size_t i = 0;
    size_t j = 0;
    for (const auto& [a, b] : CommonItems(old_.Signs(before, sign), new_.Signs(after, sign))) {
      Align(before.subspan(i, a - i), after.subspan(j, b - j), parent, sign + 1);
      Pair(before[a], after[b], parent);
      i = a + 1;
      j = b + 1;
    }
    Align(before.subspan(i), after.subspan(j), parent, sign + 1);
  }

  Version old_;
  Version new_;
  Graph graph_;
};

}  // namespace

Graph Compared(const Graph& before, const Graph& after) { return Merger(before, after).Run(); }

}  // namespace irtool::viz
