#include "rewrite/passes/upgrade/operator_changes.h"

#include <algorithm>
#include <array>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/other_files.h"
#include "rewrite/passes/upgrade/references.h"
#include "rewrite/passes/upgrade/site.h"
#include "rewrite/passes/upgrade/tensor_facts.h"

namespace irtool::upgrade {
namespace {

using Edit = std::function<void(Editor&)>;

class OperatorChanges {
 public:
  explicit OperatorChanges(RuleContext& context)
      : context_(context),
        tree_(context.tree()),
        place_{&context.module().names()},
        has_torch_(context.module().Imports("torch")),
        has_mindspore_(context.module().Imports("mindspore")) {}

  void Run() {
    for (const NodeId id :
         SeeksOperations() ? place_.names->operations() : std::span<const NodeId>()) {
      const Node& node = tree_[id];
      const bool is_arithmetic = node.kind == Kind::kBinOp || node.kind == Kind::kAugAssign;
      if (is_arithmetic &&
          (node.variant == Variant::kDiv || (has_torch_ && node.variant == Variant::kFloorDiv)))
        Division(id);
      if (has_torch_ && node.kind == Kind::kBinOp && node.variant == Variant::kSub)
        InvertedMask(id);
      if (has_torch_ && node.kind == Kind::kSubscript && tree_.Is(tree_.Last(id), Kind::kName) &&
          has_bytes_)
        Uint8Index(tree_.Last(id));
      if (has_mindspore_ && node.kind == Kind::kAugAssign) InPlace(id);
      if (has_mindspore_ && node.kind == Kind::kSubscript && node.variant == Variant::kStore)
        SharedMemory(tree_.First(id));
    }
    for (const NodeId id : Occurrences("require_grad")) {
      if (has_torch_ && tree_.Is(id, Kind::kAttribute) && tree_[id].variant == Variant::kStore &&
          tree_.Name(tree_.First(id)) != "self")
        Propose(
            "requires-grad", id, "write `requires_grad`",
            [id](Editor& editor) { python::Rename(editor, id, "requires_grad"); },
            "the assignment then takes effect");
    }
    if (!context_.module().Imports("numpy")) return;
    for (const char* name : {"float", "int"}) {
      for (const NodeId id : Occurrences(name)) ArrayToNumber(id);
    }
  }

  void RunForAttributes() {
    for (const NodeId id : Occurrences("data")) DataItem(id);
    for (const NodeId id : Occurrences("T")) {
      const int rank =
          tree_.Is(id, Kind::kAttribute) ? FactsOf(context_, tree_.First(id)).rank : -1;
      if (rank <= 2) continue;
      std::string order;
      for (int axis = rank - 1; axis >= 0; --axis)
        order += std::to_string(axis) + (axis > 0 ? ", " : "");
      Propose("reversed-axes", id, "write `.permute(" + order + ")`",
              Rebuild(id, {tree_.First(id)}, "$.permute(" + order + ")"));
    }
  }

 private:
  std::span<const NodeId> Occurrences(std::string_view name) {
    return place_.names->Occurrences(name);
  }

  bool SeeksOperations() {
    static const std::array mindspore_rows{&RowOfRule("integer-division"), &RowOfRule("in-place"),
                                           &RowOfRule("shared-memory")};
    const auto is_sought = [&](const Row* row) { return IsWorthSeeking(context_, *row); };
    return has_torch_ != has_mindspore_ &&
           (has_torch_ || std::ranges::any_of(mindspore_rows, is_sought));
  }

  // With no `edit`, it only reports.
  void Propose(std::string_view rule, NodeId node, std::string advice, Edit edit,
               std::string doubt = {}, Release needs = {}) {
    Propose(RowOfRule(rule), node, std::move(advice), std::move(edit), std::move(doubt), needs);
  }

