#include "viz/hints.h"

#include <algorithm>
#include <map>

#include "ir/network/source/source_objects.h"
#include "ir/network/trace/trace.h"
#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "viz/caption.h"

namespace irtool::viz {
namespace {

using network::InputShape;

// The words of a class's comment on its inputs.
std::optional<Span> ShapeComment(const Tree& tree, NodeId cls) {
  constexpr std::string_view kComment = "# irtool: shape ";
  const std::string_view text = tree.OriginText(cls);
  if (text.find(kComment) == text.npos) return std::nullopt;
  const size_t begin = text.find(kComment) + kComment.size();
  const size_t end = std::min(text.find_first_of("#\r\n", begin), text.size());
  const uint32_t start = tree[cls].origin.begin;
  return Span{start + static_cast<uint32_t>(begin), start + static_cast<uint32_t>(end)};
}

std::vector<InputShape> InputsAt(const Source& source, Span words) {
  std::vector<InputShape> inputs;
  const std::string_view text = source.text();
  for (const std::string_view word :
       Split(text.substr(words.begin, words.end - words.begin), ' ')) {
    if (!word.empty()) inputs.push_back(InputShape::Parse(word));
  }
  return inputs;
}

// The usual input of a layer that gets the network's one input as it is. Empty if there is none.
std::vector<InputShape> UsualInputs(const Graph& graph) {
  constexpr std::pair<std::string_view, std::string_view> kUsual[] = {
      {"Conv1d", "Bx$xL"}, {"Conv2d", "Bx$xHxW"}, {"Conv3d", "Bx$xDxHxW"},
      {"Linear", "Bx$"},   {"Dense", "Bx$"},      {"Embedding", "BxT:int64"}};
  const auto is_needed = [](const Vertex& each) {
    return each.kind == VertexKind::kInput && !each.optional;
  };
  if (std::ranges::count_if(graph.vertices, is_needed) != 1) return {};
  for (const network::Link& link : graph.links) {
    const Vertex& layer = graph.vertices[link.to];
    if (!is_needed(graph.vertices[link.from]) || layer.arguments.empty()) continue;
    const std::string& first = layer.arguments[0];
    const std::string size = first.substr(first.starts_with("in_") ? first.find('=') + 1 : 0);
    if (size.empty() || size.find_first_not_of("0123456789") != size.npos) continue;
    for (const auto& [name, shape] : kUsual) {
      if (library::LastPart(layer.op) == name)
        return {InputShape::Parse(Replaced(std::string(shape), "$", size))};
    }
  }
  return {};
}

// Strides leave sizes such as `(H + 15) // 16`, which would crowd a line.
std::string ShortText(const network::TensorShape& shape) {
  std::string text = ShapeText(shape);
  for (int stride = 2; stride <= 128 && text.find("//") != text.npos; stride *= 2) {
    const std::string tail =
        " + " + std::to_string(stride - 1) + ") // " + std::to_string(stride) + ")";
    for (const std::string size : {"D", "H", "W", "L"})
      text = Replaced(text, "((" + size + tail, "⌈" + size + "/" + std::to_string(stride) + "⌉");
  }
  return text;
}

// The shapes that enter and leave each vertex, or the vertices inside it.
struct Flows {
  explicit Flows(const Graph& graph) : inputs(graph.vertices.size()), outputs(inputs.size()) {
    const auto cross = [&](size_t near, size_t far, const std::string& shape, auto& texts) {
      for (; near != network::kNowhere; near = graph.vertices[near].parent) {
        size_t around = far;
        while (around != network::kNowhere && around != near)
          around = graph.vertices[around].parent;
        if (around == near) return;
        if (std::ranges::count(texts[near], shape) == 0) texts[near].push_back(shape);
      }
    };
    for (const network::Link& link : graph.links) {
      if (!link.shape.is_known) continue;
      cross(link.from, link.to, ShortText(link.shape), outputs);
      cross(link.to, link.from, ShortText(link.shape), inputs);
    }
  }

  static std::string Joined(const std::vector<std::string>& shapes) {
    std::string text;
    for (const std::string& shape : shapes) text += (text.empty() ? "" : ", ") + shape;
    return text;
  }

  std::vector<std::vector<std::string>> inputs;
  std::vector<std::vector<std::string>> outputs;
};

class Hinter {
 public:
  explicit Hinter(network::SourceObjects& objects)
      : objects_(objects), tree_(objects.module().tree()) {}

  Hints Run() {
    std::vector<NodeId> classes = tree_.Children(tree_.root()).ToVector();
    std::erase_if(classes, [&](NodeId id) { return !tree_.Is(id, Kind::kClassDef); });
    // A line shows its first call. A stated input comes first, and then a model before its parts.
    std::ranges::reverse(classes);
    std::ranges::stable_partition(classes,
                                  [&](NodeId id) { return ShapeComment(tree_, id).has_value(); });
    for (const NodeId cls : classes) {
      constexpr int64_t kMostSteps = 4'000'000;
      if (objects_.machine().steps > kMostSteps) break;
      try {
        AddClass(cls);
      } catch (const InputError& error) {
        // Without a comment, it may be no network at all.
        if (const auto comment = ShapeComment(tree_, cls))
          hints_.shapes.push_back({*comment, error.what()});
      }
    }
    for (auto& [line, hint] : by_line_) hints_.shapes.push_back(std::move(hint));
    return std::move(hints_);
  }

