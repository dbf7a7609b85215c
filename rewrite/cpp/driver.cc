#include "rewrite/cpp/driver.h"

#include <algorithm>
#include <filesystem>

#include "rewrite/cpp/verdict.h"
#include "rewrite/passes/passes.h"
#include "rewrite/suppressions.h"

namespace irtool::cpp {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxRevisits = 4;

const Rule& RuleOf(const Proposal& proposal) {
  return *std::ranges::find_if(AllRules(), [&](const Rule& rule) {
    return (rule.cpp || rule.pass == "retarget") && rule.name == proposal.rule;
  });
}

std::vector<Proposal> Candidates(const File& file, std::string_view target) {
  std::vector<Proposal> found;
  auto include = file.tokens.includes().begin();
  for (size_t token = 0; token < file.tokens.size(); ++token) {
    std::optional<Proposal> proposal;
    if (include != file.tokens.includes().end() && include->hash == token) {
      proposal = ProposeForInclude(file, *include++);
    } else if (file.tokens.IsName(token) && file.tokens.IsCode(token)) {
      proposal = ProposeForMethod(file, token);
      if (!proposal) proposal = ProposeForName(file, token);
    }
    if (!proposal && !target.empty()) proposal = ProposeForTarget(file, token, target);
    if (proposal) found.push_back(std::move(*proposal));
  }
  return found;
}

// What the evidence so far says of one file.
class Review {
 public:
  Review(const Evidence& evidence, const File& file, const Options& options, bool may_edit)
      : file_(file), options_(options) {
    const Suppressions suppressions(file.source, file.tokens.comments());
    for (Proposal& proposal : Candidates(file, options.target())) {
      const Rule& rule = RuleOf(proposal);
      if (!options.Enables(rule) || suppressions.Silence(rule, SpanOf(proposal))) continue;
      if (rule.cpp && Judge(evidence, file, proposal) == Verdict::kLeftAlone) {
        ++outcome.left_alone;
        continue;
      }
      is_unsettled |= proposal.is_typed && !MayApply(proposal);
      if (proposal.level > options.level()) continue;
      HoldBack(proposal, may_edit);
      proposals_.emplace(proposal.first, std::move(proposal));
    }
    std::vector<Proposal> applied;
    for (auto& [token, proposal] : proposals_) {
      TieToTwin(proposal);
      outcome.findings.push_back(Describe(proposal));
      if (!MayApply(proposal)) continue;
      outcome.needs.Add("torch", proposal.needs);
      edits.insert(edits.end(), proposal.edits.begin(), proposal.edits.end());
      applied.push_back(proposal);
    }
    std::ranges::copy(MissingIncludes(file, applied), std::back_inserter(edits));
    std::ranges::stable_sort(edits, {}, [](const Replacement& edit) {
      return std::pair(edit.span.begin, edit.span.end);
    });
    ListMissingIncludes();
  }

  Outcome outcome;
  std::vector<Replacement> edits;
  bool is_unsettled = false;  // Better types might lead to another fix.

 private:
  Span SpanOf(const Proposal& proposal) const {
    return {file_.tokens[proposal.first].span.begin, file_.tokens[proposal.last].span.end};
  }

  bool MayApply(const Proposal& proposal) const {
    return !proposal.edits.empty() && proposal.safety &&
           (proposal.safety == Safety::kSafe || options_.unsafe());
  }

  void HoldBack(Proposal& proposal, bool may_edit) {
    if (proposal.edits.empty() || !proposal.safety) return;
    const std::optional<Release> oldest = options_.To("torch");
    if (!may_edit) {
      proposal.advice = "name this header too, or give its folder with --cpp";
    } else if (oldest && *oldest < proposal.needs) {
      proposal.notes.push_back(TooNew("torch", proposal.needs, *oldest));
      proposal.advice = Postponed(*oldest, proposal.advice);
      outcome.held_back["torch"].Add({1, proposal.needs});
    } else {
      return;
    }
    proposal.safety.reset();
  }

  // The two halves of one fix are made together or not at all.
  void TieToTwin(Proposal& proposal) const {
    if (proposal.twin == kNoToken) return;
    const auto twin = proposals_.find(proposal.twin);
    const bool is_whole = twin != proposals_.end() && twin->second.twin == proposal.first;
    if (!is_whole || !twin->second.safety) {
      proposal.safety.reset();
    } else if (proposal.safety && twin->second.safety == Safety::kUnsafe) {
      proposal.safety = Safety::kUnsafe;
    }
  }

