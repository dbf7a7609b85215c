// Which characters and words the lexer gives a meaning to.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "ir/python/token.h"

namespace irtool::python {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr char ToLower(char c) { return static_cast<char>(c | 0x20); }
constexpr bool IsHexDigit(char c) { return IsDigit(c) || (ToLower(c) >= 'a' && ToLower(c) <= 'f'); }
constexpr bool IsAscii(char c) { return (c & 0x80) == 0; }

// Every non-ASCII byte counts; FindInvalidNameCharacter has the last word on those.
inline bool IsNameByte(char c) {
  static constexpr auto kTable = [] {
    std::array<bool, 256> table{};
    for (size_t i = 0; i < table.size(); ++i) {
      const auto byte = static_cast<char>(i);
      table[i] = !IsAscii(byte) || IsDigit(byte) || byte == '_' ||
                 (ToLower(byte) >= 'a' && ToLower(byte) <= 'z');
    }
    return table;
  }();
  return kTable[static_cast<unsigned char>(c)];
}

struct InvalidCharacter {
  std::string_view text;  // Empty if the name is valid.
  char32_t code = 0;
};
InvalidCharacter FindInvalidNameCharacter(std::string_view name);

}  // namespace irtool::python
