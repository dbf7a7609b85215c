// What operators make of known numbers, strings and containers. An integer is exact, or unknown.
#include <algorithm>
#include <cmath>

#include "ir/interpreter/language.h"

namespace irtool::interpreter {
namespace {

constexpr int64_t kMostItems = 1 << 16;

Datum CalculateReals(Machine& m, double x, Variant sign, double y) {
  if (y == 0 && sign >= Variant::kDiv && sign <= Variant::kMod)
    Raise(m, "ZeroDivisionError", "division by zero");
  const auto remainder = [&] {
    const double rest = std::fmod(x, y);
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
  };
  switch (sign) {
    case Variant::kAdd:
      return Float(x + y);
    case Variant::kSub:
      return Float(x - y);
    case Variant::kMult:
      return Float(x * y);
    case Variant::kDiv:
      return Float(x / y);
    case Variant::kFloorDiv:
      return Float(std::round((x - remainder()) / y));
    case Variant::kMod:
      return Float(remainder());
    case Variant::kPow:
      if (x == 0 && y < 0) Raise(m, "ZeroDivisionError", "zero to a negative power");
      return std::isfinite(std::pow(x, y)) ? Float(std::pow(x, y)) : m.Unknown(sort::kForeign);
    default:
      return {};
  }
}

Datum CalculateIntegers(Machine& m, int64_t x, Variant sign, int64_t y) {
  const auto exact = [&](bool overflows, const int64_t& value) {
    return overflows ? m.Unknown(sort::kInt) : Int(value);
  };
  int64_t result = 1;
  if (y == 0 && (sign == Variant::kFloorDiv || sign == Variant::kMod))
    Raise(m, "ZeroDivisionError", "division by zero");
  if (y < 0 && (sign == Variant::kLShift || sign == Variant::kRShift))
    Raise(m, "ValueError", "negative shift count");
  switch (sign) {
    case Variant::kAdd:
      return exact(__builtin_add_overflow(x, y, &result), result);
    case Variant::kSub:
      return exact(__builtin_sub_overflow(x, y, &result), result);
    case Variant::kMult:
      return exact(__builtin_mul_overflow(x, y, &result), result);
    case Variant::kFloorDiv:
    case Variant::kMod: {
      if (y == -1) return CalculateIntegers(m, sign == Variant::kMod ? 0 : x, Variant::kMult, y);
      const bool rounds = x % y != 0 && (x < 0) != (y < 0);
      return Int(sign == Variant::kMod ? x % y + (rounds ? y : 0) : x / y - (rounds ? 1 : 0));
    }
    case Variant::kPow:
      if (y < 0) break;
      for (int64_t i = 0; i < (x >= -1 && x <= 1 && y > 2 ? 2 - y % 2 : y); ++i) {
        if (__builtin_mul_overflow(result, x, &result)) return m.Unknown(sort::kInt);
      }
      return Int(result);
    case Variant::kLShift:
      return exact(y > 62 || __builtin_mul_overflow(x, int64_t{1} << y, &result), result);
    case Variant::kRShift:
      return Int(x >> std::min<int64_t>(y, 63));
    case Variant::kBitOr:
      return Int(x | y);
    case Variant::kBitXor:
      return Int(x ^ y);
    case Variant::kBitAnd:
      return Int(x & y);
    default:
      break;
  }
  return CalculateReals(m, static_cast<double>(x), sign, static_cast<double>(y));
}

Datum Repeated(Machine& m, Datum sequence, int64_t count) {
  const bool is_text = sequence.Is(Type::kStr);
  const auto size =
      static_cast<int64_t>(is_text ? sequence.text().size() : sequence->items().size());
  const bool is_long = count > kMostItems || count * size > kMostItems;
  if (is_text) {
    std::string text;
    for (int64_t i = 0; i < count && !is_long; ++i) text += sequence.text();
    return is_long ? m.Unknown(sort::kStr) : m.Text(text);
  }
  if (is_long) return m.Sequence(sequence.type, {sequence->items(), 0});
  Items items;
  for (int64_t i = 0; i < count; ++i) items.Extend(sequence->contents.items);
  return m.Sequence(sequence.type, std::move(items));
}

bool IsLikeSet(Datum datum) { return datum.Is(Type::kSet) || datum.Is(Type::kView); }

Datum Holds(int order, Variant sign) {
  const bool holds[] = {order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0};
  return Bool(holds[static_cast<size_t>(sign) - static_cast<size_t>(Variant::kEq)]);
}

Datum CompareSequences(Machine& m, Items a, Variant sign, Items b) {
  bool is_sure = true;
  for (size_t i = 0; i < std::min(a.SureCount(), b.SureCount()); ++i) {
    const std::optional<bool> same = Equal(m, a.values[i], b.values[i]);
    if (same == false && sign <= Variant::kNotEq) return Holds(1, sign);
    if (same == false && is_sure) return Binary(m, a.values[i], sign, b.values[i]);
    is_sure &= same == true;
  }
  if (!a.is_exact() || !b.is_exact()) return m.Unknown(sort::kBool);
  const int order =
      a.values.size() < b.values.size() ? -1 : (a.values.size() > b.values.size() ? 1 : 0);
  return is_sure || (order != 0 && sign <= Variant::kNotEq) ? Holds(order, sign)
                                                            : m.Unknown(sort::kBool);
}

}  // namespace

Datum Calculate(Machine& m, Datum left, Variant sign, Datum right) {
  if (left.is_whole() && right.is_whole()) {
    const Datum result = CalculateIntegers(m, left.integer(), sign, right.integer());
    const bool are_flags = left.Is(Type::kBool) && right.Is(Type::kBool) && sign >= Variant::kBitOr;
    return are_flags ? Bool(result.integer() != 0) : result;
  }
  if (left.is_number() && right.is_number())
    return CalculateReals(m, left.real(), sign, right.real());
  if (sign == Variant::kMult && left.is_whole()) std::swap(left, right);
  if (sign == Variant::kMult && right.is_whole() && (left.Is(Type::kStr) || left.is_sequence()))
    return Repeated(m, left, right.integer());
  if (sign == Variant::kAdd && left.type == right.type) {
    if (left.Is(Type::kStr)) return m.Text(left.text() + right.text());
    if (!left.is_sequence()) return {};
    Items items = left->contents.items;
    items.Extend(right->contents.items);
    if (items.values.size() > kMostItems) items = {{Lose(m, {})}, 0};
    return m.Sequence(left.type, std::move(items));
  }
  if (sign == Variant::kMod && left.Is(Type::kStr))
    return Call(m, Builtin(m, "_interpolate"), Passing({left, right}));
  if (sign == Variant::kBitOr && left.Is(Type::kDict) && right.Is(Type::kDict)) {
    const Datum both = m.New(Type::kDict);
    Update(m, both, left);
    Update(m, both, right);
    return both;
  }
  if ((sign == Variant::kSub || sign >= Variant::kBitOr) && (IsLikeSet(left) || IsLikeSet(right))) {
    constexpr std::string_view kMethods[] = {"difference", "union", "symmetric_difference",
                                             "intersection"};
    const size_t which = sign == Variant::kSub
                             ? 0
                             : 1 + static_cast<size_t>(sign) - static_cast<size_t>(Variant::kBitOr);
    return CallMethod(m, Instantiate(m, m.ClassOf(Type::kSet), Passing({left})),
                      m.Intern(kMethods[which]), Passing({right}));
  }
  // `int | None` is the tuple that `isinstance` takes.
  const auto is_type = [](Datum each) {
    return each.Is(Type::kClass) || each.Is(Type::kNone) || each.Is(Type::kTuple);
  };
  const auto type_of = [&](Datum each) { return each.Is(Type::kNone) ? m.ClassOf(each) : each; };
  return sign == Variant::kBitOr && is_type(left) && is_type(right)
             ? m.Tuple({type_of(left), type_of(right)})
             : Datum();
}

Datum CompareData(Machine& m, Datum left, Variant sign, Datum right) {
  if (left.is_whole() && right.is_whole())
    return Holds(left.integer() < right.integer() ? -1 : (left.integer() > right.integer() ? 1 : 0),
                 sign);
  if (left.is_number() && right.is_number()) {
    if (std::isnan(left.real()) || std::isnan(right.real())) return Bool(sign == Variant::kNotEq);
    return Holds(left.real() < right.real() ? -1 : (left.real() > right.real() ? 1 : 0), sign);
  }
  if (IsLikeSet(left) && IsLikeSet(right))
    return Call(
        m, Builtin(m, "_compare_sets"),
        Passing({left, Int(static_cast<int>(sign) - static_cast<int>(Variant::kEq)), right}));
  if (left.type != right.type) return {};
  if (left.Is(Type::kStr)) return Holds(left.text().compare(right.text()), sign);
  if (left.is_sequence())
    return CompareSequences(m, left->contents.items, sign, right->contents.items);
  if (sign > Variant::kNotEq) return {};
  if (left.Is(Type::kMethod)) return Holds(left->items() == right->items() ? 0 : 1, sign);
  if (!left.Is(Type::kDict)) return {};
  const Datum same = Call(m, Builtin(m, "_are_equal_dicts"), Passing({left, right}));
  return sign == Variant::kEq ? same : Unary(m, Variant::kNot, same);
}

}  // namespace irtool::interpreter
