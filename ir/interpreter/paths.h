// Taking both ways where a test is not settled, and joining them again.
#pragma once

#include <functional>

#include "ir/interpreter/machine.h"

namespace irtool::interpreter {

template <typename Run>
Outcome Guarded(const Run& run) {
  try {
    return run();
  } catch (const Raised& raised) {
    return {Exit::kRaise, raised.exception};
  }
}
// Throws if the outcome is an exception.
Datum ValueOf(const Outcome& outcome);

struct Arm {
  Ref clause;  // As for Observer::BeginArm.
  std::function<Outcome()> run;
};
// Runs each arm from the same state. Those that end in the mildest way are joined, and give the
// outcome; the others wait.
Outcome Fork(Machine& m, Ref place, Datum test, const std::vector<Arm>& arms);
// What `run` gives for any of the values that a choice may be.
Datum ForEachAlternative(Machine& m, Datum choice, const std::function<Datum(Datum)>& run,
                         Ref place = {});

// Here end the ways with that exit that have waited since `first`. They join `current`.
Outcome Rejoin(Machine& m, size_t first, Exit exit, Outcome current);
// Runs `step` on `current` and on each way since `first`, as a `finally` does.
Outcome ForEachWay(Machine& m, size_t first, Outcome current,
                   const std::function<Outcome(Outcome)>& step);
// Notes that the code may also leave here.
void Wait(Machine& m, Outcome outcome);

// Runs `pass` any number of times, none included.
void Repeat(Machine& m, Datum item, const std::function<Outcome()>& pass);

// What `run` gives, and absent wherever it raises the built-in exception `name`.
Datum Catching(Machine& m, std::string_view name, const std::function<Datum()>& run);
// Code that is not followed has run, and a `try` around it may expect it to fail.
void MayRaise(Machine& m, Datum subject, bool is_lost);
// Whether an exception here would end the program on every path.
bool IsFatal(const Machine& m);

// Whether every path that has not raised comes here.
bool IsReachedSurely(const Machine& m);
// Code that is not followed gets the value, and may change it and what it holds.
void Escape(Machine& m, Datum datum);
// The result of a call that is not followed.
Datum Lose(Machine& m, const Data& arguments);
void NoteProblem(Machine& m, Ref site, std::string reason);
void NoteProblem(Machine& m, Problem problem);

// While this lives, code runs on a budget of its own, and leaves no problem behind.
class Question {
 public:
  explicit Question(Machine& m)
      : site_(m.site, {}),
        running_(m.running, nullptr),
        problems_(m.problems, {}),
        last_step_(m.last_step, m.last_step),
        most_objects_(m.most_objects, m.most_objects) {
    m.Refuel();
  }

 private:
  Scoped<Ref> site_;
  Scoped<Frame*> running_;
  Scoped<std::vector<Problem>> problems_;
  Scoped<int64_t> last_step_;
  Scoped<size_t> most_objects_;
};

// What runs while this lives is undone afterwards. What it made stays valid.
class Trial {
 public:
  explicit Trial(Machine& m);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

 private:
  Machine& m_;
  Paths outer_;
  Mark mark_;
};

}  // namespace irtool::interpreter
