#include "ir/network/source/source_objects.h"

#include <algorithm>
#include <filesystem>

#include "ir/flow/syntax.h"
#include "ir/interpreter/language.h"
#include "ir/network/network.h"
#include "ir/operators/library.h"
#include "ir/project/imports.h"
#include "ir/python/parser.h"
#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

using namespace interpreter;

int LineOf(Ref node) { return node.tree().source().LineOf(node.tree()[node.node].origin.begin); }

// Whether it is a class or function of library/, or is known by its name alone.
bool IsLibrarys(Datum datum) {
  if (datum.Is(Type::kFunction)) return datum->code->unit->is_stand_in;
  return datum.Is(Type::kNative) || datum.Is(Type::kLibrary) ||
         (datum.is_object() && datum->is_stand_in);
}

bool HoldsLayers(Datum container, int nesting = 0) {
  constexpr int kMaxNesting = 3;
  if (container.type < Type::kTuple || container.type > Type::kDict || nesting > kMaxNesting)
    return false;
  const auto leads_to_one = [&](Datum each) {
    return std::ranges::any_of(Alternatives(each), IsLayer) || HoldsLayers(each, nesting + 1);
  };
  return std::ranges::any_of(container->items(), leads_to_one) ||
         std::ranges::any_of(container->table().entries(), leads_to_one, &Entry::value);
}

bool IsPosition(std::string_view key) { return key.find_first_not_of("*0123456789") == key.npos; }

// Its children or items by key, with "*" for a key that is not known.
std::vector<std::pair<std::string, Datum>> EntriesOf(Datum holder) {
  std::vector<std::pair<std::string, Datum>> entries;
  if (!holder.is_object()) return entries;
  for (size_t i = 0; holder.is_sequence() && i < holder->items().size(); ++i)
    entries.emplace_back(i < holder->contents.items.SureCount() ? std::to_string(i) : "*",
                         holder->items()[i]);
  const interpreter::Object* table =
      holder.Is(Type::kInstance) ? holder->attributes : holder.object();
  for (const Entry& entry : table != nullptr ? table->table().entries() : std::vector<Entry>()) {
    const Datum key = entry.key;
    if (entry.is_child || !holder.Is(Type::kInstance))
      entries.emplace_back(key.Is(Type::kStr)
                               ? key.text()
                               : (key.Is(Type::kInt) ? std::to_string(key.integer()) : "*"),
                           entry.value);
  }
  return entries;
}

}  // namespace

std::string Where(Ref node) {
  return node.module != nullptr ? Where(node.module->path(), LineOf(node)) : "";
}

SourceObjects::SourceObjects(const std::string& path, Source source, Pythons pythons)
    : machine_(Installation(std::move(pythons))),
      main_(&machine_.project.Add(path, python::Parse(std::move(source)))) {}

SourceObjects::SourceObjects(const std::string& path, Project::Reader read, Pythons pythons)
    : SourceObjects(path, read(path), std::move(pythons)) {
  machine_.project.read = std::move(read);
}

SourceObjects::SourceObjects(const Machine& like, Module& main)
    : machine_(like.installation, like.shared_project), main_(&main) {
  machine_.defers_all = true;
}

Module* SourceObjects::ModuleAt(const std::string& path) {
  if (path.empty()) return nullptr;
  return path == main_->path() ? main_ : project().Load(StemOf(path));
}

ObjectId SourceObjects::IdOf(Datum datum) {
  if (!datum) return kNoObject;
  ObjectId& id =
      datum.Is(Type::kMethod) ? methods_[{datum->items()[0], datum->items()[1]}] : ids_[datum];
  if (id == kNoObject) {
    id = static_cast<ObjectId>(data_.size());
    data_.push_back(datum);
  }
  return id;
}

ObjectIds SourceObjects::IdsOf(Datum datum) {
  ObjectIds ids;
  for (const Datum each : Alternatives(datum)) {
    if (each) ids.push_back(IdOf(each));
  }
  return ids;
}

Datum SourceObjects::Ask(const std::function<Datum()>& run, bool is_trial) {
  Machine& m = machine_;
  const Scoped observer(m.observer, nullptr);
  const Question question(m);
  std::optional<Trial> trial;
  if (is_trial) trial.emplace(m);
  const Outcome outcome = Guarded([&] { return Outcome{Exit::kNone, run()}; });
  return outcome.exit == Exit::kNone ? outcome.value : Datum();
}

Frame& SourceObjects::ScopeOf(ObjectId function) {
  const Datum datum = Undecorated(DatumOf(function), "");
  Frame* scope = datum.Is(Type::kFunction) ? datum->frame : ModuleOf(machine_, *main_)->frame;
  return scope->kind == Frame::Kind::kClass ? *scope->outer : *scope;
}

