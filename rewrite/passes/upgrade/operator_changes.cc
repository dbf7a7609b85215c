#include "rewrite/passes/upgrade/operator_changes.h"

#include <algorithm>
#include <array>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/proposer.h"
#include "rewrite/passes/upgrade/references.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {
namespace {

bool IsFractional(const Value& value) {
  return value.TypeOfData().dtypes % TensorType::Only(Dtype::kFloat) == 0;
}

class OperatorChanges : Proposer {
 public:
  explicit OperatorChanges(RuleContext& context)
      : Proposer(context),
        has_torch_(context.module().Imports("torch")),
        has_mindspore_(context.module().Imports("mindspore")) {}

  void Run() {
    for (const NodeId id :
         SeeksOperations() ? place_.names().operations() : std::span<const NodeId>()) {
      const Node& node = tree_[id];
      const bool is_arithmetic = node.kind == Kind::kBinOp || node.kind == Kind::kAugAssign;
      if (is_arithmetic &&
          (node.variant == Variant::kDiv || (has_torch_ && node.variant == Variant::kFloorDiv)))
        Division(id);
      if (has_mindspore_ && node.kind == Kind::kAugAssign) InPlace(id);
      if (has_mindspore_ && node.kind == Kind::kSubscript && node.variant == Variant::kStore)
        SharedMemory(tree_.First(id));
    }
    for (const NodeId id : Occurrences("require_grad")) {
      if (has_torch_ && tree_.Is(id, Kind::kAttribute) && tree_[id].variant == Variant::kStore &&
          tree_.Name(tree_.First(id)) != "self")
        Propose(
            "requires-grad", id, "write `requires_grad`",
            [id](Editor& editor) { python::Rename(editor, id, "requires_grad"); }, std::nullopt,
            "the assignment then takes effect");
    }
    if (!context_.module().Imports("numpy")) return;
    for (const char* name : {"float", "int"}) {
      for (const NodeId id : Occurrences(name)) ArrayToNumber(id);
    }
  }

  void RunForAttributes() {
    for (const NodeId id : Occurrences("data")) DataItem(id);
    for (const NodeId id : Occurrences("next")) IteratorNext(id);
    for (const NodeId id : Occurrences("T")) {
      const Value owner = tree_.Is(id, Kind::kAttribute)
                              ? SoughtType(context_, tree_.First(id),
                                           [](const Value& each) { return each.rank() > 2; })
                              : Value();
      const int rank = owner.is_tensor() ? owner.rank() : -1;
      if (rank <= 2) continue;
      std::string order;
      for (int axis = rank - 1; axis >= 0; --axis)
        order += std::to_string(axis) + (axis > 0 ? ", " : "");
      Propose("reversed-axes", id, "write `.permute(" + order + ")`",
              Rebuild(id, {tree_.First(id)}, "$.permute(" + order + ")"), ProofAt(tree_.First(id)));
    }
  }

 private:
  bool SeeksOperations() {
    static const std::array mindspore_rows{&RowOfRule("integer-division"), &RowOfRule("in-place"),
                                           &RowOfRule("shared-memory")};
    const auto is_sought = [&](const Row* row) { return IsWorthSeeking(context_, *row); };
    return has_torch_ != has_mindspore_ &&
           (has_torch_ || std::ranges::any_of(mindspore_rows, is_sought));
  }

  // Without `--from`, a find only adds to the summary's line about silent changes. That is worth
  // the proofs only in a file that names some source of integers.
  bool SeeksIntegers() {
    constexpr const char* kSources[] = {"long", "LongTensor", "tensor", "int32", "int64", "argmax"};
    return context_.options().From(has_torch_ ? "torch" : "mindspore") ||
           std::ranges::any_of(kSources,
                               [&](const char* name) { return !Occurrences(name).empty(); });
  }

