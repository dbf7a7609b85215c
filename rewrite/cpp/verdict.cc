#include "rewrite/cpp/verdict.h"

#include <algorithm>

namespace irtool::cpp {
namespace {

void Doubt(Proposal& proposal, std::string reason) {
  proposal.notes.insert(proposal.notes.begin(), std::move(reason));
  if (proposal.safety) proposal.safety = Safety::kUnsafe;
}

// Why Clang gives the name no type, or not always. Empty if it does.
std::string Obstacle(const Evidence& evidence, const File& file, size_t token,
                     const std::set<Use>& uses) {
  if (!file.is_compiled[token]) return "it is in a branch of `#if` that is not compiled here";
  if (uses.empty()) {
    return file.tokens[token].directive != kNoToken ? "no file that was read uses this macro"
                                                    : "a macro drops this argument";
  }
  if (std::ranges::count(uses, Owner::kUnknown, &Use::owner) > 0)
    return "the code that would give its type does not compile";
  if (std::ranges::all_of(uses, [](const Use& use) { return use.owner == Owner::kDependent; }))
    return "no file that was read instantiates this template";
  for (const Use& use : uses) {
    for (const std::string& generic : use.generics) {
      if (evidence.HasHiddenUse(generic))
        return "`" + generic.substr(generic.starts_with('=') ? 1 : 0) +
               "` is also used in code that is not compiled here, or has errors";
    }
  }
  return {};
}

Verdict JudgeByType(const Evidence& evidence, const File& file, Proposal& proposal) {
  const auto found = file.uses.find(proposal.first);
  const std::set<Use> uses = found != file.uses.end() ? found->second : std::set<Use>();
  const bool is_torch = std::ranges::count(uses, Owner::kTorch, &Use::owner) > 0;
  const auto other = std::ranges::find(uses, Owner::kOther, &Use::owner);
  if (other != uses.end()) {
    if (!is_torch) return Verdict::kLeftAlone;
    proposal.notes = {"it is also used with `" + other->type + "`, which the fix may break"};
    proposal.advice = "give Tensors a macro or an overload of their own, and run again";
    proposal.safety.reset();
    return Verdict::kUnresolved;
  }
  const std::string obstacle = Obstacle(evidence, file, proposal.first, uses);
  if (obstacle.empty()) return Verdict::kTorch;
  if (!is_torch && !file.is_near_torch && !proposal.is_distinctive) return Verdict::kLeftAlone;
  Doubt(proposal, "unresolved: " + obstacle);
  if (!is_torch) proposal.message = "if this is torch's: " + proposal.message;
  return Verdict::kUnresolved;
}

}  // namespace

Verdict Judge(const Evidence& evidence, const File& file, Proposal& proposal) {
  const size_t token = proposal.first;
  const bool is_guarded = IsUnderReleaseTest(file.tokens, token);
  if (is_guarded && !file.is_compiled[token]) return Verdict::kLeftAlone;
  if (!proposal.is_typed && (file.declared.contains(file.tokens.Text(token)) ||
                             (!file.is_near_torch && !proposal.is_distinctive)))
    return Verdict::kLeftAlone;
  const Verdict verdict =
      proposal.is_typed ? JudgeByType(evidence, file, proposal) : Verdict::kTorch;
  if (is_guarded) Doubt(proposal, "this branch of `#if` may be meant for an older torch");

  for (const Replacement& edit : proposal.edits) {
    const auto next =
        std::ranges::lower_bound(file.tokens.comments(), edit.span.begin, {}, &Span::begin);
    if (next != file.tokens.comments().end() && next->begin < edit.span.end)
      Doubt(proposal, "the fix would drop a comment");
  }
  return verdict;
}

}  // namespace irtool::cpp