ObjectId SourceObjects::Define(Ref definition) {
  return IdOf(Ask([&]() -> Datum {
    interpreter::Object* module = ModuleOf(machine_, *definition.module);
    if (!machine_.definitions.contains(definition))
      FindGlobal(machine_, module, machine_.Intern(definition.tree().Name(definition.node)));
    if (!machine_.definitions.contains(definition))
      interpreter::Evaluate(machine_, *module->frame, definition.node);
    return machine_.definitions.contains(definition) ? machine_.definitions[definition] : Datum();
  }));
}

ObjectId SourceObjects::ValueOf(Ref expression) {
  return IdOf(Ask([&] {
    return interpreter::Evaluate(machine_, *ModuleOf(machine_, *expression.module)->frame,
                                 expression.node);
  }));
}

ObjectId SourceObjects::GlobalIn(Module& module, const std::string& name) {
  return IdOf(
      Ask([&] { return FindGlobal(machine_, ModuleOf(machine_, module), machine_.Intern(name)); }));
}

ObjectId SourceObjects::ClassOf(ObjectId instance) {
  return DatumOf(instance).Is(Type::kInstance) ? IdOf(DatumOf(instance)->cls) : kNoObject;
}

Ref SourceObjects::DefinitionOf(ObjectId object) {
  Datum datum = DatumOf(object);
  if (datum.Is(Type::kFunction)) datum = Undecorated(datum, "");
  return (datum.Is(Type::kFunction) || datum.Is(Type::kClass)) && !IsLibrarys(datum) ? datum->site
                                                                                     : Ref();
}

std::vector<Ref> SourceObjects::LineageOf(Ref class_definition) {
  std::vector<Ref> definitions;
  const Datum cls = DatumOf(Define(class_definition));
  for (const Datum base : cls.Is(Type::kClass) ? cls->items() : Data()) {
    if (!IsLibrarys(base) && base->site.module != nullptr) definitions.push_back(base->site);
  }
  return definitions;
}

bool SourceObjects::IsLayerClass(Ref class_definition) {
  const Datum cls = DatumOf(Define(class_definition));
  return cls.Is(Type::kClass) && cls->layer_kind >= LayerKind::kLayer;
}

std::vector<Ref> SourceObjects::SitesOf(ObjectId layer) {
  const Datum datum = DatumOf(layer);
  return datum.is_object() && datum->origin ? datum->origin->sites : std::vector<Ref>();
}

std::string SourceObjects::LibraryNameOf(ObjectId object) {
  return IsLibrarys(DatumOf(object)) ? NameOf(DatumOf(object)) : "";
}

Module* SourceObjects::FileOf(ObjectId module) {
  const Datum datum = DatumOf(module);
  return datum.Is(Type::kModule) && !datum->is_stand_in ? datum->site.module : nullptr;
}

std::string SourceObjects::NameOf(Datum definition) {
  const bool is_code = definition.Is(Type::kFunction) || definition.Is(Type::kClass);
  if (!is_code || IsLibrarys(definition) || definition->site.module == nullptr)
    return DottedNameOf(machine_, definition);
  return std::filesystem::path(definition->site.module->path()).stem().string() + "." +
         *definition->name;
}

Role SourceObjects::RoleOfClass(interpreter::Object* cls) {
  constexpr Role kRoles[] = {Role::kOther,      Role::kOperator,   Role::kLayer,
                             Role::kSequential, Role::kCollection, Role::kCollection};
  for (const char* entry : {"construct", "forward"}) {
    const Datum method = cls->layer_kind >= LayerKind::kLayer
                             ? FindInClass(machine_, cls, machine_.Intern(entry))
                             : Datum();
    const Datum own = method ? Undecorated(Alternatives(method)[0], entry) : method;
    if (own.Is(Type::kFunction) && !IsLibrarys(own)) return Role::kNetwork;
  }
  return kRoles[static_cast<size_t>(cls->layer_kind)];
}

