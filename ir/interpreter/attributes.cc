// Reading and writing attributes, with descriptors and `__getattr__`.
#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/applying.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

// `first`, and where that is absent, what `otherwise` gives.
template <typename Otherwise>
Datum OrElse(Machine& m, Datum first, const Otherwise& otherwise) {
  if (!MayBeAbsent(first)) return first;
  if (!first) return otherwise();
  const auto present = [&] { return Outcome{Exit::kNone, WithoutAbsent(m.heap, first)}; };
  return ValueOf(
      Fork(m, {}, {}, {{{}, present}, {{}, [&] { return Outcome{Exit::kNone, otherwise()}; }}}));
}

constexpr Words kCastingLayers{"to to_float half double bfloat16"};

bool IsSpecial(Name name) { return name->starts_with("__") && name->ends_with("__"); }

bool HasInClass(Machine& m, Datum member, Name name) {
  return member.Is(Type::kInstance) && FindInClass(m, member->cls, name);
}

// What a real class has and its stand-in does not spell out.
Datum FindUnmodelled(Machine& m, Datum owner, const Object* cls, Name name) {
  const Name list = m.Intern("_unmodelled");
  for (const Datum base : cls->items()) {
    if (!base->is_stand_in) continue;
    // The methods of a built-in class that are written in Python.
    if (base->site.module == nullptr && !base->is_open &&
        base.object() != m.ClassOf(Type::kInstance) && !IsSpecial(name)) {
      const Datum more = Builtin(m, "_more_" + *base->name);
      const Datum found = more.Is(Type::kClass) ? FindInClass(m, more.object(), name) : Datum();
      if (found)
        return BindTo(m, found, owner.Is(Type::kClass) ? Datum() : owner, m.ClassOf(owner));
      if (more.Is(Type::kClass) && FindUnmodelled(m, owner, more.object(), name))
        return m.Unknown(sort::kForeign);
    }
    const Datum names = base->attributes->table().Get(list);
    if (!names.Is(Type::kStr) || !Words(names.text()).Contains(*name)) continue;
    if (IsLayer(owner) &&
        operators::Member(Framework::kMindSpore, operators::Form::kLayerMethod, *name).gives ==
            Gives::kSelf)
      return NewMethod(m,
                       kCastingLayers.Contains(*name) ? StandIn(m, "_layers", "cast")
                                                      : StandIn(m, "_irtool", "first"),
                       owner);
    const bool makes_layers = owner.Is(Type::kClass) && cls->layer_kind >= LayerKind::kLayer &&
                              (name->starts_with("from_") || name->starts_with("convert_"));
    const Datum unknown = m.Unknown(sort::kForeign | (makes_layers ? sort::kCell : 0));
    unknown->name = m.Intern(DottedNameOf(m, base) + "." + *name);
    return unknown;
  }
  if (!cls->is_open || (IsSpecial(name) && name != m.special.call)) return {};
  const Datum unknown = m.Unknown(cls->sorts != 0 ? cls->sorts : sort::kForeign);
  if (cls->sorts == 0) unknown->name = m.Intern(*cls->name + "." + *name);
  return Join(m.heap, unknown, {});
}

std::string QualifiedName(Datum definition) {
  std::string name = *definition->name;
  if (definition->site.module == nullptr) return name;
  const Tree& tree = definition->site.tree();
  for (const NodeId outer : tree.Ancestors(definition->site.node)) {
    if (tree.Is(outer, Kind::kFunctionDef)) name.insert(0, ".<locals>.");
    if (tree.Is(outer, Kind::kClassDef)) name.insert(0, ".");
    if (tree.Is(outer, Kind::kFunctionDef) || tree.Is(outer, Kind::kClassDef))
      name.insert(0, tree.Name(outer));
  }
  return name;
}

