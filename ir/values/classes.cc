#include "ir/values/classes.h"

#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/values/follow/accesses.h"
#include "ir/values/infer/annotations.h"

namespace irtool::evaluate {
namespace {

using namespace sort;
using Role = Object::Role;

bool Has(const std::vector<Ref>& refs, Ref ref) {
  return std::ranges::find(refs, ref) != refs.end();
}

}  // namespace

bool IsAmong(const Uses& family, Ref class_definition) {
  return std::binary_search(family.begin(), family.end(), Use{Use::How::kBase, class_definition});
}

Ref ClassOfSelf(Ref owner) {
  const Tree& tree = owner.tree();
  Names& names = owner.module->names();
  const Variable* self = tree.Is(owner.node, Kind::kName) ? names.VariableOf(owner.node) : nullptr;
  return owner.At(ClassOf(tree, self != nullptr ? self->scope : names.FrameOf(owner.node)));
}

Lineage LineageOf(Evaluator& evaluator, Ref class_definition) {
  Lineage lineage{.classes = {class_definition}};
  for (size_t i = 0; i < lineage.classes.size(); ++i) {
    const Ref current = lineage.classes[i];
    int bases = 0;
    const Tree& tree = current.tree();
    for (const NodeId child : tree.Children(current.node)) {
      if (tree[child].field != Field::kNone || tree.Is(child, Kind::kKeyword) ||
          tree.Is(child, Kind::kTypeParameter)) {
        continue;
      }
      const Value& base = evaluator.Of(current.At(child));
      lineage.has_unknown_base |= base.MayBe(kUnknown);
      lineage.has_lost_base |= base.MayBe(kAnyOwn);
      lineage.forks |= base.library_name().empty() && (++bases > 1 || base.objects.size() > 1);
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

Framework FrameworkOf(Evaluator& evaluator, Ref class_definition) {
  const Lineage lineage = LineageOf(evaluator, class_definition);
  const bool is_cell = std::ranges::any_of(lineage.library_bases, library::IsCellClass);
  const bool is_module = std::ranges::any_of(lineage.library_bases, [](std::string_view base) {
    return base.starts_with("torch.nn.") || base.starts_with("torchvision.models.");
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

Framework EntryPointOf(Evaluator& evaluator, Ref function) {
  const Tree& tree = function.tree();
  for (const NodeId child : tree.Children(function.node)) {
    if (tree[child].field != Field::kDecorator) break;
    const Value& decorator =
        evaluator.Of(function.At(tree.Is(child, Kind::kCall) ? tree.First(child) : child));
    if (library::IsJit(decorator.library_name())) return Framework::kMindSpore;
  }
  const std::string_view name = tree.Name(function.node);
  const NodeId owner = ClassOf(tree, function.node);
  if (owner == kNoNode || (name != "construct" && name != "forward")) return Framework::kNone;
  const Framework expected = name == "construct" ? Framework::kMindSpore : Framework::kTorch;
  return FrameworkOf(evaluator, function.At(owner)) == expected ? expected : Framework::kNone;
}

std::vector<Object> FunctionsOf(Evaluator& evaluator, const Object& callee) {
  if (callee.role == Role::kFunction) return {callee};
  std::vector<Object> functions;
  if (callee.role < Role::kClass) return functions;
  const Role role = callee.role == Role::kClass ? Role::kInstance : callee.role;
  const auto add = [&](std::string_view name) {
    const Value& member =
        evaluator.Ask(About::kMember, callee.ref, static_cast<uint32_t>(role), name);
    std::ranges::copy_if(member.objects, std::back_inserter(functions),
                         [](const Object& each) { return each.role == Role::kFunction; });
    return member;
  };
  if (callee.role == Role::kClass) {
    add("__init__");
  } else if (Defines(evaluator, callee.ref, "__call__")) {
    if (add("__call__").MayBe(kUnknown)) functions.clear();
  } else if (const Framework framework = FrameworkOf(evaluator, callee.ref);
             framework != Framework::kNone) {
    if (add(framework == Framework::kTorch ? "forward" : "construct").MayBe(kUnknown))
      functions.clear();
  }
  return functions;
}

std::vector<Ref> PropertiesAt(Evaluator& evaluator, Ref attribute) {
  std::vector<Ref> properties;
  const std::string_view name = attribute.tree().Name(attribute.node);
  if (!evaluator.HasMethod(*attribute.module, name)) return properties;
  for (const Object& owner :
       evaluator.Of(attribute.At(attribute.tree().First(attribute.node))).objects) {
    if (owner.role < Role::kInstance) continue;
    for (const Use& relative :
         evaluator.AskUses(About::kFamily, owner.ref, static_cast<uint32_t>(owner.role))) {
      const Variable* member = relative.ref.module->names().Own(name, relative.ref.node);
      if (member != nullptr &&
          (HasDecorator(relative.ref.tree(), member->bindings[0], "property") ||
           HasDecorator(relative.ref.tree(), member->bindings[0], "cached_property")))
        properties.push_back(relative.ref.At(member->bindings[0]));
    }
  }
  return properties;
}

Uses FamilyOf(Evaluator& evaluator, Ref class_definition, Role role) {
  Uses family;
  std::vector<Ref> below{class_definition};
  std::set<Ref> seen{class_definition};
  for (size_t i = 0; i < below.size(); ++i) {
    for (const Ref relative : LineageOf(evaluator, below[i]).classes)
      family.push_back({Use::How::kBase, relative});
    if (role != Role::kSelf) break;
    for (const Use& use : evaluator.UsesOf(below[i], Sharing::kObject)) {
      if (use.how == Use::How::kUnread) family.push_back({use.how, class_definition, use.file});
      if (use.how == Use::How::kBase && seen.insert(use.ref).second) below.push_back(use.ref);
    }
  }
  return family;
}

bool MayBeOf(const Value& owner, const Uses& family) {
  return owner.MayBe(kAnyOwn) || std::ranges::any_of(owner.objects, [&](const Object& each) {
           return each.role >= Role::kClass && IsAmong(family, each.ref);
         });
}

bool Defines(Evaluator& evaluator, Ref class_definition, std::string_view name) {
  return std::ranges::any_of(LineageOf(evaluator, class_definition).classes, [&](Ref each) {
    const Tree& tree = each.tree();
    return std::ranges::any_of(each.module->names().Occurrences(name), [&](NodeId id) {
      if (!tree.Is(id, Kind::kAttribute))
        return IsBinding(tree[id]) && each.module->names().ScopeOf(id) == each.node;
      return tree[id].variant == Variant::kStore && IsOwnAttribute(tree, id) &&
             ClassOfSelf(each.At(tree.First(id))) == each;
    });
  });
}

Value Member(Evaluator& evaluator, Ref class_definition, Role role, std::string_view name) {
  Value value;
  const auto add_own = [&](Ref owner) {
    const Variable* variable = owner.module->names().Own(name, owner.node);
    if (variable == nullptr) return false;
    const Tree& tree = owner.tree();
    const NodeId binding = variable->bindings.front();
    Value own = evaluator.Ask(About::kVariable, owner.At(binding));
    const bool binds = !HasDecorator(tree, binding, "staticmethod") &&
                       !HasDecorator(tree, binding, "property") &&
                       (role != Role::kClass || HasDecorator(tree, binding, "classmethod"));
    for (Object& each : own.objects) {
      each.is_bound |= each.role == Role::kFunction && binds;
      if (each.role == Role::kInstance && Defines(evaluator, each.ref, "__get__"))
        own.sorts |= kLost;
    }
    value.Join(own);
    // The caller of a dataclass may give another.
    if (const NodeId statement = tree.Parent(binding); tree.Is(statement, Kind::kAnnAssign))
      value.Join(Declared(evaluator, {kLost}, owner.At(tree.Child(statement, Field::kAnnotation))));
    return true;
  };

  const Lineage lineage = LineageOf(evaluator, class_definition);
  bool found = false;
  // With several bases, any definition may come first.
  for (size_t i = 0; i < lineage.classes.size() && !(found && (i == 1 || !lineage.forks)); ++i)
    found |= add_own(lineage.classes[i]);
  const bool is_method = found && value.Is(kObject) && value.objects[0].role == Role::kFunction;
  for (const Use& relative :
       evaluator.AskUses(About::kFamily, class_definition, static_cast<uint32_t>(role))) {
    if (!relative.is_open() && !Has(lineage.classes, relative.ref)) found |= add_own(relative.ref);
    for (const char* hook : {"__getattribute__", "__setattr__", "__getstate__"}) {
      if (!is_method && relative.ref.module->names().Own(hook, relative.ref.node) != nullptr)
        value.Join({kLost});
    }
  }
  for (const Use& store : Accesses(evaluator, class_definition, role, Mention::kStore, name)) {
    value.Join(StoredBy(evaluator, store));
    found |= store.how == Use::How::kRead && IsOwnAttribute(store.ref.tree(), store.ref.node);
  }
  return found || !evaluator.solver().HasSettled() ? value : value.Join({kMissing});
}

}  // namespace irtool::evaluate