Description SourceObjects::Describe(ObjectId object) {
  Datum datum = DatumOf(object);
  if (datum.Is(Type::kFunction)) datum = Undecorated(datum, "");
  Description description{.name = NameOf(datum)};
  if (datum.Is(Type::kModule) || datum.Is(Type::kClass)) {
    description.role = datum.Is(Type::kClass) ? Role::kClass : Role::kModule;
  } else if (IsLibrarys(datum)) {
    description.role = library::IsClassName(description.name) ? Role::kClass : Role::kFunction;
  } else if (datum.Is(Type::kFunction)) {
    description.role = Role::kFunction;
    description.path = datum->site.module->path();
    description.line = LineOf(datum->site);
    description.is_lambda = datum->site.tree().Is(datum->site.node, Kind::kLambda);
  } else if (datum.Is(Type::kMethod)) {
    const Datum function = Undecorated(datum->items()[0], "");
    const bool is_entry =
        IsLibrarys(function) && (*function->name == "_chain" || *function->name == "compute");
    const bool is_torch =
        is_entry && datum->items()[1].is_object() &&
        FindInClass(machine_, datum->items()[1]->cls, machine_.Intern("add_module"));
    description = {.role = Role::kMethod,
                   .name = is_entry ? (is_torch ? "forward" : "construct") : NameOf(function),
                   .function = IsLibrarys(function) ? kNoObject : IdOf(function),
                   .self = IdOf(datum->items()[1])};
  } else if (datum.Is(Type::kUnknown) && (datum->sorts & sort::kCell) != 0) {
    description.role = Role::kLayer;
    description.has_state = true;
  } else if (datum.Is(Type::kInstance)) {
    const Ref definition = IsLibrarys(datum->cls) ? Ref() : datum->cls->site;
    const Datum in_place =
        machine_.AttributesOf(datum.object())->table().Get(machine_.Intern("inplace"));
    const auto is_flag = [](Datum each) { return each == Bool(true); };
    const bool may_write = in_place
                               ? in_place != Bool(false)
                               : datum->cls->is_open && datum->origin &&
                                     std::ranges::any_of(datum->origin->arguments.All(), is_flag);
    description = {.role = RoleOfClass(datum->cls),
                   .name = NameOf(datum->cls),
                   .container = LayerKindOf(datum) >= LayerKind::kSequential,
                   .keyed = LayerKindOf(datum) == LayerKind::kDict,
                   .in_place = IsLayer(datum) && may_write,
                   .has_state = !library::IsStateless(NameOf(datum->cls)),
                   .path = definition.module != nullptr ? definition.module->path() : ""};
  } else if (HoldsLayers(datum)) {
    description = {.role = Role::kList, .container = true, .keyed = datum.Is(Type::kDict)};
  } else {
    description.name.clear();
  }
  const bool has_closure =
      datum.Is(Type::kFunction) && datum->frame->kind >= Frame::Kind::kFunction;
  description.is_holder = (description.role == Role::kOther || has_closure) &&
                          (datum.Is(Type::kInstance) || !Held(object).empty());
  // What a library makes of a layer, as in `DataParallel(block)`, calls it in unread code.
  if (description.role == Role::kLayer && description.path.empty())
    description.is_holder = !Held(object).empty();
  return description;
}

std::vector<std::string> SourceObjects::Lineage(ObjectId object) {
  const Datum datum = DatumOf(object);
  if (!datum.Is(Type::kInstance) && !datum.Is(Type::kClass)) return {NameOf(datum)};
  std::vector<std::string> names;
  for (const Datum base : (datum.Is(Type::kClass) ? datum.object() : datum->cls)->items()) {
    if (std::string name = NameOf(base); !name.starts_with("_layers."))
      names.push_back(std::move(name));
  }
  return names;
}

std::vector<Objects::Child> SourceObjects::Children(ObjectId object) {
  const Datum holder = DatumOf(object);
  const bool is_container =
      !holder.Is(Type::kInstance) || LayerKindOf(holder) >= LayerKind::kSequential;
  std::vector<Child> children;
  for (const auto& [key, value] : EntriesOf(holder)) {
    const Data alternatives = Alternatives(value);
    for (const Datum each : alternatives) {
      const bool is_layer = IsLayer(each) || (!holder.Is(Type::kInstance) && HoldsLayers(each));
      const bool may_be =
          each.is_vague() && (IsPosition(key) || (is_container && alternatives.size() == 1));
      // A choice at one position moves the positions after it in this list.
      if (is_layer || may_be)
        children.emplace_back(IsPosition(key) && alternatives.size() > 1 ? "*" : key, IdOf(each));
    }
  }
  return children;
}

ObjectIds SourceObjects::Attribute(ObjectId object, const std::string& name) {
  const Datum owner = DatumOf(object);
  if (owner.Is(Type::kUnknown)) return {};
  const Datum found = Ask([&] { return FindAttribute(machine_, owner, machine_.Intern(name)); });
  // What was stored under an unknown name is no answer for this one.
  if (IsLayer(owner) && MayBeAbsent(found) && owner->attributes != nullptr &&
      !owner->attributes->table().Get(machine_.Intern(name)))
    return {};
  if (found.Is(Type::kMethod)) Undecorated(found->items()[0], name);
  if (found.Is(Type::kFunction)) Undecorated(found, name);
  // The frameworks' own way into a layer's function is not the user's code.
  const bool is_frameworks =
      found.Is(Type::kMethod) && IsLibrarys(found->items()[0]) && name == "__call__";
  return is_frameworks ? ObjectIds() : IdsOf(found);
}

