#include "ir/network/trace/builder.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace irtool::network {
namespace {

// Marks everything that `next` leads to from what is marked.
void Spread(std::vector<bool>& marked, const std::vector<std::vector<size_t>>& next) {
  std::vector<size_t> pending;
  for (size_t id = 0; id < marked.size(); ++id) {
    if (marked[id]) pending.push_back(id);
  }
  while (!pending.empty()) {
    const size_t id = pending.back();
    pending.pop_back();
    for (const size_t other : next[id]) {
      if (!marked[other]) pending.push_back(other);
      marked[other] = true;
    }
  }
}

}  // namespace

GraphBuilder::Inside::Inside(GraphBuilder& builder, size_t parent, size_t arm)
    : builder_(builder), outer_(std::exchange(builder.place_, {parent, arm})) {}

size_t GraphBuilder::Add(Vertex vertex) {
  std::tie(vertex.parent, vertex.arm) = place_;
  graph_.vertices.push_back(std::move(vertex));
  used_.push_back(false);
  dissolved_.push_back(false);
  return size() - 1;
}

void GraphBuilder::Connect(Outlet from, size_t to, const std::string& value, size_t operand,
                           bool back) {
  used_[from.vertex] = true;
  graph_.links.push_back({from.vertex, from.part, to, value, back, operand});
}

void GraphBuilder::DropIfEmpty(size_t vertex) {
  if (vertex + 1 != size()) return;
  while (!graph_.links.empty() && graph_.links.back().to == vertex) graph_.links.pop_back();
  graph_.vertices.pop_back();
  used_.pop_back();
  dissolved_.pop_back();
}

void GraphBuilder::Splice() {
  std::vector<std::vector<const Link*>> into(size());
  for (const Link& link : graph_.links) into[link.to].push_back(&link);
  std::vector<Link> links;
  for (const Link& link : graph_.links) {
    if (dissolved_[link.to]) continue;
    std::set<size_t> seen;
    for (std::vector<Link> pending{link}; !pending.empty();) {
      Link next = std::move(pending.back());
      pending.pop_back();
      if (!dissolved_[next.from]) {
        links.push_back(std::move(next));
      } else if (seen.insert(next.from).second) {
        for (const Link* earlier : into[next.from]) {
          pending.push_back({earlier->from, earlier->part, link.to, link.value,
                             link.to <= earlier->from, link.operand});
        }
      }
    }
  }
  graph_.links = std::move(links);
  for (Vertex& vertex : graph_.vertices) {
    if (vertex.parent == kNowhere || !dissolved_[vertex.parent]) continue;
    vertex.arm = (*this)[vertex.parent].arm;
    vertex.parent = (*this)[vertex.parent].parent;
  }
}

// An operation is needed if data reaches it, and it leads to a layer, an output or a hook.
std::vector<bool> GraphBuilder::Needed() const {
  std::vector<std::vector<size_t>> next(size());
  std::vector<bool> fed(size());
  std::vector<bool> needed(size());
  for (const Link& link : graph_.links) next[link.from].push_back(link.to);
  for (size_t id = 0; id < size(); ++id) {
    const Vertex& vertex = graph_.vertices[id];
    fed[id] = vertex.kind <= VertexKind::kModule || vertex.unresolved;
    needed[id] = !dissolved_[id] && (fed[id] || !vertex.hooks.empty());
  }
  Spread(fed, next);
  for (size_t id = 0; id < size(); ++id) {
    const size_t parent = graph_.vertices[id].parent;
    next[id].assign(parent == kNowhere ? 0 : 1, parent);
  }
  for (const Link& link : graph_.links) {
    if (fed[link.from]) next[link.to].push_back(link.from);
  }
  Spread(needed, next);
  for (const size_t jump : jumps_) {
    const size_t branch = graph_.vertices[jump].parent;
    size_t loop = branch;
    while (loop != kNowhere && graph_.vertices[loop].kind != VertexKind::kLoop)
      loop = graph_.vertices[loop].parent;
    needed[jump] = loop != branch && loop != kNowhere && needed[loop];
  }
  Spread(needed, next);
  return needed;
}

Graph GraphBuilder::Finish() {
  Splice();
  const std::vector<bool> needed = Needed();
  std::vector<size_t> ids(size(), kNowhere);
  std::vector<Vertex> vertices;
  for (size_t id = 0; id < size(); ++id) {
    if (!needed[id]) continue;
    ids[id] = vertices.size();
    Vertex& vertex = vertices.emplace_back(std::move((*this)[id]));
    if (vertex.parent != kNowhere) vertex.parent = ids[vertex.parent];
  }
  graph_.vertices = std::move(vertices);

  std::vector<Link>& links = graph_.links;
  for (Link& link : links) std::tie(link.from, link.to) = std::pair(ids[link.from], ids[link.to]);
  std::erase_if(links,
                [](const Link& link) { return link.from == kNowhere || link.to == kNowhere; });
  const auto ends = [](const Link& link) { return std::tuple(link.to, link.from, link.part); };
  std::ranges::stable_sort(links, {}, ends);
  links.erase(std::ranges::unique(links, {}, ends).begin(), links.end());
  return std::move(graph_);
}

}  // namespace irtool::network
