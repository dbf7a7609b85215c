// The objects that a network is made of, as the core sees them: by opaque id. They are either live
// ones, answered for by Python, or what source alone shows (source/source_objects.h).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/project/project.h"

namespace irtool::interpreter {
class Machine;
}

namespace irtool::network {

enum class ObjectId : uint32_t { kNone = 0 };
inline constexpr ObjectId kNoObject = ObjectId::kNone;
// What something may be. Empty if nothing is known of it; several only without a live network.
using ObjectIds = std::vector<ObjectId>;

enum class Role : uint8_t {
  kOther,
  kModule,  // A Python module.
  kClass,
  kFunction,
  kMethod,
  kOperator,    // A MindSpore Primitive.
  kLayer,       // A Cell or Module of the framework's own, or one that has no source.
  kNetwork,     // One whose `construct` or `forward` is the user's.
  kSequential,  // A container that calls its children in turn.
  kCollection,  // A container that cannot be called.
  kList,        // A plain list, tuple or dict.
};

constexpr bool IsCallableLayer(Role role) {
  return role >= Role::kLayer && role <= Role::kSequential;
}
constexpr bool HasChildren(Role role) { return role >= Role::kLayer; }

struct Description {
  Role role = Role::kOther;
  std::string name;               // Dotted: its own, or for an instance that of its class.
  bool container = false;         // It can be indexed and iterated, whatever its role.
  bool keyed = false;             // A container that is indexed by name.
  bool in_place = false;          // A layer with `inplace=True`.
  bool has_state = false;         // A layer that may have parameters or buffers.
  ObjectId function = kNoObject;  // Of a method, without its decorators.
  ObjectId self = kNoObject;      // Of a method.
  std::string path;               // Of a function that is part of the network, or a user's class.
  int line = 0;                   // Of that function's first decorator, or else its `def`.
  bool is_lambda = false;
  bool is_holder = false;  // One of the user's objects that is no layer, or what `Held` fills.
  bool is_stray = false;  // A library's layer that the network has not registered, as for a kernel.
  bool has_own_entry = false;  // A layer whose function was replaced on the instance.
  bool is_held_aside = false;  // A layer that a plain list, a closure or the like holds too.
  bool is_built_once = false;  // A layer that a module, a class or a default argument holds.
  bool is_tied = false;        // A layer that shares a tensor with another.
};

// A name that edited code needs and its file lacks.
struct Binding {
  std::string name;
  ObjectId object = kNoObject;
  std::string dotted;  // What to import for it. Empty if nothing can be.
  std::string home;    // Set if its definition is to be copied from that file instead.
};

// How a layer was built.
struct Construction {
  std::vector<std::string> arguments;
  std::string path;  // Empty if the place is not known.
  int line = 0;
};

class Objects {
 public:
  using Child = std::pair<std::string, ObjectId>;

  virtual ~Objects() = default;

  virtual Description Describe(ObjectId object) = 0;
  // The dotted names of an instance's class and of all its bases.
  virtual std::vector<std::string> Lineage(ObjectId object) = 0;
  // In order. Where source leaves a key open it is "*", and where it leaves a choice a key repeats.
  virtual std::vector<Child> Children(ObjectId object) = 0;
  virtual ObjectIds Attribute(ObjectId object, const std::string& name) = 0;
  // What `super().name` is in a method.
  virtual ObjectIds Inherited(ObjectId function, ObjectId self, const std::string& name) = 0;
  // A variable of the function's closure or module, or a builtin.
  virtual ObjectIds Global(ObjectId function, const std::string& name) = 0;
  virtual ObjectIds Import(const std::string& module) = 0;
  // A constant, or a container of them, as Python would write it. Empty for anything else.
  virtual std::string Literal(ObjectId object) = 0;
  // The sizes and dtype of a live tensor that has them.
  using Layout = std::pair<std::vector<int64_t>, std::string>;
  virtual std::optional<Layout> LayoutOf(ObjectId /*tensor*/) { return std::nullopt; }
  virtual Construction ConstructionOf(ObjectId object) = 0;

  // The functions that a function's decorators put around it, unless they are a library's.
  virtual ObjectIds Wrappers(ObjectId function) = 0;
  // The methods that reading an attribute runs, as a property's.
  virtual ObjectIds Getters(ObjectId object, const std::string& name) = 0;
  // The methods of the user's own that a layer has, less some that cannot call another.
  virtual ObjectIds Methods(ObjectId layer) = 0;
  // What else a call of a layer runs, with the layer as the first argument.
  virtual ObjectIds Hooks(ObjectId layer) = 0;
  // The layers, functions and methods in a plain object, or in a function's defaults, at any depth.
  virtual ObjectIds Held(ObjectId object) = 0;

  // Runs an expression as if it stood in the function. Throws if it cannot.
  virtual ObjectId Evaluate(ObjectId function, ObjectId self, const std::string& text,
                            const std::vector<Binding>& bindings) = 0;
  // Whether two layers differ only in the values of their tensors.
  virtual bool AreAlike(ObjectId /*a*/, ObjectId /*b*/) { return false; }
  // What a file defines under a name, where `Import` does not find the file.
  virtual ObjectIds DefinedIn(const std::string& /*path*/, const std::string& /*name*/) {
    return {};
  }
  // The result of a test, if it is a plain setting of this instance.
  virtual std::optional<bool> Truth(ObjectId function, ObjectId self, const std::string& text) = 0;
  // Its files, as they were when they were first read.
  virtual Project& project() = 0;
  // The one that follows its code.
  virtual interpreter::Machine& machine() = 0;
  // Whether a name that cannot be found is surely not there.
  virtual bool IsLive() const = 0;
};

}  // namespace irtool::network
