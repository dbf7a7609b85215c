// Where a value goes, and what running code may do.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/flow/module.h"

namespace irtool {

// What counts as the same value on its way.
enum class Sharing : uint8_t {
  kObject,  // Only the object itself.
  kLayer,   // Also when its parent lists its children.
  kTensor,  // Also the result of an operator that may return its input.
  kMemory,  // Also a view.
};

// Stands for a file where a search has stopped at a limit.
inline constexpr std::string_view kTooMuch = "code that is too much to follow";

struct Use {
  // `ref` is the expression that has the value, unless a comment names another node.
  enum class How : uint8_t {
    kRead,          // A name or attribute, which may also be a container of it.
    kByText,        // The node of a Reflection that may reach it.
    kHeld,          // The target, parameter or import that gets it, or such a container.
    kCalled,        // The call, or the decorator.
    kCalledInTurn,  // The call of a container of layers that it is in.
    kAttribute,     // The attribute that is taken of it.
    kBase,          // The class that derives from it.
    kWritten,       // The target or call that changes it in place.
    kOperand,       // Of an operator, a test, or a function that only looks at it.
    kGivenData,     // To a library that may call it, with data of its own.
    kHandedOver,    // To a known library, which may keep it or call it.
    kEscape,        // To code that is not followed.
    kUnread,        // A file that could not be searched may use it.
  };
  How how;
  Ref ref;
  std::string_view file;  // For kUnread: its path, or words for it.

  // Whether there may be more uses than those that are listed.
  bool is_open() const { return how >= How::kGivenData; }
  bool operator==(const Use&) const = default;
  // By file and node, so that the order does not depend on where memory lies.
  bool operator<(const Use& other) const {
    if (file.size() + other.file.size() > 0 && file != other.file) return file < other.file;
    if (ref.module != other.ref.module) return ref.module->path() < other.ref.module->path();
    return std::pair(ref.node, how) < std::pair(other.ref.node, other.how);
  }
};
using Uses = std::vector<Use>;

// A node that has a value, or has it inside some containers.
struct Holder {
  Ref ref;
  int depth = 0;
  std::optional<int> position;  // In the outermost, if that is a tuple.
  bool is_target = false;

  auto operator<=>(const Holder&) const = default;
};

// What becomes of a value next.
struct Step {
  std::vector<Holder> next;
  Uses uses;
};

// A set of the constants below. Code without any only computes its result, or raises.
using Effects = uint8_t;

namespace effect {
inline constexpr Effects kWrites = 1U << 0;
inline constexpr Effects kRandom = 1U << 1;
inline constexpr Effects kOther = 1U << 2;
inline constexpr Effects kAny = kWrites | kRandom | kOther;
}  // namespace effect

}  // namespace irtool
