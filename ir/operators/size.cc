#include "ir/operators/size.h"

#include <algorithm>
#include <numeric>

namespace irtool {
namespace {

constexpr size_t kMostTerms = 48;
constexpr size_t kMostFactors = 12;
constexpr size_t kLongestFactor = 120;
// Far enough from the limit that negating or adding a few is safe.
constexpr int64_t kLargest = int64_t{1} << 61;

int64_t RoundedDown(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

Size::Size(int64_t number) {
  if (number != 0) terms_[{}] = number;
}

Size::Size(std::string name, int64_t least) : Size(Factor{std::move(name), least}) {}

std::optional<int64_t> Size::number() const {
  if (terms_.empty()) return 0;
  return terms_.begin()->first.empty() ? std::optional(terms_.begin()->second) : std::nullopt;
}

std::optional<int64_t> Size::Least() const {
  int64_t total = 0;
  for (const auto& [factors, coefficient] : terms_) {
    int64_t term = coefficient;
    for (const Factor& factor : factors) {
      if (coefficient < 0 || factor.least.value_or(-1) < 0 ||
          __builtin_mul_overflow(term, factor.least.value_or(0), &term))
        return std::nullopt;
    }
    if (__builtin_add_overflow(total, term, &total)) return std::nullopt;
  }
  return total;
}

std::string Size::Text() const {
  std::string text;
  for (const auto& [factors, coefficient] : terms_) {
    const bool is_alone =
        factors.size() == 1 && (coefficient == 1 || (coefficient == -1 && !text.empty()));
    const bool has_number = factors.empty() || (coefficient != 1 && coefficient != -1);
    std::string term =
        has_number ? std::to_string(coefficient).substr(coefficient < 0 ? 1 : 0) : "";
    for (const Factor& factor : factors) {
      const bool needs_brackets = !is_alone && factor.text.find(' ') != std::string::npos;
      term +=
          (term.empty() ? "" : " * ") + (needs_brackets ? "(" + factor.text + ")" : factor.text);
    }
    text +=
        (text.empty() ? (coefficient < 0 ? "-" : "") : (coefficient < 0 ? " - " : " + ")) + term;
  }
  return text.empty() ? "0" : text;
}

std::string Size::Operand() const {
  const std::string text = Text();
  return text.find(' ') == std::string::npos ? text : "(" + text + ")";
}

bool Size::Add(const Factors& factors, int64_t coefficient) {
  int64_t& own = terms_[factors];
  if (__builtin_add_overflow(own, coefficient, &own) || own > kLargest || own < -kLargest)
    return false;
  if (own == 0) terms_.erase(factors);
  return terms_.size() <= kMostTerms && factors.size() <= kMostFactors;
}

std::optional<Size> Sum(const Size& a, const Size& b, int64_t times_b) {
  Size sum = a;
  for (const auto& [factors, coefficient] : b.terms_) {
    int64_t scaled = 0;
    if (__builtin_mul_overflow(coefficient, times_b, &scaled) || !sum.Add(factors, scaled))
      return std::nullopt;
  }
  return sum;
}

std::optional<Size> Product(const Size& a, const Size& b) {
  Size product;
  for (const auto& [left, x] : a.terms_) {
    for (const auto& [right, y] : b.terms_) {
      Size::Factors factors;
      std::ranges::merge(left, right, std::back_inserter(factors));
      int64_t coefficient = 0;
      if (__builtin_mul_overflow(x, y, &coefficient) || !product.Add(factors, coefficient))
        return std::nullopt;
    }
  }
  return product;
}

std::optional<Size> Size::DividedExactly(const Size& divisor) const {
  const auto& [leading, by] = *divisor.terms_.begin();
  Size quotient;
  for (std::optional<Size> rest = *this; rest;) {
    if (rest->terms_.empty()) return quotient;
    const auto [factors, coefficient] = *rest->terms_.begin();
    if (coefficient % by != 0 || !std::ranges::includes(factors, leading)) break;
    Factors others;
    std::ranges::set_difference(factors, leading, std::back_inserter(others));
    Size term;
    if (!term.Add(others, coefficient / by) || !quotient.Add(others, coefficient / by)) break;
    const std::optional<Size> taken = Product(term, divisor);
    rest = taken ? Sum(*rest, *taken, -1) : taken;
  }
  return std::nullopt;
}

// What divides evenly is taken out, so the rest has coefficients from 0 to below the divisor.
std::optional<Size> Size::DividedDown(int64_t divisor) const {
  Size whole;
  Size rest;
  int64_t common = divisor;
  for (const auto& [factors, coefficient] : terms_) {
    const bool stays = !factors.empty() && coefficient > 0 && coefficient % divisor != 0;
    const int64_t taken = stays ? 0 : RoundedDown(coefficient, divisor);
    whole.Add(factors, taken);
    rest.Add(factors, coefficient - taken * divisor);
    if (!factors.empty()) common = std::gcd(common, coefficient);
  }
  if (rest.number()) return whole;

  Size numerator;
  for (const auto& [factors, coefficient] : rest.terms_)
    numerator.Add(factors, coefficient / common);
  divisor /= common;
  std::optional<Size> part;
  const auto& [first, times] = *numerator.terms_.begin();
  const std::optional<Size> others = Sum(numerator, Size(first[0]), -1);
  if (first.size() == 1 && times == 1 && first[0].numerator && others && others->number()) {
    // (a // b + c) // d is (a + b * c) // (b * d).
    const std::optional<Size> inner = Sum(*first[0].numerator, *others, first[0].denominator);
    if (inner && !__builtin_mul_overflow(divisor, first[0].denominator, &divisor) &&
        divisor < kLargest)
      part = inner->DividedDown(divisor);
  } else if (std::string text = numerator.Operand() + " // " + std::to_string(divisor);
             text.size() <= kLongestFactor) {
    const std::optional<int64_t> least = numerator.Least();
    part = Size(Factor{std::move(text), least ? RoundedDown(*least, divisor) : least,
                       std::make_shared<Size>(numerator), divisor});
  }
  return part ? Sum(whole, *part) : part;
}

std::optional<Size> FloorQuotient(const Size& a, const Size& b) {
  if (const std::optional<int64_t> divisor = b.number())
    return *divisor > 0 && *divisor < kLargest ? a.DividedDown(*divisor) : std::nullopt;
  if (std::optional<Size> exact = a.DividedExactly(b)) return exact;
  std::string text = a.Operand() + " // " + b.Operand();
  if (text.size() > kLongestFactor) return std::nullopt;
  const bool is_natural = a.Least().value_or(-1) >= 0 && b.Least().value_or(-1) >= 0;
  return Size(Size::Factor{std::move(text), is_natural ? std::optional<int64_t>(0) : std::nullopt});
}

std::optional<Size> Remainder(const Size& a, const Size& b) {
  const std::optional<Size> quotient = FloorQuotient(a, b);
  const std::optional<Size> taken = quotient ? Product(*quotient, b) : quotient;
  return taken ? Sum(a, *taken, -1) : taken;
}

}  // namespace irtool
