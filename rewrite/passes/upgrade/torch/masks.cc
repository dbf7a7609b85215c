// Masks were bytes until PyTorch 1.2, and served as numbers too. Bools do not.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/operator_changes.h"
#include "rewrite/passes/upgrade/proposer.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {
namespace {

bool IsBools(const Value& value) { return value.is_tensor() && value.dtype() == Dtype::kBool; }
bool IsBytes(const Value& value) { return value.is_tensor() && value.dtype() == Dtype::kUint8; }

// What a program does with a mask. A test for zero is none of these, since either kind suits it.
struct MaskUses {
  bool counts = false;       // It reads the values, which bools cannot take above 1.
  bool needs_bytes = false;  // Bools would raise there, or give something else.
  bool selects = false;      // It indexes with it.
  bool has_others = false;   // Such as logic, or code that is not followed.

  MaskUses(RuleContext& context, NodeId mask) : forms_{{&context.module(), mask}} {
    for (size_t i = 0; i < forms_.size(); ++i) {
      for (const Use& use : context.values().UsesOf(forms_[i], Sharing::kObject)) Add(use);
    }
  }

 private:
  void Add(const Use& use) {
    if (use.how == Use::How::kAttribute) AddMember(use.ref);
    if (use.how == Use::How::kOperand) AddOperand(use.ref.tree(), use.ref.node);
    needs_bytes |= use.how == Use::How::kWritten && GetsNumbers(use.ref.tree(), use.ref.node);
    has_others |= use.is_open() || use.how == Use::How::kWritten;
  }

  static bool GetsNumbers(const Tree& tree, NodeId target) {
    const NodeId statement = tree.StatementOf(target);
    if (tree.Is(statement, Kind::kAugAssign)) return tree[statement].variant <= Variant::kSub;
    return tree.Is(target, Kind::kSubscript) && IntegerLiteral(tree, tree.Last(statement)) > 1;
  }

  void AddMember(Ref member) {
    const Tree& tree = member.tree();
    const std::string_view name = tree.Name(member.node);
    const NodeId call = Postfix(tree, member.node, Kind::kCall);
    if (Words{"gt ne eq"}.Contains(name) && IntegerLiteral(tree, tree.Last(call)) == 0) return;
    if (Words{"gt ge lt le ne eq sum float double long int cumsum"}.Contains(name)) {
      counts = true;
    } else if (Words{"argmax argmin numpy"}.Contains(name)) {
      counts = needs_bytes = true;
    } else if (Words{"view reshape unsqueeze squeeze expand expand_as t transpose permute "
                     "contiguous clone cpu cuda detach data"}
                   .Contains(name)) {
      const Ref form = member.At(call != kNoNode ? call : member.node);
      if (std::ranges::count(forms_, form) == 0) forms_.push_back(form);
    } else if (!Words{"bool size shape dim numel device"}.Contains(name)) {
      has_others = true;
    }
  }

  void AddOperand(const Tree& tree, NodeId id) {
    const NodeId whole = tree.WithParentheses(id);
    const NodeId user = tree.Parent(whole);
    const NodeId other = tree.First(user) == whole ? tree.Last(user) : tree.First(user);
    const Variant sign = tree[user].variant;
    if (tree.Is(user, Kind::kCompare)) {
      counts |= IntegerLiteral(tree, other) != 0;
    } else if (sign == Variant::kUSub ||
               (tree.Is(user, Kind::kAugAssign) && sign <= Variant::kSub)) {
      counts = needs_bytes = true;
    } else if (tree.Is(user, Kind::kBinOp) && sign < Variant::kBitOr) {
      counts = true;
      needs_bytes |= sign == Variant::kAdd ||
                     (sign == Variant::kSub && IntegerLiteral(tree, tree.First(user)) != 1) ||
                     (sign == Variant::kMult && IntegerLiteral(tree, other) > 1);
    } else if (tree.Is(user, Kind::kCall) && tree.Name(Callee(tree, user)) == "sum") {
      counts = true;
    } else {
      const NodeId outer = tree.Is(user, Kind::kTuple) ? tree.Parent(user) : user;
      (tree.Is(outer, Kind::kSubscript) && tree.First(outer) != whole ? selects : has_others) =
          true;
    }
  }

  std::vector<Ref> forms_;  // The mask, and the same in other shapes or places.
};

class Masks : Proposer {
 public:
  explicit Masks(RuleContext& context) : Proposer(context) {}

  void Run() {
    const bool is_old = context_.options().From("torch").has_value();
    const bool has_bytes = !Occurrences("byte").empty() || !Occurrences("ByteTensor").empty() ||
                           !Occurrences("uint8").empty();
    for (const NodeId id : place_.names().operations()) {
      if (IsSum(id) && (is_old || SubtractsComparison(id))) Counted(id);
      if (IsSum(id) && tree_[id].variant == Variant::kSub) Inverted(id);
      if (has_bytes && tree_.Is(id, Kind::kSubscript) && tree_.Is(tree_.Last(id), Kind::kName))
        IndexOfBytes(id);
    }
    for (const NodeId id : tree_.Subtree(is_old ? tree_.root() : kNoNode)) {
      if (tree_[id].variant == Variant::kInvert) InvertedBytes(id);
    }
  }

