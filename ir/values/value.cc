#include "ir/values/value.h"

#include <algorithm>

namespace irtool {
namespace {

constexpr size_t kMaxObjects = 16;
constexpr size_t kMaxPositions = 8;
constexpr int kMaxDepth = 2;
constexpr Sorts kContainers = sort::kSequence | sort::kCells;

Value JoinItems(const Value& container) {
  Value all;
  for (const Value& item : container.items) all.Join(item);
  return all;
}

// Forgets what lies too deep, and what is in a nested list: changes to those are not followed.
void Limit(Value& item, int depth) {
  if (!item.MayBe(kContainers)) return;
  if (depth == kMaxDepth || item.MayBe(sort::kList)) {
    item.items = {Value{sort::kUnknown}};
    item.positional = false;
  }
  for (Value& inner : item.items) Limit(inner, depth + 1);
}

}  // namespace

Value Value::Container(Sorts sort, Value item) {
  Limit(item, 0);
  return {.sorts = sort, .items = {std::move(item)}};
}

Value Value::Tuple(std::vector<Value> items) {
  Value tuple{.sorts = sort::kTuple, .items = std::move(items), .positional = true};
  if (tuple.items.size() > kMaxPositions) return Container(sort::kTuple, JoinItems(tuple));
  for (Value& item : tuple.items) Limit(item, 0);
  return tuple;
}

bool Value::IsName(std::string_view dotted) const {
  return Is(sort::kObject) && objects.size() == 1 &&
         objects[0].role == Object::Role::kLibraryName && objects[0].name == dotted;
}

Value& Value::Join(const Value& other) {
  if (!MayBe(kContainers)) {
    items = other.items;
    positional = other.positional;
  } else if (positional && other.positional && items.size() == other.items.size()) {
    for (size_t i = 0; i < items.size(); ++i) items[i].Join(other.items[i]);
  } else if (other.MayBe(kContainers)) {
    items = {JoinItems(*this).Join(JoinItems(other))};
    positional = false;
  }

  sorts |= other.sorts;
  if (!likely()) assumed_at = other.assumed_at;
  for (const Object& object : other.objects) {
    if (std::ranges::find(objects, object) != objects.end()) continue;
    if (objects.size() < kMaxObjects) {
      objects.push_back(object);
    } else {
      sorts |= sort::kUnknown;
    }
  }
  return *this;
}

Value Value::Without(Sorts removed) const {
  Value rest = *this;
  rest.sorts &= ~removed;
  if (!rest.MayBe(sort::kObject)) rest.objects.clear();
  if (!rest.MayBe(kContainers)) {
    rest.items.clear();
    rest.positional = false;
  }
  return rest;
}

Value Value::DerivedFrom(const Value& source) && {
  if (!likely()) assumed_at = source.assumed_at;
  return std::move(*this);
}

Value Value::Item(std::optional<int> position) const {
  Value item{sorts & (sort::kUnknown | sort::kTorch | sort::kArray | sort::kStr)};
  if (MayBe(sort::kAnyTensor)) item.sorts |= sort::kTensor;
  if (MayBe(sort::kDict | sort::kCell | sort::kNumber) ||
      (MayBe(sort::kObject) && !MayBe(sort::kCells))) {
    item.sorts |= sort::kUnknown;
  }
  const auto size = static_cast<int>(items.size());
  if (positional && position && *position >= -size && *position < size) {
    item.Join(items[static_cast<size_t>((*position + size) % size)]);
  } else {
    item.Join(JoinItems(*this));
  }
  // Whatever is in a container of Cells is a Cell.
  if (Is(sort::kCells | sort::kObject) && MayBe(sort::kCells) &&
      (item.sorts == 0 || item.MayBe(sort::kUnknown))) {
    item = item.Without(sort::kUnknown).Join({sort::kCell});
  }
  return std::move(item).DerivedFrom(*this);
}

}  // namespace irtool
