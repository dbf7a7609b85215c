// Making classes and their instances, and asking how they are related.
#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "ir/values/semantics.h"

namespace irtool::interpreter {
namespace {

using Verdict = std::optional<bool>;

// C3, as Python does it.
Data Lineage(Machine& m, const Data& bases) {
  std::vector<Data> lists;
  for (const Datum base : bases) lists.push_back(base->items());
  lists.push_back(bases);
  Data lineage;
  while (std::erase(lists, Data()), !lists.empty()) {
    const auto can_lead = [&](const Data& list) {
      return std::ranges::none_of(lists, [&](const Data& other) {
        return std::find(other.begin() + 1, other.end(), list[0]) != other.end();
      });
    };
    const auto leader = std::ranges::find_if(lists, can_lead);
    // A stand-in may have other bases than the real class, so a conflict is no error.
    const Datum next = (leader != lists.end() ? *leader : lists[0])[0];
    lineage.push_back(next);
    for (Data& list : lists) std::erase(list, next);
  }
  m.steps += static_cast<int64_t>(lineage.size() * bases.size());
  return lineage;
}

// A base as a class. `is_lost` is set if that may not be all of it.
Datum BaseClass(Machine& m, Datum base, bool& is_lost) {
  if (base.Is(Type::kClass)) return base;
  is_lost |= !base.Is(Type::kLibrary) || !IsFromKnownLibrary(m, base);
  if (base.Is(Type::kChoice)) return BaseClass(m, base->items()[0], is_lost);
  return OpaqueClass(m, base.Is(Type::kLibrary) ? *base->name : "", {});
}

// With a base that cannot be followed, the file's imports tell whether it is a network.
Datum LikelyBase(Machine& m, const Frame& body) {
  const Module& file = *body.module->site.module;
  const Table& members = body.variables->table();
  if (members.Get(m.Intern("construct")) && file.Imports("mindspore"))
    return StandIn(m, "mindspore.nn", "Cell");
  return members.Get(m.Intern("forward")) && file.Imports("torch")
             ? StandIn(m, "torch.nn", "Module")
             : Datum();
}

void Announce(Machine& m, Object* cls, const Arguments& keywords) {
  for (const Entry& entry : std::vector(cls->attributes->table().entries())) {
    if (!entry.value.Is(Type::kInstance)) continue;
    if (const Datum hook = Override(m, entry.value, "__set_name__"))
      Call(m, hook, Passing({cls, entry.key}));
  }
  Datum hook = FindInClass(m, cls, m.Intern("__init_subclass__"), 1);
  if (hook.Is(Type::kInstance)) hook = GetAttribute(m, hook, m.Intern("__func__"));
  if (!hook.Is(Type::kFunction)) return;
  Arguments arguments = keywords;
  arguments.positional = {{cls}};
  Call(m, hook, std::move(arguments));
}

Verdict AnyOfTypes(Machine& m, Datum types, const std::function<Verdict(Datum)>& test) {
  if (types.Is(Type::kUnknown)) return std::nullopt;
  if (!types.Is(Type::kTuple) && !types.Is(Type::kChoice)) return test(types);
  const Scoped deeper(m.depth, m.depth + 1);
  Verdict any = types->contents.items.is_exact() && m.depth < 1000 ? Verdict(false) : std::nullopt;
  for (const Datum each : any ? types->items() : Data()) {
    const Verdict own = AnyOfTypes(m, each, test);
    if (own == true && types.Is(Type::kTuple)) return true;
    if (own != false) any = std::nullopt;
  }
  return any;
}

Verdict IsUnknownOfType(Machine& m, Sorts sorts, Datum type) {
  if (type == Datum(m.ClassOf(Type::kInstance))) return true;
  if ((sorts & (sort::kLost | sort::kGuessed)) != 0) return std::nullopt;
  const bool is_class = type.Is(Type::kClass);
  if (is_class && (!type->is_stand_in || type->layer_kind >= LayerKind::kLayer))
    return (sorts & sort::kCell) != 0 ? std::nullopt : Verdict(false);
  if ((sorts & (sort::kForeign | sort::kTorchOther | sort::kArray)) != 0 || !type.is_object() ||
      type->name == nullptr || (is_class && type->cls != m.ClassOf(Type::kClass)))
    return std::nullopt;
  const std::string name = DottedNameOf(m, type);
  Sorts wanted = name == "builtins.NoneType" ? sort::kNone : InstanceOf(name).sorts;
  if (wanted == sort::kInt) wanted |= sort::kBool;
  if (wanted == sort::kTensor) wanted |= sort::kParameter;
  if ((sorts & sort::kTensor) != 0) sorts |= sort::kTuple;
  if ((wanted & (sort::kUnknown | sort::kTorchOther)) != 0)
    return (sorts & (sort::kTyped | sort::kDevice)) != 0 ? std::nullopt : Verdict(false);
  if ((sorts & wanted) == 0) return false;
  return (sorts & ~wanted) == 0 && (is_class || name.ends_with(".Tensor")) ? Verdict(true)
                                                                           : std::nullopt;
}

Verdict IsTensorOfType(Machine& m, Datum tensor, Datum type) {
  if (!type.Is(Type::kLibrary) && !type.Is(Type::kClass)) return std::nullopt;
  const std::string name = DottedNameOf(m, type);
  const std::string_view last = library::LastPart(name);
  const bool is_own =
      library::Package(name) == (tensor->sorts == sort::kTorchTensor ? "torch" : "mindspore");
  if (is_own && last == "Tensor") return true;
  if (is_own && last == "Parameter") return tensor->contents.is_parameter;
  // `torch.FloatTensor` tests a dtype and a device.
  const bool may_be =
      (is_own && last.ends_with("Tensor") && last != "DTensor") ||
      Words{"object Iterable Sized Hashable Container Collection Variable Buffer"}.Contains(last);
  return may_be ? IsUnknownOfType(m, sort::kForeign, type) : false;
}

Verdict IsClassOfType(Machine& m, Object* cls, Datum type) {
  if (type.Is(Type::kClass) && Derives(cls, type.object())) return true;
  if (type.Is(Type::kLibrary)) {
    const auto is_named = [&](Datum base) { return DottedNameOf(m, base) == *type->name; };
    if (std::ranges::any_of(cls->items(), is_named)) return true;
  } else if (!type.Is(Type::kClass)) {
    return std::nullopt;
  }
  // What a library derives its classes from does not show, but it is none of the user's.
  const bool may_hide =
      cls->is_open && (type.Is(Type::kLibrary) || (type->is_stand_in && type->is_open));
  const bool is_lost = cls->sorts == sort::kLost && (type.Is(Type::kLibrary) || type->is_stand_in);
  const bool are_frameworks = cls->layer_kind != LayerKind::kNone && type.Is(Type::kClass);
  return (may_hide && !are_frameworks) || is_lost ? std::nullopt : Verdict(false);
}

}  // namespace

bool Derives(const Object* cls, Object* base) {
  return std::ranges::find(cls->items(), Datum(base)) != cls->items().end();
}

std::string DottedNameOf(Machine& m, Datum definition) {
  if (definition.Is(Type::kNative)) {
    const std::string name(definition->native->name);
    return name.find('.') == name.npos || definition->base != nullptr ? "builtins." + name : name;
  }
  if (!definition.Is(Type::kClass) && !definition.Is(Type::kFunction))
    return definition.is_object() && definition->name != nullptr ? *definition->name : "";
  const Datum module = definition.Is(Type::kFunction)
                           ? definition->frame->module->name
                           : definition->attributes->table().Get(m.Intern("__module__"));
  if (!module.Is(Type::kStr) || module.text().empty()) return *definition->name;
  return library::Canonical(module.text() + "." + *definition->name);
}

Datum DefineClass(Machine& m, Frame& frame, NodeId definition) {
  const Tree& tree = frame.tree();
  NodeId first = tree.First(definition);
  while (tree[first].field == Field::kDecorator || tree.Is(first, Kind::kTypeParameter))
    first = tree.Next(first);
  Arguments arguments = EvaluateArguments(m, frame, first);
  bool is_lost = !arguments.is_exact();
  Data bases;
  for (const Datum base : arguments.positional.values) bases.push_back(BaseClass(m, base, is_lost));
  Datum metaclass = arguments.Keyword("metaclass");
  std::erase_if(arguments.keywords,
                [](const auto& keyword) { return *keyword.first == "metaclass"; });
  is_lost |= metaclass && !metaclass.Is(Type::kClass);
  if (!metaclass.Is(Type::kClass)) metaclass = m.ClassOf(Type::kClass);
  for (const Datum base : bases) {
    if (Derives(base->cls, metaclass.object())) metaclass = base->cls;
  }

  Frame& body = m.NewFrame(Frame::Kind::kClass, *frame.unit, frame.module, &frame);
  for (Frame* each = &body; each != nullptr; each = each->outer) each->is_kept = true;
  body.class_name = m.Intern(tree.Name(definition));
  body.first = m.heap.Unknown(sort::kLost, frame.At(definition));
  Store(m, body, m.Intern("__module__"), frame.module->name);
  ValueOf(RunBlock(m, body, tree.Last(definition)));
  const auto is_layer = [](Datum base) { return base->layer_kind != LayerKind::kNone; };
  if (is_lost && std::ranges::none_of(bases, is_layer)) {
    if (const Datum likely = LikelyBase(m, body)) bases.push_back(likely);
  }

  Object* members = m.New(Type::kDict);
  members->contents.table = body.variables->table();
  arguments.positional = {{body.class_name, m.Tuple(bases), members}};
  SetSite(m, frame, definition);
  const Scoped defining(m.defining, &body);
  const Datum made = Invoke(m, metaclass, std::move(arguments));
  if (is_lost && made.Is(Type::kClass)) m.heap.Write(made.object()).lost = frame.At(definition);
  return made;
}

Datum MakeClass(Machine& m, Object* metaclass, Name name, const Data& bases, Object* members,
                const Arguments& keywords) {
  for (const Datum base : bases) {
    if (Derives(base->cls, metaclass)) metaclass = base->cls;
  }
  const Data direct = bases.empty() ? Data{m.ClassOf(Type::kInstance)} : bases;
  Object* cls = m.heap.New(Type::kClass, metaclass);
  cls->name = name;
  cls->site = m.site;
  cls->contents.items.values = Lineage(m, direct);
  cls->contents.items.values.insert(cls->contents.items.values.begin(), cls);
  Table& table = m.AttributesOf(cls)->contents.table = members->table();
  table.Set(m.Intern("__bases__"), m.Tuple(direct));
  if (Frame* body = m.defining; body != nullptr && body->class_name == name && !body->made_class) {
    body->made_class = cls;
    cls->site = body->first->site;
    cls->is_stand_in = body->unit->is_stand_in;
  }
  if (const Datum kind = table.Get(m.Intern("_layer_kind"));
      cls->is_stand_in && kind.Is(Type::kStr)) {
    constexpr std::string_view kKinds[] = {"", "operator", "layer", "sequential", "list", "dict"};
    cls->layer_kind = static_cast<LayerKind>(std::ranges::find(kKinds, kind.text()) - kKinds);
  }
  cls->is_open = cls->is_stand_in && table.Get(m.Intern("_unmodelled")) == Datum(m.Intern("*"));
  for (const Datum base : direct) {
    cls->layer_kind = std::max(cls->layer_kind, base->layer_kind);
    cls->is_open |= base->is_open;
    cls->sorts |= base->sorts;
    if (base->contents.lost.module != nullptr) cls->contents.lost = base->contents.lost;
  }
  Announce(m, cls, keywords);
  return cls;
}

Datum Instantiate(Machine& m, Object* cls, const Arguments& arguments) {
  const Ref site = m.site;
  Arguments all = arguments;
  all.Prepend(cls);
  const Datum made = Call(m, GetAttribute(m, cls, m.special.make), std::move(all));
  const bool is_own = made.is_object() && made->cls != nullptr && Derives(made->cls, cls);
  if (!is_own || (cls == m.ClassOf(Type::kClass) && arguments.size() == 1)) return made;
  if (LayerKindOf(made) != LayerKind::kNone && !made->origin) {
    made->origin = std::make_unique<Origin>(Origin{arguments, {site}, m.layers_built++});
    m.heap.Write(made.object()).lost = cls->contents.lost;
  }
  const Datum init = FindInClass(m, made->cls, m.special.init);
  if (init.Is(Type::kNative) && init->base == m.ClassOf(Type::kInstance)) {
    // A class that is not followed keeps what it is given, and may change it.
    if (cls->sorts == sort::kLost) Lose(m, arguments.All());
    return made;
  }
  const size_t problems = m.problems.size();
  Call(m, BindTo(m, init, made, made->cls), arguments);
  if (m.problems.size() > problems && IsLayer(made) && made->contents.lost.module == nullptr &&
      !std::exchange(m.problems.back().is_marked, true))
    m.heap.Write(made.object()).lost = m.problems.back().site;
  m.site = site;
  return made;
}

std::optional<bool> IsSubclass(Machine& m, Datum cls, Datum type) {
  if (cls == type && !cls.is_vague()) return true;
  if (cls.is_vague()) return std::nullopt;
  return AnyOfTypes(m, type, [&](Datum each) -> Verdict {
    if (cls.Is(Type::kLibrary))
      return each.Is(Type::kClass) &&
                     (!each->is_stand_in || each->layer_kind != LayerKind::kNone) &&
                     IsFromKnownLibrary(m, cls)
                 ? Verdict(false)
                 : std::nullopt;
    if (!cls.Is(Type::kClass)) Raise(m, "TypeError", "issubclass() needs a class");
    const Verdict plainly = IsClassOfType(m, cls.object(), each);
    const Datum check = plainly != true ? Override(m, each, "__subclasscheck__") : Datum();
    return check ? Truth(m, Call(m, check, Passing({cls}))) : plainly;
  });
}

std::optional<bool> IsInstance(Machine& m, Datum datum, Datum type) {
  if (datum.Is(Type::kChoice)) {
    const Verdict first = IsInstance(m, datum->items()[0], type);
    const auto agrees = [&](Datum each) { return !each || IsInstance(m, each, type) == first; };
    return std::ranges::all_of(datum->items(), agrees) ? first : std::nullopt;
  }
  if (!datum) return false;
  return AnyOfTypes(m, type, [&](Datum each) -> Verdict {
    if (TensorFacts(datum) != nullptr && datum->sorts != sort::kArray)
      return IsTensorOfType(m, datum, each);
    if (datum.Is(Type::kUnknown)) return IsUnknownOfType(m, datum->sorts, each);
    if (datum.Is(Type::kLibrary)) {
      // A listed name is a function or a class, and so none of Python's plain values.
      const bool is_code = operators::IsListed(operators::Named(*datum->name)) ||
                           (IsFromKnownLibrary(m, datum) && library::IsClassName(*datum->name));
      const Sorts dtype = DtypeNamed(*datum->name).sorts;
      if (dtype != 0 && each.Is(Type::kLibrary) && each->name->ends_with(".dtype")) return true;
      const bool is_own_class =
          each.Is(Type::kClass) && each->site.module != nullptr && IsFromKnownLibrary(m, datum);
      if ((is_code || dtype != 0 || is_own_class) && each.Is(Type::kClass) &&
          each->cls == m.ClassOf(Type::kClass) && each.object() != m.ClassOf(Type::kClass) &&
          each.object() != m.ClassOf(Type::kFunction) &&
          each.object() != m.ClassOf(Type::kInstance))
        return false;
      return IsUnknownOfType(m, IsFromKnownLibrary(m, datum) ? sort::kForeign : sort::kLost, each);
    }
    if (each.Is(Type::kLibrary) && datum.Is(Type::kInstance) && datum->cls->is_stand_in &&
        *datum->cls->name == "Vector")
      return std::nullopt;
    if (const Datum check = Override(m, each, "__instancecheck__"))
      return Truth(m, Call(m, check, Passing({datum})));
    return IsSubclass(m, m.ClassOf(datum), each);
  });
}

}  // namespace irtool::interpreter
