#include "ir/flow/dataflow.h"

#include <algorithm>

namespace irtool {
namespace {

bool IsInFunction(const Tree& tree, NodeId id) {
  for (const NodeId ancestor : tree.Ancestors(id)) {
    if (tree.Is(ancestor, Kind::kFunctionDef)) return true;
  }
  return false;
}

// Whether the names below the node do not simply run from one statement to the next.
bool IsIrregular(const Tree& tree, NodeId id) {
  const Node& node = tree[id];
  if (node.kind == Kind::kFunctionDef || node.kind == Kind::kClassDef) {
    return IsInFunction(tree, id);
  }
  return node.kind == Kind::kLambda || node.kind == Kind::kGeneratorExp ||
         node.variant == Variant::kDel || node.variant == Variant::kDeclaration ||
         (node.field == Field::kTarget &&
          (tree.Is(node.parent, Kind::kComprehension) || tree.Is(node.parent, Kind::kNamedExpr)));
}

bool IsPlainAssignment(Kind kind) { return kind == Kind::kAssign || kind == Kind::kAugAssign; }

// The places in a statement that spell the same `name.attribute`.
std::vector<NodeId> SameAttributes(const Tree& tree, NodeId statement, NodeId attribute) {
  std::vector<NodeId> same = tree.Subtree(statement).ToVector();
  std::erase_if(same, [&](NodeId id) {
    return !tree.Is(id, Kind::kAttribute) || tree[id].name != tree[attribute].name ||
           !tree.Is(tree.First(id), Kind::kName) ||
           tree[tree.First(id)].name != tree[tree.First(attribute)].name;
  });
  return same;
}

}  // namespace

const Dataflow::Mentions& Dataflow::MentionsOf(Symbol name) {
  mentions_.resize(tree_.symbols().size());
  const auto of = [&](NodeId id) -> Mentions& {
    return mentions_[static_cast<size_t>(tree_[id].name)];
  };
  for (; indexed_ < tree_.size(); ++indexed_) {
    const auto id = static_cast<NodeId>(indexed_);
    if (IsBinding(tree_[id])) of(id).bindings.push_back(id);
    if (IsRead(tree_, id)) of(id).reads.push_back(id);
    of(id).stored |= tree_.Is(id, Kind::kAttribute) && tree_[id].variant == Variant::kStore;
    if (!IsIrregular(tree_, id)) continue;
    for (const NodeId inner : tree_.Subtree(id)) of(inner).irregular = true;
  }
  return mentions_[static_cast<size_t>(name)];
}

bool Dataflow::MayBind(std::string_view name) {
  return !MentionsOf(tree_.symbols().Find(name)).bindings.empty();
}

Module& Dataflow::Analyses() {
  if (!module_ || revision_ != tree_.revision()) module_ = std::make_unique<Module>(tree_, "");
  revision_ = tree_.revision();
  return *module_;
}

std::optional<NodeId> Dataflow::NearbyBinding(NodeId read) {
  const Symbol name = tree_[read].name;
  const Mentions& mentions = MentionsOf(name);
  if (mentions.irregular) return std::nullopt;
  if (const NodeId only = mentions.bindings[0];
      mentions.bindings.size() == 1 && tree_.Is(only, Kind::kParameter) &&
      tree_.Contains(tree_.Last(tree_.Parent(only)), read)) {
    return only;
  }
  NodeId statement = tree_.StatementOf(read);
  const Kind kind = tree_[statement].kind;
  if (IsCompound(kind) && kind != Kind::kIf && kind != Kind::kFor) return std::nullopt;
  for (; IsInFunction(tree_, statement); statement = tree_.Parent(tree_.Parent(statement))) {
    for (NodeId earlier = tree_.Previous(statement); earlier != kNoNode;
         earlier = tree_.Previous(earlier)) {
      NodeId binding = kNoNode;
      for (const NodeId id : tree_.Subtree(earlier)) {
        if (tree_[id].name == name && IsBinding(tree_[id])) binding = id;
      }
      if (binding == kNoNode) continue;
      return IsPlainAssignment(tree_[earlier].kind) ? std::optional(binding) : std::nullopt;
    }
    const NodeId owner = tree_.Parent(tree_.Parent(statement));
    if (tree_.Is(owner, Kind::kIf)) continue;
    for (const NodeId child : tree_.Children(owner)) {
      if (tree_.Is(child, Kind::kParameter) && tree_[child].name == name) return child;
    }
    break;
  }
  return std::nullopt;
}

std::optional<std::vector<NodeId>> Dataflow::NearbyReads(NodeId binding) {
  const Symbol name = tree_[binding].name;
  const Mentions& mentions = MentionsOf(name);
  NodeId statement = tree_.StatementOf(binding);
  const bool is_parameter = tree_.Is(binding, Kind::kParameter);
  if (mentions.irregular || !IsInFunction(tree_, binding) ||
      !(is_parameter || IsPlainAssignment(tree_[statement].kind))) {
    return std::nullopt;
  }
  for (const NodeId ancestor : tree_.Ancestors(statement)) {
    if (tree_.Is(ancestor, Kind::kTry) || tree_.Is(ancestor, Kind::kWith)) return std::nullopt;
  }
  // A name with few reads is done with once they are all seen, however long the function.
  constexpr size_t kFew = 16;
  size_t total = mentions.reads.size();
  if (total <= kFew) {
    total = static_cast<size_t>(
        std::ranges::count_if(mentions.reads, [&](NodeId id) { return tree_.IsAttached(id); }));
  }

  std::vector<NodeId> reads;
  NodeId block = is_parameter ? tree_.Last(statement) : tree_.Parent(statement);
  statement = is_parameter ? tree_.First(block) : tree_.Next(statement);
  while (reads.size() < total) {
    if (statement == kNoNode) {
      const NodeId owner = tree_.Parent(block);
      if (tree_.Is(owner, Kind::kFunctionDef)) break;
      if (!tree_.Is(owner, Kind::kIf)) return std::nullopt;
      block = tree_.Parent(owner);
      statement = tree_.Next(owner);
      continue;
    }
    const Kind kind = tree_[statement].kind;
    if (IsCompound(kind) || kind == Kind::kBreak || kind == Kind::kContinue) return std::nullopt;
    bool rebinds = false;
    for (const NodeId id : tree_.Subtree(statement)) {
      if (tree_[id].name != name) continue;
      if (IsRead(tree_, id)) reads.push_back(id);
      rebinds |= IsBinding(tree_[id]);
    }
    if (rebinds && !IsPlainAssignment(kind)) return std::nullopt;
    if (rebinds || kind == Kind::kReturn || kind == Kind::kRaise) break;
    statement = tree_.Next(statement);
  }
  return reads;
}

NodeId Dataflow::StoreBefore(NodeId attribute) {
  if (!MentionsOf(tree_[attribute].name).stored) return kNoNode;
  for (NodeId statement = tree_.Previous(tree_.StatementOf(attribute)); statement != kNoNode;
       statement = tree_.Previous(statement)) {
    for (const NodeId id : SameAttributes(tree_, statement, attribute)) {
      if (tree_[id].variant == Variant::kStore)
        return IsCompound(tree_[statement].kind) ? kNoNode : id;
    }
  }
  return kNoNode;
}

std::vector<NodeId> Dataflow::LoadsAfter(NodeId attribute) {
  std::vector<NodeId> loads;
  for (const NodeId statement : tree_.SiblingsAfter(tree_.StatementOf(attribute))) {
    for (const NodeId id : SameAttributes(tree_, statement, attribute)) {
      if (tree_[id].variant == Variant::kPlain && StoreBefore(id) == attribute) loads.push_back(id);
    }
  }
  return loads;
}

Dataflow::Providers Dataflow::ProvidersOf(NodeId read) {
  if (MentionsOf(tree_[read].name).bindings.empty()) return {};
  if (const std::optional<NodeId> binding = NearbyBinding(read)) {
    return {.local = true, .bindings = {*binding}};
  }
  Module& module = Analyses();
  const Variable* variable = module.names().VariableOf(read);
  if (variable == nullptr ||
      (variable->scope == tree_.root() && module.names().FrameOf(read) != tree_.root())) {
    return {};
  }
  const Flow& flow = module.FlowAround(read);
  if (!flow.Tracks(read) || variable->rebound_elsewhere) {
    return {.local = true, .bindings = variable->bindings};
  }
  History history = flow.HistoryAt(flow.Before(read), variable);
  return {true, history.maybe_unbound, std::move(history.bindings)};
}

std::vector<NodeId> Dataflow::UsersOf(NodeId binding) {
  if (std::optional<std::vector<NodeId>> reads = NearbyReads(binding)) return std::move(*reads);
  return Analyses().ReadsOf(binding);
}

}  // namespace irtool
