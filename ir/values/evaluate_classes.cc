// Classes: their bases, their attributes, and which of them are networks.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/values/evaluator.h"
#include "ir/values/library.h"

namespace irtool {
namespace {

using namespace sort;
using Role = Object::Role;

bool Has(const std::vector<Ref>& refs, Ref ref) {
  return std::ranges::find(refs, ref) != refs.end();
}

// The class whose method's `self` the expression is, or kNoNode.
NodeId ClassOfSelf(Ref expression) {
  const Tree& tree = expression.tree();
  if (!tree.Is(expression.node, Kind::kName)) return kNoNode;
  const Variable* variable = expression.module->names().VariableOf(expression.node);
  const bool is_self =
      variable != nullptr && SelfParameter(tree, variable->scope) == variable->bindings.front();
  return is_self ? ClassOf(tree, variable->scope) : kNoNode;
}

// The calls in a file that may be of an instance of the class.
std::vector<NodeId> CallsOfInstances(Module& module, NodeId class_definition) {
  const Tree& tree = module.tree();
  std::vector<NodeId> calls;
  bool escapes = false;
  for (const NodeId mention : module.names().Occurrences(tree.Name(class_definition))) {
    if (!tree.Is(mention, Kind::kName) || tree.Contains(class_definition, mention)) continue;
    const NodeId creation = Postfix(tree, mention, Kind::kCall);
    const NodeId target = tree.First(tree.Parent(creation));
    const bool is_child =
        tree.Is(tree.Parent(creation), Kind::kAssign) && tree.Is(target, Kind::kAttribute);
    escapes |= !is_child;
    if (is_child)
      std::ranges::copy(module.CallsNamed(tree.Name(target)), std::back_inserter(calls));
  }
  if (!escapes) return calls;

  // It may then be called under any name but an imported one, or as an attribute of `self`.
  calls.assign(module.names().calls().begin(), module.names().calls().end());
  std::erase_if(calls, [&](NodeId call) {
    if (tree.First(call) == tree.Last(call)) return true;
    const NodeId root = Callee(tree, call);
    if (tree.Is(root, Kind::kAttribute)) {
      return ClassOfSelf({&module, tree.First(root)}) == kNoNode;
    }
    if (!tree.Is(root, Kind::kName)) return false;
    const Variable* variable = module.names().VariableOf(root);
    return variable == nullptr || tree.Is(tree.Parent(variable->bindings[0]), Kind::kAlias);
  });
  return calls;
}

}  // namespace

Evaluator::Lineage Evaluator::LineageOf(Ref class_definition) {
  Lineage lineage{.classes = {class_definition}};
  for (size_t i = 0; i < lineage.classes.size(); ++i) {
    const Ref current = lineage.classes[i];
    lineage.forks |= lineage.classes.size() > i + 1;
    const Tree& tree = current.tree();
    for (const NodeId child : tree.Children(current.node)) {
      if (tree[child].field != Field::kNone || tree.Is(child, Kind::kKeyword) ||
          tree.Is(child, Kind::kTypeParameter)) {
        continue;
      }
      const Value& base = Of(current.At(child));
      lineage.has_unknown_base |= base.MayBe(kUnknown);
      for (const Object& object : base.objects) {
        if (object.role == Role::kClass && !Has(lineage.classes, object.ref)) {
          lineage.classes.push_back(object.ref);
        } else if (object.role == Role::kLibraryName) {
          const std::string_view package = library::Package(object.name);
          lineage.library_bases.push_back(object.name);
          lineage.has_unknown_base |= package != "builtins" && !library::IsKnownPackage(package);
        }
      }
    }
  }
  return lineage;
}

Framework Evaluator::FrameworkOf(Ref class_definition) {
  const Lineage lineage = LineageOf(class_definition);
  const bool is_cell = std::ranges::any_of(lineage.library_bases, library::IsCellClass);
  const bool is_module = std::ranges::any_of(lineage.library_bases, [](const std::string& base) {
    return library::InstanceOf(base).Is(kTorch);
  });
  // A base that is one or the other, by what can be imported, settles nothing.
  if (is_cell || is_module) {
    return is_cell == is_module ? Framework::kNone
                                : (is_cell ? Framework::kMindSpore : Framework::kTorch);
  }
  Module& module = *class_definition.module;
  const auto defines = [&](std::string_view method, std::string_view package) {
    return lineage.has_unknown_base &&
           module.names().Own(method, class_definition.node) != nullptr && module.Imports(package);
  };
  if (defines("construct", "mindspore")) return Framework::kMindSpore;
  return defines("forward", "torch") ? Framework::kTorch : Framework::kNone;
}

Framework Evaluator::EntryPointOf(Ref function) {
  const Tree& tree = function.tree();
  for (const NodeId child : tree.Children(function.node)) {
    if (tree[child].field != Field::kDecorator) break;
    const Value& decorator =
        Of(function.At(tree.Is(child, Kind::kCall) ? tree.First(child) : child));
    if (decorator.Is(kObject) && library::IsJit(decorator.objects[0].name))
      return Framework::kMindSpore;
  }
  const std::string_view name = tree.Name(function.node);
  const NodeId owner = ClassOf(tree, function.node);
  if (owner == kNoNode || (name != "construct" && name != "forward")) return Framework::kNone;
  const Framework expected = name == "construct" ? Framework::kMindSpore : Framework::kTorch;
  return FrameworkOf(function.At(owner)) == expected ? expected : Framework::kNone;
}

std::vector<Ref> Evaluator::FunctionsOf(const Object& callee) {
  if (callee.role == Role::kFunction) return {callee.ref};
  std::vector<Ref> functions;
  if (callee.role != Role::kInstance && callee.role != Role::kSelf) return functions;
  for (const char* name : {"__call__", "construct"}) {
    for (const Object& method :
         Ask(About::kMember, callee.ref, static_cast<uint32_t>(callee.role), name).objects) {
      if (method.role == Role::kFunction) functions.push_back(method.ref);
    }
    if (!functions.empty() || FrameworkOf(callee.ref) != Framework::kMindSpore) break;
  }
  return functions;
}

std::vector<NodeId> Evaluator::CallsOf(Ref function) {
  Module& module = *function.module;
  const Tree& tree = module.tree();
  // Candidates go by spelling where they can, so that not every call has to be evaluated.
  std::vector<NodeId> calls = module.CallsNamed(tree.Name(function.node));
  if (tree.Name(function.node) == "construct") {
    const std::vector<NodeId> more = CallsOfInstances(module, ClassOf(tree, function.node));
    calls.insert(calls.end(), more.begin(), more.end());
  }
  const auto runs_it = [&](const Object& callee) { return Has(FunctionsOf(callee), function); };
  std::erase_if(calls, [&](NodeId call) {
    const Value& callee = Of(function.At(tree.First(call)));
    return std::ranges::none_of(callee.objects, runs_it) &&
           !(callee.MayBe(kCells) && std::ranges::any_of(callee.Item().objects, runs_it));
  });
  return calls;
}

Value Evaluator::Member(Ref class_definition, Role role, std::string_view name) {
  Value value;
  bool found = false;
  const auto add_own = [&](Ref owner) {
    const Variable* variable = owner.module->names().Own(name, owner.node);
    if (variable == nullptr) return;
    const Value& own = Ask(About::kVariable, owner.At(variable->bindings.front()));
    value.Join(own);
    // A constant there is a default: a subclass elsewhere, or a dataclass's caller, may give
    // another.
    const NodeId statement = owner.tree().Parent(variable->bindings.front());
    if (own.MayBe(kNumber | kNone | kTuple) || owner.tree().Is(statement, Kind::kAnnAssign)) {
      value.Join(Declared({kUnknown}, owner.At(owner.tree().Child(statement, Field::kAnnotation))));
    }
    found = true;
  };

  const Lineage lineage = LineageOf(class_definition);
  std::vector<Ref> family = lineage.classes;
  // With several bases, any definition may come first.
  for (size_t i = 0; i < family.size() && !(found && (i == 1 || !lineage.forks)); ++i)
    add_own(family[i]);
  if (role == Role::kSelf) {
    // Subclasses in the same file may override it.
    std::vector<Ref> below{class_definition};
    const Tree& tree = class_definition.tree();
    for (size_t i = 0; i < below.size(); ++i) {
      for (const NodeId base :
           class_definition.module->names().Occurrences(tree.Name(below[i].node))) {
        const Ref subclass = class_definition.At(tree.Parent(base));
        if (!tree.Is(subclass.node, Kind::kClassDef) || Has(below, subclass)) continue;
        below.push_back(subclass);
        for (const Ref relative : LineageOf(subclass).classes) {
          if (Has(family, relative)) continue;
          family.push_back(relative);
          add_own(relative);
        }
      }
    }
  }
  if (const std::optional<Value> stored = AttributeStores(family, name)) {
    value.Join(*stored);
    found = true;
  }
  if (found) return value;
  return {name == "training" ? kBool : kUnknown};
}

// What is assigned to the attribute, through the family's `self` or through any other name.
std::optional<Value> Evaluator::AttributeStores(const std::vector<Ref>& family,
                                                std::string_view name) {
  Value value;
  bool found = false;
  std::vector<Module*> searched;
  for (const Ref member : family) {
    if (std::ranges::find(searched, member.module) != searched.end()) continue;
    searched.push_back(member.module);
    const Tree& tree = member.tree();
    for (const NodeId id : member.module->names().Occurrences(name)) {
      if (!tree.Is(id, Kind::kAttribute) || tree[id].variant != Variant::kStore) continue;
      const NodeId owner = ClassOfSelf(member.At(tree.First(id)));
      if (owner != kNoNode && !Has(family, member.At(owner))) continue;
      found |= owner != kNoNode;
      value.Join(Ask(About::kTarget, member.At(id)));
    }
  }
  if (value.sorts != 0 && !found) value.Join({kUnknown});
  return found || value.sorts != 0 ? std::optional(value) : std::nullopt;
}

}  // namespace irtool