  void Propose(const Row& row, NodeId node, std::string advice, Edit edit, std::string doubt,
               Release needs = {}) {
    const Site site(context_, row, "", node, kNoNode);
    std::vector<Remark> doubts;
    if (IsGuarded(context_, node) ||
        (row.era.new_from != Release() &&
         !Predates(context_, RuleOf(row), site.package(), row.era, node, doubts)))
      return;
    Proposal proposal{&RuleOf(row), node, site.level, std::string(row.why), std::move(advice)};
    if (row.rule == "integer-division") proposal.message = "`/` " + proposal.message;
    if (edit)
      proposal.fix = {
          .edit = std::move(edit), .needs = std::max(needs, site.needs), .package = site.package()};
    if (!doubt.empty()) doubts.push_back({node, std::move(doubt)});
    for (const Remark& each : doubts) proposal.Doubt(each.node, each.text);
    context_.Propose(std::move(proposal));
  }

  // Puts `text` in the place of a node, with one of the operands for each `$`.
  Edit Rebuild(NodeId node, std::vector<NodeId> operands, std::string text) const {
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
    const Facts left = FactsOf(context_, tree_.First(id));
    const Facts right = FactsOf(context_, tree_.Last(id));
    const auto is_integer_tensor = [](const Facts& each) {
      return each.is_tensor() && each.is_integral();
    };
    if (is_floor ? !left.is_tensor() && !right.is_tensor()
                 : (!is_integer_tensor(left) && !is_integer_tensor(right)) ||
                       left.dtype > Dtype::kInt || right.dtype > Dtype::kInt)
      return;
    const std::string function = has_torch_ ? "torch.div" : "mindspore.ops.div";
    const bool is_proven = is_floor || (left.is_integral() && right.is_integral());
    Propose(rule, id,
            std::string(is_proven ? "" : "if both sides are integers, ") + "write `" + function +
                "(a, b, rounding_mode=\"trunc\")`",
            is_proven && tree_.Is(id, Kind::kBinOp)
                ? Rebuild(id, {tree_.First(id), tree_.Last(id)},
                          "@" + function + "($, $, rounding_mode='trunc')")
                : Edit(),
            "", has_torch_ ? Release{1, 8} : Release());
  }

  void InvertedMask(NodeId id) {
    if (IntegerLiteral(tree_, tree_.First(id)) != 1) return;
    const Facts mask = FactsOf(context_, tree_.Last(id));
    if (!mask.is_tensor() || mask.dtype != Dtype::kBool) return;
    std::vector<NodeId> uses{id};
    const NodeId target =
        tree_.Is(tree_.Parent(id), Kind::kAssign) ? tree_.First(tree_.Parent(id)) : kNoNode;
    if (tree_.Is(target, Kind::kName)) uses = place_.names->VariableOf(target)->reads;
    const bool is_counted = std::ranges::any_of(uses, [&](NodeId use) {
      const Node& user = tree_[tree_.Parent(tree_.WithParentheses(use))];
      return user.variant == Variant::kAdd || user.variant == Variant::kUSub ||
             (user.variant == Variant::kSub && IntegerLiteral(tree_, user.first) != 1);
    });
    Propose("inverted-mask", id, "write `~mask`", Rebuild(id, {tree_.Last(id)}, "~$"),
            is_counted ? "it is added or subtracted, and bools do not count as uint8 did" : "",
            {1, 2});
  }

  void Uint8Index(NodeId index) {
    const Facts mask = FactsOf(context_, index);
    if (!mask.is_tensor() || mask.dtype != Dtype::kUint8) return;
    const NodeId indexed = tree_.Previous(index);
    if (context_.values().Of(indexed).MayBe(~(sort::kTorch | sort::kUnknown))) return;
    Proposal proposal{&RuleOf(RowOfRule("uint8-condition")), index, Level::kOutdated,
                      "indexing with a uint8 mask warns", "write `.bool()` after it"};
    proposal.fix = {
        .edit = Rebuild(index, {index}, "$.bool()"), .needs = {1, 2}, .package = "torch"};
    if (!FactsOf(context_, indexed).is_tensor())
      proposal.Doubt(indexed, "this may be a list or an array, for which the bytes are positions");
    if (!IsGuarded(context_, index)) context_.Propose(std::move(proposal));
  }

