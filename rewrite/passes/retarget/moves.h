// The parts of the `retarget` pass, and what they share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rewrite/passes/retarget/routes.h"

namespace irtool::retarget {

// A place that means CUDA, with the edit that makes it mean Ascend.
struct Move {
  std::string_view rule;
  NodeId node = kNoNode;
  std::string message;
  std::string advice;
  std::function<void(Editor&)> edit;  // Null if a person must do it.
  std::string doubt;                  // Why the edit is unsafe, if it is.
  std::string note;
  bool needs_import = true;
  bool is_by_name = false;   // A test of a value of which only the name is known.
  Release needs;             // Of torch.
  std::vector<NodeId> uses;  // For an import: the places that move with it.
};

// In strings.cc: devices, backends and MindSpore's targets, and integers that stand for a device.
void FindStrings(RuleContext& context, Routes& routes, std::vector<Move>& moves);
void FindIntegers(RuleContext& context, Routes& routes, std::vector<Move>& moves);
// Changes a word in the literal text of a string or an f-string.
void Respell(Editor& editor, NodeId text, const std::string& old, const std::string& replacement);
// In environment.cc.
void FindEnvironment(RuleContext& context, Routes& routes, std::vector<Move>& moves);
// In cuda_module.cc: `torch.cuda` and the names for NCCL.
void FindCudaNames(RuleContext& context, std::vector<Move>& moves);
// In methods.cc: `.cuda()` and `is_cuda`.
void FindMethods(RuleContext& context, Routes& routes, std::vector<Move>& moves);

// In anywhere.cc: those moves with edits for whichever device there is, and those of `torch.cuda`.
std::vector<Move> ForAnyDevice(RuleContext& context, const ValueGraph& graph,
                               std::vector<Move> moves);

// In choices.cc: for each move, whether it belongs to a choice among several accelerators.
std::vector<bool> FindChoices(Module& module, ValueGraph& graph, const std::vector<Move>& moves);

// A test may move only with the code that it guards.
void DoubtGuards(Module& module, ValueGraph& graph, std::vector<Move>& moves);

// In hazards.cc: what does not move to the chosen target.
void ReportHazards(RuleContext& context, Routes& routes);
// Whether ReportHazards speaks of this name on Ascend.
bool IsHazard(std::string_view dotted);

}  // namespace irtool::retarget
