// Tells keywords from names, by a perfect hash of their bytes and with no branch.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

#include "ir/python/token.h"

namespace irtool::python {
namespace keywords {

// A keyword fits in one, filled up with zeros.
constexpr uint64_t Packed(std::string_view text) {
  std::array<char, sizeof(uint64_t)> bytes{};
  if (text.size() <= bytes.size()) std::ranges::copy(text, bytes.begin());
  return std::bit_cast<uint64_t>(bytes);
}

struct Keyword {
  uint64_t bytes = ~uint64_t{0};
  TokenKind kind = TokenKind::kName;
};

inline constexpr Keyword kKeywords[] = {
#define IRTOOL_KEYWORD(name, text) {Packed(text), TokenKind::k##name},
    IRTOOL_KEYWORDS(IRTOOL_KEYWORD)
#undef IRTOOL_KEYWORD
};

inline constexpr int kSlotBits = 7;

constexpr size_t SlotOf(uint64_t bytes, uint64_t factor) {
  return bytes * factor >> (64 - kSlotBits);
}

inline constexpr uint64_t kFactor = [] {
  for (uint64_t factor = 1;; factor += 0x9E3779B97F4A7C16) {
    std::array<bool, 1 << kSlotBits> taken{};
    const auto takes = [&](Keyword each) {
      return !std::exchange(taken[SlotOf(each.bytes, factor)], true);
    };
    if (std::ranges::all_of(kKeywords, takes)) return factor;
  }
}();

inline constexpr auto kTable = [] {
  std::array<Keyword, 1 << kSlotBits> table{};
  table.fill({});  // GCC 12 leaves zeros otherwise.
  for (const Keyword& keyword : kKeywords) table[SlotOf(keyword.bytes, kFactor)] = keyword;
  return table;
}();

// By size: what packs eight bytes that start with a word.
inline constexpr auto kMasks = [] {
  std::array<uint64_t, 65> masks{};
  for (size_t size = 0; size <= sizeof(uint64_t); ++size)
    masks[size] = Packed({"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", size});
  return masks;
}();

inline TokenKind Find(uint64_t bytes, TokenKind otherwise) {
  const Keyword& keyword = kTable[SlotOf(bytes, kFactor)];
  const int difference = static_cast<int>(keyword.kind) - static_cast<int>(otherwise);
  return static_cast<TokenKind>(static_cast<int>(otherwise) +
                                (difference & -int{keyword.bytes == bytes}));
}

}  // namespace keywords

// The keyword that `word` spells, or TokenKind::kName.
inline TokenKind ClassifyWord(std::string_view word) {
  return keywords::Find(keywords::Packed(word), TokenKind::kName);
}

// Likewise, for at most 64 bytes at a place where eight can be read.
inline TokenKind KeywordAt(const char* at, size_t size, TokenKind otherwise) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, at, sizeof bytes);
  return keywords::Find(bytes & keywords::kMasks[size], otherwise);
}

}  // namespace irtool::python
