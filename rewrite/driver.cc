#include "rewrite/driver.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "ir/flow/syntax.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "ir/values/library.h"
#include "rewrite/importer.h"
#include "rewrite/passes/passes.h"
#include "rewrite/pattern/user_rule.h"
#include "rewrite/suppressions.h"

namespace irtool {
namespace {

// A fix can prove something new about later code, so the rules run until none applies.
constexpr int kMaxRounds = 50;

// Whether the file names torch and nothing of MindSpore, so that no rule for a method applies.
bool IsTorchOnly(const Tree& tree) {
  const SymbolTable& symbols = tree.symbols();
  if (symbols.Find("torch") == Symbol::kNone || symbols.Find("construct") != Symbol::kNone)
    return false;
  for (size_t index = 1; index < symbols.size(); ++index) {
    if (symbols.Text(static_cast<Symbol>(index)).starts_with("mindspore")) return false;
  }
  return true;
}

// The `np` of `np.mean(x, axis=0)`, which is too common to leave to the value analysis.
bool IsLibraryModule(Names& names, NodeId id) {
  const Tree& tree = names.tree();
  const bool is_likely =
      tree.Is(id, Kind::kName) && Words{"np numpy torch ops F P"}.Contains(tree.Name(id));
  const Variable* variable = is_likely ? names.VariableOf(id) : nullptr;
  return variable != nullptr && variable->bindings.size() == 1 && names.Occurrences("*").empty() &&
         library::IsKnownPackage(library::Package(ImportedAs(tree, variable->bindings[0])));
}

Batch::Selection SelectionOf(const Options& options) {
  Batch::Selection selection;
  for (const Pass& pass : AllPasses()) {
    bool checks_file = false;
    for (const Rule& rule : RulesOf(pass)) {
      if (!options.Enables(rule)) continue;
      if (!rule.method.empty())
        selection.methods.push_back({&rule, SymbolTable::BitInSketch(rule.method)});
      checks_file |= !rule.package.empty() && pass.check_file != nullptr;
    }
    if (checks_file) selection.file_passes.push_back(&pass);
  }
  return selection;
}

// Shows each call of a method to the rule for its name, outer calls first.
void CheckMethodCalls(RuleContext& context, const Batch::Selection& selection,
                      const std::function<bool(NodeId)>& is_wanted) {
  const Tree& tree = context.tree();
  if (IsTorchOnly(tree)) return;
  std::vector<std::pair<Symbol, const Rule*>> rules;
  std::vector<NodeId> calls;
  for (const auto& [rule, bit_in_sketch] : selection.methods) {
    if (!tree.symbols().sketch()[bit_in_sketch]) continue;
    const Symbol name = tree.symbols().Find(rule->method);
    if (name == Symbol::kNone) continue;
    rules.emplace_back(name, rule);
    Names& names = context.module().names();
    for (const NodeId id : names.Occurrences(name)) {
      const NodeId call = tree.Is(id, Kind::kAttribute) ? Postfix(tree, id, Kind::kCall) : kNoNode;
      if (call != kNoNode && is_wanted(call) && !IsLibraryModule(names, tree.First(id)))
        calls.push_back(call);
    }
  }
  if (!calls.empty()) context.module().names().Sort(calls);
  for (const NodeId call : calls) {
    const Symbol name = tree[Callee(tree, call)].name;
    context.Run(*std::ranges::find(rules, name, &decltype(rules)::value_type::first)->second, call);
  }
}

class Driver {
 public:
  Driver(Tree& tree, const std::string& path, const Options& options, Batch& batch,
         std::vector<NodeId> within)
      : tree_(tree),
        editor_(tree),
        path_(path),
        options_(options),
        batch_(batch),
        within_(std::move(within)) {}

  Outcome Run() {
    outcome_.obstacle = options_.obstacle();
    if (options_.MovesWhole() && !outcome_.obstacle)
      outcome_.obstacle = TryMoving(tree_.source(), path_, options_, within_).obstacle;
    return RunRounds();
  }

  Outcome RunRounds() {
    std::vector<Finding> declined;
    if (options_.substitution() != nullptr) declined = Substitute();
    std::vector<Finding> left;
    for (int round = 1; round <= kMaxRounds; ++round) {
      const size_t applied = outcome_.findings.size();
      left = Round(/*is_last=*/round == kMaxRounds);
      if (outcome_.findings.size() == applied) break;
    }
    if (!outcome_.findings.empty()) outcome_.text = python::PrintVerified(tree_);
    std::ranges::move(declined, std::back_inserter(left));
    std::ranges::move(left, std::back_inserter(outcome_.findings));
    std::ranges::stable_sort(outcome_.findings, {}, [](const Finding& finding) {
      return std::tuple(finding.begin.line, finding.begin.column, finding.end.line,
                        finding.end.column);
    });
    return std::move(outcome_);
  }

