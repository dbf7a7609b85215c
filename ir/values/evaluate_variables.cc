// What names hold: reads, assignments, type tests, and lists that grow.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "ir/values/evaluator.h"
#include "ir/values/library.h"

namespace irtool {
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

bool IsLibraryCode(const Value& callee) {
  return callee.Is(kObject) && std::ranges::all_of(callee.objects, [](const Object& object) {
           const std::string_view package = library::Package(object.name);
           return (object.role == Object::Role::kLibraryName ||
                   object.role == Object::Role::kOperator) &&
                  (package == "builtins" || library::IsKnownPackage(package));
         });
}

}  // namespace

Value Evaluator::Read(Ref name) {
  Module& module = *name.module;
  const Variable* variable = module.names().VariableOf(name.node);
  const std::string_view text = module.tree().Name(name.node);
  if (variable == nullptr) return GlobalOrBuiltin(module, text);

  const NodeId frame = module.names().FrameOf(name.node);
  const bool is_global = variable->scope == module.tree().root();
  const bool is_local = module.names().FrameOfScope(variable->scope) == frame;
  // `from m import *` binds names that the flow graph does not see.
  if (is_global && (!is_local || !module.names().Occurrences("*").empty())) {
    return GlobalOrBuiltin(module, text);
  }
  // A generator that is kept for later reads the variable whenever it is consumed.
  const NodeId scope = module.names().ScopeOf(name.node);
  const bool is_deferred = module.tree().Is(scope, Kind::kGeneratorExp) &&
                           variable->scope != scope && CallTaking(module.tree(), scope) == kNoNode;
  // What only an import binds needs no flow graph.
  const bool is_import =
      is_global && variable->bindings.size() == 1 &&
      module.tree().Is(module.tree().Parent(variable->bindings[0]), Kind::kAlias);
  if (is_local && !variable->rebound_elsewhere && !is_deferred && !is_import) {
    if (const std::optional<DefinitionId> reaching = module.FlowOf(frame).Reaching(name.node)) {
      return Ask(About::kDefinition, name.At(frame), static_cast<uint32_t>(*reaching));
    }
  }
  return Ask(About::kVariable, name.At(variable->bindings.front()));
}

Value Evaluator::DefinedBy(Ref frame, DefinitionId id) {
  Flow& flow = frame.module->FlowOf(frame.node);
  const Definition definition = flow[id];
  if (definition.type == Definition::Type::kUnbound) {
    // Reading it raises, but a class body falls back on the names around it.
    return {frame.tree().Is(frame.node, Kind::kClassDef) ? kUnknown : 0};
  }
  if (definition.type == Definition::Type::kBinding)
    return Ask(About::kTarget, frame.At(definition.node));

  Value value;
  for (const DefinitionId input : flow.Inputs(id)) {
    value.Join(Ask(About::kDefinition, frame, static_cast<uint32_t>(input)));
  }
  if (definition.type == Definition::Type::kMerge) return value;
  return Narrow(value, frame.At(definition.node), definition.type == Definition::Type::kPassed);
}

Value Evaluator::Narrow(const Value& value, Ref test, bool passed) {
  const Tree& tree = test.tree();
  if (tree[test.node].variant == Variant::kIsNot) passed = !passed;
  const Value& type = Ask(About::kType, test.At(tree.Last(test.node)));
  // Subclasses: a Parameter is a Tensor, and a bool is an int.
  const Sorts matching =
      type.sorts | (type.MayBe(kTensor) ? kParameter : 0) | (type.MayBe(kInt) ? kBool : 0);
  if (!passed) {
    // The other sorts cover more than one class, so failing one test excludes none of them.
    constexpr Sorts kExact = kAnyTensor | kNumber | kNone | kStr | kTuple;
    Value rest = value.Without(matching & kExact);
    // What was only taken for a Tensor is something else here.
    return value.likely() && type.MayBe(kAnyTensor) ? rest.Join({kUnknown}) : rest;
  }
  if (type.MayBe(kUnknown | kObject | kCell)) return value;
  // These sorts are broad: a "Tensor" from the library may be a tuple, and an "array" a float.
  const Sorts broad =
      kUnknown | kObject | kArray | kTorch | kList | (type.MayBe(kSequence) ? kTensor : 0);
  if (value.MayBe(broad) || value.likely()) return type;
  return value.Without(~matching);
}

Value Evaluator::Target(Ref target) {
  const Tree& tree = target.tree();
  Value value = Assigned(target);
  Names& names = target.module->names();
  const bool is_named = tree.Is(target.node, Kind::kName) || tree.Is(target.node, Kind::kParameter);
  const Variable* variable = is_named ? names.VariableOf(target.node) : nullptr;
  // What was taken for a Tensor may be a list of them.
  if (variable != nullptr && value.likely() && value.MayBe(kTensor)) {
    value.Join(Ask(About::kStoredArrays, target.At(variable->bindings.front())));
  }
  if (!value.MayBe(kList | kCells)) return value;
  // `a = b = []` shares the list.
  const NodeId statement = tree.Parent(target.node);
  if (tree.Is(statement, Kind::kAssign) &&
      tree.Next(tree.First(statement)) != tree.Last(statement)) {
    return value.Join(Value::Container(value.sorts & (kList | kCells), {kUnknown}));
  }
  if (tree.Is(target.node, Kind::kAttribute)) {
    std::vector<NodeId> reads;
    for (const NodeId id : names.Occurrences(tree.Name(target.node))) {
      if (tree.Is(id, Kind::kAttribute) && tree[id].variant == Variant::kPlain) reads.push_back(id);
    }
    return WithAddedItems(std::move(value), *target.module, reads);
  }
  return variable == nullptr ? value
                             : WithAddedItems(std::move(value), *target.module, variable->reads);
}

