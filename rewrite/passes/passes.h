// The list of passes and their rules.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rewrite/rule.h"

namespace irtool {

struct Pass {
  std::string_view name;
  std::string_view summary;
  std::vector<Rule> (*rules)();  // Either may be null.
  std::vector<Rule> (*cpp_rules)();
};

std::span<const Pass> AllPasses();
// No two rules are shown the same method.
std::span<const Rule> AllRules();
// The rules of a pass, or the one `pass/rule`. Throws UsageError if there are none.
std::vector<const Rule*> RulesNamed(std::string_view selector);

// In reorder_hooks/, tensor_methods/ and ../cpp/.
std::vector<Rule> HookRules();
std::vector<Rule> TensorMethodRules();
std::vector<Rule> CppTensorMethodRules();
std::vector<Rule> CppUpgradeRules();

}  // namespace irtool