 private:
  bool IsWithin(NodeId id) const {
    return std::ranges::any_of(
        within_, [&](NodeId top) { return top == tree_.root() || tree_.Contains(top, id); });
  }

  bool IsActive(const Proposal& proposal) {
    if (!proposal.rule->package.empty() && !IsWithin(proposal.node)) return false;
    if (!suppressions_) suppressions_.emplace(tree_.source());
    return !suppressions_->Silence(*proposal.rule, tree_.Anchor(proposal.node));
  }

  // Each match is replaced before the next is looked for, and the rule never sees its own result.
  std::vector<Finding> Substitute() {
    std::vector<Finding> left;
    ProposeSubstitutions(tree_, path_, *options_.substitution(), [&](const Proposal& proposal) {
      if (!IsActive(proposal)) return;
      Finding finding = Attempt(proposal);
      (finding.applied ? outcome_.findings : left).push_back(std::move(finding));
    });
    return left;
  }

  // Adds the findings that it fixes to the outcome, and returns the others.
  std::vector<Finding> Round(bool is_last) {
    if (!batch_.selection) batch_.selection = SelectionOf(options_);
    const Batch::Selection& selection = *batch_.selection;
    RuleContext context(tree_, path_, options_, batch_);
    CheckMethodCalls(context, selection, [&](NodeId call) { return IsWithin(call); });
    for (const Pass* pass : selection.file_passes) pass->check_file(context);

    const auto is_active = [&](const Proposal& proposal) { return IsActive(proposal); };
    outcome_.unproven = static_cast<int>(std::ranges::count_if(context.unproven(), is_active));
    outcome_.silent.clear();
    outcome_.held_back.clear();
    for (const auto& [place, package] : context.silent()) {
      if (is_active(place)) outcome_.silent.insert(package);
    }
    std::erase_if(context.proposals(), std::not_fn(is_active));
    if (outcome_.obstacle) HoldMoves(context.proposals(), *outcome_.obstacle);
    return Settle(context.proposals(), is_last);
  }

  void HoldMoves(std::vector<Proposal>& proposals, const Note& obstacle) {
    for (Proposal& move : proposals) {
      if (move.rule->pass != "retarget" || !move.fix || move.fix->safety != Safety::kSafe) continue;
      move.fix->safety = Safety::kUnsafe;
      move.notes.push_back({kNoNode, "the program would be half moved: " + obstacle.message,
                            obstacle.path == path_ ? "" : obstacle.path, obstacle.position});
      outcome_.stays = true;
    }
  }

  // Outer calls come first, so a fix never holds on to a node that an earlier one replaced.
  std::vector<Finding> Settle(std::vector<Proposal>& proposals, bool is_last) {
    // Other fixes wait until the code has moved, since some would rewrite the same CUDA calls.
    const auto moves = [](const Proposal& proposal) { return proposal.rule->pass == "retarget"; };
    if (!options_.target().empty()) std::ranges::stable_partition(proposals, moves);
    const auto is_wanted = [&](const Proposal& proposal) {
      return proposal.fix && (proposal.fix->safety == Safety::kSafe || options_.unsafe());
    };
    const size_t applied = outcome_.findings.size();
    const auto has_applied = [&] { return outcome_.findings.size() > applied; };
    std::map<size_t, Finding> failed;
    size_t end = 0;
    for (; end < proposals.size(); ++end) {
      if (!moves(proposals[end]) && has_applied() && outcome_.findings.back().pass == "retarget")
        break;
      if (!is_wanted(proposals[end])) continue;
      Finding finding = Attempt(proposals[end]);
      (finding.applied ? outcome_.findings.emplace_back() : failed[end]) = std::move(finding);
    }
    std::vector<Finding> left;
    if (has_applied() && !is_last) return left;  // The next round finds them again.
    for (size_t i = 0; i < end; ++i) {
      if (!is_wanted(proposals[i])) left.push_back(Attempt(proposals[i]));
      if (failed.contains(i)) left.push_back(std::move(failed[i]));
    }
    return left;
  }

  Finding Attempt(const Proposal& proposal) {
    Finding finding = Describe(proposal);
    if (proposal.fix) Try(proposal, finding);
    return finding;
  }

