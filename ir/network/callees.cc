#include "ir/network/callees.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"

namespace irtool::network {
namespace {

// Notes what running a method means for the item.
void FollowMethod(Network& network, Item& item, const Description& method) {
  Layers& layers = network.layers();
  const Description& self = layers.Describe(method.self);
  if (!HasChildren(self.role) || self.role == Role::kList) return;
  Instance& instance = layers.InstanceOf(method.self);
  if (Body* body = network.BodyOf(instance, method.function, true, true)) {
    item.bodies.push_back(body);
  } else if (self.container && library::LastPart(method.name) == network.entry_name()) {
    item.containers.push_back(&instance);
  }
}

// A layer or method that is passed along may be called by whatever gets it.
void FollowArgument(Network& network, Item& item, NodeId argument) {
  Layers& layers = network.layers();
  for (const Referent& passed : item.body->lookup().Of(argument).All()) {
    const Description& description = layers.Describe(passed.object());
    if (description.role == Role::kMethod) FollowMethod(network, item, description);
    if (!HasChildren(description.role)) continue;
    Instance& instance = layers.InstanceOf(passed.object());
    if (description.role >= Role::kSequential) {
      item.containers.push_back(&instance);
      instance.indexed = true;
      if (passed.slot != nullptr) passed.slot->owner->escapes = true;
    } else if (passed.slot != nullptr) {
      item.slots.push_back(passed.slot);
    } else {
      instance.escapes = true;
    }
  }
}

}  // namespace

std::string FollowCall(Network& network, Item& item) {
  Layers& layers = network.layers();
  Body& body = *item.body;
  const Tree& tree = body.tree();
  ObjectLookup& lookup = body.lookup();
  const NodeId callee = Callee(tree, item.node);
  const NodeId first = tree.Next(tree.First(item.node));
  std::string stem(
      tree.Is(callee, Kind::kName) || tree.Is(callee, Kind::kAttribute) ? tree.Name(callee) : "");
  if (!lookup.BuiltinCalled(item.node).empty()) return stem;

  const Referents meaning = lookup.Of(callee);
  item.callees = meaning.All();
  // A slot that holds None or a constant in this instance is not called.
  std::erase_if(item.callees,
                [&](const Referent& each) { return layers.RoleOf(each.object()) == Role::kOther; });
  const bool picks = item.callees.size() > 1 || !meaning.parts.empty();
  bool followed = false;
  // A new network would still reach the old layer through such a name, so edits cannot go there.
  const NodeId base = BaseOfAttributes(tree, callee);
  item.outside = tree.Is(base, Kind::kName) && !lookup.IsSelf(base) &&
                 !lookup.dataflow().ProvidersOf(base).local;
  for (const Referent& referent : item.callees) {
    const Description& description = layers.Describe(referent.object());
    if (item.outside && description.role != Role::kFunction) continue;
    if (referent.slot != nullptr && (picks || body.context.self == kNoObject)) {
      item.slots.push_back(referent.slot);
    } else if (description.role == Role::kSequential) {
      item.containers.push_back(&layers.InstanceOf(referent.object()));
    } else if (description.role == Role::kMethod) {
      FollowMethod(network, item, description);
    } else if (description.role == Role::kFunction) {
      const bool takes_self = first != kNoNode && lookup.IsSelf(first);
      Body* called = network.BodyOf(*body.instance, referent.found, takes_self, false);
      if (called != nullptr) item.bodies.push_back(called);
      followed = called != nullptr && takes_self;
      const bool is_python = called != nullptr || description.name.starts_with("mindspore.");
      if (is_python && !picks && DottedName(tree, callee) != library::LastPart(description.name)) {
        stem = std::string(library::LastPart(description.name)) + "_opt";
      }
      // Such as a lambda that `__init__` stored.
      body.instance->escapes |= !is_python && lookup.IsSelf(tree.First(callee));
    }
  }
  if (picks) item.callees.clear();
  if (meaning.All().empty() && !tree.Is(callee, Kind::kAttribute)) body.instance->escapes = true;
  for (const NodeId argument : Arguments(tree, item.node)) {
    if (!followed || argument != first)
      FollowArgument(network, item, ArgumentValue(tree, argument));
  }
  return stem;
}

void FollowIteration(Network& network, Item& item) {
  Layers& layers = network.layers();
  const std::vector<Referent> referents = item.body->lookup().Of(item.node).referents;
  if (referents.size() != 1 || DottedName(item.body->tree(), item.node).empty()) return;
  const Description& description = layers.Describe(referents[0].object());
  if (description.role < Role::kSequential || description.keyed) return;
  item.callees = referents;
  item.containers.push_back(&layers.InstanceOf(referents[0].object()));
}

}  // namespace irtool::network
