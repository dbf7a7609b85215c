// `remap-tensor-methods`: makes a rule of each row in the table of methods.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/tensor_methods/old_call.h"

namespace irtool {
namespace tensor_methods {
namespace {

// The keywords that the methods of arrays and data frames share with the old overloads, and those
// that nothing but a Tensor takes.
constexpr Words kArrayKeywords{"axis ddof dtype indices initial keepdims mode order repeats where"};
constexpr Words kTensorKeywords{
    "batch_dims input_indices keep_dims multiples return_indices split_size_or_sections tensor2"};

bool IsAlwaysRefused(const Method& method) {
  return method.refusal.keywords.empty() && !method.refusal.advice.empty();
}

Rivals RivalsOf(const Tree& tree, NodeId call, const Method& method) {
  const bool is_shared = operators::IsListed(
      operators::Member(Framework::kNumPy, operators::Form::kMethod, method.name));
  Rivals rivals = is_shared ? Rivals::kArrays : Rivals::kOtherObjects;
  for (const NodeId id : Arguments(tree, call)) {
    if (IsUnpacking(tree, id)) return Rivals::kArrays;
    if (!tree.Is(id, Kind::kKeyword) || kArrayKeywords.Contains(tree.Name(id))) continue;
    rivals = std::max(
        rivals, kTensorKeywords.Contains(tree.Name(id)) ? Rivals::kNone : Rivals::kOtherObjects);
  }
  return rivals;
}

// What can be said without binding the arguments, or where they cannot be bound.
Answer Screen(const Tree& tree, NodeId call, const Method& method) {
  const auto report = [&](Level level, std::string_view before, std::string_view after,
                          std::string_view advice) {
    return Proposal{
        .node = call,
        .level = level,
        .message =
            std::string(before).append("`Tensor.").append(method.name).append("`").append(after),
        .advice = std::string(advice)};
  };
  if (method.signature.empty())
    return report(Level::kOutdated, "", " is deprecated", method.refusal.advice);

  bool has_old = false;
  bool has_new = false;
  bool unpacks = false;
  for (const NodeId argument : Arguments(tree, call)) {
    unpacks |= IsUnpacking(tree, argument);
    if (!tree.Is(argument, Kind::kKeyword) || IsUnpacking(tree, argument)) continue;
    const std::string_view keyword = tree.Name(argument);
    if (Words{method.refusal.keywords}.Contains(keyword)) {
      const std::string named = " `" + std::string(keyword) + "`";
      return method.refusal.level == Level::kBreaks
                 ? report(Level::kBreaks, "", " does not take" + named, method.refusal.advice)
                 : report(Level::kOutdated, "only the deprecated overload of ", " takes" + named,
                          method.refusal.advice);
    }
    has_old |=
        std::ranges::find(method.keywords, keyword, &Keyword::old_name) != method.keywords.end();
    has_new |=
        std::ranges::find(method.keywords, keyword, &Keyword::new_name) != method.keywords.end();
  }
  if (has_old && has_new) {
    return report(Level::kBreaks, "this call mixes old and new keywords of ", ", which raises",
                  "use the new keywords alone");
  }
  if (unpacks && !has_new) {
    return report(Level::kOutdated, "the unpacked arguments hide which overload of ", " this calls",
                  method.name == "transpose" ? "if they are a permutation, write `permute`"
                                             : "write the arguments out, and run again");
  }
  return std::nullopt;
}

Answer Decide(RuleContext& context, NodeId node, const Method& method) {
  const Tree& tree = context.tree();
  if (Answer answer = Screen(tree, node, method)) return answer;
  const std::optional<OldCall> call = OldCall::Bind(context, node, method);
  if (!call) return std::nullopt;
  if (IsAlwaysRefused(method)) {
    const std::string name = "`Tensor." + std::string(method.name) + "`";
    return call->Report(method.refusal.level,
                        method.refusal.level == Level::kBreaks
                            ? name + " does not take these arguments any more"
                            : "this call uses the deprecated overload of " + name,
                        std::string(method.refusal.advice));
  }
  return method.decide != nullptr ? method.decide(*call) : call->Respell();
}

std::string_view SummaryOf(const Method& method) {
  if (!method.summary.empty()) return method.summary;
  if (IsAlwaysRefused(method)) return "Reports the call.";
  return method.keywords[0].new_name.empty()
             ? "Passes the arguments by position, which runs on every device."
             : "Renames the keywords.";
}

}  // namespace
}  // namespace tensor_methods

std::vector<Rule> TensorMethodRules() {
  using namespace tensor_methods;
  std::vector<Rule> rules;
  for (const Method& method : Methods()) {
    const auto check = [&method](RuleContext& context, NodeId call) {
      tensor_methods::Answer answer = Decide(context, call, method);
      if (!answer) return;
      const auto indifferent = [&, has_fix = answer->fix.has_value()]() -> tensor_methods::Answer {
        if (!has_fix || method.for_any_receiver == nullptr) return std::nullopt;
        return method.for_any_receiver(*OldCall::Bind(context, call, method));
      };
      ProposeForTensor(context, call, RivalsOf(context.tree(), call, method), std::move(*answer),
                       indifferent);
    };
    rules.push_back({.name = method.name,
                     .method = method.name,
                     .check = check,
                     .summary = SummaryOf(method),
                     .example = method.example,
                     .declines = method.declines});
  }
  return rules;
}

}  // namespace irtool
