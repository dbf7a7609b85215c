#include "ir/python/characters.h"

#include <algorithm>
#include <bit>
#include <span>

namespace irtool::python {
namespace {

#include "ir/python/identifier_table.inc"

bool InRanges(std::span<const char32_t> boundaries, char32_t code) {
  return (std::ranges::upper_bound(boundaries, code) - boundaries.begin()) % 2 == 1;
}

struct Keyword {
  std::string_view text;
  TokenKind kind = TokenKind::kName;
};

constexpr Keyword kKeywords[] = {
#define IRTOOL_KEYWORD(name, text) {text, TokenKind::k##name},
    IRTOOL_KEYWORDS(IRTOOL_KEYWORD)
#undef IRTOOL_KEYWORD
};

constexpr size_t kSlots = 128;

constexpr size_t SlotOf(std::string_view word) {
  const auto first = static_cast<unsigned char>(word.front());
  const auto last = static_cast<unsigned char>(word.back());
  return (first * size_t{3} + last * size_t{5} + word.size() * 1 +
          static_cast<unsigned char>(word[1])) %
         kSlots;
}

constexpr auto kKeywordTable = [] {
  std::array<Keyword, kSlots> table{};
  table.fill({"", TokenKind::kName});
  for (const Keyword& keyword : kKeywords) table[SlotOf(keyword.text)] = keyword;
  return table;
}();

static_assert(std::ranges::all_of(kKeywords,
                                  [](const Keyword& keyword) {
                                    return kKeywordTable[SlotOf(keyword.text)].kind == keyword.kind;
                                  }),
              "two keywords share a slot: choose other factors in SlotOf");

}  // namespace

InvalidCharacter FindInvalidNameCharacter(std::string_view name) {
  for (size_t i = 0; i < name.size(); ++i) {
    if (IsAscii(name[i])) continue;
    const auto lead = static_cast<unsigned char>(name[i]);
    const std::string_view text = name.substr(i, static_cast<size_t>(std::countl_one(lead)));
    char32_t code = lead & (0x7FU >> text.size());
    for (const char byte : text.substr(1)) code = (code << 6) | static_cast<char32_t>(byte & 0x3F);
    if (!(i == 0 ? InRanges(kIdentifierStart, code) : InRanges(kIdentifierContinue, code))) {
      return {text, code};
    }
    i += text.size() - 1;
  }
  return {};
}

TokenKind ClassifyWord(std::string_view word) {
  if (word.size() < 2) return TokenKind::kName;
  const Keyword& keyword = kKeywordTable[SlotOf(word)];
  return keyword.text == word ? keyword.kind : TokenKind::kName;
}

}  // namespace irtool::python