  void Division(NodeId id) {
    const bool is_floor = tree_[id].variant == Variant::kFloorDiv;
    const char* rule =
        is_floor ? "floor-division" : (has_torch_ ? "true-division" : "integer-division");
    if ((!is_floor && !seeks_integers_) || !IsWorthSeeking(context_, RowOfRule(rule))) return;
    // Without `--from`, a find only adds to the summary's line.
    const bool is_old = context_.options().From(has_torch_ ? "torch" : "mindspore").has_value();
    const auto type_of = [&](NodeId operand) {
      return is_old ? context_.values().TypeOf(operand) : context_.values().Glance(operand);
    };
    const Value left = type_of(tree_.First(id));
    const Value right = type_of(tree_.Last(id));
    const auto is_affected = [&](const Value& each) {
      return each.is_tensor() && (is_floor || each.is_integral());
    };
    if (!is_affected(left) && !is_affected(right)) return;
    if (!is_floor && (IsFractional(left) || IsFractional(right))) return;
    const std::string function = has_torch_ ? "torch.div" : "mindspore.ops.div";
    const bool is_proven = is_floor || (left.is_integral() && right.is_integral());
    if (has_torch_ && !is_floor && left.is_tensor() && left.is_integral()) {
      if (!is_proven && tree_.Is(id, Kind::kBinOp)) return DivideAsBefore(id);
      if (is_proven && tree_.Is(id, Kind::kAugAssign) && tree_.Is(tree_.First(id), Kind::kName))
        return DivideInPlace(id);
    }
    Propose(rule, id,
            std::string(is_proven ? "" : "if both sides are integers, ") + "write `" + function +
                "(a, b, rounding_mode=\"trunc\")`",
            is_proven && tree_.Is(id, Kind::kBinOp)
                ? Rebuild(id, {tree_.First(id), tree_.Last(id)},
                          "@" + function + "($, $, rounding_mode='trunc')")
                : Edit(),
            left.is_tensor() ? ProofOfTensor(context_, tree_.First(id), left)
                             : ProofOfTensor(context_, tree_.Last(id), right),
            left.MayBe(sort::kArray) ? "the left side may be an array" : "",
            has_torch_ ? Release{1, 8} : Release());
  }

  void DivideAsBefore(NodeId id) {
    static constexpr Helper kPromoting{"_divide", R"(def $name(integers, divisor):
    """`/` as it was until PyTorch 1.6, where two integers gave an integer."""
    mode = None if @torch.as_tensor(divisor).is_floating_point() else 'trunc'
    return @torch.div(integers, divisor, rounding_mode=mode))"};
    static constexpr Helper kCutting{"_divide", R"(def $name(integers, divisor):
    """`/` as it was until PyTorch 1.3, where a tensor of integers stayed one."""
    return @torch.div(integers, @torch.as_tensor(divisor).to(integers.dtype), rounding_mode='trunc'))"};
    const Helper& helper = context_.options().From("torch") < Release{1, 3} ? kCutting : kPromoting;
    const Edit call =
        Rebuild(id, {tree_.First(id), tree_.Last(id)}, helper.NameIn(place_) + "($, $)");
    Propose("true-division", id, "divide through a function that cuts the quotient of two integers",
            [=, &helper, place = place_](Editor& editor) {
              helper.Require(editor, place, id);
              call(editor);
            },
            Proof{Proof::By::kIndifference, {id, "the function asks what the divisor is"}},
            MayBeScripted(context_, id) ? "TorchScript may compile this, and not the function" : "",
            {1, 8});
  }

  void DivideInPlace(NodeId statement) {
    const std::string text =
        Print(tree_, tree_.First(statement)) + ".div_(_, rounding_mode='trunc')";
    const auto edit = [=, place = place_](Editor& editor) {
      const Tree& tree = editor.tree();
      const NodeId made = python::ParseStatement(editor, Spell(editor, place, statement, text));
      python::Replace(editor, tree.Next(tree.First(tree.First(made))),
                      python::TakeOutWhole(editor, tree.Last(statement)));
      python::ReplaceStatement(editor, statement, made);
    };
    Propose("true-division", statement, "write `.div_(..., rounding_mode=\"trunc\")`", edit,
            ProofAt(tree_.First(statement)), {}, {1, 8});
  }

  void DataItem(NodeId data) {
    const NodeId item = Postfix(tree_, data, Kind::kSubscript);
    if (!tree_.Is(data, Kind::kAttribute) || item == kNoNode ||
        tree_[item].variant != Variant::kPlain || IntegerLiteral(tree_, tree_.Last(item)) != 0)
      return;
    const NodeId tensor = tree_.First(data);
    const Value value = context_.values().TypeOf(tensor);
    if (!value.MayBe(sort::kTorch | sort::kUnknown)) return;
    const int rank = value.is_tensor() ? value.rank() : -1;
    const std::string name = Lowered(tree_.Name(tensor));
    if (rank == 0) {
      Propose("data-item", item, "write `.item()`", Rebuild(item, {tensor}, "$.item()"),
              ProofAt(tensor));
    } else if (rank < 0 &&
               (name.find("loss") != name.npos || Words{"err cost"}.HasPrefixOf(name))) {
      Propose("data-item", item, "write `.item()`", Rebuild(item, {tensor}, "$.item()"),
              std::nullopt, "only its name suggests that it has no axis");
    }
  }

