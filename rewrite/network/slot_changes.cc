#include "rewrite/network/slot_changes.h"

#include <algorithm>

#include "ir/tree/printer.h"

namespace irtool::network {

std::map<Slot*, SlotChange> CollectChanges(Network& network,
                                           const std::map<Instance*, std::vector<Body*>>& forks,
                                           const std::vector<Slot*>& slots) {
  std::map<Slot*, SlotChange> changes;
  for (Slot* slot : slots) {
    if (slot->original == kNoObject && slot->erased) continue;
    const std::vector<Slot*>& all = slot->owner->slots;
    auto host = std::ranges::find(all, slot);
    while (host != all.begin() && (*host)->original == kNoObject) --host;
    SlotChange& change = changes[*host];
    if (slot->original != kNoObject) continue;
    if ((*host)->original == kNoObject || slot->wrapper != nullptr ||
        network.layers().RoleOf((*host)->object) >= Role::kSequential) {
      throw EditError("a layer at the position of " + PathOf(*slot) +
                      " would renumber the keys of the others: `wrap` the layer before it instead");
    }
    change.followers.push_back(slot);
  }
  for (const auto& [instance, methods] : forks) {
    bool found = false;
    for (size_t i = 0; i < network.layers().instances().size(); ++i) {
      for (Slot* slot : network.layers().instances()[i].slots) {
        if (slot->original != instance->object || slot->maker != nullptr) continue;
        changes[slot].methods = methods;
        found = true;
      }
    }
    if (found) continue;
    throw EditError("only some instances have the edit to the function at " +
                    Where(methods[0]->path, methods[0]->line) +
                    ", and no constructor call builds this one");
  }
  for (auto& [slot, change] : changes) {
    change.slot = slot;
    std::vector<const Body*> parts{slot->maker, slot->erased ? nullptr : slot->wrapper};
    parts.insert(parts.end(), change.methods.begin(), change.methods.end());
    for (const Body* part : parts)
      change.signature += (part != nullptr ? Signature(*part) : "") + "|";
    for (const Slot* follower : change.followers)
      change.signature += follower->key + Signature(*follower->maker);
  }
  return changes;
}

std::optional<Wrapping> WrappingFor(DraftFiles& files, const std::string& path,
                                    const SlotChange& change) {
  const Slot& slot = *change.slot;
  const std::string entry = files.network().entry_name();
  Wrapping wrapping{.method = entry, .value = "super()." + entry + "(*args, **kwargs)"};
  const auto add = [&](Body& body) {
    files.ProvideNames(path, body);
    std::ranges::copy(body.held, std::back_inserter(wrapping.held));
  };
  if (slot.wrapper != nullptr && !slot.erased) {
    add(*slot.wrapper);
    wrapping.method = slot.wrapper->name();
    const Tree& tree = slot.wrapper->tree();
    const NodeId last = tree.Last(slot.wrapper->block());
    for (NodeId id = tree.First(slot.wrapper->block()); id != last; id = tree.Next(id)) {
      const std::string lines = Print(tree, id);
      const size_t begin = lines.find_first_not_of(' ');
      wrapping.steps.push_back(lines.substr(begin, lines.find_last_not_of('\n') + 1 - begin));
    }
    wrapping.value = Print(tree, tree.First(last));
  } else if (change.followers.empty()) {
    return std::nullopt;
  }
  for (const Slot* follower : change.followers) {
    add(*follower->maker);
    wrapping.held.back().name = follower->key;
    wrapping.held.back().target = "." + follower->key;
    wrapping.value = "self." + follower->key + "(" + wrapping.value + ")";
  }
  return wrapping;
}

std::string Signature(const Body& body) {
  std::string signature = body.touched ? body.Text() : body.original;
  for (const Held& held : body.held) signature += held.target + "=" + held.constructor + "\n";
  return signature;
}

}  // namespace irtool::network