  void DataItem(NodeId data) {
    const NodeId item = Postfix(tree_, data, Kind::kSubscript);
    if (!tree_.Is(data, Kind::kAttribute) || item == kNoNode ||
        tree_[item].variant != Variant::kPlain || IntegerLiteral(tree_, tree_.Last(item)) != 0)
      return;
    const NodeId tensor = tree_.First(data);
    const int rank = FactsOf(context_, tensor).rank;
    const std::string name = Lowered(tree_.Name(tensor));
    if (rank == 0) {
      Propose("data-item", item, "write `.item()`", Rebuild(item, {tensor}, "$.item()"));
    } else if (rank < 0 &&
               (name.find("loss") != name.npos || Words{"err cost"}.HasPrefixOf(name))) {
      Propose("data-item", item, "write `.item()`", Rebuild(item, {tensor}, "$.item()"),
              "only its name suggests that it has no axis");
    }
  }

  void InPlace(NodeId statement) {
    static const Row& row = RowOfRule("in-place");
    if (!IsWorthSeeking(context_, row)) return;
    const NodeId target = tree_.First(statement);
    if (tree_[statement].variant > Variant::kMod) return;
    const bool is_compiled = context_.values().RunsInNetwork(statement);
    if (is_compiled && tree_.Is(target, Kind::kSubscript) &&
        context_.values().Of(tree_.First(target)).Is(sort::kList) &&
        context_.values().Of(tree_.First(target)).Item().Is(sort::kAnyTensor))
      return Propose("in-place", statement, "write `a[i] = a[i] + ...`", {});
    if (!tree_.Is(target, Kind::kName) || !(is_compiled || IsSharedWithOtherFiles(target))) return;
    const Value value = context_.values().Of(target);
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
    if ((value.MayBe(sort::kUnknown)
             ? !added.Is(sort::kNumber)
             : value.likely() && added.MayBe(sort::kUnknown) && IsLaterInput(target)) &&
        tree_[statement].variant == Variant::kAdd)
      doubt = "if `" + name + "` is a list, its aliases no longer see the change";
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
        doubt);
  }

  NodeId ParameterOf(NodeId name) {
    const Variable* variable = place_.names->VariableOf(name);
    return tree_.Is(variable->bindings[0], Kind::kParameter) ? variable->bindings[0] : kNoNode;
  }

  bool IsLaterInput(NodeId name) {
    return ParameterOf(name) != kNoNode &&
           tree_.Previous(tree_.Previous(ParameterOf(name))) != kNoNode;
  }

  // A parameter of a function that another file imports, where a network may call it.
  bool IsSharedWithOtherFiles(NodeId name) {
    const NodeId function = tree_.Parent(ParameterOf(name));
    return context_.options().From("mindspore") && function != kNoNode &&
           tree_.Parent(function) == tree_.root() && ImporterOf(context_, tree_.Name(function));
  }

  bool IsTensor(NodeId id) { return context_.values().Of(id).Is(sort::kAnyTensor); }

