#include "viz/page.h"

#include <nlohmann/json.hpp>

#include "ir/support/file.h"
#include "viz/caption.h"
#include "viz/levels.h"

namespace irtool::viz {
namespace {

using nlohmann::json;

// CMake makes a string of the files in page/.
constexpr std::string_view kTemplate =
#include "page_template.inc"
    ;

std::vector<std::string> SmallLines(const Caption& caption) {
  std::vector<std::string> lines = caption.remarks;
  const auto add = [&](const char* what, const std::string& amount, const std::string& share) {
    if (!amount.empty())
      lines.insert(lines.begin(), what + amount + (share.empty() ? "" : " (" + share + ")"));
  };
  add("multiply-adds: ", caption.costs.macs, caption.costs.share_of_macs);
  add("parameters: ", caption.costs.parameters, caption.costs.share_of_parameters);
  return lines;
}

// Widths go in steps, so that more levels are alike.
Numbers SizeOf(const Caption& caption, bool opens) {
  constexpr int kStep = 24;
  size_t width = WidthOf(caption.Heading()) * 7 + (opens ? 32 : 14);
  const std::vector<std::string> lines = SmallLines(caption);
  for (const std::string& line : lines) width = std::max(width, WidthOf(line) * 6 + 14);
  return {(static_cast<int>(width) / kStep + 1) * kStep, 26 + 13 * static_cast<int>(lines.size())};
}

json BoxData(const View& view, size_t id, const Caption& caption) {
  const Box& box = view.outline.boxes[id];
  // A repeat opens to all its copies here, so it starts closed, and so do they.
  const auto repeats = [&](size_t each) {
    return each != kNowhere && view.outline.boxes[each].sort == Box::Sort::kRepeat;
  };
  json data = {{"mark", Caption{.change = caption.change}.Heading()},
               {"name", caption.name},
               {"what", caption.what},
               {"times", caption.times},
               {"lines", SmallLines(caption)},
               {"fill", caption.colours.fill},
               {"stroke", caption.colours.line},
               {"dashed", caption.is_dashed},
               {"children", box.children},
               {"open", view.open[id] && !repeats(id) && !repeats(box.parent)}};
  if (box.sort == Box::Sort::kRoot || box.sort >= Box::Sort::kRepeat) return data;
  const Vertex& vertex = view.outline.VertexOf(id);
  data.update(
      {{"op", vertex.op}, {"arguments", vertex.arguments}, {"attribute", vertex.attribute}});
  if (vertex.file != kNowhere)
    data["source"] = {vertex.file, vertex.line, std::max(vertex.line, vertex.end_line)};
  return data;
}

json LevelData(const Level& level) {
  json arrows = json::array();
  for (const auto& [arrow, link] : level.arrows) {
    const bool is_dashed = link == nullptr || link->back || link->change == Change::kRemoved;
    const bool is_marked = link != nullptr && link->change != Change::kNone;
    arrows.push_back({arrow.from, arrow.to, arrow.source,
                      link != nullptr ? ShapeText(link->shape) : "", is_dashed,
                      is_marked ? ColoursOf(link->change).line : ""});
  }
  return {{"layout", level.layout},
          {"entries", level.entries},
          {"exits", level.exits},
          {"arrows", arrows}};
}

}  // namespace

std::string ToPage(const View& view) {
  const Outline& outline = view.outline;
  const Graph& graph = outline.graph;
  json data = {{"notes", graph.notes}, {"compared", graph.compared}, {"totals", TotalsOf(graph)}};
  for (const char* list : {"boxes", "layouts", "wires", "files"}) data[list] = json::array();
  std::vector<Numbers> sizes;
  for (size_t id = 0; id < outline.boxes.size(); ++id) {
    const Caption caption = CaptionOf(outline, id, false);
    sizes.push_back(SizeOf(caption, !outline.boxes[id].children.empty()));
    data["boxes"].push_back(BoxData(view, id, caption));
    data["boxes"].back()["size"] = sizes.back();
  }
  const Levels levels(outline, sizes);
  for (const auto& [box, level] : levels.levels) data["boxes"][box]["level"] = LevelData(level);
  for (const Layout& layout : levels.layouts) {
    data["layouts"].push_back(
        {{"size", layout.size}, {"centres", layout.centres}, {"paths", layout.paths}});
  }
  for (const Wire& wire : outline.wires) {
    if (wire.link != nullptr)
      data["wires"].push_back({wire.from, wire.to, wire.link->value, ShapeText(wire.link->shape)});
  }
  for (const network::GraphFile& file : graph.files) {
    // An absolute path would tell the reader of the author's folders.
    const std::string path = ShortPath(file.path);
    data["files"].push_back(
        {path.starts_with('/') ? path.substr(path.rfind('/') + 1) : path, file.text});
  }

  // Only `<` could end the script element that holds the data.
  std::string text;
  for (const char c : data.dump(-1, ' ', false, json::error_handler_t::replace)) {
    if (c == '<') text += "\\u003c";
    if (c != '<') text += c;
  }
  constexpr std::string_view kMark = "GRAPH_DATA";
  return std::string(kTemplate).replace(kTemplate.find(kMark), kMark.size(), text);
}

}  // namespace irtool::viz
