#include "viz/outline.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "viz/palette.h"

namespace irtool::viz {
namespace {

using Boxes = std::vector<size_t>;
using Sort = Box::Sort;

class Outliner {
 public:
  explicit Outliner(Outline& outline)
      : outline_(outline),
        vertices_(outline.graph.vertices),
        children_(vertices_.size() + 1),
        sources_(vertices_.size()),
        users_(vertices_.size()),
        ends_(vertices_.size(), kNowhere) {
    for (size_t id = 0; id < vertices_.size(); ++id) {
      children_[std::min(vertices_[id].parent, vertices_.size())].push_back(id);
    }
    for (const Link& link : outline.graph.links) {
      sources_[link.to].push_back(link.from);
      users_[link.from].push_back(link.to);
    }
  }

  void Run() {
    Add({.sort = Sort::kRoot});
    const Boxes top = List(children_.back(), false);
    outline_.boxes[Outline::kRoot].children = top;
    Place(Outline::kRoot);
    for (const Link& link : outline_.graph.links) {
      outline_.wires.push_back({ends_[link.from], ends_[link.to], &link});
    }
  }

 private:
  // What is known of a box while its siblings are grouped.
  struct Facts {
    size_t first = kNowhere;  // The vertices in it.
    size_t last = 0;
    std::set<size_t> sources;  // The vertices before it that feed it.
    std::set<size_t> users;    // Those after it that it feeds.
    size_t form = 0;           // The same for boxes that would be drawn alike.
  };

  Box& operator[](size_t box) { return outline_.boxes[box]; }

  // Rates are left out: a stage's blocks often differ in a drop rate alone.
  std::string FormOf(const Box& box) const {
    std::string form{static_cast<char>(box.sort)};
    if (box.sort == Sort::kRoot || box.sort >= Sort::kRepeat) return form;
    const Vertex& vertex = vertices_[box.vertex];
    form += vertex.op + std::to_string(box.arm) + static_cast<char>(vertex.change) + vertex.before;
    for (const std::string& hook : vertex.hooks) form += hook;
    bool drops = false;
    for (size_t id = box.vertex; id != kNowhere && !drops; id = vertices_[id].parent) {
      drops = JobOf(vertices_[id]) == Job::kDropout;
      if (id != box.vertex && vertices_[id].kind == VertexKind::kModule) break;
    }
    if (drops || !box.children.empty()) return form;
    for (const std::string& argument : vertex.arguments) {
      // A size that source leaves as `widths[i]` may be another for each layer.
      const size_t index = argument.find('[') + 1;
      const bool may_vary = vertex.kind == VertexKind::kModule && index > 0 &&
                            std::isalpha(static_cast<unsigned char>(argument[index])) != 0;
      form += "," + (may_vary ? vertex.attribute : argument);
    }
    return form + std::to_string(vertex.parameters) + " " + vertex.macs;
  }

  size_t Add(Box box) {
    Facts facts;
    std::string form = FormOf(box);
    if (box.sort != Sort::kRoot && box.children.empty()) {
      const Vertex& vertex = vertices_[box.vertex];
      facts = {box.vertex,
               box.vertex,
               {sources_[box.vertex].begin(), sources_[box.vertex].end()},
               {users_[box.vertex].begin(), users_[box.vertex].end()}};
      ends_[box.vertex] = outline_.boxes.size();
      box.hooked = !vertex.hooks.empty();
      box.unresolved = vertex.unresolved;
    }
    for (const size_t child : box.children) {
      const Facts& inner = facts_[child];
      facts.first = std::min(facts.first, inner.first);
      facts.last = inner.last;
      form += ";" + std::to_string(inner.form);
      for (const size_t source : inner.sources) {
        if (source < facts.first) facts.sources.insert(source);
        if (source >= facts.first) form += "<" + std::to_string(source - facts.first);
      }
      facts.users.insert(inner.users.begin(), inner.users.end());
      box.layers += (*this)[child].layers;
      box.changed |= (*this)[child].changed;
      box.hooked |= (*this)[child].hooked;
      box.unresolved |= (*this)[child].unresolved;
    }
    facts.users.erase(facts.users.begin(), facts.users.upper_bound(facts.last));
    if (box.sort == Sort::kVertex && vertices_[box.vertex].kind == VertexKind::kModule) {
      box.layers = std::max<size_t>(box.layers, 1);
    }
    box.changed |= box.sort != Sort::kRoot && vertices_[box.vertex].change != Change::kNone;
    facts.form = forms_.try_emplace(form, forms_.size()).first->second;
    facts_.push_back(std::move(facts));
    outline_.boxes.push_back(std::move(box));
    return outline_.boxes.size() - 1;
  }

