// Expressions: operators, subscripts, and the calls that are not followed.
#include <algorithm>
#include <ranges>

#include "ir/flow/syntax.h"
#include "ir/network/survey.h"
#include "ir/network/trace/tracer.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

constexpr Words kFalseWhenEager{
    "is_scripting is_tracing _get_tracing_state is_in_onnx_export is_compiling"};

std::string Sign(Variant variant) {
  // From Variant::kAdd on.
  constexpr std::string_view kSigns[] = {
      "+",   "-", "*", "@", "/",  "//", "%", "**", "<<", ">>", "|",  "^",      "&",  "and",   "or",
      "not", "+", "-", "~", "==", "!=", "<", "<=", ">",  ">=", "is", "is not", "in", "not in"};
  return std::string(kSigns[static_cast<size_t>(variant) - static_cast<size_t>(Variant::kAdd)]);
}

}  // namespace

ObjectId Tracer::Compute(const FramePointer& frame, NodeId id) {
  const Tree& tree = frame->code->tree();
  const Node& node = tree[id];
  const Ref site{frame->code, id};
  switch (node.kind) {
    case Kind::kCall:
      return CallAt(frame, id);
    case Kind::kBinOp:
      return Operators(frame, id);
    case Kind::kSubscript:
      return Subscript(frame, id);
    case Kind::kUnaryOp: {
      const ObjectId operand = Evaluate(frame, node.first);
      if (!IsTensor(operand)) return Unary(node.variant, operand);
      return Operate({.kind = VertexKind::kOperator, .op = Sign(node.variant)}, {operand}, site);
    }
    case Kind::kCompare: {
      ObjectIds operands;
      for (const NodeId child : tree.Children(id)) operands.push_back(Evaluate(frame, child));
      if (operands.size() == 2) return Operator(operands[0], operands[1], site);
      if (TensorsIn(operands).empty()) return CompareAll(tree, id, operands);
      return Operate({.kind = VertexKind::kOperator, .op = Sign(node.variant)}, operands, site);
    }
    case Kind::kIfExp: {
      ObjectId value = kNoObject;
      Choose(frame, id, &value);
      return value;
    }
    case Kind::kSlice:
    case Kind::kSet: {
      ObjectIds parts;
      for (const NodeId child : tree.Children(id)) parts.push_back(Evaluate(frame, child));
      return List(parts, node.kind == Kind::kSlice);
    }
    case Kind::kNamedExpr: {
      const ObjectId value = Evaluate(frame, tree.Last(id));
      Assign(frame, node.first, value);
      return value;
    }
    case Kind::kAttribute: {
      const NodeId owner = tree.Unwrap(node.first);
      if (!tree.Is(owner, Kind::kCall) || DottedName(tree, tree.First(owner)) != "super") break;
      const Context& context = bodies_.at(frame->code)->context;
      if (context.self == kNoObject) return kUnknown;
      return ImportAny(
          layers_.objects().Inherited(context.function, context.self, std::string(tree.Name(id))));
    }
    default:
      break;
  }
  return Interpreter::Compute(frame, id);
}

// A long sum nests on its left, so it is walked without recursion.
ObjectId Tracer::Operators(const FramePointer& frame, NodeId id) {
  const Tree& tree = frame->code->tree();
  std::vector<NodeId> chain;
  for (; tree.Is(id, Kind::kBinOp); id = tree.First(id)) chain.push_back(id);
  ObjectId value = Evaluate(frame, id);
  for (const NodeId each : std::views::reverse(chain)) {
    value = Operator(value, Evaluate(frame, tree.Last(each)), {frame->code, each});
  }
  return value;
}

std::string Tracer::ArgumentText(ObjectId value, Ref written) {
  const Tree& tree = written.tree();
  const std::string literal = Literal(value);
  if (literal.empty() || tree.Is(ArgumentValue(tree, written.node), Kind::kConstant))
    return OneLine(tree, written.node);
  return tree.Is(written.node, Kind::kKeyword)
             ? std::string(tree.Name(written.node)) + "=" + literal
             : literal;
}

