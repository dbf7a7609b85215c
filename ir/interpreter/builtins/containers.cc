// Tuples, lists, dicts, sets and iterators.
#include <algorithm>
#include <cmath>
#include <list>
#include <numeric>

#include "ir/interpreter/builtins/natives.h"

namespace irtool::interpreter {
namespace {

using A = const Arguments&;

Items& Writable(Machine& m, A a) { return m.heap.Write(a.At(0).object()).items; }

Datum NewEmpty(Machine& m, A a, Type type) { return AsInstanceOf(m, a, m.New(type)); }

Datum Extend(Machine& m, A a) {
  constexpr size_t kMostItems = 1 << 17;
  const Items more = a.size() > 1 ? Collect(m, a.At(1)) : Items();
  m.steps += static_cast<int64_t>(more.values.size());
  if (a.At(0)->items().size() > kMostItems) {
    Escape(m, a.At(0));
  } else {
    Writable(m, a).Extend(more);
  }
  return None();
}

Datum Insert(Machine& m, A a) {
  const Datum position = Plain(Required(m, a, 1));
  const Datum item = Required(m, a, 2);
  Items& items = Writable(m, a);
  const auto size = static_cast<int64_t>(items.SureCount());
  if (!position.is_whole() ||
      (!items.is_exact() && (position.integer() < 0 || position.integer() > size))) {
    items.sure = position.is_whole() && position.integer() > 0 ? items.sure : 0;
    items.values.push_back(item);
    return None();
  }
  items.values.insert(
      items.values.begin() +
          std::clamp<int64_t>(position.integer() + (position.integer() < 0 ? size : 0), 0, size),
      item);
  if (!items.is_exact()) ++items.sure;
  return None();
}

Datum PopItem(Machine& m, A a) {
  const Datum position = a.size() > 1 ? a.At(1) : Int(-1);
  const Datum item = GetOwnItem(m, a.At(0), position);
  SetOwnItem(m, a.At(0), position, {});
  return item;
}

Datum Range(Machine& m, A a) {
  constexpr int64_t kLongest = 1 << 16;
  Data bounds;
  for (const Datum bound : a.After(1).All()) {
    const Datum index = Override(m, bound, "__index__");
    bounds.push_back(index ? Call(m, index, {}) : Plain(bound));
    if (!bounds.back().is_whole() && bounds.back().type < Type::kLibrary)
      Raise(m, "TypeError", "a range needs integers");
  }
  if (bounds.size() < 2) bounds.insert(bounds.begin(), Int(0));
  if (bounds.size() < 3) bounds.push_back(Int(1));
  Items items{{m.Unknown(sort::kInt)}, 0};
  if (bounds.size() == 3 && a.is_exact() && std::ranges::all_of(bounds, &Datum::is_whole)) {
    if (bounds[2].integer() == 0) Raise(m, "ValueError", "a range's step cannot be zero");
    const double count = std::ceil((bounds[1].real() - bounds[0].real()) / bounds[2].real());
    if (count <= kLongest) items = {};
    for (int64_t i = 0; items.is_exact() && static_cast<double>(i) < count; ++i)
      items.values.push_back(Int(bounds[0].integer() + i * bounds[2].integer()));
  }
  const Datum range = m.Sequence(Type::kTuple, std::move(items));
  range->cls = Builtin(m, "range").object();
  return range;
}

Datum NewSlice(Machine& m, A a) {
  Data bounds = a.After(1).positional.values;
  if (bounds.size() == 1) bounds.insert(bounds.begin(), None());
  bounds.resize(3, None());
  const Datum slice = m.Tuple(std::move(bounds));
  slice->cls = Builtin(m, "slice").object();
  return slice;
}

Datum UpdateDict(Machine& m, A a) {
  if (a.size() > 1) Update(m, a.At(0), a.At(1));
  if (a.has_other_keywords) Update(m, a.At(0), m.Unknown(sort::kLost));
  for (const auto& [name, value] : a.keywords) {
    SetOwnItem(m, a.At(0), name,
               MayBeAbsent(value)
                   ? Join(m.heap, WithoutAbsent(m.heap, value), a.At(0)->table().Get(name))
                   : value);
  }
  return None();
}

Datum Or(Machine& m, Datum found, Datum otherwise) {
  if (!MayBeAbsent(found)) return found;
  return found ? Join(m.heap, WithoutAbsent(m.heap, found), otherwise) : otherwise;
}

Datum Pop(Machine& m, A a) {
  const Datum found = FindEntry(m, a.At(0).object(), Required(m, a, 1));
  const Datum result =
      a.size() > 2 ? Or(m, found, a.At(2)) : Present(m, found, "KeyError", LiteralOf(m, a.At(1)));
  if (found) SetOwnItem(m, a.At(0), a.At(1), {});
  return result;
}

Datum View(Machine& m, A a, std::string_view part) {
  const Datum view = m.Sequence(Type::kView, {{a.At(0)}});
  view->name = m.Intern(part);
  return view;
}

Datum AddAll(Machine& m, A a) {
  for (const Datum source : a.After(1).All()) {
    if (source.Is(Type::kSet)) {
      for (const Entry& entry : std::vector(source->table().entries())) {
        if (!a.At(0)->table().Get(entry.key).Is(Type::kNone))
          SetOwnItem(m, a.At(0), entry.key, entry.value);
      }
      continue;
    }
    const Items items = Collect(m, source);
    for (size_t i = 0; i < items.values.size(); ++i) {
      if (!a.At(0)->table().Get(items.values[i]).Is(Type::kNone))
        SetOwnItem(m, a.At(0), items.values[i],
                   i < items.SureCount() ? None() : Join(m.heap, None(), {}));
    }
  }
  return None();
}

// For what does not depend on the order, which that of a set may leave open.
Datum InAnyOrder(Machine& m, A a) {
  const Datum source = Required(m, a, 0);
  Items items = Collect(m, source);
  if (source.Is(Type::kSet) && OwnLength(m, source).is_whole()) items.sure = Items::kAll;
  return m.Sequence(Type::kList, std::move(items));
}

// The list, in the order of a list of keys.
Datum Arrange(Machine& m, A a) {
  if (!a.At(0).Is(Type::kList) || !a.At(1).Is(Type::kList)) return Lose(m, a.All());
  const Items items = a.At(0)->contents.items;
  const Data keys = a.At(1)->items();
  const std::optional<bool> reverses = Truth(m, Required(m, a, 2));
  bool is_sure = items.is_exact() && keys.size() == items.values.size() && reverses;
  // A merge sort stays in bounds whatever the comparisons say.
  std::list<size_t> order(is_sure ? keys.size() : 0);
  std::iota(order.begin(), order.end(), 0);
  order.sort([&](size_t x, size_t y) {
    ++m.steps;
    const std::optional<bool> is_less =
        Truth(m, Binary(m, keys[*reverses ? y : x], Variant::kLt, keys[*reverses ? x : y]));
    is_sure &= is_less.has_value();
    return is_less == true;
  });
  Data sorted;
  for (const size_t position : order) sorted.push_back(items.values[position]);
  return m.Sequence(Type::kList, is_sure ? Items{sorted} : Items{items.values, 0});
}

Datum Taken(Machine& m, Datum iterator, const Step& step, Datum otherwise) {
  Datum item = step.item;
  if (item && MayBeAbsent(item)) {
    const Items rest = Collect(m, iterator);
    Escape(m, iterator);
    for (const Datum later : rest.values) item = Join(m.heap, item, later);
  }
  if (!step.rest.empty()) item = Join(m.heap, AnyOf(m.heap, step.rest), {});
  if (otherwise) return Or(m, item, otherwise);
  if (item || !iterator.Is(Type::kGenerator)) return Present(m, item, "StopIteration", "");
  throw Raised{Call(m, Builtin(m, "StopIteration"), Passing({iterator->items()[1]}))};
}

Datum Next(Machine& m, A a) {
  return ForEachAlternative(m, Required(m, a, 0), [&](Datum iterator) {
    return Taken(m, iterator, Advance(m, iterator), a.At(1));
  });
}

Datum Send(Machine& m, A a, Datum sent, Datum thrown) {
  if (!a.At(0).Is(Type::kGenerator)) return Lose(m, a.All());
  if (thrown.Is(Type::kClass)) thrown = Call(m, thrown, {});
  return Taken(m, a.At(0), Resume(m, a.At(0).object(), sent, thrown), {});
}

Datum Own(Machine& m, A a) { return GetOwnItem(m, a.At(0), Required(m, a, 1)); }
Datum OwnLen(Machine& m, A a) { return OwnLength(m, a.At(0)); }
Datum OwnIter(Machine& m, A a) { return IterateOwn(m, a.At(0)); }
Datum OwnIn(Machine& m, A a) { return OwnContains(m, a.At(0), Required(m, a, 1)); }
Datum OwnSet(Machine& m, A a) {
  SetOwnItem(m, a.At(0), Required(m, a, 1), Required(m, a, 2));
  return None();
}
Datum OwnDelete(Machine& m, A a) {
  SetOwnItem(m, a.At(0), Required(m, a, 1), {});
  return None();
}
Datum Clear(Machine& m, A a) {
  m.heap.Write(a.At(0).object()) = {};
  return None();
}
Datum PlainCopy(Machine& m, A a) {
  FillRegistry(m, a.At(0).object());
  Object* copy = m.New(a.At(0).type);
  copy->contents = a.At(0)->contents;
  m.steps += static_cast<int64_t>(copy->items().size() + copy->table().size());
  return copy;
}

constexpr Native kContainerNatives[] = {
    {"len", [](Machine& m, A a) { return Length(m, Required(m, a, 0)); }},
    {"iter", [](Machine& m,
                A a) { return a.size() > 1 ? Lose(m, a.All()) : Iterate(m, Required(m, a, 0)); }},
    {"next", Next},
    {"range.__new__", Range},
    {"slice.__new__", NewSlice},
    {"tuple.__new__",
     [](Machine& m, A a) {
       return AsInstanceOf(m, a,
                           m.Sequence(Type::kTuple, a.size() > 1 ? Collect(m, a.At(1)) : Items()));
     }},
    {"list.__new__", [](Machine& m, A a) { return NewEmpty(m, a, Type::kList); }},
    {"list.__init__", Extend},
    {"list.extend", Extend},
    {"list.append",
     [](Machine& m, A a) {
       const Datum item = Required(m, a, 1);
       Writable(m, a).values.push_back(item);
       return None();
     }},
    {"list.insert", Insert},
    {"list.pop", PopItem},
    {"dict.__new__", [](Machine& m, A a) { return NewEmpty(m, a, Type::kDict); }},
    {"dict.__init__", UpdateDict},
    {"dict.update", UpdateDict},
    {"dict.get",
     [](Machine& m, A a) {
       return Or(m, FindEntry(m, a.At(0).object(), Required(m, a, 1)),
                 a.size() > 2 ? a.At(2) : None());
     }},
    {"dict.pop", Pop},
    {"dict.keys", [](Machine& m, A a) { return View(m, a, "keys"); }},
    {"dict.values", [](Machine& m, A a) { return View(m, a, "values"); }},
    {"dict.items", [](Machine& m, A a) { return View(m, a, "items"); }},
    {"set.__new__", [](Machine& m, A a) { return NewEmpty(m, a, Type::kSet); }},
    {"set.__init__", AddAll},
    {"set.update", AddAll},
    {"set.add",
     [](Machine& m, A a) {
       SetOwnItem(m, a.At(0), Required(m, a, 1), None());
       return None();
     }},
    {"set.discard", OwnDelete},
    {"generator.send", [](Machine& m, A a) { return Send(m, a, Required(m, a, 1), {}); }},
    {"generator.throw", [](Machine& m, A a) { return Send(m, a, None(), Required(m, a, 1)); }},
    {"_irtool.in_any_order", InAnyOrder},
    {"_irtool.arrange", Arrange},
    // clang-format off
    {"generator.__next__", Next}, {"iterator.__next__", Next},
    {"generator.__iter__", OwnIter}, {"iterator.__iter__", OwnIter},
    {"list.clear", Clear}, {"dict.clear", Clear}, {"set.clear", Clear},
    {"list.copy", PlainCopy}, {"dict.copy", PlainCopy}, {"set.copy", PlainCopy},
    {"list.__setitem__", OwnSet}, {"dict.__setitem__", OwnSet},
    {"list.__delitem__", OwnDelete}, {"dict.__delitem__", OwnDelete},
    {"str.__getitem__", Own}, {"tuple.__getitem__", Own}, {"list.__getitem__", Own},
    {"range.__getitem__", Own}, {"dict.__getitem__", Own},
    {"str.__len__", OwnLen}, {"tuple.__len__", OwnLen}, {"list.__len__", OwnLen},
    {"range.__len__", OwnLen}, {"dict.__len__", OwnLen}, {"set.__len__", OwnLen},
    {"dict_view.__len__", OwnLen},
    {"str.__iter__", OwnIter}, {"tuple.__iter__", OwnIter}, {"list.__iter__", OwnIter},
    {"range.__iter__", OwnIter}, {"dict.__iter__", OwnIter}, {"set.__iter__", OwnIter},
    {"dict_view.__iter__", OwnIter},
    {"str.__contains__", OwnIn}, {"tuple.__contains__", OwnIn}, {"list.__contains__", OwnIn},
    {"range.__contains__", OwnIn}, {"dict.__contains__", OwnIn}, {"set.__contains__", OwnIn},
    {"dict_view.__contains__", OwnIn},
    // clang-format on
};

}  // namespace

std::span<const Native> ContainerNatives() { return kContainerNatives; }

}  // namespace irtool::interpreter
