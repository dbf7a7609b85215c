// Truth, and which method or rule an operator goes to.
#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/library.h"

namespace irtool::interpreter {
namespace {

using Verdict = std::optional<bool>;

std::string_view MethodOf(Variant sign) {
  // From Variant::kAdd on.
  constexpr std::string_view kNames[] = {
      "add",    "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "lshift",
      "rshift", "or",  "xor", "and",    "",        "",         "",    "pos", "neg",
      "invert", "eq",  "ne",  "lt",     "le",      "gt",       "ge"};
  return kNames[static_cast<size_t>(sign) - static_cast<size_t>(Variant::kAdd)];
}

Variant Mirrored(Variant sign) {
  if (sign == Variant::kLt || sign == Variant::kGt)
    return sign == Variant::kLt ? Variant::kGt : Variant::kLt;
  if (sign == Variant::kLtE || sign == Variant::kGtE)
    return sign == Variant::kLtE ? Variant::kGtE : Variant::kLtE;
  return sign;
}

// Absent if the class has no such method, or that declines.
Datum TryMethod(Machine& m, Datum owner, std::string_view prefix, Variant sign, Datum other) {
  if (!owner.is_object()) return {};
  const Datum method = Override(m, owner, std::string(prefix).append(MethodOf(sign)).append("__"));
  const Datum result = method ? Call(m, method, Passing({other})) : Datum();
  return result.Is(Type::kInstance) && result == Builtin(m, "NotImplemented") ? Datum() : result;
}

Datum TryMethods(Machine& m, Datum left, Variant sign, Datum right, bool is_in_place) {
  Datum result = is_in_place ? TryMethod(m, left, "__i", sign, right) : Datum();
  if (!result) result = TryMethod(m, left, "__", sign, right);
  if (result || left.Is(Type::kUnknown)) return result;
  result = TryMethod(m, right, sign >= Variant::kEq ? "__" : "__r", Mirrored(sign), left);
  if (result || sign != Variant::kNotEq) return result;
  result = TryMethods(m, left, Variant::kEq, right, false);
  return result ? Unary(m, Variant::kNot, result) : result;
}

bool IsOpen(Datum datum) {
  return datum.type >= Type::kLibrary ||
         (datum.Is(Type::kInstance) && datum->cls->is_open && !IsLayer(datum));
}

Verdict AreIdentical(Machine& m, Datum a, Datum b) {
  if (a.type < b.type) std::swap(a, b);
  if (a == b && TensorFacts(a) != nullptr && a->contents.is_parameter) return true;
  if (a.Is(Type::kUnknown)) {
    constexpr Sorts kAnything = sort::kLost | sort::kForeign | sort::kTorchOther;
    if (b.Is(Type::kNone))
      return (a->sorts & (kAnything | sort::kNone)) != 0 ? std::nullopt : Verdict(false);
    if (b.is_object() && b.type < Type::kLibrary && b.type > Type::kSet &&
        (a->sorts & (sort::kLost | sort::kGuessed | sort::kCell)) == 0 && !b->is_stand_in)
      return false;
    const bool may_meet = ((a->sorts | SortsOf(b)) & (kAnything | sort::kGuessed)) != 0 ||
                          (a->sorts & SortsOf(b)) != 0;
    return may_meet ? std::nullopt : Verdict(false);
  }
  if (!a.Is(Type::kLibrary) || a == b) return a == b;
  // A library may have two names for one thing, and a name of its may be a flag.
  if (!IsFromKnownLibrary(m, a)) return std::nullopt;
  if (b.Is(Type::kLibrary)) {
    if (DtypeOf(m, a) != nullptr && DtypeOf(m, b) != nullptr)
      return DtypeOf(m, a) == DtypeOf(m, b) &&
             library::Package(*a->name) == library::Package(*b->name);
    const auto is_sized = [](Datum each) {
      return std::isdigit(static_cast<unsigned char>(each->name->back())) != 0;
    };
    return is_sized(a) && is_sized(b) ? Verdict(false) : std::nullopt;
  }
  return b.is_object() || Truth(m, a) ? Verdict(false) : std::nullopt;
}

// A sum or a repetition keeps the items that are known.
Datum WithUnknown(Machine& m, Datum left, Variant sign, Datum right) {
  const Datum known = left.is_sequence() ? left : right;
  const Datum other = left.is_sequence() ? right : left;
  if (!known.is_sequence() || !other.Is(Type::kUnknown) || (other->sorts & ~sort::kTyped) == 0)
    return {};
  if (sign == Variant::kMult && !Flows(other)) return m.Sequence(known.type, {known->items(), 0});
  if (sign != Variant::kAdd) return {};
  Items items = Collect(m, left);
  items.Extend(Collect(m, right));
  return m.Sequence(known.type, std::move(items));
}

bool AreOfOneEnumeration(Datum a, Datum b) {
  return a.Is(Type::kUnknown) && b.Is(Type::kUnknown) && a->is_member && b->is_member &&
         a->name == b->name;
}

}  // namespace

std::string SignText(Variant sign) {
  // From Variant::kAdd on.
  constexpr std::string_view kSigns[] = {
      "+",   "-", "*", "@", "/",  "//", "%", "**", "<<", ">>", "|",  "^",      "&",  "and",   "or",
      "not", "+", "-", "~", "==", "!=", "<", "<=", ">",  ">=", "is", "is not", "in", "not in"};
  return std::string(kSigns[static_cast<size_t>(sign) - static_cast<size_t>(Variant::kAdd)]);
}

std::optional<bool> Truth(Machine& m, Datum datum) {
  if (datum.is_number()) return datum.real() != 0;
  if (!datum.is_object()) return datum.Is(Type::kStr) && !datum.text().empty();
  if (datum.Is(Type::kChoice)) {
    const auto truth = [&](Datum each) { return m.Truthy(Truth(m, each)); };
    datum = ForEachAlternative(m, datum, truth);
    return datum.Is(Type::kBool) ? Verdict(datum.integer() != 0) : std::nullopt;
  }
  if (IsNamedSize(datum)) return Truth(m, CalculateSizes(m, datum, Variant::kNotEq, Int(0)));
  if (datum.Is(Type::kUnknown)) return std::nullopt;
  if (datum.Is(Type::kLibrary)) return IsSurelyThere(datum) ? Verdict(true) : std::nullopt;
  for (const std::string_view name : {"__bool__", "__len__"}) {
    if (const Datum method = Override(m, datum, name)) return Truth(m, Call(m, method, {}));
  }
  if (Plain(datum) != datum) return Truth(m, Plain(datum));
  if (datum.type > Type::kView) return IsOpen(datum) ? std::nullopt : Verdict(true);
  const auto is_there = [](const Entry& entry) { return !MayBeAbsent(entry.value); };
  if (datum.is_sequence() ? datum->contents.items.SureCount() > 0
                          : std::ranges::any_of(datum->table().entries(), is_there))
    return true;
  return Truth(m, OwnLength(m, datum));
}

Datum Unary(Machine& m, Variant sign, Datum operand) {
  if (sign == Variant::kNot && !Flows(operand)) {
    const Verdict truth = Truth(m, operand);
    return m.Truthy(truth ? Verdict(!*truth) : truth);
  }
  if (operand.Is(Type::kChoice))
    return ForEachAlternative(m, operand, [&](Datum each) { return Unary(m, sign, each); });
  if (const Datum method = Override(m, operand, "__" + std::string(MethodOf(sign)) + "__"))
    return Call(m, method, {});
  if (IsOpen(operand))
    return Operate(m, {Operation::Form::kOperator, operand, {}, Passing({operand}), sign});
  operand = Plain(operand);
  if (operand.Is(Type::kFloat) && sign == Variant::kUSub) return Float(-operand.real());
  if (!operand.is_number()) Raise(m, "TypeError", "a sign needs a number");
  if (sign == Variant::kInvert) return Int(~operand.integer());
  return Calculate(m, Int(0), sign == Variant::kUSub ? Variant::kSub : Variant::kAdd, operand);
}

Datum Binary(Machine& m, Datum left, Variant sign, Datum right, bool is_in_place) {
  if (sign >= Variant::kIn) {
    const Datum holds = Contains(m, right, left);
    return sign == Variant::kIn ? holds : Unary(m, Variant::kNot, holds);
  }
  if (left.Is(Type::kChoice))
    return ForEachAlternative(
        m, left, [&](Datum each) { return Binary(m, each, sign, right, is_in_place); });
  if (right.Is(Type::kChoice))
    return ForEachAlternative(m, right,
                              [&](Datum each) { return Binary(m, left, sign, each, is_in_place); });
  const auto compare = [&](Verdict same) {
    return m.Truthy(same ? Verdict(*same == (sign == Variant::kIs || sign == Variant::kEq)) : same);
  };
  const bool tests_equality = sign == Variant::kEq || sign == Variant::kNotEq;
  if ((tests_equality || sign >= Variant::kIs) && AreOfOneEnumeration(left, right))
    return compare(left == right);
  if (sign >= Variant::kIs) return compare(AreIdentical(m, left, right));
  const bool flows = Flows(left) || Flows(right);
  // A constant vector that meets data is one more operand.
  const auto is_vector = [&](Datum each) {
    return flows && each.Is(Type::kInstance) && each->cls->is_stand_in;
  };
  if (!is_vector(left) && !is_vector(right)) {
    if (const Datum result = TryMethods(m, left, sign, right, is_in_place)) return result;
  }
  if (is_in_place && left.type >= Type::kList && left.type <= Type::kSet) {
    const Datum method = StandIn(m, "builtins", "_change_in_place");
    return Call(m, method, Passing({left, m.Text(MethodOf(sign)), right}));
  }
  if (IsOpen(left) || IsOpen(right)) {
    if (const Datum items = WithUnknown(m, left, sign, right)) return items;
    const bool is_by_identity = left.Is(Type::kLibrary) || right.Is(Type::kLibrary) ||
                                (!flows && ((SortsOf(left) | SortsOf(right)) & sort::kTyped) == 0 &&
                                 (left.Is(Type::kNone) || right.Is(Type::kNone)));
    if (tests_equality && is_by_identity && !flows) return compare(AreIdentical(m, left, right));
    return Operate(
        m, {Operation::Form::kOperator, left, {}, Passing({left, right}), sign, is_in_place});
  }
  const Datum result =
      (sign >= Variant::kEq ? CompareData : Calculate)(m, Plain(left), sign, Plain(right));
  if (result) return result;
  if (tests_equality) return compare(left == right);
  Raise(m, "TypeError",
        "an operator cannot take a '" + m.ClassName(left) + "' and a '" + m.ClassName(right) + "'");
}

std::optional<bool> Equal(Machine& m, Datum a, Datum b) {
  if (a == b && !a.is_vague()) return true;
  if (a.Is(Type::kStr) && b.Is(Type::kStr)) return false;
  if (!a || !b || Flows(a) || Flows(b)) return std::nullopt;
  const Scoped deeper(m.depth, m.depth + 4);
  ++m.steps;
  return m.depth < 1000 && !m.is_exhausted() ? Truth(m, Binary(m, a, Variant::kEq, b))
                                             : std::nullopt;
}

}  // namespace irtool::interpreter
