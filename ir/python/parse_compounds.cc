// Statements that own blocks, other than `match`.
#include "ir/python/grammar.h"

namespace irtool::python {

using enum TokenKind;

// kNoNode if the line does not start one.
NodeId Grammar::CompoundStatement() {
  switch (At(kAsync) ? token_[1].kind : token_->kind) {
    case kDef:
      return Definition();
    case kFor:
      return For();
    case kWith:
      return With();
    default:
      break;
  }
  switch (token_->kind) {
    case kIf:
      return Conditional(Kind::kIf);
    case kWhile:
      return Conditional(Kind::kWhile);
    case kTry:
      return Try();
    case kAt:
    case kClass:
      return Definition();
    default:
      return AtMatch() ? Match() : kNoNode;
  }
}

// A block's text starts right after its colon, so that it holds the comments above its first line.
void Grammar::Suite(NodeId parent, Field field) {
  Expect(kColon, "`:`");
  const NodeId block = builder_.Add(Kind::kBlock, end_);
  if (At(kNewline)) {
    ++token_;
    if (!At(kIndent)) Fail("expected an indented block");
    ++token_;
    while (!At(kDedent)) StatementLine(block);
    ++token_;
  } else {
    SimpleStatements(block);
  }
  Append(parent, Finish(block), field);
}

void Grammar::OptionalSuite(NodeId parent, TokenKind keyword, Field field) {
  if (Accept(keyword)) Suite(parent, field);
}

NodeId Grammar::Conditional(Kind kind) {
  const NodeId node = Take(kind);
  do {
    Append(node, NamedExpression(), Field::kTest);
    Suite(node, Field::kBody);
  } while (kind == Kind::kIf && Accept(kElif));
  OptionalSuite(node, kElse, Field::kElse);
  return Finish(node);
}

NodeId Grammar::For() {
  const NodeId node = Start(Kind::kFor);
  if (Accept(kAsync)) builder_.SetVariant(node, Variant::kAsync);
  Advance();
  Append(node, BareTuple(&Grammar::Target), Field::kTarget);
  Expect(kIn, "`in`");
  Append(node, BareTuple(&Grammar::StarExpression), Field::kIter);
  Suite(node, Field::kBody);
  OptionalSuite(node, kElse, Field::kElse);
  return Finish(node);
}

NodeId Grammar::With() {
  const NodeId node = Start(Kind::kWith);
  if (Accept(kAsync)) builder_.SetVariant(node, Variant::kAsync);
  Advance();
  const bool parenthesized = AtParenthesizedItems() && Accept(kLeftParen);
  do {
    const NodeId item = Extend(Expression(), Kind::kWithItem, Field::kValue);
    if (Accept(kAs)) Append(item, Target(), Field::kTarget);
    Append(node, Finish(item));
  } while (Accept(kComma) && !(parenthesized && At(kRightParen)));
  if (parenthesized) Expect(kRightParen, "`,` or `)`");
  Suite(node, Field::kBody);
  return Finish(node);
}

// Tells `with (a as b, c):` from `with (a, b) as c:` and `with (x for x in y):`.
bool Grammar::AtParenthesizedItems() const {
  if (!At(kLeftParen) || NextIs(kRightParen) || NextIs(kYield)) return false;
  int depth = 0;
  bool in_lambda = false;
  for (const Token* token = token_; token->kind != kError; ++token) {
    const TokenKind kind = token->kind;
    if (kind == kLeftParen || kind == kLeftBracket || kind == kLeftBrace) {
      ++depth;
    } else if (kind == kRightParen || kind == kRightBracket || kind == kRightBrace) {
      if (--depth == 0) return token[1].kind == kColon;
    } else if (depth == 1) {
      if (kind == kLambda || kind == kColon) in_lambda = kind == kLambda;
      const bool starts_item = token[-1].kind == kComma || token[-1].kind == kLeftParen;
      if (kind == kFor || kind == kWalrus || (kind == kStar && starts_item && !in_lambda)) break;
    }
  }
  return false;
}

NodeId Grammar::Try() {
  const NodeId node = Take(Kind::kTry);
  Suite(node, Field::kBody);
  if (At(kExcept)) {
    if (NextIs(kStar)) builder_.SetVariant(node, Variant::kStar);
    while (At(kExcept)) Append(node, Handler(node));
    OptionalSuite(node, kElse, Field::kElse);
  } else if (!At(kFinally)) {
    FailExpecting("`except` or `finally`");
  }
  OptionalSuite(node, kFinally, Field::kFinally);
  return Finish(node);
}

NodeId Grammar::Handler(NodeId statement) {
  const NodeId node = Take(Kind::kExceptHandler);
  const bool starred = Accept(kStar);
  if (starred != (tree_[statement].variant == Variant::kStar)) {
    FailAt(node, "one `try` cannot have both `except` and `except*`");
  }
  if (starred || !At(kColon)) {
    const NodeId type = BareTuple(&Grammar::Expression);
    Append(node, type, Field::kTest);
    if (PrecedenceOf(tree_, type) != Precedence::kStatement && Accept(kAs)) {
      Append(node, Name(Variant::kStore), Field::kTarget);
    }
  }
  Suite(node, Field::kBody);
  return Finish(node);
}

// A function or class. Its text starts at its first decorator.
NodeId Grammar::Definition() {
  const NodeId node = Start(Kind::kFunctionDef);
  while (Accept(kAt)) {
    Append(node, NamedExpression(), Field::kDecorator);
    Expect(kNewline, "the end of the line");
  }
  const bool is_class = Accept(kClass);
  if (!is_class) {
    if (Accept(kAsync)) builder_.SetVariant(node, Variant::kAsync);
    Expect(kDef, "`def` or `class`");
  }
  builder_.SetName(node, ExpectName());
  TypeParameters(node);
  if (is_class) {
    builder_.SetKind(node, Kind::kClassDef);
    if (At(kLeftParen)) Arguments(node);
  } else {
    Expect(kLeftParen, "`(`");
    Parameters(node, kRightParen);
    Expect(kRightParen, "`,` or `)`");
    if (Accept(kArrow)) Append(node, Expression(), Field::kAnnotation);
  }
  Suite(node, Field::kBody);
  return Finish(node);
}

void Grammar::TypeParameters(NodeId owner) {
  if (!Accept(kLeftBracket)) return;
  do {
    const NodeId node = Start(Kind::kTypeParameter);
    const bool star = Accept(kStar);
    const bool double_star = !star && Accept(kDoubleStar);
    builder_.SetName(node, ExpectName());
    if (star || double_star) {
      builder_.SetVariant(node, star ? Variant::kStar : Variant::kDoubleStar);
    } else if (Accept(kColon)) {
      Append(node, Expression(), Field::kAnnotation);
    }
    if (Accept(kEqual)) Append(node, star ? StarExpression() : Expression(), Field::kDefault);
    Append(owner, Finish(node));
  } while (Accept(kComma) && !At(kRightBracket));
  Expect(kRightBracket, "`,` or `]`");
}

void Grammar::Parameters(NodeId function, TokenKind closer) {
  const bool annotated = closer == kRightParen;
  Variant plain = Variant::kPlain;
  bool slash_allowed = false;
  bool seen_slash = false;
  bool seen_default = false;
  while (!At(closer)) {
    if (At(kSlash) && slash_allowed) {
      Advance();
      seen_slash = true;
      for (const NodeId child : tree_.Children(function)) {
        if (tree_.Is(child, Kind::kParameter)) builder_.SetVariant(child, Variant::kPositionalOnly);
      }
    } else if (Accept(kDoubleStar)) {
      Append(function, Parameter(Variant::kDoubleStar, annotated));
      Accept(kComma);
      return;
    } else if (plain == Variant::kPlain && Accept(kStar)) {
      plain = Variant::kKeywordOnly;
      if (!At(kComma) || !NextIs(kName)) Append(function, Parameter(Variant::kStar, annotated));
    } else {
      if (At(kLeftParen)) Fail("a tuple as a parameter: this is Python 2");
      const NodeId parameter = Parameter(plain, annotated);
      const bool has_default = tree_[tree_.Last(parameter)].field == Field::kDefault;
      if (plain == Variant::kPlain && seen_default && !has_default) {
        FailAt(parameter, "a parameter without a default cannot follow one with a default");
      }
      seen_default |= has_default;
      Append(function, parameter);
    }
    slash_allowed = !seen_slash && plain == Variant::kPlain;
    if (!Accept(kComma)) return;
  }
}

NodeId Grammar::Parameter(Variant variant, bool annotated) {
  const NodeId node = Start(Kind::kParameter, variant);
  builder_.SetName(node, ExpectName());
  if (annotated && Accept(kColon)) {
    Append(node, variant == Variant::kStar ? StarExpression() : Expression(), Field::kAnnotation);
  }
  if (variant != Variant::kStar && variant != Variant::kDoubleStar && Accept(kEqual)) {
    Append(node, Expression(), Field::kDefault);
  }
  return Finish(node);
}

}  // namespace irtool::python
