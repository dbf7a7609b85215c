#include "ir/interpreter/shapes/tensors.h"

#include "ir/interpreter/language.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

std::optional<Size> SizeOf(Datum datum) {
  if (datum.is_whole()) return Size(datum.integer());
  return IsNamedSize(datum) ? std::optional(*DimensionOf(datum).expression) : std::nullopt;
}

// Of a comparison of `difference` with zero.
std::optional<bool> Settled(const Size& difference, Variant sign) {
  const std::optional<Size> negated = Sum(Size(), difference, -1);
  const auto is_at_least = [](const std::optional<Size>& size, int64_t bound) {
    return size && size->Least().value_or(bound - 1) >= bound;
  };
  const bool may_be_less = !is_at_least(difference, 0);
  const bool may_be_more = !is_at_least(negated, 0);
  const bool may_be_equal = !is_at_least(difference, 1) && !is_at_least(negated, 1);
  // For ==, !=, <, <=, > and >=: whether each of less, equal and more makes it hold.
  constexpr bool kHolds[][3] = {{false, true, false}, {true, false, true},  {true, false, false},
                                {true, true, false},  {false, false, true}, {false, true, true}};
  const bool* holds = kHolds[static_cast<size_t>(sign) - static_cast<size_t>(Variant::kEq)];
  const auto may_give = [&](bool value) {
    return (may_be_less && holds[0] == value) || (may_be_equal && holds[1] == value) ||
           (may_be_more && holds[2] == value);
  };
  return may_give(true) && may_give(false) ? std::nullopt : std::optional(may_give(true));
}

std::optional<Size> Calculated(const Size& a, Variant sign, const Size& b) {
  switch (sign) {
    case Variant::kAdd:
    case Variant::kSub:
      return Sum(a, b, sign == Variant::kAdd ? 1 : -1);
    case Variant::kMult:
      return Product(a, b);
    case Variant::kFloorDiv:
      return FloorQuotient(a, b);
    case Variant::kMod:
      return Remainder(a, b);
    default:
      return sign == Variant::kPow && b.number() == 2 ? Product(a, a) : std::nullopt;
  }
}

Object* Counter(Machine& m) {
  if (m.shapes.cost == nullptr) {
    m.shapes.cost = m.Tuple({Int(0)}).object();
    m.shapes.cost->born = m.shapes.cost->saved = 0;
  }
  return m.shapes.cost;
}

}  // namespace

Datum NewTensor(Machine& m, Sorts sorts, const Facts* facts) {
  const Datum tensor = m.Unknown(sorts);
  tensor->contents.facts = facts;
  return tensor;
}

Dimension DimensionOf(Datum size) {
  if (size.Is(Type::kInt) && size.integer() >= 0) return {size.integer()};
  return IsNamedSize(size) ? size->contents.facts->sizes[0] : Dimension();
}

Datum DatumOf(Machine& m, Dimension dimension) {
  if (dimension.number >= 0) return Int(dimension.number);
  if (dimension.expression == nullptr) return m.Unknown(sort::kInt);
  const Facts* facts = m.heap.facts.Keep({Facts::Of::kNumber, {dimension}});
  Datum& datum = m.shapes.by_facts[facts];
  if (!datum) datum = NewTensor(m, sort::kInt, facts);
  return datum;
}

Datum DatumOf(Machine& m, const Size& size) {
  const std::optional<int64_t> number = size.number();
  return number ? Int(*number) : DatumOf(m, m.heap.facts.DimensionOf(size));
}

Datum CalculateSizes(Machine& m, Datum left, Variant sign, Datum right) {
  const std::optional<Size> a = SizeOf(left);
  const std::optional<Size> b = SizeOf(right);
  if (!a || !b) return {};
  m.steps += 8;
  if (sign < Variant::kEq) {
    const std::optional<Size> result = Calculated(*a, sign, *b);
    return result ? DatumOf(m, *result) : Datum();
  }
  const std::optional<Size> difference = Sum(*a, *b, -1);
  return m.Truthy(difference ? Settled(*difference, sign) : std::nullopt);
}

Name DtypeOf(Machine& m, Datum dtype) {
  constexpr Words kPlain{
      "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"};
  constexpr std::pair<std::string_view, std::string_view> kOthers[] = {
      {"torch.float", "float32"},    {"torch.double", "float64"}, {"torch.half", "float16"},
      {"torch.int", "int32"},        {"torch.long", "int64"},     {"torch.short", "int16"},
      {"torch.cfloat", "complex64"}, {"builtins.bool", "bool"}};
  const bool is_class = dtype.Is(Type::kClass) && dtype->is_stand_in;
  if (!dtype.Is(Type::kStr) && !dtype.Is(Type::kLibrary) && !is_class) return nullptr;
  const std::string name = dtype.Is(Type::kStr) ? dtype.text() : DottedNameOf(m, dtype);
  for (const auto& [other, plain] : kOthers) {
    if (name == other) return m.Intern(plain);
  }
  std::string_view last = library::LastPart(name);
  if (last == "bool_") last.remove_suffix(1);
  return kPlain.Contains(last) ? m.Intern(last) : nullptr;
}

Datum FormOf(Machine& m, const Facts* facts) {
  if (const auto known = m.shapes.by_facts.find(facts); known != m.shapes.by_facts.end())
    return known->second;
  Object* form = m.heap.New(Type::kInstance, StandIn(m, "_forms", "Form").object());
  form->contents.facts = facts;
  Data sizes;
  for (const Dimension size : facts->sizes) sizes.push_back(DatumOf(m, size));
  const Datum tail = m.Tuple(std::move(sizes));
  Table& table = m.AttributesOf(form)->contents.table;
  table.Add({m.Intern("shape"), facts->of == Facts::Of::kTensor ? tail : None()});
  table.Add({m.Intern("tail"), tail});
  table.Add({m.Intern("dtype"), facts->dtype != nullptr ? facts->dtype : None()});
  return m.shapes.by_facts[facts] = form;
}

Datum Cost(Machine& m) { return Counter(m)->items()[0]; }

void SetCost(Machine& m, Datum cost) {
  // What an import has put off is no part of the call.
  if (!m.runs_deferred && Cost(m) != cost) m.heap.Write(Counter(m)).items.values[0] = cost;
}

void AddCost(Machine& m, Datum cost) {
  const Datum total = Cost(m);
  if (cost == Int(0) || (total.is_vague() && !IsNamedSize(total))) return;
  const Datum sum = total.is_whole() && cost.is_whole()
                        ? Calculate(m, total, Variant::kAdd, cost)
                        : CalculateSizes(m, total, Variant::kAdd, cost);
  SetCost(m, sum ? sum : m.Unknown(sort::kInt));
}

}  // namespace irtool::interpreter
