#include "ir/network/trace/wiring.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/network/trace/families.h"
#include "ir/network/trace/measures.h"
#include "ir/operators/library.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

using interpreter::Operation;
using interpreter::Type;
using Form = Operation::Form;

uint32_t ByteColumn(const Source& source, uint32_t offset) {
  const size_t line_end =
      offset == 0 ? std::string::npos : source.text().find_last_of("\r\n", offset - 1);
  return offset - static_cast<uint32_t>(line_end + 1);
}

bool IsAt(Ref site, Kind kind) { return site.module != nullptr && site.tree().Is(site.node, kind); }

std::string CalleeText(Ref site) {
  return IsAt(site, Kind::kCall) ? OneLine(site.tree(), Callee(site.tree(), site.node)) : "?";
}

// What data flows into may be a tuple or an object, unless the table says otherwise.
Sorts FlowingSorts(Sorts sorts) {
  return sorts != 0 && (sorts & ~(sort::kTorchTensor | sort::kAnyTensor)) == 0 ? sorts
                                                                               : sort::kGuessed;
}

}  // namespace

size_t Wiring::FileOf(const std::string& path) {
  if (path.empty()) return kNowhere;
  std::vector<GraphFile>& files = builder_.graph().files;
  const auto [entry, is_new] = files_.try_emplace(path, files.size());
  if (is_new) files.push_back({path, network_.FileAt(path).source().text()});
  return entry->second;
}

int Wiring::LineOf(Ref site) const {
  const Body* body = mirror_.BodyOf(site.module);
  if (body != nullptr) return body->path.empty() ? 0 : body->LineOf(site.node);
  return site.module->path().empty()
             ? 0
             : site.tree().source().LineOf(site.tree()[site.node].origin.begin);
}

size_t Wiring::Add(Vertex vertex, Ref site) {
  const Body* body = mirror_.BodyOf(site.module);
  if (body != nullptr) {
    if (const auto item = body->code->items.find(site.node); item != body->code->items.end())
      vertex.name = item->second->name;
  }
  Place(vertex, site);
  if (vertex.name.empty()) vertex.name = library::LastPart(vertex.op);
  if (vertex.family == Family::kNone) vertex.family = ListedFamily(vertex);
  m_.steps += 20;
  return builder_.Add(std::move(vertex));
}

void Wiring::Place(Vertex& vertex, Ref site) {
  const Body* body = mirror_.BodyOf(site.module);
  if (site.module != nullptr) {
    vertex.file = FileOf(body != nullptr ? body->path : site.module->path());
    vertex.line = LineOf(site);
  }
  if (body != nullptr ? static_cast<size_t>(site.node) < body->code->parsed
                      : vertex.file != kNowhere) {
    const Span span = site.tree()[site.node].origin;
    const Source& source = site.tree().source();
    vertex.end_line = vertex.line + source.LineOf(span.end) - source.LineOf(span.begin);
    vertex.column = ByteColumn(source, span.begin);
    vertex.end_column = ByteColumn(source, span.end);
  }
}

interpreter::Datum Wiring::Tensor(std::vector<Outlet> outlets, const std::string& name,
                                  Sorts sorts) {
  const Datum tensor = m_.Unknown(sorts);
  tensor->contents.outlets = std::move(outlets);
  tensor->name = m_.Intern(name);
  return tensor;
}

interpreter::Datum Wiring::Rewired(Datum tensor, Outlet outlet) {
  return Like(tensor, Tensor({outlet}, tensor->name != nullptr ? *tensor->name : ""));
}

interpreter::Datum Wiring::Like(Datum model, Datum tensor) {
  tensor->sorts = model->sorts;
  tensor->contents.facts = model->contents.facts;
  tensor->making = model->making;
  tensor->site = model->site;
  return tensor;
}

