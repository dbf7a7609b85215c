#include "rewrite/passes/tensor_methods/old_call.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/evidence.h"

namespace irtool::tensor_methods {

std::optional<OldCall> OldCall::Bind(RuleContext& context, NodeId call, const Method& method) {
  std::optional<BoundCall> bound = BoundCall::Bind(context.tree(), call, method.signature);
  const auto unpacks = [&](NodeId id) { return IsUnpacking(context.tree(), id); };
  if (!bound || std::ranges::any_of(Arguments(context.tree(), call).ToVector(), unpacks))
    return std::nullopt;
  return OldCall(context, std::move(*bound), method);
}

bool OldCall::HasByKeyword(std::string_view parameter) const {
  return Has(parameter) && tree().Is(bound_.Argument(parameter), Kind::kKeyword);
}

bool OldCall::HasKeywords() const { return tree().Is(tree().Last(bound_.node()), Kind::kKeyword); }

bool OldCall::HasOldKeyword() const {
  return std::ranges::any_of(method_.keywords, [&](const Keyword& keyword) {
    return !keyword.old_name.empty() && HasByKeyword(keyword.old_name);
  });
}

bool OldCall::IsLiteral(std::string_view parameter, Variant variant) const {
  return irtool::IsLiteral(tree(), Expression(parameter), variant);
}

Value OldCall::ValueOf(std::string_view parameter) const {
  return Has(parameter) && MayMeetTensors(context_) ? context_.values().Of(Expression(parameter))
                                                    : Value();
}

Value OldCall::GlanceAt(std::string_view parameter) const {
  return context_.values().Glance(Expression(parameter));
}

OldCall OldCall::Without(std::string_view parameter) const {
  OldCall rest = *this;
  rest.dropped_.push_back(parameter);
  return rest;
}

Argument OldCall::Pass(std::string_view parameter, std::string_view keyword) const {
  if (!IsDropped(parameter)) return {keyword, "$" + std::string(parameter)};
  return {keyword,
          std::ranges::find(bound_.parameters(), parameter, &BoundCall::Parameter::name)->fallback};
}

NewCall OldCall::Renamed() const {
  NewCall target = Plain();
  if (!rest().empty()) target.arguments.push_back({{}, "..."});
  for (const NodeId argument : Arguments(tree(), bound_.node())) {
    const std::string_view parameter = bound_.ParameterOf(argument);
    if (!Has(parameter)) continue;
    std::string_view keyword = tree().Is(argument, Kind::kKeyword) ? tree().Name(argument) : "";
    const auto* renamed = std::ranges::find(method_.keywords, keyword, &Keyword::old_name);
    if (renamed != method_.keywords.end() && !renamed->new_name.empty())
      keyword = renamed->new_name;
    target.arguments.push_back(Pass(parameter, keyword));
  }
  return target;
}

NewCall OldCall::Positional(size_t at_least) const {
  const std::vector<BoundCall::Parameter>& parameters = bound_.parameters();
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (Has(parameters[i].name) && !parameters[i].is_keyword_only)
      at_least = std::max(at_least, i + 1);
  }
  NewCall target = Plain();
  for (const BoundCall::Parameter& parameter : parameters) {
    if (target.arguments.size() < at_least) {
      target.arguments.push_back(Pass(parameter.name));
    } else if (Has(parameter.name)) {
      target.arguments.push_back(Pass(parameter.name, tree().Name(parameter.argument)));
    }
  }
  return target;
}

Answer OldCall::Respell() const {
  if (!HasOldKeyword()) return std::nullopt;
  if (!method_.keywords[0].new_name.empty()) return Fix(Renamed());
  NewCall target = Positional();
  // `argmin(axis=None)` is just `argmin()`.
  const BoundCall::Parameter& first = bound_.parameters()[0];
  if (target.arguments.size() == 1 && first.fallback == "None" &&
      IsLiteral(first.name, Variant::kNone)) {
    target.arguments.clear();
  }
  return Fix(target);
}

