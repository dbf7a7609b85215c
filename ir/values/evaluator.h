// What the functions that work out answers share. Rules use values.h instead.
#pragma once

#include <map>
#include <string_view>

#include "ir/project/project.h"
#include "ir/values/solver.h"
#include "ir/values/stars.h"

namespace irtool {

// Hands each of the solver's questions to its function in `evaluate`. Those read other answers
// through Ask, so none recurses into the input.
class Evaluator {
 public:
  using About = Question::About;

  enum class Depth : uint8_t {
    kSorts,  // An operator's operands are seldom needed for these, and are then not followed.
    kTypes,
    kNearby,  // Sorts, with imports followed and no other file searched. It proves nothing.
    kGlance,  // Types, as far as they show without callers and other files. It proves nothing.
  };

  Evaluator(Project& project, Depth depth)
      : project_(project),
        finds_types_(depth == Depth::kTypes || depth == Depth::kGlance),
        is_nearby_(depth == Depth::kNearby),
        is_glance_(depth == Depth::kGlance),
        solver_([this](const Question& question) { return AnswerTo(question); }, project) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  Solver& solver() { return solver_; }
  const Value& Ask(About about, Ref ref, uint32_t index = 0, std::string_view name = {}) {
    return solver_.Ask({about, ref, index, name}).value;
  }
  const Uses& AskUses(About about, Ref ref, uint32_t index = 0, std::string_view name = {}) {
    return solver_.Ask({about, ref, index, name}).uses;
  }
  const Value& Of(Ref expression) { return Ask(About::kExpression, expression); }
  const Uses& UsesOf(Ref ref, Sharing sharing) {
    return AskUses(About::kUses, ref, static_cast<uint32_t>(sharing));
  }

  Project& project() { return project_; }
  bool finds_types() const { return finds_types_; }
  bool is_glance() const { return is_glance_; }
  std::map<Module*, evaluate::Stars>& stars() { return stars_; }

  // The project's searches, as far as the depth allows them.
  const Project::Search& nothing() const { return nothing_; }
  const Project::Search& Find(Module& from, Mention mention, std::string_view name) {
    if (is_nearby_) return alone_.try_emplace(&from, Project::Search{{&from}}).first->second;
    return is_glance_ ? nothing_ : project_.Find(from, mention, name);
  }
  const Project::Search& FindDoubts(Module& from, Mention mention, std::string_view name) {
    return is_glance_ || is_nearby_ ? Find(from, mention, name)
                                    : project_.FindDoubts(from, mention, name);
  }
  bool HasMethod(Module& from, std::string_view name) {
    return !is_glance_ && project_.HasMethod(from, name);
  }
  // Like FindDoubts, where it does not matter which file has it.
  bool IsInDoubt(Module& from, Mention mention, std::string_view name) {
    return !is_glance_ && project_.IsInDoubt(from, mention, name);
  }
  std::string_view Intern(std::string_view text) { return names_.Text(names_.Intern(text)); }

 private:
  Answer AnswerTo(const Question& question);

  Project& project_;
  bool finds_types_;
  bool is_nearby_;
  bool is_glance_;
  Project::Search nothing_;
  std::map<Module*, Project::Search> alone_;
  SymbolTable names_;
  std::map<Module*, evaluate::Stars> stars_;
  Solver solver_;
};

namespace evaluate {
using About = Question::About;
}  // namespace evaluate

}  // namespace irtool
