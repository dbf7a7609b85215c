// Classes: their relatives, their attributes, and which of them are networks.
#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "ir/values/evaluator.h"

namespace irtool {
namespace {

using namespace sort;
using Role = Object::Role;

bool Has(const std::vector<Ref>& refs, Ref ref) {
  return std::ranges::find(refs, ref) != refs.end();
}

bool IsAmong(const Uses& family, Ref class_definition) {
  return std::binary_search(family.begin(), family.end(), Use{Use::How::kBase, class_definition});
}

// The class of the method whose `self` or `super()` an expression is.
Ref ClassOfSelf(Ref owner) {
  const Tree& tree = owner.tree();
  Names& names = owner.module->names();
  const Variable* self = tree.Is(owner.node, Kind::kName) ? names.VariableOf(owner.node) : nullptr;
  return owner.At(ClassOf(tree, self != nullptr ? self->scope : names.FrameOf(owner.node)));
}

// Its modules, each once.
std::vector<Module*> ModulesOf(const Uses& family) {
  std::vector<Module*> modules;
  for (const Use& relative : family) {
    if (modules.empty() || modules.back() != relative.ref.module)
      modules.push_back(relative.ref.module);
  }
  return modules;
}

}  // namespace

Evaluator::Lineage Evaluator::LineageOf(Ref class_definition) {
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
      const Value& base = Of(current.At(child));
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

Framework Evaluator::FrameworkOf(Ref class_definition) {
  const Lineage lineage = LineageOf(class_definition);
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

Framework Evaluator::EntryPointOf(Ref function) {
  const Tree& tree = function.tree();
  for (const NodeId child : tree.Children(function.node)) {
    if (tree[child].field != Field::kDecorator) break;
    const Value& decorator =
        Of(function.At(tree.Is(child, Kind::kCall) ? tree.First(child) : child));
    if (library::IsJit(decorator.library_name())) return Framework::kMindSpore;
  }
  const std::string_view name = tree.Name(function.node);
  const NodeId owner = ClassOf(tree, function.node);
  if (owner == kNoNode || (name != "construct" && name != "forward")) return Framework::kNone;
  const Framework expected = name == "construct" ? Framework::kMindSpore : Framework::kTorch;
  return FrameworkOf(function.At(owner)) == expected ? expected : Framework::kNone;
}

std::vector<Object> Evaluator::FunctionsOf(const Object& callee) {
  if (callee.role == Role::kFunction) return {callee};
  std::vector<Object> functions;
  if (callee.role < Role::kClass) return functions;
  const Role role = callee.role == Role::kClass ? Role::kInstance : callee.role;
  const auto add = [&](std::string_view name) {
    const Value& member = Ask(About::kMember, callee.ref, static_cast<uint32_t>(role), name);
    std::ranges::copy_if(member.objects, std::back_inserter(functions),
                         [](const Object& each) { return each.role == Role::kFunction; });
    return member;
  };
  if (callee.role == Role::kClass) {
    add("__init__");
  } else if (Defines(callee.ref, "__call__")) {
    if (add("__call__").MayBe(kUnknown)) functions.clear();
  } else if (const Framework framework = FrameworkOf(callee.ref); framework != Framework::kNone) {
    if (add(framework == Framework::kTorch ? "forward" : "construct").MayBe(kUnknown))
      functions.clear();
  }
  return functions;
}

std::vector<Ref> Evaluator::PropertiesAt(Ref attribute) {
  std::vector<Ref> properties;
  const std::string_view name = attribute.tree().Name(attribute.node);
  if (!HasMethod(*attribute.module, name)) return properties;
  for (const Object& owner : Of(attribute.At(attribute.tree().First(attribute.node))).objects) {
    if (owner.role < Role::kInstance) continue;
    for (const Use& relative :
         AskUses(About::kFamily, owner.ref, static_cast<uint32_t>(owner.role))) {
      const Variable* member = relative.ref.module->names().Own(name, relative.ref.node);
      if (member != nullptr &&
          (HasDecorator(relative.ref.tree(), member->bindings[0], "property") ||
           HasDecorator(relative.ref.tree(), member->bindings[0], "cached_property")))
        properties.push_back(relative.ref.At(member->bindings[0]));
    }
  }
  return properties;
}

// For kSelf it has the subclasses, wherever they are, and their other bases.
Uses Evaluator::FamilyOf(Ref class_definition, Role role) {
  Uses family;
  std::vector<Ref> below{class_definition};
  std::set<Ref> seen{class_definition};
  for (size_t i = 0; i < below.size(); ++i) {
    for (const Ref relative : LineageOf(below[i]).classes)
      family.push_back({Use::How::kBase, relative});
    if (role != Role::kSelf) break;
    for (const Use& use : UsesOf(below[i], Sharing::kObject)) {
      if (use.how == Use::How::kUnread) family.push_back({use.how, class_definition, use.file});
      if (use.how == Use::How::kBase && seen.insert(use.ref).second) below.push_back(use.ref);
    }
  }
  return family;
}

bool Evaluator::MayBeOf(const Value& owner, const Uses& family) {
  return owner.MayBe(kAnyOwn) || std::ranges::any_of(owner.objects, [&](const Object& each) {
           return each.role >= Role::kClass && IsAmong(family, each.ref);
         });
}

Uses Evaluator::Reflections(Ref class_definition, Role role, Mention mention) {
  const Project::Search& search = Find(*class_definition.module, mention, kAnyName);
  if (!search.unread.empty()) return {{Use::How::kUnread, class_definition, search.unread}};
  const Uses& family = AskUses(About::kFamily, class_definition, static_cast<uint32_t>(role));
  std::vector<Module*> modules = ModulesOf(family);
  std::ranges::copy(search.modules, std::back_inserter(modules));
  Uses uses;
  for (Module* module : ModuleSet(modules.begin(), modules.end())) {
    for (const Reflection& reflection : module->reflections()) {
      const NodeId id = reflection.node;
      if (!(mention == Mention::kStore ? reflection.writes : reflection.reads)) continue;
      // One with a plain name is found by that name, unless it goes through `self`.
      if (reflection.name && module->tree().Name(reflection.owner) != "self") continue;
      // `exec` in a method has its `self` at hand.
      const bool is_own =
          reflection.owner == kNoNode &&
          IsAmong(family, {module, ClassOf(module->tree(), module->names().FrameOf(id))});
      if (reflection.owner != kNoNode ? MayBeOf(OwnerOf(*module, reflection), family)
                                      : is_own && module->tree().Name(id) == "exec")
        uses.push_back({Use::How::kByText, {module, id}});
    }
  }
  return uses;
}

Uses Evaluator::Accesses(Ref class_definition, Role role, Mention mention, std::string_view name) {
  const Uses& family = AskUses(About::kFamily, class_definition, static_cast<uint32_t>(role));
  const bool is_store = mention == Mention::kStore;
  Uses uses;
  std::ranges::copy_if(family, std::back_inserter(uses), &Use::is_open);
  const auto add_attributes = [&](Module* module, bool is_own) {
    const Tree& tree = module->tree();
    for (const NodeId id : module->names().Occurrences(name)) {
      if (!tree.Is(id, Kind::kAttribute) || (tree[id].variant != Variant::kPlain) != is_store ||
          IsOwnAttribute(tree, id) != is_own)
        continue;
      const Ref owner{module, tree.First(id)};
      if (is_own ? IsAmong(family, ClassOfSelf(owner)) : MayBeOf(Of(owner), family))
        uses.push_back({Use::How::kRead, {module, id}});
    }
  };
  const auto reaches = [&](Ref id) { return Reaches(id, mention, name); };
  for (Module* module : ModulesOf(family)) add_attributes(module, true);
  for (const Use& use : AskUses(is_store ? About::kReflectiveStores : About::kReflectiveReads,
                                class_definition, static_cast<uint32_t>(role))) {
    if (use.is_open() || reaches(use.ref)) uses.push_back(use);
  }
  // The rest of the project could add nothing to "any code may".
  if (std::ranges::any_of(uses, &Use::is_open)) return uses;
  const Project::Search& search = Find(*class_definition.module, mention, name);
  if (!search.unread.empty()) uses.push_back({Use::How::kUnread, class_definition, search.unread});
  for (Module* module : search.modules) {
    add_attributes(module, false);
    for (const Reflection& reflection : module->reflections()) {
      const NodeId id = reflection.node;
      if (reflection.name && reflection.owner != kNoNode && reaches({module, id}) &&
          MayBeOf(OwnerOf(*module, reflection), family))
        uses.push_back({Use::How::kByText, {module, id}});
    }
  }

  return uses;
}

Value Evaluator::OwnerOf(Module& module, const Reflection& reflection) {
  return reflection.has_any_owner ? Value{kLost} : Of({&module, reflection.owner});
}

bool Evaluator::Reaches(Ref node, Mention mention, std::string_view name) {
  const Reflection reflection = *ReflectionAt(node.tree(), node.node);
  if (!reflection.MayReach(name) ||
      !(mention == Mention::kStore ? reflection.writes : reflection.reads))
    return false;
  if (!reflection.is_dict) return true;
  // Settings are listed everywhere, and a layer that turned up among them would only be printed.
  if (mention == Mention::kRead)
    return reflection.name || reflection.owner == kNoNode ||
           Of(node.At(reflection.owner)).MayBe(kObject);
  return node.tree()[reflection.result].variant == Variant::kStore ||
         std::ranges::any_of(
             UsesOf(node.At(reflection.result), Sharing::kObject), [](const Use& use) {
               return use.how == Use::How::kWritten || use.how >= Use::How::kEscape ||
                      (use.how == Use::How::kAttribute &&
                       !Words{"items keys values get copy"}.Contains(
                           use.ref.tree().Name(use.ref.node)));
             });
}

Value Evaluator::StoredBy(const Use& access) {
  if (access.how == Use::How::kRead) return Ask(About::kTarget, access.ref);
  const NodeId value =
      access.is_open() ? kNoNode : ReflectionAt(access.ref.tree(), access.ref.node)->value;
  return value != kNoNode ? Of(access.ref.At(value)) : Value{.sorts = kLost, .origin = access.ref};
}

// In the body of the class or of a base, or by a store through their `self`.
bool Evaluator::Defines(Ref class_definition, std::string_view name) {
  return std::ranges::any_of(LineageOf(class_definition).classes, [&](Ref each) {
    const Tree& tree = each.tree();
    return std::ranges::any_of(each.module->names().Occurrences(name), [&](NodeId id) {
      if (!tree.Is(id, Kind::kAttribute))
        return IsBinding(tree[id]) && each.module->names().ScopeOf(id) == each.node;
      return tree[id].variant == Variant::kStore && IsOwnAttribute(tree, id) &&
             ClassOfSelf(each.At(tree.First(id))) == each;
    });
  });
}

// Has kMissing if the project's code does not give the class the attribute.
Value Evaluator::Member(Ref class_definition, Role role, std::string_view name) {
  Value value;
  const auto add_own = [&](Ref owner) {
    const Variable* variable = owner.module->names().Own(name, owner.node);
    if (variable == nullptr) return false;
    const Tree& tree = owner.tree();
    const NodeId binding = variable->bindings.front();
    Value own = Ask(About::kVariable, owner.At(binding));
    const bool binds = !HasDecorator(tree, binding, "staticmethod") &&
                       !HasDecorator(tree, binding, "property") &&
                       (role != Role::kClass || HasDecorator(tree, binding, "classmethod"));
    for (Object& each : own.objects) {
      each.is_bound |= each.role == Role::kFunction && binds;
      if (each.role == Role::kInstance && Defines(each.ref, "__get__")) own.sorts |= kLost;
    }
    value.Join(own);
    // The caller of a dataclass may give another.
    if (const NodeId statement = tree.Parent(binding); tree.Is(statement, Kind::kAnnAssign))
      value.Join(Declared({kLost}, owner.At(tree.Child(statement, Field::kAnnotation))));
    return true;
  };

  const Lineage lineage = LineageOf(class_definition);
  bool found = false;
  // With several bases, any definition may come first.
  for (size_t i = 0; i < lineage.classes.size() && !(found && (i == 1 || !lineage.forks)); ++i)
    found |= add_own(lineage.classes[i]);
  const bool is_method = found && value.Is(kObject) && value.objects[0].role == Role::kFunction;
  for (const Use& relative :
       AskUses(About::kFamily, class_definition, static_cast<uint32_t>(role))) {
    if (!relative.is_open() && !Has(lineage.classes, relative.ref)) found |= add_own(relative.ref);
    for (const char* hook : {"__getattribute__", "__setattr__", "__getstate__"}) {
      if (!is_method && relative.ref.module->names().Own(hook, relative.ref.node) != nullptr)
        value.Join({kLost});
    }
  }
  for (const Use& store : Accesses(class_definition, role, Mention::kStore, name)) {
    value.Join(StoredBy(store));
    found |= store.how == Use::How::kRead && IsOwnAttribute(store.ref.tree(), store.ref.node);
  }
  return found || !solver_.HasSettled() ? value : value.Join({kMissing});
}

}  // namespace irtool
