// The objects of a network that a value may be.
#pragma once

#include <vector>

#include "ir/network/layers.h"

namespace irtool::network {

struct Referent {
  ObjectId found = kNoObject;
  Slot* slot = nullptr;  // Where it was found, if that is a place for a layer.
  bool built = false;    // An instance of the class `found`, made on the spot.

  // An edit may have put another layer in the slot since.
  ObjectId object() const { return slot != nullptr ? slot->object : found; }
  auto operator<=>(const Referent&) const = default;
};

struct Referents {
  std::vector<Referent> referents;
  // For a value made of others: one for each position of a tuple, else one for all its items.
  std::vector<Referents> parts;
  bool positional = false;

  static Referents Of(const ObjectIds& objects);
  bool empty() const { return referents.empty() && parts.empty(); }
  void Join(const Referents& other);
  // Its referents and those of all its parts.
  std::vector<Referent> All() const;
};

}  // namespace irtool::network
