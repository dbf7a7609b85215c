#include "ir/interpreter/heap.h"

#include <utility>

namespace irtool::interpreter {

Heap::Timeless::Timeless(Heap& heap)
    : heap_(heap),
      trail_(std::exchange(heap.trail_, {})),
      keeps_trail_(std::exchange(heap.keeps_trail_, false)),
      first_(heap.size()) {}

Heap::Timeless::~Timeless() {
  for (size_t i = first_; keeps_trail_ && i < heap_.size(); ++i)
    heap_.blocks_[i / kObjectsInABlock][i % kObjectsInABlock].born = 0;
  heap_.trail_ = std::move(trail_);
  heap_.keeps_trail_ = keeps_trail_;
  heap_.Tick();
}

Name Heap::Intern(std::string_view text) {
  const Symbol known = symbols_.Find(text);
  if (known != Symbol::kNone || text.empty()) return &texts_[static_cast<size_t>(known)];
  symbols_.InternLasting(texts_.emplace_back(text));
  return &texts_.back();
}

Object* Heap::New(Type type, Object* cls) {
  if (size_++ % kObjectsInABlock == 0) blocks_.emplace_back().reserve(kObjectsInABlock);
  Object& object = blocks_.back().emplace_back();
  object.type = type;
  object.cls = cls;
  object.born = object.saved = time_;
  return &object;
}

Datum Heap::Unknown(Sorts sorts, Ref site) {
  Object* unknown = New(Type::kUnknown, nullptr);
  unknown->sorts = sorts;
  unknown->site = site;
  return unknown;
}

void Heap::Renew(Object* object) {
  object->contents = {};
  object->is_dead = false;
  object->born = object->saved = time_;
}

Mark Heap::MarkNow() {
  keeps_trail_ = true;
  return {trail_.size(), Tick()};
}

Snapshot Heap::Capture(Mark base) {
  Snapshot snapshot{base, time_};
  for (size_t i = base.position; i < trail_.size(); ++i) {
    Object* object = trail_[i].first;
    if (object->born < base.time && !object->is_dead)
      snapshot.changes.try_emplace(object, object->contents);
  }
  Tick();
  return snapshot;
}

void Heap::Rebase(Snapshot& snapshot, Mark base) {
  // An object's first entry after the snapshot's own base has it as it was then.
  for (size_t i = snapshot.base.position; i < trail_.size(); ++i) {
    const auto& [object, before] = trail_[i];
    if (object->born <= snapshot.time && object->born >= base.time && !object->is_dead)
      snapshot.changes.try_emplace(object, before);
  }
  if (base.position < snapshot.base.position) {
    std::unordered_map<Object*, const Contents*> then;
    for (size_t i = snapshot.base.position; i < trail_.size(); ++i)
      then.try_emplace(trail_[i].first, &trail_[i].second);
    for (size_t i = base.position; i < snapshot.base.position; ++i) {
      Object* object = trail_[i].first;
      if (object->born >= base.time || object->is_dead) continue;
      snapshot.changes.try_emplace(object,
                                   *then.try_emplace(object, &object->contents).first->second);
    }
  }
  snapshot.base = base;
}

void Heap::RollBack(Mark mark) {
  for (; trail_.size() > mark.position; trail_.pop_back()) {
    auto& [object, before] = trail_.back();
    if (object->born < mark.time) object->contents = std::move(before);
  }
  Tick();
}

void Heap::ForgetTrail() {
  trail_.clear();
  keeps_trail_ = false;
}

}  // namespace irtool::interpreter
