// From a target to the reads of it. follower_steps.cc goes on from there.
#include "ir/values/follow/follower.h"

#include <algorithm>

#include "ir/flow/signature.h"
#include "ir/flow/syntax.h"
#include "ir/values/classes.h"
#include "ir/values/follow/accesses.h"
#include "ir/values/follow/callers.h"
#include "ir/values/follow/module_accesses.h"
#include "ir/values/infer/variables.h"

namespace irtool {

using Role = Object::Role;

void Follower::Start(Ref ref) {
  const Node& node = ref.tree()[ref.node];
  if (node.kind == Kind::kFunctionDef || node.kind == Kind::kClassDef) return VisitDefinition(ref);
  IsBinding(node) || node.variant == Variant::kStore ? Store(ref, 0) : Go(ref, 0);
}

Uses Follower::Run() {
  // Once the value has escaped, little more is to be learned.
  constexpr size_t kMostPlaces = 1000;
  const auto has_escaped = [&] { return std::ranges::any_of(uses_, &Use::is_open); };
  for (size_t count = 1; !pending_.empty(); ++count) {
    if (count % kMostPlaces == 0 && has_escaped()) {
      uses_.push_back({How::kUnread, pending_.back().ref, kTooMuch});
      break;
    }
    const Holder place = pending_.back();
    pending_.pop_back();
    place.is_target ? VisitTarget(place) : VisitExpression(place);
  }
  return std::move(uses_);
}

Step Follower::StepFrom(const Holder& place) {
  place.is_target ? VisitTarget(place) : VisitExpression(place);
  return {std::move(pending_), std::move(uses_)};
}

void Follower::Go(Ref expression, int depth, std::optional<int> position) {
  Add({expression, depth, position});
}

void Follower::Store(Ref target, int depth, std::optional<int> position) {
  Add({target, depth, position, true});
}

void Follower::Add(const Holder& place) {
  if (place.depth > kDeepest) return Note(How::kEscape, place.ref);
  if (place.depth >= 0 && place.ref.node != kNoNode && seen_.insert(place).second)
    pending_.push_back(place);
}

void Follower::GoToAll(const Uses& accesses, const Holder& place) {
  for (const Use& access : accesses) {
    if (access.is_open()) {
      uses_.push_back({access.how, place.ref, access.file});
    } else if (access.ref.tree().Is(access.ref.node, Kind::kAlias)) {
      Store(access.ref.At(access.ref.tree().First(access.ref.node)), place.depth, place.position);
    } else if (access.how == How::kByText) {
      const std::optional<Reflection> reflection = ReflectionAt(access.ref.tree(), access.ref.node);
      const std::string_view name = access.ref.tree().Name(access.ref.node);
      const bool is_itself = name == "getattr" || name == "eval";
      Note(How::kRead, access.ref.At(reflection->result));
      const bool is_aimless =
          reflection->has_any_owner || name == "getmembers" ||
          (!reflection->name &&
           (reflection->owner == kNoNode
                ? name != "globals" && name != "locals"
                : evaluator_.Of(access.ref.At(reflection->owner)).MayBe(sort::kAnyOwn)));
      is_aimless ? Note(How::kEscape, access.ref)
                 : Go(access.ref.At(reflection->result), place.depth + (is_itself ? 0 : 1));
    } else {
      Go(access.ref, place.depth, place.position);
    }
  }
}

// Every name for a container leads from where it is made.
void Follower::GoInto(Ref container, const Holder& place, int depth) {
  const Value& value = evaluator_.Of(container);
  if (!value.MayBe(~(sort::kTyped | sort::kNone))) return Note(How::kOperand, place.ref);
  const bool is_followed =
      value.has_one_origin && value.MayBe(sort::kContainer) &&
      value.Is(sort::kContainer | (value.MayBe(sort::kLayers) ? sort::kObject : 0));
  if (!is_followed) Note(How::kEscape, place.ref);
  if (value.origin.module != nullptr && value.MayBe(sort::kContainer)) Go(value.origin, depth + 1);
  Go(container, depth + 1);
}

void Follower::GoToCalls(Ref function, const Holder& place, int depth) {
  const Tree& tree = function.tree();
  const std::optional<int> position = depth == place.depth ? place.position : std::nullopt;
  const NodeId owner = ClassOf(tree, function.node);
  if (owner != kNoNode && (HasDecorator(tree, function.node, "property") ||
                           HasDecorator(tree, function.node, "cached_property")))
    return GoToAll(evaluate::Accesses(evaluator_, function.At(owner), Role::kSelf, Mention::kRead,
                                      tree.Name(function.node)),
                   {place.ref, depth, position});
  const Uses& calls = evaluator_.AskUses(Evaluator::About::kCalls, function);
  if (calls.empty() && evaluator_.solver().HasSettled()) Note(How::kEscape, place.ref);
  for (const Use& call : calls) {
    const Tree& home = call.ref.tree();
    if (call.is_open()) {
      uses_.push_back({call.how, place.ref, call.file});
    } else if (home[call.ref.node].field != Field::kDecorator) {
      Go(call.ref, depth, position);
      // The next layer gets it.
      if (call.how == How::kCalledInTurn) Note(How::kHandedOver, place.ref);
    } else if (!evaluate::KeepsFunction(evaluator_, call.ref)) {
      if (home[home.Previous(call.ref.node)].field == Field::kDecorator)
        Note(How::kEscape, place.ref);
      Store(call.ref.At(home.Parent(call.ref.node)), depth, position);
    }
  }
}

// Its decorators get it first.
void Follower::VisitDefinition(Ref definition) {
  const Tree& tree = definition.tree();
  for (const NodeId child : tree.Children(definition.node)) {
    if (tree[child].field != Field::kDecorator) break;
    const Ref decorator = definition.At(child);
    const Value& maker =
        evaluator_.Of(tree.Is(child, Kind::kCall) ? definition.At(tree.First(child)) : decorator);
    if (!maker.library_name().empty() &&
        (evaluate::KeepsFunction(evaluator_, decorator) || maker.IsName("builtins.property") ||
         maker.IsName("dataclasses.dataclass")))
      continue;
    const Value& applied = evaluator_.Of(decorator);
    if (applied.MayBe(~sort::kObject)) Note(How::kEscape, decorator);
    for (const Object& each : applied.objects) {
      const Signature signature = each.role == Role::kFunction
                                      ? Signature::Of(each.ref.tree(), each.ref.node, each.is_bound)
                                      : Signature();
      if (signature.parameters.empty()) {
        Note(How::kEscape, decorator);
      } else {
        Store(each.ref.At(signature.parameters[0].node),
              signature.parameters[0].kind == Variant::kStar ? 1 : 0);
      }
    }
  }
  if (tree.Is(definition.node, Kind::kClassDef)) VisitBases(definition);
  Store(definition, 0);
}

// A base can learn of its subclasses.
void Follower::VisitBases(Ref class_definition) {
  const evaluate::Lineage lineage = evaluate::LineageOf(evaluator_, class_definition);
  for (const Ref base : lineage.classes) {
    const Tree& tree = base.tree();
    for (const NodeId child : tree.Children(base.node)) {
      if (tree.Is(child, Kind::kKeyword) && tree.Name(child) == "metaclass" &&
          !evaluator_.Of(base.At(child)).library_name().starts_with("abc."))
        Note(How::kEscape, class_definition);
    }
    if (const Variable* hook = base.module->names().Own("__init_subclass__", base.node);
        hook != nullptr && base != class_definition)
      Store(base.At(SelfParameter(tree, hook->bindings[0])), 0);
  }
  const Project::Search& search =
      evaluator_.Find(*class_definition.module, Mention::kRead, "__subclasses__");
  if (!search.unread.empty()) uses_.push_back({How::kUnread, class_definition, search.unread});
  for (Module* module : search.modules) {
    for (const NodeId call : module->CallsNamed("__subclasses__")) Go({module, call}, 1);
  }
}

void Follower::VisitTarget(const Holder& place) {
  const Tree& tree = place.ref.tree();
  const NodeId id = place.ref.node;
  switch (tree[id].kind) {
    case Kind::kGroup:
      return Store(place.ref.At(tree.First(id)), place.depth, place.position);
    case Kind::kTuple:
    case Kind::kList: {
      // The parts of a tensor are views of it, and a library's "tensor" may be a tuple.
      const int depth = place.depth > 0 || sharing_ < Sharing::kTensor ? place.depth - 1 : 0;
      if (depth < 0) Note(How::kOperand, place.ref);
      const bool is_counted = place.depth > 0 && place.position && !HasStarred(tree, id);
      for (int position = 0; const NodeId item : tree.Children(id)) {
        if (tree.Is(item, Kind::kStarred)) {
          Store(place.ref.At(tree.First(item)), depth < 0 ? depth : depth + 1);
        } else if (!is_counted || position == *place.position) {
          Store(place.ref.At(item), depth);
        }
        ++position;
      }
      return;
    }
    case Kind::kSubscript:
      return GoInto(
          place.ref.At(tree.First(id)), place,
          place.depth - (tree.Is(tree.Last(id), Kind::kSlice) && place.depth > 0 ? 1 : 0));
    case Kind::kAttribute:
      Note(How::kHeld, place.ref);
      return VisitStore(place.ref.At(tree.First(id)), tree.Name(id), place);
    default:
      Note(How::kHeld, place.ref);
      VisitVariable(place);
  }
}

void Follower::VisitVariable(const Holder& place) {
  Module& module = *place.ref.module;
  const Tree& tree = module.tree();
  const Variable* variable = module.names().VariableOf(place.ref.node);
  if (variable == nullptr) return Note(How::kEscape, place.ref);
  const bool is_only = variable->bindings.size() == 1 || variable->rebound_elsewhere;
  for (const NodeId read : is_only ? variable->reads : module.ReadsOf(place.ref.node))
    Go(place.ref.At(read), place.depth, place.position);

  const std::string_view name = tree.Name(place.ref.node);
  if (tree.Is(variable->scope, Kind::kClassDef)) {
    const Ref owner = place.ref.At(variable->scope);
    GoToAll(evaluate::Accesses(evaluator_, owner, Role::kSelf, Mention::kRead, name), place);
    // Only what is defined or decorated there is known to be a function.
    if (place.depth == 0 && sharing_ == Sharing::kObject &&
        (tree.Is(place.ref.node, Kind::kFunctionDef) || name.starts_with("__") ||
         name == "construct" || name == "forward"))
      std::ranges::copy(evaluate::ImplicitCalls(evaluator_, owner, name),
                        std::back_inserter(uses_));
  } else if (variable->scope == tree.root()) {
    GoToAll(evaluate::OutsideReads(evaluator_, module, name), place);
  } else {
    for (const Reflection& reflection : module.reflections()) {
      if (reflection.owner == kNoNode && tree.Name(reflection.node) != "globals" &&
          module.names().FrameOf(reflection.node) == variable->scope)
        GoToAll({{How::kByText, place.ref.At(reflection.node)}}, place);
    }
  }
}

void Follower::VisitStore(Ref owner, std::string_view name, const Holder& place) {
  const Value& value = evaluator_.Of(owner);
  if (value.MayBe(~(sort::kObject | sort::kNone))) Note(How::kEscape, place.ref);
  for (const Object& each : value.objects) {
    Module* module =
        each.role == Role::kModule ? evaluator_.project().Load(std::string(each.name)) : nullptr;
    const Variable* global =
        module != nullptr ? module->names().Own(name, module->tree().root()) : nullptr;
    if (each.role >= Role::kClass) {
      GoToAll(evaluate::Accesses(evaluator_, each.ref,
                                 each.role == Role::kClass ? Role::kSelf : each.role,
                                 Mention::kRead, name),
              place);
      if (sharing_ == Sharing::kLayer &&
          evaluate::FrameworkOf(evaluator_, each.ref) != Framework::kNone)
        VisitChildren(each, place.depth);
      // It may take the place of a method that is called without its name.
      if (name == "construct" || name == "forward" || name.starts_with("__"))
        Note(How::kEscape, place.ref);
    } else if (global != nullptr) {
      for (const NodeId binding : global->bindings)
        Store({module, binding}, place.depth, place.position);
    } else {
      Note(How::kEscape, place.ref);
    }
  }
}

void Follower::VisitChildren(const Object& parent, int depth) {
  static const std::vector<std::string_view> names = operators::MembersGiving(Gives::kChildren);
  for (const std::string_view name : names) {
    // One child, pairs of names and children, or children.
    const int wrapping = name.starts_with("get_")
                             ? 0
                             : (name.find("name") != name.npos && name != "name_cells" ? 2 : 1);
    for (const Use& access :
         evaluate::Accesses(evaluator_, parent.ref, parent.role, Mention::kRead, name)) {
      const Tree& tree = access.ref.tree();
      if (access.is_open() || !tree.Is(access.ref.node, Kind::kAttribute) ||
          tree.Name(access.ref.node) != name)
        continue;
      const NodeId call = Postfix(tree, access.ref.node, Kind::kCall);
      Go(call != kNoNode ? access.ref.At(call) : access.ref, depth + wrapping);
    }
  }
}

}  // namespace irtool