  void IteratorNext(NodeId method) {
    const NodeId call =
        tree_.Is(method, Kind::kAttribute) ? Postfix(tree_, method, Kind::kCall) : kNoNode;
    if (call == kNoNode || tree_.Last(call) != method) return;
    const NodeId iterator = tree_.First(method);
    // To the solver, what `iter` gives is a list. A real one has no `next` either.
    const bool is_made_here =
        tree_.Name(Callee(tree_, context_.values().OriginOf(iterator))) == "__iter__";
    const Value value =
        is_made_here ? Value{sort::kList} : context_.values().Of(iterator).Without(sort::kNone);
    if (!value.MayBe(sort::kList)) return;
    std::string doubt =
        value.Is(sort::kList) ? "" : "it may also be something that `iter` did not make";
    if (const auto rival = context_.project().FileWithMethod(context_.module(), "next"))
      doubt = *rival + " has a class with a method `next`";
    Propose("iterator-next", call, "write `next(...)`",
            Rebuild(call, {iterator}, "@builtins.next($)"),
            Proof{Proof::By::kOrigin,
                  context_.RemarkAt(value.origin, iterator, "it is an iterator on every path")},
            doubt);
  }

  void InPlace(NodeId statement) {
    static const Row& row = RowOfRule("in-place");
    if (!IsWorthSeeking(context_, row)) return;
    const NodeId target = tree_.First(statement);
    if (tree_[statement].variant > Variant::kMod) return;
    const bool is_compiled = context_.values().RunsInNetwork(statement);
    if (is_compiled && tree_.Is(target, Kind::kSubscript) &&
        context_.values().Of(tree_.First(target)).Is(sort::kList) &&
        context_.values().Of(tree_.First(target)).Item().Hopeful().Is(sort::kAnyTensor))
      return Propose("in-place", statement, "write `a[i] = a[i] + ...`", {});
    if (!tree_.Is(target, Kind::kName) || !(is_compiled || IsSharedWithOtherFiles(target))) return;
    const Value value = context_.values().OfReceiver(target);
    const Value added = context_.values().Of(tree_.Last(statement));
    // A sum that starts at 0 is a tensor of its own from then on.
    if (!value.MayBe(sort::kAnyTensor | sort::kUnknown) ||
        value.MayBe(sort::kSequence | sort::kStr | sort::kArray) ||
        added.MayBe(sort::kSequence | sort::kStr | sort::kArray))
      return;
    constexpr const char* kSigns[] = {"+", "-", "*", "@", "/", "//", "%"};
    const std::string name = Print(tree_, target);
    const std::string text =
        name + " = " + name + " " +
        kSigns[static_cast<int>(tree_[statement].variant) - static_cast<int>(Variant::kAdd)] + " _";
    std::string doubt;
    // A list is extended only by what can be iterated, and repeated only by an int.
    std::optional<Proof> proof;
    const Variant operation = tree_[statement].variant;
    if (value.Is(sort::kAnyTensor | sort::kNumber | sort::kNone)) {
      proof = ProofOfTensor(context_, target, value);
    } else if (operation == Variant::kAdd ? !added.Is(sort::kNumber)
                                          : operation == Variant::kMult &&
                                                added.MayBe(sort::kInt) && !value.is_guessed()) {
      doubt = "if `" + name + "` is a list, its aliases no longer see the change";
    } else {
      proof = {Proof::By::kSpelling,
               {target, "in compiled code, only a Tensor or a number accepts this"}};
    }
    if (value.MayBe(sort::kParameter)) doubt = "it may be meant to update the Parameter";
    if (!is_compiled) doubt = "this is right if `" + name + "` is a tensor";
    Propose(
        "in-place", statement, "write `" + text.substr(0, text.size() - 1) + "...`",
        [statement, text](Editor& editor) {
          const Tree& tree = editor.tree();
          const NodeId made = python::ParseStatement(editor, text);
          python::Replace(editor, tree.Last(tree.Last(made)),
                          python::TakeOutWhole(editor, tree.Last(statement)));
          python::ReplaceStatement(editor, statement, made);
        },
        std::move(proof), doubt);
  }

  // A parameter of a function that another file imports, where a network may call it.
  bool IsSharedWithOtherFiles(NodeId name) {
    const NodeId first = place_.names().VariableOf(name)->bindings[0];
    const NodeId function = tree_.Parent(first);
    return context_.options().From("mindspore") && tree_.Is(first, Kind::kParameter) &&
           tree_.Parent(function) == tree_.root() && context_.ImporterOf(tree_.Name(function));
  }

  bool IsTensor(NodeId id) { return context_.values().Of(id).Hopeful().Is(sort::kAnyTensor); }

