#include "ir/values/semantics.h"

#include <algorithm>
#include <span>

#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool {
namespace {

using namespace sort;

constexpr uint8_t kAnyDtype = TensorType::kAnyDtype;
constexpr uint16_t kAnyRank = TensorType::kAnyRank;
constexpr uint8_t kFloats = TensorType::Only(Dtype::kFloat);
constexpr uint8_t kInts = TensorType::Only(Dtype::kInt);
constexpr uint8_t kIntegral = kFloats - 1;

// The larger of two numbers, for each pair from two sets that have a bit for each.
template <typename Bits>
Bits Larger(Bits a, Bits b) {
  if (a == 0 || b == 0) return 0;
  const int least = std::max(std::countr_zero(a), std::countr_zero(b));
  return static_cast<Bits>((a | b) >> least << least);
}

uint16_t Broadcast(uint16_t a, uint16_t b) {
  return a == kAnyRank || b == kAnyRank ? kAnyRank : Larger(a, b);
}

uint16_t OneMore(uint16_t ranks) {
  return ranks >= TensorType::Only(11) ? kAnyRank : static_cast<uint16_t>(ranks << 1);
}

// An integer without axes widens a tensor of bytes or bools in some frameworks, and not in others.
uint8_t Promoted(const Value& a, const Value& b) {
  const uint8_t first = a.TypeOfData().dtypes;
  const uint8_t second = b.TypeOfData().dtypes;
  uint8_t dtypes = Larger(first, second);
  for (const auto& [own, other] : {std::pair(first, &b), {second, &a}}) {
    const TensorType type = other->TypeOfData();
    if ((type.ranks & 1) != 0 && (type.dtypes & kInts) != 0) dtypes |= own & (kInts - 1);
  }
  // NumPy's unsigned and signed 64 bits meet in a float.
  const bool has_array = a.MayBe(kArray) || b.MayBe(kArray);
  return has_array && (dtypes & kInts) != 0 && !a.is_number() && !b.is_number() ? dtypes | kFloats
                                                                                : dtypes;
}

Sorts NumberResult(Sorts left, Variant operation, Sorts right) {
  if (operation >= Variant::kEq) return kBool;
  if (operation == Variant::kDiv) return kFloat;
  const bool is_whole = (left & ~kFloat) != 0 && (right & ~kFloat) != 0;
  const bool may_be_flag = operation >= Variant::kBitOr && (left & right & kBool) != 0;
  return (((left | right) & kFloat) != 0 || operation == Variant::kPow ? kFloat : 0) |
         (is_whole ? kInt : 0) | (may_be_flag ? kBool : 0);
}

bool IsOutOfOrder(const Value& value) {
  return value.MayBe(kTorchTensor) && (value.type.is_transposed || value.type.follows_transposed);
}

bool IsOnCpu(const Value& value) { return value.Is(kTorchTensor) && value.type.is_on_cpu; }

TensorType TypeOfResult(const Value& left, Variant operation, const Value& right) {
  TensorType type{Promoted(left, right),
                  Broadcast(left.TypeOfData().ranks, right.TypeOfData().ranks)};
  if (operation == Variant::kMatMult) type.ranks = kAnyRank;
  type.follows_transposed =
      operation != Variant::kMatMult && IsOutOfOrder(left.is_number() ? right : left);
  type.is_on_cpu = (left.is_number() || IsOnCpu(left)) && (right.is_number() || IsOnCpu(right));
  // Releases differ on what dividing integers gives, and on arithmetic of bools.
  if ((operation == Variant::kDiv || operation == Variant::kPow) && (type.dtypes & kIntegral) != 0)
    type.dtypes |= kFloats | kInts;
  if (operation < Variant::kBitOr && (type.dtypes & 1) != 0) type.dtypes |= kInts;
  if (operation >= Variant::kEq) type.dtypes = TensorType::Only(Dtype::kBool);
  return type;
}

// Of `[[1, 2], [3, 4]]`. Lists that are not written out there may have been changed or be empty.
TensorType TypeOfNested(const Value& data) {
  if (!data.Is(kSequence) || !data.positional) return data.TypeOfData();
  if (data.items.empty()) return {kAnyDtype, TensorType::Only(1)};
  TensorType all = TypeOfNested(data.items[0]);
  for (const Value& item : std::span(data.items).subspan(1)) {
    const TensorType one = TypeOfNested(item);
    all = {Larger(all.dtypes, one.dtypes), static_cast<uint16_t>(all.ranks | one.ranks)};
  }
  // Tensors of one element count as numbers there.
  const bool has_tensors =
      std::ranges::any_of(data.items, [](const Value& item) { return item.MayBe(kTyped); });
  return {all.dtypes, has_tensors ? kAnyRank : OneMore(all.ranks)};
}

class Application {
 public:
  Application(const Operator& row, Framework framework, const Operands& operands)
      : row_(row), framework_(framework), operands_(operands), all_(operands.positional) {}

