// Edits to the layer at a path, whoever calls it.
#include <algorithm>

#include "ir/network/edit/edits.h"
#include "ir/network/survey.h"
#include "ir/python/edit_expression.h"

namespace irtool::network {
namespace {

struct Spot {
  Slot* slot = nullptr;
  Body* near = nullptr;  // The function of the nearest network around it.
};

Spot SpotAt(Network& network, Instance& from, const std::string& path) {
  if (path.empty()) throw EditError("give the path of a layer, and not that of the network itself");
  InstanceAt(network, from, path);  // For its messages.
  Spot spot;
  Instance* owner = nullptr;
  size_t begin = 0;
  for (size_t end = 0; end != std::string::npos; end = path.find('.', end + 1)) {
    owner = end == 0 ? &from : &InstanceAt(network, from, path.substr(0, end));
    begin = end == 0 ? 0 : end + 1;
    if (network.layers().RoleOf(owner->object) == Role::kNetwork)
      spot.near = network.EntryOf(*owner);
  }
  const std::vector<Slot*> slots = owner->Slots();
  const auto slot = std::ranges::find(slots, path.substr(begin), &Slot::key);
  if (slot == slots.end()) {
    throw EditError("`" + path + "` is not a child that the network registers under that name");
  }
  spot.slot = *slot;
  return spot;
}

// Calls that went into the old layer, as `self.head.fc(x)` does, now go elsewhere.
void Notice(Network& network, ObjectId old, ObjectId made) {
  Layers& layers = network.layers();
  if (layers.RoleOf(old) != Role::kLayer || !layers.InstanceOf(old).slots.empty() ||
      layers.RoleOf(made) >= Role::kSequential)
    FollowCallsAgain(network);
}

bool HasEditsInside(Network& network, ObjectId layer) {
  std::set<const Instance*> inside;
  for (const PlacedLayer& each : PlacedLayers(network, network.layers().InstanceOf(layer))) {
    if (each.slot->maker != nullptr || each.slot->wrapper != nullptr) return true;
    inside.insert(&network.layers().InstanceOf(each.slot->object));
  }
  inside.insert(&network.layers().InstanceOf(layer));
  return std::ranges::any_of(inside, [](const Instance* each) { return !each->setups.empty(); }) ||
         std::ranges::any_of(network.bodies(), [&](const Body& body) {
           return !body.path.empty() && inside.contains(body.instance) && body.IsEdited();
         });
}

// A conversion that undoes the one before it leaves nothing for source to say.
void Cancel(Network& network, Slot& slot) {
  auto history = slot.history;
  history.pop_back();
  if (history.empty() || history.back()->slots.size() > 1 || !history.back()->converts ||
      !network.layers().objects().AreAlike(history.back()->before[0], slot.object))
    return;
  history.pop_back();
  if (!history.empty()) network.Set(slot.maker, history.back()->maker);
  network.Set(slot.history, std::move(history));
}

}  // namespace

void SetLayer(Network& network, Instance& from, const std::string& path, const Supplied& layer) {
  const auto [slot, near] = SpotAt(network, from, path);
  const ObjectId old = slot->object;
  FillSlot(network, *slot, NewMaker(network, *slot->owner, near),
           layer.text.empty() ? layer : FromText(layer.text), "`" + path + "`");
  Notice(network, old, slot->object);
}

void ConvertLayers(Network& network, Instance& from, const std::vector<std::string>& paths,
                   const Supplied& function, const std::string& settings, const ObjectIds& made) {
  Assignment assignment{.converts = true};
  std::string arguments;
  for (const std::string& path : paths) {
    Slot* slot = SpotAt(network, from, path).slot;
    if (slot->bypassed != kNoObject || HasEditsInside(network, slot->object))
      throw EditError("the layer `" + path + "` has edits of its own: convert it before those");
    if (std::ranges::count(assignment.slots, slot) > 0)
      throw EditError("the layer `" + path + "` is given twice");
    arguments += (arguments.empty() ? "" : ", ") + python::Hole(assignment.slots.size());
    assignment.slots.push_back(slot);
    assignment.before.push_back(slot->object);
  }
  Body& maker = NewMaker(network, from, nullptr);
  const std::string call = SpellObject(network, maker, function) + "(" + arguments + settings + ")";
  maker.held.push_back({.constructor = call});
  assignment.maker = &maker;
  const auto shared = std::make_shared<Assignment>(std::move(assignment));
  for (size_t i = 0; i < paths.size(); ++i) {
    Occupy(network, *shared->slots[i], made.at(i), shared);
    Notice(network, shared->before[i], made[i]);
  }
  if (paths.size() == 1) Cancel(network, *shared->slots[0]);
}

void SetSetup(Network& network, Instance& layer, const Supplied& function, bool is_wanted) {
  Body& maker = NewMaker(network, layer, nullptr);
  maker.held.push_back(
      {.object = function.object, .constructor = SpellObject(network, maker, function)});
  std::vector<Body*> setups = layer.setups;
  std::erase_if(setups, [&](const Body* each) {
    return each->held[0].object == function.object &&
           each->held[0].constructor == maker.held[0].constructor;
  });
  if (is_wanted) setups.push_back(&maker);
  network.Set(layer.setups, std::move(setups));
}

}  // namespace irtool::network
