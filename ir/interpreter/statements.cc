// Blocks, simple statements and `if`.
#include <algorithm>

#include "ir/flow/names.h"
#include "ir/flow/syntax.h"
#include "ir/interpreter/language.h"

namespace irtool::interpreter {
namespace {

// Of nested calls, blocks and expressions. The C++ stack has room for this many.
constexpr int kDeepestBlock = 900;

bool IsYield(const Tree& tree, NodeId id) {
  return tree.Is(id, Kind::kYield) || tree.Is(id, Kind::kYieldFrom);
}

// In an arm of `if x is None`, that much more is known of `x`.
void Narrow(Machine& m, Frame& frame, NodeId test, bool holds) {
  const Tree& tree = frame.tree();
  test = tree.Unwrap(test);
  const Variant sign = tree[test].variant;
  if (tree.Is(test, Kind::kBoolOp) && holds == (sign == Variant::kAnd)) {
    for (const NodeId part : tree.Children(test)) {
      if (!tree.Is(tree.Unwrap(part), Kind::kBoolOp)) Narrow(m, frame, part, holds);
    }
  }
  if (!tree.Is(test, Kind::kCompare) || (sign != Variant::kIs && sign != Variant::kIsNot) ||
      !tree.Is(tree.First(test), Kind::kName) ||
      !IsLiteral(tree, tree.Next(tree.First(test)), Variant::kNone))
    return;
  const Name name = m.NameOf(frame, tree.First(test));
  const Datum value = frame.variables->table().Get(name);
  if (!value.is_vague()) return;
  Data kept;
  for (Datum each : holds == (sign == Variant::kIs) ? Data() : Alternatives(value)) {
    if (each.Is(Type::kUnknown) && (each->sorts & sort::kNone) != 0 && each->outside == 0) {
      const Datum wide =
          std::exchange(each, m.heap.Unknown(each->sorts & ~sort::kNone, each->site));
      each->contents = wide->contents;
    }
    if (!each.Is(Type::kNone)) kept.push_back(each);
  }
  m.heap.Write(frame.variables).table.Set(name, kept.empty() ? None() : AnyOf(m.heap, kept));
}

Outcome RunIf(Machine& m, Frame& frame, NodeId test) {
  const Tree& tree = frame.tree();
  if (test == kNoNode || tree.Is(test, Kind::kBlock)) return RunBlock(m, frame, test);
  const NodeId body = tree.Next(test);
  const Scoped deeper(m.depth, m.depth + 1);
  if (m.depth > kDeepestBlock) {
    GiveUp(m, frame, tree.Parent(test));
    NoteProblem(m, frame.At(test), "the code is too deeply nested");
    return {};
  }
  return Branch(
      m, frame, tree.Parent(test), test, [&] { return RunBlock(m, frame, body); },
      [&] { return RunIf(m, frame, tree.Next(body)); });
}

void Unpack(Machine& m, Frame& frame, NodeId targets, Datum value) {
  const Tree& tree = frame.tree();
  const std::vector<NodeId> parts = tree.Children(targets).ToVector();
  const auto is_starred = [&](NodeId part) { return tree.Is(part, Kind::kStarred); };
  const auto star = static_cast<size_t>(std::ranges::find_if(parts, is_starred) - parts.begin());
  const bool has_star = star < parts.size();
  if (value.Is(Type::kUnknown) && !has_star && !Length(m, value).is_whole()) {
    for (size_t i = 0; i < parts.size(); ++i) {
      Assign(m, frame, parts[i],
             Operate(m, {.form = Operation::Form::kElement,
                         .subject = value,
                         .position = static_cast<int>(i)}));
    }
    return;
  }
  const Items items = Collect(m, value);
  const std::span all(items.values);
  if (items.is_exact() && (has_star ? all.size() + 1 < parts.size() : all.size() != parts.size()))
    Raise(m, "ValueError", "the number of values to unpack differs");
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto unsure = all.subspan(std::min(star, items.SureCount()));
    Datum part;
    if (i == star) {
      const auto rest = items.is_exact() ? all.subspan(i, all.size() + 1 - parts.size()) : unsure;
      part =
          m.Sequence(Type::kList, {{rest.begin(), rest.end()}, items.is_exact() ? Items::kAll : 0});
    } else if (items.is_exact() || (i < star && i < items.SureCount())) {
      part = all[i < star ? i : all.size() - (parts.size() - i)];
    } else {
      part = unsure.empty() ? m.Unknown(sort::kLost) : AnyOf(m.heap, unsure);
    }
    Assign(m, frame, i == star ? tree.First(parts[i]) : parts[i], part);
  }
}

void Augment(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  const NodeId target = tree.Unwrap(tree.First(statement));
  const auto combine = [&](Datum old) {
    const Datum operand = Evaluate(m, frame, tree.Last(statement));
    SetSite(m, frame, statement);
    return Binary(m, old, tree[statement].variant, operand, /*is_in_place=*/true);
  };
  if (tree.Is(target, Kind::kName))
    return Assign(m, frame, target, combine(Evaluate(m, frame, target)));
  const Datum owner = Evaluate(m, frame, tree.First(target));
  if (tree.Is(target, Kind::kAttribute)) {
    const Name name = m.NameOf(frame, target);
    return SetAttribute(m, owner, name, combine(GetAttribute(m, owner, name)));
  }
  const Datum key = Evaluate(m, frame, tree.Last(target));
  SetSite(m, frame, target);
  SetItem(m, owner, key, combine(GetItem(m, owner, key)));
}

void Annotate(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  if (frame.kind != Frame::Kind::kClass || !tree.Is(tree.First(statement), Kind::kName)) return;
  const Name name = m.Intern("__annotations__");
  if (!frame.variables->table().Get(name).Is(Type::kDict))
    Store(m, frame, name, m.New(Type::kDict));
  m.heap.Write(frame.variables->table().Get(name).object())
      .table.Set(m.NameOf(frame, tree.First(statement)),
                 Defer(m, frame, tree.Child(statement, Field::kAnnotation)));
}

Outcome RunRaise(Machine& m, Frame& frame, NodeId statement) {
  const NodeId value = frame.tree().First(statement);
  if (value == kNoNode) {
    return {Exit::kRaise, m.paths.handled.empty() ? NewError(m, "RuntimeError", "nothing to raise")
                                                  : m.paths.handled.back()};
  }
  // Nothing would see the exception, so its message need not be worked out.
  if (m.doubt() > 0 && m.paths.catchers.empty()) return {Exit::kRaise, m.Unknown(sort::kLost)};
  const Datum raised = Evaluate(m, frame, value);
  return {Exit::kRaise, raised.Is(Type::kClass) ? Call(m, raised, {}) : raised};
}

Outcome RunAssert(Machine& m, Frame& frame, NodeId statement) {
  const std::optional<bool> holds = Truth(m, Evaluate(m, frame, frame.tree().First(statement)));
  if (holds == true || (!holds && m.paths.catchers.empty())) return {};
  const Outcome failure{Exit::kRaise, NewError(m, "AssertionError", "")};
  if (holds == false) return failure;
  Wait(m, failure);
  return {};
}

// One that has a value: an expression, an assignment or a `return`.
Outcome RunWithValue(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  const NodeId written = tree.Unwrap(tree.Child(statement, Field::kValue));
  Outcome outcome;
  if (written != kNoNode) outcome.value = Evaluate(m, frame, written);
  if (tree.Is(statement, Kind::kReturn)) {
    if (m.observer != nullptr) m.observer->Return(frame, frame.At(statement), outcome.value);
    return {Exit::kReturn, outcome.value};
  }
  for (const NodeId target : tree.Children(written != kNoNode ? statement : kNoNode)) {
    if (tree[target].field == Field::kTarget) Assign(m, frame, target, outcome.value);
  }
  return {};
}

// The one `yield` of a simple statement, if nothing that has an effect comes before it.
NodeId LeadingYield(const Tree& tree, NodeId statement) {
  const NodeId value =
      IsCompound(tree[statement].kind) ? kNoNode : tree.Child(statement, Field::kValue);
  const std::vector<NodeId> nodes =
      value != kNoNode ? tree.Subtree(value).ToVector() : std::vector<NodeId>();
  const auto is_yield = [&](NodeId id) { return IsYield(tree, id); };
  if (std::ranges::count_if(nodes, is_yield) != 1) return kNoNode;
  const auto yield = std::ranges::find_if(nodes, is_yield);
  const auto can_follow = [&](NodeId id) {
    const Kind kind = tree[id].kind;
    if (!tree.Contains(id, *yield))
      return kind == Kind::kName || kind == Kind::kConstant || kind == Kind::kAttribute;
    return kind != Kind::kIfExp && kind != Kind::kLambda && !IsComprehension(kind) &&
           (kind != Kind::kBoolOp || tree.Contains(tree.First(id), *yield));
  };
  return std::all_of(nodes.begin(), yield, can_follow) ? *yield : kNoNode;
}

// A generator can wait only between statements, so such a `yield` runs first.
Outcome ExecuteInGenerator(Machine& m, Frame& frame, NodeId statement) {
  const NodeId yield = LeadingYield(frame.tree(), statement);
  const Outcome outcome =
      yield != kNoNode ? Yield(m, frame, yield, /*may_wait=*/true) : Outcome{Exit::kNone, {}};
  if (outcome.exit != Exit::kNone) return outcome;
  const Scoped received(frame.received, outcome.value);
  return Execute(m, frame, statement);
}

// The program would stop here. What follows still tells more than nothing would.
Outcome Recover(Machine& m, Frame& frame, NodeId statement, Datum exception) {
  Problem problem{frame.At(statement),
                  exception ? "it raises " + DescribeError(m, exception) : "a loop does not end"};
  // What the code itself refuses, or cannot unpack, is the fault of the input.
  problem.is_certain = m.shapes.has_input && m.observer != nullptr && m.problems.empty() &&
                       exception &&
                       (frame.tree().Is(statement, Kind::kRaise) ||
                        IsInstance(m, exception, Builtin(m, "AssertionError")) == true ||
                        IsInstance(m, exception, Builtin(m, "ValueError")) == true);
  NoteProblem(m, std::move(problem));
  SetSite(m, frame, statement);
  const Datum lost = GiveUp(m, frame, statement);
  const Kind kind = frame.tree()[statement].kind;
  const bool ends =
      frame.kind == Frame::Kind::kFunction && (kind == Kind::kRaise || kind == Kind::kReturn);
  return ends ? Outcome{Exit::kReturn, lost} : Outcome();
}

}  // namespace

