// `int`, `float`, `round` and `math`.
#include <charconv>
#include <cmath>

#include "ir/interpreter/builtins/natives.h"

namespace irtool::interpreter {
namespace {

using A = const Arguments&;

Datum Whole(Machine& m, double value) {
  constexpr double kLargest = 9e18;
  if (!std::isfinite(value))
    Raise(m, std::isnan(value) ? "ValueError" : "OverflowError", "it is no integer");
  return std::abs(value) < kLargest ? Int(static_cast<int64_t>(value)) : m.Unknown(sort::kInt);
}

Datum Parsed(Machine& m, std::string text, bool is_whole) {
  std::erase(text, '_');
  text.erase(0, text.find_first_not_of(" \t\n\r+"));
  text.erase(text.find_last_not_of(" \t\n\r") + 1);
  int64_t integer = 0;
  double real = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = is_whole ? std::from_chars(text.data(), end, integer)
                                      : std::from_chars(text.data(), end, real);
  if (error == std::errc::result_out_of_range)
    return m.Unknown(is_whole ? sort::kInt : sort::kFloat);
  if (error != std::errc() || stop != end) Raise(m, "ValueError", "'" + text + "' is no number");
  return is_whole ? Int(integer) : Float(real);
}

Datum NewNumber(Machine& m, A a, bool is_whole) {
  const Datum number = ForEachAlternative(m, a.size() > 1 ? a.At(1) : Int(0), [&](Datum each) {
    if (const Datum method = Override(m, each, is_whole ? "__int__" : "__float__"))
      each = Call(m, method, {});
    each = Plain(each);
    if (is_whole && a.size() == 2 && SortsOf(each) == sort::kInt) return each;
    if (a.size() > 2 || !a.keywords.empty() || each.type >= Type::kLibrary ||
        (each.Is(Type::kInstance) && each->cls->is_open)) {
      MayRaise(m, {}, false);
      return m.Unknown(is_whole ? sort::kInt : sort::kFloat);
    }
    if (each.Is(Type::kStr)) return Parsed(m, each.text(), is_whole);
    if (!each.is_number()) Raise(m, "TypeError", "it is neither a number nor a string");
    if (!is_whole) return Float(each.real());
    return each.is_whole() ? Int(each.integer()) : Whole(m, each.real());
  });
  return AsInstanceOf(m, a, number);
}

Datum Round(Machine& m, A a) {
  const Datum digits = a.Get(1, "ndigits");
  if (const Datum method = Override(m, a.At(0), "__round__")) return Call(m, method, a.After(1));
  if (a.At(0).is_whole() && (!digits.is_whole() || digits.integer() >= 0))
    return Int(a.At(0).integer());
  const double value = RealAt(m, a, 0);
  if (!digits.is_whole()) return Whole(m, std::nearbyint(value));
  const Datum text = digits.integer() >= 0
                         ? Format(m, Float(value), "." + std::to_string(digits.integer()) + "f")
                         : Datum();
  return text.Is(Type::kStr) ? Parsed(m, text.text(), false) : m.Unknown(sort::kNumber);
}

Datum Real(Machine& m, double value) {
  if (!std::isfinite(value)) Raise(m, "ValueError", "math domain error");
  return Float(value);
}

template <double (*kFunction)(double)>
Datum OfReal(Machine& m, A a) {
  return Real(m, kFunction(RealAt(m, a, 0)));
}

template <double (*kFunction)(double)>
Datum Rounded(Machine& m, A a) {
  return a.At(0).is_whole() ? Int(a.At(0).integer()) : Whole(m, kFunction(RealAt(m, a, 0)));
}

constexpr Native kNumberNatives[] = {
    {"int.__new__", [](Machine& m, A a) { return NewNumber(m, a, true); }},
    {"float.__new__", [](Machine& m, A a) { return NewNumber(m, a, false); }},
    {"bool.__new__",
     [](Machine& m, A a) { return a.size() > 1 ? m.Truthy(Truth(m, a.At(1))) : Bool(false); }},
    {"round", Round, sort::kNumber},
    {"math.floor", Rounded<std::floor>, sort::kInt},
    {"math.ceil", Rounded<std::ceil>, sort::kInt},
    {"math.trunc", Rounded<std::trunc>, sort::kInt},
    {"math.sqrt", OfReal<std::sqrt>, sort::kFloat},
    {"math.exp", OfReal<std::exp>, sort::kFloat},
    {"math.log2", OfReal<std::log2>, sort::kFloat},
    {"math.log10", OfReal<std::log10>, sort::kFloat},
    {"math.sin", OfReal<std::sin>, sort::kFloat},
    {"math.cos", OfReal<std::cos>, sort::kFloat},
    {"math.log",
     [](Machine& m, A a) {
       return Real(m, std::log(RealAt(m, a, 0)) / (a.size() > 1 ? std::log(RealAt(m, a, 1)) : 1));
     },
     sort::kFloat},
    {"_irtool.single", [](Machine& m, A a) { return Float(static_cast<float>(RealAt(m, a, 0))); },
     sort::kFloat},
};

}  // namespace

std::span<const Native> NumberNatives() { return kNumberNatives; }

}  // namespace irtool::interpreter
