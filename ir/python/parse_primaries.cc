// Atoms, displays and strings, and the calls, attributes and subscripts that follow them.
#include "ir/python/grammar.h"

namespace irtool::python {

using enum TokenKind;

NodeId Grammar::Trailers(NodeId node) {
  while (true) {
    if (At(kDot)) {
      node = Attribute(node);
    } else if (At(kLeftParen)) {
      node = Extend(node, Kind::kCall, Field::kValue);
      Arguments(node);
      Finish(node);
    } else if (Accept(kLeftBracket)) {
      node = Extend(node, Kind::kSubscript, Field::kValue);
      Append(node, Index());
      Expect(kRightBracket, "`,` or `]`");
      Finish(node);
    } else {
      return node;
    }
  }
}

NodeId Grammar::Atom() {
  const auto constant = [&](Variant variant) { return Finish(Take(Kind::kConstant, variant)); };
  // clang-format off
  switch (token_->kind) {
    case kName: return Name();
    case kInt: return constant(Variant::kInt);
    case kFloat: return constant(Variant::kFloat);
    case kComplex: return constant(Variant::kComplex);
    case kTrue: return constant(Variant::kTrue);
    case kFalse: return constant(Variant::kFalse);
    case kNone: return constant(Variant::kNone);
    case kEllipsis: return constant(Variant::kEllipsis);
    case kString: case kBytes: case kFStringStart: case kTStringStart: return Strings();
    case kLeftParen: return Parenthesized();
    case kLeftBracket: case kLeftBrace: return Display();
    default: FailExpecting("an expression");
  }
  // clang-format on
}

// The arguments of a call or the bases of a class, with their parentheses.
void Grammar::Arguments(NodeId call) {
  const uint32_t open = token_->begin;
  Advance();
  bool seen_keyword = false;
  bool seen_mapping = false;
  while (!At(kRightParen)) {
    NodeId argument = kNoNode;
    if (At(kStar)) {
      if (seen_mapping) Fail("`*` unpacking cannot follow `**` unpacking");
      argument = Prefixed(Kind::kStarred, Precedence::kConditional);
    } else if (At(kDoubleStar)) {
      seen_mapping = true;
      argument = Prefixed(Kind::kKeyword, Precedence::kConditional);
    } else if ((At(kName) || At(kAsync)) && NextIs(kEqual)) {  // `async=` is Python 3.6's.
      seen_keyword = true;
      argument = Keyword(&Grammar::Expression);
    } else {
      argument = NamedExpression();
      if (seen_keyword || seen_mapping) {
        FailAt(argument, "a positional argument cannot follow a keyword argument");
      }
      if (AtComprehension()) {
        // A lone generator shares the call's parentheses.
        const NodeId generator = builder_.Add(Kind::kGeneratorExp, open);
        Comprehensions(generator, argument);
        if (!tree_.Is(call, Kind::kCall) || tree_.First(call) != tree_.Last(call) || At(kComma)) {
          FailAt(argument, "this generator expression needs its own parentheses");
        }
        Expect(kRightParen, "`)`");
        return Append(call, Finish(generator));
      }
    }
    Append(call, argument);
    if (!Accept(kComma)) break;
  }
  Expect(kRightParen, "`,` or `)`");
}

NodeId Grammar::Keyword(Rule value) {
  const NodeId node = Start(Kind::kKeyword);
  builder_.SetName(node, Accept(kAsync) ? "async" : ExpectName());
  Advance();
  Append(node, (this->*value)(), Field::kValue);
  return Finish(node);
}

NodeId Grammar::Index() {
  const NodeId first = Slice();
  if (!At(kComma) && !tree_.Is(first, Kind::kStarred)) return first;
  const NodeId tuple = Extend(first, Kind::kTuple);
  while (Accept(kComma) && !At(kRightBracket)) Append(tuple, Slice());
  return Finish(tuple);
}

NodeId Grammar::Slice() {
  if (At(kStar)) return Prefixed(Kind::kStarred, Precedence::kConditional);
  const NodeId lower = At(kColon) ? kNoNode : NamedExpression();
  if (!At(kColon) || tree_.Is(lower, Kind::kNamedExpr)) return lower;

  const NodeId slice =
      lower == kNoNode ? Start(Kind::kSlice) : Extend(lower, Kind::kSlice, Field::kLower);
  Advance();
  if (AtExpression()) Append(slice, Expression(), Field::kUpper);
  if (Accept(kColon) && AtExpression()) Append(slice, Expression(), Field::kStep);
  return Finish(slice);
}

NodeId Grammar::Parenthesized() {
  const NodeId node = Take(Kind::kTuple);
  if (Accept(kRightParen)) return Finish(node);

  const bool yields = At(kYield);
  const NodeId first = yields ? Yield() : StarNamedExpression();
  if (!yields && At(kComma)) {
    Append(node, first);
    MoreItems(node, kRightParen);
  } else if (!yields && AtComprehension()) {
    builder_.SetKind(node, Kind::kGeneratorExp);
    Comprehensions(node, first);
  } else {
    if (tree_.Is(first, Kind::kStarred)) FailAt(first, "`*` unpacking needs a comma here");
    builder_.SetKind(node, Kind::kGroup);
    Append(node, first, Field::kValue);
  }
  Expect(kRightParen, "`,` or `)`");
  return Finish(node);
}

// A list, set or dict, written out or as a comprehension.
NodeId Grammar::Display() {
  const bool is_list = At(kLeftBracket);
  const TokenKind closer = is_list ? kRightBracket : kRightBrace;
  const NodeId node = Take(is_list ? Kind::kList : Kind::kDict);
  if (!is_list && At(kDoubleStar)) {
    DictItems(node, kNoNode);
  } else if (!At(closer)) {
    const NodeId first = StarNamedExpression();
    if (AtComprehension()) {
      builder_.SetKind(node, is_list ? Kind::kListComp : Kind::kSetComp);
      Comprehensions(node, first);
    } else if (!is_list && At(kColon) && !tree_.Is(first, Kind::kStarred) &&
               !tree_.Is(first, Kind::kNamedExpr)) {
      DictItems(node, first);
    } else {
      if (!is_list) builder_.SetKind(node, Kind::kSet);
      Append(node, first);
      MoreItems(node, closer);
    }
  }
  Expect(closer, is_list ? "`,` or `]`" : "`,` or `}`");
  return Finish(node);
}

void Grammar::DictItems(NodeId dict, NodeId first_key) {
  NodeId key = first_key;
  do {
    if (key == kNoNode && Accept(kDoubleStar)) {
      Append(dict, Operators(Precedence::kBitOr), Field::kValue);
      continue;
    }
    Append(dict, key == kNoNode ? Expression() : key, Field::kKey);
    Expect(kColon, "`:`");
    const NodeId value = Expression();
    if (key != kNoNode && AtComprehension()) {
      builder_.SetKind(dict, Kind::kDictComp);
      return Comprehensions(dict, value);
    }
    Append(dict, value, Field::kValue);
    key = kNoNode;
  } while (Accept(kComma) && !At(kRightBrace));
}

void Grammar::MoreItems(NodeId display, TokenKind closer) {
  while (Accept(kComma) && !At(closer)) Append(display, StarNamedExpression());
}

void Grammar::Comprehensions(NodeId parent, NodeId element) {
  if (tree_.Is(element, Kind::kStarred)) FailAt(element, "a comprehension cannot unpack with `*`");
  Append(parent, element, Field::kValue);
  while (AtComprehension()) {
    const NodeId clause = Start(Kind::kComprehension);
    if (Accept(kAsync)) builder_.SetVariant(clause, Variant::kAsync);
    Expect(kFor, "`for`");
    Append(clause, BareTuple(&Grammar::Target), Field::kTarget);
    Expect(kIn, "`in`");
    Append(clause, Operators(Precedence::kOr), Field::kIter);
    while (Accept(kIf)) Append(clause, Operators(Precedence::kOr), Field::kTest);
    Append(parent, Finish(clause));
  }
}

// Adjacent literals are one node.
NodeId Grammar::Strings() {
  const auto family = [](TokenKind kind) { return kind == kFStringStart ? kString : kind; };
  const TokenKind first = family(token_->kind);
  const NodeId node = Start(Kind::kConstant, first == kBytes ? Variant::kBytes : Variant::kStr);
  while (At(kString) || At(kBytes) || At(kFStringStart) || At(kTStringStart)) {
    if (family(token_->kind) != first) Fail("str, bytes and template literals cannot be joined");
    if (Accept(kString) || Accept(kBytes)) continue;
    builder_.SetKind(node, At(kFStringStart) ? Kind::kJoinedStr : Kind::kTemplateStr);
    builder_.SetVariant(node, Variant::kPlain);
    Advance();
    Interpolations(node);
    Expect(kStringEnd, "the end of the string");
  }
  return Finish(node);
}

void Grammar::Interpolations(NodeId parent) {
  while (At(kLeftBrace)) {
    const NodeId field = Take(Kind::kInterpolation);
    Append(field, AssignedValue(), Field::kValue);
    if (Accept(kEqual)) builder_.SetVariant(field, Variant::kEchoed);
    if (Accept(kExclamation)) {
      if (token_->begin != end_ || !(AtWord("r") || AtWord("s") || AtWord("a"))) {
        Fail("expected `r`, `s` or `a` directly after `!`");
      }
      Advance();
    }
    if (Accept(kColon)) Interpolations(field);
    Expect(kRightBrace, "`}`");
    Append(parent, Finish(field));
  }
}

}  // namespace irtool::python