ObjectId Tracer::Operator(ObjectId left, ObjectId right, Ref site) {
  const Tree& tree = site.tree();
  const Variant variant = tree[site.node].variant;
  const auto is_sequence = [&](ObjectId id) {
    return std::ranges::any_of(Alternatives(id),
                               [&](ObjectId each) { return (*this)[each].IsSequence(); });
  };
  if (variant == Variant::kAdd && (is_sequence(left) || is_sequence(right))) {
    const SourceObject items = ItemsOf(left);
    return Arithmetic((*this)[left].IsSequence() ? left : List(items.items, true, Sort::kTuple),
                      variant, right);
  }
  if (variant >= Variant::kIs || (*this)[left].IsSequence() || TensorsIn({left, right}).empty()) {
    return variant >= Variant::kEq ? Compare(left, variant, right)
                                   : Arithmetic(left, variant, right);
  }
  Vertex vertex{.kind = VertexKind::kOperator, .op = Sign(variant)};
  if (TensorsIn({left}).empty())
    vertex.arguments = {ArgumentText(left, site.At(tree.First(site.node))), "…"};
  if (TensorsIn({right}).empty())
    vertex.arguments = {ArgumentText(right, site.At(tree.Last(site.node)))};
  return Operate(std::move(vertex), {left, right}, site);
}

ObjectId Tracer::Subscript(const FramePointer& frame, NodeId id) {
  const Tree& tree = frame->code->tree();
  const NodeId index = tree.Last(id);
  const ObjectId owner = Evaluate(frame, tree.First(id));
  const bool is_data =
      IsTensor(owner) ||
      (!Describe(owner).container && ((*this)[owner].sort == Sort::kForeign || owner == kUnknown));
  if (!is_data)
    return tree.Is(index, Kind::kSlice) ? Slice(frame, owner, index)
                                        : Index(owner, Evaluate(frame, index));
  const ObjectId item = Operate({.op = "getitem", .arguments = {OneLine(tree, index)}},
                                {owner, Evaluate(frame, index)}, {frame->code, id});
  if (IsTensor(item)) (*this)[item].open = true;
  return item;
}

ObjectId Tracer::CallAt(const FramePointer& frame, NodeId call) {
  const Tree& tree = frame->code->tree();
  const Ref site{frame->code, call};
  const NodeId written = Callee(tree, call);
  if (const auto slot = wrapped_.find(bodies_.at(frame->code));
      slot != wrapped_.end() && slot->second->inner == call) {
    return CallLayer(Import(slot->second->object, slot->second), ArgumentsOf(frame, call), {});
  }
  if (!tree.Is(written, Kind::kAttribute) ||
      (tree.Is(tree.First(written), Kind::kCall) &&
       DottedName(tree, tree.First(tree.First(written))) == "super")) {
    const ObjectId callee = Evaluate(frame, written);
    return Call(callee, ArgumentsOf(frame, call), site);
  }
  const std::string name(tree.Name(written));
  const ObjectId receiver = Evaluate(frame, tree.First(written));
  const Passed arguments = ArgumentsOf(frame, call);
  if (IsTensor(receiver) && name == "register_hook") {
    for (const Outlet outlet : (*this)[receiver].outlets) {
      builder_[outlet.vertex].hooks.push_back(
          OneLine(tree, tree.Last(call)) + (builder_.IsUsed(outlet.vertex) ? ", after a use" : ""));
    }
    return kUnknown;
  }
  const bool is_data =
      IsTensor(receiver) || receiver == kUnknown ||
      ((*this)[receiver].sort == Sort::kForeign && Describe(receiver).role == Role::kOther);
  if (is_data)
    return CallOperation({.kind = VertexKind::kCall, .op = "Tensor." + name}, receiver, arguments,
                         site);
  const ObjectId callee = Attribute(receiver, name);
  return Call(callee == kNoObject ? kUnknown : callee, arguments, site);
}