interpreter::Datum Wiring::ResultOf(size_t vertex, Ref site, Sorts sorts) {
  if (const Body* body = mirror_.BodyOf(site.module)) {
    const auto item = body->code->items.find(site.node);
    if (item != body->code->items.end() && !item->second->variable.empty())
      return Tensor({{vertex}}, item->second->variable, sorts);
  }
  return Tensor({{vertex}}, builder_[vertex].name, sorts);
}

interpreter::Data Wiring::TensorsIn(const Data& values) {
  Data tensors;
  std::set<Datum> seen;
  Data pending = values;
  for (size_t i = 0; i < pending.size(); ++i) {
    const Datum next = pending[i];
    if (interpreter::Flows(next)) tensors.push_back(next);
    const bool may_hold = (next.type >= Type::kTuple && next.type <= Type::kIterator) ||
                          next.Is(Type::kChoice) ||
                          (next.Is(Type::kInstance) && !IsLayer(next) && next->born >= first_time_);
    if (!may_hold || !seen.insert(next).second) continue;
    pending.insert(pending.end(), next->items().begin(), next->items().end());
    for (const interpreter::Entry& entry : next->table().entries()) pending.push_back(entry.value);
    if (next->attributes != nullptr && next->table().size() == 0)
      pending.emplace_back(next->attributes);
  }
  m_.steps += static_cast<int64_t>(pending.size() / 4);
  return tensors;
}

void Wiring::Connect(const Data& values, size_t vertex) {
  size_t operand = 0;
  for (const Datum tensor : TensorsIn(values)) {
    for (const Outlet outlet : tensor->contents.outlets)
      builder_.Connect(outlet, vertex, tensor->name != nullptr ? *tensor->name : "", operand,
                       m_.shapes.has_input ? ShapeOf(tensor) : TensorShape());
    ++operand;
  }
}

interpreter::Datum Wiring::AddOperation(Vertex vertex, const Data& values, Datum otherwise) {
  const Data tensors = TensorsIn(values);
  if (tensors.empty()) return otherwise;
  if (m_.shapes.has_input && vertex.macs.empty()) vertex.macs = CostText(m_.shapes.last_cost);
  const size_t added = Add(std::move(vertex), m_.site);
  Connect(tensors, added);
  return ResultOf(added, m_.site, FlowingSorts(SortsOf(otherwise)));
}

void Wiring::Overwrite(Datum tensor, Datum value) {
  if (!tensor.Is(Type::kUnknown) || !interpreter::Flows(value)) return;
  const std::vector<Outlet> outlets = value->contents.outlets;
  m_.heap.Write(tensor.object()).outlets = outlets;
  for (interpreter::Object* base = tensor->base; base != nullptr; base = base->base)
    std::ranges::copy(outlets, std::back_inserter(m_.heap.Write(base).outlets));
}

interpreter::Datum Wiring::Through(Datum value, size_t module, int depth) {
  constexpr int kMaxNesting = 4;
  const auto is_outside = [&](Datum tensor) { return tensor->contents.outlets[0].vertex < module; };
  if (depth > kMaxNesting || std::ranges::none_of(TensorsIn({value}), is_outside)) return value;
  if (interpreter::Flows(value)) {
    if (!builder_.HasWorkFrom(module + 1)) return Rewired(value, {module, Outlet::kDerived});
    const size_t passing = Add({.op = "return"}, {});
    Connect({value}, passing);
    return Rewired(value, {passing});
  }
  if (!value.is_sequence() && !value.Is(Type::kChoice)) return value;
  interpreter::Object* copy = m_.heap.New(value.type, value->cls);
  copy->contents = value->contents;
  for (Datum& item : copy->contents.items.values) item = Through(item, module, depth + 1);
  return copy;
}

std::string Wiring::TextOf(Datum value, Ref written) {
  const std::string literal = LiteralOf(m_, value);
  if (written.module == nullptr) return literal.empty() ? "…" : literal;
  const Tree& tree = written.tree();
  if (literal.empty() || tree.Is(ArgumentValue(tree, written.node), Kind::kConstant))
    return OneLine(tree, written.node);
  return tree.Is(written.node, Kind::kKeyword)
             ? std::string(tree.Name(written.node)) + "=" + literal
             : literal;
}

