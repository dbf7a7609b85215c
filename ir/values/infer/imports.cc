#include "ir/values/infer/imports.h"

#include <algorithm>

#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "ir/values/follow/accesses.h"
#include "ir/values/follow/module_accesses.h"
#include "ir/values/infer/expressions.h"
#include "ir/values/semantics.h"
#include "ir/values/stars.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

// A dotted name that starts at an import, or `sys.modules[...]`.
bool IsImported(Ref expression) {
  const Tree& tree = expression.tree();
  NodeId base = expression.node;
  while (tree.Is(base, Kind::kAttribute) || tree.Is(base, Kind::kSubscript))
    base = tree.First(base);
  const Variable* variable =
      tree.Is(base, Kind::kName) ? expression.module->names().VariableOf(base) : nullptr;
  return variable != nullptr && tree.Is(tree.Parent(variable->bindings[0]), Kind::kAlias);
}

bool IsLibrary(Project& project, Module& importer, std::string_view name) {
  const std::string_view package = library::Package(name);
  return library::IsKnownPackage(package) ||
         (library::IsStandardModule(package) && !project.Locate(importer, package));
}

}  // namespace

Value LibraryName(Evaluator& evaluator, Module& user, std::string_view dotted) {
  if (Value dtype = DtypeNamed(dotted); dtype.sorts != 0) return dtype;
  const std::string_view last = library::LastPart(dotted);
  if (library::Package(dotted) == "math" && Words{"pi e inf"}.Contains(last)) return {kFloat};
  if (library::Package(dotted) == "mindspore") {
    if (Words{"Tensor Parameter jit ms_function"}.Contains(last)) {
      dotted = evaluator.Intern("mindspore." + std::string(last));
    } else if (Words{"Cell CellList SequentialCell"}.Contains(last)) {
      dotted = evaluator.Intern("mindspore.nn." + std::string(last));
    }
  }
  return Value::Of({Object::Role::kLibraryName, evaluator.Intern(dotted)})
      .Join(PatchOf(evaluator, user, dotted));
}

Value PatchOf(Evaluator& evaluator, Module& module, std::string_view dotted) {
  Value value;
  const std::string_view last = library::LastPart(dotted);
  if (last == dotted) return value;
  // What is not imported is not asked about, as most stores are into the user's own objects.
  const auto is_home = [&](Ref owner) {
    return IsImported(owner) &&
           std::ranges::any_of(evaluator.Of(owner).objects, [&](const Object& each) {
             return each.role == Object::Role::kLibraryName &&
                    library::Canonical(std::string(each.name).append(".").append(last)) ==
                        library::Canonical(dotted);
           });
  };
  for (const std::string_view name : {last, kAnyLibraryName}) {
    for (Module* other : evaluator.FindDoubts(module, Mention::kStore, name).modules) {
      const Tree& tree = other->tree();
      for (const NodeId id : other->names().Occurrences(last)) {
        if (tree.Is(id, Kind::kAttribute) && tree[id].variant == Variant::kStore &&
            is_home({other, tree.First(id)}))
          value.Join({.sorts = kLost, .origin = {other, id}});
      }
      for (const Reflection& each : other->reflections()) {
        if (each.writes && each.owner != kNoNode && each.MayReach(last) &&
            (each.has_any_owner ? each.name.has_value()
                                : !each.is_dict && is_home({other, each.owner})))
          value.Join({.sorts = kLost, .origin = {other, each.node}});
      }
    }
  }
  return value;
}

Value Imported(Evaluator& evaluator, Ref alias) {
  const Tree& tree = alias.tree();
  const NodeId statement = tree.Parent(alias.node);
  const std::string_view name = tree.Name(alias.node);
  if (tree.Is(statement, Kind::kImportFrom))
    return Attribute(evaluator, ModuleNamed(evaluator, *alias.module, tree.Name(statement)), name,
                     alias);
  const bool renamed = tree[alias.node].variant == Variant::kRenamed;
  return ModuleNamed(evaluator, *alias.module, renamed ? name : library::Package(name));
}

