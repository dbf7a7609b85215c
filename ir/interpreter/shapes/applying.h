// One run of a shape rule: from tensors to forms and back, and what to say if the rule refuses.
#pragma once

#include "ir/interpreter/machine.h"

namespace irtool::interpreter {

struct Application {
  Datum rule;
  const Operation& operation;
  Sorts sorts;  // Of the tensors that it gives, unless it gets one of a framework's.
};

// Absent if the rule does not tell. Equal arguments give the answer from before.
Datum Apply(Machine& m, const Application& application, const Arguments& arguments);
// The rule that `maker` gives for a primitive's settings, or absent.
Datum RuleFrom(Machine& m, Datum maker, const Arguments& settings);
// A short vector of known numbers as a tensor; anything else as it is.
Datum AsTensor(Machine& m, Datum datum);

}  // namespace irtool::interpreter
