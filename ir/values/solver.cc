#include "ir/values/solver.h"

#include <algorithm>
#include <utility>

namespace irtool {
namespace {

Answer Anything(Ref ref) {
  return {{sort::kLost}, {{Use::How::kUnread, ref, kTooMuch}}, effect::kAny};
}

// Whether anything was new.
bool Grow(Answer& answer, Answer more) {
  const size_t uses = answer.uses.size();
  if (!more.uses.empty()) {
    more.uses.insert(more.uses.end(), answer.uses.begin(), answer.uses.end());
    std::sort(more.uses.begin(), more.uses.end());
    more.uses.erase(std::ranges::unique(more.uses).begin(), more.uses.end());
    answer.uses = std::move(more.uses);
  }
  if (answer.value.sorts != 0) more.value = std::move(Value(answer.value).Join(more.value));
  const bool grows = answer.uses.size() > uses || (more.effects & ~answer.effects) != 0 ||
                     (more.value.sorts != 0 && more.value != answer.value);
  if (more.value.sorts != 0) answer.value = std::move(more.value);
  answer.effects |= more.effects;
  return grows;
}

}  // namespace

size_t Question::Hash::operator()(const Question& question) const noexcept {
  size_t hash = question.name.empty() ? 0 : std::hash<std::string_view>()(question.name);
  for (const size_t part : {static_cast<size_t>(question.ref.node), size_t{question.index},
                            static_cast<size_t>(question.about)}) {
    hash = hash * 8191 + part;
  }
  return hash ^ std::hash<Module*>()(question.ref.module);
}

const Answer& Solver::Ask(const Question& question) {
  ++steps_;
  auto& [key, entry] = *entries_.try_emplace(question).first;
  entry.question = &key;
  if (!entry.started && current_ != nullptr && nested_ < kMostNested && !MustWait()) {
    entry.queued = true;
    Update(entry);
  }
  if (entry.is_final) return entry.answer;
  current_is_final_ = false;
  if (!entry.started) {
    unasked_.push_back(&entry);
  } else if (current_ != nullptr &&
             (entry.dependents.empty() || entry.dependents.back() != current_)) {
    entry.dependents.push_back(current_);
  }
  return entry.answer;
}

bool Solver::HasSettled() {
  if (current_ == nullptr || current_is_final_ || current_->is_overdue) return true;
  postponed_.push_back(current_);
  return false;
}

void Solver::Drain() {
  while (true) {
    for (Entry* entry : unasked_) {
      entry->queued = true;
      stack_.push_back(entry);
    }
    unasked_.clear();
    if (stack_.empty() && !searches_.empty()) {
      stack_.push_back(searches_.front());
      searches_.pop_front();
    }
    for (Entry* entry : stack_.empty() ? std::exchange(postponed_, {}) : std::vector<Entry*>()) {
      entry->is_overdue = entry->queued = true;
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
  Entry* const asker = std::exchange(current_, &entry);
  if (nested_++ == 0) waiting_ = stack_.size();
  const bool asker_is_final = std::exchange(current_is_final_, true);
  has_given_up_ = has_given_up_ || (project_.gives_up && project_.gives_up(Steps()));
  Answer result = !IsSpent() ? evaluate_(*entry.question) : Anything(entry.question->ref);
  entry.is_final = std::exchange(current_is_final_, asker_is_final) && !MustWait();
  --nested_;
  current_ = asker;
  if (MustWait()) {
    stack_.insert(stack_.begin() + static_cast<ptrdiff_t>(waiting_), &entry);
    return;
  }

  entry.queued = false;
  if (!Grow(entry.answer, std::move(result))) return;
  for (Entry* dependent : std::exchange(entry.dependents, {})) Enqueue(*dependent);
}

void Solver::Enqueue(Entry& entry) {
  if (entry.is_final || std::exchange(entry.queued, true)) return;
  entry.question->about >= Question::About::kUses ? searches_.push_back(&entry)
                                                  : stack_.push_back(&entry);
}

}  // namespace irtool
