#include "rewrite/network/plan.h"

#include <algorithm>

#include "ir/network/edit/edits.h"
#include "ir/operators/library.h"
#include "ir/python/parser.h"
#include "rewrite/network/file_edits.h"

namespace irtool::network {
namespace {

// The functions of the instances that may get a subclass. The rest of the network is never read.
std::vector<Body*> BodiesOfChanged(Network& network) {
  std::set<Instance*> changed{&network.root()};
  for (const Body& body : network.bodies()) {
    if (body.touched) changed.insert(body.instance);
  }
  for (Instance* instance : changed) {
    if (network.layers().RoleOf(instance->object) == Role::kNetwork) TopLevel(network, *instance);
  }
  std::vector<Body*> bodies;
  for (Body& body : network.bodies()) {
    if (changed.contains(body.instance)) bodies.push_back(&body);
  }
  return bodies;
}

class Planner {
 public:
  explicit Planner(Network& network)
      : network_(network), edited_(FindEdits(network, BodiesOfChanged(network))) {}

  Plan Run() {
    std::set<Body*> changed = edited_.bodies;
    // A caller of an edited function has to call the new one.
    for (bool grew = std::ranges::any_of(changed, [](Body* body) { return !body->bound; }); grew;) {
      grew = false;
      for (Body* body : edited_.reachable) {
        for (const Item* call : DirectCalls(*body)) {
          if (changed.contains(call->bodies[0])) grew |= changed.insert(body).second;
        }
      }
    }
    std::vector<Body*> bodies;
    for (Body* body : edited_.reachable) {
      if (body->path.empty() || !changed.contains(body)) continue;
      indices_[body] = bodies.size();
      bodies.push_back(body);
    }
    for (Body* body : bodies)
      Add(*body, std::string(network_.FileAt(body->path).Name(ClassOfBody(network_, *body))));

    std::set<Instance*> owners;
    for (const Slot* slot : edited_.slots) {
      if (!owners.insert(slot->owner).second) continue;
      std::vector<Placement> placements;
      for (const Slot* each : slot->owner->Slots()) {
        if (each->owner != slot->owner) continue;
        placements.push_back({each->key, each->Occupant(), each->original});
        if (each->wrapper == nullptr) continue;
        placements.back().wrapper = static_cast<int>(plan_.grafts.size());
        const std::string& name = network_.layers().Describe(each->Occupant()).name;
        Add(*each->wrapper, std::string(library::LastPart(name)) + "Wrapped").instance = kNoObject;
      }
      plan_.children.emplace_back(slot->owner->object, std::move(placements));
    }
    for (const Instance& instance : network_.layers().instances()) {
      for (const Body* setup : instance.setups)
        plan_.setups.emplace_back(instance.object, setup->held[0].object);
    }
    return std::move(plan_);
  }

 private:
  Graft& Add(Body& body, const std::string& class_name) {
    Graft graft{.instance = body.instance->object,
                .function = body.context.function,
                .line = body.line,
                .class_name = class_name,
                .bound = body.bound,
                .bindings = body.context.bindings,
                .held = body.held};
    graft.text = TextAfter(network_, body, [&] {
      for (const Item* call : DirectCalls(body)) {
        const auto target = indices_.find(call->bodies[0]);
        if (target == indices_.end()) continue;
        const Body& called = *target->first;
        std::string name = std::string(called.tree().Name(called.code->function)) + "_edited";
        while (body.tree().symbols().Find(name) != Symbol::kNone) name += '_';
        graft.redirects.emplace_back(name, target->second);
        Editor& editor = network_.Edit(body);
        editor.Swap(body.tree().First(call->node), python::ParseExpression(editor, name));
      }
    });
    return plan_.grafts.emplace_back(std::move(graft));
  }

  Network& network_;
  Edited edited_;
  std::map<Body*, size_t> indices_;
  Plan plan_;
};

}  // namespace

Items DirectCalls(const Body& body) {
  Items calls;
  for (const auto& [node, item] : body.code->items) {
    const bool is_direct =
        !item->bodies.empty() && !item->bodies[0]->bound && ObjectOf(*item) != kNoObject;
    if (is_direct && IsAlive(*item)) calls.push_back(item);
  }
  std::ranges::sort(calls, {}, &Item::id);
  return calls;
}

Edited FindEdits(Network& network, std::vector<Body*> among) {
  Edited edited{.reachable = std::move(among)};
  for (Body* body : edited.reachable) {
    if (body->path.empty() || !body->IsEdited()) continue;
    CheckNames(network, *body);
    edited.bodies.insert(body);
  }
  for (Instance& instance : network.layers().instances()) {
    for (Slot* slot : instance.slots) {
      if (slot->owner != &instance || (slot->maker == nullptr && slot->wrapper == nullptr))
        continue;
      if (slot->wrapper != nullptr) CheckNames(network, *slot->wrapper);
      edited.slots.push_back(slot);
    }
  }
  return edited;
}

Plan MakePlan(Network& network) { return Planner(network).Run(); }

}  // namespace irtool::network
