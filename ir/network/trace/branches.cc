// Branches: which arms may run, and a vertex if several may.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/trace/tracer.h"
#include "ir/tree/printer.h"

namespace irtool::network {

// Whether the code surely calls an attribute of `self` that is None, or else one that is not there.
bool Tracer::CallsNothing(const FramePointer& frame, NodeId code, bool or_absent) {
  const Tree& tree = frame->code->tree();
  const Resolver& resolver = bodies_.at(frame->code)->resolver();
  for (NodeId id = code; id != kNoNode;) {
    const Kind kind = tree[id].kind;
    const NodeId callee = Callee(tree, id);
    if (kind == Kind::kCall && tree.Is(callee, Kind::kAttribute) &&
        DottedName(tree, tree.First(callee)) == resolver.context().self_name) {
      const ObjectId found =
          Attribute(Evaluate(frame, tree.First(callee)), std::string(tree.Name(callee)));
      if (found == kNoObject ? or_absent : (*this)[found].sort == Sort::kNone) return true;
    }
    const bool enter = !IsCompound(kind) && kind != Kind::kIfExp && kind != Kind::kBoolOp &&
                       tree.First(id) != kNoNode;
    id = enter ? tree.First(id) : tree.SkipSubtree(id, code);
  }
  return false;
}

std::optional<bool> Tracer::Settle(const FramePointer& frame, NodeId test, ObjectId value) {
  const Tree& tree = frame->code->tree();
  const Body& body = *bodies_.at(frame->code);
  if (!options_.open_settings || body.instance != &root_) return Truth(value);
  for (const NodeId id : tree.Subtree(test)) {
    if (!tree.Is(id, Kind::kAttribute) || !body.resolver().IsSelf(tree.First(id))) continue;
    const Sort sort = (*this)[Evaluate(frame, id)].sort;
    const bool is_count =
        tree.Is(tree.Parent(id), Kind::kBinOp) || tree.Is(tree.Parent(id), Kind::kCall);
    if (sort >= Sort::kBool && sort <= Sort::kStr && !is_count) return std::nullopt;
  }
  return Truth(value);
}

// An `if`, a `match`, or a ternary, whose value it then gives.
Interpreter::Exit Tracer::Choose(const FramePointer& frame, NodeId id, ObjectId* value) {
  const Tree& tree = frame->code->tree();
  std::vector<Arm> arms;
  ObjectIds tests;
  bool is_complete = false;
  bool is_hypothetical = false;  // Constants say that the arms from here on do not run.
  const auto add = [&](NodeId test, NodeId code) {
    if (is_complete) return;
    const ObjectId result = test != kNoNode ? Evaluate(frame, test) : Boolean(true);
    const std::optional<bool> truth = test != kNoNode ? Settle(frame, test, result) : true;
    const bool is_only_way = arms.empty() && truth == true;
    const bool is_dead =
        truth == false ||
        (!is_only_way && CallsNothing(frame, code, is_hypothetical || Truth(result) == false));
    is_hypothetical |= Truth(result) == true;
    is_complete = truth == true;
    if (is_dead) return;
    tests.push_back(result);
    arms.push_back({truth ? "else" : (arms.empty() ? "if " : "elif ") + OneLine(tree, test), code});
  };
  NodeId named = tree.Next(tree.First(id));
  if (tree.Is(id, Kind::kIfExp)) {
    add(named, tree.First(id));
    add(kNoNode, tree.Last(id));
    named = id;
  } else if (tree.Is(id, Kind::kMatch)) {
    tests = {Evaluate(frame, tree.First(id))};
    for (const NodeId clause : tree.SiblingsAfter(tree.First(id))) {
      arms.push_back({"case " + OneLine(tree, tree.First(clause)), tree.Last(clause)});
    }
    if (arms.back().label != "case _") arms.push_back({"else"});
    named = id;
  } else {
    NodeId test = tree.First(id);
    for (; test != kNoNode && !tree.Is(test, Kind::kBlock); test = tree.Next(tree.Next(test)))
      add(test, tree.Next(test));
    add(kNoNode, test);
  }

  return RunArms(frame, arms, tests, named, value);
}

// A handler that raises is no way through.
Interpreter::Exit Tracer::Try(const FramePointer& frame, NodeId statement) {
  const Tree& tree = frame->code->tree();
  std::vector<Arm> arms{{"try", tree.Child(statement, Field::kBody)}};
  for (const NodeId handler : tree.Children(statement)) {
    if (!tree.Is(handler, Kind::kExceptHandler) ||
        tree.Is(tree.Last(tree.Last(handler)), Kind::kRaise))
      continue;
    const NodeId type = tree.First(handler);
    arms.push_back({"except" + (type == tree.Last(handler) ? "" : " " + OneLine(tree, type)),
                    tree.Last(handler)});
  }
  Exit exit = RunArms(frame, arms, {}, statement, nullptr);
  for (const NodeId clause : tree.SiblingsAfter(arms[0].code)) {
    if (tree.Is(clause, Kind::kBlock) && exit == Exit::kNone) exit = Run(frame, clause);
  }
  return exit;
}

Interpreter::Exit Tracer::RunArms(const FramePointer& frame, const std::vector<Arm>& arms,
                                  const ObjectIds& tests, NodeId named, ObjectId* value) {
  const auto run = [&](size_t arm) {
    if (value == nullptr) return Run(frame, arms[arm].code);
    *value = Join(*value, Evaluate(frame, arms[arm].code));
    return Exit::kNone;
  };
  if (arms.size() < 2) return arms.empty() ? Exit::kNone : run(0);
  Vertex vertex{.kind = VertexKind::kBranch, .op = arms[0].label};
  for (const Arm& arm : arms) vertex.arms.push_back(arm.label);
  const size_t branch = Add(std::move(vertex), {frame->code, named});
  if (value == nullptr)
    builder_[branch].line =
        bodies_.at(frame->code)
            ->LineOf(frame->code->tree().Is(named, Kind::kBlock) ? frame->code->tree().Parent(named)
                                                                 : named);
  builder_[branch].end_line = builder_[branch].line;
  Connect(tests, branch);
  size_t survivors = 0;
  const Exit exit = OneOf(frame, arms.size(), [&](size_t arm) {
    const GraphBuilder::Inside inside(builder_, branch, arm);
    const Exit own = run(arm);
    survivors += own == Exit::kRaise ? 0 : 1;
    return own;
  });
  if (survivors < 2) builder_.Dissolve(branch);
  builder_.DropIfEmpty(branch);
  return exit;
}

}  // namespace irtool::network