 private:
  bool IsSum(NodeId id) const {
    return tree_.Is(id, Kind::kBinOp) &&
           (tree_[id].variant == Variant::kAdd || tree_[id].variant == Variant::kSub);
  }

  // Without `--from`, it is not worth following the operands of every subtraction.
  bool SubtractsComparison(NodeId id) const {
    const NodeId last = tree_.Unwrap(tree_.Last(id));
    return tree_[id].variant == Variant::kSub &&
           (tree_.Is(last, Kind::kCompare) ||
            (tree_.Is(last, Kind::kCall) &&
             Words{"eq ne lt le gt ge"}.Contains(tree_.Name(Callee(tree_, last)))));
  }

  // `(a == 1) + (b == 1) == 2`. A sum of bools is an "or", and their difference raises.
  void Counted(NodeId id) {
    const auto is_mask = [&](NodeId term) { return IsBools(SoughtType(context_, term, IsBools)); };
    if (!is_mask(tree_.Last(id)) || !is_mask(tree_.First(id))) return;
    std::vector<NodeId> terms{tree_.First(id)};
    std::string text = "$.byte()";
    NodeId whole = id;
    for (NodeId next = id; IsSum(next) && is_mask(tree_.Last(next)); next = tree_.Parent(next)) {
      if (next != id && tree_.First(next) != whole) break;
      whole = next;
      terms.push_back(tree_.Last(next));
      text += tree_[next].variant == Variant::kAdd ? " + $.byte()" : " - $.byte()";
    }
    const bool raises = text.find('-') != std::string::npos;
    const MaskUses uses(context_, whole);
    if (!raises && !uses.counts) return;
    Propose(raises ? "subtracted-masks" : "added-masks", whole, "write `.byte()` after each",
            Rebuild(whole, terms, text), ProofAt(terms[0]),
            uses.selects || uses.has_others ? "it may also serve as a mask, for which bytes raise"
                                            : "");
  }

  void Inverted(NodeId id) {
    if (IntegerLiteral(tree_, tree_.First(id)) != 1 ||
        !IsBools(SoughtType(context_, tree_.Last(id), IsBools)))
      return;
    Propose("inverted-mask", id, "write `~mask`", Rebuild(id, {tree_.Last(id)}, "~$"),
            ProofAt(tree_.Last(id)),
            MaskUses(context_, id).needs_bytes
                ? "it serves as a number, and bools do not count as uint8 did"
                : "",
            {1, 2});
  }

  void InvertedBytes(NodeId id) {
    const NodeId mask = tree_.First(id);
    if (!IsBytes(context_.values().TypeOf(mask))) return;
    const MaskUses uses(context_, id);
    Propose("inverted-bytes", id, uses.selects ? "write `mask == 0`" : "write `1 - mask`",
            Rebuild(id, {mask}, uses.selects ? "$ == 0" : "1 - $"), ProofAt(mask),
            uses.selects && uses.needs_bytes ? "it serves as a number too" : "");
  }

  void IndexOfBytes(NodeId subscript) {
    const NodeId index = tree_.Last(subscript);
    const NodeId indexed = tree_.First(subscript);
    if (!IsBytes(SoughtType(context_, index, IsBytes)) || IsGuarded(context_, index) ||
        context_.values().Of(indexed).MayBe(~(sort::kTorch | sort::kUnknown)))
      return;
    const bool raises = tree_[subscript].variant == Variant::kStore &&
                        context_.values().Of(tree_.Last(tree_.Parent(subscript))).is_number();
    Proposal proposal{&RuleOf(RowOfRule("uint8-condition")), index,
                      raises ? Level::kBreaks : Level::kOutdated,
                      std::string("indexing with a uint8 mask ") + (raises ? "raises" : "warns"),
                      "write `.bool()` after it"};
    proposal.fix = {.edit = Rebuild(index, {index}, "$" + AsBools(context_, index)),
                    .proof = ProofAt(indexed),
                    .needs = {1, 2},
                    .package = "torch"};
    if (!context_.values().TypeOf(indexed).is_tensor())
      proposal.Doubt(indexed, "this may be a list or an array, for which the bytes are positions");
    context_.Propose(std::move(proposal));
  }
};

}  // namespace

std::string AsBools(RuleContext& context, NodeId mask) {
  return MayBeScripted(context, mask) ? ".to(@torch.bool)" : ".bool()";
}

void CheckMasks(RuleContext& context) { Masks(context).Run(); }

}  // namespace irtool::upgrade
