#include "ir/analysis/solver.h"

#include <utility>

namespace irtool {

const Value& Solver::Ask(const Question& question) {
  auto& [key, entry] = *entries_.try_emplace(question).first;
  entry.question = &key;
  if (!entry.started) {
    unasked_.push_back(&entry);
  } else if (current_ != nullptr &&
             (entry.dependents.empty() || entry.dependents.back() != current_)) {
    entry.dependents.push_back(current_);
  }
  return entry.value;
}

void Solver::Drain() {
  while (true) {
    for (Entry* entry : std::exchange(unasked_, {})) {
      entry->queued = true;
      stack_.push_back(entry);
    }
    if (stack_.empty()) return;
    Entry& entry = *stack_.back();
    stack_.pop_back();
    if (entry.queued) Update(entry);
  }
}

void Solver::Update(Entry& entry) {
  entry.started = true;
  current_ = &entry;
  const Value result = evaluate_(*entry.question);
  current_ = nullptr;
  if (!unasked_.empty()) return stack_.push_back(&entry);

  entry.queued = false;
  const Value before = entry.value;
  if (entry.value.Join(result) == before) return;
  for (Entry* dependent : std::exchange(entry.dependents, {})) {
    if (!std::exchange(dependent->queued, true)) stack_.push_back(dependent);
  }
}

}  // namespace irtool
