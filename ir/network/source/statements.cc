// Running statements.
#include "ir/network/source/interpreter.h"

namespace irtool::network {

Interpreter::Exit Interpreter::Run(const FramePointer& frame, NodeId block) {
  Exit exit = Exit::kNone;
  ++depth_;
  for (const NodeId statement : frame->code->tree().Children(block)) {
    exit = Execute(frame, statement);
    if (exit != Exit::kNone) break;
  }
  --depth_;
  return exit;
}

Interpreter::Exit Interpreter::OneOf(const FramePointer& frame, size_t arms,
                                     const std::function<Exit(size_t)>& run) {
  const int doubt = doubt_;
  const auto before = frame->variables;
  decltype(frame->variables) after;
  Exit mildest = Exit::kRaise;
  Exit wildest = Exit::kNone;
  for (size_t arm = 0; arm < arms; ++arm) {
    frame->variables = before;
    doubt_ = doubt + 1;
    const Exit exit = run(arm);
    mildest = std::min(mildest, exit);
    if (exit != Exit::kRaise) wildest = std::max(wildest, exit);
    if (exit >= Exit::kReturn) continue;
    for (const auto& [name, value] : frame->variables) after[name] = Join(after[name], value);
  }
  if (mildest < Exit::kReturn) frame->variables = std::move(after);
  // After an arm that jumps, the rest runs only sometimes.
  doubt_ = doubt + (wildest > mildest ? 1 : 0);
  return mildest;
}

Interpreter::Exit Interpreter::Branch(const FramePointer& frame, NodeId test) {
  const Tree& tree = frame->code->tree();
  std::vector<NodeId> arms;
  for (; test != kNoNode && !tree.Is(test, Kind::kBlock); test = tree.Next(tree.Next(test))) {
    const std::optional<bool> truth = Truth(Evaluate(frame, test));
    if (truth == true) break;
    if (!truth) arms.push_back(tree.Next(test));
  }
  arms.push_back(tree.Is(test, Kind::kBlock) ? test : tree.Next(test));
  if (arms.size() == 1) return Run(frame, arms[0]);
  return OneOf(frame, arms.size(), [&](size_t arm) { return Run(frame, arms[arm]); });
}

std::optional<Interpreter::Exit> Interpreter::Repeat(const FramePointer& frame, NodeId loop) {
  constexpr int kMaxPasses = 256;
  const Tree& tree = frame->code->tree();
  for (int pass = 0, doubt = doubt_; pass < kMaxPasses && doubt_ == doubt; ++pass) {
    const std::optional<bool> goes_on = Truth(Evaluate(frame, tree.First(loop)));
    if (!goes_on) break;
    const Exit exit = *goes_on ? Run(frame, tree.Child(loop, Field::kBody)) : Exit::kBreak;
    if (exit >= Exit::kBreak) return exit == Exit::kBreak ? Exit::kNone : exit;
  }
  return std::nullopt;
}

Interpreter::Exit Interpreter::Loop(const FramePointer& frame, NodeId loop) {
  const Tree& tree = frame->code->tree();
  const bool is_for = tree.Is(loop, Kind::kFor);
  const int doubt = doubt_;
  if (const std::optional<Exit> exit = is_for ? std::nullopt : Repeat(frame, loop)) return *exit;
  const SourceObject items =
      ItemsOf(is_for ? Evaluate(frame, tree.Child(loop, Field::kIter)) : kUnknown);
  const NodeId body = tree.Child(loop, Field::kBody);
  if (!items.open) {
    for (const ObjectId item : items.items) {
      Assign(frame, tree.First(loop), item);
      const Exit exit = Run(frame, body);
      if (exit >= Exit::kReturn) return exit;
      if (exit == Exit::kBreak || fuel_ < 0) break;
    }
  } else {
    // One pass stands for all of them, so what changes from pass to pass is unknown in it.
    for (const NodeId id : tree.Subtree(body)) {
      const auto known = frame->variables.find(tree.Name(id));
      if (!IsBinding(tree[id]) || known == frame->variables.end()) continue;
      if (!(*this)[known->second].IsSequence()) known->second = Join(known->second, kUnknown);
    }
    OneOf(frame, 2, [&](size_t arm) {
      if (arm == 1) return Exit::kNone;
      if (is_for) Assign(frame, tree.First(loop), AnyOf(items.items));
      const Exit exit = Run(frame, body);
      return exit >= Exit::kReturn ? exit : Exit::kNone;
    });
  }
  if (frame->result == kNoObject) doubt_ = doubt;
  return Exit::kNone;
}

void Interpreter::Assign(const FramePointer& frame, NodeId target, ObjectId value) {
  const Tree& tree = frame->code->tree();
  target = tree.Unwrap(target);
  const Node& node = tree[target];
  if (node.kind == Kind::kName) {
    const std::string name(tree.Name(target));
    Frame* home = frame.get();
    while (home->nonlocals.contains(name) && home->outer) home = home->outer.get();
    // Only the running frame is put back after an arm.
    home->variables[name] = home != frame.get() && doubt_ > (*this)[frame->function].doubt
                                ? Join(home->variables[name], value)
                                : value;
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
        const SourceObject items = ItemsOf(whole);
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
      if (node.variant == Variant::kAdd && !(*this)[left].IsArray() &&
          (sort == Sort::kList || sort == Sort::kInstance)) {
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
    case Kind::kNonlocal:
      for (const NodeId name : tree.Children(statement)) frame->nonlocals.insert(tree.Name(name));
      break;
    case Kind::kDelete:
      for (const NodeId target : tree.Subtree(statement)) {
        if (tree.Parent(target) != statement && !tree.Is(tree.Parent(target), Kind::kTuple))
          continue;
        if (tree.Is(target, Kind::kAttribute))
          Remove(Evaluate(frame, tree.First(target)), String(std::string(tree.Name(target))));
        if (tree.Is(target, Kind::kSubscript))
          Remove(Evaluate(frame, tree.First(target)), Evaluate(frame, tree.Last(target)));
      }
      break;
    case Kind::kRaise:
      return Exit::kRaise;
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
        OneOf(frame, 2,
              [&](size_t arm) { return Run(frame, arm == 0 ? tree.Last(clause) : kNoNode); });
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