  size_t Group(Sort sort, std::span<const size_t> members, size_t count = 1) {
    return Add({.sort = sort,
                .vertex = (*this)[members[0]].vertex,
                .count = count,
                .children = {members.begin(), members.end()}});
  }

  void AddArms(size_t branch, size_t test, Boxes& list) {
    std::map<size_t, std::vector<size_t>> arms;
    for (const size_t child : children_[branch]) arms[vertices_[child].arm].push_back(child);
    for (const auto& [arm, members] : arms) {
      list.push_back(Add(
          {.sort = Sort::kArm, .vertex = branch, .arm = arm, .children = List(members, false)}));
      size_t first = list.back();
      while (!(*this)[first].children.empty()) first = (*this)[first].children[0];
      if (test != kNowhere) outline_.wires.push_back({test, first});
    }
  }

  Boxes List(const std::vector<size_t>& members, bool is_loop) {
    Boxes list;
    for (const size_t id : members) {
      const Vertex& vertex = vertices_[id];
      if (vertex.kind == VertexKind::kInput && vertex.optional && users_[id].empty()) continue;
      const bool tests = !children_[id].empty() && !sources_[id].empty();
      if (tests) list.push_back(Add({.sort = Sort::kTest, .vertex = id}));
      if (vertex.kind == VertexKind::kBranch && !children_[id].empty()) {
        AddArms(id, ends_[id], list);
        continue;
      }
      const bool is_loop_itself = vertex.kind == VertexKind::kLoop;
      Boxes inner = List(children_[id], is_loop_itself);
      // In one call, a loop that only goes through its layers says no more than they do.
      const auto is_layers = [&](size_t box) {
        return outline_.IsModule((*this)[box].sort == Sort::kRepeat ? (*this)[box].children[0]
                                                                    : box);
      };
      if (is_loop_itself && outline_.graph.has_input && !tests && vertex.arguments.empty() &&
          !inner.empty() && std::ranges::all_of(inner, is_layers)) {
        list.insert(list.end(), inner.begin(), inner.end());
      } else {
        list.push_back(Add({.vertex = id, .children = std::move(inner)}));
      }
    }
    return Chunked(Repeated(Chained(list), is_loop));
  }

  Boxes Chained(const Boxes& list) {
    const auto only_moves = [&](size_t box) {
      const Box& each = (*this)[box];
      return each.sort == Sort::kVertex && !each.changed && !each.hooked &&
             vertices_[each.vertex].kind != VertexKind::kModule &&
             JobOf(vertices_[each.vertex]) == Job::kLayout;
    };
    const auto continues = [&](size_t before, size_t box) {
      const size_t vertex = (*this)[before].vertex;
      return only_moves(before) && only_moves(box) && users_[vertex].size() == 1 &&
             facts_[box].sources == std::set{vertex};
    };
    Boxes result;
    for (size_t begin = 0, end = 1; begin < list.size(); begin = end++) {
      while (end < list.size() && continues(list[end - 1], list[end])) ++end;
      result.push_back(end - begin == 1
                           ? list[begin]
                           : Group(Sort::kChain, std::span(list).subspan(begin, end - begin)));
    }
    return result;
  }

  // Whether `copy` is drawn and wired as `model` is, and takes over from it.
  bool Follows(std::span<const size_t> model, std::span<const size_t> copy) const {
    const auto form = [&](size_t box) { return facts_[box].form; };
    if (!std::ranges::equal(model, copy, {}, form, form)) return false;
    const auto wiring = [&](size_t box, size_t base) {
      std::vector<size_t> offsets;
      for (const size_t source : facts_[box].sources) {
        if (source >= base && source <= facts_[box].last) offsets.push_back(source - base);
      }
      return offsets;
    };
    const size_t begin = facts_[model[0]].first;
    const size_t end = facts_[copy[0]].first;
    bool is_fed = false;
    for (size_t i = 0; i < copy.size(); ++i) {
      if (wiring(model[i], begin) != wiring(copy[i], end)) return false;
      const auto source = facts_[copy[i]].sources.lower_bound(begin);
      is_fed |= source != facts_[copy[i]].sources.end() && *source < end;
    }
    return is_fed;
  }

  // The vertices before `begin` that feed the boxes, and those after `end` that they feed.
  std::set<size_t> Neighbours(std::span<const size_t> boxes, size_t begin, size_t end) const {
    std::set<size_t> found;
    for (const size_t box : boxes) {
      found.insert(facts_[box].sources.begin(), facts_[box].sources.lower_bound(begin));
      found.insert(facts_[box].users.upper_bound(end), facts_[box].users.end());
    }
    return found;
  }

