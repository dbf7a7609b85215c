// What source shows of the code around a network's functions.
#include "ir/flow/syntax.h"
#include "ir/network/source/source_objects.h"

namespace irtool::network {

ObjectIds SourceObjects::Wrappers(ObjectId function) {
  const auto [entry, is_new] = wrappers_.try_emplace(function);
  const Ref definition = interpreter_[function].definition;
  if (!is_new || definition.module == nullptr) return entry->second;
  for (const NodeId child : definition.tree().Children(definition.node)) {
    if (definition.tree()[child].field != Field::kDecorator) continue;
    interpreter_.Refuel();
    const ObjectId decorator =
        interpreter_.Evaluate(std::make_shared<Frame>(FrameOf(function)), child);
    if (interpreter_[decorator].sort != Sort::kFunction) continue;
    for (const ObjectId made :
         interpreter_.Alternatives(interpreter_.Call(decorator, {{function}}, {}))) {
      if (made != function && interpreter_[made].sort == Sort::kFunction)
        entry->second.push_back(made);
    }
  }
  return entry->second;
}

// Each function of the object's classes with that name, or with any name if it is empty.
ObjectIds SourceObjects::BoundMethods(ObjectId object, std::string_view name, bool only_getters) {
  ObjectIds methods;
  std::set<std::string_view> seen{"__init__"};
  if (interpreter_[object].sort != Sort::kInstance) return methods;
  for (const ObjectId owner : interpreter_.Lineage(interpreter_[object].callee)) {
    const Ref definition = interpreter_[owner].definition;
    if (definition.module == nullptr) continue;
    const Tree& tree = definition.tree();
    for (const NodeId id : tree.Children(tree.Last(definition.node))) {
      if (!tree.Is(id, Kind::kFunctionDef) || (!name.empty() && tree.Name(id) != name) ||
          !seen.insert(tree.Name(id)).second || SelfParameter(tree, id) == kNoNode)
        continue;
      if (only_getters && !HasDecorator(tree, id, "property") &&
          !HasDecorator(tree, id, "cached_property"))
        continue;
      const ObjectId function = interpreter_.Define(definition.At(id), interpreter_[owner].closure);
      interpreter_[function].callee = owner;
      methods.push_back(
          interpreter_.New({.sort = Sort::kMethod, .callee = function, .self = object}));
    }
  }
  return methods;
}

ObjectIds SourceObjects::Getters(ObjectId object, const std::string& name) {
  return BoundMethods(object, name, /*only_getters=*/true);
}

ObjectIds SourceObjects::Methods(ObjectId layer) {
  return BoundMethods(layer, "", /*only_getters=*/false);
}

ObjectIds SourceObjects::Hooks(ObjectId layer) { return interpreter_[layer].hooks; }

ObjectIds SourceObjects::Held(ObjectId object) {
  ObjectIds held;
  std::set<ObjectId> seen{object};
  ObjectIds pending{object};
  const Ref function =
      interpreter_[object].sort == Sort::kFunction ? interpreter_[object].definition : Ref();
  if (function.module != nullptr) {
    const auto frame = std::make_shared<Frame>(FrameOf(object));
    for (const NodeId parameter : function.tree().Children(function.node)) {
      const NodeId value = function.tree().Child(parameter, Field::kDefault);
      if (value != kNoNode) pending.push_back(interpreter_.Evaluate(frame, value));
    }
  }
  while (!pending.empty()) {
    const ObjectId next = pending.back();
    pending.pop_back();
    const SourceObject& thing = interpreter_[next];
    const bool is_code = thing.sort == Sort::kFunction || thing.sort == Sort::kMethod;
    const bool is_layer = thing.sort == Sort::kInstance && HasChildren(RoleOfInstance(next));
    if (is_code || (is_layer && next != object)) {
      if (next != object) held.push_back(next);
      continue;
    }
    ObjectIds parts = thing.items;
    parts.insert(parts.end(), thing.keys.begin(), thing.keys.end());
    if (thing.sort == Sort::kPartial) parts.push_back(thing.callee);
    parts.insert(parts.end(), thing.bound.positional.begin(), thing.bound.positional.end());
    for (const auto& [name, value] : thing.bound.keywords) parts.push_back(value);
    for (const auto& [name, value] : thing.attributes) parts.push_back(value);
    for (size_t i = parts.size(); i-- > 0;) {
      if (seen.insert(parts[i]).second) pending.push_back(parts[i]);
    }
  }
  return held;
}

}  // namespace irtool::network
