// The ends of runs of like bytes. The text ends in a NUL at `end`, which belongs to no run.
#pragma once

#include "ir/support/byte_masks.h"

namespace irtool::python {

inline constexpr auto kIsSpace = [](auto c) { return c == ' '; };
inline constexpr auto kIsAsciiName = [](auto c) {
  using Byte = decltype(c);
  return (static_cast<Byte>((c | 0x20) - 'a') <= 25) | (static_cast<Byte>(c - '0') <= 9) |
         (c == '_');
};

inline const char* SkipSpaces(const char* at, const char* end) {
  return SkipWhile(at, end, kIsSpace);
}

inline const char* SkipToLineEnd(const char* at, const char* end) {
  return SkipWhile(at, end, [](auto c) { return ((c == '\n') | (c == '\r') | (c == '\0')) == 0; });
}

// Up to the quote or a backslash, and in a string of one line also up to its end.
inline const char* SkipStringText(const char* at, const char* end, char quote, bool is_triple) {
  const auto mark = static_cast<uint8_t>(quote);
  const uint8_t feed = is_triple ? 0 : '\n';
  const uint8_t carriage = is_triple ? 0 : '\r';
  return SkipWhile(at, end, [=](auto c) {
    return ((c == mark) | (c == '\\') | (c == feed) | (c == carriage) | (c == '\0')) == 0;
  });
}

}  // namespace irtool::python
