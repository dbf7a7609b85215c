// How tightly expressions bind: the parser reads by it, and edits add parentheses by it.
#pragma once

#include <cstdint>

#include "ir/tree/tree.h"

namespace irtool::python {

enum class Precedence : uint8_t {
  kStatement,  // A bare tuple, `yield` or `:=`.
  kConditional,
  kOr,
  kAnd,
  kNot,
  kComparison,
  kBitOr,
  kBitXor,
  kBitAnd,
  kShift,
  kSum,
  kProduct,
  kUnary,
  kPower,
  kAwait,
  kPrimary,
};

constexpr Precedence Tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

// For the variant of a BoolOp, BinOp or UnaryOp.
Precedence PrecedenceOf(Variant operation);
Precedence PrecedenceOf(const Tree& tree, NodeId expression);
// The weakest expression that can stand in the place of `id` without parentheses.
Precedence PrecedenceRequiredAt(const Tree& tree, NodeId id);

}  // namespace irtool::python
