// Exceptions, `try` and `with`.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/interpreter/language.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

bool Resumes(const Frame& frame, NodeId within) {
  return frame.resumes != kNoNode && within != kNoNode &&
         frame.tree().Contains(within, frame.resumes);
}

// Runs code whose exceptions something looks at.
Outcome Watched(Machine& m, Frame& frame, const std::function<Outcome()>& run,
                bool expects_operators = false) {
  const size_t first = m.paths.waiting.size();
  m.paths.catchers.push_back({frame.unit->is_stand_in ? nullptr : &frame, expects_operators});
  const Outcome outcome = Guarded(run);
  m.paths.catchers.pop_back();
  if (outcome.exit == Exit::kYield) m.paths.waiting.resize(first);
  return outcome;
}

Outcome RunHandler(Machine& m, Frame& frame, NodeId handler, Datum exception) {
  const NodeId target = frame.tree().Child(handler, Field::kTarget);
  if (target != kNoNode && frame.resumes == kNoNode) Assign(m, frame, target, exception);
  m.paths.handled.push_back(exception);
  const Outcome outcome = Guarded([&] { return RunBlock(m, frame, frame.tree().Last(handler)); });
  m.paths.handled.pop_back();
  if (target != kNoNode && outcome.exit != Exit::kYield)
    Store(m, frame, m.NameOf(frame, target), {});
  return outcome;
}

Outcome Handle(Machine& m, Frame& frame, NodeId handler, Datum exception, bool is_drawn) {
  const Tree& tree = frame.tree();
  std::optional<bool> matches = false;
  for (; tree.Is(handler, Kind::kExceptHandler); handler = tree.Next(handler)) {
    const NodeId type = tree.Child(handler, Field::kTest);
    matches = type == kNoNode ? true : IsInstance(m, exception, Evaluate(m, frame, type));
    if (matches != false) break;
  }
  if (matches == false) return {Exit::kRaise, exception};
  const auto handle = [&] {
    if (is_drawn) m.observer->BeginArm(frame.At(handler));
    const Outcome outcome = RunHandler(m, frame, handler, exception);
    if (is_drawn) m.observer->EndArm(outcome.exit == Exit::kRaise);
    return outcome;
  };
  if (matches == true) return handle();
  const size_t first = m.paths.waiting.size();
  // Both ways are arms of the `try` itself, and need no branch of their own.
  Wait(m, {Exit::kRaise, exception});
  return ForEachWay(m, first, {}, [&](Outcome way) {
    return way.exit == Exit::kNone ? handle()
                                   : Handle(m, frame, tree.Next(handler), exception, is_drawn);
  });
}

bool ExpectsOperators(const Tree& tree, NodeId handler) {
  const NodeId type = tree.Child(handler, Field::kTest);
  const auto is_wide = [&](NodeId id) {
    return Words{"BaseException Exception RuntimeError OutOfMemoryError"}.Contains(tree.Name(id));
  };
  return tree.Is(handler, Kind::kExceptHandler) &&
         (type == kNoNode || std::ranges::any_of(tree.Subtree(type).ToVector(), is_wide));
}

