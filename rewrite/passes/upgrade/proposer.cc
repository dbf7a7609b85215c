#include "rewrite/passes/upgrade/proposer.h"

#include <algorithm>

#include "ir/python/edit_expression.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {

Proof Proposer::ProofAt(NodeId tensor) {
  return ProofOfTensor(context_, tensor, context_.values().Of(tensor));
}

void Proposer::Propose(std::string_view rule, NodeId node, std::string advice, Edit edit,
                       std::optional<Proof> proof, std::string doubt, Release needs) {
  Propose(RowOfRule(rule), node, std::move(advice), std::move(edit), std::move(proof),
          std::move(doubt), needs);
}

void Proposer::Propose(const Row& row, NodeId node, std::string advice, Edit edit,
                       std::optional<Proof> proof, std::string doubt, Release needs) {
  const Site site(context_, row, "", node, kNoNode);
  std::vector<Remark> doubts;
  // A `try` around `.next()` waits for the end of the data, and not for another release.
  if ((row.rule != "iterator-next" && IsGuarded(context_, node)) ||
      (row.era.new_from != Release() &&
       !Predates(context_, RuleOf(row), site.package(), row.era, node, doubts)))
    return;
  Proposal proposal{&RuleOf(row), node, site.level, std::string(row.why), std::move(advice)};
  if (row.rule == "integer-division") proposal.message = "`/` " + proposal.message;
  if (edit)
    proposal.fix = {.edit = std::move(edit),
                    .proof = std::move(proof),
                    .needs = std::max(needs, site.needs),
                    .package = site.package()};
  if (!doubt.empty()) doubts.push_back({node, std::move(doubt)});
  for (const Remark& each : doubts) proposal.Doubt(each.node, each.text);
  context_.Propose(std::move(proposal));
}

Edit Proposer::Rebuild(NodeId node, std::vector<NodeId> operands, std::string text) const {
  for (size_t i = 0; i < operands.size(); ++i) text.replace(text.find('$'), 1, python::Hole(i));
  return [node, operands, text, place = place_](Editor& editor) mutable {
    for (const NodeId each : operands) RequireAttached(editor.tree(), each);
    const std::string spelled = Spell(editor, place, node, text);
    const NodeId holder =
        std::ranges::count(operands, node) > 0 ? python::HoldPlace(editor, node) : node;
    std::vector<NodeId> taken = operands;
    for (NodeId& each : taken) each = each == node ? each : python::TakeOut(editor, each);
    python::Replace(editor, holder, python::ParseWithOperands(editor, spelled, taken));
  };
}

}  // namespace irtool::upgrade
