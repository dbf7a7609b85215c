// A branch or loop that tests a tensor is compiled whole, so its paths must agree where they meet.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"
#include "rewrite/passes/graph_mode/hazards.h"

namespace irtool::graph_mode {
namespace {

class Joins {
 public:
  Joins(Values& values, Ref branch, std::vector<Hazard>& found)
      : values_(values),
        branch_(branch),
        tree_(branch.tree()),
        names_(branch.module->names()),
        found_(found) {}

  void Check() {
    const NodeId test = tree_.Unwrap(tree_.First(branch_.node));
    const Value value = Of(test);
    // A network's input that is tested as it is, or compared, may well be a Python value.
    const auto computes = [&](NodeId id) { return tree_.Is(id, Kind::kCall); };
    if (!value.Is(sort::kAnyTensor) ||
        (values_.Of(branch_.At(test)).is_guessed() &&
         std::ranges::none_of(tree_.Subtree(test).ToVector(), computes)))
      return;
    // A tensor that the cell holds may be a constant, which settles the test.
    is_variable_ = std::ranges::any_of(tree_.Subtree(test).ToVector(), [&](NodeId id) {
      return tree_.Is(id, Kind::kName) && Of(id).Is(sort::kTensor) &&
             names_.Own(tree_.Name(id), names_.ScopeOf(id)) != nullptr;
    });
    std::set<const Variable*> seen;
    for (const NodeId id : tree_.Subtree(branch_.node)) {
      if (!tree_.Is(id, Kind::kName) || tree_[id].variant != Variant::kStore ||
          names_.ScopeOf(id) != names_.ScopeOf(branch_.node))
        continue;
      if (tree_.Is(branch_.node, Kind::kWhile)) {
        CheckGrowth(id);
      } else if (seen.insert(names_.VariableOf(id)).second) {
        CheckVariable(*names_.VariableOf(id));
      }
    }
    if (tree_.Is(branch_.node, Kind::kIf)) CheckReturns();
  }

 private:
  Value Of(NodeId id) { return values_.Of(branch_.At(id)).Hopeful(); }

  void Add(std::string what, std::string_view advice, bool needs_strict = false) {
    found_.push_back({"tensor-branch", tree_.First(branch_.node), std::move(what), advice,
                      Level::kBreaks, needs_strict, is_variable_});
  }

  NodeId AssignedTo(NodeId binding) const {
    const NodeId statement = tree_.Parent(binding);
    return tree_.Is(statement, Kind::kAssign) ? tree_.Unwrap(tree_.Last(statement)) : kNoNode;
  }

  // The dtype that a cast or a factory names last.
  std::string_view DtypeOf(NodeId id) {
    const NodeId last = tree_.Is(id, Kind::kCall) ? ArgumentValue(tree_, tree_.Last(id)) : kNoNode;
    const bool is_named = tree_.Is(last, Kind::kAttribute) && Of(last).Is(sort::kDtype) &&
                          Words{"float int uint bool bfloat"}.HasPrefixOf(tree_.Name(last));
    return is_named && Of(id).Is(sort::kTensor) ? tree_.Name(last) : "";
  }

  void Compare(const std::vector<NodeId>& results, const std::string& what) {
    std::set<std::string_view> dtypes;
    bool tensor = false;
    bool tuple = false;
    bool none = false;
    for (const NodeId each : results) {
      if (each == kNoNode) continue;
      // The library's functions give tuples too, which the analysis takes for tensors.
      tensor |=
          Of(each).Is(sort::kAnyTensor) && (!tree_.Is(each, Kind::kCall) || !DtypeOf(each).empty());
      tuple |= tree_.Is(each, Kind::kTuple);
      none |= IsLiteral(tree_, each, Variant::kNone);
      dtypes.insert(DtypeOf(each));
    }
    dtypes.erase("");
    if (dtypes.size() > 1)
      Add("a test of a tensor whose paths give " + what + " different dtypes", "cast them alike");
    if (tensor && (tuple || none))
      Add("a test of a tensor whose paths give " + what + " a tensor or " +
              (tuple ? "a tuple" : "None"),
          "give it one type on every path", /*needs_strict=*/!tuple);
  }

  void CheckVariable(const Variable& variable) {
    Flow& flow = branch_.module->FlowAround(branch_.node);
    const auto is_inside = [&](NodeId id) { return tree_.Contains(branch_.node, id); };
    // Only a read beside the branch is sure to be reached by all its paths.
    const auto read = std::ranges::find_if(variable.reads, [&](NodeId id) {
      return tree_.Anchor(id).begin >= tree_.Anchor(branch_.node).end &&
             tree_.Parent(tree_.StatementOf(id)) == tree_.Parent(branch_.node) && flow.Tracks(id);
    });
    if (read == variable.reads.end()) return;
    const History history = flow.HistoryAt(flow.Before(*read), &variable);
    if (std::ranges::none_of(history.bindings, is_inside)) return;
    const std::string name = "`" + std::string(tree_.Name(*read)) + "`";
    if (history.maybe_unbound && std::ranges::all_of(history.bindings, is_inside))
      return Add("a test of a tensor that binds " + name + " on only some paths",
                 "bind it before the `if`");
    std::vector<NodeId> results;
    for (const NodeId binding : history.bindings) {
      // What other branches choose may be settled when compiling.
      if (IsInArm(binding) ||
          tree_.Parent(tree_.StatementOf(binding)) == tree_.Parent(branch_.node))
        results.push_back(AssignedTo(binding));
    }
    Compare(results, name);
  }

  bool IsInArm(NodeId id) const {
    return tree_.Parent(tree_.Parent(tree_.StatementOf(id))) == branch_.node;
  }

  void CheckReturns() {
    std::vector<NodeId> results;
    const auto take = [&](NodeId block) {
      if (tree_.Is(block, Kind::kBlock) && tree_.Is(tree_.Last(block), Kind::kReturn))
        results.push_back(tree_.Unwrap(tree_.First(tree_.Last(block))));
    };
    for (const NodeId child : tree_.Children(branch_.node)) take(child);
    if (results.empty()) return;
    take(tree_.Parent(branch_.node));
    Compare(results, "the result");
  }

  // `x = ops.concat((x, y))`, where nothing else in the loop cuts `x` down again.
  void CheckGrowth(NodeId binding) {
    const NodeId call = AssignedTo(binding);
    const Variable* variable = names_.VariableOf(binding);
    if (!tree_.Is(call, Kind::kCall) || !IsInArm(binding) ||
        std::ranges::count_if(variable->bindings,
                              [&](NodeId id) { return tree_.Contains(branch_.node, id); }) > 1)
      return;
    const Operator& row =
        operators::Named(Of(tree_.First(call)).library_name(/*takes_operators=*/true));
    if (row.dtype != DtypeRule::kJoined || row.rank != RankRule::kSame) return;
    for (const NodeId part : tree_.Children(tree_.Next(tree_.First(call)))) {
      if (tree_.Is(part, Kind::kName) && names_.VariableOf(part) == variable)
        return Add(
            "a `while` that tests a tensor and grows `" + std::string(tree_.Name(part)) + "`",
            "write into a tensor of the final size");
    }
  }

  Values& values_;
  Ref branch_;
  const Tree& tree_;
  Names& names_;
  std::vector<Hazard>& found_;
  bool is_variable_ = false;
};

}  // namespace

void AddBranchHazards(Values& values, Ref branch, std::vector<Hazard>& found) {
  Joins(values, branch, found).Check();
}

}  // namespace irtool::graph_mode
