#include "viz/costs.h"

#include <cmath>

#include "ir/tree/printer.h"
#include "viz/caption.h"

namespace irtool::viz {
namespace {

// -1 for an expression, or if it is not known.
int64_t NumberIn(const std::string& macs) {
  const bool is_number = !macs.empty() && macs.find_first_not_of("0123456789") == macs.npos;
  return is_number ? std::stoll(macs) : -1;
}

std::string Readable(const std::string& macs) {
  return NumberIn(macs) >= 0 ? Grouped(NumberIn(macs)) : macs;
}

std::string Share(double part, int64_t whole) {
  if (part <= 0 || whole <= 0) return "";
  const auto tenths = std::lround(1000 * part / static_cast<double>(whole));
  return tenths == 0 ? "<0.1%"
                     : std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + "%";
}

// Whether a repeat calls the same layers again, whose parameters then count once.
bool Reuses(const Outline& outline, const Box& repeat) {
  for (size_t i = 0; i < repeat.period(); ++i) {
    const network::ObjectId layer = outline.VertexOf(repeat.children[i]).object;
    if (layer != network::kNoObject)
      return layer == outline.VertexOf(repeat.children[i + repeat.period()]).object;
  }
  return false;
}

}  // namespace

Costs CostsOf(const Outline& outline, size_t id) {
  const Box& box = outline.boxes[id];
  if (box.sort == Box::Sort::kRepeat && box.period() == 1) return CostsOf(outline, box.children[0]);
  if (box.sort != Box::Sort::kVertex) return {};
  const Graph& graph = outline.graph;
  const Vertex& vertex = outline.VertexOf(id);
  constexpr size_t kLongest = 36;  // JSON has an expression whole.
  Costs costs{vertex.parameters > 0 ? Grouped(vertex.parameters) : "",
              vertex.macs != "0" ? Shortened(Readable(vertex.macs), kLongest) : ""};
  if (!graph.has_input) return costs;

  auto parameters = static_cast<double>(vertex.parameters);
  auto macs = static_cast<double>(NumberIn(vertex.macs));
  for (size_t outer = box.parent; outer != kNowhere; outer = outline.boxes[outer].parent) {
    const Box& around = outline.boxes[outer];
    macs *= static_cast<double>(around.count);
    if (around.count > 1 && !Reuses(outline, around))
      parameters *= static_cast<double>(around.count);
  }
  costs.share_of_parameters = Share(parameters, graph.parameters);
  costs.share_of_macs = Share(macs, NumberIn(graph.macs));
  return costs;
}

std::vector<std::string> TotalsOf(const Graph& graph) {
  std::vector<std::string> totals;
  if (graph.parameters >= 0) {
    totals.push_back(Grouped(graph.parameters) +
                     (graph.parameters == 1 ? " parameter" : " parameters"));
  } else if (graph.least_parameters > 0) {
    totals.push_back(Grouped(graph.least_parameters) + " parameters and some that are not known");
  } else if (graph.has_input) {
    totals.emplace_back("parameters not known");
  }
  if (graph.has_input)
    totals.push_back(graph.macs.empty() ? "multiply-adds not known"
                                        : Readable(graph.macs) + " multiply-adds");
  return totals;
}

}  // namespace irtool::viz
