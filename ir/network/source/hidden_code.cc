// What source shows of the code around a network's functions.
#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/network/source/source_objects.h"

namespace irtool::network {
namespace {

using namespace interpreter;

bool IsUsers(Datum function) {
  return function.Is(Type::kFunction) && !function->code->unit->is_stand_in;
}

// The code that a wrapper may call: what its closure or its attributes hold.
Data Enclosed(Datum wrapper) {
  std::vector<const interpreter::Object*> holders{wrapper->attributes};
  for (const Frame* frame = wrapper.Is(Type::kFunction) ? wrapper->frame : nullptr;
       frame != nullptr; frame = frame->outer) {
    if (frame->kind == Frame::Kind::kFunction) holders.push_back(frame->variables);
  }
  Data inner;
  for (const interpreter::Object* holder : holders) {
    for (const Entry& entry :
         holder != nullptr ? holder->table().entries() : std::vector<Entry>()) {
      if (entry.value.Is(Type::kFunction)) inner.push_back(entry.value);
    }
  }
  return inner;
}

// The wrappers from the outermost on, and last the function of that name. Empty if there is none.
Data ChainTo(Datum wrapper, const std::string& name, std::set<Datum>& seen) {
  constexpr size_t kMostFunctions = 64;
  if (!wrapper.Is(Type::kFunction) || !seen.insert(wrapper).second || seen.size() > kMostFunctions)
    return {};
  if (*wrapper->name == name && IsUsers(wrapper) && wrapper->frame->kind <= Frame::Kind::kClass)
    return {wrapper};
  for (const Datum inner : Enclosed(wrapper)) {
    Data chain = ChainTo(inner, name, seen);
    if (chain.empty()) continue;
    chain.insert(chain.begin(), wrapper);
    return chain;
  }
  return *wrapper->name == name && IsUsers(wrapper) ? Data{wrapper} : Data();
}

Datum GetterOf(Machine& m, Datum member) {
  if (!member.Is(Type::kInstance) || member->attributes == nullptr ||
      !FindInClass(m, member->cls, m.special.get))
    return {};
  for (const char* name : {"fget", "func"}) {
    if (const Datum getter = member->attributes->table().Get(m.Intern(name)); IsUsers(getter))
      return getter;
  }
  return {};
}

}  // namespace

Datum SourceObjects::Undecorated(Datum function, const std::string& name) {
  if (!function.Is(Type::kFunction)) return function;
  const auto known = wrappers_.find(function);
  const Datum last = known != wrappers_.end() ? known->second.back() : Datum();
  if (last && (name.empty() || *last->name == name)) return last;
  std::set<Datum> seen;
  Data chain = ChainTo(function, name, seen);
  if (chain.empty() && last) return last;
  // One that `functools.wraps` made has the name of the function.
  const Datum taken = function->attributes != nullptr
                          ? function->attributes->table().Get(machine_.Intern("__name__"))
                          : Datum();
  if (chain.empty() && taken.Is(Type::kStr)) chain = ChainTo(function, taken.text(), seen = {});
  if (chain.size() < 2) return function;
  // As a variable of the wrapper above it, each stands for the function.
  for (const Datum each : chain) {
    Data& known_chain = wrappers_[each];
    if (known_chain.size() < chain.size()) known_chain = chain;
  }
  return chain.back();
}

ObjectIds SourceObjects::Wrappers(ObjectId function) {
  ObjectIds ids;
  const auto known = wrappers_.find(DatumOf(function));
  for (const Datum each : known != wrappers_.end() ? known->second : Data()) {
    if (each == known->second.back() || !IsUsers(each)) continue;
    // Apart from the function that it stands for, as its own closure names that.
    ids.push_back(IdOf(Twin(machine_, each)));
  }
  return ids;
}

ObjectIds SourceObjects::Getters(ObjectId object, const std::string& name) {
  const Datum owner = DatumOf(object);
  const Datum getter =
      owner.Is(Type::kInstance)
          ? GetterOf(machine_, FindInClass(machine_, owner->cls, machine_.Intern(name)))
          : Datum();
  return getter ? ObjectIds{IdOf(NewMethod(machine_, getter, owner))} : ObjectIds();
}

ObjectIds SourceObjects::Methods(ObjectId layer) {
  const Datum owner = DatumOf(layer);
  ObjectIds methods;
  std::set<Datum> seen{machine_.special.init};
  for (const Datum cls : owner.Is(Type::kInstance) ? owner->cls->items() : Data()) {
    for (const Entry& entry : cls->attributes->table().entries()) {
      const Datum function =
          entry.value.Is(Type::kFunction) ? entry.value : GetterOf(machine_, entry.value);
      if (entry.key.Is(Type::kStr) && seen.insert(entry.key).second &&
          IsUsers(Undecorated(function, entry.key.text())))
        methods.push_back(IdOf(NewMethod(machine_, function, owner)));
    }
  }
  return methods;
}

ObjectIds SourceObjects::Hooks(ObjectId layer) {
  const Datum owner = DatumOf(layer);
  ObjectIds hooks;
  if (!IsLayer(owner) || owner->attributes == nullptr) return hooks;
  for (const Datum list :
       Alternatives(owner->attributes->table().Get(machine_.Intern("_irtool_hooks")))) {
    for (const Datum hook : list.Is(Type::kList) ? list->items() : Data())
      hooks.push_back(IdOf(hook));
  }
  return hooks;
}

ObjectIds SourceObjects::Held(ObjectId object) {
  const Datum holder = DatumOf(object);
  ObjectIds held;
  std::set<Datum> seen{holder};
  for (Data pending{holder}; !pending.empty();) {
    const Datum next = pending.back();
    pending.pop_back();
    const bool is_code = next.Is(Type::kFunction) || next.Is(Type::kMethod);
    if (next != holder && (is_code || IsLayer(next))) {
      if (!is_code ||
          (next.Is(Type::kMethod) ? IsUsers(next->items()[0]) || IsLayer(next->items()[1])
                                  : IsUsers(next)))
        held.push_back(IdOf(next));
      continue;
    }
    if (!next.is_object() || next.Is(Type::kClass) || next.Is(Type::kModule) ||
        next.Is(Type::kMethod))
      continue;
    Data parts = next->items();
    if (next->origin) std::ranges::copy(next->origin->arguments.All(), std::back_inserter(parts));
    if (next->attributes != nullptr && !is_code) parts.emplace_back(next->attributes);
    for (const Entry& entry : next->table().entries())
      parts.insert(parts.end(), {entry.key, entry.value});
    for (size_t i = parts.size(); i-- > 0;) {
      if (parts[i].is_object() && seen.insert(parts[i]).second) pending.push_back(parts[i]);
    }
  }
  return held;
}

}  // namespace irtool::network
