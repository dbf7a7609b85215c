#include "ir/network/trace/mirror.h"

#include <algorithm>
#include <ranges>

#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/library.h"

namespace irtool::network {

using namespace interpreter;

namespace {

bool IsEdited(const Instance& instance) {
  return !instance.added.empty() || std::ranges::any_of(instance.slots, [](const Slot* slot) {
    return slot->erased || slot->object != slot->original || slot->wrapper != nullptr;
  });
}

bool IsFrameworks(const std::string& dotted) {
  return dotted.starts_with("torch.") || dotted.starts_with("mindspore.");
}

Datum Marked(Datum datum, ObjectId object) {
  datum->outside = static_cast<uint32_t>(object);
  return datum;
}

}  // namespace

Mirror::Mirror(Network& network, Instance& root)
    : network_(network),
      layers_(network.layers()),
      source_(dynamic_cast<SourceObjects*>(&layers_.objects())),
      m_(layers_.objects().machine()),
      trial_(m_) {
  m_.Refuel();
  std::set<ObjectId> seen{root.object};
  for (ObjectIds pending{root.object}; !pending.empty();) {
    Instance& instance = layers_.InstanceOf(pending.back());
    pending.pop_back();
    for (Slot* slot : instance.Slots()) {
      slots_.try_emplace(Occupant(*slot), slot);
      if (HasChildren(layers_.RoleOf(slot->object)) && seen.insert(slot->object).second)
        pending.push_back(slot->object);
    }
    if (source_ != nullptr && IsEdited(instance)) Fill(Import(instance.object), instance);
  }
  NamePaths(Import(root.object));
}

// A layer that `wrap` gave a subclass is another object in that one slot.
Datum Mirror::Occupant(Slot& slot) {
  const Datum layer = Import(slot.object);
  if (slot.wrapper == nullptr || !layer.Is(Type::kInstance)) return layer;
  Datum& twin = wrapped_[&slot];
  if (twin) return twin;
  twin = m_.heap.New(Type::kInstance, layer->cls);
  twin->attributes = m_.AttributesOf(layer.object());
  twin->outside = layer->outside;
  slots_[twin] = &slot;
  return twin;
}

void Mirror::Fill(Datum holder, Instance& instance) {
  if (!holder.is_object() || holder.is_vague()) return;
  if (!holder.Is(Type::kInstance)) {
    // A plain list shares its slots, and their keys, with whatever else holds those layers.
    const std::vector<Objects::Child> children = layers_.objects().Children(instance.object);
    Contents filled;
    for (size_t i = 0; i < instance.slots.size(); ++i) {
      Slot& slot = *instance.slots[i];
      if (slot.erased) continue;
      const std::string& key =
          children.size() == instance.slots.size() ? children[i].first : slot.key;
      if (holder.is_sequence()) filled.items.values.push_back(Occupant(slot));
      if (!holder.is_sequence()) filled.table.Set(m_.Text(key), Occupant(slot));
    }
    m_.heap.Write(holder.object()) = std::move(filled);
    return;
  }
  Table table;
  for (const Entry& entry : m_.AttributesOf(holder.object())->table().entries()) {
    const auto is_its_slot = [&](const Slot* slot) {
      return slot->key == (entry.key.Is(Type::kStr) ? entry.key.text() : "*");
    };
    const bool is_position = LayerKindOf(holder) >= LayerKind::kSequential;
    if (!entry.is_child || (!is_position && std::ranges::none_of(instance.slots, is_its_slot)))
      table.Add(entry);
  }
  for (Slot* slot : instance.Slots()) {
    const Datum key = slot->key == "*" ? m_.Unknown(sort::kStr) : m_.Text(slot->key);
    const bool has_other =
        slot->key == "*" || (table.Get(key) && LayerKindOf(holder) < LayerKind::kSequential);
    if (!has_other && table.Get(key)) {
      table.Add({m_.Text(slot->key + "_" + std::to_string(table.size())), Occupant(*slot), true});
    } else {
      table.Set(key, has_other ? Join(m_.heap, table.Get(key), Occupant(*slot)) : Occupant(*slot))
          .is_child = true;
    }
  }
  for (const auto& [name, object] : instance.added)
    table.Set(m_.Text(name), Import(object)).is_child = IsLayer(Import(object));
  m_.heap.Write(holder->attributes).table = std::move(table);
}

void Mirror::NamePaths(Datum root) {
  struct Visit {
    Datum datum;
    std::string path;
    bool is_doubtful;
  };
  // What is registered goes first, so that a plain list of layers does not name them.
  std::vector<Visit> unregistered;
  std::vector<Visit> pending{{root, "", false}};
  for (bool lists = true; !pending.empty() || !unregistered.empty();) {
    if (pending.empty())
      pending.assign(unregistered.rbegin(), unregistered.rend()), unregistered.clear(),
          lists = false;
    const auto [datum, path, is_doubtful] = pending.back();
    pending.pop_back();
    if (!datum.is_object() || !paths_.try_emplace(datum, path).second) continue;
    const Description& description = layers_.Describe(IsLayer(datum) ? Export(datum) : kNoObject);
    const bool is_lost = datum.is_vague() || datum->contents.lost.module != nullptr;
    if (lists && datum != root)
      listed_.push_back({path, library::Canonical(description.name), is_doubtful || is_lost});
    const bool is_leaf = description.role == Role::kLayer && description.path.empty();
    const std::string prefix = path.empty() ? "" : path + ".";
    const interpreter::Object* table = IsLayer(datum) ? datum->attributes : datum.object();
    std::vector<Visit> children;
    for (const Entry& entry : table != nullptr ? table->table().entries() : std::vector<Entry>()) {
      const std::string key = entry.key.Is(Type::kStr) ? entry.key.text() : "*";
      const bool is_unplaced = entry.value.Is(Type::kChoice) &&
                               key.find_first_not_of("0123456789") == key.npos &&
                               MayBeAbsent(entry.value);
      for (const Datum each : Alternatives(entry.value)) {
        const bool is_child = entry.is_child && (IsLayer(each) || each.is_vague());
        if (!is_child && LayerKindOf(each) == LayerKind::kNone &&
            (each.type < Type::kTuple || each.type > Type::kDict))
          continue;
        (is_child && !is_leaf ? children : unregistered)
            .push_back({each, prefix + (is_unplaced ? "*" : key), entry.value.is_vague()});
      }
    }
    for (size_t i = 0; datum.is_sequence() && i < datum->items().size(); ++i) {
      const Datum item = datum->items()[i];
      if (item.is_object() && !item.is_vague())
        children.push_back(
            {item, prefix + (i < datum->contents.items.SureCount() ? std::to_string(i) : "*"),
             false});
    }
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
}

Data Mirror::State() const {
  Data state;
  for (const auto& [datum, path] : paths_) {
    if (IsLayer(datum) && datum->attributes != nullptr) state.emplace_back(datum->attributes);
  }
  for (const auto& [object, datum] : imported_) state.push_back(datum);
  return state;
}

Slot* Mirror::SlotOf(Datum layer) const {
  const auto found = slots_.find(layer);
  return found != slots_.end() ? found->second : nullptr;
}

const std::string* Mirror::PathOf(Datum datum) const {
  const auto found = paths_.find(datum);
  return found != paths_.end() ? &found->second : nullptr;
}

ObjectId Mirror::Export(Datum datum) {
  if (const Slot* slot = SlotOf(datum)) return slot->object;
  if (source_ != nullptr) return source_->IdOf(datum);
  return datum.is_object() ? static_cast<ObjectId>(datum->outside) : kNoObject;
}

Datum Mirror::Import(ObjectId object) {
  if (source_ != nullptr || object == kNoObject)
    return source_ != nullptr ? source_->DatumOf(object) : Datum();
  if (const auto known = imported_.find(object); known != imported_.end()) return known->second;
  // It has been there all along, whichever path reads it first.
  const Heap::Timeless timeless(m_.heap);
  const Scoped paths(m_.paths, {});
  const Description& description = layers_.Describe(object);
  const Datum datum = imported_[object] = ImportLive(object, description);
  if (HasChildren(description.role)) Fill(datum, layers_.InstanceOf(object));
  return datum;
}

Datum Mirror::ImportAny(const ObjectIds& objects) {
  Data all;
  for (const ObjectId object : objects) all.push_back(Import(object));
  return AnyOf(m_.heap, all);
}

interpreter::Object* Mirror::ClassFor(ObjectId object) {
  Data lineage;
  for (const std::string& name : layers_.objects().Lineage(object)) {
    const Datum known =
        IsFrameworks(name) || name.starts_with("builtins.") ? LibraryName(m_, name) : Datum();
    interpreter::Object*& cls = classes_[name];
    if (cls == nullptr && known.Is(Type::kClass)) cls = known.object();
    if (cls == nullptr)
      cls = MakeClass(m_, m_.ClassOf(Type::kClass), m_.Intern(library::LastPart(name)), {},
                      m_.New(Type::kDict), {})
                .object();
    // A stand-in's own bases have some of its methods.
    for (const Datum base : cls->is_stand_in ? cls->items() : Data{cls}) {
      std::erase(lineage, base);
      lineage.push_back(base);
    }
  }
  interpreter::Object* own = lineage[0].object();
  if (own->is_stand_in) return own;
  for (const Datum base : lineage) own->layer_kind = std::max(own->layer_kind, base->layer_kind);
  own->contents.items.values = std::move(lineage);
  own->site = m_.builtins->site;
  return own;
}

Datum Mirror::ImportFunction(ObjectId object, const Description& description) {
  Module* file = description.path.empty() ? nullptr : &network_.ModuleAt(description.path);
  const std::vector<NodeId> definitions =
      file != nullptr ? FunctionsAt(*file, description.line, description.is_lambda)
                      : std::vector<NodeId>();
  if (definitions.size() != 1 || IsFrameworks(description.name))
    return LibraryName(m_, library::Canonical(description.name));
  // Its defaults and free names are looked up outside.
  interpreter::Object* module = EmptyModule(m_, *file);
  Frame& scope = m_.NewFrame(Frame::Kind::kComprehension, m_.UnitOf(*file), module, module->frame);
  scope.function = Marked(m_.New(Type::kInstance), object).object();
  const Outcome made =
      Guarded([&] { return Outcome{Exit::kNone, NewFunction(m_, scope, definitions[0])}; });
  return made.exit == Exit::kNone ? Marked(made.value, object) : Lose(m_, {});
}

Datum Mirror::ImportLive(ObjectId object, const Description& description) {
  const bool is_librarys = library::IsKnownPackage(library::Package(description.name)) ||
                           description.name.starts_with("builtins.") ||
                           library::IsStandardModule(library::Package(description.name));
  switch (description.role) {
    case Role::kList:
      return m_.New(description.keyed ? Type::kDict : Type::kList);
    case Role::kFunction:
      return ImportFunction(object, description);
    case Role::kMethod: {
      const Datum function = Import(description.function);
      live_methods_.insert(function);
      return function.Is(Type::kFunction) ? NewMethod(m_, function, Import(description.self))
                                          : function;
    }
    case Role::kClass:
      if (is_librarys) return LibraryName(m_, description.name);
      return ClassFor(object)->is_stand_in ? ClassFor(object) : Marked(ClassFor(object), object);
    case Role::kModule:
      return is_librarys ? LibraryName(m_, description.name)
                         : Marked(m_.Unknown(sort::kGuessed), object);
    case Role::kOther:
      break;
    default:
      return Marked(m_.heap.New(Type::kInstance, ClassFor(object)), object);
  }
  if (const std::string literal = layers_.objects().Literal(object); !literal.empty()) {
    const Outcome value = Guarded([&] {
      return Outcome{Exit::kNone, EvaluateText(m_, *StandIn(m_, "math")->frame, literal)};
    });
    if (value.exit == Exit::kNone) return value.value;
  }
  // MindSpore makes a class for its parameters on the spot.
  const bool is_tensor =
      (IsFrameworks(description.name) || description.name == "abc.Parameter") &&
      (description.name.ends_with("Tensor") || description.name.ends_with("Parameter"));
  if (is_tensor) {
    const std::optional<Objects::Layout> layout = layers_.objects().LayoutOf(object);
    Facts facts{Facts::Of::kTensor, {}, layout ? DtypeOf(m_, m_.Text(layout->second)) : nullptr};
    for (size_t i = 0; layout && i < layout->first.size(); ++i)
      facts.sizes.push_back({layout->first[i]});
    const Datum tensor = NewTensor(
        m_, description.name.starts_with("torch.") ? sort::kTorchTensor : sort::kParameter,
        layout ? m_.heap.facts.Keep(std::move(facts)) : nullptr);
    tensor->contents.is_parameter = description.name.ends_with("Parameter");
    return tensor;
  }
  const Datum unknown = Marked(m_.Unknown(sort::kGuessed), object);
  unknown->is_member = std::ranges::count(layers_.objects().Lineage(object), "enum.Enum") > 0;
  if (unknown->is_member) unknown->name = m_.Intern(description.name);
  return unknown;
}

Datum Mirror::FunctionFor(Body& body, Datum original) {
  Datum& function = functions_[&body];
  if (function) return function;
  Module& code = m_.Borrow(body.tree());
  bodies_[&code] = &body;
  const Datum like = original ? original : Import(body.context.function);
  Frame* scope =
      like.Is(Type::kFunction)
          ? like->frame
          : (source_ != nullptr ? ModuleOf(m_, source_->module()) : EmptyModule(m_, code))->frame;
  // Code of irtool's making is no method of the class whose names it uses.
  if (!original && scope->kind == Frame::Kind::kClass) scope = scope->outer;
  const interpreter::Code& own = m_.CodeOf(m_.UnitOf(code), body.code->function);
  Data defaults = original ? original->items() : Data();
  defaults.resize(own.names.size());
  function = m_.Sequence(Type::kFunction, {std::move(defaults)});
  function->name = m_.Intern(body.name());
  function->site = {&code, body.code->function};
  function->code = &own;
  function->frame = scope;
  function->outside = 1;
  return function;
}

Body* Mirror::BodyOf(const Module* code) const {
  const auto found = bodies_.find(code);
  return found != bodies_.end() ? found->second : nullptr;
}

bool Mirror::IsMethod(Datum function) const {
  return function->frame->kind == Frame::Kind::kClass || live_methods_.contains(function);
}

Datum Mirror::Attribute(interpreter::Object* owner, Name name) {
  const Datum member = owner->cls != nullptr ? FindInClass(m_, owner->cls, name) : Datum();
  if (name->starts_with("__") && name->ends_with("__"))
    return owner->cls != nullptr ? Datum() : m_.Unknown(sort::kForeign);
  if (member.Is(Type::kInstance)) return {};
  const auto [known, is_new] = attributes_.try_emplace({owner, name});
  if (!is_new) return known->second;
  const Datum found =
      ImportAny(layers_.objects().Attribute(static_cast<ObjectId>(owner->outside), *name));
  if (const std::string* path = PathOf(owner);
      path != nullptr && LayerKindOf(found) != LayerKind::kNone)
    paths_.try_emplace(found, path->empty() ? *name : *path + "." + *name);
  return known->second = member && found.Is(Type::kLibrary) ? Datum() : found;
}

Datum Mirror::Global(interpreter::Object* function, Name name) {
  const Body* body = BodyOf(function->site.module);
  if (body == nullptr || function->type != Type::kFunction)
    return ImportAny(layers_.objects().Global(static_cast<ObjectId>(function->outside), *name));
  const auto binding = std::ranges::find(body->context.bindings, *name, &Binding::name);
  return binding != body->context.bindings.end() ? Import(binding->object) : Datum();
}

Datum Mirror::Inherited(interpreter::Object* function, interpreter::Object* self, Name name) {
  const Body* body = BodyOf(function->site.module);
  if (body != nullptr && body->path.empty()) return m_.Unknown(sort::kForeign);
  const ObjectId method = body != nullptr ? body->context.function : Export(function);
  const Datum found = ImportAny(layers_.objects().Inherited(method, Export(self), *name));
  const Datum own = found.Is(Type::kLibrary) ? FindInClass(m_, self->cls, name) : Datum();
  return own ? BindTo(m_, own, self, self->cls) : found;
}

}  // namespace irtool::network
