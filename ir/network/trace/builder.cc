#include "ir/network/trace/builder.h"

#include <algorithm>
#include <map>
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

// Empty unless both are numbers.
std::string SumOf(const std::string& a, const std::string& b) {
  const auto is_number = [](const std::string& text) {
    return !text.empty() && text.size() < 19 && text.find_first_not_of("0123456789") == text.npos;
  };
  return is_number(a) && is_number(b) ? std::to_string(std::stoll(a) + std::stoll(b)) : "";
}

}  // namespace

size_t GraphBuilder::Add(Vertex vertex) {
  std::tie(vertex.parent, vertex.arm) = place;
  graph_.vertices.push_back(std::move(vertex));
  states_.emplace_back();
  return size() - 1;
}

void GraphBuilder::Connect(Outlet from, size_t to, const std::string& value, size_t operand,
                           TensorShape shape) {
  states_[from.vertex].is_used = true;
  graph_.links.push_back({from.vertex, from.part, to, value, false, operand, std::move(shape)});
}

bool GraphBuilder::IsWork(size_t vertex) const {
  const VertexKind kind = graph_.vertices[vertex].kind;
  return !states_[vertex].is_gone && !states_[vertex].is_jump && kind != VertexKind::kBranch &&
         kind != VertexKind::kLoop;
}

std::vector<size_t> GraphBuilder::WorkIn(size_t begin, size_t end) const {
  std::vector<size_t> work;
  for (size_t id = begin; id < end; ++id) {
    if (IsWork(id)) work.push_back(id);
  }
  return work;
}

bool GraphBuilder::HasWorkFrom(size_t begin) const {
  while (begin < size() && !IsWork(begin)) ++begin;
  return begin < size();
}

void GraphBuilder::Discard(size_t begin, size_t end, size_t heir) {
  for (size_t id = begin; id < end; ++id) states_[id] = {.heir = heir, .is_gone = true};
}

size_t GraphBuilder::Survivor(size_t vertex) const {
  while (vertex != kNowhere && states_[vertex].is_gone) vertex = states_[vertex].heir;
  return vertex;
}

void GraphBuilder::Fold(std::pair<size_t, size_t> later, std::pair<size_t, size_t> into) {
  const auto key_of = [&](const Vertex& vertex) {
    return std::tuple(vertex.op, vertex.object, vertex.file, vertex.line, vertex.column,
                      Survivor(vertex.parent), vertex.arm);
  };
  std::multimap<decltype(key_of({})), size_t> earlier;
  for (size_t id = into.first; id < into.second; ++id) {
    if (!states_[id].is_gone) earlier.emplace(key_of(graph_.vertices[id]), id);
  }
  for (size_t id = later.first; id < later.second; ++id) {
    if (states_[id].is_gone) continue;
    const Vertex& vertex = graph_.vertices[id];
    const auto like = earlier.lower_bound(key_of(vertex));
    if (like == earlier.end() || like->first != key_of(vertex)) continue;
    states_[id] = {.heir = like->second, .is_gone = true, .is_folded = true};
    Vertex& kept = graph_.vertices[like->second];
    kept.unresolved |= vertex.unresolved;
    kept.macs = SumOf(kept.macs, vertex.macs);
    for (size_t i = 0; i < std::min(kept.arguments.size(), vertex.arguments.size()); ++i) {
      if (kept.arguments[i] != vertex.arguments[i]) kept.arguments[i] = "…";
    }
    if (kept.kind == VertexKind::kLoop && kept.arguments != vertex.arguments)
      kept.arguments.clear();
    earlier.erase(like);
  }
}

void GraphBuilder::Splice() {
  for (Link& link : graph_.links) {
    const bool stays = !states_[link.to].is_gone || states_[link.to].is_folded;
    link.from = Survivor(link.from);
    link.to = stays ? Survivor(link.to) : kNowhere;
    link.back = link.to <= link.from;
  }
  std::erase_if(graph_.links, [&](const Link& link) {
    return link.from == kNowhere || link.to == kNowhere || states_[link.to].is_dissolved;
  });
  for (Vertex& vertex : graph_.vertices) {
    vertex.parent = Survivor(vertex.parent);
    if (vertex.parent == kNowhere || !states_[vertex.parent].is_dissolved) continue;
    vertex.arm = (*this)[vertex.parent].arm;
    vertex.parent = (*this)[vertex.parent].parent;
  }
}

// An operation is needed if data reaches it, and it leads to a layer, an output or a hook.
std::vector<bool> GraphBuilder::Needed(bool keeps_all) const {
  std::vector<std::vector<size_t>> next(size());
  std::vector<bool> fed(size());
  std::vector<bool> needed(size());
  for (const Link& link : graph_.links) next[link.from].push_back(link.to);
  for (size_t id = 0; id < size(); ++id) {
    const Vertex& vertex = graph_.vertices[id];
    fed[id] = vertex.kind <= VertexKind::kModule || vertex.unresolved;
    needed[id] = !states_[id].is_dissolved && !states_[id].is_gone &&
                 (keeps_all || fed[id] || !vertex.hooks.empty());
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
  for (size_t jump = 0; jump < size(); ++jump) {
    if (!states_[jump].is_jump) continue;
    const size_t branch = graph_.vertices[jump].parent;
    size_t loop = branch;
    while (loop != kNowhere && graph_.vertices[loop].kind != VertexKind::kLoop)
      loop = graph_.vertices[loop].parent;
    needed[jump] = loop != branch && loop != kNowhere && needed[loop];
  }
  Spread(needed, next);
  return needed;
}

Graph GraphBuilder::Finish(bool keeps_all) {
  Splice();
  const std::vector<bool> needed = Needed(keeps_all);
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
  // Where one link stands for the passes of a loop, it has a shape only if they agree.
  for (size_t i = links.size(); i-- > 1;) {
    if (ends(links[i - 1]) == ends(links[i]) && links[i - 1].shape != links[i].shape)
      links[i - 1].shape = {};
  }
  links.erase(std::ranges::unique(links, {}, ends).begin(), links.end());
  return std::move(graph_);
}

}  // namespace irtool::network
