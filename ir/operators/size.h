// A whole number that may depend on named sizes, such as `(H + 1) // 2`. Equal expressions mostly
// get one spelling, so that two ways to the same size compare equal.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace irtool {

class Size {
 public:
  explicit Size(int64_t number = 0);
  // `least` is the smallest value that the name may have.
  Size(std::string name, int64_t least);

  std::optional<int64_t> number() const;
  // A value that it is never below, if one is known.
  std::optional<int64_t> Least() const;
  // As Python would write it.
  std::string Text() const;

  // Each gives nothing on overflow, or if the result would be too long to read.
  friend std::optional<Size> Sum(const Size& a, const Size& b, int64_t times_b);
  friend std::optional<Size> Product(const Size& a, const Size& b);
  friend std::optional<Size> FloorQuotient(const Size& a, const Size& b);

 private:
  // A name, or a division that leaves a remainder.
  struct Factor {
    std::string text;
    std::optional<int64_t> least;
    std::shared_ptr<const Size> numerator;  // Null unless it is a division by a number.
    int64_t denominator = 1;

    bool operator==(const Factor& other) const { return text == other.text; }
    auto operator<=>(const Factor& other) const { return text <=> other.text; }
  };
  using Factors = std::vector<Factor>;  // Sorted.
  // From the highest degree, as long division needs.
  struct ByDegree {
    bool operator()(const Factors& a, const Factors& b) const {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    }
  };

  explicit Size(Factor factor) : terms_{{{std::move(factor)}, 1}} {}
  bool Add(const Factors& factors, int64_t coefficient);
  std::optional<Size> DividedExactly(const Size& divisor) const;
  std::optional<Size> DividedDown(int64_t divisor) const;
  std::string Operand() const;

  std::map<Factors, int64_t, ByDegree> terms_;  // No coefficient is zero.
};

// `a + times_b * b`
std::optional<Size> Sum(const Size& a, const Size& b, int64_t times_b = 1);
std::optional<Size> Product(const Size& a, const Size& b);
std::optional<Size> FloorQuotient(const Size& a, const Size& b);
std::optional<Size> Remainder(const Size& a, const Size& b);

}  // namespace irtool
