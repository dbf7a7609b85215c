// The ends of runs of like bytes: sixteen bytes at a time with SSE2, and otherwise one by one.
// The text ends in a NUL at `end`, which belongs to no run.
#pragma once

#include <bit>
#include <cstring>

#include "ir/python/characters.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace irtool::python {

// `holds` takes one byte or a vector of them. For a vector, it gives -1 where it holds.
template <typename Test>
const char* SkipWhile(const char* at, [[maybe_unused]] const char* end, Test holds) {
#ifdef __SSE2__
  using Bytes = signed char __attribute__((vector_size(16)));
  for (; end - at >= 16; at += 16) {
    Bytes bytes;
    std::memcpy(&bytes, at, sizeof bytes);
    const auto run =
        static_cast<unsigned>(_mm_movemask_epi8(reinterpret_cast<__m128i>(holds(bytes))));
    if (run != 0xFFFF) return at + std::countr_one(run);
  }
#endif
  while (holds(static_cast<signed char>(*at))) ++at;
  return at;
}

inline const char* SkipSpaces(const char* at, const char* end) {
  return SkipWhile(at, end, [](auto c) { return c == ' '; });
}

inline const char* SkipAsciiName(const char* at, const char* end) {
  return SkipWhile(at, end, [](auto c) {
    const auto lower = c | 0x20;
    return ((lower > '`') & (lower < '{')) | ((c > '/') & (c < ':')) | (c == '_');
  });
}

inline const char* SkipToLineEnd(const char* at, const char* end) {
  return SkipWhile(at, end, [](auto c) { return (c != '\n') & (c != '\r') & (c != '\0'); });
}

// Up to the quote or a backslash, and in a string of one line also up to its end.
inline const char* SkipStringText(const char* at, const char* end, char quote, bool is_triple) {
  const auto mark = static_cast<signed char>(quote);
  const signed char feed = is_triple ? 0 : '\n';
  const signed char carriage = is_triple ? 0 : '\r';
  return SkipWhile(at, end, [=](auto c) {
    return (c != mark) & (c != '\\') & (c != feed) & (c != carriage) & (c != '\0');
  });
}

}  // namespace irtool::python
