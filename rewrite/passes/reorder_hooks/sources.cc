#include "rewrite/passes/reorder_hooks/sources.h"

#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "ir/values/library.h"

namespace irtool::hooks {
namespace {

using Role = Object::Role;

bool IsDisplay(const Tree& tree, NodeId id) {
  return tree.Is(id, Kind::kTuple) || tree.Is(id, Kind::kList);
}

// Picks the item itself out of a tuple that is written out.
Part Narrow(const Tree& tree, Part part) {
  part.node = tree.Unwrap(part.node);
  if (!part.position || !IsDisplay(tree, part.node) || HasStarred(tree, part.node)) return part;
  const std::vector<NodeId> items = tree.Children(part.node).ToVector();
  return *part.position < items.size() ? Part{tree.Unwrap(items[*part.position])} : part;
}

class Finder {
 public:
  Finder(Values& values, Module& module, Sharing sharing)
      : values_(values), module_(module), tree_(module.tree()), sharing_(sharing) {}

  Sources Find(Part start) {
    pending_.push_back(start);
    while (!pending_.empty()) {
      const Part part = Narrow(tree_, pending_.back());
      pending_.pop_back();
      Visit(part);
    }
    return std::move(sources_);
  }

 private:
  void Follow(NodeId id) { pending_.push_back({id}); }

  bool PassesOn(std::string_view name) const {
    return library::WritesInPlace(name) ||
           (sharing_ == Sharing::kMemory ? library::MayReturnView(name)
                                         : library::MayReturnInput(name));
  }

  void Visit(Part part) {
    const Node& node = tree_[part.node];
    switch (node.kind) {
      case Kind::kName:
        return sources_.names.push_back(part.node);
      case Kind::kAttribute:
        if (library::IsMetadata(tree_.Name(part.node))) return;
        return PassesOn(tree_.Name(part.node)) ? Follow(node.first)
                                               : sources_.kept.push_back(part.node);
      case Kind::kSubscript: {
        // It may be an item of a tuple, unless it has a slice or several indices.
        const NodeId index = tree_.Last(part.node);
        const bool is_new = tree_.Is(index, Kind::kTuple) ||
                            (tree_.Is(index, Kind::kSlice) &&
                             !values_.Of({&module_, node.first}).MayBe(sort::kSequence));
        if (!is_new || sharing_ == Sharing::kMemory) Follow(node.first);
        return;
      }
      case Kind::kCall:
        return VisitCall(part);
      case Kind::kUnaryOp:
        if (node.variant == Variant::kUAdd) Follow(node.first);
        return;
      case Kind::kBinOp:
        // Adding or repeating sequences keeps their items.
        if (!values_.Of({&module_, part.node}).MayBe(sort::kSequence)) return;
        break;
      case Kind::kCompare:
        return;
      default:
        break;
    }
    for (const NodeId child : tree_.Children(part.node)) {
      if (tree_[child].field != Field::kTest && tree_[child].field != Field::kTarget) Follow(child);
    }
  }

  void VisitCall(Part call) {
    const NodeId function = Callee(tree_, call.node);
    const Value callee = values_.Of({&module_, function});
    bool takes_arguments = callee.MayBe(sort::kUnknown | sort::kCell);
    bool takes_receiver = callee.MayBe(sort::kUnknown) && tree_.Is(function, Kind::kAttribute);
    for (const Object& object : callee.objects) {
      const std::vector<Ref> definitions = values_.FunctionsOf(object);
      for (const Ref definition : definitions) sources_.calls.emplace_back(call, definition);
      if (object.role == Role::kTensorMethod) {
        takes_receiver |= PassesOn(object.name);
      } else if (definitions.empty()) {
        takes_arguments |= MayPassOn(object);
      }
    }
    // An unknown method of `self` is a child network, and does not return `self`.
    if (takes_receiver && !values_.Of({&module_, tree_.First(function)}).Is(sort::kObject))
      Follow(tree_.First(function));
    if (!takes_arguments) return;
    for (const NodeId argument : Arguments(tree_, call.node)) {
      // A library function passes on its first argument alone; the others are dtypes and axes.
      Follow(argument);
      if (callee.Is(sort::kObject) && library::Package(callee.objects[0].name) == "mindspore")
        break;
    }
  }

