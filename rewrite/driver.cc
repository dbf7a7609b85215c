#include "rewrite/driver.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "rewrite/importer.h"
#include "rewrite/leftovers.h"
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
      if (call != kNoNode && !IsOwnAttribute(tree, id) && is_wanted(call) &&
          !IsLibraryModule(names, tree.First(id)))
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
  Driver(Tree& tree, std::string path, const Options& options, Batch& batch,
         std::vector<NodeId> within = {})
      : tree_(tree),
        editor_(tree),
        path_(std::move(path)),
        options_(options),
        batch_(batch),
        within_(within.empty() ? std::vector{tree.root()} : std::move(within)) {}

  // What comes before the rounds.
  void Prepare(bool knows_obstacle) {
    outcome_.obstacle = options_.obstacle();
    if (options_.MovesWhole() && !outcome_.obstacle && !knows_obstacle) {
      const auto copy = python::Parse(tree_.source());
      const Options moving = options_.ForMovingOnly();
      Batch batch;
      outcome_.obstacle =
          MoveTrial::Of(Driver(*copy, path_, moving, batch, within_).RunRounds(), path_).obstacle;
    }
    if (options_.substitution() != nullptr) declined_ = Substitute();
  }

  void Register(Project& project) { module_ = &project.Borrow(path_, tree_); }
  void RegisterAlone(Project& project, const Summary& summary) {
    module_ = &project.BorrowAlone(path_, tree_, summary);
  }

  // Shows the file to the rules, and keeps what they propose.
  void Look(Analysis& analysis) {
    batch_.Use(options_);
    if (!batch_.selection) batch_.selection = SelectionOf(options_);
    const Batch::Selection& selection = *batch_.selection;
    RuleContext context(*module_, analysis, options_, batch_);
    CheckMethodCalls(context, selection, [&](NodeId call) { return IsWithin(call); });
    for (const Pass* pass : selection.file_passes) pass->check_file(context);

    const auto is_active = [&](const Proposal& proposal) { return IsActive(proposal); };
    outcome_.unproven = static_cast<int>(std::ranges::count_if(context.unproven(), is_active));
    outcome_.held_back.clear();
    for (const auto& [place, package] : context.silent()) {
      if (is_active(place)) outcome_.silent.insert(package);
    }
    batch_.silent.insert(outcome_.silent.begin(), outcome_.silent.end());
    if (outcome_.findings.empty()) outcome_.datings = std::move(context.datings());
    proposals_ = std::move(context.proposals());
    std::erase_if(proposals_, std::not_fn(is_active));
    if (outcome_.obstacle) HoldMoves(*outcome_.obstacle);
    if (!outcome_.findings.empty()) {
      leftovers_ = Leftovers(context, imports_in_use_);
    } else if (within_[0] == tree_.root() && WantsToEdit()) {
      imports_in_use_ = ImportsInUse(*module_);
    }
  }

  bool has_proposals() const { return !proposals_.empty(); }
  bool WantsToEdit() const {
    return std::ranges::any_of(proposals_, [&](const Proposal& each) { return IsWanted(each); });
  }
  // Whether more evidence could give it a fix.
  bool LacksProof() const {
    return outcome_.unproven > 0 || std::ranges::any_of(proposals_, [](const Proposal& each) {
             return each.fix ? !each.fix->proof : !each.notes.empty();
           });
  }

  // Makes the fixes that are wanted, and says whether there were any. Outer calls come first, so a
  // fix never holds on to a node that an earlier one replaced.
  bool Edit() {
    // Other fixes wait until the code has moved, since some would rewrite the same CUDA calls.
    const auto moves = [](const Proposal& proposal) { return proposal.rule->pass == "retarget"; };
    if (!options_.target().empty()) std::ranges::stable_partition(proposals_, moves);
    const size_t applied = outcome_.findings.size();
    const auto has_applied = [&] { return outcome_.findings.size() > applied; };
    failed_.clear();
    for (const Proposal& proposal : proposals_) {
      if (!moves(proposal) && has_applied() && outcome_.findings.back().pass == "retarget") break;
      if (!IsWanted(proposal)) continue;
      Finding finding = Attempt(proposal);
      (finding.applied ? outcome_.findings : failed_).push_back(std::move(finding));
    }
    if (has_applied()) {  // The next round finds the others again.
      proposals_.clear();
      leftovers_.clear();
    }
    return has_applied();
  }

  Outcome Finish() {
    const bool is_edited = !outcome_.findings.empty();
    std::ranges::move(declined_, std::back_inserter(outcome_.findings));
    auto failed = failed_.begin();
    for (const Proposal& proposal : proposals_)
      outcome_.findings.push_back(IsWanted(proposal) ? std::move(*failed++) : Attempt(proposal));
    for (const auto& [framework, dating] : outcome_.datings) batch_.datings[framework].Add(dating);
    RemoveLeftovers(editor_, leftovers_);
    if (is_edited) outcome_.text = python::PrintVerified(tree_);
    std::ranges::stable_sort(outcome_.findings, {}, [](const Finding& finding) {
      return std::pair(finding.span.begin, finding.span.end);
    });
    return std::move(outcome_);
  }

  // Of the fixes that are allowed, only those are made.
  void Restrict(std::function<bool(const Rule&, Span)> is_chosen) {
    is_chosen_ = std::move(is_chosen);
  }

  Outcome RunRounds() {
    Project project;
    return RunRounds(project);
  }

  Outcome RunRounds(Project& project) {
    for (int round = 1; round <= kMaxRounds; ++round) {
      Register(project);
      Analysis analysis(project);
      Look(analysis);
      if (!Edit()) break;
    }
    return Finish();
  }

 private:
  bool IsWanted(const Proposal& proposal) const {
    return proposal.fix && (proposal.fix->safety() == Safety::kSafe || options_.unsafe()) &&
           IsChosen(proposal);
  }

  bool IsChosen(const Proposal& proposal) const {
    return !is_chosen_ || is_chosen_(*proposal.rule, tree_.Anchor(proposal.node));
  }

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

  void HoldMoves(const Note& obstacle) {
    for (Proposal& move : proposals_) {
      if (move.rule->pass != "retarget" || !move.fix || move.fix->safety() != Safety::kSafe)
        continue;
      move.Doubt({kNoNode, "the program would be half moved: " + obstacle.message,
                  obstacle.path == path_ ? "" : obstacle.path, obstacle.position});
      outcome_.stays = true;
    }
  }

  Finding Attempt(const Proposal& proposal) {
    Finding finding = Describe(proposal);
    if (proposal.fix) Try(proposal, finding);
    return finding;
  }

  Note NoteOf(const Remark& remark) const {
    return {remark.position.line == 0 ? tree_.source().PositionOf(tree_.Anchor(remark.node).begin)
                                      : remark.position,
            remark.text, remark.path};
  }

  Finding Describe(const Proposal& proposal) const {
    const Source& source = tree_.source();
    Finding finding{.pass = proposal.rule->pass,
                    .rule = proposal.rule->name,
                    .level = proposal.level,
                    .message = proposal.message,
                    .advice = proposal.advice};
    Locate(finding, source, tree_.Anchor(proposal.node));
    for (const Remark& note : proposal.notes) finding.notes.push_back(NoteOf(note));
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

    const bool is_chosen = IsChosen(proposal);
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
    finding.fix = loses_comment || echoed ? Safety::kUnsafe : fix.safety();
    if (finding.fix == Safety::kSafe && fix.proof->by != Proof::By::kRequest) {
      constexpr const char* kKinds[] = {"origin", "use", "spelling", "indifference"};
      finding.notes.push_back(NoteOf(fix.proof->reason));
      finding.notes.back().message.insert(
          0, std::string("proof by ") + kKinds[static_cast<int>(fix.proof->by)] + ": ");
    }
    if (!is_chosen || (finding.fix == Safety::kUnsafe && !options_.unsafe())) return;
    transaction.Commit();
    finding.applied = true;
    outcome_.needs.Add(fix.package, fix.needs);
  }

  Tree& tree_;
  Editor editor_;
  std::string path_;
  const Options& options_;
  Batch& batch_;
  std::vector<NodeId> within_;
  std::function<bool(const Rule&, Span)> is_chosen_;
  std::optional<Suppressions> suppressions_;
  Module* module_ = nullptr;
  Outcome outcome_;
  std::vector<Proposal> proposals_;     // Of the last round.
  std::vector<Finding> failed_;         // One for each of them that is wanted.
  std::vector<Finding> declined_;       // Matches of the user's pattern.
  std::vector<NodeId> imports_in_use_;  // Before the first fix.
  std::vector<NodeId> leftovers_;
  size_t scanned_ = 0;  // The nodes that `has_echo_` speaks for.
  bool has_echo_ = false;
};

