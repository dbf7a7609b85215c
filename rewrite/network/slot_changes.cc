#include "rewrite/network/slot_changes.h"

#include <algorithm>

#include "ir/network/survey.h"

namespace irtool::network {
namespace {

// The instances that the network had, or was given, and has no more.
std::set<const Instance*> Dropped(Network& network) {
  Layers& layers = network.layers();
  std::set<const Instance*> dropped;
  for (size_t i = 0; i < layers.instances().size(); ++i) {
    for (const Slot* slot : layers.instances()[i].slots) {
      if (slot->original == slot->Occupant() || !HasChildren(layers.RoleOf(slot->original)))
        continue;
      Instance& old = layers.InstanceOf(slot->original);
      dropped.insert(&old);
      for (const PlacedLayer& each : PlacedLayers(network, old))
        dropped.insert(&layers.InstanceOf(each.slot->Occupant()));
    }
  }
  for (const PlacedLayer& each : PlacedLayers(network, network.root()))
    dropped.erase(&layers.InstanceOf(each.slot->Occupant()));
  return dropped;
}

}  // namespace

std::map<Slot*, SlotChange> CollectChanges(Network& network, const Forks& forks,
                                           const std::vector<Slot*>& slots) {
  const std::set<const Instance*> dropped = Dropped(network);
  std::map<Slot*, SlotChange> changes;
  for (Slot* slot : slots) {
    const bool came_and_went = slot->original == kNoObject && slot->erased;
    if (!came_and_went && !dropped.contains(slot->owner) &&
        (!slot->history.empty() || slot->wrapper != nullptr))
      changes[slot];
  }
  std::set<const Instance*> placed;
  for (size_t i = 0; i < network.layers().instances().size() && !forks.empty(); ++i) {
    for (Slot* slot : network.layers().instances()[i].slots) {
      if (dropped.contains(slot->owner) || !HasChildren(network.layers().RoleOf(slot->Occupant())))
        continue;
      const auto fork = forks.find(&network.layers().InstanceOf(slot->Occupant()));
      if (fork == forks.end()) continue;
      changes[slot].methods = fork->second;
      placed.insert(fork->first);
    }
  }
  for (const auto& [instance, methods] : forks) {
    if (placed.contains(instance) || instance == &network.root()) continue;
    throw EditError("only some instances have the edit to the function at " +
                    Where(methods[0]->path, methods[0]->line) +
                    ", and no constructor call builds this one");
  }
  for (auto& [slot, change] : changes) {
    change.slot = slot;
    std::vector<const Body*> parts{slot->history.empty() ? nullptr : slot->maker,
                                   slot->erased ? nullptr : slot->wrapper};
    parts.insert(parts.end(), change.methods.begin(), change.methods.end());
    for (const Body* part : parts)
      change.signature += (part != nullptr ? Signature(*part) : "") + "|";
  }
  return changes;
}

std::string Signature(const Body& body) {
  std::string signature = body.touched ? body.Text() : body.original;
  for (const Held& held : body.held) signature += held.target + "=" + held.constructor + "\n";
  return signature;
}

}  // namespace irtool::network
