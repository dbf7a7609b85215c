// Writes the subclasses that edited instances need, and has a constructor call build them.
// Each function throws EditError.
#pragma once

#include <string>
#include <vector>

#include "rewrite/network/draft_files.h"
#include "rewrite/network/statements.h"

namespace irtool::network {

// Has the call build a subclass of the layer's class, with only the changed methods.
void UseEditedSubclass(DraftFiles& files, const std::string& path, NodeId call, ObjectId layer,
                       const std::vector<Body*>& methods);
// Defines that subclass, and returns the name that it has in the file at `path`.
std::string ProvideEditedSubclass(DraftFiles& files, const std::string& path, ObjectId layer,
                                  const std::vector<Body*>& methods);
// Ends the new module with the subclass that stands for the root's class. Returns its name.
std::string AddRootToNewModule(DraftFiles& files, const std::vector<Body*>& methods);

bool CanSplitRoot(DraftFiles& files);
// The root's class keeps its name, as a subclass that has the changes. The class as it was gets a
// new name, under which other networks go on using it. `additions` end its constructor.
void SplitRoot(DraftFiles& files, const std::vector<Body*>& methods, const Statements& additions);
// The factory hands what it returns to a new function, which runs the statements on that.
void ChangeInFactory(DraftFiles& files, Ref factory, const Statements& statements);

// Has the call build a subclass with the wrapper's method. If the call does not name its class, a
// function subclasses whatever it builds.
void UseWrappingSubclass(DraftFiles& files, const std::string& path, NodeId call, bool names_class,
                         const Body& wrapper);
// Defines that function above the statement around `near`, and returns its name.
std::string ProvideWrappingFunction(DraftFiles& files, const std::string& path, NodeId near,
                                    const Body& wrapper);

}  // namespace irtool::network
