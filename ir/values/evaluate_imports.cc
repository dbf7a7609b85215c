// What imports bind, in every form, and what the top of a module holds.
#include "ir/support/words.h"
#include "ir/values/evaluator.h"
#include "ir/values/library.h"

namespace irtool {
namespace {

using namespace sort;

// The `from m import *` statements of a module.
std::vector<NodeId> StarImports(Module& module) {
  std::vector<NodeId> statements;
  for (const NodeId alias : module.names().Occurrences("*")) {
    statements.push_back(module.tree().Parent(alias));
  }
  return statements;
}

}  // namespace

Value Evaluator::Imported(Ref alias) {
  const Tree& tree = alias.tree();
  const NodeId statement = tree.Parent(alias.node);
  const std::string_view name = tree.Name(alias.node);
  if (tree.Is(statement, Kind::kImportFrom)) {
    return Attribute(ModuleNamed(*alias.module, tree.Name(statement)), name);
  }
  const bool renamed = tree[alias.node].variant == Variant::kRenamed;
  return ModuleNamed(*alias.module, renamed ? name : library::Package(name));
}

Value Evaluator::ModuleNamed(Module& importer, std::string_view name) {
  if (!library::IsKnownPackage(library::Package(name))) {
    if (const std::optional<std::string> stem = project_.Locate(importer, name)) {
      return Value::Of({Object::Role::kModule, *stem});
    }
  }
  return name.starts_with('.') ? Value{kUnknown} : library::Named(name);
}

Value Evaluator::ModuleMember(const std::string& stem, std::string_view name) {
  Module* module = project_.Load(stem);
  const Value global = module != nullptr ? Ask(About::kGlobal, {module}, 0, name) : Value{kMissing};
  const std::string submodule = stem + "/" + std::string(name);
  Value member = global.Without(kMissing);
  if (project_.Exists(submodule)) return member.Join(Value::Of({Object::Role::kModule, submodule}));
  return global.MayBe(kMissing) ? member.Join({kUnknown}) : member;
}

// Has kMissing if neither the module nor a project file that it imports with `*` binds the name.
Value Evaluator::Global(Module& module, std::string_view name) {
  const Tree& tree = module.tree();
  const Variable* variable = module.names().Own(name, tree.root());
  Value value =
      variable != nullptr ? Ask(About::kVariable, {&module, variable->bindings.front()}) : Value();
  bool missing = variable == nullptr;
  for (const NodeId statement : StarImports(module)) {
    // A plain import or definition further down replaces what the star brought in.
    if (variable != nullptr &&
        tree[statement].origin.begin < tree[variable->bindings.front()].origin.begin &&
        tree.Parent(tree.StatementOf(variable->bindings.front())) == tree.root()) {
      continue;
    }
    for (const Object& source : ModuleNamed(module, tree.Name(statement)).objects) {
      Module* other = source.role == Object::Role::kModule ? project_.Load(source.name) : nullptr;
      if (other == nullptr) continue;
      const Value& offered = Ask(About::kGlobal, {other}, 0, name);
      missing &= offered.sorts == 0 || offered.MayBe(kMissing);
      value.Join(offered.Without(kMissing));
    }
  }
  return missing ? value.Join({kMissing}) : value;
}

Value Evaluator::GlobalOrBuiltin(Module& module, std::string_view name) {
  const Value& global = Ask(About::kGlobal, {&module}, 0, name);
  if (!global.MayBe(kMissing)) return global;

  Value value = global.Without(kMissing);
  if (library::IsBuiltin(name)) {
    value.Join(library::Named("builtins." + std::string(name)));
    if (!Words{"abs all any max min pow round sum"}.Contains(name)) return value;
  }
  // A library's names are not listed, so the name may come from any that was imported with `*`.
  const std::vector<NodeId> stars = StarImports(module);
  for (const NodeId statement : stars) {
    value.Join(Attribute(ModuleNamed(module, module.tree().Name(statement)), name));
  }
  return stars.empty() && value.sorts == 0 ? Value{kUnknown} : value;
}

}  // namespace irtool
