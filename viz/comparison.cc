#include "viz/comparison.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "ir/operators/library.h"
#include "rewrite/report/diff.h"
#include "viz/caption.h"

namespace irtool::viz {
namespace {

using Siblings = std::span<const size_t>;

// Neither spaces nor the kind of quotes make a difference.
std::string Bare(std::string text) {
  std::erase(text, ' ');
  std::ranges::replace(text, '"', '\'');
  return text;
}

bool IsSameArgument(std::string a, std::string b) {
  // The third argument of a convolution is often named, and means the same.
  if (a.find('=') == std::string::npos) std::swap(a, b);
  return Bare(a) == Bare(b) || (b.find('=') == std::string::npos && a.starts_with("kernel_size=") &&
                                Bare(a.substr(a.find('=') + 1)) == Bare(b));
}

bool AreOtherCounts(int64_t a, int64_t b) { return a != b && a >= 0 && b >= 0; }

// Empty if it is the same. A block's arguments matter only by what they change inside it.
std::string WhatItWas(const Vertex& before, const Vertex& after, bool is_block) {
  const bool keeps_arguments =
      (is_block && after.kind == VertexKind::kModule) ||
      std::ranges::equal(before.arguments, after.arguments, IsSameArgument);
  const auto head = [](Vertex vertex) {
    vertex.arguments.clear();
    return Bare(CallText(vertex));
  };
  if (!keeps_arguments || head(before) != head(after)) return CallText(before);
  if (before.hooks != after.hooks)
    return before.hooks.empty() ? "without a hook" : "hook: " + before.hooks[0];
  if (!is_block && AreOtherCounts(before.parameters, after.parameters))
    return "of " + Grouped(before.parameters) + " parameters";
  std::string arms;
  for (const std::string& arm : before.arms) arms += (arms.empty() ? "" : "; ") + arm;
  return std::ranges::equal(before.arms, after.arms, {}, Bare, Bare) ? "" : arms;
}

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
        return form + (is_numbered ? "" : name) + " " + Bare(CallText(vertex));
      case 1:
        return form + name + " " + std::string(library::LastPart(vertex.op));
      case 2:
        return form + (is_numbered ? std::string(library::LastPart(vertex.op)) : name);
      case 3:
        return form + Bare(CallText(vertex));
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
    MergeLinks();
    if (AreOtherCounts(old_.graph.parameters, new_.graph.parameters)) {
      graph_.notes.push_back("there were " + Grouped(old_.graph.parameters) + " parameters");
    }
    return std::move(graph_);
  }

 private:
  void MergeLinks() {
    const auto merged = [](const Version& version, Link link) {
      std::tie(link.from, link.to) = std::pair(version.merged[link.from], version.merged[link.to]);
      return link;
    };
    std::map<std::tuple<size_t, size_t, int>, Link> gone;
    for (const Link& each : old_.graph.links) {
      const Link link = merged(old_, each);
      gone.emplace(std::tuple(link.from, link.to, link.part), link);
    }
    // For each vertex, the old and the new position of each operand that it has kept.
    std::map<size_t, std::set<std::pair<size_t, size_t>>> operands;
    for (const Link& each : new_.graph.links) {
      Link& link = graph_.links.emplace_back(merged(new_, each));
      const auto old = gone.extract({link.from, link.to, link.part});
      if (old.empty()) {
        link.change = Change::kAdded;
        continue;
      }
      operands[link.to].emplace(old.mapped().operand, link.operand);
      const bool are_known = link.shape.is_known && old.mapped().shape.is_known;
      if (are_known && link.shape != old.mapped().shape) link.change = Change::kChanged;
    }
    for (auto& [ends, link] : gone)
      graph_.links.emplace_back(std::move(link)).change = Change::kRemoved;
    for (const auto& [id, positions] : operands) {
      Vertex& vertex = graph_.vertices[id];
      if (vertex.change != Change::kNone ||
          std::ranges::is_sorted(positions, {}, &std::pair<size_t, size_t>::second))
        continue;
      vertex.change = Change::kChanged;
      vertex.before = "given its tensors in another order";
    }
  }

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
    after.before = WhatItWas(before, after, !new_.children[new_id].empty());
    if (after.before.empty() && !after.attribute.empty() &&
        old_.Sign(old_id, 2) != new_.Sign(new_id, 2))
      after.before = before.attribute;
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
