// Operands that old releases of PyTorch moved, converted or reshaped themselves.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/upgrade/operator_changes.h"
#include "rewrite/passes/upgrade/proposer.h"

namespace irtool::upgrade {
namespace {

class OperandChanges : Proposer {
 public:
  explicit OperandChanges(RuleContext& context) : Proposer(context) {}

  void Run() {
    if (!context_.options().From("torch")) return;
    const bool has_cards = IsInProject("cuda") && !IsInProject("set_default_tensor_type");
    const bool has_loss = IsInProject("BCELoss") || IsInProject("binary_cross_entropy");
    const bool has_bytes = IsInProject("byte") || IsInProject("ByteTensor") || IsInProject("uint8");
    for (const NodeId id : tree_.Subtree(tree_.root())) {
      if (has_cards && tree_.Is(id, Kind::kSubscript)) IndicesOnCard(id);
      if (has_loss && tree_.Is(id, Kind::kCall)) UnlikeShapes(id);
      if (has_bytes && tree_.Is(id, Kind::kKeyword)) AttentionMask(id);
    }
  }

 private:
  bool IsInProject(std::string_view name) {
    return !Occurrences(name).empty() ||
           context_.project().IsMentioned(context_.module(), Mention::kRead, name) ||
           (name == "cuda" && tree_.source().text().find("cuda") != std::string::npos);
  }

  // Indices on the CPU suit a tensor on any device.
  void IndicesOnCard(NodeId subscript) {
    const NodeId index = tree_.Last(subscript);
    if (tree_.Is(index, Kind::kSlice) || IntegerLiteral(tree_, index)) return;
    const Value indexed = context_.values().TypeOf(tree_.First(subscript));
    if (!indexed.Is(sort::kTorchTensor) || !indexed.type.is_on_cpu) return;
    for (const NodeId part :
         tree_.Is(index, Kind::kTuple) ? tree_.Children(index).ToVector() : std::vector{index}) {
      const Value value = context_.values().TypeOf(part);
      if (value.Is(sort::kTorchTensor) && !value.type.is_on_cpu && value.rank() != 0)
        Propose("indices-on-cpu", part, "write `.cpu()` after it", Rebuild(part, {part}, "$.cpu()"),
                ProofAt(part));
    }
  }

  // The loss took any two tensors with as many elements.
  void UnlikeShapes(NodeId call) {
    const std::vector<NodeId> given = Arguments(tree_, call).ToVector();
    if (given.size() != 2 || tree_.Is(given[1], Kind::kKeyword) || HasStarred(tree_, call) ||
        !Words{"torch.nn.BCELoss torch.nn.functional.binary_cross_entropy"}.Contains(
            context_.values().LibraryCallee(call)))
      return;
    const auto is_flat = [&](NodeId id) {
      return context_.values().TypeOf(id).rank() == 1 ||
             (tree_.Is(id, Kind::kCall) && IntegerLiteral(tree_, tree_.Last(id)) == -1 &&
              tree_.Next(tree_.First(id)) == tree_.Last(id) &&
              Words{"view reshape"}.Contains(tree_.Name(Callee(tree_, id))));
    };
    if (is_flat(given[0]) == is_flat(given[1])) return;
    const NodeId other = given[is_flat(given[0]) ? 1 : 0];
    Propose("loss-shapes", other, "write `.reshape(-1)` after it",
            Rebuild(other, {other}, "$.reshape(-1)"),
            Proof{Proof::By::kUse, {call, "the loss took only a tensor with as many elements"}},
            context_.values().TypeOf(call).rank() == 0
                ? ""
                : "a weight, or a loss that is not reduced, may depend on the shape");
  }

  void AttentionMask(NodeId keyword) {
    if (!tree_.Name(keyword).ends_with("mask") ||
        !Words{"torch.nn.MultiheadAttention torch.nn.Transformer "
               "torch.nn.functional.multi_head_attention_forward"}
             .HasPrefixOf(context_.values().LibraryCallee(tree_.Parent(keyword))))
      return;
    const NodeId mask = tree_.First(keyword);
    const Value value = context_.values().TypeOf(mask);
    if (value.is_tensor() && value.dtype() == Dtype::kUint8)
      Propose("attention-mask", mask, "write `.bool()` after it",
              Rebuild(mask, {mask}, "$" + AsBools(context_, mask)), ProofAt(mask), {}, {1, 2});
  }
};

}  // namespace

void CheckOperands(RuleContext& context) { OperandChanges(context).Run(); }

}  // namespace irtool::upgrade
