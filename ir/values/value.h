// What analysis knows of a value: the set of things that it may be.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/flow/module.h"

namespace irtool {

// A set of the constants below.
using Sorts = uint32_t;

namespace sort {
// Three ways to be unknown. Each may be a Tensor, an array or a number.
inline constexpr Sorts kForeign = 1U << 0;  // From outside, so none of the project's own objects.
inline constexpr Sorts kLost = 1U << 1;     // From code that is not followed.
inline constexpr Sorts kGuessed = 1U << 2;  // From a network's input or result.
// A MindSpore Tensor, or a tuple of them from the library, which no rule needs to tell apart.
inline constexpr Sorts kTensor = 1U << 3;
inline constexpr Sorts kParameter = 1U << 4;
inline constexpr Sorts kTorchTensor = 1U << 5;
inline constexpr Sorts kTorchOther = 1U << 6;  // Whatever else PyTorch gives or is given.
inline constexpr Sorts kArray = 1U << 7;       // Anything that NumPy or a library built on it made.
inline constexpr Sorts kInt = 1U << 8;
inline constexpr Sorts kFloat = 1U << 9;
inline constexpr Sorts kBool = 1U << 10;
inline constexpr Sorts kNone = 1U << 11;
inline constexpr Sorts kStr = 1U << 12;
inline constexpr Sorts kDtype = 1U << 13;
inline constexpr Sorts kDevice = 1U << 14;
inline constexpr Sorts kTuple = 1U << 15;
inline constexpr Sorts kList = 1U << 16;     // Or another iterable whose items are known.
inline constexpr Sorts kDict = 1U << 17;     // Its items are its values.
inline constexpr Sorts kCell = 1U << 18;     // A MindSpore network of unknown class.
inline constexpr Sorts kLayers = 1U << 19;   // A container of layers, such as a SequentialCell.
inline constexpr Sorts kObject = 1U << 20;   // One of Value::objects.
inline constexpr Sorts kHandle = 1U << 21;   // A dataset or a PIL image, or what its methods give.
inline constexpr Sorts kMissing = 1U << 22;  // A name that a module or class does not have.

inline constexpr Sorts kUnknown = kForeign | kLost | kGuessed;
inline constexpr Sorts kAnyTensor = kTensor | kParameter;
inline constexpr Sorts kTorch = kTorchTensor | kTorchOther;
inline constexpr Sorts kNumber = kInt | kFloat | kBool;
inline constexpr Sorts kSequence = kTuple | kList;
inline constexpr Sorts kContainer = kSequence | kDict | kLayers;
// These may be any function, class or instance of the project's.
inline constexpr Sorts kAnyOwn = kLost | kGuessed | kTorchOther | kCell;
// Those that Value::type speaks of.
inline constexpr Sorts kTyped = kAnyTensor | kTorchTensor | kArray | kDtype;
}  // namespace sort

// From the narrowest. Widths are not told apart.
enum class Dtype : uint8_t { kBool, kUint8, kInt, kFloat, kComplex, kUnknown };

// The dtypes and ranks that a tensor may have. Its sizes and device belong here too.
struct TensorType {
  static constexpr uint8_t kAnyDtype = (1U << static_cast<int>(Dtype::kUnknown)) - 1;
  static constexpr uint16_t kAnyRank = 0xFFFF;

  static constexpr uint8_t Only(Dtype dtype) {
    return dtype == Dtype::kUnknown ? kAnyDtype
                                    : static_cast<uint8_t>(1U << static_cast<int>(dtype));
  }
  static constexpr uint16_t Only(size_t rank) {
    return rank < 12 ? static_cast<uint16_t>(1U << rank) : kAnyRank;
  }

  uint8_t dtypes = kAnyDtype;
  uint16_t ranks = kAnyRank;
  // Unlike those, these say what was seen on some path. Without them it may still be so.
  bool is_transposed = false;
  bool follows_transposed = false;  // It is new, with the order in memory of a transposed input.
  bool is_state = false;            // It is in a `state_dict`, beside BatchNorm's counters.
  // Unlike those, this holds on every path.
  bool is_on_cpu = false;

  bool operator==(const TensorType&) const = default;
};

// Something with an identity, which can be called or asked for its attributes.
struct Object {
  enum class Role : uint8_t {
    kLibraryName,  // `name` is dotted, as in "mindspore.ops.ReLU".
    kOperator,     // An instance of that library class, made by the call at `ref`.
    kModule,       // A file or folder of the project; `name` is its stem.
    kFunction,     // Defined at `ref`, as are the next three.
    kClass,
    kInstance,
    kSelf,  // An instance of the class or of a subclass.
  };
  Role role;
  std::string_view name;  // It lasts as long as the analysis.
  Ref ref;
  bool is_bound = false;  // A function that has its first argument.

  // Or another object that may be called.
  bool is_layer() const { return role == Role::kOperator || role >= Role::kInstance; }
  bool operator==(const Object&) const = default;
};

// The empty set means that the code never produces a value.
struct Value {
  Sorts sorts = 0;
  TensorType type;
  bool positional = false;
  bool has_one_origin = true;
  Ref origin;  // The expression that made it, or one of several.
  Ref demand;  // Set if it is a Tensor only because the code there takes nothing else.
  std::vector<Object> objects;
  // For a container: one for each position if `positional`, else at most one for them all.
  std::vector<Value> items;

  static Value Of(Object object) { return {.sorts = sort::kObject, .objects = {object}}; }
  static Value Container(Sorts sort, Value item);
  static Value Tuple(std::vector<Value> items);

  bool MayBe(Sorts some) const { return (sorts & some) != 0; }
  bool Is(Sorts allowed) const { return sorts != 0 && (sorts & ~allowed) == 0; }
  // Whether it is exactly this library name.
  bool IsName(std::string_view dotted) const { return library_name() == dotted; }
  // Of a library's function, class or operator, if it can be nothing else. Otherwise empty.
  std::string_view library_name(bool takes_operators = false) const;

  bool is_tensor() const { return Is(sort::kAnyTensor | sort::kTorchTensor); }
  bool is_number() const { return Is(sort::kNumber); }
  bool is_guessed() const {
    return MayBe(sort::kGuessed) && Is(sort::kGuessed | sort::kAnyTensor | sort::kNone);
  }
  // Of the tensors, arrays and numbers among it; anything, if it may be something else.
  TensorType TypeOfData() const;
  Dtype dtype() const;
  int rank() const;  // -1 if it is not known.
  bool is_integral() const { return TypeOfData().dtypes < TensorType::Only(Dtype::kFloat); }

  // Adds what `other` may be. Values only grow, and are bounded, so every analysis ends.
  Value& Join(const Value& other);
  Value& Join(Value&& other) { return sorts == 0 ? *this = std::move(other) : Join(other); }
  Value Without(Sorts removed) const;
  Value Only(Sorts kept) const { return Without(~kept); }
  // With guesses taken for Tensors. No fix may rest on that.
  Value Hopeful() const;
  // Takes on the proof that `source` rests on.
  Value DerivedFrom(const Value& source) &&;
  // The result of indexing; a negative position counts from the end.
  Value Item(std::optional<int> position = std::nullopt) const;
  // The result of iterating or unpacking, which for a dict is its keys.
  Value Element(std::optional<int> position = std::nullopt) const;

  bool operator==(const Value&) const = default;
};

}  // namespace irtool