// The rest of what is reported runs on the target, if perhaps slower or less exactly.
bool StillNeedsCuda(const Finding& finding) {
  return !finding.applied && finding.level == Level::kBreaks &&
         (finding.fix || finding.rule != "environment");
}

}  // namespace

MoveTrial MoveTrial::Of(const Outcome& outcome, const std::string& path) {
  MoveTrial trial;
  for (const Finding& finding : outcome.findings) {
    const Note place{finding.begin, finding.message, path};
    if (finding.applied && !trial.first_move) trial.first_move = place;
    if (StillNeedsCuda(finding) && !trial.obstacle) trial.obstacle = place;
  }
  return trial;
}

Outcome RunPasses(Tree& tree, const std::string& path, const Options& options,
                  const std::vector<NodeId>& within) {
  Batch batch;
  Driver driver(tree, RealPath(path), options, batch, within);
  driver.Prepare(/*knows_obstacle=*/false);
  return driver.RunRounds();
}

Outcome RunPassesIn(Project& project, Tree& tree, const std::string& path, const Options& options,
                    std::function<bool(const Rule&, Span)> is_chosen) {
  Batch batch;
  Driver driver(tree, path, options, batch);
  driver.Restrict(std::move(is_chosen));
  driver.Prepare(/*knows_obstacle=*/true);
  return driver.RunRounds(project);
}

