#include "rewrite/passes/passes.h"

#include <algorithm>

namespace irtool {
namespace {

constexpr Pass kPasses[] = {
    {"reorder-hooks", "Moves a late `register_hook` to where graph mode honours it.", {HookRules}},
    {"remap-tensor-methods",
     "Replaces deprecated Tensor method calls with current ones.",
     {TensorMethodRules, TorchMethodRules, CppTensorMethodRules},
     CheckTorchMethods},
    {"upgrade-apis",
     "Replaces names and arguments that MindSpore, PyTorch or NumPy removed or changed.",
     {UpgradeRules, CppUpgradeRules},
     CheckUpgrades},
    {"graph-mode",
     "Reports, in `check`, what raises or differs when MindSpore compiles the code.",
     {GraphModeRules},
     CheckGraphMode},
    {"shapes",
     "Reports, in `check`, shapes and dtypes that must raise.",
     {ShapeRules},
     CheckShapes},
    {"retarget",
     "With `--retarget`, moves CUDA code to Ascend or to any device, or checks it for ROCm.",
     {RetargetRules},
     CheckRetarget},
};

}  // namespace

std::span<const Pass> AllPasses() { return kPasses; }

std::span<const Rule> AllRules() {
  static const std::vector<Rule> all = [] {
    std::vector<Rule> rules;
    for (const Pass& pass : kPasses) {
      for (const auto make : pass.rules) {
        for (Rule& rule : make != nullptr ? make() : std::vector<Rule>()) {
          rule.pass = pass.name;
          rules.push_back(std::move(rule));
        }
      }
    }
    return rules;
  }();
  return all;
}

std::span<const Rule> RulesOf(const Pass& pass) {
  const auto pass_of = [](const Rule& rule) {
    return std::ranges::find(kPasses, rule.pass, &Pass::name);
  };
  return std::ranges::equal_range(AllRules(), &pass, {}, pass_of);
}

const Rule& RuleNamed(std::string_view pass, std::string_view name) {
  const auto found = std::ranges::find_if(
      AllRules(), [&](const Rule& rule) { return rule.name == name && rule.pass == pass; });
  if (found == AllRules().end()) throw std::logic_error("there is no rule " + std::string(name));
  return *found;
}

std::vector<const Rule*> RulesNamed(std::string_view selector) {
  std::vector<const Rule*> rules;
  for (const Rule& rule : AllRules()) {
    if (rule.IsCoveredBy(selector)) rules.push_back(&rule);
    if (rule.name == selector) throw UsageError("name the rule with its pass: " + rule.FullName());
  }
  if (rules.empty()) {
    throw UsageError("unknown pass or rule `" + std::string(selector) +
                     "`: `irtool passes` lists them");
  }
  return rules;
}

}  // namespace irtool