std::vector<std::string> Wiring::SettingsOf(const interpreter::Arguments& arguments, Ref site,
                                            bool as_written) {
  const Data values = arguments.All();
  const std::vector<NodeId> written = IsAt(site, Kind::kCall)
                                          ? irtool::Arguments(site.tree(), site.node).ToVector()
                                          : std::vector<NodeId>();
  std::vector<std::string> settings;
  for (size_t i = 0; i < written.size() && written.size() == values.size(); ++i) {
    if (TensorsIn({values[i]}).empty())
      settings.push_back(TextOf(as_written ? Datum() : values[i], site.At(written[i])));
  }
  return settings;
}

interpreter::Datum Wiring::Arithmetic(const Operation& operation, Datum result) {
  const Data operands = operation.arguments.All();
  Vertex vertex{.kind = VertexKind::kOperator, .op = interpreter::SignText(operation.sign)};
  const Ref site = m_.site;
  const bool is_written =
      IsAt(site, Kind::kBinOp) || IsAt(site, Kind::kAugAssign) || IsAt(site, Kind::kCompare);
  if (TensorsIn(operands).empty()) return result;
  if (operands.size() > 1 && TensorsIn({operands[0]}).empty())
    vertex.arguments = {
        TextOf(operands[0], is_written ? site.At(site.tree().First(site.node)) : Ref()), "…"};
  if (operands.size() > 1 && TensorsIn({operands[1]}).empty())
    vertex.arguments = {
        TextOf(operands[1], is_written ? site.At(site.tree().Last(site.node)) : Ref())};
  result = AddOperation(std::move(vertex), operands, result);
  const bool may_be_number = (SortsOf(operands[0]) & (sort::kNumber | sort::kForeign)) != 0;
  if (operation.is_in_place && network_.package() == "torch" && !may_be_number)
    Overwrite(operands[0], result);
  return result;
}

interpreter::Datum Wiring::Call(const Operation& operation, Datum result) {
  const Datum subject = operation.subject;
  const bool is_method = operation.form == Form::kMethod;
  Data values = operation.arguments.All();
  // What another object's method gets, such as a layer's number, would only tell copies apart.
  const bool is_of_object = is_method && !operators::IsListed(operators::Spelled(operation.name));
  Vertex vertex{.kind = VertexKind::kCall,
                .arguments = SettingsOf(operation.arguments, m_.site, is_of_object)};
  if (is_method) {
    vertex.op =
        interpreter::Flows(subject) ? "Tensor." + std::string(operation.name) : CalleeText(m_.site);
  } else if (subject.Is(Type::kInstance)) {
    vertex.op = DottedNameOf(m_, subject->cls);
    if (LayerKindOf(subject) == interpreter::LayerKind::kOperator)
      vertex.kind = VertexKind::kOperator;
    if (const std::string* path = mirror_.PathOf(subject)) {
      vertex.attribute = *path;
      vertex.arguments =
          network_.layers().objects().ConstructionOf(mirror_.Export(subject)).arguments;
    }
  } else {
    vertex.unresolved = subject->name == nullptr || interpreter::Flows(subject);
    vertex.op = vertex.unresolved ? CalleeText(m_.site) : library::Canonical(*subject->name);
  }
  // Code that is not followed may call a layer that it gets, or be one.
  const bool is_lost = (SortsOf(subject) & sort::kLost) != 0 && !interpreter::Flows(subject);
  vertex.unresolved |=
      (is_lost && is_method) ||
      ((SortsOf(result) & sort::kCell) != 0 && std::ranges::any_of(values, interpreter::IsLayer));
  if (vertex.unresolved && subject.Is(Type::kUnknown)) vertex.lost = Where(subject->site);
  const auto row = operators::Spelled(is_method ? operation.name : library::LastPart(vertex.op));
  if (row.Has(Trait::kDescribes) && !vertex.unresolved) return result;
  if (is_method && row.Has(Trait::kImitates)) values.clear();
  if (is_method) values.insert(values.begin(), subject);
  const std::string name(is_method ? operation.name : library::LastPart(vertex.op));
  const bool writes = (name.ends_with('_') && !name.ends_with("__")) ||
                      (!is_method && operators::Named(vertex.op).Has(Trait::kWrites)) ||
                      operation.arguments.Keyword("inplace") == interpreter::Bool(true);
  const Datum made = AddOperation(std::move(vertex), values, result);
  if (made == result) return result;
  if (writes) Overwrite(values[0], made);
  Overwrite(operation.arguments.Keyword("out"), made);
  if ((writes || row.Has(Trait::kView)) && values[0].Is(Type::kUnknown))
    made->base = values[0].object();
  return made;
}

