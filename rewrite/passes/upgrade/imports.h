// Applies the rows to a file's references. An import that must change does so with all its uses.
#pragma once

#include <set>

#include "rewrite/passes/upgrade/references.h"
#include "rewrite/rule.h"

namespace irtool::upgrade {

// The aliases, names and calls that a rule has spoken of, or that are guarded.
using Explained = std::set<NodeId>;

Explained ProposeForImports(RuleContext& context, const std::vector<Import>& imports);
// The call of a function or a class: its own, or `super().__init__` of a subclass.
NodeId CallOf(Module& module, NodeId name);
// In unknown_names.cc: whatever else the catalogues do not have.
void ReportUnknownNames(RuleContext& context, const std::vector<Import>& imports,
                        const Explained& explained);

}  // namespace irtool::upgrade
