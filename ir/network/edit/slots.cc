// Edits to the children of a container. The children that stay keep their keys, so that checkpoints
// load.
#include <algorithm>

#include "ir/network/edit/edits.h"
#include "ir/network/graph/edges.h"
#include "ir/network/survey.h"
#include "ir/python/parser.h"

namespace irtool::network {
namespace {

std::string SuperCall(std::string_view method) {
  return "super()." + std::string(method) + "(*args, **kwargs)";
}

void SetInner(Network& network, Slot& slot, const std::string& text) {
  Editor& editor = network.Edit(*slot.wrapper);
  const NodeId inner = python::ParseExpression(editor, text);
  editor.Swap(slot.inner, inner);
  slot.wrapper->code->literals.insert(inner);
  network.Set(slot.inner, inner);
}

void Fill(Network& network, const Item& near, Slot& slot, const Supplied& layer) {
  FillSlot(network, slot, NewMaker(network, *near.scope, near.body), layer, Label(near));
}

Item& Place(Network& network, Item& near, Slot& slot, const Draft& draft) {
  if (draft.is_parameter ||
      draft.arguments.size() > std::max<size_t>(1, Arguments(network, near).size())) {
    throw EditError("a layer beside " + Label(near) + " gets its input from the container");
  }
  Fill(network, near, slot, draft.callee);
  Instance& scope = *near.scope;
  Item& item = network.NewItem({.part = Item::Part::kSlot,
                                .scope = &scope,
                                .body = near.body,
                                .slot = &slot,
                                .parent = near.parent,
                                .name = draft.name.empty() ? draft.callee.stem : draft.name,
                                .as_leaf = draft.as_leaf,
                                .callees = {{slot.object}}});
  if (network.layers().RoleOf(slot.object) == Role::kSequential) {
    item.containers.push_back(&network.layers().InstanceOf(slot.object));
  }
  network.Set(scope.slot_items[&slot], &item);
  return ItemFor(network, scope, slot, near.parent);
}

// Whether children can come and go without the code noticing anything else.
bool IsElastic(Network& network, const Instance& container) {
  if (!network.surveyed) TakeSurvey(network, network.root());
  const Description& description = network.layers().Describe(container.object);
  return description.container && description.role != Role::kList && !description.keyed &&
         !container.indexed;
}

void RequireElastic(Network& network, const Item& item) {
  if (IsElastic(network, *item.slot->owner)) return;
  throw EditError("the code picks " + Label(item) +
                  " and its neighbours by position or name, so none can be added or removed; "
                  "`wrap` and `bypass` keep the positions");
}

}  // namespace

Body& NewMaker(Network& network, Instance& scope, const Body* like) {
  return network.NewBody(scope, scope, like, "def _(): pass\n");
}

void Occupy(Network& network, Slot& slot, ObjectId layer,
            const std::shared_ptr<const Assignment>& assignment) {
  auto history = slot.history;
  // What only made the old layer is of no more use, unless the new one is made from that.
  while (!assignment->converts && !history.empty() && history.back()->slots.size() == 1)
    history.pop_back();
  history.push_back(assignment);
  network.Set(slot.history, std::move(history));
  network.Set(slot.object, layer);
  network.Set(slot.maker, assignment->maker);
  if (slot.bypassed != kNoObject) SetInner(network, slot, SuperCall(slot.wrapper->name()));
  network.Set(slot.bypassed, kNoObject);
}

void FillSlot(Network& network, Slot& slot, Body& maker, const Supplied& layer,
              const std::string& label) {
  if (layer.held) maker.held.push_back(Construct(network, maker, layer));
  const Role role = layer.held ? network.layers().RoleOf(maker.held[0].object) : Role::kOther;
  if (!IsCallableLayer(role) &&
      (role != Role::kCollection || network.layers().RoleOf(slot.object) != role)) {
    throw EditError("only a layer can stand where " + label + " does, and `" + layer.stem +
                    "` is none; `wrap` takes functions too");
  }
  Occupy(network, slot, maker.held[0].object,
         std::make_shared<Assignment>(Assignment{{&slot}, {slot.Occupant()}, &maker}));
}

Item& InsertSlot(Network& network, Item& anchor, bool before, const Draft& draft) {
  RequireElastic(network, anchor);
  Instance& owner = *anchor.slot->owner;
  const std::string& stem = draft.name.empty() ? draft.callee.stem : draft.name;
  std::string key = owner.attribute_names.Fresh(stem);
  while (!network.layers().objects().Attribute(owner.object, key).empty()) {
    key = owner.attribute_names.Fresh(stem);
  }
  Slot& slot = network.layers().NewSlot(owner, key, kNoObject);
  owner.slots.insert(std::ranges::find(owner.slots, anchor.slot) + (before ? 0 : 1), &slot);
  network.OnUndo([&owner, &slot] {
    std::erase(owner.slots, &slot);
    slot.erased = true;
  });
  return Place(network, anchor, slot, draft);
}

Item& ReplaceSlot(Network& network, Item& old, const Draft& draft) {
  return Place(network, old, *old.slot, draft);
}

void EraseSlot(Network& network, Item& item) {
  RequireElastic(network, item);
  // Source says it with an identity, which keeps the keys of the others.
  Fill(network, item, *item.slot, FromText("nn.Identity()"));
  network.Set(item.slot->erased, true);
}

void VacateSlot(Network& network, Item& item) {
  if (IsElastic(network, *item.slot->owner)) return EraseSlot(network, item);
  Fill(network, item, *item.slot, FromText("nn.Identity()"));
  ItemFor(network, *item.scope, *item.slot, item.parent);
}

void BypassSlot(Network& network, Item& item) {
  Slot& slot = *item.slot;
  const ObjectId layer = slot.Occupant();
  Body* maker = slot.maker;
  // An identity in its place would lose its weights, and take no further arguments.
  const Description& description = network.layers().Describe(layer);
  const bool stays = description.has_state || description.role == Role::kNetwork;
  if (stays) WrapperOf(network, item);
  const auto history = slot.history;
  Fill(network, item, slot, FromText("nn.Identity()"));
  if (stays) {
    SetInner(network, slot, "args[0]");
    network.Set(slot.maker, maker);
    network.Set(slot.history, history);
    network.Set(slot.bypassed, layer);
  }
  ItemFor(network, *item.scope, slot, item.parent);
}

Body& WrapperOf(Network& network, Item& item) {
  Slot& slot = *item.slot;
  if (slot.wrapper != nullptr) return *slot.wrapper;
  if (!IsCallableLayer(network.layers().RoleOf(slot.object))) {
    throw EditError(Label(item) + " is not called, so it has no value to wrap");
  }
  const std::string entry = network.entry_name();
  if (network.layers().Describe(slot.object).has_own_entry) {
    throw EditError("the `" + entry + "` of " + Label(item) +
                    " was replaced on the instance, so a subclass would not change it");
  }
  Instance& child = network.layers().InstanceOf(slot.object);
  // An empty sequence does what an identity does, which can also hold the wrapper.
  if (network.layers().RoleOf(slot.object) == Role::kSequential && child.slots.empty() &&
      !child.iterated && !child.indexed) {
    Fill(network, item, slot, FromText("nn.Identity()"));
    network.Set(item.callees[0].found, slot.object);
  }
  const std::string method = child.is_run_directly ? "__call__" : entry;
  Body& wrapper = network.NewBody(
      network.layers().InstanceOf(slot.object), *item.scope, item.body,
      "def " + method + "(self, *args, **kwargs):\n    return " + SuperCall(method) + "\n");
  wrapper.bound = true;
  // Its own call and parameters are not nodes.
  network.Set(slot.inner, wrapper.tree().First(wrapper.tree().First(wrapper.block())));
  wrapper.code->literals.insert(slot.inner);
  network.Set(slot.wrapper, &wrapper);
  return wrapper;
}

}  // namespace irtool::network
