// Running statements.
#include "ir/network/source/interpreter.h"

namespace irtool::network {

Interpreter::Exit Interpreter::Run(const FramePointer& frame, NodeId block) {
  for (const NodeId statement : frame->code->tree().Children(block)) {
    if (const Exit exit = Execute(frame, statement); exit != Exit::kNone) return exit;
  }
  return Exit::kNone;
}

// Runs both, and leaves each variable a choice of what they left in it.
template <typename First, typename Second>
Interpreter::Exit Interpreter::Either(const FramePointer& frame, First first, Second second) {
  const int doubt = doubt_;
  auto variables = frame->variables;
  const ObjectId result = frame->result;
  doubt_ = doubt + 1;
  const Exit a = first();
  std::swap(variables, frame->variables);
  doubt_ = doubt + 1;
  const Exit b = second();
  if (b == Exit::kReturn) frame->variables = variables;
  for (const auto& [name, value] : a == Exit::kReturn ? decltype(variables)() : variables) {
    frame->variables[name] = Join(value, frame->variables[name]);
  }
  // After an arm that jumps, other than by raising, the rest runs only sometimes.
  const auto jumps = [&](Exit exit) {
    return exit != Exit::kNone && (exit != Exit::kReturn || frame->result != result);
  };
  doubt_ = doubt + (a != b && (jumps(a) || jumps(b)) ? 1 : 0);
  return std::min(a, b);
}

Interpreter::Exit Interpreter::Branch(const FramePointer& frame, NodeId test) {
  const Tree& tree = frame->code->tree();
  for (; test != kNoNode && !tree.Is(test, Kind::kBlock); test = tree.Next(tree.Next(test))) {
    const NodeId body = tree.Next(test);
    const std::optional<bool> truth = Truth(Evaluate(frame, test));
    if (truth == true) return Run(frame, body);
    if (truth == false) continue;
    constexpr int kMaxDoubt = 100;
    if (doubt_ > kMaxDoubt) return Exit::kNone;
    ++depth_;
    const Exit exit = Either(
        frame, [&] { return Run(frame, body); }, [&] { return Branch(frame, tree.Next(body)); });
    --depth_;
    return exit;
  }
  return Run(frame, test);
}

Interpreter::Exit Interpreter::Loop(const FramePointer& frame, NodeId loop) {
  const Tree& tree = frame->code->tree();
  const bool is_for = tree.Is(loop, Kind::kFor);
  const Thing items = ItemsOf(is_for ? Evaluate(frame, tree.Child(loop, Field::kIter)) : kUnknown);
  const NodeId body = tree.Child(loop, Field::kBody);
  const int doubt = doubt_;
  if (!items.open) {
    for (const ObjectId item : items.items) {
      Assign(frame, tree.First(loop), item);
      const Exit exit = Run(frame, body);
      if (exit == Exit::kReturn) return exit;
      if (exit == Exit::kBreak || fuel_ < 0) break;
    }
  } else {
    // One pass stands for all of them, so what changes from pass to pass is unknown in it.
    for (const NodeId id : tree.Subtree(body)) {
      const auto known = frame->variables.find(tree.Name(id));
      if (!IsBinding(tree[id]) || known == frame->variables.end()) continue;
      if (!(*this)[known->second].IsSequence()) known->second = Join(known->second, kUnknown);
    }
    Either(
        frame,
        [&] {
          if (is_for) Assign(frame, tree.First(loop), AnyOf(items.items));
          return Run(frame, body) == Exit::kReturn ? Exit::kReturn : Exit::kNone;
        },
        [] { return Exit::kNone; });
  }
  if (frame->result == kNoObject) doubt_ = doubt;
  return Exit::kNone;
}

void Interpreter::Assign(const FramePointer& frame, NodeId target, ObjectId value) {
  const Tree& tree = frame->code->tree();
  target = tree.Unwrap(target);
  const Node& node = tree[target];
  if (node.kind == Kind::kName) {
    frame->variables[std::string(tree.Name(target))] = value;
  } else if (node.kind == Kind::kAttribute) {
    SetAttribute(Evaluate(frame, node.first), std::string(tree.Name(target)), value);
  } else if (node.kind == Kind::kSubscript) {
    const ObjectId owner = Evaluate(frame, node.first);
    SetItem(owner, Evaluate(frame, tree.Last(target)), value);
  } else {
    const std::vector<NodeId> parts = tree.Children(target).ToVector();
    for (size_t i = 0; i < parts.size(); ++i) {
      ObjectId part = kNoObject;
      for (const ObjectId whole : Alternatives(value)) {
        const Thing items = ItemsOf(whole);
        const bool fits = !items.open && items.items.size() == parts.size() &&
                          !tree.Is(parts[i], Kind::kStarred) && node.kind != Kind::kStarred;
        part = Join(part, fits ? items.items[i] : kUnknown);
      }
      Assign(frame, parts[i], part);
    }
  }
}

Interpreter::Exit Interpreter::Execute(const FramePointer& frame, NodeId statement) {
  const Tree& tree = frame->code->tree();
  const Node& node = tree[statement];
  const NodeId value = tree.Child(statement, Field::kValue);
  switch (node.kind) {
    case Kind::kAssign:
    case Kind::kAnnAssign: {
      if (value == kNoNode) break;
      const ObjectId assigned = Evaluate(frame, value);
      for (const NodeId target : tree.Children(statement)) {
        if (tree[target].field == Field::kTarget) Assign(frame, target, assigned);
      }
      break;
    }
    case Kind::kAugAssign: {
      const ObjectId left = Evaluate(frame, node.first);
      const ObjectId right = Evaluate(frame, value);
      const Sort sort = (*this)[left].sort;
      if (node.variant == Variant::kAdd && (sort == Sort::kList || sort == Sort::kInstance)) {
        CallMethod(left, "extend", {{right}});
      } else {
        Assign(frame, node.first, Arithmetic(left, node.variant, right));
      }
      break;
    }
    case Kind::kExpr:
      Evaluate(frame, value);
      break;
    case Kind::kReturn:
      frame->result = Join(frame->result,
                           value != kNoNode ? Evaluate(frame, value) : New({.sort = Sort::kNone}));
      return Exit::kReturn;
    case Kind::kRaise:
      return Exit::kReturn;
    case Kind::kBreak:
      return Exit::kBreak;
    case Kind::kContinue:
      return Exit::kContinue;
    case Kind::kIf:
      return Branch(frame, node.first);
    case Kind::kFor:
    case Kind::kWhile:
      return Loop(frame, statement);
    case Kind::kWith:
    case Kind::kTry:
      return Run(frame, tree.Child(statement, Field::kBody));
    case Kind::kMatch:
      for (const NodeId clause : tree.SiblingsAfter(node.first)) {
        Either(frame, [&] { return Run(frame, tree.Last(clause)); }, [] { return Exit::kNone; });
      }
      break;
    case Kind::kFunctionDef:
    case Kind::kClassDef:
      frame->variables[std::string(tree.Name(statement))] = Define({frame->code, statement}, frame);
      break;
    case Kind::kImport:
    case Kind::kImportFrom:
      for (const NodeId alias : tree.Children(statement)) {
        frame->variables[std::string(tree.Name(tree.First(alias)))] = Imported(*frame->code, alias);
      }
      break;
    default:
      break;
  }
  return Exit::kNone;
}

}  // namespace irtool::network
