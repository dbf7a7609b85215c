// What the interpreter tells, and asks, whoever draws or looks into a network.
#pragma once

#include <optional>

#include "ir/interpreter/datum.h"

namespace irtool::interpreter {

// Something done to a value that is not known, or by code that is not followed.
struct Operation {
  enum class Form : uint8_t {
    kCall,       // Of `subject`.
    kMethod,     // The rest are done to `subject`.
    kAttribute,  //
    kOperator,   // The arguments are all its operands.
    kItem,
    kStoreItem,  // The arguments are the key and the value.
    kElement,    // Iterating, or unpacking to `position`.
    kLayer,      // The function of one of the framework's own layers.
  };

  Form form;
  Datum subject;
  std::string_view name;
  Arguments arguments;
  Variant sign = Variant::kPlain;
  bool is_in_place = false;
  int position = Outlet::kDerived;
};

enum class Pass : uint8_t {
  kSure,
  kUnsure,  // It runs any number of times.
  kRetry,   // The one before over again, from less that is known.
};

class Observer {
 public:
  virtual ~Observer() = default;

  // Nothing, to let the call run as usual.
  virtual std::optional<Datum> Call(Datum callee, const Arguments& arguments) = 0;
  // `result` is a new unknown, which it may connect or replace.
  virtual Datum Operate(const Operation& operation, Datum result) = 0;
  virtual void Return(const Frame& /*frame*/, Ref /*statement*/, Datum /*value*/) {}

  // Whether the shapes of tensors are to be followed.
  virtual bool WantsShapes() const { return false; }
  // Whether a test is to be taken both ways, whatever its value.
  virtual bool LeavesOpen(Frame& frame, NodeId test) = 0;
  // `place` is the statement or expression; with no module, only the values differ.
  virtual void BeginBranch(Ref /*place*/, Datum /*test*/) {}
  // `clause` is a test, a handler or a case. With no module, it is the `else`.
  virtual void BeginArm(Ref /*clause*/) {}
  virtual void EndArm(bool /*raises*/) {}
  virtual void EndBranch(bool /*is_settled*/) {}

  // `place` has no module for a loop that has no statement of the user's.
  virtual void BeginLoop(Ref /*place*/) {}
  virtual void BeginPass(Datum /*item*/, Pass /*pass*/) {}
  virtual void TestLoop(Datum /*test*/) {}
  // Whether many passes have drawn the same, so that more of them would show nothing new.
  virtual bool IsRepetitive() { return false; }
  // `passes` is zero if their number is not known.
  virtual void EndLoop(size_t /*passes*/) {}
  virtual void Jump(Ref /*statement*/) {}

  // For objects with an `outside` number. Absent leaves the answer to the interpreter.
  virtual Datum Attribute(Object* owner, Name name) = 0;
  virtual Datum Global(Object* function, Name name) = 0;
  // The children of such a layer are about to be listed.
  virtual void Enumerate(Object* /*layer*/) {}
  virtual Datum Inherited(Object* /*function*/, Object* /*self*/, Name /*name*/) { return {}; }
};

}  // namespace irtool::interpreter
