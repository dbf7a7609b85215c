// Tensors and sizes as the interpreter's data, and as the forms that the shape rules work on.
#pragma once

#include <string_view>

#include "ir/interpreter/machine.h"

namespace irtool::interpreter {

// Null unless it is a tensor or an array of which something is known.
inline const Facts* TensorFacts(Datum datum) {
  const Facts* facts = datum.Is(Type::kUnknown) ? datum->contents.facts : nullptr;
  return facts != nullptr && facts->of != Facts::Of::kNumber ? facts : nullptr;
}
inline bool IsParameter(Datum datum) {
  return datum.Is(Type::kUnknown) && datum->contents.is_parameter;
}
// Whether it is a number that is known only as an expression.
inline bool IsNamedSize(Datum datum) {
  return datum.Is(Type::kUnknown) && datum->contents.facts != nullptr && !TensorFacts(datum);
}
// It is a new unknown.
Datum NewTensor(Machine& m, Sorts sorts, const Facts* facts);

Dimension DimensionOf(Datum size);
Datum DatumOf(Machine& m, Dimension dimension);
Datum DatumOf(Machine& m, const Size& size);
// For two sizes of which one has a name. Absent if that tells nothing.
Datum CalculateSizes(Machine& m, Datum left, Variant sign, Datum right);

// "float32", for a framework's name of it, or for that text. Null for anything else.
Name DtypeOf(Machine& m, Datum dtype);

Datum FormOf(Machine& m, const Facts* facts);
// Null unless it is a form.
inline const Facts* FactsOfForm(Datum datum) {
  return datum.Is(Type::kInstance) ? datum->contents.facts : nullptr;
}

// The multiply-adds so far. They are on the heap, so the arms of a branch count apart.
Datum Cost(Machine& m);
void SetCost(Machine& m, Datum cost);
void AddCost(Machine& m, Datum cost);

}  // namespace irtool::interpreter