ObjectId Tracer::CallOperation(Vertex vertex, ObjectId receiver, const Passed& arguments,
                               Ref site) {
  const std::string_view name = library::LastPart(vertex.op);
  if (kFalseWhenEager.Contains(name)) return Boolean(false);
  if (operators::Spelled(name).Has(Trait::kDescribes)) return kUnknown;
  ObjectIds values = ValuesOf(arguments);
  if (Words{"checkpoint recompute"}.Contains(name) && !arguments.positional.empty() &&
      !IsTensor(values[0])) {
    return Call(values[0], {{arguments.positional.begin() + 1, arguments.positional.end()}}, site);
  }
  std::vector<NodeId> written;
  if (site.module != nullptr && site.tree().Is(site.node, Kind::kCall))
    written = Arguments(site.tree(), site.node).ToVector();
  for (size_t i = 0;
       i < written.size() && written.size() == values.size() && vertex.object == kNoObject; ++i) {
    if (TensorsIn({values[i]}).empty())
      vertex.arguments.push_back(ArgumentText(values[i], site.At(written[i])));
  }
  if (receiver != kNoObject && operators::Spelled(name).Has(Trait::kImitates)) values.clear();
  values.push_back(receiver);
  if (receiver != kNoObject && !IsTensor(receiver))
    vertex.op = OneLine(site.tree(), Callee(site.tree(), site.node));
  return Operate(std::move(vertex), values, site);
}

// A builtin, or a function of the standard library.
ObjectId Tracer::CallPython(ObjectId callee, const Passed& arguments, Ref site) {
  const std::string& dotted = (*this)[callee].text;
  const std::string_view name = library::LastPart(dotted);
  const ObjectId first = arguments.At(0);
  if (dotted == "functools.reduce" && (*this)[first].sort == Sort::kFunction) {
    ObjectId result = arguments.At(2);
    for (const ObjectId item : ItemsOf(arguments.At(1)).items) {
      result = result == kNoObject ? item : Call(first, {{result, item}}, site);
    }
    return result;
  }
  if (!Words{"builtins math functools collections"}.Contains(library::Package(dotted)) ||
      (Words{"sum max min abs pow float int bool any all reduce"}.Contains(name) &&
       !TensorsIn(ValuesOf(arguments)).empty())) {
    return CallOperation({.kind = VertexKind::kCall, .op = dotted}, kNoObject, arguments, site);
  }
  if (name == "isinstance") return IsOneOf(first, arguments.At(1));
  if (name == "hasattr" && IsTensor(first)) return kUnknown;
  if (name == "map" && arguments.positional.size() == 2) {
    SourceObject items = ItemsOf(arguments.At(1));
    for (ObjectId& item : items.items) item = Call(first, {{item}}, site);
    return List(items.items, items.open);
  }
  if (Words{"iter next sorted"}.Contains(name) && first != kNoObject) {
    return name == "next" ? AnyOf(ItemsOf(first).items) : List(ItemsOf(first).items, true);
  }
  return Interpreter::Call(callee, arguments, site);
}

ObjectId Tracer::IsOneOf(ObjectId value, ObjectId types) {
  const Sort sort = (*this)[value].sort;
  const bool is_layer = Describe(value).role >= Role::kLayer && !Describe(value).name.empty();
  if (!is_layer && (sort < Sort::kNone || sort > Sort::kDict ||
                    (sort == Sort::kDict && !(*this)[value].text.empty())))
    return kUnknown;
  std::optional<bool> any = false;
  for (const ObjectId type :
       (*this)[types].sort == Sort::kTuple ? (*this)[types].items : ObjectIds{types}) {
    const Description& description = Describe(type);
    std::optional<bool> is = is_layer ? std::nullopt : Truth(IsInstance(value, type));
    if (is_layer && description.role == Role::kClass) {
      is = IsInstanceOf(network_, (*this)[value].self, description.name);
    } else if (is_layer ? (*this)[type].sort == Sort::kLibrary
                        : description.name.starts_with(network_.package())) {
      is = false;
    }
    if (is == true) return Boolean(true);
    if (!is) any = is;
  }
  return Boolean(any);
}

}  // namespace irtool::network
