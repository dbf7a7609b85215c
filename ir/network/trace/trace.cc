#include "ir/network/trace/trace.h"

#include "ir/network/graph/listing.h"
#include "ir/network/trace/tracer.h"
#include "ir/operators/library.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

uint32_t ByteColumn(const Source& source, uint32_t offset) {
  const size_t line_end =
      offset == 0 ? std::string::npos : source.text().find_last_of("\r\n", offset - 1);
  return offset - static_cast<uint32_t>(line_end + 1);
}

}  // namespace

Graph Trace(Network& network, Instance& root, TraceOptions options) {
  return Tracer(network, root, options).Draw();
}

ObjectIds ValuesOf(const Passed& arguments) {
  ObjectIds values = arguments.positional;
  for (const auto& [keyword, value] : arguments.keywords) values.push_back(value);
  return values;
}

Tracer::Tracer(Network& network, Instance& root, TraceOptions options)
    : network_(network), layers_(network.layers()), root_(root), options_(options), scope_(&root) {}

Graph Tracer::Draw() {
  Refuel();
  NamePaths();
  entry_ = network_.EntryOf(root_);
  TopLevel(network_, root_);
  NoteCodeAround(root_.object);
  const Passed inputs = AddInputs(entry_);
  const size_t before = builder_.size();
  ObjectId result = entry_ != nullptr ? CallBody(*entry_, Import(root_.object), inputs, {})
                                      : RunLayer(root_.object, inputs, {});
  if (entry_ == nullptr) {
    if (builder_.size() == before && layers_.RoleOf(root_.object) != Role::kSequential) {
      result = CallLayer(Import(root_.object), inputs, {});
    }
    AddOutput(result, {});
  }
  Graph graph = builder_.Finish();
  graph.root = library::LastPart(layers_.Describe(root_.object).name);
  if (gave_up_)
    graph.notes.emplace_back(
        "the graph is incomplete: some code is too long or too deeply nested to follow");
  return graph;
}

Passed Tracer::AddInputs(Body* entry) {
  if (entry == nullptr) {
    return {{Tensor({{Add({.kind = VertexKind::kInput, .name = "input_x", .op = "x"}, {})}}, "x")}};
  }
  const Tree& tree = entry->tree();
  Passed inputs;
  bool is_self = true;
  for (const NodeId parameter : tree.Children(entry->code->function)) {
    if (!tree.Is(parameter, Kind::kParameter)) continue;
    const Variant variant = tree[parameter].variant;
    if ((std::exchange(is_self, false) && variant != Variant::kStar) ||
        variant == Variant::kDoubleStar)
      continue;
    const std::string name(tree.Name(parameter));
    const NodeId otherwise = tree.Child(parameter, Field::kDefault);
    Vertex input{.kind = VertexKind::kInput,
                 .name = "input_" + name,
                 .op = name,
                 .optional = otherwise != kNoNode};
    if (input.optional) input.arguments = {OneLine(tree, otherwise)};
    const ObjectId value =
        Tensor({{Add(input, {&ModuleOf(*entry), parameter})}}, name, input.optional);
    if (variant == Variant::kKeywordOnly) {
      inputs.keywords.emplace_back(name, value);
    } else {
      inputs.positional.push_back(value);
      inputs.open |= variant == Variant::kStar;
    }
  }
  return inputs;
}

void Tracer::AddOutput(ObjectId value, Ref site) {
  Connect({value}, Add({.kind = VertexKind::kOutput, .name = "return", .op = "return"}, site));
}

Module& Tracer::ModuleOf(Body& body) {
  Module& module = modules_.try_emplace(&body, body.tree(), "").first->second;
  bodies_[&module] = &body;
  return module;
}

size_t Tracer::FileOf(const std::string& path) {
  if (path.empty()) return kNowhere;
  std::vector<GraphFile>& files = builder_.graph().files;
  const auto [entry, is_new] = files_.try_emplace(path, files.size());
  if (is_new) files.push_back({path, layers_.objects().Read(path).text()});
  return entry->second;
}

size_t Tracer::Add(Vertex vertex, Ref site) {
  const auto known = bodies_.find(site.module);
  if (known != bodies_.end()) {
    const Body& body = *known->second;
    const auto item = body.code->items.find(site.node);
    if (item != body.code->items.end()) vertex.name = item->second->name;
    vertex.file = FileOf(body.path);
    vertex.line = body.path.empty() ? 0 : body.LineOf(site.node);
    if (static_cast<size_t>(site.node) < body.code->parsed) {
      const Span span = body.tree()[site.node].origin;
      const Source& source = body.tree().source();
      vertex.end_line =
          vertex.line + source.PositionOf(span.end).line - source.PositionOf(span.begin).line;
      vertex.column = ByteColumn(body.tree().source(), span.begin);
      vertex.end_column = ByteColumn(body.tree().source(), span.end);
    }
  }
  if (vertex.name.empty()) vertex.name = library::LastPart(vertex.op);
  return builder_.Add(std::move(vertex));
}

}  // namespace irtool::network