Outcome RunHandled(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  const NodeId body = tree.First(statement);
  const NodeId otherwise = tree.Child(statement, Field::kElse);
  if (!tree.Is(tree.Next(body), Kind::kExceptHandler)) return RunBlock(m, frame, body);
  if (Resumes(frame, otherwise)) return RunBlock(m, frame, otherwise);
  for (const NodeId handler : tree.SiblingsAfter(body)) {
    if (Resumes(frame, handler)) return RunHandler(m, frame, handler, m.Unknown(sort::kLost));
  }
  if (tree[tree.Next(body)].variant == Variant::kStar || tree[statement].variant == Variant::kStar)
    NoteProblem(m, frame.At(statement), "`except*` is not followed");
  const bool is_drawn = m.observer != nullptr && !frame.unit->is_stand_in;
  if (is_drawn) m.observer->BeginBranch(frame.At(statement), {});
  if (is_drawn) m.observer->BeginArm(frame.At(statement));
  const size_t first = m.paths.waiting.size();
  Outcome outcome = Watched(
      m, frame, [&] { return RunBlock(m, frame, body); },
      std::ranges::any_of(tree.SiblingsAfter(body).ToVector(),
                          [&](NodeId id) { return ExpectsOperators(tree, id); }));
  const auto raises = [](const Way& way) { return way.outcome.exit == Exit::kRaise; };
  const bool may_raise = std::ranges::any_of(std::span(m.paths.waiting).subspan(first), raises);
  if (outcome.exit == Exit::kNone && otherwise != kNoNode) outcome.exit = Exit::kEnded;
  if (is_drawn) m.observer->EndArm(false);
  const auto step = [&](Outcome way) {
    if (way.exit == Exit::kEnded) return RunBlock(m, frame, otherwise);
    return way.exit == Exit::kRaise && way.value
               ? Handle(m, frame, tree.Next(body), way.value, is_drawn)
               : way;
  };
  outcome =
      may_raise ? ForEachWay(m, first, outcome, step) : Guarded([&] { return step(outcome); });
  if (is_drawn) m.observer->EndBranch(!may_raise);
  return outcome;
}

// As `contextlib.suppress(RuntimeError)` does.
bool SuppressesOperators(Machine& m, Datum exit) {
  const Datum manager = exit.Is(Type::kMethod) ? exit->items()[1] : Datum();
  if (!manager.Is(Type::kInstance) || !manager->cls->is_stand_in ||
      *manager->cls->name != "suppress")
    return false;
  return IsInstance(m, NewError(m, "RuntimeError", ""),
                    FindPlainly(m, manager, m.Intern("_kinds"))) != false;
}

// Whether a context manager's `__exit__` may ask for an exception to be dropped.
bool MaySuppress(Datum exit) {
  if (!exit.Is(Type::kMethod) || !exit->items()[0].Is(Type::kFunction)) return false;
  const Ref function = exit->items()[0]->site;
  const Tree& tree = function.tree();
  return std::ranges::any_of(OwnNodes(tree, function.node), [&](NodeId id) {
    const NodeId value = tree.First(id);
    return tree.Is(id, Kind::kReturn) && value != kNoNode &&
           !IsLiteral(tree, value, Variant::kNone) && !IsLiteral(tree, value, Variant::kFalse);
  });
}

Outcome Leave(Machine& m, Datum exit, Outcome way) {
  if (way.exit != Exit::kRaise) {
    Call(m, exit, Passing({None(), None(), None()}));
    return way;
  }
  if (!way.value) return way;
  const Datum type = way.value.is_vague() ? way.value : m.ClassOf(way.value);
  const Datum answer = Call(m, exit, Passing({type, way.value, m.Unknown(sort::kForeign)}));
  const std::optional<bool> drops = MaySuppress(exit) ? Truth(m, answer) : false;
  if (!drops) Wait(m, way);
  return drops == false ? way : Outcome();
}

}  // namespace

Outcome RunTry(Machine& m, Frame& frame, NodeId statement) {
  const NodeId last = frame.tree().Child(statement, Field::kFinally);
  if (last == kNoNode) return RunHandled(m, frame, statement);
  if (Resumes(frame, last)) return RunBlock(m, frame, last);
  const size_t first = m.paths.waiting.size();
  const auto jumps = [&](NodeId id) {
    const Kind kind = frame.tree()[id].kind;
    return kind == Kind::kReturn || kind == Kind::kBreak || kind == Kind::kContinue;
  };
  const auto run = [&] { return RunHandled(m, frame, statement); };
  const Outcome outcome = std::ranges::any_of(frame.tree().Subtree(last).ToVector(), jumps)
                              ? Watched(m, frame, run)
                              : Guarded(run);
  if (outcome.exit == Exit::kYield) return outcome;
  return ForEachWay(m, first, outcome, [&](Outcome way) {
    // A generator that waited here would forget where it was going.
    frame.runs_ahead |=
        way.exit != Exit::kNone && frame.generator != nullptr &&
        std::ranges::any_of(frame.tree().Subtree(last).ToVector(), [&](NodeId id) {
          return frame.tree().Is(id, Kind::kYield) || frame.tree().Is(id, Kind::kYieldFrom);
        });
    const Outcome own = RunBlock(m, frame, last);
    return own.exit != Exit::kNone ? own : way;
  });
}

