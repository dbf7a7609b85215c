#include "ir/python/precedence.h"

namespace irtool::python {
namespace {

bool IsBareTuple(const Tree& tree, NodeId tuple) {
  const NodeId first = tree.First(tuple);
  if (first == kNoNode) return false;
  const Layout* layout = tree.LayoutOf(tuple);
  if (layout != nullptr && layout->open) return tree.LayoutOf(first)->gap.empty();
  return tree[first].origin.begin == tree[tuple].origin.begin;
}

}  // namespace

Precedence PrecedenceOf(Variant operation) {
  // clang-format off
  switch (operation) {
    case Variant::kOr: return Precedence::kOr;
    case Variant::kAnd: return Precedence::kAnd;
    case Variant::kNot: return Precedence::kNot;
    case Variant::kBitOr: return Precedence::kBitOr;
    case Variant::kBitXor: return Precedence::kBitXor;
    case Variant::kBitAnd: return Precedence::kBitAnd;
    case Variant::kLShift: case Variant::kRShift: return Precedence::kShift;
    case Variant::kAdd: case Variant::kSub: return Precedence::kSum;
    case Variant::kUAdd: case Variant::kUSub: case Variant::kInvert: return Precedence::kUnary;
    case Variant::kPow: return Precedence::kPower;
    default: return Precedence::kProduct;
  }
  // clang-format on
}

Precedence PrecedenceOf(const Tree& tree, NodeId expression) {
  const Node& node = tree[expression];
  switch (node.kind) {
    case Kind::kTuple:
      return IsBareTuple(tree, expression) ? Precedence::kStatement : Precedence::kPrimary;
    case Kind::kYield:
    case Kind::kYieldFrom:
    case Kind::kNamedExpr:
      return Precedence::kStatement;
    case Kind::kIfExp:
    case Kind::kLambda:
      return Precedence::kConditional;
    case Kind::kBoolOp:
    case Kind::kBinOp:
    case Kind::kUnaryOp:
      return PrecedenceOf(node.variant);
    case Kind::kCompare:
      return Precedence::kComparison;
    case Kind::kAwait:
      return Precedence::kAwait;
    case Kind::kConstant:  // `1.real` is no attribute.
      return node.variant == Variant::kInt ? Precedence::kAwait : Precedence::kPrimary;
    default:
      return Precedence::kPrimary;
  }
}

Precedence PrecedenceRequiredAt(const Tree& tree, NodeId id) {
  const Node& parent = tree[tree.Parent(id)];
  const bool is_first = parent.first == id;
  switch (parent.kind) {
    case Kind::kGroup:
      return Precedence::kStatement;
    case Kind::kAttribute:
    case Kind::kSubscript:
    case Kind::kCall:
      return is_first ? Precedence::kPrimary : Precedence::kConditional;
    case Kind::kAwait:
      return Precedence::kPrimary;
    case Kind::kBinOp:
      if (parent.variant == Variant::kPow)
        return is_first ? Precedence::kAwait : Precedence::kUnary;
      return is_first ? PrecedenceOf(parent.variant) : Tighter(PrecedenceOf(parent.variant));
    case Kind::kBoolOp:
      return Tighter(PrecedenceOf(parent.variant));
    case Kind::kUnaryOp:
      return PrecedenceOf(parent.variant);
    case Kind::kCompare:
    case Kind::kStarred:
    case Kind::kDict:
      return Precedence::kBitOr;
    case Kind::kIfExp:
      return tree[id].field == Field::kElse ? Precedence::kConditional : Precedence::kOr;
    case Kind::kComprehension:
    case Kind::kInterpolation:
      return Precedence::kOr;
    default:
      return Precedence::kConditional;
  }
}

}  // namespace irtool::python
