// Answers questions that depend on each other, on demand, through cycles and to any depth.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory_resource>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/project/project.h"
#include "ir/values/use.h"
#include "ir/values/value.h"

namespace irtool {

struct Question {
  enum class About : uint8_t {
    kExpression,
    kTarget,           // What is assigned to the target, parameter or definition at `ref`.
    kDefinition,       // Definition `index` in the flow of the frame at `ref`.
    kVariable,         // All that is ever assigned to the variable that `ref` binds.
    kAdded,            // What is later put into the container that `ref` makes.
    kType,             // The values that the annotation at `ref` allows.
    kResult,           // What the function at `ref` returns.
    kMember,           // Attribute `name` of the class at `ref`; `index` is an Object::Role.
    kGlobal,           // What `name` is at the top of the module of `ref`.
    kPatch,            // What other code stores into that variable.
    kDemand,           // The Tensor that what `ref` binds must be; otherwise unknown.
    kUses,             // Of the expression or target at `ref`; `index` is a Sharing.
    kCalls,            // Of the function at `ref`.
    kInstances,        // The uses of all instances of the class at `ref`.
    kFamily,           // The classes that an instance of that class may be or derive from.
    kReflectiveReads,  // The code that may read their attributes by a computed name; with no
                       // node, the variables of the module.
    kReflectiveStores,
    kImporters,  // The imports and free names, in the program of `ref`, that `name` spells.
    kEffects,    // Of calling the function at `ref`.
  };
  About about;
  Ref ref;
  uint32_t index = 0;
  std::string_view name;  // In a tree, or a literal.

  bool operator==(const Question&) const = default;

  struct Hash {
    size_t operator()(const Question& question) const noexcept;
  };
};

// A question has a use for one of these.
struct Answer {
  Value value;
  Uses uses;  // Sorted.
  Effects effects = 0;
};

// Every answer starts empty and grows until nothing changes.
class Solver {
 public:
  using Evaluate = std::function<Answer(const Question&)>;

  // The source that `project` has to parse for a query counts among its steps.
  Solver(Evaluate evaluate, const Project& project)
      : evaluate_(std::move(evaluate)), project_(project) {
    entries_.reserve(256);
  }

  // The answer so far. Code that calls this is run again whenever the answer grows, and its result
  // is thrown away if there was no answer yet.
  const Answer& Ask(const Question& question);
  // For a conclusion from absence, such as "nothing calls this": whether the answers that the
  // running evaluation has used have stopped growing. If not, it is run again when they have.
  bool HasSettled();

  // Runs `query`, which may call Ask, until all that it asks about is final.
  template <typename Query>
  auto Settle(Query query) {
    steps_ = 0;
    bytes_before_ = project_.bytes_read();
    has_given_up_ = false;
    while (true) {
      auto result = query();
      if (unasked_.empty()) {
        if (IsSpent()) allowed_ = std::max(allowed_ / 8, kFewestSteps);
        return result;
      }
      Drain();
    }
  }

 private:
  struct Entry {
    const Question* question = nullptr;
    Answer answer;
    std::vector<Entry*> dependents;
    bool started = false;
    bool queued = false;
    bool is_overdue = false;  // It has waited once for the others to settle.
    bool is_final = false;    // It follows from final answers alone, so nothing need depend on it.
  };

  // Below this many, a question is answered where it is asked. Deeper ones wait on the stack.
  static constexpr int kMostNested = 48;
  // When a query has used up its steps, whatever is still open is unknown. The next then gets
  // fewer, since a project that is too tangled for one is so for most.
  static constexpr size_t kMostSteps = 400'000;
  static constexpr size_t kFewestSteps = 5'000;
  static constexpr size_t kBytesPerStep = 20;

  // Whether the running evaluations have used an answer that is missing, or is part of a cycle
  // that has yet to settle.
  bool MustWait() const { return !unasked_.empty() || stack_.size() > waiting_; }
  size_t Steps() const { return steps_ + (project_.bytes_read() - bytes_before_) / kBytesPerStep; }
  bool IsSpent() const { return has_given_up_ || Steps() > allowed_; }
  void Drain();
  void Enqueue(Entry& entry);
  void Update(Entry& entry);

  Evaluate evaluate_;
  const Project& project_;
  size_t bytes_before_ = 0;  // At the start of the query.
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Question, Entry, Question::Hash> entries_{&memory_};
  std::vector<Entry*> stack_;
  std::vector<Entry*> unasked_;  // What the current evaluation found unstarted.
  std::deque<Entry*> searches_;  // They are slow, so they wait until the others have grown.
  std::vector<Entry*> postponed_;
  size_t steps_ = 0;
  size_t allowed_ = kMostSteps;
  bool has_given_up_ = false;
  Entry* current_ = nullptr;
  bool current_is_final_ = false;  // So far.
  int nested_ = 0;
  size_t waiting_ = 0;  // The size of the stack when the outermost of them began.
};

}  // namespace irtool
