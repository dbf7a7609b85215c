// The shapes and costs that the interpreter has worked out, as a graph holds them.
#pragma once

#include <optional>

#include "ir/interpreter/machine.h"
#include "ir/network/graph/graph.h"

namespace irtool::network {

TensorShape ShapeOf(interpreter::Datum tensor);
// Those of the tensors in a result, through its tuples, lists and dicts. Nothing if it is not known
// which there are.
std::optional<std::vector<TensorShape>> ShapesIn(interpreter::Datum result, int depth = 0);
// Empty if it is not known.
std::string CostText(interpreter::Datum cost);

// Counts apart the multiply-adds of what runs while it lives.
class Meter {
 public:
  explicit Meter(interpreter::Machine& m);
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter();

  // As for CostText.
  std::string Read();

 private:
  interpreter::Machine& m_;
  interpreter::Datum before_;  // Absent unless there is an input.
  size_t problems_;
};

}  // namespace irtool::network