// What Python keeps outside an object's dict.
Datum FindBuiltIn(Machine& m, Datum owner, Name name) {
  if (*name == "__class__") return m.ClassOf(owner);
  if (*name == "__doc__") return m.Unknown(sort::kStr | sort::kNone);
  if (!owner.is_object()) return {};
  const bool is_plain = owner->cls->is_stand_in && owner.type < Type::kInstance;
  if (*name == "__dict__" && !is_plain) return m.AttributesOf(owner.object());
  if (owner.Is(Type::kMethod)) {
    if (*name == "__func__" || *name == "__self__")
      return owner->items()[*name == "__self__" ? 1 : 0];
    return FindAttribute(m, owner->items()[0], name);
  }
  if (owner.type < Type::kClass || owner.type > Type::kNative) return {};
  if (*name == "__name__") return owner->name;
  if (*name == "__qualname__") return m.Text(QualifiedName(owner));
  if (owner.Is(Type::kClass)) return *name == "__mro__" ? m.Tuple(owner->items()) : Datum();
  if (*name == "__module__" && owner.Is(Type::kFunction)) return owner->frame->module->name;
  if (*name == "__globals__" && owner.Is(Type::kFunction)) return owner->frame->module->attributes;
  if (*name == "__code__") return Call(m, StandIn(m, "types", "CodeType"), Passing({owner}));
  return Words{"__module__ __annotations__ __defaults__ __kwdefaults__ __closure__"}.Contains(*name)
             ? m.Unknown(sort::kForeign)
             : Datum();
}

Datum FindOfClass(Machine& m, Object* cls, Name name) {
  if (cls->outside != 0 && m.observer != nullptr) {
    if (const Datum outside = m.observer->Attribute(cls, name)) return outside;
  }
  const Datum of_metaclass = FindInClass(m, cls->cls, name);
  if (HasInClass(m, of_metaclass, m.special.set)) return BindTo(m, of_metaclass, cls, cls->cls);
  const bool is_own = *name == "__name__" || *name == "__qualname__" || *name == "__annotations__";
  Datum member = is_own ? cls->attributes->table().Get(name) : FindInClass(m, cls, name);
  if (!member && *name == "__annotations__") member = m.New(Type::kDict);
  return OrElse(m, BindTo(m, member, {}, cls), [&] {
    if (const Datum built_in = IsSpecial(name) ? FindBuiltIn(m, cls, name) : Datum())
      return built_in;
    if (of_metaclass) return BindTo(m, of_metaclass, cls, cls->cls);
    if (*name == "mro") return NewMethod(m, Builtin(m, "_mro"), cls);
    const auto is_autograd = [&](Datum base) {
      return DottedNameOf(m, base).starts_with("torch.autograd.");
    };
    if (m.shapes.has_input && *name == "apply" && std::ranges::any_of(cls->items(), is_autograd))
      return NewMethod(m, StandIn(m, "_models", "apply"), cls);
    const Datum unmodelled = FindUnmodelled(m, cls, cls, name);
    return unmodelled && cls->is_open ? WithoutAbsent(m.heap, unmodelled) : unmodelled;
  });
}

Datum FindInherited(Machine& m, Object* super, Name name) {
  const Datum self = super->items()[1];
  if (!super->items()[0].Is(Type::kClass)) {
    const bool can_ask =
        m.observer != nullptr && super->items()[0].Is(Type::kFunction) && IsLayer(self);
    const Datum found =
        can_ask ? m.observer->Inherited(super->items()[0].object(), self.object(), name) : Datum();
    return found ? found : Lose(m, {self});
  }
  Object* after = super->items()[0].object();
  const bool is_class = self.Is(Type::kClass) && Derives(self.object(), after);
  Object* cls = is_class ? self.object() : m.ClassOf(self);
  if (cls == nullptr) return m.Unknown(sort::kLost);
  const auto position =
      static_cast<size_t>(std::ranges::find(cls->items(), Datum(after)) - cls->items().begin());
  const Datum member = FindInClass(m, cls, name, position + 1);
  if (!member) return WithoutAbsent(m.heap, FindUnmodelled(m, self, cls, name));
  if (*name == "__init_subclass__" && !member.Is(Type::kInstance)) return NewMethod(m, member, cls);
  return BindTo(m, member, is_class || name == m.special.make ? Datum() : self, cls);
}

}  // namespace

Datum FindInClass(Machine& m, const Object* cls, Name name, size_t from) {
  const Data& lineage = cls->items();
  for (size_t i = from; i < lineage.size(); ++i) {
    const Datum found = lineage[i]->attributes->table().Get(name);
    if (!found) continue;
    return MayBeAbsent(found)
               ? Join(m.heap, WithoutAbsent(m.heap, found), FindInClass(m, cls, name, i + 1))
               : found;
  }
  return {};
}