  Value Result() const {
    Value ints = Value::Container(kTuple, {kInt});
    switch (row_.gives) {
      case Gives::kTensor:
        if (row_.dtype == DtypeRule::kCast && IsAlone())
          return Tensor().Join({kStr});  // `x.type()`
        return row_.Has(Trait::kPasses) ? Tensor().Join(PassedOn()) : Tensor();
      case Gives::kParameter:
        return framework_ == Framework::kTorch ? Tensor() : Value{kParameter, Tensor().type};
      case Gives::kTensors:
        return Value::Container(kTuple,
                                row_.dtype == DtypeRule::kUnknown ? Value{kTorchOther} : Tensor());
      case Gives::kPair:
        return Pair();
      case Gives::kExtreme:
        return Extreme();
      case Gives::kPositions:
        return IsAlone() ? Value::Container(
                               kTuple, {TensorSortOf(framework_), {kInts, TensorType::Only(1)}})
               : all_.size() == 3 ? Value{TensorSortOf(framework_)}
                                  : Value{Other()};
      case Gives::kInput:
        return Same();
      case Gives::kArray:
        return {kArray, Tensor().type};
      case Gives::kShape:
        return ints;
      case Gives::kSize:
        return IsAlone() ? ints : Value{kInt}.Join(operands_.is_unclear ? ints : Value());
      case Gives::kInt:
        return {kInt};
      case Gives::kNumber:
        return {kNumber};
      case Gives::kBool:
        return {kBool};
      case Gives::kList:
        return Value::Container(kList, {kForeign}).Join({kNumber});
      case Gives::kDtype:
        return {kDtype, {Dtypes()}};
      case Gives::kDevice:
        return {kDevice};
      case Gives::kLayers:
      case Gives::kSelf:
      case Gives::kChildren:
        return {kLost};
      case Gives::kOther:
        break;
    }
    return {Other()};
  }

 private:
  const Value& Input() const {
    static const Value unknown{kLost};
    return all_.empty() ? unknown : all_[0];
  }
  bool IsAlone() const {
    return all_.size() == 1 && operands_.keywords.empty() && !operands_.is_unclear;
  }
  Sorts Other() const {
    if (framework_ != Framework::kMindSpore)
      return framework_ == Framework::kTorch ? kTorchOther : kArray;
    return row_.Has(Trait::kUnseen) ? kLost : kForeign;
  }
  const Value* Keyword(std::string_view name) const {
    const auto found =
        std::ranges::find(operands_.keywords, name, &std::pair<std::string_view, Value>::first);
    return found != operands_.keywords.end() ? &found->second : nullptr;
  }

  Value Tensor() const {
    const bool is_plain = !operands_.is_unclear && Keyword("out") == nullptr;
    const TensorType type{.dtypes = Dtypes(),
                          .ranks = Ranks(),
                          .is_transposed = row_.Has(Trait::kTransposes),
                          .follows_transposed = KeepsOrder() && IsOutOfOrder(Input()),
                          .is_state = Input().type.is_state &&
                                      (row_.dtype == DtypeRule::kSame || row_.Has(Trait::kWrites)),
                          .is_on_cpu = framework_ == Framework::kTorch && StaysOnCpu()};
    return Value{TensorSortOf(framework_), is_plain ? type : TensorType()};
  }

  // Copies and casts do so too, and `contiguous` does not.
  bool KeepsOrder() const {
    const bool is_copy = row_.dtype != DtypeRule::kSame || !row_.Has(Trait::kSame);
    return row_.Has(Trait::kEach) ||
           (row_.rank == RankRule::kSame && !row_.Has(Trait::kView) && is_copy &&
            (row_.family == Family::kLayout || row_.Has(Trait::kDescribes)));
  }

  bool StaysOnCpu() const {
    if (row_.Has(Trait::kToCpu)) return true;
    if (row_.Has(Trait::kMoves) || Keyword("device") != nullptr || row_.gives == Gives::kParameter)
      return false;
    // `FloatTensor` and its like may be those of `torch.cuda`.
    if (row_.Has(Trait::kMakes) && !row_.Has(Trait::kView))
      return std::ranges::all_of(all_, [&](const Value& each) {
        return (row_.rank != RankRule::kData && !row_.Has(Trait::kRandom)) ||
               each.Is(kNumber | kSequence | kArray);
      });
    if (row_.Has(Trait::kMakes) && !row_.Has(Trait::kSame)) return false;
    const auto is_beside = [](const Value& each) {
      return !each.MayBe(kTorchTensor) || IsOnCpu(each);
    };
    return IsOnCpu(Input().Is(kSequence) ? Input().Item() : Input()) &&
           std::ranges::all_of(all_, is_beside);
  }

