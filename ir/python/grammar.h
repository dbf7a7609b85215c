// The recursive-descent parser, one function for each rule. They are defined in parse_*.cc.
#pragma once

#include <string>
#include <string_view>

#include "ir/python/lexer.h"
#include "ir/python/precedence.h"
#include "ir/tree/tree_builder.h"

namespace irtool::python {

// Chains (`a + b + c`, `a.b().c()`, `elif`) are loops. Only real nesting recurses, up to a limit.
class Grammar {
 public:
  static constexpr int kMaxNesting = 3000;

  explicit Grammar(TreeBuilder& builder);

  // Throws SyntaxError.
  NodeId Module();

 private:
  using Rule = NodeId (Grammar::*)();

  class Nesting {
   public:
    explicit Nesting(Grammar& grammar) : depth_(grammar.nesting_) {
      if (++depth_ > kMaxNesting) grammar.FailNesting();
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  // parse_statements.cc
  void StatementLine(NodeId block);
  void SimpleStatements(NodeId block);
  NodeId SimpleStatement();
  NodeId ExpressionStatement();
  NodeId KeywordStatement(Kind kind, Field first, TokenKind separator);
  NodeId Declaration(Kind kind);
  NodeId Delete();
  NodeId Import();
  NodeId ImportFrom();
  NodeId Alias(bool dotted);
  void SkipDottedName();
  void NameAfterTokens(NodeId node, const Token* first);
  NodeId TypeAlias();
  [[noreturn, gnu::cold]] void FailAfter(NodeId statement) const;

  // parse_compounds.cc
  NodeId CompoundStatement();
  void Suite(NodeId parent, Field field);
  void OptionalSuite(NodeId parent, TokenKind keyword, Field field);
  NodeId Conditional(Kind kind);
  NodeId For();
  NodeId With();
  bool AtParenthesizedItems() const;
  NodeId Try();
  NodeId Handler(NodeId statement);
  NodeId Definition();
  void TypeParameters(NodeId owner);
  void Parameters(NodeId function, TokenKind closer);
  NodeId Parameter(Variant variant, bool annotated);

  // parse_patterns.cc
  bool AtMatch() const;
  NodeId Match();
  NodeId Pattern();
  NodeId SequenceItem();
  NodeId ClosedPattern();
  NodeId PatternValue();
  NodeId Capture(NodeId pattern);
  NodeId SequencePattern();
  NodeId MappingPattern();
  NodeId ClassPattern(NodeId name);

  // parse_expressions.cc
  static Variant BinaryOperator(TokenKind kind);
  bool AtExpression() const;
  // One item, or a Tuple of them if a comma follows.
  [[gnu::always_inline]] NodeId BareTuple(Rule item) {
    const NodeId first = (this->*item)();
    return At(TokenKind::kComma) ? TupleAfter(first, item) : first;
  }
  NodeId TupleAfter(NodeId first, Rule item);
  [[gnu::always_inline]] NodeId AssignedValue() {
    return At(TokenKind::kYield) ? Yield() : BareTuple(&Grammar::StarExpression);
  }
  NodeId StarExpression() {
    return At(TokenKind::kStar) ? Prefixed(Kind::kStarred, Precedence::kBitOr) : Expression();
  }
  NodeId StarNamedExpression();
  NodeId NamedExpression() {
    return At(TokenKind::kName) && NextIs(TokenKind::kWalrus) ? Walrus() : Expression();
  }
  NodeId Walrus();
  NodeId Expression();
  NodeId ExpressionAfter(NodeId operand);
  NodeId Lambda();
  NodeId Yield();
  NodeId Operators(Precedence weakest);
  NodeId OperatorsAfter(NodeId left, Precedence weakest);
  NodeId Operand(Precedence weakest);
  NodeId Prefixed(Kind kind, Precedence operand, Variant variant = Variant::kPlain);
  Variant AcceptComparison();
  NodeId Target();

  void MarkTarget(NodeId target, Variant use);

  // parse_primaries.cc
  NodeId Primary() { return Trailers(Atom()); }
  NodeId Trailers(NodeId node);
  NodeId Atom();

  [[gnu::always_inline]] NodeId Attribute(NodeId value) {
    const NodeId node = Extend(value, Kind::kAttribute, Field::kValue);
    Advance();
    builder_.SetName(node, ExpectName());
    return Finish(node);
  }
  void Arguments(NodeId call);
  NodeId Keyword(Rule value);
  NodeId Index();
  NodeId Slice();
  NodeId Parenthesized();
  NodeId Display();
  void DictItems(NodeId dict, NodeId first_key);
  void MoreItems(NodeId display, TokenKind closer);
  bool AtComprehension() const { return At(TokenKind::kFor) || At(TokenKind::kAsync); }
  void Comprehensions(NodeId parent, NodeId element);
  NodeId Strings();
  void Interpolations(NodeId parent);

  bool At(TokenKind kind) const { return token_->kind == kind; }
  // Only valid before the last token.
  bool NextIs(TokenKind kind) const { return token_[1].kind == kind; }
  [[gnu::always_inline]] bool AtWord(std::string_view word) const {
    return At(TokenKind::kName) && TokenText() == word;
  }
  std::string_view TokenText() const {
    return {text_ + token_->begin, token_->end - token_->begin};
  }
  void Advance() { end_ = token_++->end; }
  bool Accept(TokenKind kind) {
    if (!At(kind)) return false;
    Advance();
    return true;
  }
  void Expect(TokenKind kind, const char* what) {
    if (!Accept(kind)) FailExpecting(what);
  }
  [[gnu::always_inline]] std::string_view ExpectName() {
    const std::string_view name = TokenText();
    Expect(TokenKind::kName, "a name");
    return name;
  }

  // Starts a node at the current token.
  [[gnu::always_inline]] NodeId Start(Kind kind, Variant variant = Variant::kPlain) {
    return builder_.Add(kind, token_->begin, variant);
  }
  // Likewise, and steps over that token.
  [[gnu::always_inline]] NodeId Take(Kind kind, Variant variant = Variant::kPlain) {
    const NodeId node = Start(kind, variant);
    Advance();
    return node;
  }
  // Starts a node whose first child is already parsed.
  [[gnu::always_inline]] NodeId Extend(NodeId first, Kind kind, Field field = Field::kNone,
                                       Variant variant = Variant::kPlain) {
    const NodeId node = builder_.Add(kind, builder_.BeginOf(first), variant);
    builder_.AppendFirst(node, first, field);
    return node;
  }
  [[gnu::always_inline]] void Append(NodeId parent, NodeId child, Field field = Field::kNone) {
    builder_.Append(parent, child, field);
  }
  [[gnu::always_inline]] NodeId Name(Variant use = Variant::kPlain) {
    const NodeId node = Start(Kind::kName, use);
    builder_.SetName(node, ExpectName());
    return Finish(node);
  }
  // Ends a node at the last token taken.
  NodeId Finish(NodeId node) {
    builder_.SetEnd(node, end_);
    return node;
  }

  [[noreturn, gnu::cold]] void Fail(std::string_view message) const;
  [[noreturn, gnu::cold]] void FailAt(NodeId node, std::string_view message) const;
  [[noreturn, gnu::cold]] void FailExpecting(const char* what) const;
  [[noreturn, gnu::cold]] void FailNesting() const;

  TreeBuilder& builder_;
  const Tree& tree_;
  const char* text_;
  Tokens tokens_;
  const Token* token_;
  uint32_t end_ = 0;  // Of the last token taken, other than line structure.
  int nesting_ = 0;
};

}  // namespace irtool::python
