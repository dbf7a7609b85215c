#include "rewrite/passes/passes.h"

namespace irtool {
namespace {

constexpr Pass kPasses[] = {
    {"reorder-hooks", "Moves a late `register_hook` to where graph mode honours it.", HookRules},
    {"remap-tensor-methods", "Replaces deprecated Tensor method calls with current ones.",
     TensorMethodRules, CppTensorMethodRules},
    {"upgrade-apis", "Replaces names that a framework has removed.", nullptr, CppUpgradeRules},
};

}  // namespace

std::span<const Pass> AllPasses() { return kPasses; }

std::span<const Rule> AllRules() {
  static const std::vector<Rule> all = [] {
    std::vector<Rule> rules;
    for (const Pass& pass : kPasses) {
      for (const auto make : {pass.rules, pass.cpp_rules}) {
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
