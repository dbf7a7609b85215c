// What Python's operators and the libraries' operations give, as functions of values.
#pragma once

#include <string_view>
#include <vector>

#include "ir/operators/operator.h"
#include "ir/values/value.h"

namespace irtool {

// The result of a binary operator or comparison.
Value Combine(const Value& left, Variant operation, const Value& right);

struct Operands {
  std::vector<Value> positional;  // A receiver comes first.
  std::vector<std::pair<std::string_view, Value>> keywords;
  bool is_unclear = false;    // Some are unpacked.
  bool has_settings = false;  // The layer was made with arguments.
};

// The result of an operation of the table.
Value Apply(const Operator& row, Framework framework, const Operands& operands);
// How many of the first operands decide the sorts of that result.
size_t DecidingOperands(const Operator& row);

Sorts TensorSortOf(Framework framework);
// The dtype that a name such as `torch.float32` is. Empty for any other name.
Value DtypeNamed(std::string_view dotted);
// The values that are instances of a library's class, for annotations and `isinstance`.
Value InstanceOf(std::string_view dotted);
// What a library's function gives that the table does not have.
Value UnlistedResult(std::string_view dotted);

}  // namespace irtool