  // `written[...] = ...`, where it is a view of another tensor, or another is a view of it.
  void SharedMemory(NodeId written) {
    static const Row& row = RowOfRule("shared-memory");
    if (!IsWorthSeeking(context_, row)) return;
    if (!tree_.Is(written, Kind::kName) || place_.names->VariableOf(written) == nullptr) return;
    std::vector<NodeId> views;
    const NodeId source = SoleValue(context_, written);
    const NodeId callee = tree_.Is(source, Kind::kCall) ? Callee(tree_, source) : kNoNode;
    if ((tree_.Is(callee, Kind::kAttribute) &&
         Words{"reshape view asnumpy"}.Contains(tree_.Name(callee)) &&
         IsRepeatable(tree_, tree_.First(callee)) && IsTensor(tree_.First(callee))) ||
        ((tree_.Name(callee) == "Tensor" ||
          (LibraryCallee(context_, source).starts_with("mindspore.") &&
           LibraryCallee(context_, source).ends_with("eshape"))) &&
         IsRepeatable(tree_, tree_.Next(callee)) && IsTensor(tree_.Next(callee))))
      views.push_back(source);
    for (const NodeId read : place_.names->VariableOf(written)->reads) {
      const NodeId part = Postfix(tree_, read, Kind::kSubscript);
      const bool is_kept = tree_.Is(tree_.Parent(part), Kind::kAssign) &&
                           tree_.Last(tree_.Parent(part)) == part &&
                           tree_.Is(tree_.First(tree_.Parent(part)), Kind::kName);
      if (is_kept && tree_.Anchor(part).begin < tree_.Anchor(written).begin &&
          FactsOf(context_, read).is_tensor())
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
    if (is_array && !tree_.Is(SoleValue(context_, Receiver(tree_, view)), Kind::kBinOp))
      doubt = "a tensor that no operator made shared its memory on 2.0 too";
    if (is_array && context_.options().From("mindspore") == row.era.old_until)
      doubt = "this keeps the meaning of 2.7.0; from 2.7.1 on, the memory was shared already";
    if (tree_.Is(view, Kind::kSubscript) && IsWrittenInto(tree_.First(tree_.Parent(view))))
      doubt = "a write into the part reached the whole on 2.0 too, and would no longer";
    Propose(row, view, "write `.copy()` after it", Rebuild(view, {view}, "$.copy()"), doubt);
  }

  bool IsWrittenInto(NodeId name) {
    const Variable* variable = place_.names->VariableOf(name);
    return variable == nullptr || std::ranges::any_of(variable->reads, [&](NodeId read) {
             NodeId target = read;
             while (Postfix(tree_, target, Kind::kSubscript) != kNoNode)
               target = Postfix(tree_, target, Kind::kSubscript);
             const NodeId user = tree_.Parent(target);
             return tree_[target].variant == Variant::kStore ||
                    (tree_.Is(user, Kind::kAugAssign) && tree_.First(user) == target);
           });
  }

  // Whether it is plainly an array with at least one.
  bool HasAxis(NodeId id) {
    if (tree_.Is(id, Kind::kSubscript)) {
      const NodeId whole = SoleValue(context_, tree_.First(id));
      if (tree_.Is(tree_.Last(id), Kind::kSlice)) return HasAxis(whole);
      return Words{"numpy.where numpy.nonzero"}.Contains(LibraryCallee(context_, whole)) &&
             tree_.Next(tree_.First(whole)) == tree_.Last(whole);
    }
    const std::string maker = LibraryCallee(context_, id);
    const NodeId first = tree_.Next(tree_.First(id));
    if (Words{"numpy.array numpy.asarray"}.Contains(maker)) return tree_.Is(first, Kind::kList);
    return Words{"numpy.zeros numpy.ones numpy.arange numpy.random.rand numpy.random.randn"}
               .Contains(maker) &&
           IntegerLiteral(tree_, first).has_value();
  }

  void ArrayToNumber(NodeId name) {
    const NodeId call = tree_.Is(name, Kind::kName) ? Postfix(tree_, name, Kind::kCall) : kNoNode;
    if (call != kNoNode && tree_.Next(name) == tree_.Last(call) &&
        HasAxis(SoleValue(context_, tree_.Next(name))) && place_.names->VariableOf(name) == nullptr)
      Propose("array-to-number", call, "write `.item()` after the array",
              Rebuild(tree_.Next(name), {tree_.Next(name)}, "$.item()"));
  }

  RuleContext& context_;
  const Tree& tree_;
  Place place_;
  bool has_torch_;
  bool has_mindspore_;
  bool has_bytes_ =
      has_torch_ && (!Occurrences("byte").empty() || !Occurrences("ByteTensor").empty() ||
                     !Occurrences("uint8").empty());
  bool seeks_integers_ = SeeksOperations() && SeeksIntegers();
  std::set<NodeId> copied_;
};

}  // namespace

void CheckOperatorChanges(RuleContext& context) { OperatorChanges(context).Run(); }
void CheckTensorAttributes(RuleContext& context) { OperatorChanges(context).RunForAttributes(); }

}  // namespace irtool::upgrade
