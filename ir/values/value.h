// What analysis knows of a value: the set of things that it may be.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/flow/module.h"

namespace irtool {

// A set of the constants below.
using Sorts = uint32_t;

namespace sort {
inline constexpr Sorts kUnknown = 1U << 0;
// A MindSpore Tensor, or a tuple of them from the library, which no rule needs to tell apart.
inline constexpr Sorts kTensor = 1U << 1;
inline constexpr Sorts kParameter = 1U << 2;
inline constexpr Sorts kTorch = 1U << 3;  // Anything that PyTorch made.
inline constexpr Sorts kArray = 1U << 4;  // Anything that NumPy or a library built on it made.
inline constexpr Sorts kInt = 1U << 5;
inline constexpr Sorts kFloat = 1U << 6;
inline constexpr Sorts kBool = 1U << 7;
inline constexpr Sorts kNone = 1U << 8;
inline constexpr Sorts kStr = 1U << 9;
inline constexpr Sorts kDtype = 1U << 10;
inline constexpr Sorts kTuple = 1U << 11;
inline constexpr Sorts kList = 1U << 12;  // Or another iterable whose items are known.
inline constexpr Sorts kDict = 1U << 13;
inline constexpr Sorts kCell = 1U << 14;     // A MindSpore network of unknown class.
inline constexpr Sorts kCells = 1U << 15;    // A CellList or SequentialCell.
inline constexpr Sorts kObject = 1U << 16;   // One of Value::objects.
inline constexpr Sorts kMissing = 1U << 17;  // A name that a module does not have.

inline constexpr Sorts kAnyTensor = kTensor | kParameter;
inline constexpr Sorts kNumber = kInt | kFloat | kBool;
inline constexpr Sorts kSequence = kTuple | kList;
}  // namespace sort

// Something with an identity, which can be called or asked for its attributes.
struct Object {
  enum class Role : uint8_t {
    kLibraryName,   // `name` is dotted, as in "mindspore.ops.ReLU".
    kOperator,      // An instance of that library class, made by the call at `ref`.
    kTensorMethod,  // `name`, bound to a Tensor.
    kModule,        // A file or folder of the project; `name` is its stem.
    kFunction,      // Defined at `ref`, as are the next three.
    kClass,
    kInstance,
    kSelf,  // An instance of the class or of a subclass.
  };
  Role role;
  std::string name;
  Ref ref;

  bool operator==(const Object&) const = default;
};

// The empty set means that the code never produces a value.
struct Value {
  Sorts sorts = 0;
  // Set if the sorts are only likely: the parameter or call that they were assumed from.
  Ref assumed_at;
  std::vector<Object> objects;
  // For a container: one for each position if `positional`, else at most one for them all.
  std::vector<Value> items;
  bool positional = false;

  static Value Of(Object object) {
    Value value{sort::kObject};
    value.objects.push_back(std::move(object));
    return value;
  }
  static Value Container(Sorts sort, Value item);
  static Value Tuple(std::vector<Value> items);

  bool MayBe(Sorts some) const { return (sorts & some) != 0; }
  bool Is(Sorts allowed) const { return sorts != 0 && (sorts & ~allowed) == 0; }
  bool likely() const { return assumed_at.module != nullptr; }
  // Whether it is exactly this library name.
  bool IsName(std::string_view dotted) const;

  // Adds what `other` may be. Values only grow, and are bounded, so every analysis ends.
  Value& Join(const Value& other);
  Value& Join(Value&& other) {
    return sorts == 0 && !likely() ? *this = std::move(other) : Join(other);
  }
  Value Without(Sorts removed) const;
  // Takes on the doubt that attaches to `source`.
  Value DerivedFrom(const Value& source) &&;
  // The result of iterating or indexing; a negative position counts from the end.
  Value Item(std::optional<int> position = std::nullopt) const;

  bool operator==(const Value&) const = default;
};

}  // namespace irtool
