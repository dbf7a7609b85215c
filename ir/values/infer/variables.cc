#include "ir/values/infer/variables.h"

#include <algorithm>

#include "ir/flow/signature.h"
#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/support/words.h"
#include "ir/values/infer/annotations.h"
#include "ir/values/infer/imports.h"
#include "ir/values/infer/parameters.h"
#include "ir/values/semantics.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

// A target's position in a tuple of targets; from the end if it follows a starred one.
int PositionOf(const Tree& tree, NodeId target) {
  int position = 0;
  for (NodeId other = tree.Previous(target); other != kNoNode; other = tree.Previous(other)) {
    if (tree.Is(other, Kind::kStarred)) {
      return -1 - static_cast<int>(tree.SiblingsAfter(target).ToVector().size());
    }
    ++position;
  }
  return position;
}

bool HasRank(const Value& value) {
  return (value.MayBe(kTyped & ~kDtype) && value.type != TensorType()) ||
         std::ranges::any_of(value.items, HasRank);
}

void ForgetTypes(Value& value) {
  if (!value.Is(kDtype)) value.type = {};
  std::ranges::for_each(value.items, ForgetTypes);
}

// `def register(cls): ...; return cls`
bool ReturnsItsArgument(Ref function) {
  const Tree& tree = function.tree();
  const Signature signature =
      Signature::Of(tree, function.node, SelfParameter(tree, function.node) != kNoNode);
  if (signature.parameters.empty() || !tree.Is(tree.Last(tree.Last(function.node)), Kind::kReturn))
    return false;
  Names& names = function.module->names();
  const Variable* parameter = names.VariableOf(signature.parameters[0].node);
  return parameter->bindings.size() == 1 &&
         std::ranges::all_of(OwnNodes(tree, function.node), [&](NodeId id) {
           return !tree.Is(id, Kind::kReturn) || (tree.Is(tree.First(id), Kind::kName) &&
                                                  names.VariableOf(tree.First(id)) == parameter);
         });
}

Value Narrow(Evaluator& evaluator, const Value& value, Ref test, bool passed) {
  const Tree& tree = test.tree();
  if (tree[test.node].variant == Variant::kIsNot) passed = !passed;
  const Value& type = evaluator.Ask(About::kType, test.At(tree.Last(test.node)));
  // Subclasses: a Parameter is a Tensor, and a bool is an int.
  const Sorts matching =
      type.sorts | (type.MayBe(kTensor) ? kParameter : 0) | (type.MayBe(kInt) ? kBool : 0);
  if (!passed) {
    // The other sorts cover more than one class, so failing one test excludes none of them.
    constexpr Sorts kExact = kAnyTensor | kNumber | kNone | kStr | kTuple;
    Value rest = value.Without(matching & kExact);
    // What was only taken for a Tensor is something else here.
    if (rest.MayBe(kGuessed) && type.MayBe(kAnyTensor))
      rest.sorts = (rest.sorts & ~kGuessed) | kLost;
    return rest;
  }
  if (type.MayBe(kUnknown | kObject | kCell | kTorchOther)) return value;
  Value rest = value.Only(matching);
  // These sorts are broad: a "Tensor" from the library may be a tuple, and an "array" a float.
  const Sorts broad =
      kUnknown | kObject | kArray | kTorchOther | (type.MayBe(kSequence) ? kTensor | kList : 0);
  return value.MayBe(broad) ? rest.Join(type) : rest;
}

// Only what has a name can change after it is made.
bool MayBeReshaped(Evaluator& evaluator, Ref target) {
  static const std::vector<std::string_view> methods = operators::MethodsWith(Trait::kReshapes);
  const auto is_mentioned = [&](Mention mention, std::string_view name) {
    const Project::Search& search = evaluator.FindDoubts(*target.module, mention, name);
    return !search.unread.empty() || std::ranges::any_of(search.modules, [&](Module* module) {
      return !module->names().Occurrences(name == kOutput ? "out" : name).empty();
    });
  };
  const auto is_called = [&](std::string_view name) { return is_mentioned(Mention::kRead, name); };
  const auto is_stored = [&](std::string_view name) { return is_mentioned(Mention::kStore, name); };
  constexpr std::string_view kAttributes[] = {"data", "shape", "dtype", kOutput};
  if (std::ranges::none_of(methods, is_called) && std::ranges::none_of(kAttributes, is_stored))
    return false;
  return std::ranges::any_of(evaluator.UsesOf(target, Sharing::kTensor), [&](const Use& use) {
    const Tree& tree = use.ref.tree();
    const std::string_view name = tree.Name(use.ref.node);
    if (use.how == Use::How::kWritten) return KeywordOf(tree, use.ref.node, "out") != kNoNode;
    if (use.how != Use::How::kAttribute) return use.how >= Use::How::kEscape;
    return tree[use.ref.node].variant == Variant::kStore ? std::ranges::count(kAttributes, name) > 0
                                                         : std::ranges::count(methods, name) > 0;
  });
}