  Value PassedOn() const {
    if (all_.empty() && operands_.keywords.empty() && !operands_.is_unclear) return {};
    const Sorts sorts = Input().sorts | Input().Only(kSequence).Item().sorts;
    return Value{(sorts & (kUnknown | kArray | kTorch)) |
                 ((sorts & (kObject | kDict)) != 0 ? kLost : 0)}
        .DerivedFrom(Input());
  }

  // It may be a new tensor, as after dropout.
  Value Same() const {
    Value same = Input();
    if (!same.MayBe(kTyped)) return same;
    if (row_.Has(Trait::kReshapes) || framework_ == Framework::kMindSpore) same.type = {};
    if (same.MayBe(kParameter)) same.sorts |= kTensor;
    if (row_.Has(Trait::kRandom)) same.has_one_origin = false;
    return same;
  }

  Value Pair() const {
    const Value values{kTorchTensor, {operands_.is_unclear ? kAnyDtype : Dtypes()}};
    return Value::Tuple({values, {kTorchTensor, {kInts}}});
  }

  // With a second tensor, it goes element by element.
  Value Extreme() const {
    if (IsAlone()) return Tensor();
    if (Keyword("dim") != nullptr || (all_.size() > 1 && all_[1].Is(kInt))) return Pair();
    return all_.size() > 1 && all_[1].Is(kTorchTensor) ? Value{kTorchTensor}
                                                       : Pair().Join({kTorchTensor});
  }

  uint8_t Dtypes() const {
    const uint8_t usual = UsualDtypes();
    if (const Value* given = Keyword("dtype"))
      return given->Is(kDtype) ? given->type.dtypes : kAnyDtype;
    for (size_t i = 1; i < all_.size(); ++i) {
      if (all_[i].Is(kDtype) &&
          (row_.dtype == DtypeRule::kCast || (row_.Has(Trait::kTyped) && row_.Has(Trait::kMakes))))
        return all_[i].type.dtypes;
      // The axis or the shape comes first, and then perhaps the dtype.
      if (all_[i].MayBe(kDtype) || (row_.Has(Trait::kTyped) && framework_ != Framework::kTorch &&
                                    !all_[i].Is(kNumber | kSequence | kNone)))
        return kAnyDtype;
    }
    return usual;
  }

  uint8_t UsualDtypes() const {
    const uint8_t input = Input().TypeOfData().dtypes;
    switch (row_.dtype) {
      case DtypeRule::kUnknown:
        return kAnyDtype;
      case DtypeRule::kSame:
        return input;
      case DtypeRule::kPromote:
        return Promotion();
      case DtypeRule::kJoined:
        return Input().Is(kSequence) ? Input().Item().TypeOfData().dtypes : kAnyDtype;
      case DtypeRule::kTotal:
        return (input & kIntegral) != 0
                   ? (input & ~kIntegral) | kInts | (framework_ == Framework::kTorch ? 0 : input)
                   : input;
      case DtypeRule::kFloat:
        return kFloats | (input & TensorType::Only(Dtype::kComplex));
      case DtypeRule::kCast:
        if (!operands_.keywords.empty() && Keyword("device") == nullptr &&
            Keyword("non_blocking") == nullptr)
          return kAnyDtype;
        if (all_.size() < 2 || (all_.size() == 2 && all_[1].Is(kDevice))) return input;
        return all_.size() == 2 && all_[1].is_tensor() ? all_[1].type.dtypes : kAnyDtype;
      case DtypeRule::kData:
        return TypeOfNested(Input()).dtypes;
      case DtypeRule::kSteps:
        return operands_.keywords.size() > (Keyword("device") != nullptr ? 1U : 0U) ? kAnyDtype
                                                                                    : Steps();
      case DtypeRule::kReal:
        return kFloats;
      case DtypeRule::kBool:
        return TensorType::Only(Dtype::kBool);
      case DtypeRule::kUint8:
        return TensorType::Only(Dtype::kUint8);
      case DtypeRule::kInt:
        return kInts;
      case DtypeRule::kComplex:
        break;
    }
    return TensorType::Only(Dtype::kComplex);
  }

  uint8_t Steps() const {
    uint8_t dtypes = kInts;
    for (const Value& bound : all_) dtypes = Larger(dtypes, bound.TypeOfData().dtypes);
    return dtypes;
  }

