#include "viz/levels.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "viz/graphviz.h"

namespace irtool::viz {
namespace {

constexpr double kPointsPerInch = 72;

// Passes a wire through a port of each box that it leaves or enters.
void Route(const Outline& outline, const Wire& wire, std::map<size_t, Level>& levels) {
  const std::vector<Box>& boxes = outline.boxes;
  const auto [from, to] = outline.Parting(wire);
  levels[boxes[from].parent].arrows.try_emplace(
      {boxes[from].position, boxes[to].position, wire.from}, wire.link);
  for (const bool leaves : {true, false}) {
    for (size_t box = leaves ? wire.from : wire.to; box != (leaves ? from : to);
         box = boxes[box].parent) {
      Level& level = levels[boxes[box].parent];
      const size_t next =
          boxes[boxes[box].parent].children.size() + level.entries.size() + level.exits.size();
      const size_t port =
          (leaves ? level.exits : level.entries).try_emplace(wire.from, next).first->second;
      const size_t own = boxes[box].position;
      level.arrows.try_emplace({leaves ? own : port, leaves ? port : own, wire.from}, wire.link);
    }
  }
}

std::string DotOf(const Box& box, const Level& level, const std::vector<Numbers>& sizes) {
  std::ostringstream dot;
  dot << "digraph { ranksep=0.34; nodesep=0.22; nslimit=4; node [shape=box, fixedsize=true, "
         "label=\"\"];"
         " edge [arrowhead=none];\n";
  for (size_t i = 0; i < box.children.size(); ++i) {
    const Numbers& size = sizes[box.children[i]];
    dot << i << " [width=" << size[0] / kPointsPerInch << ", height=" << size[1] / kPointsPerInch
        << "];\n";
  }
  std::map<size_t, size_t> rows;  // A guess at the rank of each port.
  for (const auto* ports : {&level.entries, &level.exits}) {
    std::set<size_t> nodes;
    for (const auto& [source, node] : *ports) nodes.insert(node);
    dot << (ports == &level.entries ? "{ rank=source;" : "{ rank=sink;");
    for (const size_t node : nodes) {
      dot << node << " [width=0.02, height=0.02];";
      rows[node] = ports == &level.entries ? 0 : box.children.size();
    }
    dot << "}\n";
  }
  // Graphviz's work grows with the ranks that arrows cross, so the longest go if there are many.
  std::set<std::tuple<size_t, size_t, size_t>> by_length;
  for (const auto& [arrow, link] : level.arrows) {
    const auto row = [&](size_t node) { return rows.contains(node) ? rows[node] : node; };
    const auto [low, high] = std::minmax({row(arrow.from), row(arrow.to)});
    by_length.emplace(high - low, arrow.from, arrow.to);
  }
  constexpr size_t kMostCrossings = 600;
  size_t crossings = 0;
  for (const auto& [length, from, to] : by_length) {
    crossings += std::max<size_t>(length, 1) - 1;
    if (crossings > kMostCrossings) break;
    dot << from << "->" << to
        << (to < from && !rows.contains(from) ? " [constraint=false];\n" : ";\n");
  }
  return dot.str() + "}\n";
}

// Graphviz's plain format counts in inches from the bottom left.
std::vector<Layout> ReadLayouts(const std::string& plain) {
  std::vector<Layout> layouts;
  std::istringstream lines(plain);
  for (std::string line, word; std::getline(lines, line);) {
    std::istringstream fields(line);
    const auto number = [&] {
      double value = 0;
      fields >> value;
      return value;
    };
    const auto length = [&] { return static_cast<int>(std::lround(number() * kPointsPerInch)); };
    const auto index = [&] { return static_cast<size_t>(number()); };
    fields >> word;
    if (word == "graph") {
      number();
      layouts.push_back({.size = {length(), length()}});
    } else if (word == "node") {
      std::vector<Numbers>& centres = layouts.back().centres;
      const size_t node = index();
      centres.resize(std::max(centres.size(), node + 1));
      centres[node] = {length(), layouts.back().size[1] - length()};
    } else if (word == "edge") {
      Numbers& path = layouts.back().paths[{index(), index()}];
      for (size_t count = index(); count > 0; --count)
        path.insert(path.end(), {length(), layouts.back().size[1] - length()});
    }
  }
  return layouts;
}

}  // namespace

Levels::Levels(const Outline& outline, const std::vector<Numbers>& sizes) {
  for (const Wire& wire : outline.wires) Route(outline, wire, levels);
  std::map<std::string, size_t> known;
  std::string all;
  for (size_t box = 0; box < outline.boxes.size(); ++box) {
    if (outline.boxes[box].children.empty()) continue;
    const auto [entry, is_new] =
        known.try_emplace(DotOf(outline.boxes[box], levels[box], sizes), known.size());
    levels[box].layout = entry->second;
    if (is_new) all += entry->first;
  }
  layouts = ReadLayouts(RunDot(all, "plain").value_or(""));
  if (layouts.size() != known.size())
    throw InputError("Graphviz cannot lay this graph out: draw a part of it with --focus");
}

}  // namespace irtool::viz
