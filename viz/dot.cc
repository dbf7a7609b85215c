#include "viz/dot.h"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/support/text.h"
#include "viz/caption.h"

namespace irtool::viz {
namespace {

// For an HTML-like label, in which Graphviz still expands `\N` and its kin.
std::string Escaped(const std::string& text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    constexpr std::string_view kSpecial = "&<>\"\\]";
    constexpr const char* kSpelled[] = {"&amp;", "&lt;", "&gt;", "&quot;", "\\\\", "&#93;"};
    const size_t at = kSpecial.find(c);
    escaped += at == std::string_view::npos ? std::string(1, c) : kSpelled[at];
  }
  return escaped;
}

std::string SmallLine(const std::string& text) {
  return "<br/><font point-size=\"9\" color=\"#444444\">" + Escaped(text) + "</font>";
}

std::string LabelOf(const Caption& caption, bool has_parameters, Indent indent = {}) {
  std::string label;
  const auto add = [&](const std::string& text, bool is_bold) {
    if (text.empty()) return;
    label +=
        (label.empty() ? "" : "  ") + (is_bold ? "<b>" + Escaped(text) + "</b>" : Escaped(text));
  };
  add(Caption{.change = caption.change}.Heading(), false);
  add(caption.name, true);
  add(caption.what, false);
  add(caption.times, true);
  if (label.empty()) label = " ";
  if (has_parameters && !caption.costs.parameters.empty())
    label += SmallLine("parameters: " + caption.costs.parameters);
  for (const std::string& remark : caption.remarks) label += SmallLine(remark);
  if (indent.left + indent.right > 0) {
    const auto blank = [](int width) {
      return "<td width=\"" + std::to_string(width) + "\"></td>";
    };
    label = R"(<table border="0" cellspacing="0" cellpadding="0"><tr>)" + blank(indent.left) +
            "<td>" + label + "</td>" + blank(indent.right) + "</tr></table>";
  }
  return "label=<" + label + ">";
}

std::string Quoted(std::string_view text) { return "\"" + std::string(text) + "\""; }

class DotWriter {
 public:
  DotWriter(const View& view, Indents indents)
      : view_(view), outline_(view.outline), indents_(std::move(indents)) {}

  std::string Write(const std::vector<std::string>& notes) {
    const Graph& graph = outline_.graph;
    Caption title{.name = graph.root, .remarks = notes};
    if (graph.parameters >= 0) title.costs.parameters = Grouped(graph.parameters);
    if (graph.has_input) title.remarks.insert(title.remarks.begin(), TotalsOf(graph).back());
    if (!graph.compared.empty()) title.what = graph.compared[0] + " → " + graph.compared[1];
    text_ = "digraph network {\n  graph [" + LabelOf(title, true) +
            ", labelloc=t, fontname=Helvetica, fontsize=14, ranksep=0.22, nodesep=0.25, pad=0.15, "
            "newrank=true" +
            (LayoutWork(view_) > kMuchWork ? ", nslimit=2, mclimit=0.2" : "") +
            "];\n  node [shape=box, fontname=Helvetica, fontsize=11, height=0.28, width=0.3, "
            "margin=\"0.12,0.04\"];\n  edge [color=\"#555555\", arrowsize=0.6, fontname=Helvetica, "
            "fontsize=9, fontcolor=\"#444444\"];\n";
    if (view_.open[Outline::kRoot]) {
      WriteChildren(Outline::kRoot, "  ");
    } else {
      WriteNode(Outline::kRoot, CaptionOf(outline_, Outline::kRoot, false), "  ");
    }
    for (const Wire& arrow : view_.arrows) {
      if (arrow.link != nullptr && !arrow.link->back)
        nearest_[arrow.to] = std::max(nearest_[arrow.to], arrow.link->from);
    }
    for (const Wire& arrow : view_.arrows) WriteArrow(arrow);
    return text_ + "}\n";
  }