  // Whether a value leaves `copy` from a place where none leaves `model`.
  bool HasExtraExit(std::span<const size_t> model, std::span<const size_t> copy) const {
    const auto exits = [&](std::span<const size_t> boxes) {
      const size_t begin = facts_[boxes[0]].first;
      const size_t end = facts_[boxes.back()].last;
      std::vector<size_t> offsets;
      for (size_t id = begin; id <= end; ++id) {
        if (std::ranges::any_of(users_[id], [end](size_t user) { return user > end; }))
          offsets.push_back(id - begin);
      }
      return offsets;
    };
    return !std::ranges::includes(exits(model), exits(copy));
  }

  // How many copies of its first `period` boxes the list starts with. One picture stands for all,
  // so a skip connection to or from only some of them ends the run.
  size_t CopiesOf(std::span<const size_t> list, size_t period) const {
    size_t count = 1;
    for (bool was_tapped = false; (count + 1) * period <= list.size(); ++count) {
      const auto model = list.subspan((count - 1) * period, period);
      const auto copy = list.subspan(count * period, period);
      if (!Follows(model, copy) || HasExtraExit(model, copy)) break;
      const size_t begin = facts_[model[0]].first;
      const size_t end = facts_[copy.back()].last;
      const std::set<size_t> taps = Neighbours(model, 0, end);
      const bool is_alike = std::ranges::includes(Neighbours(copy, 0, end), taps) &&
                            std::ranges::includes(Neighbours(model, begin, kNowhere),
                                                  Neighbours(copy, begin, kNowhere));
      if (!is_alike || (std::exchange(was_tapped, !taps.empty()) != !taps.empty() && count > 1))
        break;
    }
    return count;
  }

  Boxes Repeated(std::span<const size_t> list, bool is_loop) {
    constexpr size_t kLongestPeriod = 24;
    // Fewer copies of plain layers read better under their own names.
    constexpr size_t kFewestPlainCopies = 4;
    const auto is_block = [&](size_t box) { return (*this)[box].layers > 1; };
    Boxes result;
    while (!list.empty()) {
      size_t best = 1;
      size_t best_count = 1;
      for (size_t period = 1; period <= std::min(kLongestPeriod, list.size() / 2); ++period) {
        const size_t count = CopiesOf(list, period);
        const Vertex& first = outline_.VertexOf(list[0]);
        const Vertex& next = outline_.VertexOf(list[period]);
        const bool is_pass = is_loop && first.line == next.line && first.column == next.column;
        const size_t fewest =
            is_pass || std::ranges::any_of(list.first(period), is_block) ? 2 : kFewestPlainCopies;
        if (count >= fewest && count * period > best)
          std::tie(best, best_count) = std::pair(count * period, count);
      }
      result.push_back(best == 1 ? list[0] : Group(Sort::kRepeat, list.first(best), best_count));
      list = list.subspan(best);
    }
    return result;
  }

  Boxes Chunked(const Boxes& list) {
    constexpr size_t kLongestList = 80;
    constexpr size_t kChunk = 25;
    if (list.size() <= kLongestList) return list;
    const auto is_end = [&](size_t box) {
      return outline_.VertexOf(box).kind <= VertexKind::kOutput;
    };
    const size_t head = is_end(list.front()) ? 1 : 0;
    const size_t tail = list.size() - (is_end(list.back()) ? 1 : 0);
    Boxes result(list.begin(), list.begin() + static_cast<ptrdiff_t>(head));
    for (size_t begin = head; begin < tail; begin += kChunk) {
      const size_t size = std::min(kChunk, tail - begin);
      result.push_back(size == 1 ? list[begin]
                                 : Group(Sort::kChunk, std::span(list).subspan(begin, size)));
    }
    if (tail < list.size()) result.push_back(list.back());
    return Chunked(result);
  }

  void Place(size_t parent) {
    size_t position = 0;
    for (const size_t child : (*this)[parent].children) {
      Box& box = (*this)[child];
      box.parent = parent;
      box.position = position++;
      box.depth = (*this)[parent].depth + 1;
      box.level = (*this)[parent].level + (outline_.IsModule(parent) ? 1 : 0);
      Place(child);
    }
  }

  Outline& outline_;
  const std::vector<Vertex>& vertices_;
  std::vector<std::vector<size_t>> children_;  // Those of the root come last.
  std::vector<std::vector<size_t>> sources_;
  std::vector<std::vector<size_t>> users_;
  std::vector<size_t> ends_;  // The box that has each vertex's links.
  std::vector<Facts> facts_;
  std::map<std::string, size_t> forms_;
};

}  // namespace

Outline::Outline(const Graph& graph) : graph(graph) { Outliner(*this).Run(); }

std::pair<size_t, size_t> Outline::Parting(const Wire& wire) const {
  size_t from = wire.from;
  size_t to = wire.to;
  while (boxes[from].parent != boxes[to].parent) {
    size_t& deeper = boxes[from].depth > boxes[to].depth ? from : to;
    deeper = boxes[deeper].parent;
  }
  return {from, to};
}

}  // namespace irtool::viz
