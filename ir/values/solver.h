// Answers questions that depend on each other, on demand, through cycles and to any depth.
#pragma once

#include <functional>
#include <memory_resource>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/values/value.h"

namespace irtool {

struct Question {
  enum class About : uint8_t {
    kExpression,
    kTarget,        // What is assigned to the target, parameter or definition at `ref`.
    kDefinition,    // Definition `index` in the flow of the frame at `ref`.
    kVariable,      // All that is ever assigned to the variable that `ref` binds.
    kStoredArrays,  // Any arrays that are put into the variable that `ref` binds, as items.
    kType,          // The values that the annotation at `ref` allows.
    kResult,        // What the function at `ref` returns.
    kMember,        // Attribute `name` of the class at `ref`; `index` is an Object::Role.
    kGlobal,        // What `name` is at the top of the module of `ref`.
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

// Every answer starts empty and grows until nothing changes.
class Solver {
 public:
  using Evaluate = std::function<Value(const Question&)>;

  explicit Solver(Evaluate evaluate) : evaluate_(std::move(evaluate)) { entries_.reserve(256); }

  // The answer so far. Code that calls this is run again whenever the answer grows, and its result
  // is thrown away if there was no answer yet.
  const Value& Ask(const Question& question);

  // Runs `query`, which may call Ask, until all that it asks about is final.
  template <typename Query>
  auto Settle(Query query) {
    while (true) {
      auto result = query();
      if (unasked_.empty()) return result;
      Drain();
    }
  }

 private:
  struct Entry {
    const Question* question = nullptr;
    Value value;
    std::vector<Entry*> dependents;
    bool started = false;
    bool queued = false;
    bool is_final = false;  // It follows from final answers alone, so nothing need depend on it.
  };

  // Below this many, a question is answered where it is asked. Deeper ones wait on the stack.
  static constexpr int kMostNested = 24;

  // Whether the running evaluations have used an answer that is missing, or is part of a cycle
  // that has yet to settle.
  bool MustWait() const { return !unasked_.empty() || stack_.size() > waiting_; }
  void Drain();
  void Update(Entry& entry);

  Evaluate evaluate_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Question, Entry, Question::Hash> entries_{&memory_};
  std::vector<Entry*> stack_;
  std::vector<Entry*> unasked_;  // What the current evaluation found unstarted.
  Entry* current_ = nullptr;
  bool current_is_final_ = false;  // So far.
  int nested_ = 0;
  size_t waiting_ = 0;  // The size of the stack when the outermost of them began.
};

}  // namespace irtool