// What the name of a function holds. The outermost decorator that changes it decides.
Value Decorated(Evaluator& evaluator, Ref definition) {
  const Tree& tree = definition.tree();
  for (const NodeId child : tree.Children(definition.node)) {
    if (tree[child].field != Field::kDecorator) break;
    const Value& decorator = evaluator.Of(definition.At(child));
    if (decorator.IsName("builtins.property") || decorator.IsName("functools.cached_property")) {
      const bool is_plain = tree[tree.Next(child)].field != Field::kDecorator;
      return is_plain ? evaluator.Ask(About::kResult, definition) : Value{kLost};
    }
    if (KeepsFunction(evaluator, definition.At(child))) continue;
    Value result{decorator.MayBe(~kObject) ? kLost : 0};
    for (const Object& each : decorator.objects)
      result.Join(each.role == Object::Role::kFunction ? evaluator.Ask(About::kResult, each.ref)
                                                       : Value{kLost});
    return result;
  }
  return Value::Of({Object::Role::kFunction, {}, definition});
}

Value Assigned(Evaluator& evaluator, Ref target) {
  const Tree& tree = target.tree();
  const Node& node = tree[target.node];
  if (node.kind == Kind::kParameter) return Parameter(evaluator, target);
  if (node.kind == Kind::kFunctionDef) return Decorated(evaluator, target);
  if (node.kind == Kind::kClassDef) return Value::Of({Object::Role::kClass, {}, target});
  if (node.variant == Variant::kDel) return {};

  const Ref parent = target.At(node.parent);
  const Ref value = target.At(tree.Last(node.parent));
  switch (tree[node.parent].kind) {
    case Kind::kAssign:
    case Kind::kNamedExpr:
      return evaluator.Of(value);
    case Kind::kAnnAssign:
      return Declared(evaluator,
                      tree[value.node].field == Field::kValue ? evaluator.Of(value) : Value{kLost},
                      target.At(node.next));
    case Kind::kAugAssign: {
      // A list or a tensor may stay the same object.
      const Value& old = evaluator.Of(target);
      Value result = Combine(old, tree[node.parent].variant, evaluator.Of(value));
      if (result.MayBe(kTyped) && old.MayBe(kTyped)) {
        result.type.dtypes |= old.type.dtypes;
        result.type.is_state = old.type.is_state;
      }
      result.origin = old.MayBe(kList | kDict) ? old.origin : parent;
      result.has_one_origin = old.has_one_origin || !old.MayBe(kList | kDict);
      return result.Join(old.Only(kList | kDict));
    }
    case Kind::kFor:
    case Kind::kComprehension:
      return evaluator.Of(target.At(node.next)).Element();
    case Kind::kGroup:
      return evaluator.Ask(About::kTarget, parent);
    case Kind::kTuple:
    case Kind::kList:
      return evaluator.Ask(About::kTarget, parent).Element(PositionOf(tree, target.node));
    case Kind::kStarred:
      return Value::Container(kList,
                              evaluator.Ask(About::kTarget, target.At(tree.Parent(node.parent)))
                                  .Element()
                                  .Join(evaluator.Ask(About::kAdded, target)));
    case Kind::kAlias:
      return Imported(evaluator, parent);
    default:
      return {kLost};
  }
}

}  // namespace

