#include "viz/graph_json.h"

#include <nlohmann/json.hpp>

#include "ir/notebook/notebook.h"
#include "ir/support/file.h"

namespace irtool::network {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TensorShape, is_known, sizes, dtype)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, path, line, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, remark, end_line, column, end_column, origins)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Vertex, kind, name, op, arguments, attribute, object, parent,
                                   arm, arms, hooks, unresolved, lost, optional, family, parameters,
                                   macs, file, line, end_line, column, end_column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Link, from, part, to, value, back, operand, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GraphFile, path, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, attribute, op, unresolved)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Graph, root, vertices, links, layers, files, parameters,
                                   least_parameters, is_live, has_input, macs, has_outputs, outputs,
                                   faults, notes)

}  // namespace irtool::network

namespace irtool::viz {
namespace {

using Fields = nlohmann::ordered_json;

template <typename T>
Fields If(bool is_known, const T& value) {
  return is_known ? Fields(value) : Fields();
}

Fields ChangeField(Change change) {
  constexpr const char* kNames[] = {"", "added", "removed", "changed"};
  return If(change != Change::kNone, kNames[static_cast<size_t>(change)]);
}

// A number, or else text. Null if it is not known.
Fields SizeField(const std::string& size) {
  if (size.empty() || size == "?") return {};
  return size.find_first_not_of("0123456789") == size.npos ? Fields(std::stoll(size))
                                                           : Fields(size);
}

Fields ShapeFields(const network::TensorShape& shape) {
  Fields sizes = Fields::array();
  for (const std::string& size : shape.sizes) sizes.push_back(SizeField(size));
  return {{"shape", If(shape.is_known, sizes)}, {"dtype", If(!shape.dtype.empty(), shape.dtype)}};
}

Fields RemarkFields(const network::Remark& remark) {
  const Position at = PositionIn(remark.path, remark.line);
  Fields fields = {{"path", If(!remark.path.empty(), ShortPath(remark.path))},
                   {"line", If(at.line > 0, at.line)},
                   {"message", remark.text}};
  if (at.cell > 0) fields["cell"] = at.cell;
  return fields;
}

// One to a line, so that a stored graph compares well.
std::string Lines(const std::vector<Fields>& rows) {
  std::string text;
  for (const Fields& row : rows) {
    text += (text.empty() ? "\n  " : ",\n  ") +
            row.dump(-1, ' ', false, Fields::error_handler_t::replace);
  }
  return "[" + text + "]";
}

}  // namespace

std::string ToJson(const Graph& graph) {
  constexpr const char* kKinds[] = {"input",    "output", "module", "call",
                                    "operator", "branch", "loop",   "other"};
  std::vector<std::string> paths;
  paths.reserve(graph.files.size());
  for (const network::GraphFile& file : graph.files) paths.push_back(ShortPath(file.path));
  std::vector<Fields> nodes;
  for (const Vertex& vertex : graph.vertices) {
    const bool has_parent = vertex.parent != kNowhere;
    Fields node = {
        {"id", nodes.size()},
        {"name", vertex.name},
        {"kind", kKinds[static_cast<size_t>(vertex.kind)]},
        {"op", If(!vertex.op.empty(), vertex.op)},
        {"arguments", vertex.kind == VertexKind::kBranch ? vertex.arms : vertex.arguments},
        {"attribute", If(!vertex.attribute.empty(), vertex.attribute)},
        {"parent", If(has_parent, vertex.parent)},
        {"arm",
         If(has_parent && graph.vertices[vertex.parent].kind == VertexKind::kBranch, vertex.arm)},
        {"parameters", If(vertex.parameters >= 0, vertex.parameters)},
        {"macs", SizeField(vertex.macs)},
        {"path", vertex.file == kNowhere ? Fields() : Fields(paths[vertex.file])},
        {"line", If(vertex.line > 0, vertex.line)},
        {"hooks", vertex.hooks},
        {"unresolved", vertex.unresolved},
        {"lost_at", If(vertex.unresolved && !vertex.lost.empty(), vertex.lost)}};
    if (vertex.file != kNowhere && vertex.line > 0 && IsNotebook(paths[vertex.file])) {
      const Position at = graph.files[vertex.file].PositionOf(vertex.line);
      node.update({{"line", at.line}, {"cell", at.cell}});
    }
    if (!graph.compared.empty()) node["change"] = ChangeField(vertex.change);
    nodes.push_back(std::move(node));
  }
  std::vector<Fields> edges;
  for (const Link& link : graph.links) {
    edges.push_back({{"from", link.from}, {"to", link.to}, {"value", link.value}});
    edges.back().update(ShapeFields(link.shape));
    if (!graph.compared.empty()) edges.back()["change"] = ChangeField(link.change);
  }
  std::vector<Fields> layers;
  layers.reserve(graph.layers.size());
  for (const network::Layer& layer : graph.layers)
    layers.push_back({{"attribute", layer.attribute},
                      {"op", If(!layer.op.empty(), layer.op)},
                      {"unresolved", layer.unresolved}});
  std::vector<Fields> outputs;
  std::ranges::transform(graph.outputs, std::back_inserter(outputs), ShapeFields);
  std::vector<Fields> errors;
  for (const network::Fault& fault : graph.faults) {
    Fields& origins = errors.emplace_back(RemarkFields(fault.remark))["origins"] = Fields::array();
    std::ranges::transform(fault.origins, std::back_inserter(origins), RemarkFields);
  }
  return R"({"schema": 1, "root": )" + Fields(graph.root).dump() + R"(, "parameters": )" +
         If(graph.parameters >= 0, graph.parameters).dump() + R"(, "macs": )" +
         SizeField(graph.macs).dump() +
         ",\n \"outputs\": " + (graph.has_outputs ? Lines(outputs) : "null") +
         ",\n \"errors\": " + Lines(errors) + ",\n \"nodes\": " + Lines(nodes) +
         ",\n \"edges\": " + Lines(edges) + ",\n \"layers\": " + Lines(layers) +
         ",\n \"notes\": " + Lines({graph.notes.begin(), graph.notes.end()}) + "}\n";
}

std::string Pack(const Graph& graph) {
  return nlohmann::json(graph).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Graph Unpack(const std::string& packed) { return nlohmann::json::parse(packed).get<Graph>(); }

}  // namespace irtool::viz
