#include "ir/values/solver.h"

#include <utility>

namespace irtool {

size_t Question::Hash::operator()(const Question& question) const noexcept {
  size_t hash = question.name.empty() ? 0 : std::hash<std::string_view>()(question.name);
  for (const size_t part : {static_cast<size_t>(question.ref.node), size_t{question.index},
                            static_cast<size_t>(question.about)}) {
    hash = hash * 8191 + part;
  }
  return hash ^ std::hash<Module*>()(question.ref.module);
}

const Value& Solver::Ask(const Question& question) {
  auto& [key, entry] = *entries_.try_emplace(question).first;
  entry.question = &key;
  if (!entry.started && current_ != nullptr && nested_ < kMostNested && !MustWait()) {
    entry.queued = true;
    Update(entry);
  }
  if (entry.is_final) return entry.value;
  current_is_final_ = false;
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
    for (Entry* entry : unasked_) {
      entry->queued = true;
      stack_.push_back(entry);
    }
    unasked_.clear();
    if (stack_.empty()) return;
    Entry& entry = *stack_.back();
    stack_.pop_back();
    if (entry.queued) Update(entry);
  }
}

void Solver::Update(Entry& entry) {
  entry.started = true;
  Entry* const asker = std::exchange(current_, &entry);
  if (nested_++ == 0) waiting_ = stack_.size();
  const bool asker_is_final = std::exchange(current_is_final_, true);
  Value result = evaluate_(*entry.question);
  entry.is_final = std::exchange(current_is_final_, asker_is_final) && !MustWait();
  --nested_;
  current_ = asker;
  if (MustWait()) {
    stack_.insert(stack_.begin() + static_cast<ptrdiff_t>(waiting_), &entry);
    return;
  }

  entry.queued = false;
  if (entry.value.sorts != 0) result = std::move(Value(entry.value).Join(result));
  if (result == entry.value) return;
  entry.value = std::move(result);
  for (Entry* dependent : std::exchange(entry.dependents, {})) {
    if (!std::exchange(dependent->queued, true)) stack_.push_back(dependent);
  }
}

}  // namespace irtool
