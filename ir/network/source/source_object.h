// What the interpreter knows of one Python object.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "ir/flow/module.h"
#include "ir/network/graph/graph.h"
#include "ir/network/objects.h"

namespace irtool::network {

using Variables = std::map<std::string, ObjectId, std::less<>>;

// The variables of one call.
struct Frame {
  Module* code = nullptr;  // Whose nodes it runs.
  Module* globals = nullptr;
  std::shared_ptr<Frame> outer;
  ObjectId function = kNoObject;
  ObjectId self = kNoObject;
  Variables variables;
  std::set<std::string_view> nonlocals;
  ObjectId result = kNoObject;
};

// Whether a container's key is a number, or the "*" of one that is not known.
inline bool IsPosition(std::string_view key) {
  return key == "*" || key.find_first_not_of("0123456789") == std::string_view::npos;
}

struct Passed {
  std::vector<ObjectId> positional;
  std::vector<Objects::Child> keywords;
  bool open = false;       // There may be others.
  bool scattered = false;  // The positions are not known either.

  ObjectId At(size_t index) const {
    return index < positional.size() ? positional[index] : kNoObject;
  }
};

struct SourceObject {
  enum class Sort : uint8_t {
    kUnknown,
    kChoice,  // One of `items`.
    kNone,
    kBool,
    kInt,
    kFloat,
    kStr,
    kTuple,
    kList,
    kDict,
    kLibrary,  // The dotted name `text`, outside the project.
    kModule,   // `text` is its stem.
    kClass,
    kFunction,
    kMethod,   // `callee` bound to `self`; without a callee, the built-in method `text`.
    kPartial,  // `callee` with `bound`.
    kSuper,    // Looks past the class `callee` for `self`.
    kInstance,
    kOpaque,  // The result of a call that was not followed. It may be a layer.
    // While a network is traced:
    kTensor,   // What flows from `outlets`, under the name `text`. If `open`, it may be None.
    kForeign,  // One of the network's objects: `self` is its id there.
  };

  Sort sort = Sort::kUnknown;
  double number = 0;
  std::string text;
  std::vector<ObjectId> items;
  std::vector<ObjectId> keys;              // Of a dict, one for each item.
  std::vector<Objects::Child> attributes;  // In the order of their assignment.
  bool open = false;                       // Neither the number nor the order of items is known.
  bool has_no_other_keys = false;          // An open dict that only may lack some of its keys.
  Ref definition;
  std::shared_ptr<Frame> closure;
  ObjectId callee = kNoObject;  // Also the class of an instance.
  ObjectId self = kNoObject;    // Also the layer whose children a dict holds.
  Passed bound;                 // Also the arguments that an instance was built with.
  std::vector<ObjectId> hooks;  // The forward hooks of a layer.
  std::vector<Outlet> outlets;
  // The call that made it, and then the calls of the functions that returned it.
  std::vector<Ref> sites;
  int doubt = 0;  // How many unsettled branches were around its creation.

  bool IsNumber() const { return sort >= Sort::kBool && sort <= Sort::kFloat; }
  bool IsSequence() const { return sort == Sort::kTuple || sort == Sort::kList; }
  // A vector of NumPy or PyTorch.
  bool IsArray() const { return sort == Sort::kList && text == "array"; }
  bool IsVague() const { return sort <= Sort::kChoice || sort >= Sort::kOpaque; }
};

}  // namespace irtool::network
