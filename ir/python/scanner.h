// The lexer's state. lexer.cc scans lines, names and operators; lex_literals.cc the rest.
// lex_common.cc is a quicker way through the tokens that need no thought.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/python/lexer.h"

namespace irtool::python {

// Reads up to the NUL that ends every std::string, so no step needs a bounds check.
class Scanner {
 public:
  Scanner(const std::string& text, TokenList& tokens, std::vector<Span>* comments)
      : begin_(text.data()),
        end_(begin_ + text.size()),
        at_(begin_),
        tokens_(tokens),
        next_(tokens_.Grow(text.size() / kTypicalBytesPerToken + 8)),
        comments_(comments) {
    brackets_[0] = end_;
    indents_.reserve(8);
    indents_.emplace_back();
  }

  // Throws SyntaxError.
  void ScanFile();
  // Adds the last token.
  void Finish(TokenKind kind, uint32_t offset);

 private:
  static constexpr size_t kTypicalBytesPerToken = 4;
  static constexpr size_t kMaxBrackets = 200;  // As in CPython.

  // Indentation is measured with tabs as 8 columns and as 1. Both must agree.
  struct Indent {
    int wide = 0;
    int narrow = 0;
  };

  struct Quote {
    const char* start = nullptr;  // Of the prefix.
    char mark = 0;
    bool triple = false;
    bool raw = false;
    bool bytes = false;
  };

  // Scans tokens to the end of the file, or in a string's replacement field to the `}` or `:` that
  // ends its expression. `field_depth` is then the number of brackets open at its start.
  void ScanTokens(size_t field_depth);
  void MarkBytes();
  void ScanCommonTokens();
  void ScanIndentation();
  void ScanOddIndentation();
  void ChangeIndent(Indent indent);
  void ScanWord();
  void ScanOperator();
  void OpenBracket(TokenKind kind);
  void CloseBracket(TokenKind kind, char opener);
  void SkipComment();
  void SkipLineBreak();
  void SkipContinuation();

  void ScanNumber();
  void SkipDigits(bool (*is_digit)(char), const char* start);
  // Returns false if the word at `start` is not a string prefix.
  bool ScanString(const char* start);
  bool AtClosingQuote(const Quote& quote) const;
  void SkipStringCharacter(const Quote& quote);
  void SkipEscape(const Quote& quote);
  void ScanInterpolatedText(const Quote& quote, int format_depth);
  void ScanField(const Quote& quote, int format_depth);

  uint32_t Offset(const char* at) const { return static_cast<uint32_t>(at - begin_); }
  [[gnu::always_inline]] void Emit(TokenKind kind, const char* start) {
    if (next_ == tokens_.limit())
      next_ = tokens_.Grow(2 * static_cast<size_t>(next_ - tokens_.data()));
    *next_++ = {kind, kind, Offset(start), Offset(at_)};
  }
  void EmitNext(TokenKind kind, int length) {
    at_ += length;
    Emit(kind, at_ - length);
  }
  [[noreturn, gnu::cold]] void Fail(const char* at, std::string_view message) const {
    throw SyntaxError{Offset(at), std::string(message)};
  }

  const char* begin_;
  const char* end_;
  const char* at_;
  TokenList& tokens_;
  Token* next_;
  std::vector<Span>* comments_;  // Null if they are not wanted.
  std::vector<Indent> indents_;
  // A bit for each byte of the text, but for its last few.
  struct Marks {
    uint64_t names;
    uint64_t spaces;
    uint64_t stops;  // Line breaks, quotes, `#` and a few more that start no common token.
  };
  std::unique_ptr<Marks[]> marks_;
  size_t marked_ = 0;  // Where the last window of 64 marked bytes starts, plus one.
  size_t depth_ = 0;
  // The open ones, from place 1. Place 0 matches none, and the last is spare.
  const char* brackets_[kMaxBrackets + 2];
};

}  // namespace irtool::python