  uint8_t Promotion() const {
    Value all = Input();
    const auto add = [&](const Value& each) {
      if (!each.Is(kNone)) all = {kTorchTensor, TypeOfResult(all, Variant::kAdd, each)};
    };
    std::ranges::for_each(all_.empty() ? all_ : all_.subspan(1), add);
    for (const auto& [name, value] : operands_.keywords) add(value);
    return all.TypeOfData().dtypes;
  }

  uint16_t Ranks() const {
    const uint16_t input = Input().TypeOfData().ranks;
    switch (row_.rank) {
      case RankRule::kUnknown:
        return kAnyRank;
      case RankRule::kSame:
        return input;
      case RankRule::kMore:
        return OneMore(row_.dtype == DtypeRule::kJoined && Input().Is(kSequence)
                           ? Input().Item().TypeOfData().ranks
                           : input);
      case RankRule::kBroadcast: {
        uint16_t ranks = input;
        const auto add = [&](const Value& each) {
          if (!each.Is(kNone | kStr)) ranks = Broadcast(ranks, each.TypeOfData().ranks);
        };
        std::ranges::for_each(all_, add);
        for (const auto& [name, value] : operands_.keywords) add(value);
        return ranks;
      }
      case RankRule::kReduced:
        return IsAlone() && !operands_.has_settings ? TensorType::Only(0) : kAnyRank;
      case RankRule::kLoss:
        return all_.size() == 2 && operands_.keywords.empty() && !operands_.has_settings
                   ? TensorType::Only(0)
                   : kAnyRank;
      case RankRule::kShape:
      case RankRule::kSizes:
        return RankOfSizes(row_.Has(Trait::kMakes) || all_.empty() ? all_ : all_.subspan(1));
      case RankRule::kData:
        return Keyword("ndmin") != nullptr ? kAnyRank : TypeOfNested(Input()).ranks;
      case RankRule::k1:
        return TensorType::Only(1);
      case RankRule::k2:
        break;
    }
    return TensorType::Only(2);
  }

  uint16_t RankOfSizes(std::span<const Value> sizes) const {
    if (sizes.empty()) return kAnyRank;
    if (sizes[0].Is(kSequence))
      return sizes[0].positional ? TensorType::Only(sizes[0].items.size()) : kAnyRank;
    if (row_.rank == RankRule::kShape && sizes.size() > 1 && !sizes[1].Is(kDtype)) return kAnyRank;
    const size_t count = row_.rank == RankRule::kSizes ? sizes.size() : 1;
    return count > 1 || sizes[0].Is(kInt) ? TensorType::Only(count) : kAnyRank;
  }

  const Operator& row_;
  Framework framework_;
  const Operands& operands_;
  std::span<const Value> all_;
};

}  // namespace

// The left operand decides: `array * tensor` is an array, even for a NumPy scalar.
Value Combine(const Value& left, Variant operation, const Value& right) {
  if (operation >= Variant::kIs) return {kBool};
  if (left.sorts == 0 || (right.sorts == 0 && !left.MayBe(kAnyTensor | kUnknown))) return {};
  constexpr Sorts kOpaque = kDict | kCell | kLayers | kObject | kDtype | kDevice | kHandle;
  // A product with a tensor is most likely one. Only a sum or a repetition keeps a list's items.
  const auto unknown_from = [&](const Value& operand, const Value& other) -> Sorts {
    if (!operand.MayBe(kUnknown | kOpaque)) return 0;
    if (other.MayBe(kAnyTensor | kGuessed)) return kGuessed;
    const bool keeps_items =
        operation == Variant::kAdd || operation == Variant::kMult || operation == Variant::kBitOr;
    return (operand.sorts & (kGuessed | kForeign)) |
           (operand.MayBe(kLost | kOpaque) || other.MayBe(kSequence)
                ? (keeps_items ? kLost : kForeign)
                : 0);
  };
  Value result{(left.sorts & (kTorch | kArray | kStr)) | unknown_from(left, right)};
  if (left.MayBe(kAnyTensor)) result.sorts |= kTensor;
  // A Tensor refuses an array, so the guess about the left operand is in doubt.
  if (left.MayBe(kGuessed)) result.sorts |= right.sorts & (kArray | kTorch);
  if (left.MayBe(kNumber | kSequence)) {
    result.sorts |= (right.sorts & (kTorch | kArray | kStr)) | unknown_from(right, left);
    if (right.MayBe(kAnyTensor)) result.sorts |= left.MayBe(kNumber) ? kTensor : kForeign;
  }
  if (left.MayBe(kNumber) && right.MayBe(kNumber))
    result.sorts |= NumberResult(left.sorts & kNumber, operation, right.sorts & kNumber);
  if (result.MayBe(kTyped) && right.sorts != 0) result.type = TypeOfResult(left, operation, right);
  if (operation >= Variant::kEq && (left.MayBe(kStr | kNone) || right.MayBe(kStr | kNone)))
    result.sorts = (result.sorts & ~kStr) | kBool;
  for (const Value* operand : {&left, &right}) {
    if (!operand->MayBe(kSequence) || !left.MayBe(kNumber | kSequence)) continue;
    result.Join(operation >= Variant::kEq ? Value{kBool}
                                          : Value::Container(operand->sorts & kSequence,
                                                             operand->Only(kSequence).Item()));
  }
  return std::move(result).DerivedFrom(left).DerivedFrom(left.MayBe(kAnyTensor) ? left : right);
}

