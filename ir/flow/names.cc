#include "ir/flow/names.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

namespace irtool {
namespace {

constexpr std::array<bool, 256> TableOfKinds(std::initializer_list<Kind> kinds) {
  std::array<bool, 256> table{};
  for (const Kind kind : kinds) table[static_cast<size_t>(kind)] = true;
  return table;
}

constexpr auto kIsLandmark =
    TableOfKinds({Kind::kModule, Kind::kFunctionDef, Kind::kLambda, Kind::kClassDef,
                  Kind::kListComp, Kind::kSetComp, Kind::kGeneratorExp, Kind::kDictComp,
                  Kind::kImport, Kind::kImportFrom, Kind::kGlobal, Kind::kNonlocal});

// From the order in which the parser made them, where a node comes after its first operand.
void SortBySource(const Tree& tree, std::span<NodeId> nodes) {
  const auto is_before = [&](NodeId a, NodeId b) {
    const Span x = tree[a].origin;
    const Span y = tree[b].origin;
    return std::tie(x.begin, y.end, a) < std::tie(y.begin, x.end, b);
  };
  // Few are out of place, and not far, unless a chain is very long.
  constexpr ptrdiff_t kFarthest = 64;
  for (auto place = std::ranges::is_sorted_until(nodes, is_before); place != nodes.end();
       place = std::is_sorted_until(place, nodes.end(), is_before)) {
    const auto first = std::upper_bound(nodes.begin(), place, *place, is_before);
    if (place - first > kFarthest) return std::sort(nodes.begin(), nodes.end(), is_before);
    std::rotate(first, place, place + 1);
  }
}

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

// Every file pays for this, so it only chains each node to the one before in its group.
Names::Names(const Tree& tree)
    : tree_(tree),
      is_as_parsed_(tree.IsAsParsed()),
      links_(is_as_parsed_ ? std::make_unique_for_overwrite<Links[]>(tree.size())
                           : std::make_unique<Links[]>(tree.size())),
      knows_scope_(std::make_unique<bool[]>(tree.size())),
      lasts_(tree.symbols().size() + kKindGroups),
      groups_(lasts_.size()),
      places_(tree.symbols().size()) {
  static constexpr auto kGroupOfKind = [] {
    std::array<int8_t, 256> groups{};
    groups[static_cast<size_t>(Kind::kCall)] = kCalls;
    for (const Kind kind : {Kind::kBinOp, Kind::kAugAssign, Kind::kSubscript})
      groups[static_cast<size_t>(kind)] = kOperations;
    return groups;
  }();
  const auto landmarks = std::make_unique_for_overwrite<NodeId[]>(tree.size());
  NodeId* landmarks_end = landmarks.get();
  const auto add = [&landmarks_end, nodes = &tree[kNoNode], links = links_.get(),
                    lasts = lasts_.data() + kKindGroups](NodeId id) {
    const Node& node = nodes[static_cast<size_t>(id)];
    NodeId& last =
        lasts[static_cast<ptrdiff_t>(node.name) + kGroupOfKind[static_cast<size_t>(node.kind)]];
    links[static_cast<size_t>(id)].previous = std::exchange(last, id);
    links[static_cast<size_t>(id)].outer = node.parent;
    *landmarks_end = id;
    landmarks_end += kIsLandmark[static_cast<size_t>(node.kind)] ? 1 : 0;
  };
  // Reading the nodes as they lie is several times as fast as following their links.
  if (is_as_parsed_) {
    for (size_t index = 1, size = tree.size(); index < size; ++index)
      add(static_cast<NodeId>(index));
  } else {
    ranks_.resize(tree.size());
    for (uint32_t rank = 0; const NodeId id : tree.Subtree(tree.root())) {
      add(id);
      ranks_[static_cast<size_t>(id)] = rank++;
    }
  }

  links_[0] = {};
  knows_scope_[0] = knows_scope_[static_cast<size_t>(tree.root())] = true;
  variables_.reserve(32);
  variables_.emplace_back();
  imports_.reserve(32);
  functions_.reserve(32);
  for (const NodeId id : std::span(landmarks.get(), landmarks_end)) {
    const Kind kind = tree[id].kind;
    if (kind == Kind::kImport || kind == Kind::kImportFrom) {
      imports_.push_back(id);
    } else if (kind == Kind::kGlobal || kind == Kind::kNonlocal) {
      Declare(id);
    } else {
      if (kind == Kind::kFunctionDef) functions_.push_back(id);
      PlaceChildren(id);
    }
  }
}

void Names::Declare(NodeId statement) {
  const NodeId scope = ScopeOf(statement);
  for (const NodeId name : tree_.Children(scope != tree_.root() ? statement : kNoNode))
    declarations_[{tree_[name].name, scope}] = tree_[statement].kind;
}

// Of a node that makes a scope. Decorators, defaults and the first iterable are evaluated outside.
void Names::PlaceChildren(NodeId id) {
  const bool holds_all = tree_.Is(id, Kind::kModule) || IsComprehension(tree_[id].kind);
  for (const NodeId child : tree_.Children(id))
    knows_scope_[static_cast<size_t>(child)] = holds_all || tree_[child].field == Field::kBody;
  if (IsComprehension(tree_[id].kind)) {
    const NodeId first_clause = tree_.Next(tree_.Child(id, Field::kValue));
    links_[static_cast<size_t>(tree_.Child(first_clause, Field::kIter))].outer = id;
  }
}

NodeId Names::ScopeOf(NodeId id) const {
  auto known = static_cast<size_t>(id);
  while (!knows_scope_[known]) known = static_cast<size_t>(links_[known].outer);
  const NodeId scope = links_[known].outer;
  for (auto index = static_cast<size_t>(id); index != known;) {
    knows_scope_[index] = true;
    index = static_cast<size_t>(std::exchange(links_[index].outer, scope));
  }
  return scope;
}

std::span<const NodeId> Names::Group(ptrdiff_t group) const {
  const auto index = static_cast<size_t>(group + kKindGroups);
  std::span<NodeId>& nodes = groups_[index];
  if (!nodes.empty() || lasts_[index] == kNoNode) return nodes;
  const auto previous = [&](NodeId id) { return links_[static_cast<size_t>(id)].previous; };
  size_t size = 0;
  for (NodeId id = lasts_[index]; id != kNoNode; id = previous(id)) ++size;
  nodes = {std::pmr::polymorphic_allocator<NodeId>(&memory_).allocate(size), size};
  for (NodeId id = lasts_[index]; id != kNoNode; id = previous(id)) nodes[--size] = id;
  if (is_as_parsed_) SortBySource(tree_, nodes);
  return nodes;
}

void Names::Sort(std::span<NodeId> nodes) const {
  if (is_as_parsed_) return SortBySource(tree_, nodes);
  std::ranges::sort(nodes, {}, [&](NodeId id) { return ranks_[static_cast<size_t>(id)]; });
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
  return Occurrences(tree_.symbols().Find(name));
}

std::span<const NodeId> Names::Occurrences(Symbol name) const {
  const auto index = static_cast<size_t>(name);
  return index > 0 && index < places_.size() ? Group(static_cast<ptrdiff_t>(index))
                                             : std::span<const NodeId>();
}

void Names::Resolve(Symbol name) {
  const auto index = static_cast<size_t>(name);
  if (index >= places_.size() || places_[index] != 0) return;
  places_[index] = static_cast<uint32_t>(variables_.size());

  const std::span<const NodeId> nodes = Occurrences(name);
  std::vector<Variable>& variables = variables_.emplace_back();
  for (const NodeId id : nodes) {
    if (!IsBinding(tree_[id])) continue;
    NodeId scope = BindingScope(id);
    if (const auto declared = declarations_.find({name, scope}); declared != declarations_.end()) {
      if (declared->second == Kind::kNonlocal) continue;
      scope = tree_.root();
    }
    if (variables.empty() || variables.back().scope != scope) variables.push_back({scope});
  }
  if (variables.empty()) return;
  if (variables.size() > 1) {
    std::ranges::sort(variables, {}, &Variable::scope);
    variables.erase(std::ranges::unique(variables, {}, &Variable::scope).begin(), variables.end());
  }

  NodeId scope = kNoNode;
  Variable* variable = nullptr;
  for (const NodeId id : nodes) {
    const bool binds = IsBinding(tree_[id]);
    const bool reads = IsRead(tree_, id);
    if (!binds && !reads) continue;
    if (const NodeId own = BindingScope(id); own != scope) variable = Find(name, scope = own);
    if (variable == nullptr) continue;
    if (reads && variable->reads.empty()) variable->reads.reserve(nodes.size() / variables.size());
    if (reads) variable->reads.push_back(id);
    if (binds) variable->bindings.push_back(id);
    if (binds && variable->scope != scope) variable->rebound_elsewhere = true;
  }
}

Variable* Names::Find(Symbol name, NodeId scope) {
  if (static_cast<size_t>(name) >= places_.size()) return nullptr;
  std::vector<Variable>& variables = variables_[places_[static_cast<size_t>(name)]];
  if (variables.empty()) return nullptr;
  for (const NodeId start = scope; scope != kNoNode; scope = ScopeOf(scope)) {
    if (scope != start && tree_.Is(scope, Kind::kClassDef)) continue;
    const auto declared = declarations_.find({name, scope});
    if (declared != declarations_.end() && declared->second == Kind::kGlobal) scope = tree_.root();
    const auto found = std::ranges::lower_bound(variables, scope, {}, &Variable::scope);
    if (found != variables.end() && found->scope == scope) return &*found;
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
