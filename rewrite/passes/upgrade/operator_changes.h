// The changes that no name gives away: operators, subscripts and assignments.
#pragma once

#include "rewrite/rule.h"

namespace irtool::upgrade {

void CheckOperatorChanges(RuleContext& context);
// `.data[0]` and `.T`, which belong to `remap-tensor-methods`.
void CheckTensorAttributes(RuleContext& context);
// In torch/scripts.cc: `async=`, `--local_rank`, and writes into a view of a parameter.
void CheckTorchScripts(RuleContext& context);
// In libraries/protobuf.cc.
void CheckProtobuf(RuleContext& context);

}  // namespace irtool::upgrade
