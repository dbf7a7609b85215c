// A set of names written as one string, for tables that cost nothing at start-up.
#pragma once

#include <algorithm>
#include <string_view>

namespace irtool {

struct Words {
  std::string_view text;  // Separated by spaces.

  constexpr bool Contains(std::string_view word) const {
    if (word.empty()) return false;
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
};

}  // namespace irtool
