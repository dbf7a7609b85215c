// Which objects the expressions of a function under edit may be, for one instance. `Dataflow` finds
// the bindings of each variable, and the interpreter says what the syntax makes of them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/flow/dataflow.h"
#include "ir/network/referents.h"

namespace irtool::network {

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

class ObjectLookup {
 public:
  // With assumptions it gives all that an expression may be, also through objects that are no
  // layers, and notes nothing on the instances.
  ObjectLookup(Layers& layers, const Tree& tree, Dataflow& dataflow, const Context& context,
               const Assumptions* assumed = nullptr)
      : layers_(layers), tree_(tree), dataflow_(dataflow), context_(context), assumed_(assumed) {}

  // The same tree, as other code runs it.
  ObjectLookup With(const Context& context, const Assumptions* assumed = nullptr);

  Layers& layers() { return layers_; }
  const Tree& tree() const { return tree_; }
  Dataflow& dataflow() { return dataflow_; }
  const Context& context() const { return context_; }
  const Assumptions* assumed() const { return assumed_; }
  // The tree, as the interpreter knows it.
  Module& code();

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

 private:
  Referents Variable(NodeId read);
  Referents Bound(NodeId name);
  Referents Imported(NodeId name);

  Layers& layers_;
  const Tree& tree_;
  Dataflow& dataflow_;
  const Context& context_;
  const Assumptions* assumed_;
  Module* code_ = nullptr;
  std::map<NodeId, Referents> bound_;
  size_t revision_ = 0;
  int depth_ = 0;
};

// `a.b.c` for a chain of attributes on a name; otherwise empty.
std::string DottedName(const Tree& tree, NodeId id);

}  // namespace irtool::network