Datum GiveUp(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  std::vector<Name> bound;
  Data read;
  for (NodeId id = statement; id != kNoNode;) {
    const bool is_definition = tree.Is(id, Kind::kFunctionDef) || tree.Is(id, Kind::kClassDef);
    if (is_definition || (tree.Is(id, Kind::kName) && IsBinding(tree[id]))) {
      bound.push_back(m.NameOf(frame, id));
    } else if (tree.Is(id, Kind::kName)) {
      if (const Datum value = frame.variables->table().Get(m.NameOf(frame, id)))
        read.push_back(value);
    }
    id = is_definition || tree.First(id) == kNoNode ? tree.SkipSubtree(id, statement)
                                                    : tree.First(id);
  }
  const Datum result = Operate(m, {Operation::Form::kCall, Lose(m, {}), {}, Passing(read)});
  for (const Name name : bound) Store(m, frame, name, result);
  return result;
}

Outcome Branch(Machine& m, Frame& frame, NodeId place, NodeId test,
               const std::function<Outcome()>& yes, const std::function<Outcome()>& no) {
  const Datum value = Evaluate(m, frame, test);
  const std::optional<bool> truth = Truth(m, value);
  if (truth && (m.observer == nullptr || !m.observer->LeavesOpen(frame, test)))
    return *truth ? yes() : no();
  const auto arm = [&](bool holds) {
    return [&, holds] {
      Narrow(m, frame, test, holds);
      return holds ? yes() : no();
    };
  };
  return Fork(m, frame.unit->is_stand_in ? Ref() : frame.At(place), value,
              {{frame.At(test), arm(true)}, {{}, arm(false)}});
}