  Finding Describe(const Proposal& proposal) const {
    const Rule& rule = RuleOf(proposal);
    Finding finding{.pass = rule.pass,
                    .rule = rule.name,
                    .level = proposal.level,
                    .message = proposal.message,
                    .fix = proposal.edits.empty() ? std::nullopt : proposal.safety,
                    .applied = MayApply(proposal),
                    .advice = proposal.advice};
    Locate(finding, file_.source, SpanOf(proposal));
    for (const std::string& note : proposal.notes) finding.notes.push_back({finding.begin, note});
    return finding;
  }

  void ListMissingIncludes() {
    for (const Include& include : file_.tokens.includes()) {
      if (!file_.missing.contains(include.hash) || proposals_.contains(include.hash + 2)) continue;
      outcome.remarks.push_back(
          {file_.source.PositionOf(file_.tokens[include.hash + 2].span.begin),
           "went on without `" + std::string(include.path) + "`, which was not found"});
    }
  }

  const File& file_;
  const Options& options_;
  std::map<size_t, Proposal> proposals_;
};

File& OpenInput(Evidence& evidence, const std::string& path) {
  std::error_code error;
  const std::string real = fs::canonical(path, error);
  if (error) throw InputError("cannot read: " + error.message());
  if (IsForeign(real)) throw InputError("torch's and the system's headers are never edited");
  return evidence.FileAt(real);
}

// Edits until no better types are to be had.
void Settle(Evidence& evidence, const std::map<File*, Result*>& inputs, const Options& options) {
  for (int round = 0;; ++round) {
    std::set<const File*> unsettled;
    for (const auto& [file, result] : inputs) {
      if (result->report.error) continue;
      Review review(evidence, *file, options, /*may_edit=*/true);
      file->edits = std::move(review.edits);
      result->report.outcome = std::move(review.outcome);
      if (review.is_unsettled) unsettled.insert(file);
    }
    if (round == kMaxRevisits || !evidence.Revisit(unsettled)) return;
  }
}

std::vector<Result> OtherHeaders(const Evidence& evidence, const std::map<File*, Result*>& inputs,
                                 const Options& options) {
  std::map<std::string, const File*> headers;
  for (const Evidence::Parse& parse : evidence.parses()) {
    for (const auto& [file, uses] : parse.uses) {
      if (inputs.contains(parse.main) && !inputs.contains(file)) headers[file->path] = file;
    }
  }
  std::vector<Result> results;
  for (const auto& [path, file] : headers) {
    Outcome outcome = Review(evidence, *file, options, /*may_edit=*/false).outcome;
    if (!outcome.findings.empty() || !outcome.remarks.empty())
      results.push_back({{fs::proximate(path), std::move(outcome)}});
  }
  return results;
}

}  // namespace

std::vector<Result> RunPasses(const std::vector<std::string>& paths, const Settings& settings,
                              const Options& options) {
  const Helper helper(settings.python, settings.database);
  Evidence evidence(helper, TypedNames(), settings.jobs);
  std::vector<Result> results(paths.size());
  std::map<File*, Result*> inputs;
  std::vector<File*> in_order;
  for (size_t i = 0; i < paths.size(); ++i) {
    results[i].report.path = paths[i];
    try {
      in_order.push_back(&OpenInput(evidence, paths[i]));
      inputs[in_order.back()] = &results[i];
    } catch (const InputError& error) {
      results[i].report.error = error;
    }
  }
  if (std::ranges::any_of(AllRules(),
                          [&](const Rule& rule) { return rule.cpp && options.Enables(rule); }))
    evidence.Gather(in_order);
  for (const Evidence::Parse& parse : evidence.parses()) {
    if (parse.failure && !parse.is_witness) inputs.at(parse.main)->report.error = parse.failure;
  }
  Settle(evidence, inputs, options);
  for (const auto& [file, result] : inputs) {
    result->report.changed = !file->edits.empty();
    result->before = file->source.Bytes();
    result->after = file->source.Encode(file->Draft());
  }
  std::ranges::move(OtherHeaders(evidence, inputs, options), std::back_inserter(results));
  return results;
}

}  // namespace irtool::cpp
