#include "rewrite/passes/reorder_hooks/between.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/operator.h"

namespace irtool::hooks {

Between::Between(RuleContext& context, const Hook& hook, std::span<const NodeId> tops)
    : context_(context), function_{&context.module(), hook.function} {
  for (const NodeId top : tops) {
    for (const NodeId id : context.tree().Subtree(top)) nodes_.insert(id);
    functions_.merge(context.values().FunctionsRunBy(function_.At(top)));
    effects_ |= context.values().EffectsOf(top);
  }
}

bool Between::Has(Kind kind) const {
  return std::ranges::any_of(nodes_, [&](NodeId id) { return context_.tree().Is(id, kind); });
}

bool Between::Runs(Ref ref) const {
  const Ref frame = ref.At(ref.module->names().FrameOf(ref.node));
  if (frame == function_) return nodes_.contains(ref.node);
  // Code that is not followed may call a nested function.
  return functions_.contains(frame) ||
         (frame.module == function_.module && effects_ == effect::kAny &&
          frame.tree().Contains(function_.node, frame.node));
}

std::set<Module*> Between::Modules() const {
  std::set<Module*> modules{function_.module};
  for (const Ref function : functions_) modules.insert(function.module);
  return modules;
}

std::optional<Use> Between::ChangeOf(NodeId read) const {
  if ((effects_ & effect::kWrites) == 0) return std::nullopt;
  Values& values = context_.values();
  std::vector<Ref> holders{function_.At(read)};
  for (const NodeId source : values.SourcesOf(holders[0], function_, Sharing::kMemory))
    holders.push_back(function_.At(source));
  // Every name for it leads from where it is bound or made.
  std::vector<Ref> starts;
  for (const Ref holder : holders) {
    const Flow& flow = function_.module->FlowOf(function_.node);
    if (flow.Tracks(holder.node)) {
      for (const NodeId binding :
           flow.HistoryAt(flow.Before(holder.node), holder.module->names().VariableOf(holder.node))
               .bindings)
        starts.push_back(holder.At(binding));
    } else if (const Value value = values.Of(holder);
               value.has_one_origin && !value.MayBe(sort::kUnknown)) {
      starts.push_back(value.origin);
    } else {
      return Use{Use::How::kEscape, holder};
    }
  }
  std::optional<Use> change;
  for (const Ref start : starts) {
    for (const Use& use : values.UsesOf(start, Sharing::kMemory)) {
      const Tree& tree = use.ref.tree();
      const bool is_unknown_method =
          use.how == Use::How::kAttribute && Postfix(tree, use.ref.node, Kind::kCall) != kNoNode &&
          operators::Member(Framework::kNone, operators::Form::kMethod, tree.Name(use.ref.node))
              .Has(Trait::kUnseen);
      const bool is_stored =
          use.how == Use::How::kAttribute && tree[use.ref.node].variant != Variant::kPlain;
      if ((use.how == Use::How::kWritten || is_stored) && Runs(use.ref))
        return Use{Use::How::kWritten, use.ref};
      if ((use.is_open() || is_unknown_method) && Runs(use.ref) &&
          !tree.Is(tree.Parent(use.ref.node), Kind::kReturn))
        change = use;
    }
  }
  return change;
}

}  // namespace irtool::hooks
