// The changes that no name gives away: operators, subscripts and assignments.
#pragma once

#include "rewrite/rule.h"

namespace irtool::upgrade {

void CheckOperatorChanges(RuleContext& context);
// `.data[0]` and `.T`, which belong to `remap-tensor-methods`.
void CheckTensorAttributes(RuleContext& context);

}  // namespace irtool::upgrade
