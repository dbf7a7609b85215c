#include "ir/network/survey.h"

#include <algorithm>
#include <ranges>

#include "ir/network/detours.h"
#include "ir/network/reach.h"
#include "ir/operators/library.h"

namespace irtool::network {
namespace {

using Part = Item::Part;

// The instance whose graph a call of the item runs, or null.
Instance* Entered(Network& network, const Item& item, bool composites) {
  const ObjectId object = ObjectOf(item);
  const Role role = network.layers().RoleOf(object);
  if (item.outside || (role != Role::kNetwork && role != Role::kLayer)) return nullptr;
  Instance& instance = network.layers().InstanceOf(object);
  if (role == Role::kNetwork) return item.as_leaf && !composites ? nullptr : &instance;
  return composites && !instance.slots.empty() ? &instance : nullptr;
}

void AddAllNodes(Network& network, const Items& top, std::vector<const void*>& path, Items& all) {
  const Items own = WithChildren(network, top);
  all.insert(all.end(), own.begin(), own.end());
  const auto enter = [&](auto& region) {
    if (std::ranges::find(path, &region) != path.end()) return;
    path.push_back(&region);
    AddAllNodes(network, TopLevel(network, region), path, all);
    path.pop_back();
  };
  std::set<const Slot*> listed;
  for (const Item* item : own) listed.insert(item->slot);
  listed.erase(nullptr);
  for (const Item* item : own) {
    Instance* instance = Entered(network, *item, false);
    if (instance != nullptr && !listed.contains(item->callees[0].slot)) enter(*instance);
    for (Body* body : item->bodies) {
      if (body->scope != item->scope) enter(*body);
    }
  }
}

class Surveyor {
 public:
  explicit Surveyor(Network& network) : network_(network) {}

  Survey Run(Instance& from) {
    Enter(from);
    Drain();
    const Reach reach = Explore(network_, from);
    for (Body* method : reach.methods) {
      if (!seen_.contains(method)) Push(TopLevel(network_, *method));
      Drain();
    }
    for (const auto& [slot, scope] : reach.hidden) {
      if (!listed_.contains(slot)) Push({&ItemFor(network_, *scope, *slot, nullptr)});
      Drain();
    }
    survey_.fixed = reach.fixed;
    survey_.reads = reach.reads;
    // Children that nothing was seen to call, where some code could not be followed.
    for (size_t i = 0; i < instances_.size(); ++i) {
      Instance& instance = *instances_[i];
      if (instance.escapes) AddUncalled(instance, instance, 0);
      Drain();
    }
    return std::move(survey_);
  }

 private:
  void Push(const Items& items) { pending_.insert(pending_.end(), items.rbegin(), items.rend()); }

  void Enter(Instance& instance) {
    if (!seen_.insert(&instance).second) return;
    instances_.push_back(&instance);
    Push(TopLevel(network_, instance));
  }

  void AddUncalled(Instance& scope, Instance& owner, int depth) {
    constexpr int kMaxNesting = 8;
    for (Slot* slot : owner.Slots()) {
      const Role role = network_.layers().RoleOf(slot->object);
      if (role == Role::kCollection && depth < kMaxNesting) {
        AddUncalled(scope, network_.layers().InstanceOf(slot->object), depth + 1);
      } else if (IsCallableLayer(role) && !seen_.contains(slot)) {
        pending_.push_back(&ItemFor(network_, scope, *slot, nullptr));
      }
    }
  }

  void Drain() {
    while (!pending_.empty()) {
      Item& item = *pending_.back();
      pending_.pop_back();
      if (!seen_.insert(&item).second) continue;
      survey_.items.push_back(&item);
      if (item.part != Part::kSlot && seen_.insert(item.body).second) {
        survey_.bodies.push_back(item.body);
      }
      seen_.insert(item.slot);
      listed_.insert(item.slot);
      for (const Referent& callee : item.callees) seen_.insert(callee.slot);
      if (Instance* instance = Entered(network_, item, true)) Enter(*instance);
      for (Body* body : item.bodies) {
        if (body->scope == item.scope || seen_.contains(body)) continue;
        instances_.push_back(body->scope);
        Push(TopLevel(network_, *body));
      }
      Push(ChildrenOf(network_, item));
    }
  }

