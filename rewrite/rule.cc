#include "rewrite/rule.h"

#include <algorithm>

namespace irtool {

bool Rule::IsCoveredBy(std::string_view selector) const {
  const auto alike = [](char a, char b) { return a == b || (a == '-' && b == '_'); };
  return selector == pass || std::ranges::equal(selector, FullName(), alike);
}

void Proposal::Doubt(Remark reason) {
  if (!fix) return;
  fix->is_doubted = true;
  notes.push_back(std::move(reason));
}

std::string RuleContext::LineOf(NodeId id) const {
  return tree().source().PositionOf(tree().Anchor(id).begin).InWords();
}

std::string RuleContext::Quote(NodeId id) const {
  constexpr size_t kLongest = 40;
  const std::string_view text = tree().OriginText(id);
  if (text.size() <= kLongest && std::ranges::none_of(text, IsLineBreak)) {
    return "`" + std::string(text) + "`";
  }
  return "this value";
}

Remark RuleContext::RemarkAt(Ref place, NodeId fallback, std::string text) const {
  if (place.module == &module_ || place.module == nullptr)
    return {place.module != nullptr && place.node != tree().root() ? place.node : fallback,
            std::move(text)};
  const Tree& other = place.tree();
  return {fallback, std::move(text), ShortPath(place.module->path()),
          other.source().PositionOf(other.Anchor(place.node).begin)};
}

std::string RuleContext::FileOf(const Use& use) const {
  if (use.how == Use::How::kUnread) return std::string(use.file);
  return use.ref.module == &module_ ? "this file" : ShortPath(use.ref.module->path());
}

std::optional<std::string> RuleContext::ImporterOf(std::string_view name) {
  // What a package offers is there for code outside the project too.
  if (module_.path().ends_with("/__init__.py")) return "another file";
  const Uses uses = values_.OutsideReads(name);
  return uses.empty() ? std::nullopt : std::optional(FileOf(uses[0]));
}

bool RuleContext::IsExported(NodeId alias) {
  const std::string_view name = tree().Name(tree().First(alias));
  if (module_.names().ScopeOf(alias) != tree().root()) return false;
  for (const NodeId all : module_.names().Occurrences("__all__")) {
    for (const NodeId id : tree().Subtree(tree().StatementOf(all))) {
      if (StringLiteral(tree(), id) == name) return true;
    }
  }
  return ImporterOf(name).has_value();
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

}  // namespace irtool
