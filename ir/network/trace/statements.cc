// Statements, and the changes that they make in place.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/trace/tracer.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::network {

Interpreter::Exit Tracer::Execute(const FramePointer& frame, NodeId statement) {
  const Tree& tree = frame->code->tree();
  const Kind kind = tree[statement].kind;
  const NodeId value = tree.Unwrap(tree.Child(statement, Field::kValue));
  if (kind == Kind::kIf || kind == Kind::kMatch) return Choose(frame, statement, nullptr);
  if (kind == Kind::kTry) return Try(frame, statement);
  if (IsLoop(kind)) return Iterate(frame, statement);
  if (kind == Kind::kBreak || kind == Kind::kContinue) return Jump(frame, statement);
  if (kind == Kind::kReturn && !frame->outer && bodies_.at(frame->code) == entry_) {
    AddOutput(Evaluate(frame, value), {frame->code, statement});
    return Exit::kReturn;
  }
  if (kind == Kind::kAugAssign) {
    Augment(frame, statement);
  } else if (kind == Kind::kExpr && tree.Is(value, Kind::kCall)) {
    CallForEffect(frame, value);
  } else {
    return Interpreter::Execute(frame, statement);
  }
  return Exit::kNone;
}

void Tracer::Augment(const FramePointer& frame, NodeId statement) {
  const Tree& tree = frame->code->tree();
  const ObjectId left = Evaluate(frame, tree.First(statement));
  const ObjectId right = Evaluate(frame, tree.Last(statement));
  if ((*this)[left].sort == Sort::kList && tree[statement].variant == Variant::kAdd) {
    CallMethod(left, "extend", {{right}});
    return;
  }
  const ObjectId result = Operator(left, right, {frame->code, statement});
  if (network_.package() == "torch") UpdateAliases(frame, left, result);
  Assign(frame, tree.First(statement), result);
}

void Tracer::CallForEffect(const FramePointer& frame, NodeId call) {
  const Tree& tree = frame->code->tree();
  const ObjectId result = Evaluate(frame, call);
  if (!IsTensor(result)) return;
  const Vertex made = builder_[(*this)[result].outlets[0].vertex];
  const NodeId callee = Callee(tree, call);
  if (tree.Is(callee, Kind::kAttribute) && tree.Name(callee).ends_with('_'))
    Overwrite(frame, tree.First(callee), result);
  const bool writes_first =
      made.op.starts_with(network_.package()) &&
      (made.op.ends_with('_') || operators::Named(made.op).Has(Trait::kWrites));
  if (writes_first || layers_.Describe(made.object).in_place ||
      std::ranges::count(made.arguments, "inplace=True") > 0) {
    Overwrite(frame, tree.Next(tree.First(call)), result);
  }
  for (const NodeId argument : Arguments(tree, call)) {
    if (tree.Is(argument, Kind::kKeyword) && tree.Name(argument) == "out")
      Overwrite(frame, tree.First(argument), result);
  }
}

void Tracer::UpdateAliases(const FramePointer& frame, ObjectId old, ObjectId value) {
  const std::vector<Outlet>& outlets = (*this)[old].outlets;
  // An attribute or item of a result may be any of several tensors.
  if (!IsTensor(old) || !IsTensor(value) || outlets[0].part == Outlet::kDerived) return;
  for (auto& [name, each] : frame->variables) {
    if (each != old && (*this)[each].outlets == outlets)
      each = Tensor((*this)[value].outlets, name);
  }
}

void Tracer::Overwrite(const FramePointer& frame, NodeId target, ObjectId value) {
  const Tree& tree = frame->code->tree();
  const NodeId written = target = tree.Unwrap(target);
  while (tree.Is(target, Kind::kSubscript)) target = tree.Unwrap(tree.First(target));
  if (!IsTensor(value) || DottedName(tree, target).empty()) return;
  const ObjectId old = Evaluate(frame, target);
  const bool is_parameter =
      (*this)[old].sort == Sort::kForeign && Describe(old).role == Role::kOther;
  if (!IsTensor(old) && old != kUnknown && !is_parameter) return;
  if (target != written && !is_parameter) value = Join(old, value);
  UpdateAliases(frame, old, value);
  Assign(frame, target, value);
}

// What a function assigns to `self` may be there already, from an earlier call.
void Tracer::ForgetState(const Body& body, ObjectId self) {
  const Tree& tree = body.tree();
  for (const NodeId id : tree.Subtree(body.block())) {
    if (!tree.Is(id, Kind::kAttribute) ||
        DottedName(tree, tree.First(id)) != body.context.self_name)
      continue;
    const NodeId outer = tree.Is(tree.Parent(id), Kind::kTuple) ? tree.Parent(id) : id;
    if (tree[outer].field != Field::kTarget) continue;
    const std::string name(tree.Name(id));
    if ((*this)[Attribute(self, name)].sort <= Sort::kStr)
      members_[{(*this)[self].self, name}] = kUnknown;
  }
}

}  // namespace irtool::network
