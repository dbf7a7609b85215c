// The edits of the graph view. Each runs between Network::Begin and End, and throws EditError.
#pragma once

#include <string>
#include <vector>

#include "ir/network/edit/supply.h"
#include "ir/network/graph/listing.h"

namespace irtool::network {

// A node that is not in a graph yet.
struct Draft {
  Supplied callee;
  std::string name;
  std::vector<std::string> targets;
  std::vector<Supplied> arguments;
  std::vector<std::string> keywords;  // One for each argument; empty if it goes by position.
  bool as_leaf = false;
  bool is_parameter = false;  // Then its one target is its name, and any argument its default.
};

Item& Insert(Network& network, Item& anchor, bool before, const Draft& draft);
// `absorbed` are producers of `old` that go with it. Returns the items of the drafts.
Items Replace(Network& network, Item& old, const std::vector<Draft>& drafts, const Items& absorbed);
void Erase(Network& network, Item& item);
// `index` counts the keyword arguments after the others.
void SetArgument(Network& network, Item& item, size_t index, const Supplied& value);
// Changes an attribute of the layer that the item calls. `value` is source text.
void SetAttribute(Network& network, Item& item, const std::string& name, const Supplied& value);

// The item's users get its value through `wrapper`, or through text with `$X` for that value.
// Returns the wrapper's item.
Item* Wrap(Network& network, Item& item, const Supplied& wrapper);
// The item's users get its input.
void Bypass(Network& network, Item& item);

// Puts the statements of a branch or loop in its place.
void Flatten(Network& network, Item& item, bool erase_after_return);
// Does that for each `if` whose test is a plain setting of the instance.
void FlattenSettledBranches(Network& network, Instance& instance);

// Throws unless each name that edited code reads is defined. A script may use one before it
// inserts its producer, so this waits for the output.
void CheckNames(Network& network, Body& body);

// In paths.cc: edits to the layer at a path of attributes and keys, whoever calls it.
void SetLayer(Network& network, Instance& from, const std::string& path, const Supplied& layer);
// `made` are what `function` gave for the layers at the paths. `settings` are its other arguments.
void ConvertLayers(Network& network, Instance& from, const std::vector<std::string>& paths,
                   const Supplied& function, const std::string& settings, const ObjectIds& made);
// Has `function` called on the layer whenever the network is built, or no longer.
void SetSetup(Network& network, Instance& layer, const Supplied& function, bool is_wanted);

// In slots.cc: the edits for the children of a container.
// A place for the names in the text that builds a layer. Its free names are those of `like`.
Body& NewMaker(Network& network, Instance& scope, const Body* like);
void Occupy(Network& network, Slot& slot, ObjectId layer,
            const std::shared_ptr<const Assignment>& assignment);
void FillSlot(Network& network, Slot& slot, Body& maker, const Supplied& layer,
              const std::string& label);
Item& InsertSlot(Network& network, Item& anchor, bool before, const Draft& draft);
Item& ReplaceSlot(Network& network, Item& old, const Draft& draft);
void EraseSlot(Network& network, Item& item);
// Erases the child, or leaves an identity if positions matter.
void VacateSlot(Network& network, Item& item);
void BypassSlot(Network& network, Item& item);
// The function of the slot's subclass; it returns what the child does.
Body& WrapperOf(Network& network, Item& item);

// Throws if the item has been erased.
void RequireAlive(const Item& item);

}  // namespace irtool::network
