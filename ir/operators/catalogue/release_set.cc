#include "ir/operators/catalogue/release_set.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "ir/support/text.h"

namespace irtool {

Release ReleaseIn(std::string_view text) {
  Release release;
  const char* end = text.data() + text.size();
  const char* dot = std::from_chars(text.data(), end, release.major).ptr;
  if (dot != end) std::from_chars(dot + 1, end, release.minor);
  return release;
}

ReleaseSet ReleaseSet::Within(std::string_view ranges) const {
  uint64_t bits = 0;
  for (const std::string_view range : Split(ranges, '+')) {
    const std::string_view to = range.substr(range.find('-') + 1);
    bits |= Below(to.empty() ? kEnd : ReleaseIn(to), /*or_at=*/true) &
            ~(range.starts_with('-') ? 0 : Below(ReleaseIn(range)));
  }
  return With(bits_ & bits);
}

std::optional<Release> ReleaseSet::first() const {
  if (empty()) return std::nullopt;
  return covered_[static_cast<size_t>(std::countr_zero(bits_))];
}

std::optional<Release> ReleaseSet::last() const {
  if (empty()) return std::nullopt;
  return covered_[static_cast<size_t>(63 - std::countl_zero(bits_))];
}

uint64_t ReleaseSet::Below(Release release, bool or_at) const {
  const auto end = or_at ? std::ranges::upper_bound(covered_, release)
                         : std::ranges::lower_bound(covered_, release);
  return (uint64_t{1} << (end - covered_.begin())) - 1;
}

// The release itself, or else the nearest on each side.
uint64_t ReleaseSet::Around(Release release) const {
  const uint64_t first_from = Below(release) + 1;
  const uint64_t last_until = (Below(release, /*or_at=*/true) + 1) >> 1;
  return (first_from | last_until) & Below(kEnd);
}

}  // namespace irtool