Value Read(Evaluator& evaluator, Ref name) {
  Module& module = *name.module;
  const Variable* variable = module.names().VariableOf(name.node);
  const std::string_view text = module.tree().Name(name.node);
  if (variable == nullptr) return GlobalOrBuiltin(evaluator, module, text);

  const NodeId frame = module.names().FrameOf(name.node);
  const bool is_global = variable->scope == module.tree().root();
  const bool is_local = module.names().FrameOfScope(variable->scope) == frame;
  // `from m import *` binds names that the flow graph does not see.
  if (is_global && (!is_local || !module.names().Occurrences("*").empty())) {
    return GlobalOrBuiltin(evaluator, module, text);
  }
  // A generator that is kept for later reads the variable whenever it is consumed.
  const NodeId scope = module.names().ScopeOf(name.node);
  const bool is_deferred = module.tree().Is(scope, Kind::kGeneratorExp) &&
                           variable->scope != scope && CallTaking(module.tree(), scope) == kNoNode;
  // What only an import binds needs no flow graph.
  const bool is_import =
      is_global && variable->bindings.size() == 1 &&
      module.tree().Is(module.tree().Parent(variable->bindings[0]), Kind::kAlias);
  const std::optional<DefinitionId> reaching =
      is_local && !variable->rebound_elsewhere && !is_deferred && !is_import
          ? module.FlowOf(frame).Reaching(name.node)
          : std::nullopt;
  const Value& value =
      reaching ? evaluator.Ask(About::kDefinition, name.At(frame), static_cast<uint32_t>(*reaching))
               : evaluator.Ask(About::kVariable, name.At(variable->bindings.front()));
  return is_global ? Value(value).Join(evaluator.Ask(About::kPatch, {&module}, 0, text)) : value;
}

Value DefinedBy(Evaluator& evaluator, Ref frame, DefinitionId id) {
  Flow& flow = frame.module->FlowOf(frame.node);
  const Definition definition = flow[id];
  if (definition.type == Definition::Type::kUnbound) {
    // Reading it raises, but a class body falls back on the names around it.
    return {frame.tree().Is(frame.node, Kind::kClassDef) ? kLost : 0};
  }
  if (definition.type == Definition::Type::kBinding)
    return evaluator.Ask(About::kTarget, frame.At(definition.node));

  Value value;
  for (const DefinitionId input : flow.Inputs(id)) {
    value.Join(evaluator.Ask(About::kDefinition, frame, static_cast<uint32_t>(input)));
  }
  if (definition.type == Definition::Type::kMerge) return value;
  return Narrow(evaluator, value, frame.At(definition.node),
                definition.type == Definition::Type::kPassed);
}

Value Target(Evaluator& evaluator, Ref target) {
  Value value = Assigned(evaluator, target);
  const Tree& tree = target.tree();
  if (value.MayBe(kUnknown | kTorchOther) &&
      (tree.Is(target.node, Kind::kName) || tree.Is(target.node, Kind::kParameter))) {
    const Value& demanded = evaluator.Ask(About::kDemand, target);
    if (!demanded.MayBe(kUnknown)) value = value.Without(kUnknown | kTorchOther).Join(demanded);
  }
  if (evaluator.finds_types() && HasRank(value) && MayBeReshaped(evaluator, target))
    ForgetTypes(value);
  return value;
}

bool KeepsFunction(Evaluator& evaluator, Ref decorator) {
  const Tree& tree = decorator.tree();
  const Value& maker = evaluator.Of(decorator.At(
      tree.Is(decorator.node, Kind::kCall) ? tree.First(decorator.node) : decorator.node));
  const std::string_view name = maker.library_name();
  if (!name.empty()) {
    return library::IsJit(name) ||
           ((library::IsKnownPackage(library::Package(name)) ||
             Words{"builtins functools"}.Contains(library::Package(name))) &&
            Words{"staticmethod classmethod wraps lru_cache cache abstractmethod no_grad "
                  "enable_grad inference_mode "
                  "lazy_inline cell_attr_register"}
                .Contains(library::LastPart(name)));
  }
  const Value& applied = evaluator.Of(decorator);
  return !applied.MayBe(~kObject) && std::ranges::all_of(applied.objects, [](const Object& each) {
    return each.role == Object::Role::kFunction && ReturnsItsArgument(each.ref);
  });
}

}  // namespace irtool::evaluate
