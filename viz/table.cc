#include "viz/table.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "ir/support/text.h"
#include "ir/tree/printer.h"
#include "viz/caption.h"

namespace irtool::viz {
namespace {

enum Column : uint8_t {
  kNumber,
  kName,
  kWhat,
  kFrom,
  kOutput,
  kParameters,
  kShareOfParameters,
  kMacs,
  kShareOfMacs,
  kSource,
  kColumns
};
using Row = std::array<std::string, kColumns>;

void AddOnce(std::vector<std::string>& list, const std::string& text) {
  if (!text.empty() && std::ranges::count(list, text) == 0) list.push_back(text);
}

std::string Listed(const std::vector<std::string>& list) {
  constexpr size_t kWidest = 32;
  std::string text;
  for (const std::string& each : list) text += (text.empty() ? "" : ", ") + each;
  return Shortened(text, kWidest);
}

std::string Counted(size_t count, const std::string& noun) {
  return Grouped(static_cast<int64_t>(count)) + " " + noun + (count == 1 ? "" : "s");
}

class TableWriter {
 public:
  explicit TableWriter(const View& view) : view_(view), outline_(view.outline) {}

  std::string Write() {
    rows_ = {{"#", "name", "what", "from", "output", "parameters", "share", "multiply-adds",
              "share", "source"}};
    if (view_.open[Outline::kRoot]) AddRows(Outline::kRoot, "");
    std::map<size_t, std::vector<std::string>> sources;
    std::map<size_t, std::vector<std::string>> shapes;
    for (const Wire& arrow : view_.arrows) {
      if (arrow.link == nullptr) continue;
      const std::string& number = rows_[row_of_[arrow.from]][kNumber];
      AddOnce(sources[arrow.to], arrow.link->change == Change::kRemoved ? "was " + number : number);
      AddOnce(shapes[arrow.from], ShapeText(arrow.link->shape));
    }
    for (const auto& [box, row] : row_of_) {
      rows_[row][kFrom] = Listed(sources[box]);
      rows_[row][kOutput] = Listed(shapes[box]);
    }
    return Aligned() + Totals();
  }

 private:
  void AddRows(size_t parent, const std::string& indent) {
    for (const size_t child : view_.ShownIn(parent)) {
      const size_t box = view_.StandIn(child);
      Caption caption = CaptionOf(outline_, child, view_.open[box]);
      const Vertex& vertex = outline_.VertexOf(box);
      std::string name = std::exchange(caption.name, "");
      // A branch or loop has no name, and its head would be lost among the operations.
      const bool is_control =
          vertex.kind == VertexKind::kBranch || vertex.kind == VertexKind::kLoop;
      if (name.empty())
        name = is_control ? caption.what.substr(0, caption.what.find(' ')) : Printable(vertex.name);
      std::string what = caption.Heading();
      for (const std::string& remark : caption.remarks) what += " [" + remark + "]";
      if (!view_.open[box]) row_of_[box] = rows_.size();
      rows_.push_back({view_.open[box] ? "" : std::to_string(row_of_.size()), indent + name, what,
                       "", "", caption.costs.parameters, caption.costs.share_of_parameters,
                       caption.costs.macs, caption.costs.share_of_macs,
                       PlaceOf(outline_.graph, vertex)});
      if (view_.open[box]) AddRows(box, indent + "  ");
    }
  }

  // A column with nothing under its heading is left out.
  std::string Aligned() const {
    std::array<size_t, kColumns> widths{};
    for (size_t column = 0; column < kColumns; ++column) {
      for (size_t row = 1; row < rows_.size(); ++row)
        widths[column] = std::max(widths[column], WidthOf(rows_[row][column]));
      if (widths[column] > 0) widths[column] = std::max(widths[column], rows_[0][column].size());
    }
    std::string text;
    for (const Row& row : rows_) {
      std::string line;
      for (size_t column = 0; column < kColumns; ++column) {
        if (widths[column] == 0) continue;
        const std::string padding(widths[column] - WidthOf(row[column]), ' ');
        line += (column == kNumber || (column >= kParameters && column < kSource)
                     ? padding + row[column]
                     : row[column] + padding) +
                "  ";
      }
      text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
  }

  std::string Totals() const {
    const Graph& graph = outline_.graph;
    std::set<std::string> layers;
    size_t operations = 0;
    size_t unresolved = 0;
    std::array<size_t, 4> changes{};
    for (const Vertex& vertex : graph.vertices) ++changes[static_cast<size_t>(vertex.change)];
    for (size_t box = 1; box < outline_.boxes.size(); ++box) {
      const Box& each = outline_.boxes[box];
      if (each.sort != Box::Sort::kVertex) continue;
      const Vertex& vertex = outline_.VertexOf(box);
      if (vertex.change == Change::kRemoved) continue;
      const auto has_layers = [&](size_t child) { return outline_.boxes[child].layers > 0; };
      if (outline_.IsModule(box) && std::ranges::none_of(each.children, has_layers)) {
        layers.insert(vertex.attribute + " " +
                      std::to_string(static_cast<uint32_t>(vertex.object)));
      }
      operations += vertex.kind == VertexKind::kCall || vertex.kind == VertexKind::kOperator ||
                            vertex.kind == VertexKind::kOther
                        ? 1
                        : 0;
      unresolved += vertex.unresolved ? 1 : 0;
    }
    std::string text = "\n" + Printable(graph.root) + ": " + Counted(layers.size(), "layer") +
                       ", " + Counted(operations, "operation");
    for (const std::string& total : TotalsOf(graph)) text += ", " + total;
    if (unresolved > 0) text += ", " + std::to_string(unresolved) + " unresolved";
    if (!graph.compared.empty()) {
      text += "; " + std::to_string(changes[1]) + " added, " + std::to_string(changes[2]) +
              " removed, " + std::to_string(changes[3]) + " changed";
    }
    return text + "\n";
  }

  const View& view_;
  const Outline& outline_;
  std::vector<Row> rows_;
  std::map<size_t, size_t> row_of_;  // Of each closed box.
};

}  // namespace

std::string ToTable(const View& view) { return TableWriter(view).Write(); }

}  // namespace irtool::viz
