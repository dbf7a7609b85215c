// Names, digits and signs of one byte, which are five tokens in six. No processor can predict which
// comes next, so all take the same steps: bit masks say where they start, and tables what they are.
#include <array>
#include <bit>
#include <span>

#include "ir/python/characters.h"
#include "ir/python/keywords.h"
#include "ir/python/runs.h"
#include "ir/python/scanner.h"

namespace irtool::python {
namespace {

constexpr size_t kWindow = 64;

// Sets of bytes that may follow a token, a bit each.
enum : uint8_t {
  kAnyByte = 1,
  kQuoteOrForeign = 2,
  kLetter = 4,
  kDigit = 8,
  kPoint = 16,
  kEqualSign = 32,
  kSecondSign = 64,  // Of `**`, `//`, `<<`, `<>`, `>>` and `->`.
};

// What a byte says as the first of a token, and as the one after a token.
struct alignas(8) Referents {
  TokenKind kind = TokenKind::kError;
  uint8_t unless_before = kAnyByte;
  uint8_t sets = kAnyByte;
  uint8_t name_mask = 0;  // All ones if the token goes on as a name does.
  int8_t opens = 0;       // -1 if it closes a bracket.
  char opener = 0;        // The bracket that it closes.
  char opener_mask = 0;
};

constexpr auto kMeanings = [] {
  using enum TokenKind;
  std::array<Referents, 256> table{};
  table.fill({});  // GCC 12 leaves zeros otherwise.
  const auto of = [&](char c) -> Referents& { return table[static_cast<uint8_t>(c)]; };
  const auto token = [&](char c, TokenKind kind, int unless_before = 0) {
    of(c).kind = kind;
    of(c).unless_before = static_cast<uint8_t>(unless_before);
  };
  for (size_t byte = 0; byte < table.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    if (!IsAscii(c) || c == '"' || c == '\'') {
      of(c).sets |= kQuoteOrForeign;
    } else if (IsDigit(c)) {
      of(c).sets |= kDigit;
      token(c, kInt, kQuoteOrForeign | kLetter | kDigit | kPoint);
    } else if (kIsAsciiName(static_cast<uint8_t>(c)) != 0) {
      of(c).sets |= kLetter;
      of(c).name_mask = 0xFF;
      token(c, kName, kQuoteOrForeign);
    }
  }
  of('.').sets |= kPoint;
  of('=').sets |= kEqualSign;
  for (const char c : {'*', '/', '<', '>'}) of(c).sets |= kSecondSign;

  token(',', kComma);
  token('.', kDot, kDigit | kPoint);
  token('=', kEqual, kEqualSign);
  token(':', kColon, kEqualSign);
  for (const auto& [c, kind] : {std::pair('+', kPlus),
                                {'-', kMinus},
                                {'*', kStar},
                                {'/', kSlash},
                                {'<', kLess},
                                {'>', kGreater}})
    token(c, kind, kEqualSign | kSecondSign);
  const auto brackets = [&](char left, TokenKind left_kind, char right, TokenKind right_kind) {
    token(left, left_kind);
    token(right, right_kind);
    of(left).opens = 1;
    of(right).opens = -1;
    of(right).opener = left;
    of(right).opener_mask = 0x7F;
  };
  brackets('(', kLeftParen, ')', kRightParen);
  brackets('[', kLeftBracket, ']', kRightBracket);
  brackets('{', kLeftBrace, '}', kRightBrace);
  return table;
}();

const Referents& MeaningOf(char c) { return kMeanings[static_cast<uint8_t>(c)]; }

}  // namespace

void Scanner::MarkBytes() {
  const size_t blocks = Offset(end_) / kWindow;
  if (blocks < 2) return;
  marks_ = std::make_unique_for_overwrite<Marks[]>(blocks);
  const char* at = begin_;
  for (Marks& marks : std::span(marks_.get(), blocks)) {
    const uint64_t spaces = MaskOf64(at, kIsSpace);
    marks = {MaskOf64(at, kIsAsciiName), spaces,
             MaskOf64(at, [](auto c) { return c <= '\''; }) ^ spaces};
    at += kWindow;
  }
  // A keyword is read as eight bytes.
  marked_ = (blocks - 1) * kWindow - sizeof(uint64_t);
}

// Stops at any other token, at a fault, and near a limit or the end of the text.
void Scanner::ScanCommonTokens() {
  const char* const text = begin_;
  Token* next = next_;
  size_t depth = depth_;
  size_t window = Offset(at_);
  while (window < marked_ && tokens_.limit() - next >= ptrdiff_t{kWindow} &&
         depth + kWindow <= kMaxBrackets) {
    const Marks* const marks = &marks_[window / kWindow];
    const auto in_window = [&](uint64_t Marks::* part) {
      const size_t shift = window % kWindow;
      return (marks[0].*part >> shift) | (marks[1].*part << 1 << (kWindow - 1 - shift));
    };
    const uint64_t names = in_window(&Marks::names);
    const uint64_t stops = in_window(&Marks::stops);
    // A name that reaches the edge is left for the next window.
    const auto size = static_cast<size_t>(stops != 0 ? std::countr_zero(stops)
                                                     : kWindow - std::countl_one(names));
    if (size == 0) break;
    const uint64_t inside_names = names & (names << 1);
    uint64_t starts =
        ~(in_window(&Marks::spaces) | inside_names) & (~uint64_t{0} >> (kWindow - size));
    for (; starts != 0; starts &= starts - 1) {
      const int place = std::countr_zero(starts);
      const size_t begin = window + static_cast<size_t>(place);
      const Referents& first = MeaningOf(text[begin]);
      const size_t length = 1 + (std::countr_one(names >> place >> 1) & first.name_mask);
      const int goes_on = first.unless_before & MeaningOf(text[begin + length]).sets;
      const int mismatches = (*brackets_[depth] ^ first.opener) & first.opener_mask;
      if ((goes_on | mismatches) != 0) break;
      brackets_[depth + 1] = text + begin;
      depth += first.opens;
      next->kind = KeywordAt(text + begin, length, first.kind);
      next->begin = static_cast<uint32_t>(begin);
      next++->end = static_cast<uint32_t>(begin + length);
    }
    window += starts != 0 ? static_cast<size_t>(std::countr_zero(starts)) : size;
    if ((starts | stops) != 0) break;
  }
  at_ = text + window;
  next_ = next;
  depth_ = depth;
}

}  // namespace irtool::python
