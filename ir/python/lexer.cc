#include "ir/python/lexer.h"

#include <cstdio>
#include <cstring>

#include "ir/python/characters.h"
#include "ir/python/keywords.h"
#include "ir/python/runs.h"
#include "ir/python/scanner.h"
#include "ir/tree/source.h"

namespace irtool::python {
namespace {

using enum TokenKind;

// CPython's own limit.
constexpr size_t kMaxIndents = 100;

std::string CodePoint(char32_t code) {
  char text[16];
  std::snprintf(text, sizeof text, "U+%04X", static_cast<unsigned>(code));
  return text;
}

}  // namespace

void Scanner::ScanFile() {
  if (const char* nul = begin_ + std::strlen(begin_); nul != end_) {
    Fail(nul, "a NUL byte: this is not Python source in an encoding that Python reads");
  }
  MarkBytes();
  ScanIndentation();
  ScanTokens(0);
  if (next_ != tokens_.data() && next_[-1].kind != kNewline) Emit(kNewline, at_);
  for (; indents_.size() > 1; indents_.pop_back()) Emit(kDedent, at_);
  Emit(kEnd, at_);
}

void Scanner::ScanTokens(size_t field_depth) {
  while (true) {
    if (field_depth == 0) ScanCommonTokens();
    if (IsLineBreak(*at_)) {
      if (depth_ == 0) Emit(kNewline, at_);
      SkipLineBreak();
      if (depth_ == 0) ScanIndentation();
      continue;
    }
    if (IsNameByte(*at_)) {
      IsDigit(*at_) ? ScanNumber() : ScanWord();
      continue;
    }
    switch (*at_) {
      case '\0':
        if (depth_ == 0) return;
        Fail(brackets_[depth_], std::string("`") + *brackets_[depth_] + "` is never closed");
      case ' ':
      case '\t':
      case '\f':
        at_ = SkipSpaces(at_ + 1, end_);
        break;
      case '#':
        SkipComment();
        break;
      case '\\':
        SkipContinuation();
        break;
      case '"':
      case '\'':
        ScanString(at_);
        break;
      case ':':
      case '}':
        if (field_depth > 0 && depth_ == field_depth) return;
        [[fallthrough]];
      default:
        ScanOperator();
    }
  }
}

// Spaces alone, after any blank lines and comments.
inline void Scanner::ScanIndentation() {
  for (const char* line = at_;;) {
    const char* first = SkipSpaces(line, end_);
    if (*first > ' ' && *first != '#' && *first != '\\') {
      const auto width = static_cast<int>(first - line);
      at_ = first;
      if (width != indents_.back().wide || width != indents_.back().narrow)
        ChangeIndent({width, width});
      return;
    }
    if (*first == '#') {
      at_ = first;
      SkipComment();
      line = first = at_;
    }
    if (*first != '\n') {
      at_ = line;
      return ScanOddIndentation();
    }
    line = first + 1;
  }
}

void Scanner::ScanOddIndentation() {
  constexpr int kTabWidth = 8;
  Indent indent;
  int continued_at = 0;  // After a backslash, the indentation is that of the line it is on.
  while (*at_ != '\0') {
    const char* run = at_;
    at_ = SkipSpaces(at_, end_);
    indent.wide += static_cast<int>(at_ - run);
    indent.narrow += static_cast<int>(at_ - run);
    if (*at_ == '\t') {
      indent = {(indent.wide / kTabWidth + 1) * kTabWidth, indent.narrow + 1};
      ++at_;
    } else if (*at_ == '\f') {
      indent = {};
      ++at_;
    } else if (*at_ == '\\') {
      if (continued_at == 0) continued_at = indent.wide;
      SkipContinuation();
    } else if (*at_ == '#') {
      SkipComment();
    } else if (IsLineBreak(*at_)) {
      SkipLineBreak();
      indent = {};
      continued_at = 0;
    } else if (*at_ != '\0') {
      ChangeIndent(continued_at > 0 ? Indent{continued_at, continued_at} : indent);
      return;
    }
  }
}

void Scanner::ChangeIndent(Indent indent) {
  constexpr const char* kMixed = "tabs and spaces are mixed in this indentation";
  if (indent.wide > indents_.back().wide) {
    if (indent.narrow <= indents_.back().narrow) Fail(at_, kMixed);
    if (indents_.size() == kMaxIndents) Fail(at_, "too many levels of indentation");
    indents_.push_back(indent);
    Emit(kIndent, at_);
    return;
  }
  for (; indent.wide < indents_.back().wide; indents_.pop_back()) Emit(kDedent, at_);
  if (indent.wide != indents_.back().wide) Fail(at_, "this indentation matches no outer block");
  if (indent.narrow != indents_.back().narrow) Fail(at_, kMixed);
}

void Scanner::ScanWord() {
  const char* start = at_;
  const char* end = start;
  int all_bits = 0;
  while (IsNameByte(*end)) all_bits |= *end++;
  at_ = end;
  if ((*end == '"' || *end == '\'') && ScanString(start)) return;

  const std::string_view word(start, end);
  if (!IsAscii(static_cast<char>(all_bits))) {
    if (const InvalidCharacter invalid = FindInvalidNameCharacter(word); !invalid.text.empty()) {
      Fail(&invalid.text.front(), "invalid character `" + std::string(invalid.text) + "` (" +
                                      CodePoint(invalid.code) + ")");
    }
  }
  Emit(ClassifyWord(word), start);
}

void Scanner::ScanOperator() {
  const char next = at_[1];
  const auto arithmetic = [&](TokenKind kind, int length) {
    if (at_[length] != '=') return EmitNext(kind, length);
    EmitNext(kAugmented, length + 1);
    next_[-1].operation = kind;
  };
  const auto maybe_with_equal = [&](TokenKind with, TokenKind without) {
    next == '=' ? EmitNext(with, 2) : EmitNext(without, 1);
  };
  // clang-format off
  switch (*at_) {
    case '(': return OpenBracket(kLeftParen);
    case '[': return OpenBracket(kLeftBracket);
    case '{': return OpenBracket(kLeftBrace);
    case ')': return CloseBracket(kRightParen, '(');
    case ']': return CloseBracket(kRightBracket, '[');
    case '}': return CloseBracket(kRightBrace, '{');
    case ',': return EmitNext(kComma, 1);
    case ';': return EmitNext(kSemicolon, 1);
    case '~': return EmitNext(kTilde, 1);
    case ':': return maybe_with_equal(kWalrus, kColon);
    case '=': return maybe_with_equal(kEqualEqual, kEqual);
    case '!': return maybe_with_equal(kNotEqual, kExclamation);
    case '+': return arithmetic(kPlus, 1);
    case '@': return arithmetic(kAt, 1);
    case '%': return arithmetic(kPercent, 1);
    case '|': return arithmetic(kBar, 1);
    case '^': return arithmetic(kCaret, 1);
    case '&': return arithmetic(kAmpersand, 1);
    case '-': return next == '>' ? EmitNext(kArrow, 2) : arithmetic(kMinus, 1);
    case '*': return next == '*' ? arithmetic(kDoubleStar, 2) : arithmetic(kStar, 1);
    case '/': return next == '/' ? arithmetic(kDoubleSlash, 2) : arithmetic(kSlash, 1);
    case '>': return next == '>' ? arithmetic(kRightShift, 2) : maybe_with_equal(kGreaterEqual, kGreater);
    case '<':
      if (next == '>') Fail(at_, "`<>` for `!=`: this is Python 2");
      return next == '<' ? arithmetic(kLeftShift, 2) : maybe_with_equal(kLessEqual, kLess);
    case '.':
      if (IsDigit(next)) return ScanNumber();
      return next == '.' && at_[2] == '.' ? EmitNext(kEllipsis, 3) : EmitNext(kDot, 1);
    case '`': Fail(at_, "backticks for `repr`: this is Python 2");
    case '$':
    case '?': Fail(at_, std::string("invalid character `") + *at_ + "`");
    default: Fail(at_, "invalid character " + CodePoint(static_cast<char32_t>(*at_)));
  }
  // clang-format on
}

void Scanner::OpenBracket(TokenKind kind) {
  if (depth_ == kMaxBrackets) {
    Fail(at_, "more than " + std::to_string(kMaxBrackets) + " nested brackets");
  }
  brackets_[++depth_] = at_;
  EmitNext(kind, 1);
}

void Scanner::CloseBracket(TokenKind kind, char opener) {
  if (depth_ == 0) Fail(at_, std::string("`") + *at_ + "` closes nothing");
  if (*brackets_[depth_] != opener) {
    Fail(at_, std::string("`") + *at_ + "` does not match the open `" + *brackets_[depth_] + "`");
  }
  --depth_;
  EmitNext(kind, 1);
}

inline void Scanner::SkipComment() {
  const uint32_t begin = Offset(at_);
  at_ = SkipToLineEnd(at_, end_);
  if (comments_ != nullptr) comments_->push_back({begin, Offset(at_)});
}

void Scanner::SkipLineBreak() { at_ += at_[0] == '\r' && at_[1] == '\n' ? 2 : 1; }

void Scanner::SkipContinuation() {
  const char* backslash = at_++;
  if (!IsLineBreak(*at_)) Fail(backslash, "a backslash must be the last character of its line");
  SkipLineBreak();
  if (at_ == end_) Fail(backslash, "the file ends after a backslash");
}

void Scanner::Finish(TokenKind kind, uint32_t offset) {
  at_ = begin_ + offset;
  Emit(kind, at_);
}

Token* TokenList::Grow(size_t capacity) {
  auto larger = std::make_unique_for_overwrite<Token[]>(capacity);
  std::copy(data(), limit_, larger.get());
  const ptrdiff_t size = limit_ - data();
  tokens_ = std::move(larger);
  limit_ = data() + capacity;
  return data() + size;
}

Tokens Lex(const std::string& text, std::vector<Span>* comments) {
  Tokens tokens;
  Scanner scanner(text, tokens.list, comments);
  try {
    scanner.ScanFile();
  } catch (SyntaxError& error) {
    scanner.Finish(kError, error.offset);
    tokens.error = std::move(error);
  }
  return tokens;
}

std::vector<Span> FindComments(const std::string& text) {
  std::vector<Span> comments;
  Lex(text, &comments);
  return comments;
}

}  // namespace irtool::python
