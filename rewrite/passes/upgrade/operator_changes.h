// The changes that no name gives away: operators, subscripts and assignments.
#pragma once

#include "rewrite/rule.h"

namespace irtool::upgrade {

void CheckOperatorChanges(RuleContext& context);
// `.data[0]` and `.T`, which belong to `remap-tensor-methods`.
void CheckTensorAttributes(RuleContext& context);
// In torch/scripts.cc: `async=`, `--local_rank`, and writes into a view of a parameter.
void CheckTorchScripts(RuleContext& context);
// In torch/masks.cc, torch/mixed_dtypes.cc and torch/operands.cc.
void CheckMasks(RuleContext& context);
// What follows a mask to make bools of it. TorchScript has no `.bool()`.
std::string AsBools(RuleContext& context, NodeId mask);
void CheckMixedDtypes(RuleContext& context);
void CheckOperands(RuleContext& context);
// In libraries/.
void CheckProtobuf(RuleContext& context);
void CheckTextSizes(RuleContext& context);

}  // namespace irtool::upgrade