ObjectIds SourceObjects::Inherited(ObjectId function, ObjectId self, const std::string& name) {
  const Datum method = Undecorated(DatumOf(function), "");
  interpreter::Object* cls = method.Is(Type::kFunction) ? method->frame->made_class : nullptr;
  if (cls == nullptr) return {};
  return Attribute(IdOf(machine_.Sequence(Type::kSuper, {{cls, DatumOf(self)}})), name);
}

ObjectIds SourceObjects::Global(ObjectId function, const std::string& name) {
  const Datum found = Ask([&] { return Load(machine_, ScopeOf(function), machine_.Intern(name)); });
  if (found.Is(Type::kFunction)) Undecorated(found, name);
  return IdsOf(found);
}

ObjectIds SourceObjects::Import(const std::string& module) {
  return IdsOf(Ask([&] {
    const std::string place = LocateModule(machine_, *main_, module);
    return place.empty() ? Datum() : interpreter::ModuleAt(machine_, place);
  }));
}

std::string SourceObjects::Literal(ObjectId object) { return LiteralOf(machine_, DatumOf(object)); }

Construction SourceObjects::ConstructionOf(ObjectId object) {
  const Datum layer = DatumOf(object);
  const Ref site = SitesOf(object).empty() ? Ref() : SitesOf(object)[0];
  if (!layer.is_object() || !layer->origin) return {};
  Construction made;
  if (site.module != nullptr) made = {.path = site.module->path(), .line = LineOf(site)};
  const bool is_librarys = layer.Is(Type::kInstance) && IsLibrarys(layer->cls);
  if (is_librarys && LayerKindOf(layer) >= LayerKind::kSequential)
    return made;  // Its arguments are its children.
  const interpreter::Arguments& given = layer->origin->arguments;
  const bool is_call = site.module != nullptr && site.tree().Is(site.node, Kind::kCall);
  const std::vector<NodeId> written =
      is_call ? irtool::Arguments(site.tree(), site.node).ToVector() : std::vector<NodeId>();
  const bool is_as_written =
      written.size() == given.All().size() &&
      std::ranges::none_of(written, [&](NodeId id) { return IsUnpacking(site.tree(), id); });
  // Its value where that is a constant or a class, and otherwise its source.
  const auto add = [&](const std::string& keyword, Datum value) {
    std::string text = LiteralOf(machine_, value);
    if (value.Is(Type::kClass) || value.Is(Type::kLibrary)) text = library::LastPart(NameOf(value));
    if (text.empty() && is_as_written)
      text = OneLine(site.tree(), ArgumentValue(site.tree(), written[made.arguments.size()]));
    made.arguments.push_back(keyword + (text.empty() ? "?" : text));
  };
  for (const Datum value : given.positional.values) add("", value);
  for (const auto& [keyword, value] : given.keywords) add(*keyword + "=", value);
  // The settings that a framework's layer was given afterwards, as in `conv.stride = 1`.
  for (const Entry& entry : is_librarys ? machine_.AttributesOf(layer.object())->table().entries()
                                        : std::vector<Entry>()) {
    const std::string text = LiteralOf(machine_, entry.value);
    if (!entry.is_assigned || !entry.key.Is(Type::kStr) || entry.key.text().starts_with('_') ||
        text.empty())
      continue;
    const std::string start = entry.key.text() + "=";
    std::erase_if(made.arguments, [&](const std::string& each) { return each.starts_with(start); });
    made.arguments.push_back(start + text);
  }
  return made;
}

ObjectId SourceObjects::Evaluate(ObjectId function, ObjectId self, const std::string& text,
                                 const std::vector<Binding>& bindings) {
  const Datum value = Ask([&] {
    Frame& scope = ScopeOf(function);
    Frame& frame =
        machine_.NewFrame(Frame::Kind::kComprehension, *scope.unit, scope.module, &scope);
    if (self != kNoObject) Store(machine_, frame, machine_.Intern("self"), DatumOf(self));
    for (const Binding& binding : bindings)
      Store(machine_, frame, machine_.Intern(binding.name), DatumOf(binding.object));
    return EvaluateText(machine_, frame, text);
  });
  return IdOf(value ? value : Lose(machine_, {}));
}

std::optional<bool> SourceObjects::Truth(ObjectId /*function*/, ObjectId /*self*/,
                                         const std::string& /*text*/) {
  // The defaults that were assumed for the constructor must not decide what is written to source.
  return std::nullopt;
}

}  // namespace irtool::network
