// Follows constructors and factory functions through source, to learn what a network is made of.
// It runs nothing of the user's: it works out constants, lists and calls within the project, takes
// both arms of a branch that they do not settle, and leaves the rest unknown.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>

#include "ir/network/source/source_object.h"
#include "ir/project/project.h"

namespace irtool::network {

class Interpreter {
 public:
  using Sort = SourceObject::Sort;
  using FramePointer = std::shared_ptr<Frame>;

  Interpreter() : things_(2) {}
  virtual ~Interpreter() = default;

  SourceObject& operator[](ObjectId id) { return things_[static_cast<size_t>(id)]; }
  static constexpr auto kUnknown = static_cast<ObjectId>(1);
  Project& project() { return project_; }
  // Each question from outside gets a budget of steps; past it, everything is unknown.
  void Refuel();

  // values.cc
  ObjectId New(SourceObject thing);
  ObjectId Library(const std::string& dotted);
  virtual ObjectId Join(ObjectId a, ObjectId b);
  ObjectIds Alternatives(ObjectId id);
  virtual std::optional<bool> Truth(ObjectId id);

  // names.cc. These give kNoObject for what is not there.
  ObjectId Global(Module& module, std::string_view name);
  virtual ObjectId Lookup(const Frame& frame, std::string_view name);
  ObjectId ModuleNamed(Module& importer, std::string_view name);
  virtual ObjectId Attribute(ObjectId owner, const std::string& name);
  ObjectId Define(Ref definition, FramePointer closure);
  // The class and its bases, in the order in which Python searches them.
  ObjectIds Lineage(ObjectId class_id);
  // kSequential, kCollection, kLayer or kOperator by its library base; otherwise kOther.
  Role LibraryRole(ObjectId instance);
  bool IsKeyed(ObjectId instance);

  // expressions.cc, calls.cc
  ObjectId Evaluate(const FramePointer& frame, NodeId id);
  virtual ObjectId Call(ObjectId callee, const Passed& arguments, Ref site);

  std::optional<std::string> TextOf(ObjectId id);
  // The constant as Python would write it; empty for anything else.
  std::string Literal(ObjectId id, int nesting = 0);

 protected:
  enum class Exit : uint8_t { kNone, kContinue, kBreak, kReturn, kRaise };

  // values.cc
  ObjectId Number(double value, Sort sort = Sort::kInt);
  ObjectId Boolean(std::optional<bool> value);
  ObjectId String(std::string text);
  ObjectId List(ObjectIds items, bool open = false, Sort sort = Sort::kList);
  virtual std::optional<bool> Equal(ObjectId a, ObjectId b);
  // The result of iterating, as a list.
  virtual SourceObject ItemsOf(ObjectId id);
  ObjectId AnyOf(const ObjectIds& items);
  ObjectId Arithmetic(ObjectId left, Variant operation, ObjectId right);
  ObjectId Unary(Variant operation, ObjectId operand);
  ObjectId Compare(ObjectId left, Variant operation, ObjectId right);
  virtual ObjectId Index(ObjectId owner, ObjectId key);
  bool IsDoubtful(ObjectId id) { return doubt_ > (*this)[id].doubt; }
  void Append(ObjectId container, ObjectId item, bool surely = true);
  void SetItem(ObjectId container, ObjectId key, ObjectId item);
  virtual void SetAttribute(ObjectId owner, const std::string& name, ObjectId value);

  // names.cc
  ObjectId Imported(Module& module, NodeId alias);
  void ChangeAtTop(const FramePointer& frame, const Variable& variable, ObjectId value);
  ObjectId BoundAtTop(Module& module, const Variable& variable, const FramePointer& closure);
  ObjectId ClassAttribute(const ObjectIds& lineage, ObjectId self, const std::string& name);

  // expressions.cc
  virtual ObjectId Compute(const FramePointer& frame, NodeId id);
  ObjectId CompareAll(const Tree& tree, NodeId id, const ObjectIds& operands);
  ObjectId Constant(const Tree& tree, NodeId id);
  ObjectId Display(const FramePointer& frame, NodeId id);
  ObjectId Formatted(const FramePointer& frame, NodeId id);
  ObjectId SliceOfLayers(ObjectId whole, const ObjectIds& layers, Ref site);
  ObjectId Slice(const FramePointer& frame, ObjectId owner, NodeId slice);
  void Comprehend(const FramePointer& frame, NodeId clause, ObjectId result);
  Passed ArgumentsOf(const FramePointer& frame, NodeId call);

