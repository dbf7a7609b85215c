// Statements that hold no other statements.
#include <algorithm>

#include "ir/python/grammar.h"

namespace irtool::python {

using enum TokenKind;

void Grammar::StatementLine(NodeId block) {
  const NodeId compound = At(kName) && !AtWord("match") ? kNoNode : CompoundStatement();
  if (compound != kNoNode) {
    Append(block, compound);
  } else {
    SimpleStatements(block);
  }
}

void Grammar::SimpleStatements(NodeId block) {
  NodeId statement = kNoNode;
  do {
    statement = Finish(SimpleStatement());
    Append(block, statement);
  } while (Accept(kSemicolon) && !At(kNewline));
  if (!At(kNewline)) FailAfter(statement);
  ++token_;
  // As the last statement's own end, a block's leaves out a trailing semicolon.
  end_ = builder_.EndOf(statement);
}

void Grammar::FailAfter(NodeId statement) const {
  const std::string_view text = tree_.OriginText(statement);
  if ((text == "print" || text == "exec") && AtExpression()) {
    FailAt(statement, "`" + std::string(text) + "` without parentheses: this is Python 2");
  }
  if (tree_.Is(statement, Kind::kRaise) && At(kComma)) {
    FailAt(statement, "`raise` with a comma: this is Python 2");
  }
  FailExpecting("the end of the statement");
}

NodeId Grammar::SimpleStatement() {
  switch (token_->kind) {
    case kPass:
      return Take(Kind::kPass);
    case kBreak:
      return Take(Kind::kBreak);
    case kContinue:
      return Take(Kind::kContinue);
    case kReturn: {
      const NodeId node = Take(Kind::kReturn);
      if (AtExpression()) Append(node, BareTuple(&Grammar::StarExpression), Field::kValue);
      return node;
    }
    case kRaise:
      if (NextIs(kNewline) || NextIs(kSemicolon)) return Take(Kind::kRaise);
      return KeywordStatement(Kind::kRaise, Field::kValue, kFrom);
    case kAssert:
      return KeywordStatement(Kind::kAssert, Field::kTest, kComma);
    case kGlobal:
      return Declaration(Kind::kGlobal);
    case kNonlocal:
      return Declaration(Kind::kNonlocal);
    case kDel:
      return Delete();
    case kImport:
      return Import();
    case kFrom:
      return ImportFrom();
    default:
      return At(kName) && NextIs(kName) && AtWord("type") ? TypeAlias() : ExpressionStatement();
  }
}

NodeId Grammar::ExpressionStatement() {
  NodeId value = AssignedValue();
  if (At(kEqual)) {
    const NodeId node = builder_.Add(Kind::kAssign, builder_.BeginOf(value));
    for (; Accept(kEqual); value = AssignedValue()) {
      MarkTarget(value, Variant::kStore);
      Append(node, value, Field::kTarget);
    }
    Append(node, value, Field::kValue);
    return node;
  }
  if (!At(kAugmented) && !At(kColon)) return Extend(value, Kind::kExpr, Field::kValue);

  const Kind target = tree_[tree_.Unwrap(value)].kind;
  if (target != Kind::kName && target != Kind::kAttribute && target != Kind::kSubscript) {
    FailAt(value, "only a name, attribute or subscript can stand before `" +
                      std::string(TokenText()) + "`");
  }
  MarkTarget(value, Variant::kStore);
  if (Accept(kColon)) {
    const NodeId node = Extend(value, Kind::kAnnAssign, Field::kTarget);
    Append(node, Expression(), Field::kAnnotation);
    if (Accept(kEqual)) Append(node, AssignedValue(), Field::kValue);
    return node;
  }
  const NodeId node =
      Extend(value, Kind::kAugAssign, Field::kTarget, BinaryOperator(token_->operation));
  Advance();
  Append(node, AssignedValue(), Field::kValue);
  return node;
}

// `raise a from b` and `assert a, b`.
NodeId Grammar::KeywordStatement(Kind kind, Field first, TokenKind separator) {
  const NodeId node = Take(kind);
  Append(node, Expression(), first);
  if (Accept(separator)) Append(node, Expression());
  return node;
}

NodeId Grammar::Declaration(Kind kind) {
  const NodeId node = Take(kind);
  do {
    Append(node, Name(Variant::kDeclaration));
  } while (Accept(kComma));
  return node;
}

NodeId Grammar::Delete() {
  const NodeId node = Take(Kind::kDelete);
  do {
    const NodeId target = Primary();
    MarkTarget(target, Variant::kDel);
    Append(node, target, Field::kTarget);
  } while (Accept(kComma) && AtExpression());
  return node;
}

NodeId Grammar::Import() {
  const NodeId node = Take(Kind::kImport);
  do {
    Append(node, Alias(/*dotted=*/true));
  } while (Accept(kComma));
  return node;
}

NodeId Grammar::ImportFrom() {
  const NodeId node = Take(Kind::kImportFrom);
  const Token* const first = token_;
  while (At(kDot) || At(kEllipsis)) Advance();
  if (token_ == first || !At(kImport)) SkipDottedName();
  NameAfterTokens(node, first);
  Expect(kImport, "`import`");

  if (At(kStar)) {
    const NodeId star = Finish(Take(Kind::kAlias));
    NameAfterTokens(star, token_ - 1);
    Append(node, star);
    return node;
  }
  const bool parenthesized = Accept(kLeftParen);
  do {
    Append(node, Alias(/*dotted=*/false));
  } while (Accept(kComma) && !(parenthesized && At(kRightParen)));
  if (parenthesized) Expect(kRightParen, "`,` or `)`");
  return node;
}

NodeId Grammar::Alias(bool dotted) {
  const NodeId node = Start(Kind::kAlias);
  const Token& first = *token_;
  const std::string_view first_name = TokenText();
  dotted ? SkipDottedName() : Expect(kName, "a name");
  NameAfterTokens(node, &first);
  if (Accept(kAs)) {
    builder_.SetVariant(node, Variant::kRenamed);
    Append(node, Name(Variant::kStore), Field::kTarget);
  } else {
    // `import a.b` binds `a`.
    const NodeId bound = builder_.Add(Kind::kName, first.begin, Variant::kStore);
    builder_.SetName(bound, first_name);
    builder_.SetEnd(bound, first.end);
    Append(node, bound, Field::kTarget);
  }
  return Finish(node);
}

void Grammar::SkipDottedName() {
  do {
    ExpectName();
  } while (Accept(kDot));
}

// The name is the tokens taken since `first`, without any blanks between them.
void Grammar::NameAfterTokens(NodeId node, const Token* first) {
  if (first->kind == kName && first + 1 != token_)
    builder_.NotePackage({text_ + first->begin, text_ + first->end});
  const auto are_apart = [](const Token& a, const Token& b) { return a.end != b.begin; };
  if (std::adjacent_find(first, token_, are_apart) == token_)
    return builder_.SetName(node, {text_ + first->begin, text_ + end_});
  std::string name;
  for (; first != token_; ++first) name.append(text_ + first->begin, text_ + first->end);
  builder_.SetOtherName(node, name);
}

NodeId Grammar::TypeAlias() {
  const NodeId node = Take(Kind::kTypeAlias);
  Append(node, Name(Variant::kStore), Field::kTarget);
  TypeParameters(node);
  Expect(kEqual, "`=`");
  Append(node, Expression(), Field::kValue);
  return node;
}

}  // namespace irtool::python
