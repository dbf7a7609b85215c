// The layers of a network and the places that hold them, with the edits made so far.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/network/namer.h"
#include "ir/network/objects.h"
#include "ir/tree/tree.h"

namespace irtool::network {

struct Body;
struct Instance;
struct Item;
struct Slot;

// Puts other layers in some slots at once.
struct Assignment {
  std::vector<Slot*> slots;
  ObjectIds before;       // What they held.
  Body* maker = nullptr;  // Its first `held` has the expression that gives the new layers.
  bool converts = false;  // That expression has a hole for each of the old ones.
};

// One place that holds a layer: an attribute of a network, or a position in a container.
struct Slot {
  Instance* owner = nullptr;
  std::string key;
  ObjectId object = kNoObject;
  ObjectId original = kNoObject;  // kNoObject if an edit added the slot.
  ObjectId bypassed = kNoObject;  // The layer that really stays there, with its function skipped.
  bool erased = false;
  Body* maker = nullptr;    // Holds the constructor call of an object that an edit put here.
  Body* wrapper = nullptr;  // The method of the subclass that `wrap` gave the object.
  NodeId inner = kNoNode;   // In the wrapper, the layer's own result.

  // What source must do to get from `original` to the occupant, in order.
  std::vector<std::shared_ptr<const Assignment>> history;

  ObjectId Occupant() const { return bypassed != kNoObject ? bypassed : object; }
};

// One object, however many paths lead to it.
struct Instance {
  ObjectId object = kNoObject;
  std::vector<Slot*> slots;               // Erased ones stay.
  std::map<std::string, ObjectId> added;  // The attributes that edits gave it.
  bool indexed = false;                   // Code depends on the positions of its children.
  bool iterated = false;                  // Code would see one more child.
  bool escapes = false;                   // Code that was not followed may call its children.
  // Code calls this container's `forward`. Like a loop over it, that calls only its children.
  bool is_run_directly = false;

  // The functions, by path and line, that it also runs from code that cannot be edited.
  std::set<std::pair<std::string, int>> run_unedited;

  std::vector<Body*> setups;  // The first `held` of each is a function to call on it once built.

  std::string defined_as;  // The class that a script gave `definition` for it, if any.

  // Its graph has one namespace for nodes, and one for variables.
  Namer node_names;
  Namer variable_names;
  Namer attribute_names;
  std::unordered_map<std::string, Item*> items;
  std::map<Slot*, Item*> slot_items;

  std::vector<Slot*> Slots() const;
};

class Layers {
 public:
  explicit Layers(Objects& objects) : objects_(objects) {}

  Objects& objects() { return objects_; }
  const Description& Describe(ObjectId object);
  Role RoleOf(ObjectId object) { return Describe(object).role; }
  Instance& InstanceOf(ObjectId object);
  // In the order in which they were first asked for.
  std::deque<Instance>& instances() { return instances_; }
  Slot& NewSlot(Instance& owner, std::string key, ObjectId object);
  const ObjectIds& HeldBy(ObjectId object);
  // A slot that holds the layer, or held it before an edit. Null if there is none.
  Slot* HomeOf(ObjectId layer);
  // Whether anything but its slots holds the layer, so that assigning to those would miss it.
  bool IsHeldAside(const Slot& slot);
  // For a layer that only a plain object holds.
  Slot& NewHome(ObjectId holder, ObjectId layer);
  // Whether they are one, whatever decorators each has.
  bool AreOneFunction(ObjectId a, ObjectId b);
  // A dotted name whose first parts are a module.
  ObjectIds Locate(const std::string& dotted);

 private:
  Objects& objects_;
  std::unordered_map<ObjectId, Description> descriptions_;
  std::unordered_map<ObjectId, ObjectIds> held_;
  bool knows_all_homes_ = false;
  std::deque<Instance> instances_;
  std::unordered_map<ObjectId, Instance*> by_object_;
  std::unordered_map<ObjectId, Slot*> homes_;  // The first slot in a Cell or Module that held each.
  std::deque<Slot> slots_;
};

}  // namespace irtool::network