Datum BindTo(Machine& m, Datum member, Datum instance, Object* cls) {
  if (member.Is(Type::kChoice))
    return ForEachAlternative(m, member,
                              [&](Datum each) { return BindTo(m, each, instance, cls); });
  const bool is_method = member.Is(Type::kFunction) ||
                         (member.Is(Type::kNative) &&
                          (member->base != nullptr || member->native->name.starts_with('_')));
  if (is_method) return instance ? NewMethod(m, member, instance) : member;
  const Datum get =
      member.Is(Type::kInstance) ? FindInClass(m, member->cls, m.special.get) : Datum();
  return get ? Call(m, get, Passing({member, instance ? instance : None(), cls})) : member;
}

Datum Override(Machine& m, Datum owner, std::string_view name) {
  if (!owner.is_object() || owner->cls == nullptr ||
      (owner->cls->site.module == nullptr && owner->cls->is_stand_in &&
       owner->cls->layer_kind == LayerKind::kNone))
    return {};
  const Datum member = WithoutAbsent(m.heap, FindInClass(m, owner->cls, m.Intern(name)));
  return member.Is(Type::kNative) && member->base != nullptr ? Datum()
                                                             : BindTo(m, member, owner, owner->cls);
}

Datum FindPlainly(Machine& m, Datum owner, Name name) {
  if (owner.Is(Type::kClass)) return FindOfClass(m, owner.object(), name);
  Object* cls = m.ClassOf(owner);
  const bool is_code = owner.Is(Type::kFunction) || owner.Is(Type::kMethod);
  const Datum member = is_code && *name == "__module__" ? Datum() : FindInClass(m, cls, name);
  if (HasInClass(m, member, m.special.set)) return BindTo(m, member, owner, cls);
  const Object* attributes = owner.is_object() ? owner->attributes : nullptr;
  const Entry* own = attributes != nullptr ? attributes->table().Find(name) : nullptr;
  // The frameworks keep a layer's children where Python looks last.
  const bool is_hidden = own != nullptr && own->is_child && member && !member.Is(Type::kNative) &&
                         !(member.Is(Type::kFunction) && member->code->unit->is_stand_in);
  return OrElse(m, own != nullptr && !is_hidden ? own->value : Datum(), [&] {
    Observer* const observer = m.observer != nullptr ? m.observer : m.muted;
    if (owner.is_object() && owner->outside != 0 && observer != nullptr) {
      if (const Datum outside = observer->Attribute(owner.object(), name)) return outside;
    }
    return OrElse(m, BindTo(m, member, owner, cls), [&] {
      Datum found =
          IsSpecial(name) || owner.Is(Type::kMethod) ? FindBuiltIn(m, owner, name) : Datum();
      if (!found) found = FindUnmodelled(m, owner, cls, name);
      if (found || attributes == nullptr || !attributes->table().has_vague_keys()) return found;
      return FindEntry(m, owner->attributes, name);
    });
  });
}

Datum FindAttribute(Machine& m, Datum owner, Name name) {
  switch (owner.type) {
    case Type::kAbsent:
      return {};
    case Type::kChoice:
      return ForEachAlternative(m, owner, [&](Datum each) { return FindAttribute(m, each, name); });
    case Type::kUnknown:
      if (owner->outside != 0 && m.observer != nullptr)
        return m.observer->Attribute(owner.object(), name);
      return Join(m.heap, Operate(m, {Operation::Form::kAttribute, owner, *name}), {});
    case Type::kLibrary:
      if (owner->attributes != nullptr && owner->attributes->table().Get(name))
        return owner->attributes->table().Get(name);
      if (*name == "__name__") return m.Text(owner->name->substr(owner->name->rfind('.') + 1));
      return IsSpecial(name) && *name != "__version__" ? m.Unknown(sort::kForeign)
                                                       : LibraryName(m, *owner->name + "." + *name);
    case Type::kModule:
      return *name == "__dict__" ? owner->attributes : FindInModule(m, owner.object(), name);
    case Type::kSuper:
      return FindInherited(m, owner.object(), name);
    default:
      break;
  }
  const Object* cls = m.ClassOf(owner);
  const Datum first = FindInClass(m, cls, m.special.getattribute);
  const auto find = [&] {
    return first.Is(Type::kNative) ? FindPlainly(m, owner, name)
                                   : Call(m, first, Passing({owner, name}));
  };
  const Datum last = FindInClass(m, cls, m.special.getattr);
  if (!last || last.Is(Type::kNative)) return find();
  return OrElse(m, Catching(m, "AttributeError", find),
                [&] { return Call(m, BindTo(m, last, owner, m.ClassOf(owner)), Passing({name})); });
}

