// The interpreter's objects, with a trail of their changes, so that each arm of a branch can start
// from the same state.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>

#include "ir/interpreter/datum.h"
#include "ir/interpreter/facts.h"
#include "ir/tree/symbol.h"

namespace irtool::interpreter {

// A moment to come back to.
struct Mark {
  size_t position = 0;  // In the trail.
  uint32_t time = 0;
};

// The heap at some time, as its differences from the heap at a mark.
struct Snapshot {
  Mark base;
  uint32_t time = 0;
  std::unordered_map<Object*, Contents> changes;
};

class Heap {
 public:
  // What is made while this lives belongs to no branch, as what an import makes.
  class Timeless {
   public:
    explicit Timeless(Heap& heap);
    Timeless(const Timeless&) = delete;
    Timeless& operator=(const Timeless&) = delete;
    ~Timeless();

   private:
    Heap& heap_;
    std::vector<std::pair<Object*, Contents>> trail_;
    bool keeps_trail_;
    size_t first_;
  };

  Name Intern(std::string_view text);
  Object* New(Type type, Object* cls);
  Datum Unknown(Sorts sorts, Ref site);
  // Makes an object that nothing refers to as good as new.
  void Renew(Object* object);
  size_t size() const { return size_; }

  Contents& Write(Object* object) {
    if (keeps_trail_ && object->saved < time_) {
      trail_.emplace_back(object, object->contents);
      object->saved = time_;
    }
    return object->contents;
  }

  // Rises with each mark, so that it tells which objects are younger than one.
  uint32_t time() const { return time_; }
  uint32_t Tick() { return ++time_; }
  Mark MarkNow();
  Snapshot Capture(Mark base);
  // Makes a snapshot independent of all that the trail has after an earlier mark.
  void Rebase(Snapshot& snapshot, Mark base);
  // Objects that are younger than the mark stay as they are.
  void RollBack(Mark mark);
  // For when no mark is needed any more.
  void ForgetTrail();

  FactTable facts;
  size_t most_alternatives = 32;  // A wider choice becomes unknown.
  int64_t joining_steps = 0;      // For this question. Long lists take many.

 private:
  static constexpr size_t kObjectsInABlock = 256;  // A deque would allocate for every second one.
  std::vector<std::vector<Object>> blocks_;
  size_t size_ = 0;
  SymbolTable symbols_;
  std::deque<std::string> texts_{""};  // By symbol.
  std::vector<std::pair<Object*, Contents>> trail_;
  bool keeps_trail_ = false;
  uint32_t time_ = 1;
};

}  // namespace irtool::interpreter