  Finding Describe(const Proposal& proposal) const {
    const Source& source = tree_.source();
    Finding finding{.pass = proposal.rule->pass,
                    .rule = proposal.rule->name,
                    .level = proposal.level,
                    .message = proposal.message,
                    .advice = proposal.advice};
    Locate(finding, source, tree_.Anchor(proposal.node));
    for (const Remark& note : proposal.notes) {
      const Position at = note.position.line == 0 ? source.PositionOf(tree_.Anchor(note.node).begin)
                                                  : note.position;
      finding.notes.push_back({at, note.text, note.path});
    }
    return finding;
  }

  // In `f"{x=}"` the expression's text is part of the string.
  bool IsEchoed(NodeId id) {
    if (IsStatement(tree_[tree_.Parent(id)].kind)) return false;
    for (; scanned_ < tree_.size(); ++scanned_)
      has_echo_ |= tree_[static_cast<NodeId>(scanned_)].variant == Variant::kEchoed;
    for (; has_echo_ && !IsStatement(tree_[id].kind); id = tree_.Parent(id)) {
      if (tree_[id].variant == Variant::kEchoed) return true;
    }
    return false;
  }

  // Even a fix that will not be kept is made, to learn whether it can be and what it would cost.
  void Try(const Proposal& proposal, Finding& finding) {
    const Fix& fix = *proposal.fix;
    const auto note = [&](std::string text) {
      finding.notes.push_back({finding.begin, std::move(text)});
    };
    if (const std::optional<Release> oldest = options_.To(fix.package);
        oldest && *oldest < fix.needs) {
      note(TooNew(fix.package == "mindspore" ? "MindSpore" : fix.package, fix.needs, *oldest));
      finding.advice = Postponed(*oldest, finding.advice);
      outcome_.held_back[fix.package].Add({1, fix.needs});
      return;
    }

    if (!fix.is_local && within_[0] != tree_.root())
      return note(
          "the fix reaches beyond the network's functions, so only `irtool rewrite` makes it");
    if (!editor_.IsAttached(proposal.node))
      return;  // The next round sees what has taken its place.

    const bool echoed = IsEchoed(proposal.node);
    editor_.Open(proposal.node);
    Editor::Transaction transaction(editor_);
    try {
      fix.edit(editor_);
    } catch (const EditError& error) {
      return note(error.what());
    }
    const bool loses_comment = transaction.LosesComment();
    if (loses_comment) note("the fix would drop a comment");
    if (echoed) note("the f-string prints this code, so its text would change");
    finding.fix = loses_comment || echoed ? Safety::kUnsafe : fix.safety;
    if (finding.fix == Safety::kUnsafe && !options_.unsafe()) return;
    transaction.Commit();
    finding.applied = true;
    outcome_.needs.Add(fix.package, fix.needs);
  }

  Tree& tree_;
  Editor editor_;
  const std::string& path_;
  const Options& options_;
  Batch& batch_;
  std::vector<NodeId> within_;
  std::optional<Suppressions> suppressions_;
  Outcome outcome_;
  size_t scanned_ = 0;  // The nodes that `has_echo_` speaks for.
  bool has_echo_ = false;
};

// The rest of what is reported runs on the target, if perhaps slower or less exactly.
bool StillNeedsCuda(const Finding& finding) {
  return !finding.applied && finding.level == Level::kBreaks &&
         (finding.fix || finding.rule != "environment");
}

}  // namespace

MoveTrial TryMoving(const Source& source, const std::string& path, const Options& options,
                    const std::vector<NodeId>& within) {
  const auto tree = python::Parse(source);
  const Options moving = options.ForMovingOnly();
  Batch batch;
  Driver driver(*tree, path, moving, batch, within.empty() ? std::vector{tree->root()} : within);
  MoveTrial trial;
  for (const Finding& finding : driver.RunRounds().findings) {
    const Note place{finding.begin, finding.message, path};
    if (finding.applied && !trial.first_move) trial.first_move = place;
    if (StillNeedsCuda(finding) && !trial.obstacle) trial.obstacle = place;
  }
  return trial;
}

Outcome RunPasses(Tree& tree, const std::string& path, const Options& options,
                  const std::vector<NodeId>& within) {
  Batch batch;
  return Driver(tree, path, options, batch, within.empty() ? std::vector{tree.root()} : within)
      .Run();
}

Outcome RunPasses(Tree& tree, const std::string& path, const Options& options, Batch& batch) {
  batch.LimitMemory();
  batch.Use(options);
  try {
    Outcome outcome = Driver(tree, path, options, batch, {tree.root()}).Run();
    batch.silent.insert(outcome.silent.begin(), outcome.silent.end());
    return outcome;
  } catch (...) {
    batch = {};  // An analysis of an imported file may have stopped half way.
    throw;
  }
}

}  // namespace irtool
