#include "ir/network/proxies.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/interpreter/join.h"
#include "ir/interpreter/language.h"
#include "ir/interpreter/paths.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"

namespace irtool::network {
namespace {

using namespace interpreter;

// The built-ins that hand on what they are given.
constexpr Words kPassingBuiltins{"getattr super list tuple reversed iter next enumerate zip"};
constexpr Words kDictMethods{"keys values items get"};

// The fixed start of a name that is built from a string: `f"stage{i}"`, `"stage%d" % i`.
std::string_view FixedPrefix(const Tree& tree, NodeId id) {
  while (tree.Is(id, Kind::kBinOp) || tree.Is(id, Kind::kCall) || tree.Is(id, Kind::kAttribute)) {
    id = tree.Unwrap(tree.First(id));
  }
  if (!IsLiteral(tree, id, Variant::kStr) && !tree.Is(id, Kind::kJoinedStr)) return {};
  std::string_view text = tree.OriginText(id);
  text.remove_prefix(text.find_first_of("'\"") + 1);
  return text.substr(0, text.find_first_of("{%\\'\""));
}

bool GivesChildren(std::string_view name) {
  const auto form =
      name.starts_with('_') ? operators::Form::kLayerAttribute : operators::Form::kLayerMethod;
  return operators::Member(Framework::kTorch, form, name).gives == Gives::kChildren;
}

}  // namespace

Referents Proxies::Run(const std::function<Referents(Frame&)>& run) {
  const Scoped observer(m_.observer, this);
  const Scoped every_alternative(m_.heap.most_alternatives, std::numeric_limits<size_t>::max());
  const Question question(m_);
  const Trial trial(m_);
  Frame& frame = m_.NewFrame(Frame::Kind::kFunction, m_.UnitOf(lookup_.code()), m_.builtins,
                             m_.builtins->frame);
  frame.asks_observer = true;
  Referents result;
  Guarded([&] {
    result = run(frame);
    return Outcome();
  });
  m_.Release(frame);
  return result;
}

Datum Proxies::ProxyFor(Referent referent) {
  referent.found = referent.object();
  Datum& proxy = proxies_[referent];
  if (proxy) return proxy;
  const Description& description = layers_.Describe(referent.found);
  if (HasChildren(description.role)) {
    const char* cls = description.keyed ? "Dict" : (description.container ? "List" : "Holder");
    proxy = m_.heap.New(Type::kInstance, StandIn(m_, "_proxies", cls).object());
    proxy->born = 0;  // What an arm of a branch finds out about it holds in the others too.
  } else {
    proxy = m_.Unknown(sort::kGuessed | sort::kNone);
  }
  referents_.push_back(referent);
  proxy->outside = static_cast<uint32_t>(referents_.size());
  return proxy;
}

std::optional<Referent> Proxies::Behind(Datum datum) const {
  if (!datum.is_object() || datum->outside == 0) return std::nullopt;
  return referents_[datum->outside - 1];
}

Datum Proxies::Import(const Referents& value) {
  Data all;
  for (const Referent& referent : value.referents) all.push_back(ProxyFor(referent));
  if (!value.parts.empty()) {
    interpreter::Items items{.sure = value.positional ? interpreter::Items::kAll : 0};
    for (const Referents& part : value.parts) items.values.push_back(Import(part));
    all.push_back(m_.Sequence(Type::kList, std::move(items)));
  }
  if (all.size() > 1) return m_.Sequence(Type::kChoice, {std::move(all)});
  return all.empty() ? m_.Unknown(sort::kGuessed | sort::kNone) : all[0];
}

Referents Proxies::Export(Datum datum, int depth) {
  constexpr int kMaxNesting = 8;
  if (const std::optional<Referent> referent = Behind(datum)) return {{*referent}};
  if (!datum.is_object() || depth > kMaxNesting) return {};
  if (datum.Is(Type::kChoice)) return ExportAny(datum->items(), depth);
  if (datum.type > Type::kGenerator) return {};
  if (datum.Is(Type::kDict)) datum = CallMethod(m_, datum, m_.Intern("values"), {});

  const interpreter::Items items = Collect(m_, datum);
  // A display keeps its positions. Anything else is one of many.
  Referents whole{.positional = datum.is_sequence() && items.is_exact() &&
                                (datum.Is(Type::kTuple) || datum->site.module == nullptr ||
                                 datum->site.tree().Is(datum->site.node, Kind::kList))};
  if (!whole.positional) return {.parts = {ExportAny(items.values, depth + 1)}};
  for (const Datum item : items.values) whole.parts.push_back(Export(item, depth + 1));
  return whole;
}

Referents Proxies::ExportAny(const Data& values, int depth) {
  Referents any;
  for (const Datum value : values) any.Join(Export(value, depth));
  return any;
}

void Proxies::Note(ObjectId layer, bool Instance::* note) {
  if (lookup_.assumed() == nullptr && HasChildren(layers_.RoleOf(layer)))
    layers_.InstanceOf(layer).*note = true;
}

Referents Proxies::HeldIn(Datum holder) {
  const std::optional<Referent> referent = Behind(holder);
  return referent && lookup_.assumed() != nullptr
             ? Referents::Of(layers_.HeldBy(referent->object()))
             : Referents();
}

Datum Proxies::Global(Object* /*function*/, Name name) {
  const Tree& tree = lookup_.tree();
  Referents value;
  for (const NodeId id : tree.Subtree(expression_)) {
    if (IsRead(tree, id) && tree.Name(id) == *name) value.Join(lookup_.Of(id));
  }
  const bool is_builtin = value.referents.size() == 1 &&
                          layers_.Describe(value.referents[0].object()).name == "builtins." + *name;
  if (is_builtin && *name == "sorted") return Builtin(m_, "list");
  return is_builtin && kPassingBuiltins.Contains(*name) ? Builtin(m_, *name) : Import(value);
}

Referents Proxies::Member(ObjectId owner, const std::string& name) {
  const Description& description = layers_.Describe(owner);
  const Role role = description.role;
  const bool goes_anywhere = lookup_.assumed() != nullptr;
  Objects& objects = layers_.objects();
  if (goes_anywhere && (description.is_holder || HasChildren(role)) &&
      !objects.Getters(owner, name).empty())
    return {};  // What it returns has escaped.
  // Settings and tensors: reading their attributes could run anything, and finds no layer.
  if (role == Role::kOther && objects.IsLive() && name != "__call__" &&
      !(goes_anywhere && description.is_holder))
    return {};

  Referents found;
  if (HasChildren(role) && role != Role::kList) {
    Instance& instance = layers_.InstanceOf(owner);
    if (instance.added.contains(name)) return Referents::Of({instance.added.at(name)});
    for (Slot* slot : instance.slots) {
      if (slot->key == name && !slot->erased) found.referents.push_back({slot->object, slot});
    }
    if (!found.empty()) Note(owner, &Instance::indexed);
  }
  return found.empty() ? Referents::Of(objects.Attribute(owner, name)) : found;
}

Datum Proxies::Attribute(Object* owner, Name name) {
  const Referent referent = referents_[owner->outside - 1];
  const bool is_stand_ins = m_.running != nullptr && m_.running->unit->is_stand_in;
  if (owner->type == Type::kInstance &&
      (GivesChildren(*name) || Words{"_part _named_children"}.Contains(*name) ||
       (kDictMethods.Contains(*name) && layers_.Describe(referent.object()).keyed) ||
       (is_stand_ins && name->starts_with("__"))))
    return {};
  const Referents found = Member(referent.object(), *name);
  // Source does not show the framework's own.
  const bool is_itself = found.empty() && *name == "__call__" && owner->type == Type::kInstance;
  return is_itself ? Datum(owner) : Import(found);
}

void Proxies::Enumerate(Object* layer) {
  const ObjectId object = referents_[layer->outside - 1].object();
  Note(object, *m_.calls.back()->function->name == "__getitem__" ? &Instance::indexed
                                                                 : &Instance::iterated);
  // A plain dict shares its slots, and their keys, with whatever else holds those layers.
  const Description& description = layers_.Describe(object);
  const bool has_keys = description.role != Role::kList;
  Table children;
  for (Slot* slot : layers_.InstanceOf(object).Slots()) {
    const Datum child = ProxyFor({slot->object, slot});
    Datum key = m_.Text(slot->key);
    if (slot->key == "*" || (description.keyed && (!has_keys || children.Get(key)))) {
      key = m_.Unknown(sort::kGuessed);
    } else if (!has_keys || children.Get(key)) {
      key = m_.Text("#" + std::to_string(children.size()));
    }
    children.Add({key, child, /*is_child=*/true});
  }
  for (const Referent& held : HeldIn(layer).referents)
    children.Add({m_.Unknown(sort::kGuessed), ProxyFor(held), /*is_child=*/true});
  m_.AttributesOf(layer)->contents.table = std::move(children);
}

// `getattr(owner, name)`, for a name that is not known.
Referents Proxies::NamedByText(Datum owner) {
  const Tree& tree = m_.site.tree();
  const std::string_view prefix =
      FixedPrefix(tree, tree.Unwrap(tree.Next(tree.Next(tree.First(m_.site.node)))));
  Referents owners = Export(owner);
  if (owners.empty() && lookup_.assumed() != nullptr) owners = lookup_.assumed()->escaped;
  Referents found;
  for (const Referent& each : owners.referents) {
    found.Join(HeldIn(ProxyFor(each)));
    if (!HasChildren(layers_.RoleOf(each.object()))) continue;
    Note(each.object(), &Instance::indexed);
    for (Slot* slot : layers_.InstanceOf(each.object()).Slots()) {
      if (slot->key == "*" || slot->key.starts_with(prefix)) found.Join({{{slot->object, slot}}});
    }
  }
  return found;
}

bool Proxies::LooksAtArguments(Datum callee) {
  return std::ranges::any_of(Alternatives(callee), [&](Datum each) {
    return each.Is(Type::kUnknown) ? lookup_.assumed() != nullptr : !Behind(each);
  });
}

std::optional<Datum> Proxies::Call(Datum callee, const interpreter::Arguments& arguments) {
  if (const std::optional<Referent> referent = Behind(callee)) {
    const bool builds = layers_.RoleOf(referent->found) == Role::kClass && !referent->built;
    return builds ? ProxyFor({.found = referent->found, .built = true}) : Import({});
  }
  if (!callee.is_object() || callee.is_vague() || callee->name == nullptr ||
      m_.running == nullptr || m_.running->unit->is_stand_in)
    return std::nullopt;
  const std::string& name = *callee->name;
  if (name == "super") return super_ = Import({});
  if (name == "getattr" && arguments.size() > 1 && !arguments.At(1).Is(Type::kStr))
    return Import(NamedByText(arguments.At(0)));
  if (name == "zip" || name == "enumerate") {
    for (const Referent& each : ExportAny(arguments.positional.values).referents)
      Note(each.object(), &Instance::indexed);
  }
  return std::nullopt;
}

Datum Proxies::Operate(const Operation& operation, Datum /*result*/) {
  using Form = Operation::Form;
  const Datum subject = operation.subject;
  const Context& context = lookup_.context();
  const Assumptions* assumed = lookup_.assumed();
  const std::string name(operation.name);
  if (operation.form == Form::kAttribute && subject == super_ && context.self != kNoObject)
    return Import(Referents::Of(layers_.objects().Inherited(context.function, context.self, name)));
  if (operation.form == Form::kMethod && Behind(subject)) {
    const Datum member = Attribute(subject.object(), m_.Intern(name));
    const Datum built = interpreter::Call(m_, member, {});
    if (!Export(built).empty()) return built;
  }
  if (assumed == nullptr) return Import({});

  // An owner of unknown origin may be whatever has escaped.
  Referents found;
  const bool is_member = operation.form == Form::kAttribute ||
                         (operation.form == Form::kMethod && GivesChildren(name));
  for (size_t i = 0; is_member && !Behind(subject) && i < assumed->escaped.referents.size(); ++i) {
    const Referent& each = assumed->escaped.referents[i];
    if (!GivesChildren(name)) {
      found.Join(Member(each.object(), name));
    } else if (HasChildren(layers_.RoleOf(each.object()))) {
      const Datum member = GetAttribute(m_, ProxyFor(each), m_.Intern(name));
      found.Join(Export(operation.form == Form::kMethod
                            ? interpreter::Call(m_, member, operation.arguments)
                            : member));
    }
  }
  if (is_member || operation.form == Form::kOperator) return Import(found);

  found = HeldIn(subject);
  if (operation.form != Form::kMethod || name == "get" || found.empty()) return Import(found);
  if (name == "values") return Import({.parts = {found}});
  if (name == "items") return Import({.parts = {{.parts = {{}, found}, .positional = true}}});
  // A registry gives one of its functions, or one that it is given as a default.
  std::erase_if(found.referents, [&](const Referent& each) {
    return layers_.RoleOf(each.found) != Role::kFunction;
  });
  if (!found.empty()) found.Join(ExportAny(operation.arguments.All()));
  return Import(found);
}

}  // namespace irtool::network