interpreter::Datum Wiring::Part(Datum whole, int part, std::string_view suffix, Datum result) {
  if (!interpreter::Flows(whole)) return result;
  std::vector<Outlet> outlets = whole->contents.outlets;
  for (Outlet& outlet : outlets)
    outlet.part = outlet.part == Outlet::kWhole ? part : Outlet::kDerived;
  const Sorts sorts = FlowingSorts(SortsOf(result));
  return Tensor(std::move(outlets),
                (whole->name != nullptr ? *whole->name : "") + std::string(suffix),
                sorts == sort::kGuessed ? sorts | sort::kNone : sorts);
}

interpreter::Datum Wiring::Operate(const Operation& operation, Datum result) {
  const Datum subject = operation.subject;
  // A part or a transpose has another shape than what the edge would say that it comes from.
  const bool is_sized = m_.shapes.has_input && TensorFacts(subject) != nullptr;
  if (is_sized && operation.form == Form::kElement) {
    const int at = operation.position;
    return AddOperation({.op = "getitem", .arguments = {at >= 0 ? std::to_string(at) : "…"}},
                        {subject}, result);
  }
  if (is_sized && operation.form == Form::kAttribute &&
      (operation.name == "T" || operation.name == "mT"))
    return AddOperation({.kind = VertexKind::kCall, .op = "Tensor.transpose"}, {subject}, result);
  switch (operation.form) {
    case Form::kAttribute:
      if (library::IsMetadata(operation.name) || operation.name.starts_with("is_")) return result;
      return Part(subject, Outlet::kDerived, "." + std::string(operation.name), result);
    case Form::kElement:
      return Part(subject, operation.position, "", result);
    case Form::kOperator:
      return Arithmetic(operation, result);
    case Form::kItem: {
      Vertex vertex{.op = "getitem"};
      if (IsAt(m_.site, Kind::kSubscript))
        vertex.arguments = {OneLine(m_.site.tree(), m_.site.tree().Last(m_.site.node))};
      const Datum item =
          AddOperation(std::move(vertex), {subject, operation.arguments.At(0)}, result);
      if (item != result && item->sorts == sort::kGuessed) item->sorts |= sort::kNone;
      if (subject.Is(Type::kUnknown)) item->base = subject.object();
      return item;
    }
    case Form::kStoreItem:
      Overwrite(
          subject,
          AddOperation({.op = "setitem"},
                       {subject, operation.arguments.At(0), operation.arguments.At(1)}, result));
      return result;
    default:
      break;
  }
  if (operation.name != "register_hook" || !interpreter::Flows(subject) ||
      !IsAt(m_.site, Kind::kCall))
    return Call(operation, result);
  for (const Outlet outlet : subject->contents.outlets) {
    const std::string hook = OneLine(m_.site.tree(), m_.site.tree().Last(m_.site.node));
    std::vector<std::string>& hooks = builder_[outlet.vertex].hooks;
    if (std::ranges::none_of(hooks, [&](const std::string& each) {
          return each == hook || each.starts_with(hook + ",");
        }))
      hooks.push_back(hook + (builder_.IsUsed(outlet.vertex) ? ", after a use" : ""));
  }
  return result;
}

}  // namespace irtool::network
