// Follows an operator from its constructor, through attributes and locals, to each call of it.
#pragma once

#include "rewrite/passes/upgrade/row.h"

namespace irtool::upgrade {

struct Instances {
  // Those whose objects reach the same calls, such as one in each arm of an `if`. In source order.
  std::vector<NodeId> constructors;
  std::vector<NodeId> calls;
  std::vector<NodeId> mentions;  // Reads that only give it another name, or test it with `is`.
  std::vector<Remark> escapes;   // Uses that are no call, or that cannot be seen.
  bool is_only_called = true;    // If there are escapes, they are calls that others may reach too.
};

// `made` is a constructor call, or the name of a class that is stored to be called later.
Instances Follow(RuleContext& context, NodeId made);
inline Instances InstancesAt(Site& site) { return Follow(site.context, site.call->node()); }

// How the constructor's arguments and each call's change together.
struct Regrouping {
  std::string_view call_signature;
  // Either may use the other's `$names`. With no `constructor`, its statement goes.
  std::string constructor;
  // Nothing if the site is declined.
  std::function<std::optional<std::string>(const BoundCall& call)> call;
};

// `name`, or a longer one if the file has that.
std::string FreshName(Names& names, std::string name);

// Gives the site the fix for all of `instances`, or declines.
bool Regroup(Site& site, const Instances& instances, const Regrouping& regrouping);

}  // namespace irtool::upgrade
