// Rows that PyTorch has both for a function and for a Tensor method.
#pragma once

#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {

inline constexpr std::string_view kGone = "no longer exists";
inline constexpr Level kOld = Level::kOutdated;
inline constexpr Release kLinalg{1, 10};

constexpr Row ScalarMoves(std::string_view home, std::string_view names, std::string_view signature,
                          std::string_view now) {
  return {.rule = home == "Tensor" ? "scalar-first" : "scalar-first-function",
          .home = home,
          .names = names,
          .signature = signature,
          .now = now,
          .level = kOld,
          .why = "takes its factors by keyword now",
          .needs = {1, 5},
          .refine = ScalarFirst,
          .example = home == "Tensor" ? "y = m.clone().add_(0.5, m).addcmul_(2, m, m)"
                                      : "y = torch.addcmul(m, 2, m, m)"};
}

constexpr Row Linalg(std::string_view rule, std::string_view home, std::string_view names,
                     std::string_view signature, std::string_view when, std::string_view now,
                     std::string_view example = {}, bool (*refine)(Site&) = nullptr) {
  return {.rule = rule,
          .home = home,
          .names = names,
          .signature = signature,
          .when = when,
          .now = now,
          .why = "has given way to `torch.linalg`",
          .needs = kLinalg,
          .refine = refine != nullptr || home != "Tensor" ? refine : IsTensorMethod,
          .example = example};
}

}  // namespace irtool::upgrade
