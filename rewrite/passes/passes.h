// The list of passes and their rules.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "rewrite/rule.h"

namespace irtool {

struct Pass {
  std::string_view name;
  std::string_view summary;
  std::array<std::vector<Rule> (*)(), 3> rules;  // Some may be null.
  // Runs those of its rules that have a package. May be null.
  void (*check_file)(RuleContext& context);
};

std::span<const Pass> AllPasses();
// No two rules are shown the same method.
std::span<const Rule> AllRules();
std::span<const Rule> RulesOf(const Pass& pass);
// The rules of a pass, or the one `pass/rule`. Throws UsageError if there are none.
std::vector<const Rule*> RulesNamed(std::string_view selector);

const Rule& RuleNamed(std::string_view pass, std::string_view name);

// In the folders beside this file, and in ../cpp/.
std::vector<Rule> HookRules();
std::vector<Rule> TensorMethodRules();
std::vector<Rule> TorchMethodRules();
void CheckTorchMethods(RuleContext& context);
std::vector<Rule> UpgradeRules();
void CheckUpgrades(RuleContext& context);
std::vector<Rule> GraphModeRules();
void CheckGraphMode(RuleContext& context);
std::vector<Rule> ShapeRules();
void CheckShapes(RuleContext& context);
std::vector<Rule> RetargetRules();
void CheckRetarget(RuleContext& context);
std::vector<Rule> CppTensorMethodRules();
std::vector<Rule> CppUpgradeRules();

}  // namespace irtool
