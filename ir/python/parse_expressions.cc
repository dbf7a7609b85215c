// Operators, tuples without parentheses, and assignment targets.
#include "ir/python/grammar.h"

namespace irtool::python {

using enum TokenKind;

Variant Grammar::BinaryOperator(TokenKind kind) {
  // clang-format off
  switch (kind) {
    case kPlus: return Variant::kAdd;
    case kMinus: return Variant::kSub;
    case kStar: return Variant::kMult;
    case kAt: return Variant::kMatMult;
    case kSlash: return Variant::kDiv;
    case kDoubleSlash: return Variant::kFloorDiv;
    case kPercent: return Variant::kMod;
    case kDoubleStar: return Variant::kPow;
    case kLeftShift: return Variant::kLShift;
    case kRightShift: return Variant::kRShift;
    case kBar: return Variant::kBitOr;
    case kCaret: return Variant::kBitXor;
    case kAmpersand: return Variant::kBitAnd;
    case kAnd: return Variant::kAnd;
    case kOr: return Variant::kOr;
    default: return Variant::kPlain;
  }
  // clang-format on
}

Variant Grammar::AcceptComparison() {
  Variant comparison = Variant::kPlain;
  // clang-format off
  switch (token_->kind) {
    case kEqualEqual: comparison = Variant::kEq; break;
    case kNotEqual: comparison = Variant::kNotEq; break;
    case kLess: comparison = Variant::kLt; break;
    case kLessEqual: comparison = Variant::kLtE; break;
    case kGreater: comparison = Variant::kGt; break;
    case kGreaterEqual: comparison = Variant::kGtE; break;
    case kIn: comparison = Variant::kIn; break;
    case kIs: Advance(); return Accept(kNot) ? Variant::kIsNot : Variant::kIs;
    case kNot: Advance(); Expect(kIn, "`in`"); return Variant::kNotIn;
    default: return comparison;
  }
  // clang-format on
  Advance();
  return comparison;
}

bool Grammar::AtExpression() const {
  // clang-format off
  switch (token_->kind) {
    case kName: case kInt: case kFloat: case kComplex: case kString: case kBytes:
    case kFStringStart: case kTStringStart: case kTrue: case kFalse: case kNone: case kEllipsis:
    case kLeftParen: case kLeftBracket: case kLeftBrace:
    case kPlus: case kMinus: case kTilde: case kStar: case kNot: case kLambda: case kAwait:
      return true;
    default:
      return false;
  }
  // clang-format on
}

[[gnu::noinline]] NodeId Grammar::TupleAfter(NodeId first, Rule item) {
  const NodeId tuple = Extend(first, Kind::kTuple);
  while (Accept(kComma) && AtExpression()) Append(tuple, (this->*item)());
  return Finish(tuple);
}

NodeId Grammar::StarNamedExpression() {
  return At(kStar) ? Prefixed(Kind::kStarred, Precedence::kBitOr) : NamedExpression();
}

[[gnu::noinline]] NodeId Grammar::Walrus() {
  const NodeId node = Extend(Name(Variant::kStore), Kind::kNamedExpr, Field::kTarget);
  Advance();
  Append(node, Expression(), Field::kValue);
  return Finish(node);
}

// Most expressions start with a name or a literal, and have no operator.
NodeId Grammar::Expression() {
  const Nesting nesting(*this);
  if (At(kLambda)) return Lambda();
  NodeId operand =
      At(kName) ? Name() : (StartsLiteral(token_->kind) ? Atom() : Operand(Precedence::kOr));
  if (StartsTrailer(token_->kind)) operand = Trailers(operand);
  return EndsExpression(token_->kind) ? operand : ExpressionAfter(operand);
}

[[gnu::noinline]] NodeId Grammar::ExpressionAfter(NodeId operand) {
  const NodeId value = OperatorsAfter(operand, Precedence::kOr);
  if (!Accept(kIf)) return value;
  const NodeId node = Extend(value, Kind::kIfExp, Field::kValue);
  Append(node, Operators(Precedence::kOr), Field::kTest);
  Expect(kElse, "`else`");
  Append(node, Expression(), Field::kElse);
  return Finish(node);
}

NodeId Grammar::Lambda() {
  const NodeId node = Take(Kind::kLambda);
  Parameters(node, kColon);
  Expect(kColon, "`:`");
  Append(node, Expression(), Field::kBody);
  return Finish(node);
}

NodeId Grammar::Yield() {
  const NodeId node = Take(Kind::kYield);
  if (Accept(kFrom)) {
    builder_.SetKind(node, Kind::kYieldFrom);
    Append(node, Expression(), Field::kValue);
  } else if (AtExpression()) {
    Append(node, BareTuple(&Grammar::StarExpression), Field::kValue);
  }
  return Finish(node);
}

// An expression whose operators all bind at least as tightly as `weakest`.
NodeId Grammar::Operators(Precedence weakest) { return OperatorsAfter(Operand(weakest), weakest); }

NodeId Grammar::OperatorsAfter(NodeId left, Precedence weakest) {
  while (true) {
    const TokenKind token = token_->kind;
    const Variant operation = BinaryOperator(token);
    if (operation == Variant::kPlain) {
      const Variant comparison =
          weakest <= Precedence::kComparison ? AcceptComparison() : Variant::kPlain;
      if (comparison == Variant::kPlain) return left;
      left = Extend(left, Kind::kCompare, Field::kNone, comparison);
      do {
        Append(left, Operators(Precedence::kBitOr));
      } while (AcceptComparison() != Variant::kPlain);
    } else if (const Precedence precedence = PrecedenceOf(operation); precedence < weakest) {
      return left;
    } else if (precedence <= Precedence::kAnd) {
      left = Extend(left, Kind::kBoolOp, Field::kNone, operation);
      while (Accept(token)) Append(left, Operators(Tighter(precedence)));
    } else {
      const Nesting nesting(*this);
      left = Extend(left, Kind::kBinOp, Field::kNone, operation);
      Advance();
      Append(left, Operators(token == kDoubleStar ? Precedence::kUnary : Tighter(precedence)));
    }
    Finish(left);
  }
}

NodeId Grammar::Operand(Precedence weakest) {
  switch (token_->kind) {
    case kNot:
      if (weakest > Precedence::kNot) FailExpecting("an operand");
      return Prefixed(Kind::kUnaryOp, Precedence::kNot, Variant::kNot);
    case kPlus:
      return Prefixed(Kind::kUnaryOp, Precedence::kUnary, Variant::kUAdd);
    case kMinus:
      return Prefixed(Kind::kUnaryOp, Precedence::kUnary, Variant::kUSub);
    case kTilde:
      return Prefixed(Kind::kUnaryOp, Precedence::kUnary, Variant::kInvert);
    case kAwait:
      return Prefixed(Kind::kAwait, Precedence::kPrimary);
    default:
      return Primary();
  }
}

NodeId Grammar::Prefixed(Kind kind, Precedence operand, Variant variant) {
  const Nesting nesting(*this);
  const NodeId node = Take(kind, variant);
  if (operand == Precedence::kPrimary) {
    Append(node, Primary(), Field::kValue);
  } else {
    Append(node, operand == Precedence::kConditional ? Expression() : Operators(operand),
           Field::kValue);
  }
  return Finish(node);
}

NodeId Grammar::Target() {
  const NodeId target = At(kStar) ? Prefixed(Kind::kStarred, Precedence::kPrimary) : Primary();
  MarkTarget(target, Variant::kStore);
  return target;
}

// Targets are parsed as expressions; this checks that one can be assigned or deleted.
void Grammar::MarkTarget(NodeId target, Variant use) {
  switch (tree_[target].kind) {
    case Kind::kName:
    case Kind::kAttribute:
    case Kind::kSubscript:
      builder_.SetVariant(target, use);
      return;
    case Kind::kStarred:
      if (use == Variant::kDel) break;
      [[fallthrough]];
    case Kind::kGroup:
    case Kind::kTuple:
    case Kind::kList:
      for (const NodeId child : tree_.Children(target)) MarkTarget(child, use);
      return;
    default:
      break;
  }
  FailAt(target, use == Variant::kDel ? "this expression cannot be deleted"
                                      : "this expression cannot be assigned to");
}

}  // namespace irtool::python
