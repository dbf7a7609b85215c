// The `match` statement and its patterns.
#include "ir/python/grammar.h"

namespace irtool::python {

using enum TokenKind;

// `match` is also a plain name, but no other statement that starts with a name ends in a colon.
bool Grammar::AtMatch() const {
  if (!AtWord("match")) return false;
  const Token* token = token_;
  while (token->kind != kNewline && token->kind != kError) ++token;
  return token[-1].kind == kColon;
}

NodeId Grammar::Match() {
  const NodeId node = Take(Kind::kMatch);
  const NodeId subject = BareTuple(&Grammar::StarNamedExpression);
  if (tree_.Is(subject, Kind::kStarred)) FailAt(subject, "`*` unpacking needs a comma here");
  Append(node, subject, Field::kValue);
  Expect(kColon, "`:`");
  Expect(kNewline, "the end of the line");
  Expect(kIndent, "an indented `case`");
  do {
    if (!AtWord("case")) FailExpecting("`case`");
    const NodeId clause = Take(Kind::kMatchCase);
    const NodeId pattern = BareTuple(&Grammar::SequenceItem);
    if (tree_.Is(pattern, Kind::kMatchStar)) FailAt(pattern, "a `*` pattern needs a comma here");
    if (tree_.Is(pattern, Kind::kTuple)) builder_.SetKind(pattern, Kind::kMatchSequence);
    Append(clause, pattern);
    if (Accept(kIf)) Append(clause, NamedExpression(), Field::kTest);
    Suite(clause, Field::kBody);
    Append(node, Finish(clause));
  } while (!At(kDedent));
  ++token_;
  return Finish(node);
}

NodeId Grammar::Pattern() {
  NodeId pattern = ClosedPattern();
  if (At(kBar)) {
    pattern = Extend(pattern, Kind::kMatchOr);
    while (Accept(kBar)) Append(pattern, ClosedPattern());
    Finish(pattern);
  }
  if (!Accept(kAs)) return pattern;
  if (AtWord("_")) Fail("`_` cannot be the target of `as`");
  return Capture(Extend(pattern, Kind::kMatchAs));
}

NodeId Grammar::SequenceItem() { return At(kStar) ? Capture(Take(Kind::kMatchStar)) : Pattern(); }

// Finishes a pattern with the name that it binds, or the wildcard.
NodeId Grammar::Capture(NodeId pattern) {
  if (AtWord("_")) {
    Advance();
  } else {
    Append(pattern, Name(Variant::kStore), Field::kTarget);
  }
  return Finish(pattern);
}

NodeId Grammar::ClosedPattern() {
  if (At(kLeftParen) || At(kLeftBracket)) return SequencePattern();
  if (At(kLeftBrace)) return MappingPattern();
  if (AtWord("_") || (At(kName) && !NextIs(kDot) && !NextIs(kLeftParen))) {
    return Capture(Start(Kind::kMatchAs));
  }
  const bool is_name = At(kName);
  const NodeId value = PatternValue();
  if (is_name && At(kLeftParen)) return ClassPattern(value);
  return Finish(Extend(value, Kind::kMatchValue, Field::kValue));
}

// A literal or a dotted name.
NodeId Grammar::PatternValue() {
  if (At(kName)) {
    NodeId name = Name();
    while (At(kDot)) name = Attribute(name);
    return name;
  }
  const NodeId minus = At(kMinus) ? Take(Kind::kUnaryOp, Variant::kUSub) : kNoNode;
  const bool is_real = At(kInt) || At(kFloat);
  const bool is_other_literal = At(kString) || At(kBytes) || At(kFStringStart) ||
                                At(kTStringStart) || At(kNone) || At(kTrue) || At(kFalse);
  if (!is_real && !At(kComplex) && (minus != kNoNode || !is_other_literal)) {
    FailExpecting("a pattern");
  }
  NodeId value = Atom();
  if (minus != kNoNode) {
    Append(minus, value, Field::kValue);
    value = Finish(minus);
  }
  if (!is_real || !(At(kPlus) || At(kMinus))) return value;

  value = Extend(value, Kind::kBinOp, Field::kNone, BinaryOperator(token_->kind));
  Advance();
  if (!At(kComplex)) FailExpecting("an imaginary number");
  Append(value, Atom());
  return Finish(value);
}

NodeId Grammar::SequencePattern() {
  const TokenKind closer = At(kLeftParen) ? kRightParen : kRightBracket;
  const NodeId node = Take(Kind::kMatchSequence);
  while (!At(closer)) {
    const NodeId item = SequenceItem();
    if (closer == kRightParen && At(closer) && tree_.First(node) == kNoNode) {
      if (tree_.Is(item, Kind::kMatchStar)) FailAt(item, "a `*` pattern needs a comma here");
      builder_.SetKind(node, Kind::kGroup);
    }
    Append(node, item, tree_.Is(node, Kind::kGroup) ? Field::kValue : Field::kNone);
    if (!Accept(kComma)) break;
  }
  Expect(closer, "`,` or a closing bracket");
  return Finish(node);
}

NodeId Grammar::MappingPattern() {
  const NodeId node = Take(Kind::kMatchMapping);
  while (!At(kRightBrace)) {
    if (Accept(kDoubleStar)) {
      if (AtWord("_")) Fail("`_` cannot be the target of `**`");
      Append(node, Name(Variant::kStore), Field::kTarget);
      Accept(kComma);
      break;
    }
    if (At(kName) && !NextIs(kDot)) FailExpecting("a literal or a dotted name");
    Append(node, PatternValue(), Field::kKey);
    Expect(kColon, "`:`");
    Append(node, Pattern());
    if (!Accept(kComma)) break;
  }
  Expect(kRightBrace, "`,` or `}`");
  return Finish(node);
}

NodeId Grammar::ClassPattern(NodeId name) {
  const NodeId node = Extend(name, Kind::kMatchClass, Field::kValue);
  Advance();
  while (!At(kRightParen)) {
    if (At(kName) && NextIs(kEqual)) {
      Append(node, Keyword(&Grammar::Pattern));
    } else if (tree_.Is(tree_.Last(node), Kind::kKeyword)) {
      Fail("a positional pattern cannot follow a keyword pattern");
    } else {
      Append(node, Pattern());
    }
    if (!Accept(kComma)) break;
  }
  Expect(kRightParen, "`,` or `)`");
  return Finish(node);
}

}  // namespace irtool::python
