// Some of the releases that a package's table covers, such as those that have a name.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/operators/release.h"

namespace irtool {

class ReleaseSet {
 public:
  ReleaseSet() = default;
  // All of them. They are sorted, fewer than 64, and outlive the set.
  explicit ReleaseSet(std::span<const Release> covered) : covered_(covered), bits_(Below(kEnd)) {}

  // Those in ranges such as "-1.4+1.7-1.9+2.3-".
  ReleaseSet Within(std::string_view ranges) const;
  ReleaseSet Before(Release release) const { return With(bits_ & Below(release)); }
  ReleaseSet After(Release release) const { return With(bits_ & ~Below(release, /*or_at=*/true)); }
  ReleaseSet operator&(ReleaseSet other) const { return With(bits_ & other.bits_); }
  ReleaseSet operator|(ReleaseSet other) const { return With(bits_ | other.bits_); }
  ReleaseSet operator~() const { return With(~bits_ & Below(kEnd)); }

  bool empty() const { return bits_ == 0; }
  std::optional<Release> first() const;
  std::optional<Release> last() const;
  // Of a release that the table does not cover, these hold if they do for its neighbours. So both
  // may be false.
  bool Has(Release release) const { return (Around(release) & ~bits_) == 0 && !empty(); }
  bool Lacks(Release release) const { return (Around(release) & bits_) == 0; }

 private:
  static constexpr Release kEnd{INT32_MAX, 0};

  ReleaseSet With(uint64_t bits) const {
    ReleaseSet set = *this;
    set.bits_ = bits;
    return set;
  }
  uint64_t Below(Release release, bool or_at = false) const;
  uint64_t Around(Release release) const;

  std::span<const Release> covered_;
  uint64_t bits_ = 0;
};

// "2.14", as a table spells it.
Release ReleaseIn(std::string_view text);

}  // namespace irtool