  Network& network_;
  Survey survey_;
  Items pending_;
  std::vector<Instance*> instances_;
  std::set<const void*> seen_;
  std::set<const Slot*> listed_;  // Those that are items.
};

}  // namespace

Items AllNodes(Network& network, Instance& instance, bool sub_trees) {
  if (!sub_trees) return WithChildren(network, TopLevel(network, instance));
  Items all;
  std::vector<const void*> path{&instance};
  AddAllNodes(network, TopLevel(network, instance), path, all);
  return all;
}

Survey TakeSurvey(Network& network, Instance& from) {
  Survey survey = Surveyor(network).Run(from);
  network.surveyed |= &from == &network.root();
  return survey;
}

Items LayerCalls(Network& network, const Survey& survey) {
  std::set<const Slot*> listed;
  for (const Item* item : survey.items) listed.insert(item->slot);
  listed.erase(nullptr);
  const auto stands_alone = [&](const Item& item) {
    const Referent& callee = item.callees[0];
    const bool needs_home = callee.slot == nullptr && !item.outside && !callee.built;
    return item.body->tree().Is(item.node, Kind::kCall) &&
           DetourAround(network, *item.body).empty() &&
           !listed.contains(needs_home ? network.layers().HomeOf(callee.found) : callee.slot);
  };
  std::set<const Slot*> returned;
  Items calls;
  for (Item* item : survey.items) {
    const Role role = network.layers().RoleOf(ObjectOf(*item));
    const bool is_built_here = role == Role::kClass && item->callees[0].built;
    if (!IsCallableLayer(role) && !is_built_here &&
        TypeOf(network, *item) != NodeType::kCallPrimitive)
      continue;
    // Libraries also wrap plain functions in modules.
    const std::string& name = network.layers().Describe(ObjectOf(*item)).name;
    if (item->outside && !name.starts_with(network.package() + ".")) continue;
    if (item->part == Part::kSlot ? returned.insert(item->slot).second : stands_alone(*item))
      calls.push_back(item);
  }
  return calls;
}

void RequireEffective(Network& network) {
  for (Body* body : network.EditedBodies()) {
    std::string reason = body->is_fixed ? "it is reached through code that cannot be edited"
                                        : DetourAround(network, *body);
    if (reason.empty() && !body->bound && !body->path.empty()) {
      if (!network.surveyed) TakeSurvey(network, network.root());
      if (body->instance->run_unedited.contains({body->path, body->line}))
        reason = "it is also reached through code that cannot be edited";
    }
    if (reason.empty()) continue;
    throw EditError("an edit to the function at " + Where(body->path, body->line) +
                    " would not hold for every call: " + reason);
  }
}

Items Unsettled(Network& network, const Survey& survey) {
  Layers& layers = network.layers();
  const auto is_vague = [&](ObjectId object) {
    const Description& description = layers.Describe(object);
    return description.role == Role::kOther ||
           (description.role == Role::kLayer && description.name.empty());
  };
  Items unsettled;
  for (Item* item : layers.objects().IsLive() ? Items() : survey.items) {
    bool open = false;
    for (const Instance* container : item->containers) {
      for (const Slot* slot : container->slots) open |= slot->key == "*" || is_vague(slot->object);
    }
    const Tree* tree = item->slot == nullptr ? &item->body->tree() : nullptr;
    if (tree != nullptr && tree->Is(item->node, Kind::kCall)) {
      const NodeId callee = tree->First(item->node);
      open |=
          tree->Is(callee, Kind::kAttribute) && item->body->lookup().IsSelf(tree->First(callee)) &&
          std::ranges::any_of(item->body->lookup().Of(callee).referents, [&](const Referent& each) {
            return layers.RoleOf(each.object()) == Role::kLayer && is_vague(each.object());
          });
    }
    if (open) unsettled.push_back(item);
  }
  return unsettled;
}

bool IsInstanceOf(Network& network, ObjectId object, const std::string& name) {
  const size_t dot = std::min(name.find('.'), name.size());
  const std::string usual = library::Conventional(name.substr(0, dot), network.package());
  const std::string wanted = library::Canonical(usual.empty() ? name : usual + name.substr(dot));
  return std::ranges::any_of(network.layers().objects().Lineage(object), [&](const auto& each) {
    const std::string known = library::Canonical(each);
    // Source alone may not show which package a file is in.
    return known == wanted || known.ends_with("." + wanted) || wanted.ends_with("." + known);
  });
}

Instance& InstanceAt(Network& network, Instance& from, const std::string& path) {
  Layers& layers = network.layers();
  Instance* instance = &from;
  for (const auto part : std::views::split(path, '.')) {
    const std::string key(part.begin(), part.end());
    ObjectIds found;
    std::string keys;
    const std::vector<Slot*> slots = instance->Slots();
    for (const Slot* slot : slots) {
      if (slot->key == key) found.push_back(slot->object);
      keys += (keys.empty() ? "" : ", ") + slot->key;
    }
    if (instance->added.contains(key)) found = {instance->added.at(key)};
    if (found.empty()) found = layers.objects().Attribute(instance->object, key);
    if (found.size() > 1 || (found.empty() && keys.find('*') != std::string::npos)) {
      throw EditError("source alone does not settle what `" + key + "` is in `" + path +
                      "`: pass the constructor's arguments to `load`, or use `create`");
    }
    if (found.empty() || !HasChildren(layers.RoleOf(found[0]))) {
      throw EditError("there is no layer `" + key + "` in `" + path + "`; that level has " +
                      (keys.empty() ? "none" : keys));
    }
    instance = &layers.InstanceOf(found[0]);
  }
  return *instance;
}

std::vector<PlacedLayer> PlacedLayers(Network& network, Instance& from) {
  Layers& layers = network.layers();
  std::vector<PlacedLayer> placed;
  std::vector<PlacedLayer> pending;
  std::set<ObjectId> entered;
  const auto enter = [&](ObjectId object, const std::string& prefix) {
    if (!entered.insert(object).second) return;
    const std::vector<Slot*> slots = layers.InstanceOf(object).Slots();
    for (Slot* slot : std::views::reverse(slots)) {
      if (HasChildren(layers.RoleOf(slot->object))) pending.push_back({prefix + slot->key, slot});
    }
  };
  for (enter(from.object, ""); !pending.empty();) {
    placed.push_back(std::move(pending.back()));
    pending.pop_back();
    enter(placed.back().slot->Occupant(), placed.back().path + ".");
  }
  return placed;
}

Item* Counterpart(Network& network, const Item& item, Instance& peer) {
  const bool is_original = item.part != Part::kSlot && !item.body->path.empty() &&
                           static_cast<size_t>(item.node) < item.body->code->parsed;
  if (!is_original) {
    if (peer.items.empty()) TopLevel(network, peer);
    const auto named = peer.items.find(item.name);
    return named != peer.items.end() && IsAlive(*named->second) ? named->second : nullptr;
  }
  Items candidates = AllNodes(network, peer, false);
  if (item.body->bound && network.IsMethodOf(peer, item.body->context.function)) {
    // The peer's own function need not lead to the method.
    Body& method = *network.BodyOf(peer, item.body->context.function, true, true);
    std::ranges::copy(WithChildren(network, TopLevel(network, method)),
                      std::back_inserter(candidates));
  }
  for (Item* other : candidates) {
    if (other->part == item.part && other->node == item.node &&
        other->body->context.function == item.body->context.function) {
      return other;
    }
  }
  return nullptr;
}

}  // namespace irtool::network
