#include "ir/values/value.h"

#include <algorithm>

namespace irtool {
namespace {

constexpr size_t kMaxObjects = 48;
constexpr size_t kMaxPositions = 8;
constexpr int kMaxDepth = 2;

Value JoinItems(const Value& container) {
  Value all;
  for (const Value& item : container.items) all.Join(item);
  return all;
}

// Forgets what lies too deep.
void Limit(Value& item, int depth) {
  if (!item.MayBe(sort::kContainer)) return;
  if (depth == kMaxDepth) {
    item.items = {Value{sort::kLost}};
    item.positional = false;
  }
  for (Value& inner : item.items) Limit(inner, depth + 1);
}

}  // namespace

Value Value::Container(Sorts sort, Value item) {
  Limit(item, 0);
  Value container{sort};
  container.items.push_back(std::move(item));
  return container;
}

Value Value::Tuple(std::vector<Value> items) {
  Value tuple{.sorts = sort::kTuple, .positional = true, .items = std::move(items)};
  if (tuple.items.size() > kMaxPositions) return Container(sort::kTuple, JoinItems(tuple));
  for (Value& item : tuple.items) Limit(item, 0);
  return tuple;
}

std::string_view Value::library_name(bool takes_operators) const {
  const auto is_named = [&](const Object& each) {
    return each.name == objects[0].name &&
           (each.role == Object::Role::kLibraryName ||
            (takes_operators && each.role == Object::Role::kOperator));
  };
  return Is(sort::kObject) && !objects.empty() && std::ranges::all_of(objects, is_named)
             ? objects[0].name
             : "";
}

TensorType Value::TypeOfData() const {
  if (MayBe(~(sort::kTyped | sort::kNumber))) return {};
  TensorType all = MayBe(sort::kTyped) ? type : TensorType{0, 0};
  for (const auto& [number, dtype] : {std::pair(sort::kBool, Dtype::kBool),
                                      {sort::kInt, Dtype::kInt},
                                      {sort::kFloat, Dtype::kFloat}}) {
    if (!MayBe(number)) continue;
    all.dtypes |= TensorType::Only(dtype);
    all.ranks |= TensorType::Only(0);
  }
  return all;
}

Dtype Value::dtype() const {
  const uint8_t dtypes = TypeOfData().dtypes;
  return std::has_single_bit(dtypes) ? static_cast<Dtype>(std::countr_zero(dtypes))
                                     : Dtype::kUnknown;
}

int Value::rank() const {
  const uint16_t ranks = TypeOfData().ranks;
  return std::has_single_bit(ranks) ? std::countr_zero(ranks) : -1;
}

Value& Value::Join(const Value& other) {
  if (other.sorts == 0) return *this;
  if (sorts == 0) return *this = other;
  if (!MayBe(sort::kContainer)) {
    items = other.items;
    positional = other.positional;
  } else if (positional && other.positional && items.size() == other.items.size()) {
    for (size_t i = 0; i < items.size(); ++i) items[i].Join(other.items[i]);
  } else if (other.MayBe(sort::kContainer)) {
    items = {JoinItems(*this).Join(JoinItems(other))};
    positional = false;
  }
  if (other.MayBe(sort::kTyped)) {
    if (!MayBe(sort::kTyped)) type = {.dtypes = 0, .ranks = 0, .is_on_cpu = true};
    type.dtypes |= other.type.dtypes;
    type.ranks |= other.type.ranks;
    type.is_transposed |= other.type.is_transposed;
    type.follows_transposed |= other.type.follows_transposed;
    type.is_state |= other.type.is_state;
    type.is_on_cpu &= other.type.is_on_cpu;
  }

  // None is made nowhere, and is never changed.
  if (sorts == sort::kNone) {
    std::tie(origin, has_one_origin) = std::pair(other.origin, other.has_one_origin);
  } else if (other.sorts != sort::kNone) {
    has_one_origin &= other.has_one_origin && origin == other.origin;
    if (origin.module == nullptr) origin = other.origin;
  }
  if (demand.module == nullptr) demand = other.demand;
  sorts |= other.sorts;
  for (const Object& object : other.objects) {
    if (std::ranges::find(objects, object) != objects.end()) continue;
    if (objects.size() < kMaxObjects) {
      objects.push_back(object);
    } else {
      sorts |= sort::kLost;
    }
  }
  return *this;
}

Value Value::Without(Sorts removed) const {
  Value rest{sorts & ~removed};
  if (rest.sorts == 0) return rest;
  rest.has_one_origin = has_one_origin;
  rest.origin = origin;
  rest.demand = demand;
  if (rest.MayBe(sort::kTyped)) rest.type = type;
  if (rest.MayBe(sort::kObject)) rest.objects = objects;
  if (rest.MayBe(sort::kContainer)) {
    rest.items = items;
    rest.positional = positional;
  }
  return rest;
}

Value Value::Hopeful() const {
  return MayBe(sort::kGuessed) ? Without(sort::kGuessed).Join({sort::kTensor}) : *this;
}

Value Value::DerivedFrom(const Value& source) && {
  if (demand.module == nullptr && sorts != 0) demand = source.demand;
  return std::move(*this);
}

Value Value::Item(std::optional<int> position) const {
  Value item{sorts & (sort::kUnknown | sort::kTorch | sort::kArray | sort::kStr)};
  if (MayBe(sort::kAnyTensor)) item.sorts |= sort::kTensor;
  if (item.MayBe(sort::kTyped)) item.type = {.dtypes = type.dtypes, .is_on_cpu = type.is_on_cpu};
  if (MayBe(sort::kCell) || (MayBe(sort::kObject) && !MayBe(sort::kLayers)))
    item.sorts |= sort::kLost;
  if (MayBe(sort::kNumber | sort::kDtype | sort::kDevice | sort::kHandle))
    item.sorts |= sort::kForeign;
  const auto size = static_cast<int>(items.size());
  if (positional && position && *position >= -size && *position < size) {
    item.Join(items[static_cast<size_t>((*position + size) % size)]);
  } else {
    item.Join(JoinItems(*this));
  }
  return std::move(item).DerivedFrom(*this);
}

Value Value::Element(std::optional<int> position) const {
  return MayBe(sort::kDict) && Is(sort::kDict | sort::kNone)
             ? Value{sort::kForeign}
             : Item(position).Join({MayBe(sort::kDict) ? sort::kForeign : 0});
}

}  // namespace irtool