Value Apply(const Operator& row, Framework framework, const Operands& operands) {
  return Application(row, framework, operands).Result();
}

size_t DecidingOperands(const Operator& row) {
  if (row.gives == Gives::kExtreme) return 2;
  return row.gives == Gives::kInput || row.Has(Trait::kPasses) ? 1 : 0;
}

Sorts TensorSortOf(Framework framework) {
  if (framework == Framework::kNumPy) return kArray;
  return framework == Framework::kTorch ? kTorchTensor : kTensor;
}

Value DtypeNamed(std::string_view dotted) {
  static constexpr std::pair<Words, Dtype> kNames[] = {
      {{"bool bool_"}, Dtype::kBool},
      {{"uint8"}, Dtype::kUint8},
      {{"int8 int16 int32 int64 uint16 uint32 uint64 int int_ long short"}, Dtype::kInt},
      {{"float16 float32 float64 bfloat16 float float_ half single double"}, Dtype::kFloat},
      {{"complex64 complex128 cfloat cdouble"}, Dtype::kComplex}};
  const std::string_view owner = dotted.substr(0, dotted.rfind('.'));
  const bool is_home = owner == "torch" || owner == "numpy" ||
                       (library::Package(dotted) == "mindspore" &&
                        Words{"mindspore dtype numpy"}.Contains(library::LastPart(owner)));
  for (const auto& [names, dtype] : kNames) {
    if (is_home && names.Contains(library::LastPart(dotted)))
      return {kDtype, {TensorType::Only(dtype)}};
  }
  return {};
}

Value InstanceOf(std::string_view dotted) {
  const std::string_view package = library::Package(dotted);
  const std::string_view last = library::LastPart(dotted);
  if (dotted == library::kTensorClass) return {kTensor};
  if (dotted == library::kParameterClass) return {kParameter};
  if (library::IsCellClass(dotted)) return {kCell};
  if (UnlistedResult(dotted).Is(kHandle)) return {kHandle};
  if (library::IsArrayPackage(package)) return {kArray};
  if (library::IsTorchPackage(package)) {
    const Operator& row = operators::Named(dotted);
    if (!row.Has(Trait::kMakes) || !library::IsClassName(dotted)) return {kTorchOther};
    return last == "Tensor" ? Value{kTorchTensor} : Apply(row, Framework::kTorch, {});
  }
  if (package == "builtins" || package == "typing") {
    if (last == "int") return {kInt};
    if (last == "float") return {kFloat};
    if (last == "bool") return {kBool};
    if (last == "str") return {kStr};
    if (last == "dict" || last == "Dict") return Value::Container(kDict, {kLost});
    if (last == "tuple" || last == "Tuple") return Value::Container(kTuple, {kLost});
    if (last == "list" || last == "List") return Value::Container(kList, {kLost});
    if (last == "Sequence") return Value::Container(kSequence, {kLost});
  }
  return {kLost};
}

Value UnlistedResult(std::string_view dotted) {
  const std::string_view package = library::Package(dotted);
  if (package == "math") return {kInt | kFloat};
  if (library::IsArrayPackage(package)) return {kArray};
  if (library::IsTorchPackage(package)) return {kTorchOther};
  if (package == "PIL" || (dotted.starts_with("mindspore.dataset.") && dotted.ends_with("Dataset")))
    return {kHandle};
  // These hand back what they are given, or what they find by name.
  const bool may_be_own =
      Words{
          "builtins collections copy dataclasses dill functools importlib inspect itertools "
          "operator "
          "pickle queue random sys types typing weakref"}
          .Contains(package) ||
      (package == "mindspore" && !dotted.starts_with("mindspore.dataset."));
  return {may_be_own ? kLost : kForeign};
}

}  // namespace irtool
