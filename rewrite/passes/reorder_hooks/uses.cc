#include "rewrite/passes/reorder_hooks/uses.h"

#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "ir/values/library.h"
#include "rewrite/passes/reorder_hooks/aliases.h"

namespace irtool::hooks {
namespace {

bool IsHookReceiver(const Tree& tree, NodeId read) {
  return tree.Name(Postfix(tree, read, Kind::kAttribute)) == "register_hook";
}

// The call that takes `id`, perhaps inside a tuple or list.
NodeId CallHolding(const Tree& tree, NodeId& id) {
  while (tree.Is(tree.Parent(id), Kind::kGroup) || tree.Is(tree.Parent(id), Kind::kTuple) ||
         tree.Is(tree.Parent(id), Kind::kList)) {
    id = tree.Parent(id);
  }
  return CallTaking(tree, id);
}

bool IsDiscarded(const Tree& tree, NodeId call) {
  return tree.Is(tree.Parent(tree.WithParentheses(call)), Kind::kExpr);
}

bool AsksForInPlace(Ref call) {
  const Tree& tree = call.tree();
  for (const NodeId argument : Arguments(tree, call.node)) {
    if (tree.Is(argument, Kind::kKeyword) && tree.Name(argument) == "inplace" &&
        !IsLiteral(tree, ArgumentValue(tree, argument), Variant::kFalse)) {
      return true;
    }
  }
  return false;
}

bool WritesArgument(Values& values, Ref call) {
  const Tree& tree = call.tree();
  if (IsDiscarded(tree, call.node) || AsksForInPlace(call)) return true;
  return std::ranges::any_of(values.Of(call.At(tree.First(call.node))).objects,
                             [](const Object& callee) {
                               const bool is_operator = callee.role == Object::Role::kOperator;
                               return (is_operator && AsksForInPlace(callee.ref)) ||
                                      ((is_operator || callee.role == Object::Role::kLibraryName) &&
                                       library::WritesInPlace(library::LastPart(callee.name)));
                             });
}

// Follows the read up through items and views: `y[0].view(-1).add_(1)` writes to `y`.
bool MutatesHere(Values& values, Ref read) {
  const Tree& tree = read.tree();
  for (NodeId id = read.node;;) {
    if (tree[id].variant == Variant::kStore || tree[id].variant == Variant::kDel) return true;
    if (const NodeId item = Postfix(tree, id, Kind::kSubscript); item != kNoNode) {
      id = item;
    } else if (const NodeId attribute = Postfix(tree, id, Kind::kAttribute); attribute != kNoNode) {
      const std::string_view name = tree.Name(attribute);
      const NodeId call = Postfix(tree, attribute, Kind::kCall);
      if (call != kNoNode && name != "register_hook" &&
          (library::WritesInPlace(name) || IsDiscarded(tree, call))) {
        return true;
      }
      if (tree[attribute].variant == Variant::kPlain && !library::MayReturnView(name)) return false;
      id = call != kNoNode ? call : attribute;
    } else {
      const NodeId call = CallHolding(tree, id);
      if (call == kNoNode) return false;
      const bool is_output =
          tree.Is(tree.Parent(id), Kind::kKeyword) && tree.Name(tree.Parent(id)) == "out";
      return is_output || WritesArgument(values, read.At(call));
    }
  }
}

// `self.last = y`, where some code in the file writes into `self.last`.
bool IsKeptAndMutated(Values& values, Ref read) {
  const Tree& tree = read.tree();
  const NodeId target = tree.First(tree.Parent(read.node));
  if (!tree.Is(tree.Parent(read.node), Kind::kAssign) || !tree.Is(target, Kind::kAttribute))
    return false;
  return std::ranges::any_of(read.module->names().Occurrences(tree.Name(target)), [&](NodeId id) {
    return tree.Is(id, Kind::kAttribute) && !tree.Is(tree.Parent(id), Kind::kAssign) &&
           MutatesHere(values, read.At(id));
  });
}

// Whether `test` holds for the read, or for a read of the same value in a function it is passed to.
template <typename Test>
bool HereOrInCallees(Values& values, Ref start, Sharing sharing, Test test) {
  std::vector<Ref> pending{start};
  std::set<Ref> entered;
  while (!pending.empty()) {
    const Ref read = pending.back();
    pending.pop_back();
    if (test(read)) return true;
    NodeId argument = read.node;
    const NodeId call = CallHolding(read.tree(), argument);
    if (call == kNoNode) continue;
    for (const Object& callee : values.Of(read.At(read.tree().First(call))).objects) {
      for (const Ref function : values.FunctionsOf(callee)) {
        for (const NodeId parameter : function.tree().Children(function.node)) {
          if (!function.tree().Is(parameter, Kind::kParameter)) continue;
          const bool is_variadic = function.tree()[parameter].variant >= Variant::kStar;
          const bool receives =
              is_variadic ||
              read.tree().Contains(ArgumentFor(read.tree(), call, function.tree(), parameter),
                                   read.node);
          if (!receives || !entered.insert(function.At(parameter)).second) continue;
          for (const NodeId inner : ReadsOfValue(values, *function.module, {parameter}, sharing)) {
            pending.push_back(function.At(inner));
          }
        }
      }
    }
  }
  return false;
}

}  // namespace

bool CarriesGradient(const Tree& tree, NodeId read) {
  if (IsHookReceiver(tree, read) ||
      library::IsMetadata(tree.Name(Postfix(tree, read, Kind::kAttribute)))) {
    return false;
  }
  for (NodeId id = read; id != kNoNode && !IsStatement(tree[id].kind); id = tree.Parent(id)) {
    if (tree.Is(id, Kind::kNamedExpr)) break;
    if (tree[id].field == Field::kTest) return false;
  }
  return true;
}

bool MakesLate(const Tree& tree, NodeId read, NodeId statement) {
  if (CarriesGradient(tree, read)) return true;
  const NodeId owner = tree.StatementOf(read);
  // Two guarded hooks must not push each other up for ever.
  const NodeId first = tree.First(tree.Child(owner, Field::kBody));
  const bool guards_hook = tree.Name(tree.First(tree.First(first))) == "register_hook";
  return IsCompound(tree[owner].kind) && !guards_hook && !tree.Contains(owner, statement);
}

NodeId FirstUse(const Tree& tree, const std::vector<NodeId>& reads) {
  const auto found =
      std::ranges::find_if(reads, [&](NodeId read) { return CarriesGradient(tree, read); });
  return found == reads.end() ? kNoNode : *found;
}

bool RegistersHook(Values& values, Ref read) {
  return HereOrInCallees(values, read, Sharing::kIdentity, [](Ref each) {
    // The name may be that of a list which holds the value.
    return IsHookReceiver(each.tree(), each.node) ||
           IsHookReceiver(each.tree(), Postfix(each.tree(), each.node, Kind::kSubscript));
  });
}

bool MayMutate(Values& values, Ref read) {
  return HereOrInCallees(values, read, Sharing::kMemory, [&](Ref each) {
    return MutatesHere(values, each) || IsKeptAndMutated(values, each);
  });
}

}  // namespace irtool::hooks
