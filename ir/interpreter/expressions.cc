// The value of an expression.
#include <algorithm>
#include <ranges>

#include "ir/flow/syntax.h"
#include "ir/interpreter/language.h"

namespace irtool::interpreter {
namespace {

constexpr int kDeepestExpression = 1100;

Datum Display(Machine& m, Frame& frame, NodeId id) {
  const Tree& tree = frame.tree();
  Items items;
  for (const NodeId child : tree.Children(id)) {
    if (tree.Is(child, Kind::kStarred)) {
      items.Extend(Collect(m, Evaluate(m, frame, tree.First(child))));
    } else {
      items.values.push_back(Evaluate(m, frame, child));
    }
  }
  SetSite(m, frame, id);
  const Datum made =
      m.Sequence(tree.Is(id, Kind::kTuple) ? Type::kTuple : Type::kList, std::move(items));
  return tree.Is(id, Kind::kSet) ? Instantiate(m, m.ClassOf(Type::kSet), Passing({made})) : made;
}

Datum DictDisplay(Machine& m, Frame& frame, NodeId id) {
  SetSite(m, frame, id);
  const Datum dict = m.New(Type::kDict);
  Datum key;
  for (const NodeId child : frame.tree().Children(id)) {
    const Datum value = Evaluate(m, frame, child);
    if (frame.tree()[child].field == Field::kKey) {
      key = value;
    } else if (key) {
      SetOwnItem(m, dict, std::exchange(key, {}), value);
    } else {
      Update(m, dict, value);
    }
  }
  return dict;
}

// A long sum nests on its left, so it is walked without recursion.
Datum Operators(Machine& m, Frame& frame, NodeId id) {
  const Tree& tree = frame.tree();
  NodeId leftmost = id;
  while (tree.Is(leftmost, Kind::kBinOp)) leftmost = tree.First(leftmost);
  Datum value = Evaluate(m, frame, leftmost);
  for (NodeId each = leftmost; each != id;) {
    each = tree.Parent(each);
    const Datum right = Evaluate(m, frame, tree.Last(each));
    SetSite(m, frame, each);
    value = Binary(m, value, tree[each].variant, right);
  }
  return value;
}

// `left and ...` or `left or ...`, where `rest` gives what follows.
Datum ShortCircuit(Machine& m, Datum left, bool ends_if, const std::function<Datum()>& rest) {
  const std::optional<bool> truth = Truth(m, left);
  if (truth) return *truth == ends_if ? left : rest();
  const auto end = [&] {
    Data kept = Alternatives(left);
    std::erase_if(kept, [&](Datum each) { return Truth(m, each) == !ends_if; });
    const bool is_flag = SortsOf(left) == sort::kBool && !Flows(left);
    return Outcome{Exit::kNone, is_flag || kept.empty() ? Bool(ends_if) : AnyOf(m.heap, kept)};
  };
  return ValueOf(Fork(m, {}, {}, {{{}, end}, {{}, [&] { return Outcome{Exit::kNone, rest()}; }}}));
}

Datum Logic(Machine& m, Frame& frame, NodeId operand) {
  const Tree& tree = frame.tree();
  const bool ends_if = tree[tree.Parent(operand)].variant == Variant::kOr;
  const Scoped deeper(m.depth, m.depth + 1);
  const Datum value = Evaluate(m, frame, operand);
  if (tree.Next(operand) == kNoNode || m.depth > kDeepestExpression) return value;
  return ShortCircuit(m, value, ends_if, [&] { return Logic(m, frame, tree.Next(operand)); });
}

// The tree has only the first operator of `a < b <= c`, so the text gives the others.
Variant SignBefore(const Tree& tree, NodeId operand) {
  constexpr std::pair<std::string_view, Variant> kSigns[] = {
      {"==", Variant::kEq},       {"!=", Variant::kNotEq}, {"<=", Variant::kLtE},
      {">=", Variant::kGtE},      {"<", Variant::kLt},     {">", Variant::kGt},
      {"isnot", Variant::kIsNot}, {"is", Variant::kIs},    {"in", Variant::kIn},
      {"notin", Variant::kNotIn}};
  const Span whole = tree[tree.Parent(operand)].origin;
  const Span gap{tree[tree.Previous(operand)].origin.end, tree[operand].origin.begin};
  if (gap.begin > gap.end || gap.begin < whole.begin || gap.end > whole.end) return Variant::kPlain;
  std::string between(tree.Text(gap));
  std::erase_if(between, [](char c) { return c <= ' ' || c == '\\'; });
  const auto* sign =
      std::ranges::find(kSigns, between, &std::pair<std::string_view, Variant>::first);
  return sign != std::end(kSigns) ? sign->second : Variant::kPlain;
}

Datum Comparisons(Machine& m, Frame& frame, Datum left, Variant sign, NodeId operand) {
  const Tree& tree = frame.tree();
  const Scoped deeper(m.depth, m.depth + 1);
  const Datum right = Evaluate(m, frame, operand);
  SetSite(m, frame, tree.Parent(operand));
  if (sign == Variant::kPlain || m.depth > kDeepestExpression) return m.Unknown(sort::kBool);
  const Datum holds = Binary(m, left, sign, right);
  const NodeId next = tree.Next(operand);
  if (next == kNoNode) return holds;
  return ShortCircuit(m, holds, false,
                      [&] { return Comparisons(m, frame, right, SignBefore(tree, next), next); });
}

Datum Slice(Machine& m, Frame& frame, NodeId id) {
  Data bounds;
  for (const Field field : {Field::kLower, Field::kUpper, Field::kStep}) {
    const NodeId bound = frame.tree().Child(id, field);
    bounds.push_back(bound != kNoNode ? Evaluate(m, frame, bound) : None());
  }
  const Datum slice = m.Tuple(std::move(bounds));
  slice->cls = Builtin(m, "slice").object();
  return slice;
}

Datum CallAt(Machine& m, Frame& frame, NodeId call) {
  const Tree& tree = frame.tree();
  const NodeId written = Callee(tree, call);
  Datum receiver;
  Datum callee;
  if (tree.Is(written, Kind::kAttribute)) {
    receiver = Evaluate(m, frame, tree.First(written));
    SetSite(m, frame, written);
    if (!receiver.is_vague()) callee = GetAttribute(m, receiver, m.NameOf(frame, written));
  } else {
    callee = Evaluate(m, frame, written);
  }
  Arguments arguments = EvaluateArguments(m, frame, tree.Next(tree.First(call)));
  SetSite(m, frame, call);
  const Scoped running(m.running, &frame);
  return callee ? Call(m, callee, std::move(arguments))
                : CallMethod(m, receiver, m.NameOf(frame, written), std::move(arguments));
}

void AddKeywords(Machine& m, Arguments& arguments, Datum mapping) {
  Datum dict = mapping;
  if (!mapping.Is(Type::kDict) || mapping->cls != m.ClassOf(Type::kDict))
    Update(m, dict = m.New(Type::kDict), mapping);
  for (const Entry& entry : dict->table().entries()) {
    const Datum key = Plain(entry.key);
    arguments.has_other_keywords |= !key.Is(Type::kStr);
    if (key.Is(Type::kStr)) arguments.keywords.emplace_back(key.name(), Force(m, entry.value));
  }
}

Datum Compute(Machine& m, Frame& frame, NodeId id) {
  const Tree& tree = frame.tree();
  const Node& node = tree[id];
  switch (node.kind) {
    case Kind::kName: {
      const Name name = m.NameOf(frame, id);
      const Datum value = Load(m, frame, name);
      if (Flows(value) && !frame.unit->is_stand_in) value->name = name;
      return value;
    }
    case Kind::kConstant:
      return Constant(m, frame, id);
    case Kind::kJoinedStr:
      return JoinedString(m, frame, id);
    case Kind::kTuple:
    case Kind::kList:
    case Kind::kSet:
      return Display(m, frame, id);
    case Kind::kDict:
      return DictDisplay(m, frame, id);
    case Kind::kListComp:
    case Kind::kSetComp:
    case Kind::kDictComp:
    case Kind::kGeneratorExp:
      return Comprehend(m, frame, id);
    case Kind::kLambda:
      return NewFunction(m, frame, id);
    case Kind::kFunctionDef:
      return Decorate(m, frame, id, [&] { return NewFunction(m, frame, id); });
    case Kind::kClassDef:
      return Decorate(m, frame, id, [&] { return DefineClass(m, frame, id); });
    case Kind::kAlias:
      return ImportedBy(m, frame, id);
    case Kind::kAttribute: {
      const Datum owner = Evaluate(m, frame, node.first);
      SetSite(m, frame, id);
      return GetAttribute(m, owner, m.NameOf(frame, id));
    }
    case Kind::kSubscript: {
      const Datum owner = Evaluate(m, frame, node.first);
      const Datum key = Evaluate(m, frame, tree.Last(id));
      SetSite(m, frame, id);
      return GetItem(m, owner, key);
    }
    case Kind::kSlice:
      return Slice(m, frame, id);
    case Kind::kCall:
      return CallAt(m, frame, id);
    case Kind::kBinOp:
      return Operators(m, frame, id);
    case Kind::kUnaryOp: {
      const Datum operand = Evaluate(m, frame, node.first);
      SetSite(m, frame, id);
      return Unary(m, node.variant, operand);
    }
    case Kind::kCompare:
      return Comparisons(m, frame, Evaluate(m, frame, node.first), node.variant,
                         tree.Next(node.first));
    case Kind::kBoolOp:
      return Logic(m, frame, node.first);
    case Kind::kIfExp: {
      const auto arm = [&](NodeId value) {
        return [&, value] { return Outcome{Exit::kNone, Evaluate(m, frame, value)}; };
      };
      return ValueOf(
          Branch(m, frame, id, tree.Next(node.first), arm(node.first), arm(tree.Last(id))));
    }
    case Kind::kNamedExpr: {
      const Datum value = Evaluate(m, frame, tree.Last(id));
      Frame* home = &frame;
      while (home->kind == Frame::Kind::kComprehension) home = home->outer;
      Store(m, *home, m.NameOf(frame, node.first), value);
      return value;
    }
    case Kind::kYield:
    case Kind::kYieldFrom:
      return frame.received ? frame.received : ValueOf(Yield(m, frame, id, /*may_wait=*/false));
    default: {
      Data parts;
      for (const NodeId child : tree.Children(id)) parts.push_back(Evaluate(m, frame, child));
      SetSite(m, frame, id);
      return Lose(m, parts);
    }
  }
}

}  // namespace

void SetSite(Machine& m, const Frame& frame, NodeId id) {
  if (!frame.unit->is_stand_in) m.site = frame.At(id);
}

Datum Evaluate(Machine& m, Frame& frame, NodeId expression) {
  ++m.steps;
  if (m.doubt() == 0) m.paths.sure_until = m.steps;
  const Scoped deeper(m.depth, m.depth + 1);
  if (m.depth <= kDeepestExpression) return Compute(m, frame, frame.tree().Unwrap(expression));
  SetSite(m, frame, expression);
  NoteProblem(m, m.site, "the code is too deeply nested");
  return Lose(m, {});
}

Arguments EvaluateArguments(Machine& m, Frame& frame, NodeId first) {
  const Tree& tree = frame.tree();
  Arguments arguments;
  for (NodeId id = first; id != kNoNode && !tree.Is(id, Kind::kBlock); id = tree.Next(id)) {
    const bool is_keyword = tree.Is(id, Kind::kKeyword);
    const bool unpacks = IsUnpacking(tree, id);
    const Datum value = Evaluate(m, frame, is_keyword || unpacks ? tree.First(id) : id);
    if (!is_keyword) {
      if (unpacks) arguments.positional.Extend(Collect(m, value));
      if (!unpacks) arguments.positional.values.push_back(value);
    } else if (unpacks) {
      AddKeywords(m, arguments, value);
    } else {
      arguments.keywords.emplace_back(m.Intern(tree.Name(id)), value);
    }
  }
  return arguments;
}

}  // namespace irtool::interpreter
