// Statements, branches and loops.
#include <algorithm>

#include "ir/analysis/syntax.h"
#include "ir/network/trace/tracer.h"
#include "ir/printer.h"

namespace irtool::network {

Interpreter::Exit Tracer::Execute(const FramePointer& frame, NodeId statement) {
  const Tree& tree = frame->code->tree();
  const Node& node = tree[statement];
  const NodeId value = tree.Unwrap(tree.Child(statement, Field::kValue));
  const Ref site{frame->code, statement};
  if (node.kind == Kind::kIf) return Choose(frame, statement, nullptr);
  if (IsLoop(node.kind)) return Iterate(frame, statement);
  if (node.kind == Kind::kMatch) return Choose(frame, statement, nullptr);
  if (node.kind == Kind::kReturn && !frame->outer && bodies_.at(frame->code) == entry_) {
    AddOutput(Evaluate(frame, value), site);
    return Exit::kReturn;
  }
  if (node.kind == Kind::kAugAssign) {
    const ObjectId left = Evaluate(frame, node.first);
    const ObjectId right = Evaluate(frame, value);
    if ((*this)[left].sort == Sort::kList && node.variant == Variant::kAdd) {
      CallMethod(left, "extend", {{right}});
    } else {
      Assign(frame, node.first, Operator(left, right, site));
    }
  } else if (node.kind == Kind::kExpr && tree.Is(value, Kind::kCall)) {
    const ObjectId result = Evaluate(frame, value);
    if (!IsTensor(result)) return Exit::kNone;
    const Vertex& made = builder_[(*this)[result].outlets[0].vertex];
    const NodeId callee = Callee(tree, value);
    if (tree.Is(callee, Kind::kAttribute) && tree.Name(callee).ends_with('_'))
      Overwrite(frame, tree.First(callee), result);
    if (layers_.Describe(made.object).in_place ||
        std::ranges::count(made.arguments, "inplace=True") > 0 ||
        (made.op.ends_with('_') && made.op.starts_with(network_.package()))) {
      Overwrite(frame, tree.Next(tree.First(value)), result);
    }
  } else {
    return Interpreter::Execute(frame, statement);
  }
  return Exit::kNone;
}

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
  if (!open_settings_ || body.instance != &root_) return Truth(value);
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
    const bool is_dead = truth == false ||
                         (!arms.empty() || !truth
                              ? CallsNothing(frame, code, is_hypothetical || Truth(result) == false)
                              : false);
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

  const auto run = [&](size_t arm) {
    if (value == nullptr) return Run(frame, arms[arm].code);
    *value = Join(*value, Evaluate(frame, arms[arm].code));
    return Exit::kNone;
  };
  if (arms.size() < 2) return arms.empty() ? Exit::kNone : run(0);
  Vertex vertex{.kind = VertexKind::kBranch, .op = arms[0].label};
  for (const Arm& arm : arms) vertex.arms.push_back(arm.label);
  const size_t branch = Add(std::move(vertex), {frame->code, named});
  if (tree.Is(id, Kind::kIf)) builder_[branch].line = bodies_.at(frame->code)->LineOf(id);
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

// Whether the passes of a loop over known items may run different layers, or take different data.
bool Tracer::PassesDiffer(const FramePointer& frame, NodeId loop, const ObjectIds& items) {
  const Tree& tree = frame->code->tree();
  if (items.size() < 2 ||
      !std::ranges::all_of(items, [&](ObjectId item) { return (*this)[item].IsNumber(); }))
    return true;
  bool is_read = false;
  bool picks = false;
  for (const NodeId id : tree.Subtree(tree.Child(loop, Field::kBody))) {
    is_read |= tree.Is(id, Kind::kName) && tree.Name(id) == tree.Name(tree.First(loop));
    const std::string dotted = DottedName(tree, tree.First(id));
    if (dotted.empty() || (!tree.Is(id, Kind::kSubscript) && !tree.Is(id, Kind::kCall))) continue;
    const ObjectId owner = Evaluate(frame, tree.First(id));
    const Description& description = Describe(owner);
    picks |= tree.Is(id, Kind::kCall)
                 ? dotted == "getattr" || !layers_.Describe(description.function).path.empty()
                 : description.container || !(*this)[owner].items.empty();
  }
  return is_read && picks;
}

Interpreter::Exit Tracer::Iterate(const FramePointer& frame, NodeId loop) {
  const Tree& tree = frame->code->tree();
  const bool is_for = tree.Is(loop, Kind::kFor);
  const NodeId iterable = tree.Child(loop, Field::kIter);
  const Thing items = ItemsOf(is_for ? Evaluate(frame, iterable) : kUnknown);
  const std::string head = OneLine(tree, tree.First(loop));
  const size_t vertex =
      Add({.kind = VertexKind::kLoop,
           .op = is_for ? "for " + head + " in " + OneLine(tree, iterable) : "while " + head},
          {frame->code, loop});
  const int doubt = doubt_;
  Exit exit = Exit::kNone;
  {
    const GraphBuilder::Inside inside(builder_, vertex);
    if (items.open || !PassesDiffer(frame, loop, items.items)) {
      IterateOnce(frame, loop, items, vertex);
    } else {
      for (size_t pass = 0; pass < items.items.size() && exit < Exit::kBreak && fuel_ >= 0;
           ++pass) {
        Assign(frame, tree.First(loop), items.items[pass]);
        exit = Run(frame, tree.Child(loop, Field::kBody));
      }
    }
  }
  builder_.DropIfEmpty(vertex);
  if (frame->result == kNoObject) doubt_ = doubt;
  if (exit >= Exit::kBreak) return exit == Exit::kBreak ? Exit::kNone : exit;
  return Run(frame, tree.Child(loop, Field::kElse));
}

// One pass stands for all. What it leaves in a variable reaches the next through a stand-in.
void Tracer::IterateOnce(const FramePointer& frame, NodeId loop, const Thing& items,
                         size_t vertex) {
  const Tree& tree = frame->code->tree();
  const NodeId body = tree.Child(loop, Field::kBody);
  const auto before = frame->variables;
  std::map<std::string, size_t> carried;
  for (const NodeId id : tree.Subtree(body)) {
    const auto known = frame->variables.find(tree.Name(id));
    if (!IsBinding(tree[id]) || known == frame->variables.end() || carried.contains(known->first))
      continue;
    const Thing& thing = (*this)[known->second];
    if (thing.sort == Sort::kList || thing.sort == Sort::kDict) continue;
    builder_.Dissolve(carried[known->first] = builder_.Add({}));
    const bool may_be_none = !IsTensor(known->second) || thing.open;
    known->second =
        Join(known->second, Tensor({{carried[known->first]}}, known->first, may_be_none));
  }
  if (!items.open) builder_[vertex].arguments = {std::to_string(items.items.size())};
  ++doubt_;
  if (tree.Is(loop, Kind::kWhile)) Connect({Evaluate(frame, tree.First(loop))}, vertex);
  if (tree.Is(loop, Kind::kFor))
    Assign(frame, tree.First(loop), items.open ? AnyOf(items.items) : kUnknown);
  Run(frame, body);
  for (const auto& [name, stand_in] : carried) {
    ObjectId& value = frame->variables[name];
    Connect({value}, stand_in, true);
    if (tree.Is(loop, Kind::kWhile)) value = Join(before.at(name), value);
  }
}

}  // namespace irtool::network
