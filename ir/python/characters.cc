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

}  // namespace irtool::python
