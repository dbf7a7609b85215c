#include "ir/values/values.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/values/classes.h"
#include "ir/values/effects.h"
#include "ir/values/follow/follower.h"
#include "ir/values/follow/module_accesses.h"
#include "ir/values/hooks.h"
#include "ir/values/infer/demands.h"
#include "ir/values/infer/imports.h"

namespace irtool {
namespace {

// Code that never gets a value is broken or dead, and nothing is proven about it.
Value OrUnknown(Value value) { return value.sorts == 0 ? Value{sort::kLost} : std::move(value); }

}  // namespace

Values Values::Nearby(Module& module, Analysis& analysis) {
  if (!analysis.nearby) analysis.nearby.emplace(analysis.project, Evaluator::Depth::kNearby);
  return {module, analysis, *analysis.nearby};
}

Value Values::Of(Ref expression) {
  return OrUnknown(Settle([&] { return evaluator_.Of(expression); }));
}

Value Values::TypeOf(NodeId expression) {
  if (expression == kNoNode) return {sort::kLost};
  if (!analysis_.types) analysis_.types.emplace(analysis_.project, Evaluator::Depth::kTypes);
  Evaluator& types = *analysis_.types;
  return OrUnknown(types.solver().Settle([&] { return types.Of({&module_, expression}); }));
}

Value Values::Glance(NodeId expression) {
  if (expression == kNoNode) return {sort::kLost};
  if (!analysis_.glances) analysis_.glances.emplace(analysis_.project, Evaluator::Depth::kGlance);
  Evaluator& glances = *analysis_.glances;
  return OrUnknown(glances.solver().Settle([&] { return glances.Of({&module_, expression}); }));
}

Value Values::OfReceiver(NodeId expression) {
  constexpr Sorts kOpen = sort::kUnknown | sort::kTorchOther;
  Value value = Of(expression);
  if (!value.MayBe(kOpen)) return value;
  const Value demanded =
      Settle([&] { return evaluate::DemandAt(evaluator_, {&module_, expression}); });
  return demanded.is_tensor() ? value.Without(kOpen).Join(demanded) : value;
}

NodeId Values::OriginOf(NodeId expression) {
  const Value value = Of(expression);
  return value.has_one_origin && value.origin.module == &module_ ? value.origin.node : expression;
}

std::string_view Values::LibraryCallee(NodeId call) {
  const Tree& tree = module_.tree();
  return tree.Is(call, Kind::kCall) ? Of(tree.First(call)).library_name(/*takes_operators=*/true)
                                    : "";
}

Ref Values::PatchOf(std::string_view dotted) {
  return Settle([&] { return evaluate::PatchOf(evaluator_, module_, dotted).origin; });
}

Uses Values::UsesOf(Ref ref, Sharing sharing) {
  return *Settle([&] { return &evaluator_.UsesOf(ref, sharing); });
}

Step Values::StepFrom(const Holder& holder) {
  return Settle([&] { return Follower(evaluator_, Sharing::kObject).StepFrom(holder); });
}

const Values::Sources& Values::SourcesIn(Ref function, Sharing sharing) {
  const auto [entry, is_new] = sources_.try_emplace({function, sharing});
  const Tree& tree = function.tree();
  for (const NodeId id : is_new ? OwnNodes(tree, function.node) : std::vector<NodeId>()) {
    if ((!tree.Is(id, Kind::kName) && !tree.Is(id, Kind::kAttribute)) ||
        tree[id].variant != Variant::kPlain)
      continue;
    for (const Use& use : UsesOf(function.At(id), sharing)) {
      if (use.how == Use::How::kRead) entry->second.emplace(use.ref, id);
      if (use.file == kTooMuch) entry->second.emplace(Ref(), id);
    }
  }
  return entry->second;
}

std::vector<NodeId> Values::SourcesOf(Ref read, Ref function, Sharing sharing) {
  const Tree& tree = function.tree();
  std::vector<NodeId> sources;
  for (const Ref reached : {read, Ref()}) {
    const auto [first, last] = SourcesIn(function, sharing).equal_range(reached);
    for (const auto& [key, id] : std::ranges::subrange(first, last)) {
      const Ref source = function.At(id);
      // An attribute of a tensor, such as `T`, only hands on what its owner has.
      if (source != read &&
          Of(source).MayBe(sort::kTyped | sort::kSequence | sort::kDict | sort::kUnknown) &&
          !(tree.Is(id, Kind::kAttribute) && Of(source.At(tree.First(id))).Hopeful().is_tensor()))
        sources.push_back(id);
    }
  }
  return sources;
}

Uses Values::OutsideReads(std::string_view name) {
  return Settle([&] { return evaluate::OutsideReads(evaluator_, module_, name); });
}

// A layer can be reached in ways that are not followed, so any owner that is lost counts.
Uses Values::AttributeUses(NodeId constructor, std::string_view name) {
  Uses uses;
  const auto is_it = [&](const Object& each) { return each.ref == Ref{&module_, constructor}; };
  for (const Mention mention : {Mention::kRead, Mention::kStore}) {
    const Project::Search& search = analysis_.project.Find(module_, mention, name);
    if (!search.unread.empty())
      uses.push_back({Use::How::kUnread, {&module_, constructor}, search.unread});
    for (Module* module : search.modules) {
      const Tree& tree = module->tree();
      std::vector<NodeId> places;
      std::ranges::transform(module->reflections(), std::back_inserter(places), &Reflection::node);
      std::ranges::copy(module->names().Occurrences(name), std::back_inserter(places));
      for (const NodeId id : places) {
        const std::optional<Reflection> reflection = ReflectionAt(tree, id);
        if (reflection ? reflection->name != name : !tree.Is(id, Kind::kAttribute)) continue;
        const Value owner = reflection && reflection->has_any_owner
                                ? Value{sort::kLost}
                                : Of({module, reflection ? reflection->owner : tree.First(id)});
        if (owner.MayBe(sort::kAnyOwn) || std::ranges::any_of(owner.objects, is_it))
          uses.push_back({Use::How::kAttribute, {module, id}});
      }
    }
  }
  return uses;
}

bool Values::IsAttributeTaken(NodeId class_definition, std::string_view name) {
  const Uses family = Settle([&] {
    return evaluator_.AskUses(Evaluator::About::kFamily, {&module_, class_definition},
                              static_cast<uint32_t>(Object::Role::kSelf));
  });
  return std::ranges::any_of(family,
                             [&](const Use& relative) {
                               return !relative.ref.module->names().Occurrences(name).empty();
                             }) ||
         analysis_.project.IsMentioned(module_, Mention::kStore, name);
}

Effects Values::EffectsOf(Ref code) {
  return Settle([&] { return evaluate::EffectsOf(evaluator_, code); });
}

std::vector<Ref> Values::FunctionsOf(const Object& callee) {
  std::vector<Ref> functions;
  if (callee.role == Object::Role::kClass) return functions;
  for (const Object& each : Settle([&] { return evaluate::FunctionsOf(evaluator_, callee); }))
    functions.push_back(each.ref);
  return functions;
}

std::vector<Ref> Values::FunctionsAt(Ref code) {
  const Tree& tree = code.tree();
  if (tree.Is(code.node, Kind::kAttribute))
    return Settle([&] { return evaluate::PropertiesAt(evaluator_, code); });
  std::vector<Ref> functions;
  for (Value callee = tree.Is(code.node, Kind::kCall) ? Of(code.At(tree.First(code.node)))
                                                      : Value();
       callee.sorts != 0; callee = callee.Only(sort::kLayers).Item()) {
    for (const Object& each : callee.objects) {
      std::ranges::copy(FunctionsOf(each), std::back_inserter(functions));
      if (each.is_layer())
        std::ranges::copy(Settle([&] { return evaluate::HooksOn(evaluator_, each); }).functions,
                          std::back_inserter(functions));
    }
  }
  return functions;
}

std::set<Ref> Values::FunctionsRunBy(Ref code) {
  if (const auto known = functions_run_.find(code); known != functions_run_.end())
    return known->second;
  std::set<Ref> functions;
  for (std::vector<Ref> pending{code}; !pending.empty();) {
    const Ref top = pending.back();
    pending.pop_back();
    for (const NodeId id : top.tree().Subtree(top.node)) {
      for (const Ref function : FunctionsAt(top.At(id))) {
        if (functions.insert(function).second)
          pending.push_back(function.At(function.tree().Last(function.node)));
      }
    }
  }
  return functions_run_[code] = std::move(functions);
}

Uses Values::CallsOf(Ref function) {
  return *Settle([&] { return &evaluator_.AskUses(Evaluator::About::kCalls, function); });
}

bool Values::RunsInNetwork(Ref ref) {
  const auto scope_of = [](Ref each) { return each.At(each.module->names().FrameOf(each.node)); };
  std::vector<Ref> pending{scope_of(ref)};
  std::set<Ref> seen;
  while (!pending.empty()) {
    const Ref scope = pending.back();
    pending.pop_back();
    if (!IsFunction(scope.tree()[scope.node].kind) || !seen.insert(scope).second) continue;
    const auto known = runs_in_network_.find(scope);
    if (known != runs_in_network_.end() ? known->second : IsCompiled(scope))
      return runs_in_network_[scope_of(ref)] = true;
    if (known != runs_in_network_.end()) continue;
    // A nested function is compiled with the one around it.
    for (const Use& call : CallsOf(scope)) {
      if (!call.is_open()) pending.push_back(scope_of(call.ref));
    }
    pending.push_back(scope_of(scope));
  }
  for (const Ref scope : seen) runs_in_network_[scope] = false;
  return false;
}

bool Values::IsCompiled(Ref function) {
  return Settle([&] { return evaluate::EntryPointOf(evaluator_, function); }) ==
         Framework::kMindSpore;
}

bool Values::IsCell(Ref class_definition) {
  return Settle([&] { return evaluate::FrameworkOf(evaluator_, class_definition); }) ==
         Framework::kMindSpore;
}

}  // namespace irtool