Outcome RunWith(Machine& m, Frame& frame, NodeId item) {
  const Tree& tree = frame.tree();
  if (tree.Is(item, Kind::kBlock)) return RunBlock(m, frame, item);
  constexpr int kDeepestItem = 1000;
  const Scoped deeper(m.depth, m.depth + 1);
  if (m.depth > kDeepestItem) Raise(m, "RecursionError", "a `with` has too many items");
  const Datum key = Int(static_cast<int64_t>(item));
  Datum exit = frame.variables->table().Get(key);
  if (frame.resumes == kNoNode) {
    const Datum manager = Evaluate(m, frame, tree.First(item));
    m.doubts_default_device |= manager.Is(Type::kUnknown) && (manager->sorts & sort::kDevice) != 0;
    const bool is_followed = !manager.Is(Type::kUnknown) && !manager.Is(Type::kLibrary);
    exit = is_followed ? GetAttribute(m, manager, m.Intern("__exit__")) : Datum();
    const Datum value = is_followed ? CallMethod(m, manager, m.Intern("__enter__"), {})
                                    : m.Unknown(SortsOf(manager) | sort::kForeign);
    if (const NodeId target = tree.Child(item, Field::kTarget); target != kNoNode)
      Assign(m, frame, target, value);
  }
  const auto run = [&] { return RunWith(m, frame, tree.Next(item)); };
  const size_t first = m.paths.waiting.size();
  const Outcome outcome =
      MaySuppress(exit) ? Watched(m, frame, run, SuppressesOperators(m, exit)) : Guarded(run);
  if (outcome.exit == Exit::kYield) m.heap.Write(frame.variables).table.Set(key, exit);
  if (outcome.exit == Exit::kYield || !exit) return outcome;
  return ForEachWay(m, first, outcome, [&](Outcome way) { return Leave(m, exit, way); });
}

Datum NewError(Machine& m, std::string_view name, std::string_view message) {
  const Datum cls = Builtin(m, name);
  if (!cls.Is(Type::kClass)) return m.Unknown(sort::kLost);
  Object* error = m.heap.New(Type::kInstance, cls.object());
  m.AttributesOf(error)->contents.table.Set(
      m.Intern("args"), m.Tuple(message.empty() ? Data() : Data{m.Text(message)}));
  return error;
}

void Raise(Machine& m, std::string_view name, std::string_view message) {
  throw Raised{NewError(m, name, message)};
}

Datum Present(Machine& m, Datum datum, std::string_view error, std::string_view message) {
  if (!MayBeAbsent(datum)) return datum;
  if (!datum) Raise(m, error, message);
  if (!m.paths.catchers.empty()) Wait(m, {Exit::kRaise, NewError(m, error, message)});
  return WithoutAbsent(m.heap, datum);
}

std::string DescribeError(Machine& m, Datum exception) {
  constexpr size_t kLongest = 160;
  if (!exception.Is(Type::kInstance)) return "an exception";
  const Datum arguments = m.AttributesOf(exception.object())->table().Get(m.Intern("args"));
  const Datum message =
      arguments.Is(Type::kTuple) && !arguments->items().empty() ? arguments->items()[0] : Datum();
  std::string text = *exception->cls->name;
  if (!message.Is(Type::kStr)) return text;
  text += ": ";
  for (const std::string_view character : Characters(message.text())) {
    if (text.size() > kLongest || character == "\n") break;
    text += character;
  }
  return text;
}

}  // namespace irtool::interpreter
