// Arithmetic that old releases of PyTorch did in the dtype of its left side.
#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"
#include "rewrite/passes/upgrade/operator_changes.h"
#include "rewrite/passes/upgrade/proposer.h"

namespace irtool::upgrade {
namespace {

constexpr Helper kCut{"_operand_for", R"(def $name(tensor, operand):
    """Until PyTorch 1.3, a tensor of integers cut its operand to an integer."""
    if not @torch.is_tensor(tensor) or tensor.is_floating_point() or tensor.is_complex():
        return operand
    return operand.to(tensor.dtype) if @torch.is_tensor(operand) else int(operand))"};
constexpr Helper kDivide{"_divide_in_place", R"(def $name(tensor, divisor):
    """`/=` as it was until PyTorch 1.6, where a tensor of integers stayed one."""
    if not @torch.is_tensor(tensor) or tensor.is_floating_point() or tensor.is_complex():
        tensor /= divisor
        return tensor
    return tensor.div_($needed(tensor, divisor), rounding_mode='trunc'))",
                         &kCut};

class MixedDtypes : Proposer {
 public:
  explicit MixedDtypes(RuleContext& context) : Proposer(context) {}

  void Run() {
    if (!context_.options().From("torch")) return;
    for (const NodeId id : place_.names().operations()) {
      if (!tree_.Is(id, Kind::kAugAssign)) continue;
      if (tree_[id].variant <= Variant::kMult) InPlace(tree_.First(id), tree_.Last(id));
      if (tree_[id].variant == Variant::kDiv) DivideState(id, tree_.First(id));
    }
    for (const std::string_view name : {"add_", "sub_", "mul_", "div_"}) {
      for (const NodeId call : context_.module().CallsNamed(name)) InPlaceCall(call, name);
    }
  }

 private:
  bool IsState(NodeId id) {
    const Value value = context_.values().TypeOf(id);
    return value.MayBe(sort::kTorchTensor) && value.type.is_state;
  }
  bool CanRepeat(NodeId state) {
    const auto is_plain = [&](NodeId id) { return IsRepeatable(context_.values(), id); };
    return is_plain(state) || (tree_.Is(state, Kind::kSubscript) && is_plain(tree_.First(state)) &&
                               is_plain(tree_.Last(state)));
  }
  bool IsCallOf(NodeId id, const Helper& helper) const {
    return tree_.Is(id, Kind::kCall) && tree_.Name(tree_.First(id)) == helper.NameIn(place_);
  }
  Edit With(const Helper& helper, NodeId use, Edit edit) const {
    return [&helper, use, edit = std::move(edit), place = place_](Editor& editor) {
      helper.Require(editor, place, use);
      edit(editor);
    };
  }
  static Proof Asks(NodeId id) {
    return {Proof::By::kIndifference, {id, "the function asks what the tensor holds"}};
  }

  void InPlaceCall(NodeId call, std::string_view name) {
    const NodeId operand = tree_.Next(tree_.First(call));
    if (!tree_.Is(Callee(tree_, call), Kind::kAttribute) || operand == kNoNode ||
        tree_.Is(operand, Kind::kKeyword) || HasStarred(tree_, call))
      return;
    NodeId target = Receiver(tree_, call);
    if (name == "div_") return operand == tree_.Last(call) ? DivideState(call, target) : void();
    // Each call of `a.mul_(b).add_(c)` gives `a`.
    while (tree_.Is(target, Kind::kCall) && tree_.Is(Callee(tree_, target), Kind::kAttribute) &&
           Words{"add_ sub_ mul_ div_"}.Contains(tree_.Name(Callee(tree_, target))))
      target = Receiver(tree_, target);
    const NodeId last = tree_.Last(call);
    if (operand == last) return InPlace(target, operand);
    if (tree_.Next(operand) != last || !IsState(target)) return;
    // The factor came first, before it became `alpha`.
    CutForState(target, tree_.Is(last, Kind::kKeyword) ? tree_.First(last) : operand);
  }

  // `counts *= 0.5`, where the number was first cut to an integer.
  void InPlace(NodeId target, NodeId operand) {
    if (IsState(target)) return CutForState(target, operand);
    const Value value = context_.values().TypeOf(operand);
    if (!value.Is(sort::kFloat) && !(value.is_tensor() && value.dtype() == Dtype::kFloat)) return;
    const Value whole = context_.values().TypeOf(target);
    if (!whole.is_tensor() || whole.dtype() != Dtype::kInt) return;
    Propose("mixed-in-place", operand, "cut it to an integer, as PyTorch did",
            Rebuild(operand, {operand}, value.is_tensor() ? "$.long()" : "@builtins.int($)"),
            ProofAt(target));
  }

  // A moving average over a `state_dict` also meets BatchNorm's counter.
  void CutForState(NodeId target, NodeId operand) {
    operand = tree_.Unwrap(operand);
    if (tree_.Is(operand, Kind::kBinOp) && tree_[operand].variant == Variant::kMult) {
      const NodeId left = tree_.First(operand);
      const NodeId right = tree_.Last(operand);
      if (IsState(left) != IsState(right)) return CutForState(target, IsState(left) ? right : left);
    }
    const Value value = context_.values().TypeOf(operand);
    if (IsCallOf(operand, kCut) || value.Is(sort::kInt | sort::kBool) || IsState(operand)) return;
    Propose(
        "state-in-place", operand, "cut it to an integer for the counters, as PyTorch did",
        CanRepeat(target)
            ? With(kCut, operand,
                   Rebuild(tree_.WithParentheses(operand), {operand},
                           kCut.NameIn(place_) + "(" + Print(tree_, tree_.Unwrap(target)) + ", $)"))
            : Edit(),
        Asks(operand),
        value.MayBe(sort::kTorchTensor)
            ? "the counters were cut at each step of this, and now only at its end"
            : "",
        {1, 6});
  }

  void DivideState(NodeId node, NodeId target) {
    if (!IsState(target) || kDivide.Is(tree_, TopStatementOf(node))) return;
    const std::string name = kDivide.NameIn(place_);
    const Edit restate = [node, name](Editor& editor) {
      const Tree& tree = editor.tree();
      const std::string text = Print(tree, tree.First(node));
      const NodeId made = python::ParseStatement(editor, text + " = " + name + "(" + text + ", _)");
      python::Replace(editor, tree.Last(tree.Last(made)),
                      python::TakeOutWhole(editor, tree.Last(node)));
      python::ReplaceStatement(editor, node, made);
    };
    const bool is_call = tree_.Is(node, Kind::kCall);
    Row row = RowOfRule("state-in-place");
    row.era = {{1, 5}, {1, 6}};
    Propose(
        row, node, "divide through a function that keeps the counters integers",
        is_call || CanRepeat(target)
            ? With(kDivide, node,
                   is_call ? Rebuild(node, {target, tree_.Last(node)}, name + "($, $)") : restate)
            : Edit(),
        Asks(node), {}, {1, 8});
  }

  NodeId TopStatementOf(NodeId id) const {
    while (tree_.Parent(id) != tree_.root()) id = tree_.Parent(id);
    return id;
  }
};

}  // namespace

void CheckMixedDtypes(RuleContext& context) { MixedDtypes(context).Run(); }

}  // namespace irtool::upgrade
