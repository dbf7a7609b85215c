#include "ir/values/hooks.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/values/classes.h"

namespace irtool::evaluate {
namespace {

bool ReturnsSomething(Ref function) {
  const Tree& tree = function.tree();
  return tree.Is(function.node, Kind::kLambda) ||
         std::ranges::any_of(OwnNodes(tree, function.node), [&](NodeId id) {
           return tree.Is(id, Kind::kReturn) && tree.First(id) != kNoNode &&
                  !IsLiteral(tree, tree.First(id), Variant::kNone);
         });
}

}  // namespace

Hooks HooksOn(Evaluator& evaluator, const Object& layer) {
  const Project::Search& search =
      evaluator.FindDoubts(*layer.ref.module, Mention::kStore, kLayerHook);
  Hooks hooks{.has_unknown = !search.unread.empty()};
  const bool is_own = layer.role >= Object::Role::kInstance;
  const auto may_be_it = [&](const Value& owner) {
    if (!is_own) return owner.MayBe(sort::kAnyOwn) || std::ranges::count(owner.objects, layer) > 0;
    return MayBeOf(owner,
                   evaluator.AskUses(About::kFamily, layer.ref, static_cast<uint32_t>(layer.role)));
  };
  for (Module* module : search.modules) {
    for (const auto& [owner, function] : module->layer_hooks()) {
      // A store into an attribute of the project's own class is followed like any other.
      if (is_own && function == kNoNode) continue;
      if (owner != kNoNode && !may_be_it(evaluator.Of({module, owner}))) continue;
      const Value& hook =
          function != kNoNode ? evaluator.Of({module, function}) : Value{sort::kLost};
      hooks.has_unknown |= hook.MayBe(~sort::kObject);
      for (const Object& each : hook.objects) {
        const std::vector<Object> run = FunctionsOf(evaluator, each);
        hooks.has_unknown |= run.empty() && evaluator.solver().HasSettled();
        for (const Object& one : run) hooks.functions.push_back(one.ref);
      }
    }
  }
  return hooks;
}

bool Hooks::MayReplaceValues() const {
  return has_unknown || std::ranges::any_of(functions, ReturnsSomething);
}

}  // namespace irtool::evaluate