Value Evaluator::Assigned(Ref target) {
  const Tree& tree = target.tree();
  const Node& node = tree[target.node];
  if (node.kind == Kind::kParameter) return Parameter(target);
  if (node.kind == Kind::kFunctionDef) return Function(target);
  if (node.kind == Kind::kClassDef) return Value::Of({Object::Role::kClass, {}, target});
  if (node.variant == Variant::kDel) return {};

  const Ref parent = target.At(node.parent);
  const Ref value = target.At(tree.Last(node.parent));
  switch (tree[node.parent].kind) {
    case Kind::kAssign:
    case Kind::kNamedExpr:
      return Of(value);
    case Kind::kAnnAssign:
      return Declared(tree[value.node].field == Field::kValue ? Of(value) : Value{kUnknown},
                      target.At(node.next));
    case Kind::kAugAssign:
      return Combine(Of(target), tree[node.parent].variant, Of(value));
    case Kind::kFor:
    case Kind::kComprehension:
      return Of(target.At(node.next)).Item();
    case Kind::kGroup:
      return Ask(About::kTarget, parent);
    case Kind::kTuple:
    case Kind::kList:
      return Ask(About::kTarget, parent).Item(PositionOf(tree, target.node));
    case Kind::kStarred:
      return Value::Container(kList,
                              Ask(About::kTarget, target.At(tree.Parent(node.parent))).Item());
    case Kind::kAlias:
      return Imported(parent);
    default:
      return {kUnknown};
  }
}

// A list holds whatever any use of its name may put in it, in any order.
Value Evaluator::WithAddedItems(Value container, Module& module, std::span<const NodeId> reads) {
  Value added;
  for (const NodeId read : reads) added.Join(ItemAddedAt({&module, read}));
  return container.Join(Value::Container(container.sorts & (kList | kCells), std::move(added)));
}

Value Evaluator::ArraysStoredIn(Ref binding) {
  const Tree& tree = binding.tree();
  Value stored;
  for (const NodeId read : binding.module->names().VariableOf(binding.node)->reads) {
    const bool stores = tree[Postfix(tree, read, Kind::kSubscript)].variant == Variant::kStore ||
                        Postfix(tree, read, Kind::kAttribute) != kNoNode;
    if (stores) stored.sorts |= ItemAddedAt(binding.At(read)).sorts & kArray;
  }
  return stored;
}

Value Evaluator::ItemAddedAt(Ref read) {
  const Tree& tree = read.tree();
  if (const NodeId method = Postfix(tree, read.node, Kind::kAttribute); method != kNoNode) {
    const NodeId call = Postfix(tree, method, Kind::kCall);
    if (!Words{"append insert extend"}.Contains(tree.Name(method))) return {};
    if (call == kNoNode || tree.Last(call) == tree.First(call)) return {kUnknown};
    const Value& given = Of(read.At(tree.Last(call)));
    return tree.Name(method) == "extend" ? given.Item() : given;
  }
  if (const NodeId item = Postfix(tree, read.node, Kind::kSubscript); item != kNoNode) {
    if (tree[item].variant != Variant::kStore) return {};
    return tree.Is(tree.Last(item), Kind::kSlice) ? Value{kUnknown}
                                                  : Ask(About::kTarget, read.At(item));
  }
  if (const NodeId call = CallTaking(tree, read.node); call != kNoNode) {
    return IsLibraryCode(Of(read.At(tree.First(call)))) ? Value() : Value{kUnknown};
  }

  const Node& node = tree[tree.WithParentheses(read.node)];
  const Kind user = tree[node.parent].kind;
  const bool is_unpacked = user == Kind::kAssign && tree.Is(tree.First(node.parent), Kind::kTuple);
  if (user == Kind::kAugAssign && node.field == Field::kTarget)
    return Of(read.At(node.next)).Item();
  const bool only_reads = node.field == Field::kIter || node.field == Field::kTest || is_unpacked ||
                          user == Kind::kCall ||
                          (user == Kind::kReturn && node.kind == Kind::kName) ||
                          user == Kind::kBinOp || user == Kind::kCompare || user == Kind::kStarred;
  return only_reads ? Value() : Value{kUnknown};  // It escapes, perhaps under another name.
}

Value Evaluator::Function(Ref definition) {
  const Tree& tree = definition.tree();
  for (const NodeId child : tree.Children(definition.node)) {
    if (tree[child].field != Field::kDecorator) break;
    const Value& decorator =
        Of(definition.At(tree.Is(child, Kind::kCall) ? tree.First(child) : child));
    if (decorator.IsName("builtins.property")) return Ask(About::kResult, definition);
    const bool keeps_result =
        decorator.IsName("builtins.staticmethod") || decorator.IsName("builtins.classmethod") ||
        (decorator.objects.size() == 1 && library::IsJit(decorator.objects[0].name));
    if (!keeps_result) return {kUnknown};
  }
  return Value::Of({Object::Role::kFunction, {}, definition});
}

}  // namespace irtool
