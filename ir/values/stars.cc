#include "ir/values/stars.h"

#include <algorithm>

#include "ir/values/evaluator.h"
#include "ir/values/infer/imports.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

// The `from m import *` statements of a module.
std::vector<NodeId> StarImports(Module& module) {
  std::vector<NodeId> statements;
  for (const NodeId alias : module.names().Occurrences("*"))
    statements.push_back(module.tree().Parent(alias));
  return statements;
}

bool HasGlobal(Module& module, std::string_view name) {
  return module.names().Own(name, module.tree().root()) != nullptr;
}

// The project's modules that a module imports with `*`, below a statement. The rest go to `others`.
std::vector<std::string_view> StarSources(Evaluator& evaluator, Module& module, Stars& others,
                                          NodeId after = kNoNode) {
  std::vector<std::string_view> sources;
  const Tree& tree = module.tree();
  for (const NodeId statement : StarImports(module)) {
    if (after != kNoNode && tree.Anchor(statement).begin < tree.Anchor(after).begin) continue;
    const Value found = ModuleNamed(evaluator, module, tree.Name(statement));
    others.is_complete &= found.Is(kObject);
    for (const Object& each : found.objects) {
      if (each.role == Object::Role::kLibraryName) {
        others.libraries.push_back({&module, statement});
      } else if (evaluator.project().SummaryOf(std::string(each.name)) != nullptr) {
        sources.push_back(each.name);
      } else {
        others.is_complete = false;
      }
    }
  }
  return sources;
}

}  // namespace

// It reads only the files that have a `*` themselves.
const Stars& StarsOf(Evaluator& evaluator, Module& module) {
  const auto [entry, is_new] = evaluator.stars().try_emplace(&module);
  Stars& stars = entry->second;
  if (!is_new) return stars;
  const std::string own = StemOf(module.path());
  for (std::vector<Module*> pending{&module}; !pending.empty();) {
    const std::vector<std::string_view> sources = StarSources(evaluator, *pending.back(), stars);
    pending.pop_back();
    for (const std::string_view stem : sources) {
      if (stem == own || !stars.stems.insert(stem).second) continue;
      const Summary& summary = *evaluator.project().SummaryOf(std::string(stem));
      for (const uint32_t key : summary.globals) stars.globals.emplace_back(key, stem);
      if (!summary.has_star && !summary.has_library_star) continue;
      Module* source = evaluator.project().Load(std::string(stem));
      stars.is_complete &= source != nullptr;
      if (source != nullptr) pending.push_back(source);
    }
  }
  std::ranges::stable_sort(stars.globals, {}, &Stars::Global::first);
  return stars;
}

// A module with one `*` asks the next, so that a chain is followed once. One with several has a
// table, so that a package does not ask all its modules for each name.
Binders BindersOf(Evaluator& evaluator, Module& module, std::string_view name) {
  const Tree& tree = module.tree();
  Binders binders;
  const Variable* own = module.names().Own(name, tree.root());
  if (own != nullptr) binders.modules.push_back(&module);
  // A plain import or definition replaces what a star above it brought in.
  const NodeId first = own != nullptr ? tree.StatementOf(own->bindings.front()) : kNoNode;
  Stars direct;
  const std::vector<std::string_view> sources =
      StarSources(evaluator, module, direct, tree.Parent(first) == tree.root() ? first : kNoNode);
  const Stars& stars = sources.size() > 1 ? StarsOf(evaluator, module) : direct;
  binders.is_complete = stars.is_complete;
  if (sources.size() == 1) {
    binders.next = evaluator.project().Load(std::string(sources[0]));
    binders.is_complete &= binders.next != nullptr;
  }
  for (const auto& [key, stem] : std::ranges::equal_range(
           stars.globals, KeyOf(Mention::kImport, name), {}, &Stars::Global::first)) {
    Module* source = evaluator.project().Load(std::string(stem));
    binders.is_complete &= source != nullptr;
    if (source != nullptr && HasGlobal(*source, name) &&
        (binders.modules.empty() || binders.modules.back() != source))
      binders.modules.push_back(source);
  }
  return binders;
}

bool Offers(Evaluator& evaluator, Module& source, Module& binder, std::string_view name) {
  return (name.empty() || HasGlobal(binder, name)) &&
         StarsOf(evaluator, source).stems.contains(StemOf(binder.path()));
}

}  // namespace irtool::evaluate
