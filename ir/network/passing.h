// How the objects of a network pass from one piece of code to another.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/network/lookup.h"

namespace irtool::network {

// The arguments of a call.
struct Passing {
  std::vector<Referents> positional;
  std::map<std::string, Referents, std::less<>> keywords;
  Referents scattered;  // What any other parameter may get.

  void Prepend(Referents first) { positional.insert(positional.begin(), std::move(first)); }
  // Without the first `count` positions.
  Passing After(size_t count) const;
  std::vector<Referent> All() const;
};

Passing PassedBy(ObjectLookup& lookup, NodeId call);
// Adds the arguments to what the function's parameters may be. False if none is new.
bool Bind(const Tree& tree, NodeId function, const Passing& arguments, Assumptions& assumed);

// Whether the expression's value goes where a lookup cannot follow it: it is returned, stored,
// or put in a dict. A call's callee and arguments do not count.
bool LosesTrack(const Tree& tree, NodeId expression);

}  // namespace irtool::network
