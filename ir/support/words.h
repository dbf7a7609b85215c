// A set of names written as one string, for tables that cost nothing at start-up.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace irtool {

class Words {
 public:
  constexpr Words() = default;
  // The words are separated by spaces.
  constexpr explicit Words(std::string_view words) : text(words) { marks_.fill(~uint64_t{0}); }
  template <size_t kSize>
  consteval Words(const char (&words)[kSize]) : text(words) {  // NOLINT(*-explicit-*)
    for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
      end = std::min(text.find(' ', at), text.size());
      const size_t mark = end > at ? MarkOf(text.substr(at, end - at)) : 0;
      marks_[mark / 64] |= uint64_t{1} << mark % 64;
    }
  }

  std::string_view text;

  constexpr bool Contains(std::string_view word) const {
    if (word.empty() || (marks_[MarkOf(word) / 64] >> MarkOf(word) % 64 & 1) == 0) return false;
    for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
      const size_t end = at + word.size();
      if ((at == 0 || text[at - 1] == ' ') && (end == text.size() || text[end] == ' ')) return true;
    }
    return false;
  }

  // Like Contains, by bisection, for a long list that is sorted and ends with a space.
  constexpr bool ContainsSorted(std::string_view word) const {
    for (std::string_view rest = text; !rest.empty();) {
      const size_t end = rest.find(' ', rest.size() / 2);
      const size_t begin = rest.rfind(' ', end - 1) + 1;
      const std::string_view middle = rest.substr(begin, end - begin);
      if (middle == word) return true;
      rest = word < middle ? rest.substr(0, begin) : rest.substr(end + 1);
    }
    return false;
  }

  // Whether `name` starts with one of the words.
  constexpr bool HasPrefixOf(std::string_view name) const {
    for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
      end = std::min(text.find(' ', at), text.size());
      if (name.starts_with(text.substr(at, end - at))) return true;
    }
    return false;
  }

 private:
  static constexpr size_t MarkOf(std::string_view word) {
    return (word.size() * 37 + static_cast<uint8_t>(word.front()) * size_t{11} +
            static_cast<uint8_t>(word.back())) %
           256;
  }

  std::array<uint64_t, 4> marks_{};  // A bit for each word, which turns most others away at once.
};

}  // namespace irtool
