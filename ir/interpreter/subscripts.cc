// Items, slices, lengths and `in`.
#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/library.h"

namespace irtool::interpreter {
namespace {

bool IsSlice(Datum key) {
  return key.Is(Type::kTuple) && *key->cls->name == "slice" && key->items().size() == 3;
}

bool IsOpaque(Datum datum) {
  return datum.Is(Type::kUnknown) || datum.Is(Type::kLibrary) ||
         (datum.Is(Type::kInstance) && datum->cls->is_open && Plain(datum) == datum);
}

// An object that stands for an integer, as that.
Datum AsIndex(Machine& m, Datum key) {
  const Datum method = key.Is(Type::kInstance) ? Override(m, key, "__index__") : Datum();
  return method ? Call(m, method, {}) : Plain(key);
}

// A key whose class has its own idea of equality may be any key.
Datum AsKey(Machine& m, Datum key) {
  if (key.Is(Type::kList) || key.Is(Type::kDict)) {
    if (key->cls->site.module == nullptr) Raise(m, "TypeError", "a list or a dict is no key");
  }
  const bool compares = key.Is(Type::kInstance) && Plain(key) == key && Override(m, key, "__eq__");
  // A name of a library may be any constant.
  const bool may_be_any = key.Is(Type::kLibrary) && !IsSurelyThere(key) &&
                          library::HomeOf(*key->name).framework == Framework::kNone;
  return compares || may_be_any ? Join(m.heap, key, m.Unknown(sort::kForeign)) : key;
}

struct Positions {
  int64_t start;
  int64_t stop;
  int64_t step;
};

// Nothing if a bound is not known.
std::optional<Positions> PositionsOf(Machine& m, Datum slice, size_t count) {
  Data bounds;
  for (const Datum bound : slice->items()) bounds.push_back(AsIndex(m, bound));
  if (!std::ranges::all_of(bounds,
                           [](Datum each) { return each.is_whole() || each.Is(Type::kNone); }))
    return std::nullopt;
  const auto size = static_cast<int64_t>(count);
  const int64_t step =
      bounds[2].is_whole() ? std::clamp(bounds[2].integer(), -size - 1, size + 1) : 1;
  if (step == 0) Raise(m, "ValueError", "a slice's step cannot be zero");
  const int64_t lowest = step < 0 ? -1 : 0;
  const auto place = [&](Datum bound, bool is_high) {
    if (!bound.is_whole()) return is_high ? size + lowest : lowest;
    return std::clamp(bound.integer() + (bound.integer() < 0 ? size : 0), lowest, size + lowest);
  };
  return Positions{place(bounds[0], step < 0), place(bounds[1], step > 0), step};
}

std::vector<size_t> Listed(Positions positions) {
  std::vector<size_t> all;
  for (int64_t i = positions.start; positions.step > 0 ? i < positions.stop : i > positions.stop;
       i += positions.step)
    all.push_back(static_cast<size_t>(i));
  return all;
}

Items Sliced(Machine& m, const Items& items, Datum slice) {
  const std::optional<Positions> positions = PositionsOf(m, slice, items.values.size());
  if (!positions) return {items.values, 0};
  if (!items.is_exact()) {
    const auto counts_from_start = [](Datum bound) {
      return !bound.is_whole() || bound.integer() >= 0;
    };
    const bool is_sure = std::ranges::all_of(slice->items(), counts_from_start) &&
                         slice->items()[1].is_whole() &&
                         slice->items()[1].integer() <= static_cast<int64_t>(items.SureCount());
    if (!is_sure) return {items.values, 0};
  }
  Items part;
  for (const size_t i : Listed(*positions)) part.values.push_back(items.values[i]);
  return part;
}

// Nothing if it is not known which item that is.
std::optional<size_t> PositionOf(Machine& m, const Items& items, Datum key) {
  if (!key.is_whole() && key.type < Type::kLibrary)
    Raise(m, "TypeError", "an index must be an integer");
  const auto size = static_cast<int64_t>(items.SureCount());
  const int64_t index = key.integer() + (key.integer() < 0 && items.is_exact() ? size : 0);
  if (key.is_whole() && index >= 0 && index < size) return static_cast<size_t>(index);
  if (key.is_whole() && items.is_exact()) Raise(m, "IndexError", "the index is out of range");
  MayRaise(m, {}, false);
  return std::nullopt;
}

Datum ItemOfText(Machine& m, const std::string& text, Datum key) {
  Items characters;
  for (const std::string_view character : Characters(text))
    characters.values.push_back(m.Text(character));
  if (!IsSlice(key)) {
    const std::optional<size_t> position = PositionOf(m, characters, AsIndex(m, key));
    return position ? characters.values[*position] : m.Unknown(sort::kStr);
  }
  const Items part = Sliced(m, characters, key);
  std::string joined;
  for (const Datum character : part.values) joined += character.text();
  return part.is_exact() ? m.Text(joined) : m.Unknown(sort::kStr);
}

void SetSlice(Machine& m, Object* list, Datum slice, Datum value) {
  const Items given = value ? Collect(m, value) : Items();
  const std::optional<Positions> positions = PositionsOf(m, slice, list->items().size());
  Items& items = m.heap.Write(list).items;
  if (!positions || !items.is_exact() || !given.is_exact()) {
    items.sure = 0;
    return items.Extend(given);
  }
  std::vector<size_t> listed = Listed(*positions);
  if (value && positions->step != 1) {
    if (listed.size() != given.values.size()) Raise(m, "ValueError", "the slice has another size");
    for (size_t i = 0; i < listed.size(); ++i) items.values[listed[i]] = given.values[i];
    return;
  }
  for (const size_t i : listed) items.values[i] = {};
  items.values.insert(items.values.begin() + std::max<int64_t>(positions->start, 0),
                      given.values.begin(), given.values.end());
  std::erase(items.values, Datum());
}

void SetInList(Machine& m, Object* list, Datum key, Datum value) {
  const std::optional<size_t> position = PositionOf(m, list->contents.items, AsIndex(m, key));
  Items& items = m.heap.Write(list).items;
  if (position && value) {
    items.values[*position] = value;
  } else if (position) {
    items.values.erase(items.values.begin() + static_cast<ptrdiff_t>(*position));
    if (!items.is_exact()) --items.sure;
  } else if (value && items.is_exact()) {
    for (Datum& item : items.values) item = Join(m.heap, item, value);
  } else {
    items.sure = key.is_whole() && key.integer() >= 0 ? items.SureCount() : 0;
    if (value) items.values.push_back(value);
  }
}

// Whether two keys, of which one is vague, may be the same.
bool MayMeet(Datum a, Datum b) {
  const Sorts sorts = SortsOf(a) | SortsOf(b);
  if ((sorts & (sort::kUnknown | sort::kTorchOther | sort::kArray)) != 0) return true;
  return (SortsOf(a) & SortsOf(b)) != 0 ||
         ((SortsOf(a) & sort::kNumber) != 0 && (SortsOf(b) & sort::kNumber) != 0);
}

void SetInTable(Machine& m, Object* dict, Datum key, Datum value) {
  if (key.Is(Type::kChoice) && std::ranges::none_of(key->items(), &Datum::is_vague)) {
    ForEachAlternative(m, key, [&](Datum each) {
      SetInTable(m, dict, each, value);
      return None();
    });
    return;
  }
  Table& table = m.heap.Write(dict).table;
  if (!IsVagueKey(key)) {
    if (value) table.Set(key, value);
    if (!value) table.Remove(key);
    return;
  }
  m.steps += static_cast<int64_t>(table.size());
  for (size_t i = 0; i < table.size(); ++i) {
    Entry& entry = table.At(i);
    if (!MayMeet(entry.key, key)) continue;
    entry.value = Join(m.heap, entry.value, value);
  }
  if (value && table.Find(key) == nullptr) table.Add({key, Join(m.heap, value, {})});
}

}  // namespace

Datum FindEntry(Machine& m, Object* dict, Datum key) {
  key = AsKey(m, key);
  if (key.Is(Type::kChoice) && std::ranges::none_of(key->items(), &Datum::is_vague))
    return ForEachAlternative(m, key, [&](Datum each) { return FindEntry(m, dict, each); });
  const bool is_vague = IsVagueKey(key);
  if (dict->base != nullptr && !dict->is_registry && key.Is(Type::kStr)) {
    return dict->base->is_stand_in ? FindInModule(m, dict->base, key.name())
                                   : FindGlobal(m, dict->base, key.name());
  }
  if (is_vague || !dict->table().Get(key)) FillRegistry(m, dict);
  Datum found = is_vague ? Datum() : Force(m, dict->table().Get(key));
  if (!MayBeAbsent(found) || (!is_vague && !dict->table().has_vague_keys())) return found;
  constexpr size_t kMostCandidates = 64;
  if (is_vague && dict->table().size() > kMostCandidates) return Join(m.heap, Lose(m, {}), {});
  for (const Entry& entry : std::vector(dict->table().entries())) {
    if ((is_vague || IsVagueKey(entry.key)) && MayMeet(entry.key, key))
      found = Join(m.heap, found, Force(m, entry.value));
  }
  return found;
}

Datum GetOwnItem(Machine& m, Datum owner, Datum key) {
  owner = Plain(owner);
  if (owner.Is(Type::kDict)) {
    const Datum found = FindEntry(m, owner.object(), key);
    if (!MayBeAbsent(found)) return found;
    const Datum missing = Override(m, owner, "__missing__");
    if (!missing) return Present(m, found, "KeyError", LiteralOf(m, key));
    return ForEachAlternative(
        m, found, [&](Datum each) { return each ? each : Call(m, missing, Passing({key})); });
  }
  if (key.Is(Type::kChoice))
    return ForEachAlternative(m, key, [&](Datum each) { return GetOwnItem(m, owner, each); });
  if (owner.Is(Type::kStr)) return ItemOfText(m, owner.text(), key);
  if (!owner.is_sequence()) Raise(m, "TypeError", "a '" + m.ClassName(owner) + "' has no items");
  const Items& items = owner->contents.items;
  if (IsSlice(key)) return m.Sequence(owner.type, Sliced(m, items, key));
  key = AsIndex(m, key);
  if (const std::optional<size_t> position = PositionOf(m, items, key))
    return items.values[*position];
  const size_t first =
      !key.is_whole()
          ? 0
          : (key.integer() >= 0 ? items.SureCount()
                                : static_cast<size_t>(std::max<int64_t>(
                                      static_cast<int64_t>(items.SureCount()) + key.integer(), 0)));
  const Datum any = AnyOf(m.heap, std::span(items.values).subspan(first));
  return any ? any : m.Unknown(sort::kLost);
}

Datum GetItem(Machine& m, Datum owner, Datum key) {
  if (owner.Is(Type::kChoice))
    return ForEachAlternative(m, owner, [&](Datum each) { return GetItem(m, each, key); });
  if (const Datum method = Override(m, owner, "__getitem__"))
    return Call(m, method, Passing({key}));
  if (owner.Is(Type::kClass)) {  // As in `list[int]`.
    const Datum method = FindInClass(m, owner.object(), m.Intern("__class_getitem__"));
    return method.Is(Type::kFunction) ? Call(m, method, Passing({owner, key})) : owner;
  }
  if (owner.Is(Type::kLibrary) && owner->name->starts_with("typing.")) return owner;
  if (IsOpaque(owner)) return Operate(m, {Operation::Form::kItem, owner, {}, Passing({key})});
  return GetOwnItem(m, owner, key);
}

void SetOwnItem(Machine& m, Datum owner, Datum key, Datum value) {
  if (owner.Is(Type::kDict) || owner.Is(Type::kSet))
    return SetInTable(m, owner.object(), AsKey(m, key), value);
  if (!owner.Is(Type::kList))
    Raise(m, "TypeError", "a '" + m.ClassName(owner) + "' takes no items");
  if (IsSlice(key)) return SetSlice(m, owner.object(), key, value);
  SetInList(m, owner.object(), key, value);
}

void SetItem(Machine& m, Datum owner, Datum key, Datum value) {
  if (owner.Is(Type::kChoice)) {
    ForEachAlternative(m, owner, [&](Datum each) {
      SetItem(m, each, key, value);
      return None();
    });
  } else if (const Datum method = Override(m, owner, value ? "__setitem__" : "__delitem__")) {
    Call(m, method, Passing(value ? Data{key, value} : Data{key}));
  } else if (IsOpaque(owner)) {
    if (value) Operate(m, {Operation::Form::kStoreItem, owner, {}, Passing({key, value})});
  } else {
    if (!value && owner.Is(Type::kDict))
      Present(m, FindEntry(m, owner.object(), key), "KeyError", LiteralOf(m, key));
    SetOwnItem(m, owner, key, value);
  }
}

Datum OwnLength(Machine& m, Datum datum) {
  datum = Plain(datum);
  if (datum.Is(Type::kStr)) return Count(Characters(datum.text()).size());
  if (datum.Is(Type::kView)) datum = datum->items()[0];
  if (datum.type < Type::kTuple || datum.type > Type::kSet)
    Raise(m, "TypeError", "a '" + m.ClassName(datum) + "' has no length");
  FillRegistry(m, datum.object());
  if (datum.is_sequence())
    return datum->contents.items.is_exact() ? Count(datum->items().size()) : m.Unknown(sort::kInt);
  const auto is_doubtful = [](const Entry& entry) { return MayBeAbsent(entry.value); };
  return std::ranges::any_of(datum->table().entries(), is_doubtful) ? m.Unknown(sort::kInt)
                                                                    : Count(datum->table().size());
}

Datum Length(Machine& m, Datum datum) {
  if (datum.Is(Type::kChoice))
    return ForEachAlternative(m, datum, [&](Datum each) { return Length(m, each); });
  if (const Datum method = Override(m, datum, "__len__")) return Call(m, method, {});
  if (const Facts* facts = TensorFacts(datum);
      facts != nullptr && facts->of == Facts::Of::kTensor && !facts->sizes.empty())
    return DatumOf(m, facts->sizes[0]);
  return IsOpaque(datum) ? m.Unknown(sort::kInt) : OwnLength(m, datum);
}

Datum OwnContains(Machine& m, Datum container, Datum item) {
  container = Plain(container);
  if (container.Is(Type::kStr)) {
    item = Plain(item);
    if (!item.Is(Type::kStr) && !item.is_vague() && !IsOpaque(item))
      Raise(m, "TypeError", "`in` a string needs a string");
    return item.Is(Type::kStr) ? Bool(container.text().find(item.text()) != std::string::npos)
                               : m.Unknown(sort::kBool);
  }
  if (container.Is(Type::kView) && *container->name == "keys") container = container->items()[0];
  if (container.Is(Type::kDict) || container.Is(Type::kSet)) {
    const Datum found = FindEntry(m, container.object(), item);
    return found && MayBeAbsent(found) ? m.Unknown(sort::kBool) : Bool(static_cast<bool>(found));
  }
  const Items items = container.is_sequence() && !container->is_registry ? container->contents.items
                                                                         : Collect(m, container);
  bool is_sure = true;
  for (size_t i = 0; i < items.values.size(); ++i) {
    const std::optional<bool> same = Equal(m, items.values[i], item);
    if (same == true && i < items.SureCount()) return Bool(true);
    is_sure &= same == false;
  }
  return is_sure ? Bool(false) : m.Unknown(sort::kBool);
}

Datum Contains(Machine& m, Datum container, Datum item) {
  if (container.Is(Type::kChoice))
    return ForEachAlternative(m, container, [&](Datum each) { return Contains(m, each, item); });
  if (item.Is(Type::kChoice))
    return ForEachAlternative(m, item, [&](Datum each) { return Contains(m, container, each); });
  if (const Datum method = Override(m, container, "__contains__"))
    return m.Truthy(Truth(m, Call(m, method, Passing({item}))));
  return IsOpaque(container) ? m.Unknown(sort::kBool) : OwnContains(m, container, item);
}

void Update(Machine& m, Datum dict, Datum other) {
  if (other.Is(Type::kChoice)) {
    ForEachAlternative(m, other, [&](Datum each) {
      Update(m, dict, each);
      return None();
    });
  } else if (other.Is(Type::kDict) && !Override(m, other, "__iter__")) {
    FillRegistry(m, other.object());
    m.steps += static_cast<int64_t>(other->table().size());
    for (const Entry& entry : std::vector(other->table().entries())) {
      Datum value = Force(m, entry.value);
      if (MayBeAbsent(value))
        value = Join(m.heap, WithoutAbsent(m.heap, value),
                     IsVagueKey(entry.key) ? Datum() : dict->table().Get(entry.key));
      SetOwnItem(m, dict, entry.key, value);
      // A layer's children stay such when its `__dict__` is copied.
      Entry* copy = entry.is_child ? m.heap.Write(dict.object()).table.Find(entry.key) : nullptr;
      if (copy != nullptr) copy->is_child = true;
    }
  } else if (IsOpaque(other)) {
    SetOwnItem(m, dict, m.Unknown(sort::kForeign), Operate(m, {Operation::Form::kElement, other}));
  } else {
    Call(m, Builtin(m, "_update"), Passing({dict, other}));
  }
}

}  // namespace irtool::interpreter
