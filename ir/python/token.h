// Python's tokens.
#pragma once

#include <cstdint>
#include <string_view>

namespace irtool::python {

// clang-format off
#define IRTOOL_KEYWORDS(X)                                                                       \
  X(False, "False") X(None, "None") X(True, "True") X(And, "and") X(As, "as") X(Assert, "assert")\
  X(Async, "async") X(Await, "await") X(Break, "break") X(Class, "class")                        \
  X(Continue, "continue") X(Def, "def") X(Del, "del") X(Elif, "elif") X(Else, "else")            \
  X(Except, "except") X(Finally, "finally") X(For, "for") X(From, "from") X(Global, "global")    \
  X(If, "if") X(Import, "import") X(In, "in") X(Is, "is") X(Lambda, "lambda")                    \
  X(Nonlocal, "nonlocal") X(Not, "not") X(Or, "or") X(Pass, "pass") X(Raise, "raise")            \
  X(Return, "return") X(Try, "try") X(While, "while") X(With, "with") X(Yield, "yield")

enum class TokenKind : uint8_t {
#define IRTOOL_ENUMERATOR(name, text) k##name,
  IRTOOL_KEYWORDS(IRTOOL_ENUMERATOR)
#undef IRTOOL_ENUMERATOR
  kName, kInt, kFloat, kComplex, kString, kBytes,
  // An f-string or t-string is its opening quote, the tokens of its fields, and its closing quote.
  kFStringStart, kTStringStart, kStringEnd,
  kNewline, kIndent, kDedent, kEnd,
  kError,  // Where the lexer gave up.
  kLeftParen, kRightParen, kLeftBracket, kRightBracket, kLeftBrace, kRightBrace,
  kComma, kColon, kSemicolon, kDot, kEllipsis, kArrow, kEqual, kWalrus, kExclamation, kTilde,
  kEqualEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual,
  kPlus, kMinus, kStar, kAt, kSlash, kDoubleSlash, kPercent, kDoubleStar, kLeftShift, kRightShift,
  kBar, kCaret, kAmpersand,
  kAugmented,  // `+=` and the like.
};
// clang-format on

constexpr bool StartsLiteral(TokenKind kind) {
  return kind >= TokenKind::kInt && kind <= TokenKind::kBytes;
}
constexpr bool StartsTrailer(TokenKind kind) {
  return kind == TokenKind::kDot || kind == TokenKind::kLeftParen ||
         kind == TokenKind::kLeftBracket;
}

// After an operand and its trailers: whether this is punctuation, and no operator.
constexpr bool EndsExpression(TokenKind kind) {
  return kind >= TokenKind::kNewline && kind <= TokenKind::kEqual;
}

struct Token {
  TokenKind kind;
  TokenKind operation;  // For kAugmented: the operator before the `=`.
  uint32_t begin;
  uint32_t end;
};

}  // namespace irtool::python
