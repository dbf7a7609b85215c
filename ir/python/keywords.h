// Tells keywords from names, by a perfect hash.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "ir/python/token.h"

namespace irtool::python {
namespace keywords {

struct Keyword {
  std::string_view text;
  TokenKind kind = TokenKind::kName;
};

inline constexpr Keyword kKeywords[] = {
#define IRTOOL_KEYWORD(name, text) {text, TokenKind::k##name},
    IRTOOL_KEYWORDS(IRTOOL_KEYWORD)
#undef IRTOOL_KEYWORD
};

inline constexpr size_t kSlots = 128;

constexpr size_t SlotOf(std::string_view word) {
  const auto first = static_cast<unsigned char>(word.front());
  const auto last = static_cast<unsigned char>(word.back());
  return (first + last * size_t{11} + word.size()) % kSlots;
}

inline constexpr auto kKeywordTable = [] {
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

}  // namespace keywords

// The keyword that `word` spells, or TokenKind::kName.
inline TokenKind ClassifyWord(std::string_view word) {
  const keywords::Keyword& keyword = keywords::kKeywordTable[keywords::SlotOf(word)];
  return keyword.text == word ? keyword.kind : TokenKind::kName;
}

}  // namespace irtool::python