std::optional<Outcome> RunPassesAlone(Tree& tree, const std::string& path, const Summary& summary,
                                      const Options& options, Batch& batch) {
  if (options.substitution() != nullptr || !options.target().empty()) return std::nullopt;
  Project project;
  Analysis analysis(project);
  Driver driver(tree, path, options, batch);
  driver.RegisterAlone(project, summary);
  try {
    driver.Look(analysis);
  } catch (const Project::NeedsOtherFiles&) {
    return std::nullopt;
  }
  if (driver.WantsToEdit() || (driver.has_proposals() && project.looked_around()))
    return std::nullopt;
  return driver.Finish();
}

void RunPassesTogether(std::span<Job> jobs, const Index& index, Batch& batch) {
  Project project(&index);
  std::optional<Analysis> analysis;
  std::deque<Driver> drivers;
  // One bad file never stops the others. Its analysis may have stopped half way.
  const auto each = [&](const std::vector<size_t>& places, const auto& step) {
    for (const size_t i : places) {
      try {
        if (!jobs[i].error) step(i);
      } catch (...) {
        jobs[i].error = std::current_exception();
        drivers[i].Register(project);
        analysis.emplace(project);
      }
    }
  };
  std::vector<size_t> all(jobs.size());
  std::iota(all.begin(), all.end(), 0);
  for (Job& job : jobs) drivers.emplace_back(*job.tree, job.path, *job.options, batch);
  each(all, [&](size_t i) { drivers[i].Prepare(/*knows_obstacle=*/!jobs[i].path.empty()); });

  std::vector<size_t> pending = all;
  for (int round = 1; round <= kMaxRounds && !pending.empty(); ++round) {
    analysis.reset();
    each(pending, [&](size_t i) { drivers[i].Register(project); });
    analysis.emplace(project);
    each(pending, [&](size_t i) { drivers[i].Look(*analysis); });
    std::vector<bool> is_edited(jobs.size());
    each(pending, [&](size_t i) { is_edited[i] = drivers[i].Edit(); });
    pending.clear();
    if (std::ranges::count(is_edited, true) == 0) break;
    std::ranges::copy_if(all, std::back_inserter(pending),
                         [&](size_t i) { return is_edited[i] || drivers[i].LacksProof(); });
  }
  each(all, [&](size_t i) { jobs[i].outcome = drivers[i].Finish(); });
}

}  // namespace irtool