  bool MayPassOn(const Object& callee) {
    if (library::Package(callee.name) != "mindspore") return true;
    if (callee.name != library::kSequentialClass) return PassesOn(library::LastPart(callee.name));
    // One layer that always makes a new tensor is enough.
    const Tree& tree = callee.ref.tree();
    NodeId layer = tree.Next(tree.First(callee.ref.node));
    if (IsDisplay(tree, layer)) layer = tree.First(layer);
    for (; layer != kNoNode; layer = tree.Next(layer)) {
      const Value value = values_.Of(callee.ref.At(layer));
      const bool is_new =
          value.Is(sort::kObject) && std::ranges::all_of(value.objects, [&](const Object& each) {
            return each.role == Role::kOperator && !PassesOn(library::LastPart(each.name));
          });
      if (is_new && !tree.Is(layer, Kind::kStarred)) return false;
    }
    return true;
  }

  Values& values_;
  Module& module_;
  const Tree& tree_;
  Sharing sharing_;
  std::vector<Part> pending_;
  Sources sources_;
};

}  // namespace

Part AssignedPart(const Tree& tree, NodeId binding) {
  NodeId target = tree.WithParentheses(binding);
  const NodeId group = tree.Parent(target);
  std::optional<size_t> position;
  if (IsDisplay(tree, group) && !HasStarred(tree, group) &&
      tree.Is(tree.Parent(group), Kind::kAssign)) {
    position =
        tree.Children(group).ToVector().size() - tree.SiblingsAfter(target).ToVector().size() - 1;
  }
  while (tree[target].field != Field::kTarget && tree.Parent(target) != kNoNode &&
         !IsStatement(tree[target].kind)) {
    target = tree.Parent(target);
  }
  if (tree[target].field != Field::kTarget) return {};
  const NodeId owner = tree.Parent(target);
  if (tree.Is(owner, Kind::kAugAssign)) return {binding};
  const NodeId iterable = tree.Child(owner, Field::kIter);
  return Narrow(tree,
                {iterable != kNoNode ? iterable : tree.Child(owner, Field::kValue), position});
}

Sources FindSources(Values& values, Module& module, Part part, Sharing sharing) {
  return part.node == kNoNode ? Sources() : Finder(values, module, sharing).Find(part);
}

std::vector<Part> ReturnedParts(const Tree& tree, NodeId function, std::optional<size_t> position) {
  if (tree.Is(function, Kind::kLambda)) return {{tree.Last(function), position}};
  std::vector<Part> parts;
  for (const NodeId id : OwnNodes(tree, function)) {
    if (tree.Is(id, Kind::kReturn)) parts.push_back({tree.First(id), position});
  }
  return parts;
}

bool MayReturnParameter(Values& values, Ref function, Sharing sharing) {
  Module& module = *function.module;
  const Tree& tree = module.tree();
  const Flow& flow = module.FlowOf(function.node);
  std::vector<Part> pending = ReturnedParts(tree, function.node);
  std::set<NodeId> seen;
  while (!pending.empty()) {
    const Sources sources = FindSources(values, module, pending.back(), sharing);
    pending.pop_back();
    // Rather than go deeper, take it that any further function of the user's may.
    for (const auto& [call, callee] : sources.calls) {
      for (const NodeId argument : Arguments(tree, call.node)) pending.push_back({argument});
    }
    for (const NodeId read : sources.names) {
      if (!flow.Tracks(read)) continue;
      for (const NodeId binding :
           flow.HistoryAt(flow.Before(read), module.names().VariableOf(read)).bindings) {
        if (tree.Is(binding, Kind::kParameter)) return true;
        if (seen.insert(binding).second) pending.push_back(AssignedPart(tree, binding));
      }
    }
  }
  return false;
}

}  // namespace irtool::hooks
