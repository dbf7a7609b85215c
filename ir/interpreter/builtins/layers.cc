// What the stand-ins for `Module` and `Cell` are built on. A layer's children are those of its
// attributes that are flagged so.
#include <algorithm>

#include "ir/interpreter/builtins/natives.h"
#include "ir/interpreter/shapes/applying.h"
#include "ir/interpreter/shapes/tensors.h"

namespace irtool::interpreter {
namespace {

using A = const Arguments&;

bool MayBeLayer(Datum value) {
  return std::ranges::any_of(Alternatives(value), [](Datum each) {
    return IsLayer(each) || (each.Is(Type::kUnknown) && (each->sorts & sort::kCell) != 0);
  });
}

void RegisterAs(Machine& m, Object* layer, Datum name, Datum value, bool is_child) {
  Object* attributes = m.AttributesOf(layer);
  is_child |= MayBeLayer(value);
  const Entry* old = attributes->table().Find(name);
  // What takes a parameter's place is a parameter. MindSpore puts a plain tensor into the old one.
  if (old != nullptr && IsParameter(old->value) && !is_child && !IsParameter(value) &&
      !value.Is(Type::kNone) && !value.Is(Type::kChoice)) {
    if (TensorFacts(AsTensor(m, value)) != nullptr) return;
    value = m.Unknown(old->value->sorts);
    value->contents.is_parameter = true;
  }
  // The frameworks keep children apart, so one that replaces a setting comes last.
  if (is_child && old != nullptr && !old->is_child) m.heap.Write(attributes).table.Remove(name);
  SetPlainly(m, layer, name, value);
  Table& table = m.heap.Write(attributes).table;
  Entry* entry = name.is_vague() ? &table.At(table.size() - 1) : table.Find(name);
  if (entry == nullptr) return;
  entry->is_child |= is_child;
  entry->is_assigned = true;
}

Datum Register(Machine& m, A a, bool is_child) {
  if (!a.At(0).Is(Type::kInstance)) return Lose(m, a.All());
  return ForEachAlternative(m, Plain(Required(m, a, 1)), [&](Datum name) {
    const bool is_position =
        name.Is(Type::kStr) && name.text().find_first_not_of("0123456789") == std::string::npos;
    // In a loop of unknown length, the first pass is one of many.
    if (is_child && is_position && a.At(0)->born < m.paths.repeats_since &&
        !m.AttributesOf(a.At(0).object())->table().Get(name))
      name = m.Unknown(sort::kStr);
    if (!name.Is(Type::kStr) && !name.is_vague())
      Raise(m, "TypeError", "a child's name must be a string");
    RegisterAs(m, a.At(0).object(), name, Required(m, a, 2), is_child);
    return None();
  });
}

Datum Children(Machine& m, A a) {
  if (!a.At(0).Is(Type::kInstance)) return Lose(m, {});
  if (a.At(0)->outside != 0 && m.observer != nullptr) m.observer->Enumerate(a.At(0).object());
  Object* children = m.New(Type::kDict);
  const bool is_container = LayerKindOf(a.At(0)) >= LayerKind::kSequential;
  for (const Entry& entry : m.AttributesOf(a.At(0).object())->table().entries()) {
    ++m.steps;
    if (!entry.is_child) continue;
    const bool is_doubtful = entry.value.Is(Type::kUnknown) && !is_container;
    children->contents.table.Add(
        {entry.key, is_doubtful ? Join(m.heap, entry.value, {}) : entry.value});
  }
  return children;
}

Datum Child(Machine& m, A a) {
  if (!a.At(0).Is(Type::kInstance)) return Lose(m, {});
  return Present(m, FindEntry(m, m.AttributesOf(a.At(0).object()), Required(m, a, 1)),
                 "AttributeError", LiteralOf(m, a.At(1)));
}

constexpr Native kLayerNatives[] = {
    {"_irtool.register", [](Machine& m, A a) { return Register(m, a, false); }},
    {"_irtool.adopt", [](Machine& m, A a) { return Register(m, a, true); }},
    {"_irtool.children", Children},
    {"_irtool.child", Child},
    {"_irtool.compute",
     [](Machine& m, A a) {
       return Operate(m, {Operation::Form::kLayer, Required(m, a, 0), {}, a.After(1)});
     }},
};

}  // namespace

std::span<const Native> LayerNatives() { return kLayerNatives; }

}  // namespace irtool::interpreter
