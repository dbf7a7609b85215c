// Code whose author already tells releases apart.
#pragma once

#include "rewrite/rule.h"

namespace irtool::upgrade {

// Whether the code runs only after a test of a framework's release or of what it has, or has a
// fallback for that. Its author then knows about the change.
bool IsGuarded(RuleContext& context, NodeId id);

}  // namespace irtool::upgrade
