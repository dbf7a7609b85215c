// Ways of writing a hook that graph mode mishandles wherever the hook stands.
#pragma once

#include "rewrite/passes/reorder_hooks/hook.h"

namespace irtool::hooks {

struct Flaw {
  Remark cause;
  Level level = Level::kDiffers;
  std::string advice;
};

// Whether the call is something other than a statement of its own on a local variable. A handle
// that is assigned and never read is no flaw: a fix can drop it.
std::optional<Flaw> FindFlawInCall(RuleContext& context, NodeId call);

// Whether graph mode refuses the hook function or the hook's condition, or gets a second hook.
std::optional<Flaw> FindFlawInHook(RuleContext& context, const Hook& hook);

// Whether the hook function is anything but a module-level function or a method.
Obstacle FindUnprovenFunction(RuleContext& context, const Hook& hook);

// Whether the hook function has something that graph mode cannot compile, or may not. That does no
// harm while graph mode drops the hook.
bool MayNotCompile(RuleContext& context, const Hook& hook);

// The receivers of other hooks on the same value. The hook's function stands for one in another
// file.
std::vector<NodeId> FindOtherHooks(RuleContext& context, const Hook& hook, bool on_one_path);

}  // namespace irtool::hooks