Datum GetAttribute(Machine& m, Datum owner, Name name) {
  if (owner.Is(Type::kUnknown) && owner->outside == 0) {
    if (owner->sorts == sort::kLost) MayRaise(m, owner, false);
    return Operate(m, {Operation::Form::kAttribute, owner, *name});
  }
  const Datum found = FindAttribute(m, owner, name);
  if (!MayBeAbsent(found)) return found;
  // Code that was not followed may have given it one.
  if (!found && owner.is_object() && owner->contents.lost.module != nullptr)
    return m.heap.Unknown(sort::kLost | sort::kCell, owner->contents.lost);
  const Object* cls =
      owner.Is(Type::kClass) || owner.Is(Type::kModule) ? owner.object() : m.ClassOf(owner);
  return Present(m, found, "AttributeError",
                 "'" + (cls != nullptr ? *cls->name : "?") + "' has no attribute '" + *name + "'");
}

void SetPlainly(Machine& m, Datum owner, Datum name, Datum value) {
  if (!owner.is_object()) Raise(m, "AttributeError", "it can take no attribute");
  if (name.Is(Type::kStr)) {
    const Datum member = FindInClass(m, owner->cls, name.name());
    if (HasInClass(m, member, m.special.set)) {
      CallMethod(m, member, value ? m.special.set : m.Intern("__delete__"),
                 Passing(value ? Data{owner, value} : Data{owner}));
      return;
    }
    if (name.text() == "__dict__" || name.text() == "__class__") {
      // The trail does not keep these, so they can only change on every path.
      const bool can_change = m.doubt() == 0 || owner->born == m.heap.time();
      if (can_change && name.text() == "__dict__" && value.Is(Type::kDict)) {
        owner->attributes = value.object();
      } else if (can_change && value.Is(Type::kClass) && !m.paths.is_held &&
                 owner.Is(Type::kInstance)) {
        owner->cls = value.object();
      } else {
        Escape(m, owner);
      }
      return;
    }
  }
  Object* attributes = m.AttributesOf(owner.object());
  if (name.is_vague() && IsLayer(owner) && value) {
    // The key shows the doubt, and is most likely a new one.
    m.heap.Write(attributes).table.Set(m.Unknown(sort::kStr), Join(m.heap, value, {}));
  } else {
    if (!value && !name.is_vague())
      Present(m, attributes->table().Get(name), "AttributeError", "there is none to delete");
    SetOwnItem(m, attributes, name, value);
  }
}

void SetAttribute(Machine& m, Datum owner, Datum name, Datum value) {
  if (owner.Is(Type::kChoice) || name.Is(Type::kChoice)) {
    const bool is_owner = owner.Is(Type::kChoice);
    ForEachAlternative(m, is_owner ? owner : name, [&](Datum each) {
      SetAttribute(m, is_owner ? each : owner, is_owner ? name : each, value);
      return None();
    });
  } else if (owner.Is(Type::kLibrary) && name.Is(Type::kStr) && value) {
    m.heap.Write(m.AttributesOf(owner.object())).table.Set(name, value);
  } else if (owner.Is(Type::kUnknown) || owner.Is(Type::kLibrary)) {
    if (value.type >= Type::kTuple && value.type <= Type::kSet) Escape(m, value);
    if (name == Datum(m.Intern("data")) && TensorFacts(owner) != nullptr)
      m.heap.Write(owner.object()).facts = TensorFacts(AsTensor(m, value));
  } else if (const Datum hook = Override(m, owner, value ? "__setattr__" : "__delattr__")) {
    Call(m, hook, Passing(value ? Data{name, value} : Data{name}));
  } else {
    SetPlainly(m, owner, Plain(name), value);
  }
}

}  // namespace irtool::interpreter
