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
// Whether a row or a move speaks of the name, or of any part of it.
bool HasRowOrMove(std::string_view dotted);

// The rest is in unknown_names.cc.

// Whether neither a row, a move nor a catalogue has anything to say of it. That holds for most.
bool IsPlainName(RuleContext& context, std::string_view dotted);
bool IsPlainUse(RuleContext& context, const Reference& use);
// Whatever else the catalogues do not have.
void ReportUnknownNames(RuleContext& context, const std::vector<Import>& imports,
                        const Explained& explained);

}  // namespace irtool::upgrade
