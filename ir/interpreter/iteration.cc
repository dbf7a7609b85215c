// Iterators and generators. Their positions are on the heap, so they roll back with it.
#include <algorithm>

#include "ir/interpreter/language.h"

namespace irtool::interpreter {
namespace {

// Where a generator rests, if not at a node.
const Datum kFresh = Int(0);
const Datum kFinished = None();

Datum Over(Machine& m, Datum sequence) { return m.Sequence(Type::kIterator, {{sequence, Int(0)}}); }

// CPython orders small integers by value. For strings and objects any order is one that it may
// have.
void OrderAsSet(Items& items) {
  constexpr int64_t kFirstSlots = 8;
  const auto is_small = [](Datum each) {
    return each.is_whole() && each.integer() >= 0 && each.integer() < kFirstSlots;
  };
  if (std::ranges::all_of(items.values, is_small)) {
    std::ranges::sort(items.values, {}, &Datum::integer);
  } else if (items.values.size() > 1 && std::ranges::any_of(items.values, &Datum::is_number)) {
    items.sure = 0;
  }
}

Items ItemsOfTable(Machine& m, Object* dict, std::string_view part) {
  Items items;
  FillRegistry(m, dict);
  for (const Entry& entry : std::vector(dict->table().entries())) {
    Datum item = entry.key;
    if (part != "keys") item = WithoutAbsent(m.heap, Force(m, entry.value));
    if (part == "items") item = m.Tuple({entry.key, item});
    if (IsVagueKey(entry.key)) items.Open();
    if (item)
      items.values.push_back(MayBeAbsent(entry.value) && items.is_exact() ? Join(m.heap, item, {})
                                                                          : item);
  }
  if (dict->type == Type::kSet) OrderAsSet(items);
  return items;
}

Step AdvanceOver(Machine& m, Object* iterator) {
  const Datum position = iterator->items()[1];
  const Items& items = iterator->items()[0]->contents.items;
  const size_t next = position.Is(Type::kInt) ? static_cast<size_t>(position.integer()) : 0;
  if (position.Is(Type::kInt) && next < items.SureCount()) {
    m.heap.Write(iterator).items.values[1] = Count(next + 1);
    return {items.values[next]};
  }
  Step step;
  for (size_t i = next; i < items.values.size(); ++i)
    step.rest.push_back(WithoutAbsent(m.heap, items.values[i]));
  constexpr size_t kMostUnsure = 64;
  if (step.rest.size() > kMostUnsure) step.rest = {AnyOf(m.heap, step.rest)};
  return step;
}

Outcome RunGenerator(Machine& m, Frame& frame, Object* generator) {
  if (frame.kind == Frame::Kind::kComprehension)
    return RunClauses(m, frame, generator->site.node, {});
  return RunBlock(m, frame, frame.tree().Last(frame.function->code->node));
}

}  // namespace

Datum NewGenerator(Machine& m, Frame& frame) {
  const Datum generator = m.Sequence(Type::kGenerator, {{kFresh, None(), m.List({}), None()}});
  generator->frame = &frame;
  frame.generator = generator.object();
  for (Frame* each = &frame; each != nullptr; each = each->outer) each->is_kept = true;
  return generator;
}

Step Resume(Machine& m, Object* generator, Datum sent, Datum thrown) {
  const Datum place = generator->items()[0];
  Frame& frame = *generator->frame;
  if (place.is_vague() || generator->items()[3].is_vague() || m.depth > 900 ||
      std::ranges::count(m.calls, &frame) > 0)
    return {{}, {Lose(m, {frame.variables})}};
  if (thrown && (place == kFresh || place == kFinished)) throw Raised{thrown};
  if (place == kFinished)
    return generator->items()[3].Is(Type::kIterator)
               ? AdvanceOver(m, generator->items()[3].object())
               : Step();
  frame.resumes = static_cast<NodeId>(place.integer());
  frame.sent = sent;
  frame.thrown = thrown;
  frame.doubt = m.doubt();
  frame.arms = m.paths.arms;
  frame.runs_ahead = false;
  const size_t first = m.paths.waiting.size();
  const Scoped site(m.site, m.site);
  const Scoped deeper(m.depth, m.depth + 2);
  m.calls.push_back(&frame);
  Outcome outcome = Guarded([&] { return RunGenerator(m, frame, generator); });
  m.calls.pop_back();
  frame.resumes = kNoNode;
  if (outcome.exit == Exit::kYield) return {outcome.value};
  if (outcome.exit == Exit::kNone) outcome.value = None();
  outcome = Rejoin(m, first, Exit::kReturn, outcome);
  // Its reader may see the heap as it was at any `yield`, but gets all that it yielded.
  const Items ahead = generator->items()[2]->contents.items;
  const Datum result = outcome.value;
  outcome = Rejoin(m, first, Exit::kSeen, outcome);
  m.heap.Write(generator).items.values = {kFinished, result, generator->items()[2],
                                          Over(m, m.Sequence(Type::kList, ahead))};
  ValueOf(outcome);
  return AdvanceOver(m, generator->items()[3].object());
}

Datum IterateOwn(Machine& m, Datum iterable) {
  iterable = Plain(iterable);
  switch (iterable.type) {
    case Type::kStr: {
      Data characters;
      for (const std::string_view character : Characters(iterable.text()))
        characters.push_back(m.Text(character));
      return Over(m, m.List(std::move(characters)));
    }
    case Type::kTuple:
    case Type::kList:
      FillRegistry(m, iterable.object());
      return Over(m, iterable);
    case Type::kDict:
    case Type::kSet:
      return Over(m, m.Sequence(Type::kList, ItemsOfTable(m, iterable.object(), "keys")));
    case Type::kView:
      return Over(m, m.Sequence(Type::kList,
                                ItemsOfTable(m, iterable->items()[0].object(), *iterable->name)));
    case Type::kIterator:
    case Type::kGenerator:
      return iterable;
    default:
      Raise(m, "TypeError", "a '" + m.ClassName(iterable) + "' cannot be iterated");
  }
}

Datum Iterate(Machine& m, Datum iterable) {
  if (iterable.Is(Type::kChoice)) {
    // The arms fill one list, which then holds what any of them may give.
    const Datum all = m.List({});
    ForEachAlternative(m, iterable, [&](Datum each) {
      Items items = Collect(m, each);
      m.heap.Write(all.object()).items = std::move(items);
      return None();
    });
    return Over(m, all);
  }
  if (const Datum method = Override(m, iterable, "__iter__")) {
    const Datum iterator = Call(m, method, {});
    return iterator.Is(Type::kInstance) ? iterator : Iterate(m, iterator);
  }
  if (iterable.Is(Type::kInstance) && Override(m, iterable, "__getitem__"))
    return Iterate(m, Call(m, Builtin(m, "_by_index"), Passing({iterable})));
  if (iterable.type < Type::kLibrary && !(iterable.Is(Type::kInstance) && iterable->cls->is_open))
    return IterateOwn(m, iterable);
  constexpr int64_t kMostRows = 1024;
  const Datum length = iterable.Is(Type::kUnknown) ? Length(m, iterable) : Datum();
  const bool is_counted = length.is_whole() && length.integer() <= kMostRows;
  Items rows{.sure = is_counted ? Items::kAll : 0};
  for (int i = 0; i < (is_counted ? length.integer() : 1); ++i) {
    rows.values.push_back(Operate(m, {.form = Operation::Form::kElement,
                                      .subject = iterable,
                                      .position = is_counted ? i : Outlet::kDerived}));
  }
  return Over(m, m.Sequence(Type::kList, std::move(rows)));
}

Step Advance(Machine& m, Datum iterator) {
  ++m.steps;
  if (iterator.Is(Type::kIterator) && iterator->items()[0].is_sequence())
    return AdvanceOver(m, iterator.object());
  if (iterator.Is(Type::kGenerator)) return Resume(m, iterator.object(), None(), {});
  const Datum next = Override(m, iterator, "__next__");
  if (!next)
    return {{},
            {iterator.Is(Type::kUnknown) ? Operate(m, {Operation::Form::kElement, iterator})
                                         : Lose(m, {iterator})}};
  const Datum item = Catching(m, "StopIteration", [&] { return Call(m, next, {}); });
  if (!item || !MayBeAbsent(item)) return {item};
  return {{}, {Join(m.heap, WithoutAbsent(m.heap, item), Lose(m, {iterator}))}};
}

Items Collect(Machine& m, Datum iterable) {
  constexpr size_t kMostItems = 1 << 16;
  if (iterable.is_sequence() && iterable->cls->site.module == nullptr && !iterable->is_registry)
    return iterable->contents.items;
  const Datum iterator = Iterate(m, iterable);
  if (iterator.Is(Type::kGenerator)) iterator->frame->is_drained = true;
  Items items;
  for (Step step; (step = Advance(m, iterator)).item || !step.rest.empty();) {
    if (items.values.size() > kMostItems || (m.is_exhausted() && items.values.size() > 256))
      step = {{}, {Lose(m, {iterator})}};
    if (MayBeAbsent(step.item)) items.Open();
    items.Extend({step.item ? Data{WithoutAbsent(m.heap, step.item)} : step.rest});
    if (!step.item) break;
  }
  return items;
}

}  // namespace irtool::interpreter