Value ModuleNamed(Evaluator& evaluator, Module& importer, std::string_view name) {
  if (evaluator.is_glance() && !library::IsKnownPackage(library::Package(name))) return {kLost};
  if (!IsLibrary(evaluator.project(), importer, name)) {
    const Index::Guess& found = evaluator.project().ModulesNamed(importer, name);
    Value modules{found.is_certain ? 0 : kLost};
    for (const std::string& stem : found.stems)
      modules.Join(Value::Of({Object::Role::kModule, stem}));
    if (!found.stems.empty() || name.starts_with('.')) return modules;
    // The project may have entered one of its own modules under that name.
    const std::string_view package = library::Package(name);
    if (!library::IsArrayPackage(package) && package != "PIL" &&
        evaluator.project().IsMentioned(importer, Mention::kRead, kModuleAlias))
      return Value::Of({Object::Role::kLibraryName, evaluator.Intern(name)}).Join({kLost});
  }
  return Value::Of({Object::Role::kLibraryName, evaluator.Intern(name)});
}

Value ModuleMember(Evaluator& evaluator, std::string_view stem, std::string_view name) {
  Module* module = evaluator.project().Load(std::string(stem));
  const Value& global =
      module != nullptr ? evaluator.Ask(About::kGlobal, {module}, 0, name) : Value{kMissing};
  const std::string submodule = std::string(stem).append("/").append(name);
  Value member = global.Without(kMissing);
  if ((module == nullptr || module->path().ends_with("/__init__.py")) &&
      evaluator.project().Exists(submodule))
    return member.Join(Value::Of({Object::Role::kModule, evaluator.Intern(submodule)}));
  return global.MayBe(kMissing) ? member.Join({kLost}) : member;
}

Value Global(Evaluator& evaluator, Module& module, std::string_view name) {
  const Binders binders = BindersOf(evaluator, module, name);
  Value value = evaluator.Ask(About::kPatch, {&module}, 0, name);
  if (!binders.is_complete) value.Join({kLost});
  for (Module* each : binders.modules) {
    value.Join(evaluator.Ask(
        About::kVariable, {each, each->names().Own(name, each->tree().root())->bindings.front()}));
    if (each != &module) value.Join(evaluator.Ask(About::kPatch, {each}, 0, name));
  }
  if (binders.next != nullptr) {
    const Value& offered = evaluator.Ask(About::kGlobal, {binders.next}, 0, name);
    value.Join(offered.Without(binders.modules.empty() ? 0 : kMissing));
    if (offered.sorts != 0 || !evaluator.solver().HasSettled()) return value;
  }
  return binders.modules.empty() ? value.Join({kMissing}) : value;
}

Value GlobalOrBuiltin(Evaluator& evaluator, Module& module, std::string_view name) {
  const Value& global = evaluator.Ask(About::kGlobal, {&module}, 0, name);
  if (!global.MayBe(kMissing)) return global;

  Value value = global.Without(kMissing);
  if (library::IsBuiltin(name)) {
    value =
        Value::Of({Object::Role::kLibraryName, evaluator.Intern("builtins." + std::string(name))});
    if (!Words{"abs all any max min pow round sum"}.Contains(name)) return value;
  }
  // A library's names are not listed, so the name may come from any that was imported with `*`.
  for (const Ref statement : StarsOf(evaluator, module).libraries)
    value.Join(Attribute(
        evaluator, ModuleNamed(evaluator, *statement.module, statement.tree().Name(statement.node)),
        name, statement));
  return value.sorts == 0 ? Value{kLost} : value;
}

Value Patch(Evaluator& evaluator, Module& module, std::string_view name) {
  Value value;
  for (const Use& access : ModuleAccesses(evaluator, module, Mention::kStore, name)) {
    // A file that cannot be read is not taken to replace what this one imports or defines.
    const Variable* variable =
        access.is_open() ? module.names().Own(name, module.tree().root()) : nullptr;
    const bool is_assigned =
        variable != nullptr && module.tree().Is(variable->bindings[0], Kind::kName) &&
        !module.tree().Is(module.tree().Parent(variable->bindings[0]), Kind::kAlias);
    if (!access.is_open() || is_assigned) value.Join(StoredBy(evaluator, access));
  }
  return value;
}

}  // namespace irtool::evaluate