  // Of a call that gives it another shape, or makes a tensor or an array of it.
  NodeId InputThatWasCopied(NodeId call) {
    if (!tree_.Is(call, Kind::kCall)) return kNoNode;
    const NodeId callee = Callee(tree_, call);
    const std::string_view function = context_.values().LibraryCallee(call);
    if (function.empty() && !tree_.Is(callee, Kind::kAttribute)) return kNoNode;
    const Operator row =
        function.empty()
            ? operators::Member(Framework::kMindSpore, operators::Form::kMethod, tree_.Name(callee))
            : operators::Named(function);
    const bool was_copy = row.rank == RankRule::kShape || row.rank == RankRule::kSizes ||
                          row.gives == Gives::kArray || function == library::kTensorClass;
    if (!row.Has(Trait::kView) || !was_copy) return kNoNode;
    return function.empty() ? tree_.First(callee) : tree_.Next(tree_.First(call));
  }

  // `written[...] = ...`, where it is a view of another tensor, or another is a view of it.
  void SharedMemory(NodeId written) {
    static const Row& row = RowOfRule("shared-memory");
    if (!IsWorthSeeking(context_, row)) return;
    if (!tree_.Is(written, Kind::kName) || place_.names().VariableOf(written) == nullptr) return;
    std::vector<NodeId> views;
    const NodeId source = context_.values().OriginOf(written);
    if (const NodeId input = InputThatWasCopied(source);
        input != kNoNode && IsRepeatable(context_.values(), input) && IsTensor(input))
      views.push_back(source);
    for (const NodeId read : place_.names().VariableOf(written)->reads) {
      const NodeId part = Postfix(tree_, read, Kind::kSubscript);
      const bool is_kept = tree_.Is(tree_.Parent(part), Kind::kAssign) &&
                           tree_.Last(tree_.Parent(part)) == part &&
                           tree_.Is(tree_.First(tree_.Parent(part)), Kind::kName);
      if (is_kept && tree_.Anchor(part).begin < tree_.Anchor(written).begin && IsTensor(read))
        views.push_back(part);
    }
    for (const NodeId view : views) {
      if (copied_.insert(view).second) CopyView(row, view);
    }
  }

  // Views came between 2.0 and 2.7. `asnumpy` copied until 2.7.0, and shares from 2.7.1 on.
  void CopyView(Row row, NodeId view) {
    const bool is_array =
        tree_.Is(view, Kind::kCall) && tree_.Name(Callee(tree_, view)) == "asnumpy";
    row.era = is_array ? Era{{2, 7}, {2, 8}} : Era{{2, 0}, {2, 7}};
    std::string doubt;
    if (is_array && !tree_.Is(context_.values().OriginOf(Receiver(tree_, view)), Kind::kBinOp))
      doubt = "a tensor that no operator made shared its memory on 2.0 too";
    if (is_array && context_.options().From("mindspore") == row.era.old_until)
      doubt = "this keeps the meaning of 2.7.0; from 2.7.1 on, the memory was shared already";
    if (!context_.values().Of(is_array ? Receiver(tree_, view) : view).is_tensor())
      doubt = "nothing proves that this is a Tensor; an array shared its memory on 2.0 too";
    if (tree_.Is(view, Kind::kSubscript) && IsWrittenInto(tree_.First(tree_.Parent(view))))
      doubt = "a write into the part reached the whole on 2.0 too, and would no longer";
    Propose(row, view, "write `.copy()` after it", Rebuild(view, {view}, "$.copy()"), ProofAt(view),
            doubt);
  }

  bool IsWrittenInto(NodeId name) {
    return std::ranges::any_of(context_.values().UsesOf(name, Sharing::kMemory),
                               [](const Use& use) { return use.how == Use::How::kWritten; });
  }

  void ArrayToNumber(NodeId name) {
    const NodeId call = tree_.Is(name, Kind::kName) ? Postfix(tree_, name, Kind::kCall) : kNoNode;
    const NodeId array = tree_.Next(name);
    if (call == kNoNode || array != tree_.Last(call) || place_.names().VariableOf(name) != nullptr)
      return;
    const Value value =
        context_.values().Glance(array).rank() > 0 ? context_.values().TypeOf(array) : Value();
    if (value.Is(sort::kArray) && value.rank() > 0) {
      Propose("array-to-number", call, "write `.item()` after the array",
              Rebuild(array, {array}, "$.item()"),
              Proof{Proof::By::kOrigin,
                    context_.RemarkAt(value.origin, array, "this is an array with an axis")});
    }
  }

  bool has_torch_;
  bool has_mindspore_;
  bool seeks_integers_ = SeeksOperations() && SeeksIntegers();
  std::set<NodeId> copied_;
};

}  // namespace

void CheckOperatorChanges(RuleContext& context) { OperatorChanges(context).Run(); }
void CheckTensorAttributes(RuleContext& context) { OperatorChanges(context).RunForAttributes(); }

}  // namespace irtool::upgrade
