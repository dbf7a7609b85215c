#include "ir/flow/syntax.h"

#include <algorithm>
#include <charconv>

#include "ir/support/words.h"

namespace irtool {
NodeId ArgumentValue(const Tree& tree, NodeId argument) {
  return tree.Unwrap(tree.Is(argument, Kind::kKeyword) ? tree.First(argument) : argument);
}

bool IsUnpacking(const Tree& tree, NodeId argument) {
  return tree.Is(argument, Kind::kStarred) ||
         (tree.Is(argument, Kind::kKeyword) && tree.Name(argument).empty());
}

bool HasStarred(const Tree& tree, NodeId display) {
  return std::ranges::any_of(tree.Children(display).ToVector(),
                             [&](NodeId id) { return tree.Is(id, Kind::kStarred); });
}

NodeId Postfix(const Tree& tree, NodeId id, Kind kind) {
  id = tree.WithParentheses(id);
  const NodeId parent = tree.Parent(id);
  return tree.Is(parent, kind) && tree.First(parent) == id ? parent : kNoNode;
}

NodeId CallTaking(const Tree& tree, NodeId id) {
  id = tree.WithParentheses(id);
  if (tree.Is(tree.Parent(id), Kind::kKeyword) || tree.Is(tree.Parent(id), Kind::kStarred)) {
    id = tree.Parent(id);
  }
  const NodeId call = tree.Parent(id);
  return tree.Is(call, Kind::kCall) && tree.First(call) != id ? call : kNoNode;
}

NodeId ClassOf(const Tree& tree, NodeId function) {
  if (!tree.Is(function, Kind::kFunctionDef)) return kNoNode;
  for (const NodeId ancestor : tree.Ancestors(function)) {
    if (tree.Is(ancestor, Kind::kClassDef)) return ancestor;
    if (tree.Is(ancestor, Kind::kFunctionDef)) break;
  }
  return kNoNode;
}

NodeId SelfParameter(const Tree& tree, NodeId function) {
  if (ClassOf(tree, function) == kNoNode || HasDecorator(tree, function, "staticmethod")) {
    return kNoNode;
  }
  for (const NodeId child : tree.Children(function)) {
    if (tree.Is(child, Kind::kParameter)) {
      return tree[child].variant == Variant::kStar ? kNoNode : child;
    }
  }
  return kNoNode;
}

bool HasDecorator(const Tree& tree, NodeId function, std::string_view name) {
  for (const NodeId child : tree.Children(function)) {
    if (tree[child].field == Field::kDecorator && tree.Name(child) == name) return true;
  }
  return false;
}

NodeId KeywordOf(const Tree& tree, NodeId call, std::string_view keyword) {
  for (const NodeId argument : Arguments(tree, call)) {
    if (tree.Is(argument, Kind::kKeyword) && tree.Name(argument) == keyword)
      return ArgumentValue(tree, argument);
  }
  return kNoNode;
}

bool MayAskToWrite(const Tree& tree, NodeId call, bool takes_flag) {
  return std::ranges::any_of(Arguments(tree, call).ToVector(), [&](NodeId argument) {
    const NodeId value = ArgumentValue(tree, argument);
    if (!tree.Is(argument, Kind::kKeyword))
      return takes_flag && IsLiteral(tree, value, Variant::kTrue);
    const std::string_view name = tree.Name(argument);
    return name.empty() || name == "out" ||
           (name == "inplace" && !IsLiteral(tree, value, Variant::kFalse));
  });
}

NodeId BaseOfAttributes(const Tree& tree, NodeId id) {
  for (id = tree.Unwrap(id); tree.Is(id, Kind::kAttribute);) id = tree.Unwrap(tree.First(id));
  return id;
}

std::string ImportedAs(const Tree& tree, NodeId name) {
  const NodeId alias = tree.Parent(name);
  if (!tree.Is(alias, Kind::kAlias)) return {};
  const NodeId statement = tree.Parent(alias);
  if (tree.Is(statement, Kind::kImportFrom)) {
    std::string dotted;
    dotted.reserve(tree.Name(statement).size() + 1 + tree.Name(alias).size());
    ((dotted += tree.Name(statement)) += '.') += tree.Name(alias);
    return dotted;
  }
  return std::string(tree.Name(tree[alias].variant == Variant::kRenamed ? alias : name));
}

std::vector<NodeId> OwnNodes(const Tree& tree, NodeId function) {
  std::vector<NodeId> nodes;
  const NodeId body = tree.Last(function);
  for (NodeId id = body; id != kNoNode;) {
    nodes.push_back(id);
    const bool enter =
        tree.First(id) != kNoNode && !IsFunction(tree[id].kind) && !tree.Is(id, Kind::kClassDef);
    id = enter ? tree.First(id) : tree.SkipSubtree(id, body);
  }
  return nodes;
}

std::optional<int> IntegerLiteral(const Tree& tree, NodeId id) {
  const bool negative = tree.Is(id, Kind::kUnaryOp) && tree[id].variant == Variant::kUSub;
  if (negative) id = tree.Unwrap(tree.First(id));
  if (!IsLiteral(tree, id, Variant::kInt)) return std::nullopt;
  const std::string_view text = tree.OriginText(id);
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return negative ? -value : value;
}

std::optional<std::string_view> StringLiteral(const Tree& tree, NodeId id) {
  if (!IsLiteral(tree, id, Variant::kStr)) return std::nullopt;
  const std::string_view text = tree.OriginText(id);
  const std::string_view contents = text.substr(1, text.size() - 2);
  if (contents.find_first_of("\\'\"") != std::string_view::npos) return std::nullopt;
  return contents;
}

}  // namespace irtool
