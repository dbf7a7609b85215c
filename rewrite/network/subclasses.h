// Writes the subclasses that edited instances need, and has a constructor call build them.
// Each function throws EditError.
#pragma once

#include <string>
#include <vector>

#include "rewrite/network/draft_files.h"

namespace irtool::network {

// A subclass of the class at `base` with only the changed methods.
void UseEditedSubclass(DraftFiles& files, const std::string& path, NodeId call, Ref base,
                       const std::vector<Body*>& methods);

// Defines that subclass, and returns the name that it has in the file at `path`.
std::string ProvideEditedSubclass(DraftFiles& files, const std::string& path, Ref base,
                                  const std::vector<Body*>& methods);
bool CanSplitRoot(DraftFiles& files);
// The root's class keeps its name, as a subclass that has the changes. The class as it was gets a
// new name, under which other networks go on using it. `additions` end its constructor.
void SplitRoot(DraftFiles& files, const std::vector<Body*>& methods,
               const std::vector<Held>& additions);

// The factory hands what it returns to a new function, which runs the statements on that.
void ChangeInFactory(DraftFiles& files, Ref factory, const std::vector<Held>& statements);

struct Wrapping {
  std::string method;
  std::vector<Held> held;
  std::string value;               // What the layer is to return, in terms of `super()`.
  std::vector<std::string> steps;  // The statements that come first.
};

// If the call does not name its class, a function subclasses whatever it builds.
void UseWrappingSubclass(DraftFiles& files, const std::string& path, NodeId call, bool names_class,
                         const Wrapping& wrapping);
// Defines that function above the statement around `near`, and returns its name.
std::string ProvideWrappingFunction(DraftFiles& files, const std::string& path, NodeId near,
                                    const Wrapping& wrapping);

}  // namespace irtool::network
