// The interpreter that follows constructors, taught tensors: each call or operator that gets one
// adds a vertex. Shapes are unknown numbers to it, so arithmetic on them adds none.
#pragma once

#include <set>
#include <unordered_map>

#include "ir/network/network.h"
#include "ir/network/source/interpreter.h"
#include "ir/network/trace/builder.h"
#include "ir/network/trace/trace.h"

namespace irtool::network {

class Tracer : private Interpreter {
 public:
  Tracer(Network& network, Instance& root, TraceOptions options);

  Graph Draw();

 private:
  // One way through a branch.
  struct Arm {
    std::string label;
    NodeId code = kNoNode;
  };

  // trace.cc
  Passed AddInputs(Body* entry);
  void AddOutput(ObjectId value, Ref site);
  Module& ModuleOf(Body& body);
  size_t FileOf(const std::string& path);
  // Names and places it by its expression.
  size_t Add(Vertex vertex, Ref site);

  // tensors.cc
  bool IsTensor(ObjectId id) { return (*this)[id].sort == Sort::kTensor; }
  ObjectId Tensor(std::vector<Outlet> outlets, std::string name, bool may_be_none = false);
  ObjectId ResultOf(size_t vertex, Ref site);
  ObjectIds TensorsIn(const ObjectIds& values);
  void Connect(const ObjectIds& values, size_t vertex, bool back = false);
  // Unknown, with no vertex, if none of the values holds a tensor.
  ObjectId Operate(Vertex vertex, const ObjectIds& values, Ref site);
  ObjectId Join(ObjectId a, ObjectId b) override;
  void Assign(const FramePointer& frame, NodeId target, ObjectId value) override;

  // foreign.cc
  const Description& Describe(ObjectId id);
  ObjectId Import(ObjectId object, Slot* slot = nullptr);
  ObjectId ImportAny(const ObjectIds& objects);
  // A container's children, or with `by_name` any layer's, as a list or a dict.
  ObjectId Contents(ObjectId object, bool by_name);
  void NamePaths();
  ObjectId Lookup(const Frame& frame, std::string_view name) override;
  ObjectId Attribute(ObjectId owner, const std::string& name) override;
  void SetAttribute(ObjectId owner, const std::string& name, ObjectId value) override;
  std::optional<bool> Truth(ObjectId id) override;
  std::optional<bool> Equal(ObjectId a, ObjectId b) override;
  SourceObject ItemsOf(ObjectId id) override;
  ObjectId Index(ObjectId owner, ObjectId key) override;

  // operations.cc
  ObjectId Compute(const FramePointer& frame, NodeId id) override;
  // Its value where that is a constant, and otherwise its source.
  std::string ArgumentText(ObjectId value, Ref written);
  ObjectId Operators(const FramePointer& frame, NodeId id);
  ObjectId Operator(ObjectId left, ObjectId right, Ref site);
  ObjectId Subscript(const FramePointer& frame, NodeId id);
  ObjectId CallAt(const FramePointer& frame, NodeId call);
  ObjectId CallOperation(Vertex vertex, ObjectId receiver, const Passed& arguments, Ref site);
  ObjectId CallPython(ObjectId callee, const Passed& arguments, Ref site);
  ObjectId IsOneOf(ObjectId value, ObjectId types);

  // layers.cc
  ObjectId Call(ObjectId callee, const Passed& arguments, Ref site) override;
  ObjectId CallForeign(ObjectId callee, const Passed& arguments, Ref site);
  ObjectId CallAny(const ObjectIds& callees, const Passed& arguments, Ref site);
  ObjectId CallLayer(ObjectId layer, const Passed& arguments, Ref site);
  void NoteCodeAround(ObjectId layer);
  ObjectId RunLayer(ObjectId object, const Passed& arguments, Ref site);
  ObjectId CallChain(const ObjectIds& layers, Passed arguments);
  ObjectId CallBody(Body& body, ObjectId self, Passed arguments, Ref site);
  ObjectId Unresolved(const Passed& arguments, Ref site);
  ObjectId ThroughModule(ObjectId value, size_t module, int depth);

  // statements.cc
  Exit Execute(const FramePointer& frame, NodeId statement) override;
  void Augment(const FramePointer& frame, NodeId statement);
  void CallForEffect(const FramePointer& frame, NodeId call);
  // After a change in place, the variable under `target` holds the new value.
  void Overwrite(const FramePointer& frame, NodeId target, ObjectId value);
  void UpdateAliases(const FramePointer& frame, ObjectId old, ObjectId value);
  void ForgetState(const Body& body, ObjectId self);

  // branches.cc
  Exit Try(const FramePointer& frame, NodeId statement);
  // `value` gets that of a ternary, and is null for a statement.
  Exit RunArms(const FramePointer& frame, const std::vector<Arm>& arms, const ObjectIds& tests,
               NodeId named, ObjectId* value);
  Exit Choose(const FramePointer& frame, NodeId id, ObjectId* value);
  std::optional<bool> Settle(const FramePointer& frame, NodeId test, ObjectId value);
  bool CallsNothing(const FramePointer& frame, NodeId code, bool or_absent);

  // loops.cc
  Exit Iterate(const FramePointer& frame, NodeId loop);
  Exit Jump(const FramePointer& frame, NodeId statement);
  // Joins in the variables as they were at the innermost loop's jumps of this kind.
  void Rejoin(const FramePointer& frame, Kind jump);
  bool PassesDiffer(const FramePointer& frame, NodeId loop, const ObjectIds& items);
  void IterateOnce(const FramePointer& frame, NodeId loop, const SourceObject& items,
                   size_t vertex);

  Network& network_;
  Layers& layers_;
  Instance& root_;
  TraceOptions options_;
  GraphBuilder builder_;
  Instance* scope_;  // The network whose code is running.
  std::set<Body*> running_;
  std::vector<std::map<Kind, std::vector<Variables>>> jumps_;  // For each loop that is running.
  Body* entry_ = nullptr;
  std::map<Body*, Module> modules_;
  std::unordered_map<const Module*, Body*> bodies_;
  std::map<const Body*, Slot*> wrapped_;
  std::map<std::string, size_t> files_;
  std::map<std::pair<ObjectId, Slot*>, ObjectId> imported_;
  std::unordered_map<ObjectId, Slot*> slots_;                     // Where each import was found.
  std::map<std::pair<ObjectId, std::string>, ObjectId> members_;  // As read, or as assigned.
  std::unordered_map<ObjectId, std::string> paths_;
};

// The values of the arguments, by position and then by name.
ObjectIds ValuesOf(const Passed& arguments);

}  // namespace irtool::network
