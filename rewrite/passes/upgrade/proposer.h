// What the rules share that find their places by syntax, and not by a library's name.
#pragma once

#include "rewrite/passes/upgrade/row.h"

namespace irtool::upgrade {

using Edit = std::function<void(Editor&)>;

class Proposer {
 protected:
  explicit Proposer(RuleContext& context)
      : context_(context), tree_(context.tree()), place_(context.PlaceAfter()) {}

  std::span<const NodeId> Occurrences(std::string_view name) const {
    return place_.names().Occurrences(name);
  }
  Proof ProofAt(NodeId tensor);
  // With no `edit`, it only reports.
  void Propose(std::string_view rule, NodeId node, std::string advice, Edit edit,
               std::optional<Proof> proof = {}, std::string doubt = {}, Release needs = {});
  void Propose(const Row& row, NodeId node, std::string advice, Edit edit,
               std::optional<Proof> proof, std::string doubt, Release needs = {});
  // Puts `text` in the place of a node, with one of the operands for each `$`.
  Edit Rebuild(NodeId node, std::vector<NodeId> operands, std::string text) const;

  RuleContext& context_;
  const Tree& tree_;
  Place place_;
};

}  // namespace irtool::upgrade
