// Numbers and strings, with f-strings as in PEP 701 and t-strings as in PEP 750.
#include <algorithm>
#include <charconv>
#include <cstring>

#include "ir/python/characters.h"
#include "ir/python/runs.h"
#include "ir/python/scanner.h"
#include "ir/tree/source.h"

namespace irtool::python {
namespace {

using enum TokenKind;
using DigitTest = bool (*)(char);

DigitTest DigitsOfBase(char letter) {
  switch (ToLower(letter)) {
    case 'x':
      return IsHexDigit;
    case 'o':
      return [](char c) { return c >= '0' && c <= '7'; };
    case 'b':
      return [](char c) { return c == '0' || c == '1'; };
    default:
      return nullptr;
  }
}

// `1if x else 2` is still valid.
bool MayFollowNumber(std::string_view rest) {
  constexpr std::string_view kWords[] = {"and", "else", "for", "if", "in", "is", "not", "or"};
  return std::ranges::any_of(kWords, [&](auto word) { return rest.starts_with(word); });
}

}  // namespace

void Scanner::SkipDigits(bool (*is_digit)(char), const char* start) {
  while (true) {
    if (!is_digit(*at_)) Fail(start, "invalid number");
    while (is_digit(*at_)) ++at_;
    if (*at_ != '_') return;
    ++at_;
  }
}

void Scanner::ScanNumber() {
  const char* start = at_;
  TokenKind kind = kInt;
  if (const DigitTest is_digit = *at_ == '0' ? DigitsOfBase(at_[1]) : nullptr) {
    at_ += at_[2] == '_' ? 3 : 2;
    SkipDigits(is_digit, start);
  } else {
    if (*at_ != '.') SkipDigits(IsDigit, start);
    if (*at_ == '.') {
      kind = kFloat;
      if (IsDigit(*++at_)) SkipDigits(IsDigit, start);
    }
    if (ToLower(*at_) == 'e' && (IsDigit(at_[1]) || at_[1] == '+' || at_[1] == '-')) {
      kind = kFloat;
      at_ += IsDigit(at_[1]) ? 1 : 2;
      SkipDigits(IsDigit, start);
    }
    if (ToLower(*at_) == 'j') {
      kind = kComplex;
      ++at_;
    }
    if (kind == kInt && *start == '0' && start + std::strspn(start, "0_") < at_) {
      Fail(start, "an octal number without `0o`: this is Python 2");
    }
  }
  if (IsNameByte(*at_) && IsAscii(*at_) && !MayFollowNumber({at_, end_})) {
    const bool is_long = kind == kInt && ToLower(*at_) == 'l' && !IsNameByte(at_[1]);
    Fail(start, is_long ? "a number that ends in `L`: this is Python 2" : "invalid number");
  }
  Emit(kind, start);
}

bool Scanner::ScanString(const char* start) {
  if (at_ - start > 2) return false;
  bool is_raw = false;
  char type = 0;
  for (const char* letter = start; letter != at_; ++letter) {
    if (ToLower(*letter) == 'r' && !is_raw) {
      is_raw = true;
    } else if (type == 0 &&
               std::string_view("bftu").find(ToLower(*letter)) != std::string_view::npos) {
      type = ToLower(*letter);
    } else {
      return false;
    }
  }
  if (is_raw && type == 'u' && ToLower(*start) == 'r') return false;
  if (is_raw && type == 'u') Fail(start, "a `ur` string: this is Python 2");

  const Quote quote{start, *at_, at_[1] == *at_ && at_[2] == *at_, is_raw, type == 'b'};
  const int quote_length = quote.triple ? 3 : 1;
  at_ += quote_length;
  if (type == 'f' || type == 't') {
    Emit(type == 'f' ? kFStringStart : kTStringStart, start);
    ScanInterpolatedText(quote, 0);
    EmitNext(kStringEnd, quote_length);
    return true;
  }

  while (at_ = SkipStringText(at_, end_, quote.mark, quote.triple), !AtClosingQuote(quote))
    SkipStringCharacter(quote);
  at_ += quote_length;
  if (quote.bytes && !std::all_of(start, at_, IsAscii)) {
    Fail(start, "a bytes literal can hold only ASCII characters");
  }
  Emit(quote.bytes ? kBytes : kString, start);
  return true;
}

bool Scanner::AtClosingQuote(const Quote& quote) const {
  return *at_ == quote.mark && (!quote.triple || (at_[1] == quote.mark && at_[2] == quote.mark));
}

void Scanner::SkipStringCharacter(const Quote& quote) {
  if (*at_ == '\0' || (IsLineBreak(*at_) && !quote.triple)) {
    Fail(quote.start, "this string is never closed");
  }
  if (*at_ == '\\') {
    SkipEscape(quote);
  } else {
    ++at_;
  }
}

void Scanner::SkipEscape(const Quote& quote) {
  const char* backslash = at_++;
  const char letter = *at_;
  if (letter == '\0' || letter == '{' || letter == '}') return;  // A brace keeps its meaning.
  if (IsLineBreak(letter)) return SkipLineBreak();
  ++at_;
  if (quote.raw || (quote.bytes && letter != 'x')) return;

  if (letter == 'N') {
    const char* close = *at_ == '{' ? at_ + std::strcspn(at_, "}'\"\r\n") : at_;
    if (*close != '}' || close <= at_ + 1) Fail(backslash, "`\\N` needs a name in braces");
    at_ = close + 1;
  } else if (letter == 'x' || letter == 'u' || letter == 'U') {
    constexpr uint32_t kLastCodePoint = 0x10FFFF;
    const ptrdiff_t digits = letter == 'x' ? 2 : (letter == 'u' ? 4 : 8);
    uint32_t code = 0;
    const char* stop = std::from_chars(at_, at_ + std::min(digits, end_ - at_), code, 16).ptr;
    if (stop - at_ != digits || code > kLastCodePoint) {
      Fail(backslash, std::string("invalid `\\") + letter +
                          "` escape: double the backslash, or use a raw string");
    }
  }
}

// At depth 0 this is the string's own text, up to its closing quote; below, a format up to its `}`.
void Scanner::ScanInterpolatedText(const Quote& quote, int format_depth) {
  while (!AtClosingQuote(quote)) {
    if (*at_ != '{' && *at_ != '}') {
      SkipStringCharacter(quote);
    } else if (format_depth == 0 && at_[1] == *at_) {
      at_ += 2;
    } else if (*at_ == '{') {
      ScanField(quote, format_depth);
    } else if (format_depth > 0) {
      return;
    } else {
      Fail(at_, "a single `}` in an f-string: double it");
    }
  }
  if (format_depth > 0) Fail(at_, "expected `}` in this f-string");
}

void Scanner::ScanField(const Quote& quote, int format_depth) {
  constexpr int kMaxFormatDepth = 2;
  if (format_depth > kMaxFormatDepth) Fail(at_, "this f-string's format is nested too deeply");
  OpenBracket(kLeftBrace);
  ScanTokens(depth_);
  if (*at_ == ':') {
    EmitNext(kColon, 1);
    ScanInterpolatedText(quote, format_depth + 1);
  }
  CloseBracket(kRightBrace, '{');
}

}  // namespace irtool::python
