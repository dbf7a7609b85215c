// Which objects the expressions of a function may be, for one instance, and what calls may do.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/flow/dataflow.h"
#include "ir/network/layers.h"

namespace irtool::network {

struct Referent {
  ObjectId found = kNoObject;
  Slot* slot = nullptr;  // Where it was found, if that is a place for a layer.
  bool built = false;    // An instance of the class `found`, made on the spot.

  // An edit may have put another layer in the slot since.
  ObjectId object() const { return slot != nullptr ? slot->object : found; }
  bool operator==(const Referent&) const = default;
};

// What an expression may be.
struct Referents {
  std::vector<Referent> referents;
  // For a value made of others: one for each position of a tuple, else one for all its items.
  std::vector<Referents> parts;
  bool positional = false;

  void Join(const Referents& other);
  // Its referents and those of all its parts.
  std::vector<Referent> All() const;
};

// From the mildest.
enum class Effect : uint8_t {
  kNone,
  kLayerCall,  // It can move past other code, but has hooks and state: never repeat or drop it.
  kAny,
};

// Where a function's free names and its `self` come from.
struct Context {
  ObjectId function = kNoObject;
  ObjectId self = kNoObject;
  std::string self_name;
  std::string package;  // "torch" or "mindspore".
  std::vector<Binding> bindings;
};

// What is known of a function from the code that runs it.
struct Assumptions {
  std::map<NodeId, Referents> parameters;
  Referents escaped;  // What a value of unknown origin may be.
};

class Resolver {
 public:
  // With assumptions it gives all that an expression may be, also through objects that are no
  // layers, and notes nothing on the instances.
  Resolver(Layers& layers, const Tree& tree, Dataflow& dataflow, const Context& context,
           const Assumptions* assumed = nullptr)
      : layers_(layers), tree_(tree), dataflow_(dataflow), context_(context), assumed_(assumed) {}

  Layers& layers() { return layers_; }
  const Tree& tree() const { return tree_; }
  Dataflow& dataflow() { return dataflow_; }
  const Context& context() const { return context_; }

  // Also notes on each container whether the code depends on its positions.
  Referents Of(NodeId expression);
  // For the owner of an attribute: if nothing is known of it, whatever has escaped.
  Referents OwnerOf(NodeId expression);
  ObjectIds Global(const std::string& name);
  // What a user means by a dotted name here: `F.relu` works in a file that has no `F`.
  ObjectIds Named(const std::string& dotted);
  bool IsSelf(NodeId expression);
  // The name of the builtin that is called, or empty.
  std::string_view BuiltinCalled(NodeId call);

  // The worst that running an expression or a statement may do, besides binding local names.
  Effect EffectOf(NodeId id);

 private:
  Referents Evaluate(NodeId expression);
  Referents Variable(NodeId read);
  Referents Bound(NodeId target);
  Referents Member(const Referents& owner, const std::string& name);
  Referents Subscript(NodeId subscript);
  Referents Call(NodeId call);
  Referents DynamicMember(NodeId call);
  Referents ItemOf(const Referents& iterable);
  Referents ChildrenOf(const Referents& owner, bool Instance::* note);
  Referents DescendantsOf(Referents layers);
  Referents HeldIn(const Referents& holders);
  void Note(Instance& instance, bool Instance::* note) const {
    if (assumed_ == nullptr) instance.*note = true;
  }
  Effect EffectOfCall(NodeId call);
  Effect EffectOfCalling(ObjectId callee, int depth);

  Layers& layers_;
  const Tree& tree_;
  Dataflow& dataflow_;
  const Context& context_;
  const Assumptions* assumed_;
  std::map<NodeId, Referents> bound_;
  size_t revision_ = 0;
  int depth_ = 0;
};

// `a.b.c` for a chain of attributes on a name; otherwise empty.
std::string DottedName(const Tree& tree, NodeId id);

}  // namespace irtool::network