  // statements.cc
  Exit Run(const FramePointer& frame, NodeId block);
  virtual Exit Execute(const FramePointer& frame, NodeId statement);
  Exit Branch(const FramePointer& frame, NodeId test);
  // Runs the passes of a `while` whose test is settled. Nothing if that is not all of them.
  std::optional<Exit> Repeat(const FramePointer& frame, NodeId loop);
  Exit Loop(const FramePointer& frame, NodeId loop);
  // Runs each arm, and leaves each variable a choice of what they left in it.
  Exit OneOf(const FramePointer& frame, size_t arms, const std::function<Exit(size_t)>& run);
  virtual void Assign(const FramePointer& frame, NodeId target, ObjectId value);

  // calls.cc
  ObjectId CallFunction(ObjectId function, const Passed& arguments);
  ObjectId CallLibrary(ObjectId callee, const Passed& arguments, Ref site);
  ObjectId CallHelper(ObjectId function, const Passed& arguments);
  ObjectId Construct(ObjectId class_id, const Passed& arguments, Ref site);
  void Adopt(ObjectId container, const Passed& arguments);
  ObjectId SetFields(ObjectId instance, ObjectId dataclass, const Passed& arguments);
  ObjectId Copy(ObjectId id, int depth);

  // methods.cc
  ObjectId CallMethod(ObjectId self, const std::string& name, const Passed& arguments);
  ObjectId CallTextMethod(std::string text, const std::string& name, const Passed& arguments);
  ObjectId CallListMethod(ObjectId self, const std::string& name, const Passed& arguments);
  ObjectId CallDictMethod(ObjectId self, const std::string& name, const Passed& arguments);
  // A dict of them.
  ObjectId ChildrenOf(ObjectId layer);
  void Insert(ObjectId container, ObjectId position, ObjectId item);
  void Remove(ObjectId container, ObjectId key);
  void RemoveAttribute(ObjectId owner, ObjectId key);
  // With the layer itself.
  ObjectIds Descendants(ObjectId layer);

  // numbers.cc
  ObjectId Array(ObjectIds items);
  ObjectId Elementwise(ObjectId left, Variant operation, ObjectId right);
  ObjectId Linspace(const Passed& arguments);
  ObjectId CallNumeric(std::string_view name, ObjectId first, const Passed& rest);

  // builtins.cc
  ObjectId CallBuiltin(std::string_view name, const Passed& arguments);
  ObjectId CallOnItems(std::string_view name, const Passed& arguments);
  ObjectId IsInstance(ObjectId value, ObjectId type);
  std::optional<bool> IsCodeOfType(ObjectId code, ObjectId type);
  std::optional<bool> IsInstanceOfClass(ObjectId instance, ObjectId type);
  // Whether an attribute that was never assigned is surely not there.
  bool HasOnlyKnownAttributes(ObjectId owner);
  ObjectId CallOnEach(std::string_view name, const Passed& arguments);
  ObjectId Range(const Passed& arguments);

  Project project_;
  std::deque<SourceObject> things_;
  std::map<std::string, ObjectId> named_;  // Libraries and modules.
  std::map<std::pair<Ref, const Frame*>, ObjectId> definitions_;
  std::map<const Variable*, ObjectId> globals_;
  std::map<std::pair<Module*, std::string>, ObjectId> starred_;
  std::map<ObjectId, ObjectIds> lineages_;
  std::set<ObjectId> built_blindly_;  // Classes whose constructor is running on unknown arguments.
  int doubt_ = 0;  // How many unsettled branches and loops the current statement is in.
  int depth_ = 0;
  int speculation_ = 0;  // How many doubtful calls lie between here and the nearest constructor.
  int fuel_ = 0;
  bool gave_up_ = false;  // Something was too deep or too long to follow.
};

}  // namespace irtool::network
