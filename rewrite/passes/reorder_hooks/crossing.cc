// What may not lie between a hook and its destination.
#include <algorithm>
#include <set>
#include <span>

#include "ir/analysis/library.h"
#include "ir/analysis/syntax.h"
#include "ir/words.h"
#include "rewrite/passes/reorder_hooks/aliases.h"
#include "rewrite/passes/reorder_hooks/destination.h"
#include "rewrite/passes/reorder_hooks/uses.h"

namespace irtool::hooks {
namespace {

std::set<NodeId> NodesIn(const Tree& tree, std::span<const NodeId> tops) {
  std::set<NodeId> nodes;
  for (const NodeId top : tops) {
    for (const NodeId id : tree.Subtree(top)) nodes.insert(id);
  }
  return nodes;
}

// The loop that a `break` or `continue` leaves.
NodeId LoopOf(const Tree& tree, NodeId id) {
  while (id != kNoNode && !(tree[id].field == Field::kBody && IsLoop(tree[tree.Parent(id)].kind)))
    id = tree.Parent(id);
  return tree.Parent(id);
}

Obstacle FindExit(RuleContext& context, const Hook& hook, const std::set<NodeId>& between) {
  const Tree& tree = context.tree();
  for (const NodeId id : between) {
    if (context.module().names().FrameOf(id) != hook.function) continue;
    const Kind kind = tree[id].kind;
    const bool leaves_loop =
        (kind == Kind::kBreak || kind == Kind::kContinue) && !between.contains(LoopOf(tree, id));
    if (leaves_loop || kind == Kind::kReturn || kind == Kind::kYield || kind == Kind::kYieldFrom) {
      const std::string_view text = tree.OriginText(id);
      return Remark{id, "a `" + std::string(text.substr(0, text.find_first_of(" \t(\\"))) +
                            "` can skip the hook"};
    }
    if (kind == Kind::kTry || kind == Kind::kWith || kind == Kind::kMatch) {
      return Remark{id, "the hook would have to cross a `try`, `with` or `match` block"};
    }
  }
  for (NodeId outer = tree.Parent(hook.statement); outer != hook.function;
       outer = tree.Parent(outer)) {
    if (tree.Is(outer, Kind::kTry))
      return Remark{outer, "inside a `try`, an exception can skip the hook"};
  }
  return std::nullopt;
}

// Whether a test gives the same result, and has no effect, above the code in `between`.
class ConditionCheck {
 public:
  ConditionCheck(RuleContext& context, const Hook& hook, std::set<NodeId> between)
      : context_(context),
        tree_(context.tree()),
        names_(context.module().names()),
        hook_(hook),
        between_(std::move(between)) {}

  Obstacle Check(NodeId test) {
    for (const NodeId id : tree_.Subtree(test)) {
      const Kind kind = tree_[id].kind;
      if (kind == Kind::kName && !IsSteadyName(id)) return Changes(id);
      if (kind == Kind::kAttribute && !IsSteadyAttribute(id)) return Changes(id);
      if (kind == Kind::kSubscript && tree_.Name(tree_.First(id)) != "shape") return Changes(id);
      if (kind == Kind::kCall || kind == Kind::kNamedExpr || kind == Kind::kLambda ||
          kind == Kind::kAwait || IsComprehension(kind)) {
        return Remark{
            id, "the hook's condition calls or binds something, so it cannot be tested earlier"};
      }
    }
    return std::nullopt;
  }

 private:
  Remark Changes(NodeId id) const {
    return {id, "the hook's condition reads " + context_.Quote(id) +
                    ", which may be different earlier"};
  }

  bool IsChangedBetween(NodeId id) const {
    return between_.contains(id) && MayMutate(context_.values(), {&context_.module(), id});
  }

  bool IsSteadyName(NodeId name) {
    const Variable* variable = names_.VariableOf(name);
    if (variable == nullptr || variable->rebound_elsewhere) return false;
    if (variable->scope != hook_.function &&
        (variable->scope != tree_.root() || variable->bindings.size() > 1))
      return false;
    if (variable->bindings[0] == SelfParameter(tree_, hook_.function))
      return variable->bindings.size() == 1;
    const bool is_scalar = context_.values().Of(name).Is(sort::kNumber | sort::kNone | sort::kStr);
    return std::ranges::none_of(variable->bindings,
                                [&](NodeId id) { return between_.contains(id); }) &&
           (is_scalar ||
            std::ranges::none_of(variable->reads, [&](NodeId id) { return IsChangedBetween(id); }));
  }

  bool IsSteadyAttribute(NodeId attribute) {
    const std::string_view name = tree_.Name(attribute);
    NodeId base = tree_.Unwrap(tree_.First(attribute));
    if (library::IsMetadata(name) || context_.values().Of(attribute).Is(sort::kDtype)) return true;
    while (tree_.Is(base, Kind::kAttribute)) base = tree_.Unwrap(tree_.First(base));
    const Variable* variable = tree_.Is(base, Kind::kName) ? names_.VariableOf(base) : nullptr;
    if (variable == nullptr || variable->bindings[0] != SelfParameter(tree_, hook_.function))
      return false;

    const auto switches_mode = [&](NodeId id) {
      return tree_.Is(id, Kind::kAttribute) &&
             Words{"set_train train eval"}.Contains(tree_.Name(id));
    };
    if (name == "training" && std::ranges::any_of(between_, switches_mode)) return false;
    const bool calls_between =
        std::ranges::any_of(between_, [&](NodeId id) { return tree_.Is(id, Kind::kCall); });
    return std::ranges::none_of(names_.Occurrences(name), [&](NodeId id) {
      if (tree_.Is(id, Kind::kFunctionDef)) return true;  // A property is a call.
      if (!tree_.Is(id, Kind::kAttribute)) return false;
      // Any method but the constructor may be run by a call in between.
      const NodeId frame = names_.FrameOf(id);
      const bool may_run =
          frame == hook_.function
              ? between_.contains(id)
              : calls_between && tree_.Name(frame) != "__init__" && frame != tree_.root();
      return may_run && MayMutate(context_.values(), {&context_.module(), id});
    });
  }

  RuleContext& context_;
  const Tree& tree_;
  Names& names_;
  const Hook& hook_;
  std::set<NodeId> between_;
};

}  // namespace

Obstacle FindObstacleOnTheWay(RuleContext& context, const Hook& hook,
                              const Destination& destination) {
  const Tree& tree = context.tree();
  Module& module = context.module();
  const std::set<NodeId> between = NodesIn(tree, destination.crossed);
  if (Obstacle exit = FindExit(context, hook, between)) return exit;

  for (const NodeId read :
       ReadsOfValue(context.values(), module, hook.bindings, Sharing::kMemory)) {
    const bool may_run = between.contains(read) || module.names().FrameOf(read) != hook.function;
    if (may_run && MayMutate(context.values(), {&module, read})) {
      return Remark{read, "the value may be changed in place before the hook"};
    }
  }
  for (const Condition& condition : destination.conditions) {
    const auto above = std::span(destination.crossed).subspan(condition.crossed_inside + 1);
    if (Obstacle obstacle =
            ConditionCheck(context, hook, NodesIn(tree, above)).Check(condition.test))
      return obstacle;
  }
  return std::nullopt;
}

}  // namespace irtool::hooks
