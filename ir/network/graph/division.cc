#include "ir/network/graph/division.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/text.h"

namespace irtool::network {
namespace {

using Part = Item::Part;

bool IsPlainDict(const Body& body, NodeId id) {
  const Tree& tree = body.tree();
  for (NodeId key = tree.First(id); key != kNoNode; key = tree.Next(tree.Next(key))) {
    if (tree[key].field != Field::kKey || !StringLiteral(tree, key) ||
        !IsAtom(body, tree.Next(key))) {
      return false;
    }
  }
  return true;
}

std::vector<NodeId> ArgumentsOfValue(const Body& body, NodeId id) {
  const Tree& tree = body.tree();
  std::vector<NodeId> arguments = tree.Children(id).ToVector();
  switch (tree[id].kind) {
    case Kind::kCall:
      arguments.erase(arguments.begin());
      std::ranges::stable_partition(arguments,
                                    [&](NodeId each) { return !tree.Is(each, Kind::kKeyword); });
      return arguments;
    case Kind::kDict:
      std::erase_if(arguments, [&](NodeId each) { return tree[each].field == Field::kKey; });
      return IsPlainDict(body, id) ? arguments : std::vector<NodeId>();
    case Kind::kBinOp:
    case Kind::kUnaryOp:
    case Kind::kBoolOp:
    case Kind::kCompare:
    case Kind::kTuple:
    case Kind::kList:
      return arguments;
    case Kind::kSubscript:
    case Kind::kAttribute:
      return {id};
    default:
      return {};
  }
}

}  // namespace

bool IsAtom(const Body& body, NodeId expression) {
  const Tree& tree = body.tree();
  const NodeId base = BaseOfAttributes(tree, expression);
  return tree.Is(base, Kind::kName) || tree.Is(base, Kind::kConstant) ||
         body.code->literals.contains(base) ||
         (tree.Is(base, Kind::kCall) && DottedName(tree, tree.First(base)) == "super");
}

std::vector<NodeId> NestedOperands(const Body& body, NodeId id) {
  const Tree& tree = body.tree();
  std::vector<NodeId> candidates;
  switch (tree[id].kind) {
    case Kind::kFor:
      candidates = {tree.Unwrap(tree.Child(id, Field::kIter))};
      if (tree.Is(candidates[0], Kind::kAttribute)) return candidates;
      break;
    case Kind::kBlock:  // An arm of an `if`.
      candidates = {tree.Previous(id)};
      break;
    case Kind::kExpr:
      id = tree.Unwrap(tree.First(id));
      return tree.Is(id, Kind::kCall) ? NestedOperands(body, id) : candidates;
    case Kind::kBoolOp:
      candidates = tree.Children(id).ToVector();
      if (tree[id].variant == Variant::kAnd) candidates.resize(1);
      break;
    case Kind::kReturn:
    case Kind::kCall:
    case Kind::kBinOp:
    case Kind::kUnaryOp:
    case Kind::kCompare:
    case Kind::kTuple:
    case Kind::kList:
      candidates = tree.Children(id).ToVector();
      break;
    default:
      break;
  }
  std::vector<NodeId> operands;
  for (const NodeId candidate : candidates) {
    const NodeId value = ArgumentValue(tree, candidate);
    if (tree.Is(value, Kind::kStarred) || IsAtom(body, value)) continue;
    operands.push_back(BaseOfAttributes(tree, value));
  }
  return operands;
}

std::vector<NodeId> ExpressionsOf(const Item& item) {
  const Tree& tree = item.body->tree();
  if (item.part == Part::kValue) return {item.node};
  if (tree.Is(tree.Parent(item.node), Kind::kIf)) return {tree.Previous(item.node)};
  std::vector<NodeId> expressions;
  if (item.part != Part::kStatement) return expressions;
  for (const NodeId child : tree.Children(item.node)) {
    const Kind kind = tree[child].kind;
    if (kind != Kind::kBlock && kind != Kind::kExceptHandler && kind != Kind::kMatchCase) {
      expressions.push_back(child);
    }
  }
  return expressions;
}

std::vector<NodeId> InnerCalls(const Body& body, const Item& item) {
  const Tree& tree = body.tree();
  std::vector<NodeId> calls;
  if (item.part == Part::kElse) return calls;
  const std::vector<NodeId> nested = NestedOperands(body, item.node);
  std::vector<NodeId> tops = ExpressionsOf(item);
  // The targets of an assignment have no item of their own.
  if (const NodeId assignment = item.part == Part::kValue ? AssignmentOf(tree, item.node) : kNoNode;
      assignment != kNoNode) {
    tops.push_back(tree.First(assignment));
  }
  for (const NodeId top : tops) {
    for (NodeId id = top; id != kNoNode;) {
      const bool is_nested = std::ranges::find(nested, id) != nested.end();
      const bool is_call = !is_nested && id != item.node && tree.Is(id, Kind::kCall) &&
                           !IsAtom(body, id) && body.lookup().BuiltinCalled(id).empty();
      if (is_call) calls.push_back(id);
      const bool enter = !is_nested && !is_call && tree.First(id) != kNoNode;
      id = enter ? tree.First(id) : tree.SkipSubtree(id, top);
    }
  }
  return calls;
}

NodeId ComputedValue(const Body& body, NodeId statement) {
  const Tree& tree = body.tree();
  if (!tree.Is(statement, Kind::kAssign) && !tree.Is(statement, Kind::kAnnAssign)) return kNoNode;
  const NodeId value = tree.Unwrap(tree.Child(statement, Field::kValue));
  return value == kNoNode || IsAtom(body, value) ? kNoNode : value;
}

NodeId AssignmentOf(const Tree& tree, NodeId expression) {
  expression = tree.WithParentheses(expression);
  const NodeId parent = tree.Parent(expression);
  const bool assigns = tree.Is(parent, Kind::kAssign) || tree.Is(parent, Kind::kAnnAssign);
  return assigns && tree[expression].field == Field::kValue ? parent : kNoNode;
}

bool IsNested(const Item& item) {
  if (item.part != Part::kValue) return false;
  const Tree& tree = item.body->tree();
  return AssignmentOf(tree, item.node) == kNoNode &&
         !tree.Is(tree.Parent(tree.WithParentheses(item.node)), Kind::kExpr);
}

std::vector<NodeId> ArgumentsOf(const Item& item) {
  const Tree& tree = item.body->tree();
  if (item.part == Part::kValue) {
    const bool lists_children = tree.Is(item.node, Kind::kAttribute) && !item.containers.empty();
    return lists_children ? std::vector<NodeId>() : ArgumentsOfValue(*item.body, item.node);
  }
  if (item.part == Part::kArm || item.part == Part::kElse) return ExpressionsOf(item);
  NodeId argument = kNoNode;
  switch (item.part == Part::kStatement ? tree[item.node].kind : Kind::kPass) {
    case Kind::kAssign:
    case Kind::kAnnAssign:
    case Kind::kReturn:
      argument = tree.Child(item.node, Field::kValue);
      break;
    case Kind::kFor:
      argument = tree.Child(item.node, Field::kIter);
      break;
    case Kind::kWhile:
      argument = tree.First(item.node);
      break;
    default:
      break;
  }
  return argument == kNoNode ? std::vector<NodeId>() : std::vector{argument};
}

std::vector<NodeId> TargetsOf(const Item& item) {
  const Tree& tree = item.body->tree();
  if (item.part == Part::kParameter) return {item.node};
  const NodeId statement = item.part == Part::kValue ? AssignmentOf(tree, item.node) : item.node;
  std::vector<NodeId> targets;
  // Of `a = b = f()`, the last.
  NodeId top = kNoNode;
  for (const NodeId child : tree.Children(statement)) {
    if (tree[child].field == Field::kTarget) top = child;
  }
  for (NodeId id = top; id != kNoNode;) {
    const Kind kind = tree[id].kind;
    const bool unpacks = kind == Kind::kTuple || kind == Kind::kList || kind == Kind::kGroup ||
                         kind == Kind::kStarred;
    if (!unpacks) targets.push_back(id);
    id = unpacks && tree.First(id) != kNoNode ? tree.First(id) : tree.SkipSubtree(id, top);
  }
  return targets;
}

std::string NodeStem(const Item& item) {
  const Tree& tree = item.body->tree();
  const Node& node = tree[item.node];
  if (item.part == Part::kArm) return "if_node";
  if (item.part == Part::kElse) return "else_node";
  switch (node.kind) {
    case Kind::kParameter:
      if (node.variant == Variant::kKeywordOnly) return "list";
      if (node.variant == Variant::kStar || node.variant == Variant::kDoubleStar) return "arg";
      return "input_" + std::string(tree.Name(item.node));
    case Kind::kBinOp:
    case Kind::kUnaryOp:
    case Kind::kBoolOp:
    case Kind::kCompare:
      return Lowered(NameOf(node.kind)) + "_" + Lowered(NameOf(node.variant));
    case Kind::kTuple:
    case Kind::kList:
      return HasStarred(tree, item.node) ? "Assign" : Lowered(NameOf(node.kind));
    case Kind::kDict:
      return IsPlainDict(*item.body, item.node) ? "dict" : "Assign";
    case Kind::kSubscript:
      return "subscript_var";
    case Kind::kAttribute:
      return item.containers.empty() ? "attribute_assign" : DottedName(tree, item.node);
    case Kind::kReturn:
      return "return";
    case Kind::kFor:
    case Kind::kWhile:
      return Lowered(NameOf(node.kind)) + "_node";
    case Kind::kAssign:
    case Kind::kAnnAssign: {
      const NodeId value = tree.Unwrap(tree.Child(item.node, Field::kValue));
      return value == kNoNode ? "AnnAssign" : Lowered(NameOf(tree[value].kind)) + "_assign";
    }
    default:
      return item.part == Part::kValue ? "Assign" : std::string(NameOf(node.kind));
  }
}

std::string VariableStem(const Tree& tree, NodeId expression) {
  const Node& node = tree[expression];
  switch (node.kind) {
    case Kind::kCall: {
      const NodeId callee = Callee(tree, expression);
      const bool named = tree.Is(callee, Kind::kName) || tree.Is(callee, Kind::kAttribute);
      return std::string(named ? tree.Name(callee) : "function") + "_var";
    }
    case Kind::kBinOp:
    case Kind::kBoolOp:
    case Kind::kUnaryOp:
      return Lowered(NameOf(node.variant)) + "_var";
    case Kind::kAttribute:
      if (!tree.Is(node.first, Kind::kName)) break;
      return std::string(tree.Name(node.first)).append("_").append(tree.Name(expression));
    default:
      break;
  }
  return Lowered(NameOf(node.kind)) + "_var";
}

}  // namespace irtool::network