Proposal OldCall::Report(Level level, std::string message, std::string advice) const {
  return {.node = bound_.node(),
          .level = level,
          .message = std::move(message),
          .advice = std::move(advice)};
}

Proposal OldCall::Fix(const NewCall& target, Verdict verdict) const {
  std::string text = target.callee + "(";
  bool has_new_keyword = false;
  for (const auto& [keyword, value] : target.arguments) {
    text.append(text.ends_with('(') ? "" : ", ")
        .append(keyword)
        .append(keyword.empty() ? "" : "=")
        .append(value);
    has_new_keyword |=
        !keyword.empty() && std::ranges::count(method_.keywords, keyword, &Keyword::new_name) > 0;
  }
  Proposal proposal = Fix(CallTemplate{.call = text + ")",
                                       .wrap = std::string(target.wrap),
                                       .receiver = std::string(target.receiver)},
                          verdict);
  if (proposal.fix && has_new_keyword)
    proposal.fix->needs = std::max(proposal.fix->needs, kNewKeywords);
  return proposal;
}

Proposal OldCall::Fix(CallTemplate now, Verdict verdict) const {
  now.signature = method_.signature;
  const NodeId call = bound_.node();
  const std::string method = "`Tensor." + std::string(method_.name) + "`";
  Proposal proposal =
      verdict == Verdict::kRepair
          ? Report(Level::kBreaks, method + " does not take these arguments any more", {})
          : Report(Level::kOutdated, "this call uses the deprecated overload of " + method, {});
  proposal.advice =
      "write `" + Replaced(now.Describe(tree(), bound_), "mindspore.ops.", "ops.") + "`";
  if (std::string obstacle = now.Obstacle(context_.values(), bound_); !obstacle.empty()) {
    proposal.notes.push_back({call, std::move(obstacle)});
    return proposal;
  }

  const Place place = context_.PlaceAfter();
  proposal.fix = {.edit = [now, place, call](Editor& editor) { now.Apply(editor, place, call); },
                  .needs = method_.needs};
  if (tree().OriginText(call).find('#') != std::string_view::npos && now.Reorders(tree(), bound_)) {
    proposal.Doubt(call, "the arguments would change places, and their comments would not");
  }
  if (verdict == Verdict::kSafeOnCpu) {
    proposal.Doubt(call,
                   "the result is the same on the CPU, but eager Ascend would run another kernel");
  }
  return proposal;
}

OldCall::AsTensor OldCall::UseOfResult() const {
  const NodeId result = tree().WithParentheses(bound_.node());
  const NodeId user = tree().Parent(result);
  if (tree().Is(user, Kind::kAttribute)) {
    const bool is_of_pair = Words{"count index values indices"}.Contains(tree().Name(user)) ||
                            tree().Name(user).starts_with('_');
    return is_of_pair ? AsTensor::kNo : AsTensor::kSurely;
  }
  const std::vector<NodeId> operands = tree().Children(user).ToVector();
  if (!tree().Is(user, Kind::kCompare) || operands.size() != 2 ||
      tree()[user].variant < Variant::kLt || tree()[user].variant > Variant::kGtE)
    return AsTensor::kNo;
  const Value other = context_.values().Of(operands[operands[0] == result ? 1 : 0]);
  if (other.is_number()) return AsTensor::kSurely;
  return other.MayBe(sort::kSequence) ? AsTensor::kNo : AsTensor::kLikely;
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
    proposal.Doubt(bound_.node(), "this keeps the meaning of 2.0; that of " + from->ToString() +
                                      " was not measured");
  }
  return proposal;
}

NewCall AsFunction(NewCall call) {
  call.callee.insert(0, "@mindspore.ops");
  call.arguments.insert(call.arguments.begin(), {{}, "$self"});
  return call;
}

}  // namespace irtool::tensor_methods
