#include "viz/drawing.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/options.h"
#include "viz/dot.h"
#include "viz/excerpt.h"
#include "viz/graph_json.h"
#include "viz/graphviz.h"
#include "viz/page.h"
#include "viz/redaction.h"
#include "viz/table.h"

namespace irtool::viz {
namespace {

constexpr size_t kRoomOnAPage = 36;
constexpr size_t kRoomInATable = 120;
constexpr size_t kMostBoxes = 1500;
constexpr size_t kMostWork = 6000;

std::optional<std::string> Render(const View& view, const std::vector<std::string>& notes,
                                  const std::string& format) {
  constexpr int kMostLayouts = 6;
  Indents indents;
  std::string source = ToDot(view, notes);
  if (format == "dot") return source;
  const bool is_worth_it = LayoutWork(view) <= kMuchWork && source.find("subgraph") != source.npos;
  for (int layouts = 0; is_worth_it && layouts < kMostLayouts; ++layouts) {
    const std::optional<std::string> layout = RunDot(source, "json0");
    if (!layout) return layout;
    if (!MoveTitles(*layout, indents)) break;
    source = ToDot(view, notes, indents);
  }
  return RunDot(source, format);
}

Drawing Picture(const Graph& graph, const std::string& format, std::optional<int> depth) {
  const Outline outline(graph);
  bool is_cut = false;
  for (size_t room = depth ? kMostBoxes : kRoomOnAPage;; is_cut = true) {
    // A top level that is too much for Graphviz leaves only the network's own box.
    const View view(outline, room == 0 ? 0 : depth, room);
    std::vector<std::string> notes = graph.notes;
    if (is_cut || view.is_cut)
      notes.emplace_back(
          "too large to lay out whole, so folded further; a page (.html) or --focus shows the "
          "rest");
    if (LayoutWork(view) <= kMostWork) {
      const std::optional<std::string> contents = Render(view, notes, format);
      if (contents) return {*contents, notes};
      if (room == 0) throw InputError("Graphviz's `dot` fails even on a graph of one node");
      room /= 4;
    }
    room = std::min(room, view.size) / 2;
    depth = depth.value_or(1);
  }
}

}  // namespace

Drawing Draw(const Graph& graph, const std::string& format, std::optional<int> depth) {
  if (format == "json") return {ToJson(depth ? Folded(graph, *depth) : graph), graph.notes};
  if (format != "text" && format != "html")
    return Picture(depth ? graph : WithoutSideInputs(graph), format, depth);
  if (format == "text")
    return {ToTable(View(Outline(graph), depth, depth ? kNowhere : kRoomInATable)), graph.notes};
  const Graph shared = Redacted(graph);
  return {ToPage(View(Outline(shared), depth, depth ? kMostBoxes : kRoomOnAPage)), graph.notes};
}

std::string FormatOfFile(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  std::string ending = Lowered(extension).erase(0, 1);
  if (Words{"dot json svg png pdf html"}.Contains(ending)) return ending;
  throw UsageError("`" + path + "` must end in .dot, .json, .svg, .png, .pdf or .html");
}

}  // namespace irtool::viz
