#include "ir/values/follow/callers.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"
#include "ir/values/classes.h"
#include "ir/values/follow/follower.h"
#include "ir/values/hooks.h"

namespace irtool::evaluate {
namespace {

using How = Use::How;

bool IsCallOrOpen(const Use& use) {
  return use.how == How::kCalled || use.how == How::kCalledInTurn || use.is_open();
}

// The calls of a class and of its subclasses.
Uses Constructions(Evaluator& evaluator, Ref class_definition) {
  Follower follower(evaluator, Sharing::kObject);
  Uses calls;
  const Uses& family = evaluator.AskUses(About::kFamily, class_definition,
                                         static_cast<uint32_t>(Object::Role::kSelf));
  const Project::Search& taking =
      evaluator.Find(*class_definition.module, Mention::kRead, kAnyClass);
  if (!taking.unread.empty()) calls.push_back({How::kUnread, class_definition, taking.unread});
  ModuleSet modules(taking.modules.begin(), taking.modules.end());
  for (const Use& relative : family) {
    const Tree& tree = relative.ref.tree();
    if (relative.is_open()) calls.push_back(relative);
    if (LineageOf(evaluator, relative.ref).MayDeriveFrom(class_definition))
      std::ranges::copy_if(evaluator.UsesOf(relative.ref, Sharing::kObject),
                           std::back_inserter(calls), IsCallOrOpen);
    // A class also reaches itself as `cls`, and through its instances.

    for (const NodeId member : tree.Children(tree.Last(relative.ref.node))) {
      if (HasDecorator(tree, member, "classmethod"))
        follower.Start(relative.ref.At(SelfParameter(tree, member)));
    }
    modules.insert(relative.ref.module);
  }
  for (Module* module : modules) {
    const Tree& tree = module->tree();
    for (const char* name : {"__class__", "type"}) {
      for (const NodeId id : module->names().Occurrences(name)) {
        const NodeId instance = InstanceWhoseClass(tree, id);
        if (instance == kNoNode) continue;
        // Most such classes only go into a message, whatever their instance is.
        const Ref taken{module, tree.Parent(instance)};
        const Uses& uses = evaluator.UsesOf(taken, Sharing::kObject);
        const auto may_construct = [](const Use& use) {
          return use.how == How::kCalled || use.how >= How::kEscape;
        };
        if (std::ranges::any_of(uses, may_construct) &&
            MayBeOf(evaluator.Of({module, instance}), family))
          follower.Start(taken);
      }
    }
  }
  std::ranges::copy_if(follower.Run(), std::back_inserter(calls), IsCallOrOpen);
  return calls;
}

}  // namespace

// Containers are followed as a whole, so some of the function's uses are only its neighbours'.
Uses Calls(Evaluator& evaluator, Ref function) {
  const auto runs_it = [&](const Object& callee) {
    return std::ranges::any_of(FunctionsOf(evaluator, callee),
                               [&](const Object& each) { return each.ref == function; });
  };
  Uses calls;
  for (const Use& use : evaluator.UsesOf(function, Sharing::kObject)) {
    if (!IsCallOrOpen(use)) continue;
    const Tree& tree = use.ref.tree();
    if (use.how == How::kCalled && tree[use.ref.node].field != Field::kDecorator) {
      const Value& callee = evaluator.Of(use.ref.At(tree.First(use.ref.node)));
      if (!callee.MayBe(sort::kAnyOwn) && std::ranges::none_of(callee.objects, runs_it)) {
        // An instance whose method cannot be told may still run this one.
        const auto is_unclear = [&](const Object& each) {
          return each.role >= Object::Role::kClass && FunctionsOf(evaluator, each).empty() &&
                 (each.role != Object::Role::kClass ||
                  LineageOf(evaluator, each.ref).has_lost_base);
        };
        if (std::ranges::any_of(callee.objects, is_unclear) && evaluator.solver().HasSettled())
          calls.push_back({How::kEscape, use.ref});
        continue;
      }
    }
    calls.push_back(use);
  }
  return calls;
}

Uses ImplicitCalls(Evaluator& evaluator, Ref class_definition, std::string_view method) {
  if (method == "__init__") return Constructions(evaluator, class_definition);
  const Use open{How::kHandedOver, class_definition};
  const Framework framework = FrameworkOf(evaluator, class_definition);
  Uses calls;
  if (method == "__call__" ||
      (framework != Framework::kNone &&
       method == (framework == Framework::kTorch ? "forward" : "construct"))) {
    std::ranges::copy_if(evaluator.AskUses(About::kInstances, class_definition),
                         std::back_inserter(calls), IsCallOrOpen);
    if (method != "__call__" && Defines(evaluator, class_definition, "__call__"))
      calls.push_back(open);
    if (HooksOn(evaluator, {Object::Role::kSelf, {}, class_definition}).MayReplaceValues())
      calls.push_back(open);
    return calls;
  }
  // Python calls its own special methods, and a library's class those that a subclass overrides.
  if (method == "__getitem__") return {{How::kGivenData, class_definition}};
  if (method.starts_with("__") && method.ends_with("__")) return {open};
  for (const Use& relative : evaluator.AskUses(About::kFamily, class_definition,
                                               static_cast<uint32_t>(Object::Role::kSelf))) {
    const Lineage lineage = LineageOf(evaluator, relative.ref);
    for (const std::string_view base : lineage.library_bases) {
      if (Words{"object ABC Cell Module"}.Contains(library::LastPart(base))) continue;
      if (!library::IsStandardModule(library::Package(base))) return {open};
      calls.push_back({How::kGivenData, class_definition});
    }
    if (lineage.has_unknown_base && lineage.library_bases.empty()) return {open};
  }
  if (framework != Framework::kNone) {
    const bool is_known =
        method == "bprop" ||
        operators::IsListed(operators::Member(framework, operators::Form::kLayerMethod, method));
    return is_known ? Uses{open} : calls;
  }
  // Any library may expect a method of an object that it is given.
  std::ranges::copy_if(evaluator.AskUses(About::kInstances, class_definition),
                       std::back_inserter(calls), &Use::is_open);
  return calls;
}

Uses Instances(Evaluator& evaluator, Ref class_definition) {
  Follower follower(evaluator, Sharing::kLayer);
  Uses found;
  for (const Use& made : Constructions(evaluator, class_definition)) {
    if (made.how == How::kCalled && made.ref.tree().Is(made.ref.node, Kind::kCall) &&
        made.ref.tree()[made.ref.node].field != Field::kDecorator) {
      follower.Start(made.ref);
    } else {
      found.push_back(made.is_open() ? made : Use{How::kEscape, made.ref});
    }
  }
  const Uses& family = evaluator.AskUses(About::kFamily, class_definition,
                                         static_cast<uint32_t>(Object::Role::kSelf));
  for (const Use& relative : family) {
    const Tree& tree = relative.ref.tree();
    for (const NodeId member : tree.Children(tree.Last(relative.ref.node))) {
      const NodeId self =
          HasDecorator(tree, member, "classmethod") ? kNoNode : SelfParameter(tree, member);
      if (self != kNoNode) follower.Start(relative.ref.At(self));
    }
  }
  for (const Use& use : follower.Run()) {
    if (IsCallOrOpen(use)) found.push_back(use);
    // A method of the library's that the table lacks may run the network.
    const Tree& tree = use.ref.tree();
    const std::string_view name = tree.Name(use.ref.node);
    if (use.how != How::kAttribute || Postfix(tree, use.ref.node, Kind::kCall) == kNoNode ||
        operators::IsListed(
            operators::Member(Framework::kNone, operators::Form::kLayerMethod, name)))
      continue;
    const auto defines = [&](const Use& relative) {
      return Defines(evaluator, relative.ref, name);
    };
    if (FrameworkOf(evaluator, class_definition) != Framework::kNone &&
        std::ranges::none_of(family, defines) && evaluator.solver().HasSettled())
      found.push_back({How::kHandedOver, use.ref});
  }
  return found;
}

}  // namespace irtool::evaluate
