// The network's own objects, live or from source, as values of the interpreter.
#include <algorithm>
#include <charconv>
#include <ranges>

#include "ir/network/trace/tracer.h"
#include "ir/operators/library.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"

namespace irtool::network {

const Description& Tracer::Describe(ObjectId id) {
  return layers_.Describe((*this)[id].sort == Sort::kForeign ? (*this)[id].self : kNoObject);
}

ObjectId Tracer::Import(ObjectId object, Slot* slot) {
  const auto [entry, is_new] = imported_.try_emplace({object, slot}, kUnknown);
  if (!is_new) return entry->second;
  const Description& description = layers_.Describe(object);
  const int doubt = std::exchange(doubt_, 0);
  const std::string literal =
      description.role == Role::kOther ? layers_.objects().Literal(object) : "";
  if (!literal.empty()) {
    const auto [known, is_first] = named_.try_emplace("=" + literal);
    if (is_first || literal[0] == '[' || literal[0] == '{') {
      Module& text = project().Add("", python::Parse(Source::FromText(literal)));
      const Tree& tree = text.tree();
      known->second =
          Evaluate(std::make_shared<Frame>(Frame{&text}), tree.First(tree.First(tree.root())));
    }
    entry->second = known->second;
  } else if (description.role == Role::kList) {
    entry->second = Contents(object, description.keyed);
  } else if ((description.role == Role::kClass || description.role == Role::kFunction) &&
             Words{"builtins math functools collections"}.Contains(
                 library::Package(description.name))) {
    entry->second = Library(description.name);
  } else if (description.role != Role::kOther || !description.name.empty()) {
    entry->second = New({.sort = Sort::kForeign, .self = object});
    slots_[entry->second] = slot;
  }
  doubt_ = doubt;
  return entry->second;
}

ObjectId Tracer::ImportAny(const ObjectIds& objects) {
  ObjectId any = kNoObject;
  for (const ObjectId object : objects) any = Join(any, Import(object));
  return any;
}

ObjectId Tracer::Contents(ObjectId object, bool by_name) {
  const auto [entry, is_new] = members_.try_emplace({object, by_name ? "{}" : "[]"});
  if (!is_new) return entry->second;
  SourceObject all{.sort = by_name ? Sort::kDict : Sort::kList};
  const bool is_plain = layers_.RoleOf(object) == Role::kList;
  // A plain list shares its slots, and their keys, with whatever else holds those layers.
  const auto children =
      is_plain ? layers_.objects().Children(object) : std::vector<Objects::Child>();
  const std::vector<Slot*> slots = layers_.InstanceOf(object).Slots();
  const bool is_edited = slots.size() != layers_.InstanceOf(object).slots.size();
  std::string previous;
  for (size_t i = 0; i < slots.size(); ++i) {
    const std::string& key = children.size() == slots.size() ? children[i].first : slots[i]->key;
    const ObjectId child = Import(slots[i]->object, slots[i]);
    all.open |= key == "*";
    if (key != "*" && std::exchange(previous, key) == key) {
      all.items.back() = Join(all.items.back(), child);
      continue;
    }
    // Source alone leaves out a child that is None.
    size_t position = 0;
    std::from_chars(key.data(), key.data() + key.size(), position);
    const bool may_skip = !by_name && !is_edited && !layers_.objects().IsLive() &&
                          layers_.RoleOf(object) != Role::kSequential;
    if (may_skip && position > all.items.size() && position < slots.size() * 2 + 2) {
      all.items.resize(position, New({.sort = Sort::kNone}));
    }
    all.items.push_back(child);
    if (by_name) all.keys.push_back(key == "*" ? kUnknown : String(key));
  }
  return entry->second = New(std::move(all));
}

// As the framework would: by the first path to each layer.
void Tracer::NamePaths() {
  std::vector<std::pair<ObjectId, std::string>> pending{{root_.object, ""}};
  while (!pending.empty()) {
    const auto [object, path] = pending.back();
    pending.pop_back();
    if (!paths_.try_emplace(object, path).second || !HasChildren(layers_.RoleOf(object))) continue;
    const Instance& instance = layers_.InstanceOf(object);
    const std::string prefix = path.empty() ? "" : path + ".";
    for (const auto& [key, added] : instance.added) pending.emplace_back(added, prefix + key);
    for (const Slot* slot : std::views::reverse(instance.slots)) {
      if (!slot->erased) pending.emplace_back(slot->object, prefix + slot->key);
    }
  }
}

ObjectId Tracer::Lookup(const Frame& frame, std::string_view name) {
  const Frame* outermost = &frame;
  for (const Frame* each = &frame; each != nullptr; each = each->outer.get()) {
    if (each->variables.contains(name)) return Interpreter::Lookup(*each, name);
    outermost = each;
  }
  const auto body = bodies_.find(outermost->code);
  return body == bodies_.end() ? kNoObject
                               : ImportAny(body->second->resolver().Global(std::string(name)));
}

ObjectId Tracer::Attribute(ObjectId owner, const std::string& name) {
  const SourceObject& thing = (*this)[owner];
  if (thing.sort == Sort::kTensor) {
    if (library::IsMetadata(name) || name.starts_with("is_")) return kUnknown;
    std::vector<Outlet> outlets = thing.outlets;
    for (Outlet& outlet : outlets) outlet.part = Outlet::kDerived;
    return Tensor(outlets, thing.text + "." + name, true);
  }
  if (thing.sort == Sort::kDict) {  // A record that a class was called for.
    for (size_t i = 0; i < thing.keys.size() && !thing.text.empty(); ++i) {
      if (TextOf(thing.keys[i]) == name) return thing.items[i];
    }
  }
  if (thing.sort != Sort::kForeign) return Interpreter::Attribute(owner, name);
  if (name == "training") return kUnknown;
  const ObjectId object = thing.self;
  if (const auto known = members_.find({object, name}); known != members_.end())
    return known->second;

  if (HasChildren(layers_.RoleOf(object))) {
    const Instance& instance = layers_.InstanceOf(object);
    if (name == "__getattr__") return New({.sort = Sort::kMethod, .text = name, .self = owner});
    if (name == "_modules" || name == "_cells") return Contents(object, true);
    if (name == "cell_list" && layers_.RoleOf(object) == Role::kSequential)
      return Contents(object, false);
    const bool is_keyed =
        layers_.Describe(object).keyed && Words{"items keys values"}.Contains(name);
    if (is_keyed || Words{"children cells named_children name_cells"}.Contains(name)) {
      const char* method =
          name == "name_cells" ? "copy" : (name == "named_children" ? "items" : "values");
      return Interpreter::Attribute(Contents(object, true), is_keyed ? name : method);
    }
    if (const auto added = instance.added.find(name); added != instance.added.end())
      return Import(added->second);
    // All its layers are looked up at once, so that many of them take linear time.
    if (members_.try_emplace({object, "."}).second) {
      for (Slot* slot : instance.Slots()) {
        ObjectId& member = members_[{object, slot->key}];
        member = Join(member, Import(slot->object, slot));
        if (slot->key == "*" || slot->object != slot->original || layers_.objects().IsLive())
          continue;
        for (const ObjectId other : layers_.objects().Attribute(object, slot->key)) {
          if (layers_.RoleOf(other) == Role::kOther) member = Join(member, Import(other));
        }
      }
      return Attribute(owner, name);
    }
  }
  const ObjectIds objects = layers_.objects().Attribute(object, name);
  for (const ObjectId each : paths_.contains(object) ? objects : ObjectIds()) {
    paths_.try_emplace(each, paths_[object].empty() ? name : paths_[object] + "." + name);
  }
  return members_[{object, name}] = ImportAny(objects);
}

void Tracer::SetAttribute(ObjectId owner, const std::string& name, ObjectId value) {
  if ((*this)[owner].sort != Sort::kForeign) return;
  // A call may leave another value there for the next.
  members_[{(*this)[owner].self, name}] =
      doubt_ > 0 ? Join(Join(Attribute(owner, name), kUnknown), value) : value;
}

std::optional<bool> Tracer::Truth(ObjectId id) {
  const Description& description = Describe(id);
  if (description.container) return Interpreter::Truth(Contents((*this)[id].self, false));
  const bool is_sure = description.role >= Role::kMethod || !description.path.empty() ||
                       library::IsKnownPackage(library::Package(description.name));
  if (description.role != Role::kOther && !description.name.empty() && is_sure) return true;
  return Interpreter::Truth(id);
}

std::optional<bool> Tracer::Equal(ObjectId a, ObjectId b) {
  if ((*this)[a].sort == Sort::kNone) std::swap(a, b);
  const SourceObject& thing = (*this)[a];
  const bool is_something =
      (thing.sort == Sort::kTensor && !thing.open) || Describe(a).container ||
      (thing.sort == Sort::kForeign && (Describe(a).role == Role::kOther || Truth(a) == true));
  if (is_something && (*this)[b].sort == Sort::kNone) return false;
  return Interpreter::Equal(a, b);
}

SourceObject Tracer::ItemsOf(ObjectId id) {
  if (IsTensor(id)) return {.sort = Sort::kList, .items = {Attribute(id, "item")}, .open = true};
  const Description& description = Describe(id);
  return Interpreter::ItemsOf(description.container ? Contents((*this)[id].self, description.keyed)
                                                    : id);
}

ObjectId Tracer::Index(ObjectId owner, ObjectId key) {
  const Description& description = Describe(owner);
  if (description.container)
    owner = Contents((*this)[owner].self, description.keyed || (*this)[key].sort == Sort::kStr);
  const SourceObject& thing = (*this)[owner];
  if (thing.sort == Sort::kDict && !thing.text.empty() && (*this)[key].sort == Sort::kInt) {
    return Interpreter::Index(List(thing.items), key);
  }
  return Interpreter::Index(owner, key);
}

}  // namespace irtool::network
