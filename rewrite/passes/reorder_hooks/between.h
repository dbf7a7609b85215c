// The code that a hook or its condition would be moved across.
#pragma once

#include <set>
#include <span>

#include "rewrite/passes/reorder_hooks/hook.h"

namespace irtool::hooks {

class Between {
 public:
  Between(RuleContext& context, const Hook& hook, std::span<const NodeId> tops);

  const std::set<NodeId>& nodes() const { return nodes_; }
  bool Has(Kind kind) const;
  // Whether the node is there, or in a function that runs there.
  bool Runs(Ref ref) const;
  // The files that have such code.
  std::set<Module*> Modules() const;
  // Where that code changes what a name or attribute holds, or else hands it to code that may.
  std::optional<Use> ChangeOf(NodeId read) const;

 private:
  RuleContext& context_;
  Ref function_;
  std::set<NodeId> nodes_;
  std::set<Ref> functions_;
  Effects effects_ = 0;
};

// In condition.cc. Whether a read is of one of the copies that lead to the hook.
bool IsCopyOfRoot(RuleContext& context, const Hook& hook, NodeId name);
// A part of `test` that may have an effect, or another value above that code.
Obstacle FindUnsteadyPart(RuleContext& context, const Hook& hook, NodeId test,
                          const Between& between);

}  // namespace irtool::hooks
