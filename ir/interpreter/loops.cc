// Loops, comprehensions and `yield`. A loop runs pass by pass for as long as that is settled.
#include <algorithm>

#include "ir/interpreter/language.h"

namespace irtool::interpreter {
namespace {

constexpr size_t kMostPasses = 100'000;
// Of a loop that only doubtful tests can end.
constexpr size_t kMostDoubtfulPasses = 32;

Datum KeyOf(NodeId id) { return Int(static_cast<int64_t>(id)); }

class Loop {
 public:
  Loop(Machine& m, Frame& frame, NodeId node)
      : m_(m), frame_(frame), node_(node), first_(m.paths.waiting.size()) {
    const bool is_drawn = IsLoop(frame.tree()[node].kind) && !frame.unit->is_stand_in;
    if (m.observer != nullptr) m.observer->BeginLoop(is_drawn ? frame.At(node) : Ref());
  }

  // `body` gets an absent item to go on with a pass in which a generator has waited.
  Outcome Over(Datum iterator, const std::function<Outcome(Datum)>& body) {
    Outcome outcome;
    if (frame_.resumes != kNoNode) outcome = RunPass([&] { return body({}); });
    while (outcome.exit == Exit::kNone) {
      Step step;
      outcome = Guarded([&] {
        step = IsEndless(iterator) ? Step{{}, Rest(iterator)} : Advance(m_, iterator);
        return Outcome();
      });
      for (const Datum item : step.rest) {
        is_counted_ = false;
        Repeat(m_, item, [&] { return RunPass([&] { return body(item); }); });
      }
      if (!step.item || (passes_ > kMostDoubtfulPasses && m_.is_exhausted() && Abandon())) break;
      const Datum item = WithoutAbsent(m_.heap, step.item);
      const auto pass = [&] { return RunPass([&] { return body(item); }); };
      Begin(item);
      outcome = item == step.item ? pass() : Fork(m_, {}, {}, {{{}, pass}, {{}, Skip}});
    }
    if (outcome.exit == Exit::kYield)
      m_.heap.Write(frame_.variables).table.Set(KeyOf(node_), iterator);
    return outcome;
  }

  Outcome While(NodeId test, NodeId block) {
    const auto pass = [&] {
      return RunPass([&] {
        if (frame_.resumes != kNoNode) return RunBlock(m_, frame_, block);
        const Datum value = Evaluate(m_, frame_, test);
        const std::optional<bool> truth = Truth(m_, value);
        if (truth == false) return Outcome{Exit::kEnded};
        if (!truth) Wait(m_, {Exit::kEnded});
        if (m_.observer != nullptr) m_.observer->TestLoop(value);
        return RunBlock(m_, frame_, block);
      });
    };
    Outcome outcome;
    while (outcome.exit == Exit::kNone && !MayHaveLeft() &&
           passes_ < (frame_.runs_ahead ? kMostDoubtfulPasses : kMostPasses / 10) &&
           !m_.is_exhausted()) {
      Begin({});
      outcome = pass();
    }
    if (outcome.exit == Exit::kEnded) --passes_;
    if (outcome.exit == Exit::kNone) {
      is_counted_ = false;
      Repeat(m_, {}, pass);
      outcome = {Exit::kRaise, {}};
    }
    return Rejoin(m_, first_, Exit::kEnded, outcome);
  }

  Outcome Finish(Outcome outcome, NodeId otherwise) {
    if (m_.observer != nullptr) m_.observer->EndLoop(is_counted_ && !MayHaveLeft() ? passes_ : 0);
    // A `break` in the `else` is that of an outer loop.
    for (Way& way : Waiting()) {
      if (way.outcome.exit == Exit::kBreak) way.outcome.exit = Exit::kDone;
    }
    if (outcome.exit == Exit::kBreak) outcome.exit = Exit::kDone;
    if (outcome.exit == Exit::kNone) outcome = RunBlock(m_, frame_, otherwise);
    return Rejoin(m_, first_, Exit::kDone, outcome);
  }

 private:
  static Outcome Skip() { return {}; }

  std::span<Way> Waiting() const {
    return std::span(m_.paths.waiting).subspan(std::min(first_, m_.paths.waiting.size()));
  }

  bool MayHaveLeft() const {
    return std::ranges::any_of(Waiting(),
                               [](const Way& way) { return way.outcome.exit < Exit::kRaise; });
  }

