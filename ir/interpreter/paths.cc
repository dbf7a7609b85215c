#include "ir/interpreter/paths.h"

#include <algorithm>

#include "ir/interpreter/language.h"

namespace irtool::interpreter {
namespace {

void Relax(Machine& m) {
  if (m.doubt() == 0 && !m.paths.is_held) m.heap.ForgetTrail();
}

// A path that raises builds no network, unless something handles that.
void DropFailures(Machine& m, size_t first) {
  std::vector<Way>& waiting = m.paths.waiting;
  const auto fails = [&](const Way& way) {
    return way.outcome.exit == Exit::kRaise && (m.paths.catchers.empty() || !way.outcome.value);
  };
  waiting.erase(
      std::remove_if(waiting.begin() + static_cast<ptrdiff_t>(first), waiting.end(), fails),
      waiting.end());
}

// Makes the running path wait, and goes back to the mark.
void Park(Machine& m, size_t first, Mark mark, Outcome outcome) {
  std::vector<Way>& waiting = m.paths.waiting;
  DropFailures(m, first);
  for (size_t i = first; i < waiting.size(); ++i) m.heap.Rebase(waiting[i].heap, mark);
  const bool matters = outcome.exit != Exit::kRaise || !m.paths.catchers.empty();
  waiting.push_back({outcome, matters ? m.heap.Capture(mark) : Snapshot{mark, m.heap.time()}});
  m.heap.RollBack(mark);
}

Mark EarliestBase(const Machine& m, size_t first) {
  const auto time = [](const Way& way) { return way.heap.base.time; };
  return std::ranges::min_element(std::span(m.paths.waiting).subspan(first), {}, time)->heap.base;
}

// Takes the mildest of the ways, which are all at the heap's state, and goes on with their join.
Outcome Resume(Machine& m, std::vector<Way>& ways, size_t first) {
  const auto begin = ways.begin() + static_cast<ptrdiff_t>(first);
  const auto rank = [](const Way& way) { return std::pair(way.outcome.exit, !way.outcome.value); };
  Outcome outcome = std::ranges::min_element(begin, ways.end(), {}, rank)->outcome;
  const auto differs = [&](const Way& way) {
    return way.outcome.exit != outcome.exit ||
           (outcome.exit == Exit::kRaise &&
            m.ClassOf(way.outcome.value) != m.ClassOf(outcome.value));
  };
  const auto taken = std::stable_partition(begin, ways.end(), differs);
  std::vector<Snapshot> snapshots;
  Data values;
  for (auto way = taken; way != ways.end(); ++way) {
    snapshots.push_back(std::move(way->heap));
    values.push_back(way->outcome.value);
  }
  ways.erase(taken, ways.end());
  Merge(m.heap, snapshots);
  outcome.value = AnyOf(m.heap, values);
  return outcome;
}

Outcome GoOn(Machine& m, size_t first) {
  const Outcome outcome = Resume(m, m.paths.waiting, first);
  DropFailures(m, first);
  Relax(m);
  return outcome;
}

// A drawing would else have an arrow around every loop, for the case that it has no pass.
void KeepLastFlows(Machine& m, const Snapshot& after) {
  for (const auto& [object, contents] : after.changes) {
    for (const Entry& entry : contents.table.entries()) {
      const Datum any = object->table().Get(entry.key);
      if (object->cls == nullptr && Flows(entry.value) && Flows(any) &&
          any->contents.facts == entry.value->contents.facts)
        m.heap.Write(object).table.Set(entry.key, entry.value);
    }
  }
}

void EscapeClosure(Machine& m, Object* function, Data& pending) {
  if (function->code->unit->is_stand_in) return;
  const Tree& tree = function->site.tree();
  for (const NodeId id : tree.Subtree(function->site.node)) {
    if (!tree.Is(id, Kind::kName)) continue;
    const Name name = m.Intern(tree.Name(id));
    for (Frame* frame = function->frame; frame->outer != nullptr; frame = frame->outer) {
      const Datum value = frame->variables->table().Get(name);
      if (!value || frame->kind == Frame::Kind::kClass) continue;
      pending.push_back(value);
      if (tree.Is(tree.Parent(id), Kind::kNonlocal))
        m.heap.Write(frame->variables).table.Set(name, Join(m.heap, value, m.Unknown(sort::kLost)));
    }
  }
}

}  // namespace

Datum ValueOf(const Outcome& outcome) {
  if (outcome.exit == Exit::kRaise) throw Raised{outcome.value};
  return outcome.value;
}

Outcome Fork(Machine& m, Ref place, Datum test, const std::vector<Arm>& arms) {
  const size_t first = m.paths.waiting.size();
  const Mark mark = m.heap.MarkNow();
  const Ref site = m.site;
  ++m.paths.arms;
  if (m.observer != nullptr) m.observer->BeginBranch(place, test);
  for (const Arm& arm : arms) {
    const size_t own = m.paths.waiting.size();
    m.site = site;
    if (m.observer != nullptr) m.observer->BeginArm(arm.clause);
    const Outcome outcome = Guarded(arm.run);
    if (m.observer != nullptr) {
      m.observer->EndArm(outcome.exit == Exit::kRaise && m.paths.catchers.empty() &&
                         m.paths.waiting.size() == own);
    }
    Park(m, own, mark, outcome);
  }
  if (m.observer != nullptr) m.observer->EndBranch(false);
  --m.paths.arms;
  m.site = site;
  return GoOn(m, first);
}

Datum ForEachAlternative(Machine& m, Datum choice, const std::function<Datum(Datum)>& run,
                         Ref place) {
  if (!choice.Is(Type::kChoice)) return run(choice);
  std::vector<Arm> arms;
  for (const Datum each : choice->items())
    arms.push_back({{}, [&run, each] { return Outcome{Exit::kNone, run(each)}; }});
  return ValueOf(Fork(m, place, choice, arms));
}

Outcome Rejoin(Machine& m, size_t first, Exit exit, Outcome current) {
  if (current.exit == exit) current.exit = Exit::kNone;
  bool has_any = false;
  for (Way& way : std::span(m.paths.waiting).subspan(std::min(first, m.paths.waiting.size()))) {
    has_any |= way.outcome.exit == exit;
    if (way.outcome.exit == exit) way.outcome.exit = Exit::kNone;
  }
  if (!has_any) return current;
  Park(m, first, EarliestBase(m, first), current);
  return GoOn(m, first);
}

Outcome ForEachWay(Machine& m, size_t first, Outcome current,
                   const std::function<Outcome(Outcome)>& step) {
  std::vector<Way>& waiting = m.paths.waiting;
  if (waiting.size() == first) return Guarded([&] { return step(current); });
  const Mark mark = EarliestBase(m, first);
  for (size_t i = first; i < waiting.size(); ++i) m.heap.Rebase(waiting[i].heap, mark);
  waiting.push_back({current, m.heap.Capture(mark)});
  m.heap.RollBack(mark);
  std::vector<Way> ways(std::make_move_iterator(waiting.begin() + static_cast<ptrdiff_t>(first)),
                        std::make_move_iterator(waiting.end()));
  waiting.resize(first);
  ++m.paths.arms;
  while (!ways.empty()) {
    const size_t own = waiting.size();
    // What the earlier ways have made is put back too, since this one may hold it.
    const Mark now = m.heap.MarkNow();
    const Outcome way = Resume(m, ways, 0);
    Park(m, own, now, way.exit == Exit::kSeen ? way : Guarded([&] { return step(way); }));
  }
  --m.paths.arms;
  return GoOn(m, first);
}

void Wait(Machine& m, Outcome outcome) {
  m.paths.waiting.push_back({outcome, m.heap.Capture(m.heap.MarkNow())});
}

void Repeat(Machine& m, Datum item, const std::function<Outcome()>& pass) {
  constexpr int kMostPasses = 8;
  const size_t first = m.paths.waiting.size();
  const Scoped since(m.paths.repeats_since, m.heap.Tick());
  ++m.paths.arms;
  for (int passes = 1;; ++passes) {
    const size_t own = m.paths.waiting.size();
    const Mark mark = m.heap.MarkNow();
    if (m.observer != nullptr)
      m.observer->BeginPass(item, passes > 1 ? Pass::kRetry : Pass::kUnsure);
    const Outcome outcome = Guarded(pass);
    Park(m, own, mark, outcome);
    if (outcome.exit != Exit::kNone) break;
    const Snapshot after = std::move(m.paths.waiting.back().heap);
    m.paths.waiting.pop_back();
    const bool has_grown = Widen(m.heap, after);
    if (has_grown && passes < kMostPasses && !m.is_exhausted()) continue;
    if (has_grown) NoteProblem(m, m.site, "a loop does not settle");
    if (item) KeepLastFlows(m, after);
    break;
  }
  --m.paths.arms;
  DropFailures(m, first);
  Relax(m);
}

Datum Catching(Machine& m, std::string_view name, const std::function<Datum()>& run) {
  const size_t first = m.paths.waiting.size();
  m.paths.catchers.emplace_back();
  Outcome outcome = Guarded([&] { return Outcome{Exit::kNone, run()}; });
  const auto handle = [&](Outcome& each) {
    if (each.exit == Exit::kRaise && each.value &&
        IsInstance(m, each.value, Builtin(m, name)) != false)
      each = {Exit::kDone, {}};
  };
  handle(outcome);
  for (size_t i = first; i < m.paths.waiting.size(); ++i) handle(m.paths.waiting[i].outcome);
  m.paths.catchers.pop_back();
  DropFailures(m, first);
  Relax(m);
  return ValueOf(Rejoin(m, first, Exit::kDone, outcome));
}

void MayRaise(Machine& m, Datum subject, bool is_lost) {
  constexpr int kMostGuesses = 4;
  if (m.paths.catchers.empty()) return;
  Catcher& catcher = m.paths.catchers.back();
  // A handler is written for what its own code calls, and not for each operation far below that.
  const auto is_users = [](const Frame* frame) { return !frame->unit->is_stand_in; };
  const auto running = std::find_if(m.calls.rbegin(), m.calls.rend(), is_users);
  const bool is_of_tensors = IsLayer(subject) || Flows(subject);
  if (catcher.frame == nullptr || (is_of_tensors && !catcher.expects_operators) ||
      (!is_lost && running != m.calls.rend() && *running != catcher.frame) ||
      ++catcher.guesses > kMostGuesses)
    return;
  Wait(m, {Exit::kRaise, is_of_tensors ? NewError(m, "RuntimeError", "") : m.Unknown(sort::kLost)});
}

bool IsFatal(const Machine& m) { return m.doubt() == 0 && m.paths.catchers.empty(); }

bool IsReachedSurely(const Machine& m) {
  const auto fails = [](const Way& way) { return way.outcome.exit == Exit::kRaise; };
  // After a problem, the interpreter may have gone another way than the program would.
  return m.paths.arms == 0 && std::ranges::all_of(m.paths.waiting, fails) &&
         std::ranges::all_of(m.problems, &Problem::is_certain);
}

void Escape(Machine& m, Datum datum) {
  std::set<Datum> seen;
  for (Data pending{datum}; !pending.empty();) {
    const Datum next = pending.back();
    pending.pop_back();
    if (!next.is_object() || !seen.insert(next).second) continue;
    ++m.steps;
    if (IsLayer(next)) {
      if (next->contents.lost.module == nullptr) m.heap.Write(next.object()).lost = m.site;
      continue;
    }
    if (next.Is(Type::kFunction)) EscapeClosure(m, next.object(), pending);
    if (next.type > Type::kInstance && !next.Is(Type::kMethod) && !next.Is(Type::kChoice)) continue;
    pending.insert(pending.end(), next->items().begin(), next->items().end());
    if (next.Is(Type::kInstance) && next->items().empty())
      pending.emplace_back(m.AttributesOf(next.object()));
    if (next->contents.lost.module != nullptr || next.Is(Type::kTuple) ||
        (next.type > Type::kGenerator) || next.Is(Type::kView))
      continue;
    Contents& contents = m.heap.Write(next.object());
    const Datum unknown = m.Unknown(sort::kLost);
    if (next.Is(Type::kList)) {
      if (contents.items.sure != 0) contents.items.values.push_back(unknown);
      contents.items.sure = 0;
    } else if (next.type >= Type::kIterator) {
      contents.items.values[next.Is(Type::kIterator) ? 1 : 0] = unknown;
    } else {
      for (size_t i = 0; i < contents.table.size(); ++i) {
        Entry& entry = contents.table.At(i);
        pending.push_back(entry.value);
        entry.value = Join(m.heap, Join(m.heap, entry.value, unknown), {});
      }
      if (!contents.table.has_vague_keys())
        contents.table.Add({unknown, Join(m.heap, unknown, {})});
    }
  }
}

Datum Lose(Machine& m, const Data& arguments) {
  for (const Datum argument : arguments) Escape(m, argument);
  return m.Unknown(sort::kLost | sort::kCell);
}

void NoteProblem(Machine& m, Ref site, std::string reason) {
  NoteProblem(m, {site, std::move(reason)});
}

void NoteProblem(Machine& m, Problem problem) {
  constexpr size_t kMostProblems = 8;
  if (m.problems.size() < kMostProblems &&
      std::ranges::count(m.problems, problem.site, &Problem::site) == 0)
    m.problems.push_back(std::move(problem));
}

Trial::Trial(Machine& m)
    : m_(m), outer_(std::exchange(m.paths, {.is_held = true})), mark_(m.heap.MarkNow()) {}

Trial::~Trial() {
  m_.heap.RollBack(mark_);
  m_.paths = std::move(outer_);
  Relax(m_);
}

}  // namespace irtool::interpreter
