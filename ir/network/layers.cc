#include "ir/network/layers.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace irtool::network {

std::vector<Slot*> Instance::Slots() const {
  std::vector<Slot*> kept;
  std::ranges::copy_if(slots, std::back_inserter(kept), [](Slot* slot) { return !slot->erased; });
  return kept;
}

const Description& Layers::Describe(ObjectId object) {
  if (const auto known = descriptions_.find(object); known != descriptions_.end()) {
    return known->second;
  }
  Description description = object == kNoObject ? Description() : objects_.Describe(object);
  return descriptions_[object] = std::move(description);
}

Instance& Layers::InstanceOf(ObjectId object) {
  if (const auto known = by_object_.find(object); known != by_object_.end()) return *known->second;
  const Role role = RoleOf(object);
  const auto children =
      HasChildren(role) ? objects_.Children(object) : std::vector<Objects::Child>();
  Instance& instance = instances_.emplace_back(Instance{.object = object});
  by_object_[object] = &instance;
  for (const auto& [key, child] : children) {
    // A plain list only refers to layers that the framework may know under another name.
    const auto home = role == Role::kList ? homes_.find(child) : homes_.end();
    Slot* slot = home != homes_.end() ? home->second : &NewSlot(instance, key, child);
    slot->original = child;
    instance.slots.push_back(slot);
    if (role != Role::kList) homes_.try_emplace(child, slot);
  }
  return instance;
}

Slot& Layers::NewSlot(Instance& owner, std::string key, ObjectId object) {
  return slots_.emplace_back(Slot{&owner, std::move(key), object});
}

const ObjectIds& Layers::HeldBy(ObjectId object) {
  const auto [entry, is_new] = held_.try_emplace(object);
  if (is_new && Describe(object).is_holder) entry->second = objects_.Held(object);
  return entry->second;
}

Slot* Layers::HomeOf(ObjectId layer) {
  if (!std::exchange(knows_all_homes_, true)) {
    for (size_t i = 0; i < slots_.size(); ++i) {
      if (HasChildren(RoleOf(slots_[i].original))) InstanceOf(slots_[i].original);
    }
  }
  if (const auto home = homes_.find(layer); home != homes_.end()) return home->second;
  const auto listed = std::ranges::find(slots_, layer, &Slot::original);
  return listed != slots_.end() ? &*listed : nullptr;
}

bool Layers::IsHeldAside(const Slot& slot) {
  return Describe(slot.original).is_held_aside ||
         std::ranges::any_of(instances_, [&](const Instance& each) {
           return &each != slot.owner && std::ranges::count(each.slots, &slot) > 0;
         });
}

Slot& Layers::NewHome(ObjectId holder, ObjectId layer) {
  Instance& owner = InstanceOf(holder);
  Slot& slot = NewSlot(owner, "*", layer);
  slot.original = layer;
  owner.slots.push_back(&slot);
  return slot;
}

bool Layers::AreOneFunction(ObjectId a, ObjectId b) {
  const Description& first = Describe(a);
  const Description& second = Describe(b);
  return first.line > 0 && std::tie(first.line, first.is_lambda, first.path) ==
                               std::tie(second.line, second.is_lambda, second.path);
}

ObjectIds Layers::Locate(const std::string& dotted) {
  ObjectIds found = objects_.Import(dotted);
  const size_t dot = dotted.rfind('.');
  if (!found.empty() || dot == std::string::npos) return found;
  const ObjectIds owners = Locate(dotted.substr(0, dot));
  return owners.empty() ? owners : objects_.Attribute(owners[0], dotted.substr(dot + 1));
}

}  // namespace irtool::network