 private:
  void AddClass(NodeId cls) {
    network::Network network(objects_, objects_.Build(std::string(tree_.Name(cls))));
    const std::optional<Span> comment = ShapeComment(tree_, cls);
    std::vector<InputShape> inputs = InputsAt(tree_.source(), comment.value_or(Span()));
    Graph graph;
    if (inputs.empty()) {
      graph = Trace(network, network.root(), {});
      inputs = UsualInputs(graph);
    }
    if (!inputs.empty()) graph = Trace(network, network.root(), {.inputs = inputs});
    if (comment && !graph.faults.empty()) {
      const network::Remark& fault = graph.faults[0].remark;
      hints_.shapes.push_back(
          {*comment, network::Where(fault.path, fault.line) + ": " + fault.text});
    }
    const Flows flows(graph);
    std::map<int, Hint> shapes;
    std::map<std::string, std::string> by_attribute;
    for (size_t i = 0; i < graph.vertices.size(); ++i) {
      const Vertex& vertex = graph.vertices[i];
      const std::string shape = Flows::Joined(flows.outputs[i]);
      if (vertex.kind == VertexKind::kInput && !shape.empty() && !HasShapesIn(cls))
        AddInput(cls, vertex.name, shape);
      const bool is_layer = vertex.kind == VertexKind::kModule;
      if (is_layer) by_attribute.emplace(vertex.attribute, Describe(vertex, flows, i));
      const std::optional<Span> span = SpanOf(graph, vertex);
      if (!span) continue;
      if (is_layer) hints_.layers.push_back({*span, Describe(vertex, flows, i)});
      Hint& last = shapes[vertex.end_line];
      const auto rank = [](Span each) { return std::pair(each.end, each.end - each.begin); };
      if (rank(*span) > rank(last.span)) {
        last = {*span, shape};
      } else if (rank(*span) == rank(last.span) && IsAnotherCall(graph, vertex) &&
                 !last.text.empty() && !last.text.ends_with("…") && last.text != shape) {
        last.text += " …";
      }
    }
    std::erase_if(shapes, [](const auto& each) { return each.second.text.empty(); });
    by_line_.merge(shapes);
    AddAttributes(cls, by_attribute);
  }

  bool HasShapesIn(NodeId cls) const {
    const Span span = tree_[cls].origin;
    const auto next = by_line_.lower_bound(tree_.source().LineOf(span.begin));
    return next != by_line_.end() && next->second.span.end <= span.end;
  }

  // The children of a container have the place of its call.
  static bool IsAnotherCall(const Graph& graph, const Vertex& vertex) {
    return vertex.parent == network::kNowhere || graph.vertices[vertex.parent].line != vertex.line;
  }

  void AddInput(NodeId cls, const std::string& name, const std::string& shape) {
    for (const NodeId id : tree_.Subtree(cls)) {
      if (!tree_.Is(id, Kind::kParameter) || "input_" + std::string(tree_.Name(id)) != name)
        continue;
      const NodeId function = tree_.Parent(id);
      if (tree_.Is(function, Kind::kFunctionDef) &&
          (tree_.Name(function) == "forward" || tree_.Name(function) == "construct"))
        hints_.shapes.push_back({tree_[id].origin, shape});
    }
  }

  // As in `self.conv = ...`.
  void AddAttributes(NodeId cls, const std::map<std::string, std::string>& texts) {
    for (const NodeId id : tree_.Subtree(cls)) {
      if (!tree_.Is(id, Kind::kAttribute) || !IsOwnAttribute(tree_, id)) continue;
      const auto text = texts.find(std::string(tree_.Name(id)));
      const NodeId parent = tree_.Parent(id);
      if (text != texts.end() && tree_.Is(parent, Kind::kAssign))
        hints_.layers.push_back({tree_[parent].origin, text->second});
    }
  }

  std::optional<Span> SpanOf(const Graph& graph, const Vertex& vertex) const {
    const bool is_value = vertex.kind == VertexKind::kModule || vertex.kind == VertexKind::kCall ||
                          vertex.kind == VertexKind::kOperator;
    if (!is_value || vertex.end_column == 0 || vertex.file == network::kNowhere ||
        graph.files[vertex.file].path != objects_.module().path())
      return std::nullopt;
    const Source& source = tree_.source();
    const auto start = [&](int line) {
      return static_cast<uint32_t>(source.Line(line).data() - source.text().data());
    };
    return Span{start(vertex.line) + vertex.column, start(vertex.end_line) + vertex.end_column};
  }

  static std::string Describe(const Vertex& layer, const Flows& flows, size_t index) {
    std::string text = CallText(layer);
    if (!flows.outputs[index].empty()) {
      text +=
          "\n" + Flows::Joined(flows.inputs[index]) + " → " + Flows::Joined(flows.outputs[index]);
    }
    return layer.parameters >= 0 ? text + "\n" + Grouped(layer.parameters) + " parameters" : text;
  }

  network::SourceObjects& objects_;
  const Tree& tree_;
  Hints hints_;
  std::map<int, Hint> by_line_;
};

}  // namespace

Hints HintsFor(const std::string& path, Project::Reader read, interpreter::Pythons pythons) {
  network::SourceObjects objects(path, std::move(read), std::move(pythons));
  objects.machine().defers_all = true;  // A package may import hundreds of other models.
  return Hinter(objects).Run();
}

}  // namespace irtool::viz
