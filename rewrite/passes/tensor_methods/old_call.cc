#include "rewrite/passes/tensor_methods/old_call.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "ir/flow/syntax.h"

namespace irtool::tensor_methods {

std::optional<OldCall> OldCall::Bind(RuleContext& context, NodeId call, const Method& method) {
  OldCall bound(context, call, method);
  std::vector<Parameter>& parameters = bound.parameters_;
  bool takes_rest = false;
  bool keyword_only = false;
  for (const auto range : std::views::split(method.signature, ' ')) {
    const std::string_view word(range.begin(), range.end());
    const size_t equal = std::min(word.find('='), word.size());
    if (word.starts_with('*')) {
      takes_rest = word.size() > 1;
      keyword_only = true;
    } else {
      parameters.push_back(
          {word.substr(0, equal), word.substr(std::min(equal + 1, word.size())), keyword_only});
    }
  }

  const Tree& tree = context.tree();
  auto next = parameters.begin();
  for (const NodeId argument : Arguments(tree, call)) {
    if (IsUnpacking(tree, argument)) return std::nullopt;
    if (tree.Is(argument, Kind::kKeyword)) {
      const auto named = std::ranges::find(parameters, tree.Name(argument), &Parameter::name);
      if (named == parameters.end() || named->argument != kNoNode) return std::nullopt;
      named->argument = argument;
    } else if (next != parameters.end() && !next->keyword_only) {
      next++->argument = argument;
    } else if (takes_rest) {
      bound.rest_.push_back(tree.Unwrap(argument));
    } else {
      return std::nullopt;
    }
  }
  const bool complete = std::ranges::all_of(parameters, [](const Parameter& parameter) {
    return parameter.argument != kNoNode || !parameter.fallback.empty();
  });
  return complete ? std::optional(bound) : std::nullopt;
}

const OldCall::Parameter& OldCall::Find(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, &Parameter::name);
  if (found == parameters_.end()) throw std::logic_error("no parameter " + std::string(name));
  return *found;
}

bool OldCall::HasByKeyword(std::string_view parameter) const {
  return tree().Is(Find(parameter).argument, Kind::kKeyword);
}

bool OldCall::HasKeywords() const { return tree().Is(tree().Last(call_), Kind::kKeyword); }

bool OldCall::HasOldKeyword() const {
  return std::ranges::any_of(method_.keywords, [&](const Keyword& keyword) {
    return !keyword.old_name.empty() && HasByKeyword(keyword.old_name);
  });
}

NodeId OldCall::Expression(std::string_view parameter) const {
  return ArgumentValue(tree(), Find(parameter).argument);
}

bool OldCall::IsLiteral(std::string_view parameter, Variant variant) const {
  return irtool::IsLiteral(tree(), Expression(parameter), variant);
}

Value OldCall::ValueOf(std::string_view parameter) const {
  return Has(parameter) ? context_.values().Of(Expression(parameter)) : Value();
}

OldCall OldCall::Without(std::string_view parameter) const {
  OldCall rest = *this;
  rest.dropped_.push_back(Find(parameter).argument);
  std::ranges::find(rest.parameters_, parameter, &Parameter::name)->argument = kNoNode;
  return rest;
}

Argument OldCall::Pass(std::string_view parameter, std::string_view keyword) const {
  return {keyword, Find(parameter).argument, Find(parameter).fallback};
}

NewCall OldCall::Renamed() const {
  NewCall target{.name = method_.name};
  for (const NodeId argument : Arguments(tree(), call_)) {
    if (std::ranges::find(dropped_, argument) != dropped_.end()) continue;
    std::string_view keyword = tree().Is(argument, Kind::kKeyword) ? tree().Name(argument) : "";
    const auto* renamed = std::ranges::find(method_.keywords, keyword, &Keyword::old_name);
    if (renamed != method_.keywords.end() && !renamed->new_name.empty())
      keyword = renamed->new_name;
    target.arguments.push_back({keyword, argument});
  }
  return target;
}

