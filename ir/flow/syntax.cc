#include "ir/flow/syntax.h"

#include <algorithm>
#include <charconv>

#include "ir/support/words.h"

namespace irtool {
namespace {

// The letters that a formatted or joined text starts with.
std::string_view PrefixOf(const Tree& tree, NodeId text) {
  while (tree[text].variant == Variant::kAdd || tree[text].variant == Variant::kMod)
    text = tree.First(text);
  if (tree.Is(text, Kind::kCall) && tree.Name(Callee(tree, text)) == "format")
    text = Receiver(tree, text);
  if (!tree.Is(text, Kind::kJoinedStr) && !IsLiteral(tree, text, Variant::kStr)) return {};
  std::string_view letters = tree.OriginText(text);
  letters.remove_prefix(letters.find_first_of("'\"") + 1);
  return letters.substr(0, letters.find_first_of("'\"\\{%"));
}

}  // namespace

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

NodeId InstanceWhoseClass(const Tree& tree, NodeId id) {
  const NodeId taken = tree.Is(id, Kind::kName) ? Postfix(tree, id, Kind::kCall) : id;
  const Kind user = tree[tree.Parent(taken)].kind;
  const bool is_class = tree.Name(id) == (tree.Is(id, Kind::kName) ? "type" : "__class__") &&
                        !tree.Is(id, Kind::kKeyword);
  const bool is_only_shown =
      (user == Kind::kAttribute && tree.Name(tree.Parent(taken)).ends_with("name__")) ||
      user == Kind::kCompare || user == Kind::kInterpolation;
  return is_class && !is_only_shown ? tree.Last(taken) : kNoNode;
}

std::optional<Reflection> ReflectionAt(const Tree& tree, NodeId id) {
  const std::string_view name = tree.Name(id);
  const bool is_getter = name == "methodcaller" || name == "attrgetter";
  if (tree.Is(id, Kind::kAttribute) && !name.starts_with("__") && !is_getter) return std::nullopt;
  const NodeId call = Postfix(tree, id, Kind::kCall);
  const NodeId owner = tree.Next(tree.First(call));
  // Its owner comes later, so the call stands for that. The name may be dotted.
  if (is_getter && call != kNoNode)
    return Reflection{.node = id, .owner = call, .result = call, .reads = true};
  const auto all_of = [&](NodeId whose, NodeId dict) {
    const NodeId item = Postfix(tree, dict, Kind::kSubscript);
    return Reflection{.node = id,
                      .owner = whose,
                      .name = StringLiteral(tree, tree.Last(item)),
                      .result = dict,
                      .reads = true,
                      .writes = true,
                      .is_dict = true};
  };
  if (tree.Is(id, Kind::kAttribute)) {
    if (name == "__dict__") return all_of(tree.First(id), id);
    if (name != "__setattr__" || call == kNoNode) return std::nullopt;
    const NodeId key = tree.Previous(tree.Last(call));
    return Reflection{id,
                      key == owner ? tree.First(id) : owner,
                      StringLiteral(tree, key),
                      tree.Last(call),
                      kNoNode,
                      false,
                      true};
  }
  if (!tree.Is(id, Kind::kName) || call == kNoNode) return std::nullopt;
  if (name == "vars" || name == "globals" || name == "locals") return all_of(owner, call);
  if (name == "eval" || name == "exec")
    return Reflection{.node = id, .result = call, .reads = true, .writes = name == "exec"};
  if (owner == kNoNode || !Words{"getattr setattr delattr"}.Contains(name)) return std::nullopt;
  return Reflection{id,
                    owner,
                    StringLiteral(tree, tree.Next(owner)),
                    name == "setattr" ? tree.Last(call) : kNoNode,
                    call,
                    name == "getattr",
                    name != "getattr",
                    false,
                    PrefixOf(tree, tree.Next(owner))};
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
