#include "ir/analysis/names.h"

#include <array>
#include <memory>
#include <numeric>

namespace irtool {
namespace {

constexpr std::array<bool, 256> TableOfKinds(std::initializer_list<Kind> kinds) {
  std::array<bool, 256> table{};
  for (const Kind kind : kinds) table[static_cast<size_t>(kind)] = true;
  return table;
}

constexpr auto kMakesScope = TableOfKinds(
    {Kind::kModule, Kind::kFunctionDef, Kind::kLambda, Kind::kClassDef, Kind::kListComp,
     Kind::kSetComp, Kind::kGeneratorExp, Kind::kDictComp, Kind::kComprehension});
constexpr auto kIsListed =
    TableOfKinds({Kind::kCall, Kind::kFunctionDef, Kind::kImport, Kind::kImportFrom, Kind::kBinOp,
                  Kind::kAugAssign, Kind::kSubscript});

}  // namespace

bool IsBinding(const Node& node) {
  if (node.kind == Kind::kName) {
    return node.variant == Variant::kStore || node.variant == Variant::kDel;
  }
  return node.kind == Kind::kParameter || node.kind == Kind::kFunctionDef ||
         node.kind == Kind::kClassDef;
}

bool IsRead(const Tree& tree, NodeId id) {
  if (!tree.Is(id, Kind::kName)) return false;
  return tree[id].variant == Variant::kPlain ||
         (tree[id].variant == Variant::kStore &&
          tree.Is(tree.Parent(tree.WithParentheses(id)), Kind::kAugAssign));
}

Names::Names(const Tree& tree)
    : tree_(tree),
      scopes_(tree.size()),
      starts_(tree.symbols().size() + 2),
      resolved_(tree.symbols().size()) {
  const auto named = std::make_unique_for_overwrite<NodeId[]>(tree.size());
  size_t count = 0;
  for (const NodeId id : tree.Subtree(tree.root())) {
    const Node& node = tree[id];
    scopes_[static_cast<size_t>(id)] = kMakesScope[static_cast<size_t>(tree[node.parent].kind)]
                                           ? ScopeFromParent(id)
                                           : ScopeOf(node.parent);
    if (kIsListed[static_cast<size_t>(node.kind)]) List(id);
    // No branch: a node with no name is counted as symbol 0, and then overwritten.
    named[count] = id;
    count += node.name != Symbol::kNone ? 1 : 0;
    ++starts_[static_cast<size_t>(node.name) + 2];
  }
  starts_[2] = 0;
  // A counting sort by symbol.
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  occurrences_.resize(count);
  for (const NodeId id : std::span(named.get(), count))
    occurrences_[starts_[static_cast<size_t>(tree[id].name) + 1]++] = id;
}

void Names::List(NodeId id) {
  const Kind kind = tree_[id].kind;
  if (kind == Kind::kCall) return calls_.push_back(id);
  if (kind == Kind::kFunctionDef) return functions_.push_back(id);
  (kind == Kind::kImport || kind == Kind::kImportFrom ? imports_ : operations_).push_back(id);
}

NodeId Names::ScopeFromParent(NodeId id) const {
  const Node& node = tree_[id];
  const Node& parent = tree_[node.parent];
  switch (parent.kind) {
    case Kind::kFunctionDef:
    case Kind::kLambda:
    case Kind::kClassDef:
      return node.field == Field::kBody ? node.parent : ScopeOf(node.parent);
    case Kind::kComprehension: {
      // The first iterable is evaluated outside.
      const bool is_first = !tree_.Is(tree_.Previous(node.parent), Kind::kComprehension);
      return is_first && node.field == Field::kIter ? ScopeOf(parent.parent) : parent.parent;
    }
    default:
      return node.parent;
  }
}

NodeId Names::FrameOfScope(NodeId scope) const {
  while (IsComprehension(tree_[scope].kind)) scope = ScopeOf(scope);
  return scope;
}

NodeId Names::BindingScope(NodeId id) const {
  if (tree_.Is(id, Kind::kParameter)) return tree_.Parent(id);
  const bool is_walrus = tree_.Is(tree_.Parent(id), Kind::kNamedExpr) && IsBinding(tree_[id]);
  return is_walrus ? FrameOf(id) : ScopeOf(id);
}

std::span<const NodeId> Names::Occurrences(std::string_view name) const {
  const auto index = static_cast<size_t>(tree_.symbols().Find(name));
  if (index >= resolved_.size()) return {};
  return std::span(occurrences_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
}

void Names::Resolve(Symbol name) {
  const auto index = static_cast<size_t>(name);
  if (index >= resolved_.size() || resolved_[index]) return;
  resolved_[index] = true;

  const std::span<const NodeId> nodes = Occurrences(tree_.symbols().Text(name));
  for (const NodeId id : nodes) {
    if (tree_[id].variant == Variant::kDeclaration && ScopeOf(id) != tree_.root()) {
      declarations_[{name, ScopeOf(id)}] = tree_[tree_.Parent(id)].kind;
    }
  }
  for (const NodeId id : nodes) {
    if (!IsBinding(tree_[id])) continue;
    NodeId scope = BindingScope(id);
    if (const auto declared = declarations_.find({name, scope}); declared != declarations_.end()) {
      if (declared->second == Kind::kNonlocal) continue;
      scope = tree_.root();
    }
    variables_[{name, scope}].scope = scope;
  }
  for (const NodeId id : nodes) {
    const bool binds = IsBinding(tree_[id]);
    const bool reads = IsRead(tree_, id);
    Variable* variable = binds || reads ? Find(name, BindingScope(id)) : nullptr;
    if (variable == nullptr) continue;
    if (reads) variable->reads.push_back(id);
    if (binds) variable->bindings.push_back(id);
    if (binds && variable->scope != BindingScope(id)) variable->rebound_elsewhere = true;
  }
}

Variable* Names::Find(Symbol name, NodeId scope) {
  for (const NodeId start = scope; scope != kNoNode; scope = ScopeOf(scope)) {
    if (scope != start && tree_.Is(scope, Kind::kClassDef)) continue;
    const auto declared = declarations_.find({name, scope});
    if (declared != declarations_.end() && declared->second == Kind::kGlobal) scope = tree_.root();
    if (const auto found = variables_.find({name, scope}); found != variables_.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

const Variable* Names::VariableOf(NodeId id) {
  Resolve(tree_[id].name);
  return Find(tree_[id].name, BindingScope(id));
}

const Variable* Names::Lookup(std::string_view name, NodeId scope) {
  const Symbol symbol = tree_.symbols().Find(name);
  Resolve(symbol);
  return Find(symbol, scope);
}

const Variable* Names::Own(std::string_view name, NodeId scope) {
  const Variable* variable = Lookup(name, scope);
  return variable != nullptr && variable->scope == scope ? variable : nullptr;
}

}  // namespace irtool
