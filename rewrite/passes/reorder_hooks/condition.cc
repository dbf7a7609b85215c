// Whether the test of an `if` around a hook can be evaluated earlier.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "rewrite/passes/reorder_hooks/between.h"

namespace irtool::hooks {
namespace {

class Steadiness {
 public:
  Steadiness(RuleContext& context, const Hook& hook, const Between& between)
      : context_(context),
        tree_(context.tree()),
        names_(context.module().names()),
        hook_(hook),
        between_(between) {}

  bool Holds(NodeId id) {
    if (tree_.Is(id, Kind::kName)) return OfName(id);
    if (tree_.Is(id, Kind::kAttribute)) return OfAttribute(id);
    // An index or an argument may be valid only because of a check in between.
    const bool may_raise = tree_.Is(id, Kind::kSubscript) || tree_.Is(id, Kind::kCall);
    return !may_raise || (!between_.Has(Kind::kRaise) && !between_.Has(Kind::kAssert));
  }

 private:
  // Whether the test looks at the contents of something that is changed on the way.
  bool HasOtherContents(NodeId id) {
    const Variant comparison = tree_[tree_.Parent(id)].variant;
    const NodeId attribute = Postfix(tree_, id, Kind::kAttribute);
    const Value value = context_.values().Of(id);
    const bool only_leads_on =
        attribute != kNoNode && (library::IsMetadata(tree_.Name(attribute)) ||
                                 Postfix(tree_, attribute, Kind::kCall) == kNoNode);
    return !only_leads_on && comparison != Variant::kIs && comparison != Variant::kIsNot &&
           !value.Is(sort::kNumber | sort::kNone | sort::kStr | sort::kDtype) &&
           value.library_name().empty() && between_.ChangeOf(id);
  }

  bool OfName(NodeId name) {
    const Variable* variable = names_.VariableOf(name);
    if (variable == nullptr) return library::IsBuiltin(tree_.Name(name));
    const bool is_constant = variable->scope == tree_.root() && variable->bindings.size() == 1;
    if (variable->rebound_elsewhere || (variable->scope != hook_.function && !is_constant))
      return false;
    const auto is_between = [&](NodeId id) { return between_.nodes().contains(id); };
    return (IsCopyOfRoot(context_, hook_, name) ||
            std::ranges::none_of(variable->bindings, is_between)) &&
           !HasOtherContents(name);
  }

  bool OfAttribute(NodeId attribute) {
    const std::string_view name = tree_.Name(attribute);
    NodeId base = tree_.Unwrap(tree_.First(attribute));
    const Value owner = context_.values().Of(base).Without(sort::kNone);
    if (owner.Hopeful().Is(sort::kAnyTensor) || !owner.library_name().empty()) return true;
    while (tree_.Is(base, Kind::kAttribute)) base = tree_.Unwrap(tree_.First(base));
    const Variable* variable = tree_.Is(base, Kind::kName) ? names_.VariableOf(base) : nullptr;
    // A method or property may read anything.
    if (variable == nullptr || variable->bindings[0] != SelfParameter(tree_, hook_.function) ||
        !context_.values()
             .FunctionsRunBy({&context_.module(), tree_.Is(tree_.Parent(attribute), Kind::kCall)
                                                      ? tree_.Parent(attribute)
                                                      : attribute})
             .empty())
      return false;

    const auto is_changed_in = [&](Module* module) {
      const Tree& tree = module->tree();
      const auto runs = [&](NodeId id) {
        return tree.Is(id, Kind::kAttribute) && between_.Runs({module, id});
      };
      const auto stores = [&](NodeId id) {
        return tree[id].variant != Variant::kPlain && runs(id);
      };
      const auto reflects = [&](const Reflection& each) {
        return each.writes && between_.Runs({module, each.node});
      };
      return std::ranges::any_of(module->names().Occurrences(name), stores) ||
             std::ranges::any_of(module->reflections(), reflects) ||
             (name == "training" &&
              std::ranges::any_of(module->names().Occurrences("set_train"), runs));
    };
    return std::ranges::none_of(between_.Modules(), is_changed_in) && !HasOtherContents(attribute);
  }

  RuleContext& context_;
  const Tree& tree_;
  Names& names_;
  const Hook& hook_;
  const Between& between_;
};

}  // namespace

bool IsCopyOfRoot(RuleContext& context, const Hook& hook, NodeId name) {
  const Flow& flow = context.module().FlowOf(hook.function);
  if (!flow.Tracks(name)) return false;
  const History history =
      flow.HistoryAt(flow.Before(name), context.module().names().VariableOf(name));
  return history.bindings.size() == 1 && std::ranges::count(hook.copies, history.bindings[0]) > 0;
}

Obstacle FindUnsteadyPart(RuleContext& context, const Hook& hook, NodeId test,
                          const Between& between) {
  Steadiness steadiness(context, hook, between);
  const Tree& tree = context.tree();
  for (const NodeId id : tree.Subtree(test)) {
    const Kind kind = tree[id].kind;
    const bool may_act =
        kind == Kind::kCall && (context.values().EffectsOf(id) != 0 ||
                                !context.values().FunctionsRunBy({&context.module(), id}).empty());
    if (may_act || kind == Kind::kNamedExpr || kind == Kind::kLambda || kind == Kind::kAwait ||
        IsComprehension(kind))
      return Remark{
          id, "the hook's condition calls or binds something, so it cannot be tested earlier"};
    if (!steadiness.Holds(id))
      return Remark{id, "the hook's condition reads " + context.Quote(id) +
                            ", which may be different earlier"};
  }
  return std::nullopt;
}

}  // namespace irtool::hooks
