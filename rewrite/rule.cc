#include "rewrite/rule.h"

#include <algorithm>

namespace irtool {

bool Rule::IsCoveredBy(std::string_view selector) const {
  const auto alike = [](char a, char b) { return a == b || (a == '-' && b == '_'); };
  return selector == pass || std::ranges::equal(selector, FullName(), alike);
}

void Proposal::Doubt(NodeId where, std::string reason) {
  if (!fix) return;
  fix->safety = Safety::kUnsafe;
  notes.push_back({where, std::move(reason)});
}

Module& RuleContext::module() {
  if (!module_) module_ = std::make_unique<Module>(tree_, path_);
  return *module_;
}

Values& RuleContext::values() {
  if (!values_) values_ = std::make_unique<Values>(module(), project());
  return *values_;
}

std::string RuleContext::LineOf(NodeId id) const {
  return "line " + std::to_string(tree_.source().PositionOf(tree_.Anchor(id).begin).line);
}

std::string RuleContext::Quote(NodeId id) const {
  constexpr size_t kLongest = 40;
  const std::string_view text = tree_.OriginText(id);
  if (text.size() <= kLongest && std::ranges::none_of(text, IsLineBreak)) {
    return "`" + std::string(text) + "`";
  }
  return "this value";
}

void RuleContext::Run(const Rule& rule, NodeId call) {
  rule_ = &rule;
  rule.check(*this, call);
}

void RuleContext::Propose(Proposal proposal) {
  if (proposal.level <= options_.level() && options_.Enables(*proposal.rule))
    proposals_.push_back(std::move(proposal));
}

void RuleContext::CountSilentChange(const Rule& rule, NodeId node, std::string_view package) {
  if (options_.Enables(rule)) silent_.emplace_back(Proposal{&rule, node}, package);
}

bool RuleContext::HasSilentChange(std::string_view package) const {
  return batch_.silent.contains(package) ||
         std::ranges::any_of(silent_, [&](const auto& each) { return each.second == package; });
}

void RuleContext::ProposeForTensor(NodeId receiver, bool distinctive, Proposal proposal) {
  if (proposal.level > options_.level()) return;
  proposal.rule = rule_;
  const Value value = values().Of(receiver).Without(sort::kNone);
  if (!value.MayBe(sort::kAnyTensor | sort::kUnknown)) return;

  if (!value.Is(sort::kAnyTensor)) {
    if (!module().Imports("mindspore") && !value.MayBe(sort::kAnyTensor)) return;
    if (module().Imports("torch") || !(distinctive || values().RunsInNetwork(receiver))) {
      return unproven_.push_back(std::move(proposal));
    }
    proposal.notes.push_back({receiver, "nothing proves that " + Quote(receiver) + " is a Tensor"});
    if (proposal.fix) proposal.fix->safety = Safety::kUnsafe;
  } else if (value.likely()) {
    const Ref source = value.assumed_at;
    const bool is_input = source.tree().Is(source.node, Kind::kParameter);
    proposal.notes.push_back({source.module == &module() ? source.node : receiver,
                              Quote(receiver) +
                                  " is taken for a Tensor, as it comes from a network's " +
                                  (is_input ? "input" : "result")});
  }
  proposals_.push_back(std::move(proposal));
}

}  // namespace irtool