  void Begin(Datum item) {
    ++passes_;
    if (m_.observer != nullptr) m_.observer->BeginPass(item, Pass::kSure);
  }

  Outcome RunPass(const std::function<Outcome()>& body) {
    const size_t own = m_.paths.waiting.size();
    return Rejoin(m_, own, Exit::kContinue, Guarded(body));
  }

  bool IsEndless(Datum iterator) const {
    constexpr size_t kManyLeft = 64;
    if (passes_ >= kMostPasses) return true;
    if (!iterator.Is(Type::kIterator)) return passes_ >= kMostDoubtfulPasses * 32 && MayHaveLeft();
    return m_.observer != nullptr && iterator->items()[0]->items().size() > passes_ + kManyLeft &&
           m_.observer->IsRepetitive();
  }

  Data Rest(Datum iterator) {
    if (iterator.Is(Type::kIterator)) return {AnyOf(m_.heap, iterator->items()[0]->items())};
    return {Lose(m_, {iterator})};
  }

  bool Abandon() {
    SetSite(m_, frame_, node_);
    NoteProblem(m_, m_.site, "there is too much to follow");
    GiveUp(m_, frame_, node_);
    return true;
  }

  Machine& m_;
  Frame& frame_;
  NodeId node_;
  size_t first_;
  size_t passes_ = 0;
  bool is_counted_ = true;
};

Datum IteratorFor(Machine& m, Frame& frame, NodeId loop, NodeId iterable) {
  if (const Datum kept = frame.variables->table().Get(KeyOf(loop));
      frame.resumes != kNoNode ||
      (kept && frame.tree().Is(loop, Kind::kComprehension) &&
       !frame.tree().Is(frame.tree().Previous(loop), Kind::kComprehension)))
    return kept;
  const Datum value = Evaluate(m, frame, iterable);
  SetSite(m, frame, iterable);
  return Iterate(m, value);
}

Outcome Emit(Machine& m, Frame& frame, NodeId node, Datum value, bool may_wait) {
  if (frame.generator == nullptr) return {};
  if (frame.resumes != kNoNode) {
    frame.resumes = kNoNode;
    const Datum thrown = std::exchange(frame.thrown, {});
    return thrown ? Outcome{Exit::kRaise, thrown} : Outcome{Exit::kNone, frame.sent};
  }
  // A path that may have raised is no reason to stop waiting for the reader.
  const auto raises = [](const Way& way) { return way.outcome.exit == Exit::kRaise; };
  const std::span<const Way> waiting(m.paths.waiting);
  const bool is_sure =
      m.paths.arms == frame.arms &&
      std::ranges::all_of(waiting.subspan(std::min(frame.doubt - frame.arms, waiting.size())),
                          raises);
  if (may_wait && is_sure && !frame.runs_ahead) {
    m.heap.Write(frame.generator).items.values[0] = KeyOf(node);
    return {Exit::kYield, value};
  }
  frame.runs_ahead = true;
  m.heap.Write(frame.generator->items()[2].object()).items.values.push_back(value);
  if (!frame.is_drained && !frame.unit->is_stand_in && frame.kind == Frame::Kind::kFunction)
    Wait(m, {Exit::kSeen});
  return {Exit::kNone, frame.is_drained ? None() : m.Unknown(sort::kLost)};
}

Outcome Produce(Machine& m, Frame& frame, NodeId comprehension, Datum result) {
  const Tree& tree = frame.tree();
  const NodeId first = tree.First(comprehension);
  const Datum value = frame.resumes == kNoNode ? Evaluate(m, frame, first) : Datum();
  if (!result) return {Emit(m, frame, comprehension, value, true)};
  if (result.Is(Type::kList)) {
    m.heap.Write(result.object()).items.values.push_back(value);
  } else {
    SetOwnItem(m, result, value,
               result.Is(Type::kSet) ? None() : Evaluate(m, frame, tree.Next(first)));
  }
  return {};
}

Outcome Filter(Machine& m, Frame& frame, NodeId clause, NodeId test, Datum result) {
  const Tree& tree = frame.tree();
  const Scoped deeper(m.depth, m.depth + 1);
  if (test != kNoNode && frame.resumes == kNoNode) {
    return Branch(
        m, frame, test, test, [&] { return Filter(m, frame, clause, tree.Next(test), result); },
        [] { return Outcome(); });
  }
  return tree.Next(clause) != kNoNode ? RunClauses(m, frame, tree.Next(clause), result)
                                      : Produce(m, frame, tree.Parent(clause), result);
}

}  // namespace

Outcome RunFor(Machine& m, Frame& frame, NodeId loop) {
  const Tree& tree = frame.tree();
  const NodeId otherwise = tree.Child(loop, Field::kElse);
  if (otherwise != kNoNode && frame.resumes != kNoNode && tree.Contains(otherwise, frame.resumes))
    return RunBlock(m, frame, otherwise);
  const Datum iterator = IteratorFor(m, frame, loop, tree.Child(loop, Field::kIter));
  Loop running(m, frame, loop);
  const Outcome outcome = running.Over(iterator, [&](Datum item) {
    if (item) Assign(m, frame, tree.First(loop), item);
    return RunBlock(m, frame, tree.Child(loop, Field::kBody));
  });
  return running.Finish(outcome, otherwise);
}

Outcome RunWhile(Machine& m, Frame& frame, NodeId loop) {
  const Tree& tree = frame.tree();
  const NodeId otherwise = tree.Child(loop, Field::kElse);
  if (otherwise != kNoNode && frame.resumes != kNoNode && tree.Contains(otherwise, frame.resumes))
    return RunBlock(m, frame, otherwise);
  Loop running(m, frame, loop);
  return running.Finish(running.While(tree.First(loop), tree.Child(loop, Field::kBody)), otherwise);
}

Outcome RunClauses(Machine& m, Frame& frame, NodeId clause, Datum result) {
  constexpr int kDeepestClause = 1000;
  if (m.depth > kDeepestClause) Raise(m, "RecursionError", "a comprehension has too many clauses");
  const Tree& tree = frame.tree();
  const NodeId iterable = tree.Child(clause, Field::kIter);
  const Datum iterator = IteratorFor(m, frame, clause, iterable);
  Loop running(m, frame, clause);
  const Outcome outcome = running.Over(iterator, [&](Datum item) {
    if (item) Assign(m, frame, tree.First(clause), item);
    return Filter(m, frame, clause, tree.Next(iterable), result);
  });
  return running.Finish(outcome, kNoNode);
}

Datum Comprehend(Machine& m, Frame& frame, NodeId comprehension) {
  const Tree& tree = frame.tree();
  const Kind kind = tree[comprehension].kind;
  NodeId clause = tree.Next(tree.First(comprehension));
  if (kind == Kind::kDictComp) clause = tree.Next(clause);
  const Datum iterator = IteratorFor(m, frame, comprehension, tree.Child(clause, Field::kIter));
  Frame& inner = m.NewFrame(Frame::Kind::kComprehension, *frame.unit, frame.module, &frame);
  inner.variables->contents.table.Set(KeyOf(clause), iterator);
  if (kind == Kind::kGeneratorExp) {
    const Datum generator = NewGenerator(m, inner);
    generator->site = frame.At(clause);
    return generator;
  }
  SetSite(m, frame, comprehension);
  const Datum result = m.New(
      kind == Kind::kListComp ? Type::kList : (kind == Kind::kSetComp ? Type::kSet : Type::kDict));
  const Outcome outcome = RunClauses(m, inner, clause, result);
  m.Release(inner);
  ValueOf(outcome);
  return result;
}

Outcome Yield(Machine& m, Frame& frame, NodeId expression, bool may_wait) {
  const Tree& tree = frame.tree();
  const NodeId written = tree.First(expression);
  if (tree.Is(expression, Kind::kYield)) {
    const bool has_value = written != kNoNode && frame.resumes == kNoNode;
    return Emit(m, frame, expression, has_value ? Evaluate(m, frame, written) : None(), may_wait);
  }
  const Datum iterator = IteratorFor(m, frame, expression, written);
  Loop running(m, frame, expression);
  Outcome outcome = running.Finish(
      running.Over(iterator,
                   [&](Datum item) { return Emit(m, frame, expression, item, may_wait); }),
      kNoNode);
  if (outcome.exit == Exit::kNone)
    outcome.value = iterator.Is(Type::kGenerator) ? iterator->items()[1] : None();
  return outcome;
}

}  // namespace irtool::interpreter
