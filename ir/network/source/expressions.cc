// The value of an expression.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/source/interpreter.h"

namespace irtool::network {

ObjectId Interpreter::Evaluate(const FramePointer& frame, NodeId id) {
  constexpr int kMaxDepth = 400;
  if (id == kNoNode) return kUnknown;
  if (depth_ > kMaxDepth || --fuel_ < 0) {
    gave_up_ = true;
    return kUnknown;
  }
  ++depth_;
  const ObjectId value = Compute(frame, frame->code->tree().Unwrap(id));
  --depth_;
  return value == kNoObject ? kUnknown : value;
}

ObjectId Interpreter::Constant(const Tree& tree, NodeId id) {
  std::string text(tree.OriginText(id));
  switch (tree[id].variant) {
    case Variant::kNone:
      return New({.sort = Sort::kNone});
    case Variant::kTrue:
    case Variant::kFalse:
      return Boolean(tree[id].variant == Variant::kTrue);
    case Variant::kInt:
    case Variant::kFloat: {
      std::erase(text, '_');
      char* end = nullptr;
      const double value = std::strtod(text.c_str(), &end);
      const Sort sort = tree[id].variant == Variant::kInt ? Sort::kInt : Sort::kFloat;
      return *end == '\0' ? Number(value, sort) : kUnknown;
    }
    default: {
      const std::optional<std::string_view> literal = StringLiteral(tree, id);
      return literal ? String(std::string(*literal)) : kUnknown;
    }
  }
}

ObjectId Interpreter::Formatted(const FramePointer& frame, NodeId id) {
  const Tree& tree = frame->code->tree();
  std::string text;
  uint32_t position = tree[id].origin.begin + 2;
  const auto add_literal = [&](uint32_t end) {
    const std::string_view literal = tree.Text({position, end});
    text += literal;
    return literal.find_first_of("\\'\"{}") == std::string_view::npos;
  };
  for (const NodeId part : tree.Children(id)) {
    const NodeId value = tree.First(part);
    const std::optional<std::string> shown = TextOf(Evaluate(frame, value));
    const bool is_plain = tree.OriginText(part).size() == tree.OriginText(value).size() + 2;
    if (!add_literal(tree[part].origin.begin) || !shown || !is_plain) return kUnknown;
    text += *shown;
    position = tree[part].origin.end;
  }
  return add_literal(tree[id].origin.end - 1) ? String(text) : kUnknown;
}

ObjectId Interpreter::Display(const FramePointer& frame, NodeId id) {
  const Tree& tree = frame->code->tree();
  const Kind kind = tree[id].kind;
  const Sort sort =
      kind == Kind::kDict ? Sort::kDict : (kind == Kind::kTuple ? Sort::kTuple : Sort::kList);
  const ObjectId result = List({}, false, sort);
  ObjectId key = kNoObject;
  for (const NodeId child : tree.Children(id)) {
    const bool unpacks = tree.Is(child, Kind::kStarred);
    const ObjectId value = Evaluate(frame, unpacks ? tree.First(child) : child);
    if (tree[child].field == Field::kKey) {
      key = value;
    } else if (key != kNoObject) {
      SetItem(result, std::exchange(key, kNoObject), value);
    } else if (sort == Sort::kDict || unpacks) {
      CallMethod(result, unpacks ? "extend" : "update", {{value}});
    } else {
      Append(result, value);
    }
  }
  return result;
}

void Interpreter::Comprehend(const FramePointer& frame, NodeId clause, ObjectId result) {
  const Tree& tree = frame->code->tree();
  const SourceObject items = ItemsOf(Evaluate(frame, tree.Child(clause, Field::kIter)));
  const int doubt = doubt_;
  for (const ObjectId item : items.open ? ObjectIds{AnyOf(items.items)} : items.items) {
    doubt_ = doubt + (items.open ? 1 : 0);
    Assign(frame, tree.First(clause), item);
    bool passes = true;
    for (const NodeId test : tree.Children(clause)) {
      if (tree[test].field != Field::kTest || !passes) continue;
      const std::optional<bool> truth = Truth(Evaluate(frame, test));
      passes = truth != false;
      doubt_ += truth ? 0 : 1;
    }
    if (!passes || fuel_ < 0) continue;
    const NodeId first = tree.First(tree.Parent(clause));
    if (tree.Next(clause) != kNoNode) {
      Comprehend(frame, tree.Next(clause), result);
    } else if (tree[first].field == Field::kKey) {
      SetItem(result, Evaluate(frame, first), Evaluate(frame, tree.Next(first)));
    } else {
      Append(result, Evaluate(frame, first));
    }
  }
  doubt_ = doubt;
  (*this)[result].open |= fuel_ < 0;
}

// PyTorch keeps the children's keys, and MindSpore numbers them anew.
ObjectId Interpreter::SliceOfLayers(ObjectId whole, const ObjectIds& layers, Ref site) {
  SourceObject part{.sort = Sort::kInstance, .callee = (*this)[whole].callee, .sites = {site}};
  const bool keeps_keys = (*this)[Lineage(part.callee).back()].text.starts_with("torch.");
  for (const ObjectId layer : layers) {
    const std::string& key =
        std::ranges::find((*this)[whole].attributes, layer, &Objects::Child::second)->first;
    part.attributes.emplace_back(keeps_keys ? key : std::to_string(part.attributes.size()), layer);
  }
  return New(std::move(part));
}

ObjectId Interpreter::Slice(const FramePointer& frame, ObjectId owner, NodeId slice) {
  const Tree& tree = frame->code->tree();
  SourceObject list = ItemsOf(owner);
  const auto size = static_cast<double>(list.items.size());
  const auto bound = [&](Field field, double otherwise) {
    const NodeId given = tree.Child(slice, field);
    if (given == kNoNode) return otherwise;
    const SourceObject& thing = (*this)[Evaluate(frame, given)];
    list.open |= thing.sort != Sort::kInt;
    return std::clamp(thing.number + (thing.number < 0 ? size : 0), 0.0, size);
  };
  const auto begin = static_cast<ptrdiff_t>(bound(Field::kLower, 0));
  const auto end = static_cast<ptrdiff_t>(bound(Field::kUpper, size));
  const NodeId stepping = tree.Child(slice, Field::kStep);
  const SourceObject& step = (*this)[stepping == kNoNode ? Number(1) : Evaluate(frame, stepping)];
  const bool reverses = step.number == -1 && tree.First(slice) == stepping;
  if (list.open || step.sort != Sort::kInt || (step.number < 1 && !reverses))
    return List(list.items, true);
  ObjectIds items;
  for (ptrdiff_t i = begin; i < end; i += static_cast<ptrdiff_t>(std::abs(step.number)))
    items.push_back(list.items[static_cast<size_t>(i)]);
  if (reverses) std::ranges::reverse(items);
  const SourceObject& whole = (*this)[owner];
  if (whole.sort == Sort::kStr) {
    std::string text;
    for (const ObjectId item : items) text += (*this)[item].text;
    return String(text);
  }
  if (LibraryRole(owner) == Role::kSequential)
    return SliceOfLayers(owner, items, {frame->code, tree.Parent(slice)});
  return whole.IsArray()
             ? Array(items)
             : List(items, false, whole.sort == Sort::kTuple ? Sort::kTuple : Sort::kList);
}

Passed Interpreter::ArgumentsOf(const FramePointer& frame, NodeId call) {
  const Tree& tree = frame->code->tree();
  Passed arguments;
  for (const NodeId argument : irtool::Arguments(tree, call)) {
    const bool is_keyword = tree.Is(argument, Kind::kKeyword);
    const bool unpacks = IsUnpacking(tree, argument);
    const ObjectId value = Evaluate(frame, is_keyword || unpacks ? tree.First(argument) : argument);
    if (!unpacks) {
      if (is_keyword) arguments.keywords.emplace_back(tree.Name(argument), value);
      if (!is_keyword) arguments.positional.push_back(value);
      continue;
    }
    const SourceObject items = ItemsOf(value);
    arguments.open |= items.open && !(is_keyword && (*this)[value].has_no_other_keys);
    for (const ObjectId item : items.items) {
      if (!is_keyword) arguments.positional.push_back(item);
      if (is_keyword && TextOf(item))
        arguments.keywords.emplace_back(*TextOf(item), Index(value, item));
    }
    arguments.scattered |= items.open && !is_keyword;
  }
  return arguments;
}

// The tree has only the first operator of `a < b <= c`, so the text gives the others.
ObjectId Interpreter::CompareAll(const Tree& tree, NodeId id, const ObjectIds& operands) {
  if (operands.size() == 2) return Compare(operands[0], tree[id].variant, operands[1]);
  constexpr std::pair<std::string_view, Variant> kSigns[] = {{"==", Variant::kEq},
                                                             {"<=", Variant::kLtE},
                                                             {">=", Variant::kGtE},
                                                             {"<", Variant::kLt},
                                                             {">", Variant::kGt}};
  bool is_sure = true;
  NodeId left = tree.First(id);
  for (size_t i = 1; i < operands.size(); ++i, left = tree.Next(left)) {
    const Span gap{tree[left].origin.end, tree[tree.Next(left)].origin.begin};
    std::string between(gap.begin < gap.end && gap.begin >= tree[id].origin.begin &&
                                gap.end <= tree[id].origin.end
                            ? tree.Text(gap)
                            : "");
    std::erase(between, ' ');
    const auto* sign =
        std::ranges::find(kSigns, between, &std::pair<std::string_view, Variant>::first);
    const std::optional<bool> holds =
        sign == std::end(kSigns) ? std::nullopt
                                 : Truth(Compare(operands[i - 1], sign->second, operands[i]));
    if (holds == false) return Boolean(false);
    is_sure &= holds.has_value();
  }
  return is_sure ? Boolean(true) : kUnknown;
}

ObjectId Interpreter::Compute(const FramePointer& frame, NodeId id) {
  const Tree& tree = frame->code->tree();
  const Node& node = tree[id];
  switch (node.kind) {
    case Kind::kName:
      return Lookup(*frame, tree.Name(id));
    case Kind::kConstant:
      return Constant(tree, id);
    case Kind::kJoinedStr:
      return Formatted(frame, id);
    case Kind::kTuple:
    case Kind::kList:
    case Kind::kDict:
      return Display(frame, id);
    case Kind::kListComp:
    case Kind::kGeneratorExp:
    case Kind::kDictComp: {
      const bool is_dict = node.kind == Kind::kDictComp;
      const ObjectId result = List({}, false, is_dict ? Sort::kDict : Sort::kList);
      const auto inner = std::make_shared<Frame>(
          Frame{frame->code, frame->globals, frame, frame->function, frame->self});
      Comprehend(inner, tree.Next(is_dict ? tree.Next(node.first) : node.first), result);
      return result;
    }
    case Kind::kLambda:
      return Define({frame->code, id}, frame);
    case Kind::kAttribute:
      return Attribute(Evaluate(frame, node.first), std::string(tree.Name(id)));
    case Kind::kSubscript: {
      const ObjectId owner = Evaluate(frame, node.first);
      if (tree.Is(tree.Last(id), Kind::kSlice)) return Slice(frame, owner, tree.Last(id));
      return Index(owner, Evaluate(frame, tree.Last(id)));
    }
    case Kind::kCall: {
      const ObjectId callee = Evaluate(frame, node.first);
      const Passed arguments = ArgumentsOf(frame, id);
      if ((*this)[callee].text != "builtins.super")
        return Call(callee, arguments, {frame->code, id});
      const bool is_bare = arguments.positional.size() < 2;
      return New({.sort = Sort::kSuper,
                  .callee = is_bare ? (*this)[frame->function].callee : arguments.At(0),
                  .self = is_bare ? frame->self : arguments.At(1)});
    }
    case Kind::kBinOp: {
      const ObjectId left = Evaluate(frame, node.first);
      return Arithmetic(left, node.variant, Evaluate(frame, tree.Last(id)));
    }
    case Kind::kUnaryOp:
      return Unary(node.variant, Evaluate(frame, node.first));
    case Kind::kCompare: {
      ObjectIds operands;
      for (const NodeId child : tree.Children(id)) operands.push_back(Evaluate(frame, child));
      return CompareAll(tree, id, operands);
    }
    case Kind::kBoolOp: {
      ObjectId result = kNoObject;
      for (const NodeId child : tree.Children(id)) {
        const ObjectId value = Evaluate(frame, child);
        const std::optional<bool> truth = Truth(value);
        const bool ends = truth == (node.variant == Variant::kOr) || tree.Next(child) == kNoNode;
        if (ends || !truth) result = Join(result, value);
        if (ends) break;
      }
      return result;
    }
    case Kind::kIfExp: {
      const std::optional<bool> truth = Truth(Evaluate(frame, tree.Next(node.first)));
      const ObjectId first = truth != false ? Evaluate(frame, node.first) : kNoObject;
      return truth == true ? first : Join(first, Evaluate(frame, tree.Last(id)));
    }
    default:
      return kUnknown;
  }
}

}  // namespace irtool::network
