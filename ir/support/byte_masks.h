// Tests many bytes at once: sixteen at a time with SSE2, and otherwise one by one. A test takes one
// byte or a vector of them. For a vector, it gives -1 where it holds.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace irtool {

// A bit for each of sixteen bytes, from the lowest.
template <typename Test>
uint64_t MaskOf16(const char* at, Test holds) {
#ifdef __SSE2__
  using Bytes = uint8_t __attribute__((vector_size(16)));
  Bytes bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return static_cast<unsigned>(_mm_movemask_epi8(reinterpret_cast<__m128i>(holds(bytes))));
#else
  uint64_t mask = 0;
  for (int i = 0; i < 16; ++i) mask |= uint64_t{holds(static_cast<uint8_t>(at[i])) != 0} << i;
  return mask;
#endif
}

template <typename Test>
uint64_t MaskOf64(const char* at, Test holds) {
  return MaskOf16(at, holds) | MaskOf16(at + 16, holds) << 16 | MaskOf16(at + 32, holds) << 32 |
         MaskOf16(at + 48, holds) << 48;
}

// The test must fail at `end`, if not before.
template <typename Test>
const char* SkipWhile(const char* at, [[maybe_unused]] const char* end, Test holds) {
#ifdef __SSE2__
  for (; end - at >= 16; at += 16) {
    const uint64_t run = MaskOf16(at, holds);
    if (run != 0xFFFF) return at + std::countr_one(run);
  }
#endif
  while (holds(static_cast<uint8_t>(*at))) ++at;
  return at;
}

// Calls `visit` with the offset of each byte that passes the test, in order.
template <typename Test, typename Visit>
void ForEachWhere(std::string_view text, Test holds, Visit visit) {
  size_t at = 0;
  for (; at + 64 <= text.size(); at += 64) {
    for (uint64_t places = MaskOf64(&text[at], holds); places != 0; places &= places - 1)
      visit(at + static_cast<size_t>(std::countr_zero(places)));
  }
  for (; at < text.size(); ++at) {
    if (holds(static_cast<uint8_t>(text[at]))) visit(at);
  }
}

// For a whole file, where `find` would stop at each first letter.
inline bool HasSubstring(std::string_view text, std::string_view word) {
  if (word.empty()) return true;
  const auto places_of = [&](size_t at, size_t letter) {
    return MaskOf64(&text[at + letter],
                    [wanted = static_cast<uint8_t>(word[letter])](auto c) { return c == wanted; });
  };
  size_t at = 0;
  for (; at + 64 + word.size() <= text.size(); at += 64) {
    for (uint64_t places = places_of(at, 0) & places_of(at, word.size() - 1); places != 0;
         places &= places - 1) {
      if (text.substr(at + static_cast<size_t>(std::countr_zero(places))).starts_with(word))
        return true;
    }
  }
  return text.find(word, at) != std::string_view::npos;
}

}  // namespace irtool
