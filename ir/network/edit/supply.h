// Gives the objects that a script hands over a spelling in a function.
#pragma once

#include <optional>
#include <string>

#include "ir/network/network.h"

namespace irtool::network {

// A callee or an argument: source text, or a live object.
struct Supplied {
  std::string text;
  ObjectId object = kNoObject;
  std::string dotted;  // Where to import the object from, or its class if it is held; may be empty.
  std::optional<std::string> arguments;  // Those of a constructor call that builds its like.
  std::string stem;                      // What to name it after.
  bool held = false;  // Stored on the instance, as layers, operators and tensors are.
  std::string home;   // The file of a definition that saved source cannot import, and must copy.
};

// Reads source text: a call builds a layer, and anything else is used as it stands.
Supplied FromText(const std::string& text);

// How code in `body` refers to it. `attribute` is the name for something held; by default, a free
// one. Throws EditError.
std::string Spell(Network& network, Body& body, const Supplied& supplied,
                  std::string attribute = {});
// How code in `body` refers to a function, or to the class of a layer.
std::string SpellObject(Network& network, Body& body, const Supplied& supplied);
// Builds what source text or a live object stands for, and works out its constructor call.
Held Construct(Network& network, Body& body, const Supplied& supplied);
// Whether `self` could get an attribute of that name.
bool IsFreeAttribute(Network& network, Body& body, const std::string& name);

// Binds the usual aliases, such as `nn`, that an expression uses and the function's file lacks.
void RequireNames(Network& network, Body& body, const std::string& text);
// Throws if a usual alias in the expression is a plain variable of the function.
void RequireUnshadowed(Network& network, Body& body, const std::string& text);
// The file's own name for what a usual alias stands for, if it has another; else the name, bound.
std::string SpellAlias(Network& network, Body& body, const std::string& name);
// The names that an expression reads and does not bind itself. Throws EditError for bad syntax.
std::vector<std::string> FreeNames(const std::string& text);

}  // namespace irtool::network