 private:
  void WriteChildren(size_t parent, const std::string& indent) {
    for (const size_t child : view_.ShownIn(parent)) {
      const size_t box = view_.StandIn(child);
      const Caption caption = CaptionOf(outline_, child, view_.open[box]);
      if (!view_.open[box]) {
        WriteNode(box, caption, indent);
        continue;
      }
      const bool is_module = outline_.IsModule(box);
      const bool is_marked = caption.change != Change::kNone;
      const char* fill = outline_.boxes[box].level % 2 == 0 ? "#f5f7fa" : "#ffffff";
      text_ += indent + "subgraph cluster_" + std::to_string(box) + " {\n" + indent + "  graph [" +
               LabelOf(caption, outline_.graph.is_live, indents_[box]) +
               ", labeljust=l, fontsize=11, margin=8, style=" +
               Quoted(is_module ? "rounded,filled" : "rounded,dashed") +
               ", fillcolor=" + Quoted(fill) +
               ", color=" + Quoted(is_marked ? caption.colours.line : "#8792a2") + "];\n";
      WriteChildren(box, indent + "  ");
      text_ += indent + "}\n";
    }
  }

  void WriteNode(size_t id, const Caption& caption, const std::string& indent) {
    const Box& box = outline_.boxes[id];
    const bool is_end =
        box.sort == Box::Sort::kVertex && outline_.VertexOf(id).kind <= VertexKind::kOutput;
    const bool is_sign = caption.Heading().size() == 1 && caption.remarks.empty();
    text_ += indent + "n" + std::to_string(id) + " [" + LabelOf(caption, outline_.graph.is_live) +
             ", style=" +
             Quoted(std::string(box.sort == Box::Sort::kTest ? "filled" : "rounded,filled") +
                    (caption.is_dashed || caption.change == Change::kRemoved ? ",dashed" : "")) +
             ", fillcolor=" + Quoted(caption.colours.fill) +
             ", color=" + Quoted(caption.colours.line);
    if (box.sort == Box::Sort::kTest) {
      text_ += ", shape=hexagon, margin=0.02";
    } else if (is_end || is_sign) {
      text_ += is_end ? ", shape=ellipse, margin=0.04" : ", shape=circle, margin=0, width=0.28";
    }
    if (box.hooked || caption.change != Change::kNone) text_ += ", penwidth=2";
    text_ += "];\n";
  }

  void WriteArrow(const Wire& arrow) {
    std::string looks;
    const auto add = [&](const std::string& look) {
      looks += (looks.empty() ? " [" : ", ") + look;
    };
    size_t upper = arrow.from;
    size_t lower = arrow.to;
    if (arrow.link == nullptr) {
      add("style=dotted, arrowhead=none");
    } else {
      const Link& link = *arrow.link;
      if (link.shape.is_known) add("label=< " + Escaped(ShapeText(link.shape)) + ">");
      if (link.back || link.change == Change::kRemoved) add("style=dashed");
      if (link.back) {
        // With `constraint=false` instead, Graphviz can fail to route it between clusters.
        std::swap(upper, lower);
        add("dir=back");
      }
      if (!link.back && nearest_[arrow.to] == link.from) add("weight=8");
      if (link.change != Change::kNone)
        add("penwidth=1.6, color=" + Quoted(ColoursOf(link.change).line));
    }
    text_ += "  n" + std::to_string(upper) + " -> n" + std::to_string(lower) + looks +
             (looks.empty() ? ";\n" : "];\n");
  }

  const View& view_;
  const Outline& outline_;
  Indents indents_;
  std::string text_;
  std::map<size_t, size_t>
      nearest_;  // The last vertex to feed each box. That arrow is kept straight.
};

}  // namespace

std::string ToDot(const View& view, const std::vector<std::string>& notes, const Indents& indents) {
  return DotWriter(view, indents).Write(notes);
}

}  // namespace irtool::viz
