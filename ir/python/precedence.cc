#include "ir/python/precedence.h"

namespace irtool::python {

using enum Precedence;

Precedence PrecedenceOf(Variant operation) {
  // clang-format off
  switch (operation) {
    case Variant::kOr: return kOr;
    case Variant::kAnd: return kAnd;
    case Variant::kNot: return kNot;
    case Variant::kBitOr: return kBitOr;
    case Variant::kBitXor: return kBitXor;
    case Variant::kBitAnd: return kBitAnd;
    case Variant::kLShift: case Variant::kRShift: return kShift;
    case Variant::kAdd: case Variant::kSub: return kSum;
    case Variant::kUAdd: case Variant::kUSub: case Variant::kInvert: return kUnary;
    case Variant::kPow: return kPower;
    default: return kProduct;
  }
  // clang-format on
}

Precedence PrecedenceOf(const Tree& tree, NodeId expression) {
  const Node& node = tree[expression];
  switch (node.kind) {
    case Kind::kTuple:
      return node.first != kNoNode && tree[node.first].origin.begin == node.origin.begin
                 ? kStatement
                 : kPrimary;
    case Kind::kYield:
    case Kind::kYieldFrom:
    case Kind::kNamedExpr:
      return kStatement;
    case Kind::kIfExp:
    case Kind::kLambda:
      return kConditional;
    case Kind::kBoolOp:
    case Kind::kBinOp:
    case Kind::kUnaryOp:
      return PrecedenceOf(node.variant);
    case Kind::kCompare:
      return kComparison;
    case Kind::kAwait:
      return kAwait;
    default:
      return kPrimary;
  }
}

Precedence PrecedenceRequiredAt(const Tree& tree, NodeId id) {
  const Node& parent = tree[tree.Parent(id)];
  const bool is_first = parent.first == id;
  switch (parent.kind) {
    case Kind::kGroup:
      return kStatement;
    case Kind::kAttribute:
    case Kind::kSubscript:
    case Kind::kCall:
      return is_first ? kPrimary : kConditional;
    case Kind::kAwait:
      return kPrimary;
    case Kind::kBinOp:
      if (parent.variant == Variant::kPow) return is_first ? kAwait : kUnary;
      return is_first ? PrecedenceOf(parent.variant) : Tighter(PrecedenceOf(parent.variant));
    case Kind::kBoolOp:
      return Tighter(PrecedenceOf(parent.variant));
    case Kind::kUnaryOp:
      return PrecedenceOf(parent.variant);
    case Kind::kCompare:
    case Kind::kStarred:
    case Kind::kDict:
      return kBitOr;
    case Kind::kIfExp:
      return tree[id].field == Field::kElse ? kConditional : kOr;
    case Kind::kComprehension:
    case Kind::kInterpolation:
      return kOr;
    default:
      return kConditional;
  }
}

}  // namespace irtool::python
