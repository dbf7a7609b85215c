// `object`, `type`, `super`, and the functions that ask about any object.
#include <algorithm>

#include "ir/interpreter/builtins/natives.h"
#include "ir/operators/catalogue/catalogue.h"
#include "ir/operators/library.h"
#include "ir/values/semantics.h"

namespace irtool::interpreter {
namespace {

using A = const Arguments&;

Datum NewObject(Machine& m, A a) {
  if (!a.At(0).Is(Type::kClass)) return Lose(m, a.All());
  Object* instance = m.New(Type::kInstance);
  instance->cls = a.At(0).object();
  return instance;
}

Datum NewType(Machine& m, A a) {
  if (a.size() == 2) {
    return ForEachAlternative(m, a.At(1), [&](Datum each) -> Datum {
      if (m.ClassOf(each) != nullptr) return m.ClassOf(each);
      return m.Unknown(IsFromKnownLibrary(m, each) && !Flows(each) ? sort::kForeign : sort::kLost);
    });
  }
  const auto is_class = [](Datum each) { return each.Is(Type::kClass); };
  if (!is_class(a.At(0)) || !a.At(1).Is(Type::kStr) || !a.At(2).Is(Type::kTuple) ||
      !std::ranges::all_of(a.At(2)->items(), is_class) || !a.At(3).Is(Type::kDict))
    return Lose(m, a.All());
  return MakeClass(m, a.At(0).object(), a.At(1).name(), a.At(2)->items(), a.At(3).object(), a);
}

Datum NewSuper(Machine& m, A a) {
  Frame* method = m.running;
  while (method != nullptr && method->kind == Frame::Kind::kComprehension) method = method->outer;
  if (method == nullptr || method->function == nullptr) return Lose(m, a.All());
  const Datum self = a.size() > 2 ? a.At(2) : method->first;
  Datum cls = a.At(1);
  for (const Frame* each = method; !cls && each != nullptr; each = each->outer) {
    if (each->made_class != nullptr) cls = each->made_class;
  }
  // Only the observer knows where a live method stands among its class's bases.
  const bool is_live = method->function->frame->module->name->empty();
  if (is_live || !cls.Is(Type::kClass)) cls = method->function;
  return self ? m.Pair(Type::kSuper, cls, self) : Lose(m, {});
}

// It may be absent. A name that is not known may be any that the object has.
Datum Lookup(Machine& m, Datum owner, Datum name) {
  return ForEachAlternative(m, Plain(name), [&](Datum each) {
    if (each.Is(Type::kStr)) return FindAttribute(m, owner, each.name());
    if (!each.is_vague()) Raise(m, "TypeError", "an attribute's name must be a string");
    Datum any =
        owner.Is(Type::kUnknown) ? Operate(m, {Operation::Form::kElement, owner}) : Lose(m, {});
    if (!IsLayer(owner) || owner->attributes == nullptr) return Join(m.heap, any, {});
    // The children that were stored under unknown names are most likely read under them.
    Data children;
    for (const Entry& entry : owner->attributes->table().entries()) {
      if (entry.is_child && IsVagueKey(entry.key)) children.push_back(entry.value);
    }
    return Join(m.heap, children.empty() ? any : AnyOf(m.heap, children), {});
  });
}

// Likewise where a missing one is no error.
Datum Probe(Machine& m, A a) {
  const Datum owner = Required(m, a, 0);
  const Datum found =
      Catching(m, "AttributeError", [&] { return Lookup(m, owner, Required(m, a, 1)); });
  const bool is_of_library =
      owner.Is(Type::kLibrary) || (owner.Is(Type::kModule) && owner->is_stand_in);
  const bool is_guessed =
      found.Is(Type::kLibrary)
          ? !operators::IsListed(operators::Named(*found->name))
          : found.Is(Type::kClass) && found->is_open && found->site.module == nullptr;
  if (is_of_library && is_guessed && DtypeNamed(*found->name).sorts == 0)
    return Join(m.heap, found, {});
  if (!found && owner.is_object() && owner->contents.lost.module != nullptr)
    return Join(m.heap, m.heap.Unknown(sort::kLost, owner->contents.lost), {});
  return found;
}

Datum GetAttr(Machine& m, A a) {
  if (a.size() < 3) {
    const Datum name = Plain(Required(m, a, 1));
    return name.Is(Type::kStr) ? GetAttribute(m, a.At(0), name.name())
                               : Present(m, Lookup(m, a.At(0), name), "AttributeError", "");
  }
  const Datum found = Probe(m, a);
  if (!MayBeAbsent(found)) return found;
  return found ? Join(m.heap, WithoutAbsent(m.heap, found), a.At(2)) : a.At(2);
}

Datum Dir(Machine& m, A a) {
  const Datum owner = Required(m, a, 0);
  if (owner.Is(Type::kLibrary) || (owner.Is(Type::kModule) && owner->is_stand_in))
    return Call(m, Builtin(m, "_NamesOfLibrary"), Passing({owner}));
  const Object* cls = owner.Is(Type::kClass) ? owner.object() : m.ClassOf(owner);
  if (cls == nullptr) return m.Sequence(Type::kList, {{m.Unknown(sort::kStr)}, 0});
  const Datum names = m.New(Type::kSet);
  bool is_whole = !owner.Is(Type::kModule) || m.module_states[owner.object()].stars.empty();
  Data holders = cls->items();
  if (owner.is_object()) holders.push_back(owner);
  for (const Datum holder : holders) {
    for (const Entry& entry : m.AttributesOf(holder.object())->table().entries())
      SetOwnItem(m, names, entry.key, MayBeAbsent(entry.value) ? Join(m.heap, None(), {}) : None());
    is_whole &=
        !holder->is_open && !(holder->is_stand_in && holder->layer_kind != LayerKind::kNone);
  }
  if (!is_whole) SetOwnItem(m, names, m.Unknown(sort::kStr), None());
  return Call(m, Builtin(m, "sorted"), Passing({names}));
}

Datum IsCallable(Machine& m, A a) {
  return ForEachAlternative(m, Required(m, a, 0), [&](Datum each) {
    if (each.Is(Type::kLibrary))
      return m.Truthy(IsSurelyThere(each) ? std::optional(DtypeNamed(*each->name).sorts == 0)
                                          : std::nullopt);
    if (each.Is(Type::kUnknown))
      return (each->sorts & (sort::kAnyOwn | sort::kForeign)) != 0 ? m.Unknown(sort::kBool)
                                                                   : Bool(false);
    if (each.type >= Type::kClass && each.type <= Type::kMethod) return Bool(true);
    const Datum method = each.is_object() ? FindPlainly(m, each, m.special.call) : Datum();
    return method && MayBeAbsent(method) ? m.Unknown(sort::kBool) : Bool(static_cast<bool>(method));
  });
}

Datum Locals(Machine& m, A /*a*/) {
  if (m.running->kind == Frame::Kind::kModule) return m.running->variables;
  const Datum copy = m.New(Type::kDict);
  for (const Entry& entry : m.running->variables->table().entries()) {
    if (entry.key.Is(Type::kStr)) copy->contents.table.Add(entry);
  }
  return copy;
}

Datum Eval(Machine& m, A a) {
  Frame& caller = *m.running;
  return ForEachAlternative(m, Plain(Required(m, a, 0)), [&](Datum text) {
    if (!text.Is(Type::kStr)) return Lose(m, a.All());
    Frame* frame = &caller;
    for (size_t i = 1; i < a.size(); ++i) {
      if (!a.At(i).Is(Type::kDict)) continue;
      Object* module = i == 1 ? a.At(i)->base : frame->module;
      if (module == nullptr || module->frame == nullptr) module = m.builtins;
      frame = &m.NewFrame(Frame::Kind::kComprehension, *caller.unit, module,
                          i == 1 ? module->frame : frame);
      for (const Entry& entry :
           a.At(i)->base == nullptr ? a.At(i)->table().entries() : std::vector<Entry>())
        frame->variables->contents.table.Add(entry);
    }
    try {
      return EvaluateText(
          m, *frame,
          text.text().substr(std::min(text.text().find_first_not_of(" \t"), text.text().size())));
    } catch (const InputError& error) {
      Raise(m, "SyntaxError", error.what());
    }
  });
}

// It may do anything to what its caller can reach.
Datum Exec(Machine& m, A a) {
  NoteProblem(m, m.site, "`exec` is not followed");
  for (const Entry& entry : std::vector(m.running->variables->table().entries()))
    Escape(m, entry.value);
  if (m.running->kind == Frame::Kind::kModule) Escape(m, m.running->variables);
  return Lose(m, a.All());
}

Datum Copy(Machine& m, Datum original, std::map<Datum, Datum>* copies) {
  const Scoped deeper(m.depth, m.depth + 2);
  if (original.Is(Type::kChoice) && copies != nullptr) {
    Data all;
    for (const Datum each : original->items()) all.push_back(Copy(m, each, copies));
    return AnyOf(m.heap, all);
  }
  const bool is_parameter = original.is_object() && original->contents.is_parameter;
  if (original.type < Type::kTuple || (original.type > Type::kInstance && !is_parameter &&
                                       (copies == nullptr || !original.Is(Type::kMethod))))
    return original;
  if (copies != nullptr && copies->contains(original)) return copies->at(original);
  if (m.depth > 1000 || m.is_exhausted() ||
      (original.type > Type::kView && original.type < Type::kInstance))
    return Lose(m, {});
  if (const Datum method = Override(m, original, copies != nullptr ? "__deepcopy__" : "__copy__"))
    return Call(m, method, Passing(copies != nullptr ? Data{m.New(Type::kDict)} : Data()));
  FillRegistry(m, original.object());
  Object* copy = m.heap.New(original.type, original->cls);
  copy->site = original->site;
  copy->name = original->name;
  copy->sorts = original->sorts;
  if (original->origin)
    copy->origin = std::make_unique<Origin>(
        Origin{original->origin->arguments, original->origin->sites, m.layers_built++});
  if (copies != nullptr) (*copies)[original] = copy;
  Contents contents = original->contents;
  m.steps += static_cast<int64_t>(contents.table.size() + contents.items.values.size());
  for (size_t i = 0; copies != nullptr && i < contents.table.size(); ++i)
    contents.table.At(i).value = Copy(m, Force(m, contents.table.At(i).value), copies);
  for (Datum& item : contents.items.values) item = copies != nullptr ? Copy(m, item, copies) : item;
  m.heap.Write(copy) = std::move(contents);
  if (original->attributes != nullptr) {
    const Datum attributes = Copy(m, original->attributes, copies);
    if (attributes.Is(Type::kDict)) copy->attributes = attributes.object();
  }
  return copy;
}

// Code copies a function so, to give it another name or docstring.
Datum CopyFunction(Machine& m, A a) {
  const Datum original =
      a.At(1).Is(Type::kInstance) ? FindPlainly(m, a.At(1), m.Intern("_function")) : Datum();
  if (!original.Is(Type::kFunction) || a.At(2) != Datum(original->frame->module->attributes))
    return Lose(m, a.All());
  return Twin(m, original);
}

// The name, kind and default of each, in the numbers of `inspect.Parameter`.
// Code asks for these to tell a framework's releases apart.
Datum ListedParameters(Machine& m, const std::string& dotted) {
  const Catalogue* catalogue = Catalogue::Of(library::Package(dotted));
  const std::vector<std::string_view> names =
      catalogue != nullptr ? catalogue->Find(dotted).parameters : std::vector<std::string_view>();
  if (names.empty() ||
      std::ranges::any_of(names, [](std::string_view name) { return name.starts_with('*'); }))
    return m.Unknown(sort::kForeign);
  Data all;
  for (const std::string_view name : names) {
    Object* fallback = m.New(Type::kDict);
    fallback->contents.table.Add({Int(0), m.Unknown(sort::kForeign)});
    all.push_back(m.Tuple({m.Text(name), m.Unknown(sort::kInt), fallback}));
  }
  return m.List(std::move(all));
}

Datum ParametersOfFunction(Machine& m, A a) {
  const Datum function = Required(m, a, 0);
  if (function.Is(Type::kLibrary)) return ListedParameters(m, *function->name);
  if (!function.Is(Type::kFunction)) return m.Unknown(sort::kForeign);
  Data all;
  for (size_t i = 0; i < function->code->names.size(); ++i) {
    constexpr Variant kKinds[] = {Variant::kPositionalOnly, Variant::kPlain, Variant::kStar,
                                  Variant::kKeywordOnly, Variant::kDoubleStar};
    const Variant kind = function->code->signature.parameters[i].kind;
    // A default that was put off stays so until it is read.
    Object* fallback = m.New(Type::kDict);
    if (function->items()[i]) fallback->contents.table.Add({Int(0), function->items()[i]});
    all.push_back(m.Tuple(
        {function->code->names[i], Int(std::ranges::find(kKinds, kind) - kKinds), fallback}));
  }
  return m.List(std::move(all));
}

Datum AnnotationText(Machine& m, A a) {
  const Datum annotation = a.At(0).Is(Type::kDict) ? a.At(0)->table().Get(a.At(1)) : Datum();
  return annotation.Is(Type::kDeferred)
             ? m.Text(annotation->site.tree().OriginText(annotation->site.node))
             : m.Text("");
}

Datum HasHandlers(Machine& /*m*/, A a) {
  if (!a.At(0).Is(Type::kGenerator) || a.At(0)->frame->function == nullptr) return Bool(false);
  const Ref function = a.At(0)->frame->function->site;
  const Tree& tree = function.tree();
  return Bool(std::ranges::any_of(tree.Subtree(function.node).ToVector(), [&](NodeId id) {
    return tree.Is(id, Kind::kExceptHandler) &&
           std::ranges::any_of(tree.Subtree(tree.First(tree.Parent(id))).ToVector(),
                               [&](NodeId inner) { return tree.Is(inner, Kind::kYield); });
  }));
}

Datum UnknownOf(Machine& m, A a) {
  constexpr std::pair<std::string_view, Sorts> kSorts[] = {
      {"bool", sort::kBool},   {"int", sort::kInt},           {"float", sort::kFloat},
      {"str", sort::kStr},     {"torch", sort::kTorchTensor}, {"mindspore", sort::kParameter},
      {"numpy", sort::kArray}, {"lost", sort::kLost}};
  for (const auto& [name, sorts] : kSorts) {
    if (a.At(0) == Datum(m.Intern(name))) return m.Unknown(sorts);
  }
  return m.Unknown(sort::kForeign);
}

Datum SetThrough(Machine& m, A a, Datum value) {
  ForEachAlternative(m, Plain(Required(m, a, 1)), [&](Datum name) {
    SetPlainly(m, a.At(0), name, value);
    return None();
  });
  return None();
}

constexpr Native kObjectNatives[] = {
    {"object.__new__", NewObject},
    {"object.__init__", [](Machine&, A) { return None(); }},
    {"object.__init_subclass__", [](Machine&, A) { return None(); }},
    {"object.__getattribute__",
     [](Machine& m, A a) {
       const Datum name = Plain(Required(m, a, 1));
       if (!name.Is(Type::kStr)) return Lose(m, {});
       return Present(m, FindPlainly(m, a.At(0), name.name()), "AttributeError", name.text());
     }},
    {"object.__setattr__", [](Machine& m, A a) { return SetThrough(m, a, Required(m, a, 2)); }},
    {"object.__delattr__", [](Machine& m, A a) { return SetThrough(m, a, {}); }},
    {"object.__eq__",
     [](Machine& m, A a) {
       return a.At(0) == a.At(1) ? Bool(true) : Builtin(m, "NotImplemented");
     }},
    {"object.__hash__", [](Machine& m, A) { return m.Unknown(sort::kInt); }},
    {"object.__repr__", [](Machine& m, A) { return m.Unknown(sort::kStr); }},
    {"object.__str__", [](Machine& m, A) { return m.Unknown(sort::kStr); }},
    {"type.__new__", NewType},
    {"type.__call__",
     [](Machine& m, A a) {
       return a.At(0).Is(Type::kClass) ? Instantiate(m, a.At(0).object(), a.After(1))
                                       : Lose(m, a.All());
     }},
    {"super.__new__", NewSuper},
    {"method.__new__",
     [](Machine& m, A a) { return NewMethod(m, Required(m, a, 1), Required(m, a, 2)); }},
    {"function.__new__", CopyFunction},
    {"function.__get__",
     [](Machine& m, A a) {
       return Required(m, a, 1).Is(Type::kNone) ? a.At(0) : NewMethod(m, a.At(0), a.At(1));
     }},
    {"function.__call__", [](Machine& m, A a) { return Call(m, a.At(0), a.After(1)); }},
    {"method.__call__", [](Machine& m, A a) { return Call(m, a.At(0), a.After(1)); }},
    {"getattr", GetAttr},
    {"hasattr",
     [](Machine& m, A a) {
       const Datum found = Probe(m, a);
       return found && MayBeAbsent(found) ? m.Unknown(sort::kBool) : Bool(static_cast<bool>(found));
     }},
    {"setattr",
     [](Machine& m, A a) {
       SetAttribute(m, Required(m, a, 0), Plain(Required(m, a, 1)), Required(m, a, 2));
       return None();
     }},
    {"delattr",
     [](Machine& m, A a) {
       SetAttribute(m, Required(m, a, 0), Plain(Required(m, a, 1)), {});
       return None();
     }},
    {"isinstance",
     [](Machine& m, A a) { return m.Truthy(IsInstance(m, Required(m, a, 0), Required(m, a, 1))); }},
    {"issubclass",
     [](Machine& m, A a) { return m.Truthy(IsSubclass(m, Required(m, a, 0), Required(m, a, 1))); }},
    {"callable", IsCallable},
    {"dir", Dir},
    {"vars",
     [](Machine& m, A a) {
       return a.size() == 0 ? Locals(m, a) : GetAttribute(m, a.At(0), m.Intern("__dict__"));
     }},
    {"locals", Locals},
    {"globals", [](Machine& m, A) { return Datum(m.running->module->attributes); }},
    {"eval", Eval},
    {"exec", Exec},
    {"id",
     [](Machine& m, A a) {
       return a.At(0).is_vague() ? m.Unknown(sort::kInt) : Count(a.At(0).bits >> 1);
     }},
    {"copy.copy",
     [](Machine& m, A a) {
       return ForEachAlternative(m, Required(m, a, 0),
                                 [&](Datum each) { return Copy(m, each, nullptr); });
     }},
    {"copy.deepcopy",
     [](Machine& m, A a) {
       std::map<Datum, Datum> copies;
       return Copy(m, Required(m, a, 0), &copies);
     }},
    {"_irtool.first", [](Machine& m, A a) { return Required(m, a, 0); }},
    {"_irtool.unknown", UnknownOf},
    {"_irtool.lose", [](Machine& m, A a) { return Lose(m, a.All()); }},
    {"_irtool.is_known",
     [](Machine&, A a) {
       return Bool(a.At(0).type < Type::kLibrary &&
                   (!a.At(0).is_sequence() || a.At(0)->contents.items.is_exact()));
     }},
    {"_irtool.some",
     [](Machine& m, A a) { return m.Sequence(Type::kList, {a.positional.values, 0}); }},
    {"_irtool.other_than",
     [](Machine& m, A a) {
       Data others = Alternatives(Required(m, a, 0));
       std::erase(others, a.At(1));
       return others.empty() ? a.At(0) : AnyOf(m.heap, others);
     }},
    {"_irtool.parameters", ParametersOfFunction},
    {"_irtool.annotation_text", AnnotationText},
    {"_irtool.has_handlers", HasHandlers},
};

}  // namespace

std::span<const Native> ObjectNatives() { return kObjectNatives; }

}  // namespace irtool::interpreter