void Assign(Machine& m, Frame& frame, NodeId target, Datum value) {
  const Tree& tree = frame.tree();
  target = tree.Unwrap(target);
  const Kind kind = tree[target].kind;
  if (kind == Kind::kName) {
    const Name name = m.NameOf(frame, target);
    if (!value) Load(m, frame, name);
    if (Flows(value) && !frame.unit->is_stand_in) value->name = name;
    return Store(m, frame, name, value);
  }
  if (kind == Kind::kTuple || kind == Kind::kList) {
    for (const NodeId part : tree.Children(value ? kNoNode : target)) Assign(m, frame, part, {});
    if (!value) return;
    ForEachAlternative(m, value, [&](Datum each) {
      Unpack(m, frame, target, each);
      return None();
    });
    return;
  }
  const Datum owner = Evaluate(m, frame, tree.First(target));
  const Datum key =
      kind == Kind::kAttribute ? m.NameOf(frame, target) : Evaluate(m, frame, tree.Last(target));
  SetSite(m, frame, tree.StatementOf(target));
  (kind == Kind::kAttribute ? SetAttribute : SetItem)(m, owner, key, value);
}

Outcome Execute(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  const Node& node = tree[statement];
  ++m.steps;
  if (m.doubt() == 0) m.paths.sure_until = m.steps;
  switch (node.kind) {
    case Kind::kAnnAssign:
      Annotate(m, frame, statement);
      return RunWithValue(m, frame, statement);
    case Kind::kExpr:
      if (tree.Is(node.first, Kind::kConstant)) return {};
      [[fallthrough]];
    case Kind::kAssign:
    case Kind::kReturn:
      return RunWithValue(m, frame, statement);
    case Kind::kAugAssign:
      Augment(m, frame, statement);
      return {};
    case Kind::kIf:
      for (const NodeId block : tree.Children(frame.resumes != kNoNode ? statement : kNoNode)) {
        if (tree.Contains(block, frame.resumes)) return RunBlock(m, frame, block);
      }
      return RunIf(m, frame, node.first);
    case Kind::kFor:
      return RunFor(m, frame, statement);
    case Kind::kWhile:
      return RunWhile(m, frame, statement);
    case Kind::kWith:
      return RunWith(m, frame, node.first);
    case Kind::kTry:
      return RunTry(m, frame, statement);
    case Kind::kMatch:
      return RunMatch(m, frame, statement);
    case Kind::kRaise:
      return RunRaise(m, frame, statement);
    case Kind::kAssert:
      return RunAssert(m, frame, statement);
    case Kind::kDelete:
      for (const NodeId target : tree.Children(statement)) Assign(m, frame, target, {});
      return {};
    case Kind::kFunctionDef:
    case Kind::kClassDef:
      Store(m, frame, m.NameOf(frame, statement), Evaluate(m, frame, statement));
      return {};
    case Kind::kImport:
    case Kind::kImportFrom:
      RunImport(m, frame, statement);
      return {};
    case Kind::kGlobal:
    case Kind::kNonlocal:
      for (const NodeId name : tree.Children(statement))
        (node.kind == Kind::kGlobal ? frame.globals : frame.nonlocals)
            .push_back(m.NameOf(frame, name));
      return {};
    case Kind::kBreak:
    case Kind::kContinue:
      if (m.observer != nullptr && !frame.unit->is_stand_in) m.observer->Jump(frame.At(statement));
      return {node.kind == Kind::kBreak ? Exit::kBreak : Exit::kContinue};
    case Kind::kPass:
      return {};
    default:
      GiveUp(m, frame, statement);
      return {};
  }
}

Outcome RunBlock(Machine& m, Frame& frame, NodeId block) {
  const Tree& tree = frame.tree();
  const Scoped deeper(m.depth, m.depth + 1);
  for (const NodeId statement : tree.Children(block)) {
    if (frame.resumes != kNoNode && !tree.Contains(statement, frame.resumes)) continue;
    if (frame.kind == Frame::Kind::kModule && PutsOff(m, frame, statement)) continue;
    Outcome outcome = Guarded([&] {
      return (frame.generator != nullptr ? ExecuteInGenerator : Execute)(m, frame, statement);
    });
    if (outcome.exit == Exit::kRaise && !frame.unit->is_stand_in && IsFatal(m))
      outcome = Recover(m, frame, statement, outcome.value);
    if (outcome.exit != Exit::kNone) return outcome;
  }
  return {};
}

}  // namespace irtool::interpreter