NewCall OldCall::Positional(size_t at_least) const {
  for (size_t i = 0; i < parameters_.size(); ++i) {
    if (parameters_[i].argument != kNoNode && !parameters_[i].keyword_only)
      at_least = std::max(at_least, i + 1);
  }
  NewCall target{.name = method_.name};
  for (const Parameter& parameter : parameters_) {
    if (target.arguments.size() < at_least) {
      target.arguments.push_back(Pass(parameter.name));
    } else if (parameter.argument != kNoNode) {
      target.arguments.push_back(Pass(parameter.name, parameter.name));
    }
  }
  return target;
}

Answer OldCall::Respell() const {
  if (!HasOldKeyword()) return std::nullopt;
  if (!method_.keywords[0].new_name.empty()) return Fix(Renamed());
  NewCall target = Positional();
  // `argmin(axis=None)` is just `argmin()`.
  const Parameter& first = parameters_[0];
  if (target.arguments.size() == 1 && first.fallback == "None" &&
      IsLiteral(first.name, Variant::kNone)) {
    target.arguments.clear();
  }
  return Fix(target);
}

Proposal OldCall::Report(Level level, std::string message, std::string advice) const {
  return {
      .node = call_, .level = level, .message = std::move(message), .advice = std::move(advice)};
}

Proposal OldCall::Fix(const NewCall& target, Verdict verdict) const {
  const std::string method = "`Tensor." + std::string(method_.name) + "`";
  Proposal proposal =
      verdict == Verdict::kRepair
          ? Report(Level::kBreaks, method + " does not take these arguments any more", {})
          : Report(Level::kOutdated, "this call uses the deprecated overload of " + method, {});
  proposal.advice = "write `" + Describe(tree(), call_, target) + "`";
  if (Reorders(tree(), target, OrderMatters)) {
    proposal.notes.push_back(
        {call_, "the new spelling would evaluate the arguments in another order"});
    proposal.advice = "give the arguments names first, then " + proposal.advice;
    return proposal;
  }

  const bool has_new_keyword = std::ranges::any_of(target.arguments, [&](const Argument& argument) {
    return !argument.keyword.empty() &&
           std::ranges::find(method_.keywords, argument.keyword, &Keyword::new_name) !=
               method_.keywords.end();
  });
  Names& names = context_.module().names();
  proposal.fix = {.edit = [&names, call = call_,
                           target](Editor& editor) { Reshape(editor, names, call, target); },
                  .needs = std::max(method_.needs, has_new_keyword ? kNewKeywords : Release())};
  if (Reorders(tree(), target) && tree().OriginText(call_).find('#') != std::string_view::npos) {
    proposal.Doubt(call_, "the arguments would change places, and their comments would not");
  }
  if (verdict == Verdict::kSafeOnCpu) {
    proposal.Doubt(call_,
                   "the result is the same on the CPU, but eager Ascend would run another kernel");
  }
  return proposal;
}

Proposal OldCall::Ambiguous(Level level, std::string message, std::string advice,
                            const std::optional<NewCall>& as_of_2_0) const {
  // The old meaning was measured on 2.0 and the new one on 2.7.
  constexpr Release kOldMeaning{2, 0};
  constexpr Release kNewMeaning{2, 7};
  const std::optional<Release> from = context_.options().From("mindspore");
  if (!as_of_2_0 || !from || *from >= kNewMeaning) {
    if (as_of_2_0 && !from) advice += "; for code written for 2.0, run with --from mindspore=2.0";
    return Report(level, std::move(message), std::move(advice));
  }
  Proposal proposal = Fix(*as_of_2_0, Verdict::kSafe);
  proposal.level = level;
  proposal.message = std::move(message);
  if (*from != kOldMeaning) {
    proposal.Doubt(
        call_, "this keeps the meaning of 2.0; that of " + from->ToString() + " was not measured");
  }
  return proposal;
}

NewCall AsFunction(NewCall call) {
  call.form = NewCall::Form::kFunction;
  return call;
}

}  // namespace irtool::tensor_methods
