#include "ir/values/follow/module_accesses.h"

#include <algorithm>
#include <map>
#include <set>

#include "ir/support/words.h"
#include "ir/values/follow/accesses.h"
#include "ir/values/infer/imports.h"
#include "ir/values/stars.h"

namespace irtool::evaluate {
namespace {

using namespace sort;

// With `name`, also a module that gets that from it through `*`. An owner that is lost may be any
// module, if the program imports some by a text.
bool MayBeModule(Evaluator& evaluator, Ref owner, Module& module, std::string_view name,
                 bool counts_lost) {
  const Value& value = evaluator.Of(owner);
  for (const Object& each : value.objects) {
    Module* source = each.role == Object::Role::kModule
                         ? evaluator.project().Load(std::string(each.name))
                         : nullptr;
    if (source == &module || (source != nullptr && Offers(evaluator, *source, module, name)))
      return true;
  }
  return counts_lost && value.MayBe(kLost) && !evaluator.is_glance() &&
         evaluator.project().IsMentioned(module, Mention::kRead, kAnyModule);
}

// Whether its variables may be read without naming the module.
bool IsOpenToReads(Evaluator& evaluator, Module& module) {
  return evaluator.project().IsMentioned(module, Mention::kRead, kAnyModule) ||
         evaluator.project().IsMentioned(module, Mention::kImport, kAnyName);
}

}  // namespace

Uses Importers(Evaluator& evaluator, Module& any, std::string_view name) {
  Uses uses;
  std::map<Module*, std::vector<Module*>> binders_by_source;
  const auto add = [&](Module* source, Ref reader) {
    const auto [entry, is_new] = binders_by_source.try_emplace(source);
    for (std::set<Module*> seen; is_new && source != nullptr && seen.insert(source).second;) {
      const Binders binders = BindersOf(evaluator, *source, name);
      std::ranges::copy(binders.modules, std::back_inserter(entry->second));
      source = binders.next;
      if (const auto known = binders_by_source.find(source);
          known != binders_by_source.end() && known != entry) {
        std::ranges::copy(known->second, std::back_inserter(entry->second));
        break;
      }
    }
    for (Module* binder : entry->second) {
      if (binder != reader.module || reader.tree().Is(reader.node, Kind::kAlias))
        uses.push_back({Use::How::kRead, reader, binder->path()});
    }
  };
  for (Module* module : evaluator.Find(any, Mention::kImport, name).modules) {
    const Tree& tree = module->tree();
    const bool has_star = !module->names().Occurrences("*").empty();
    for (const NodeId id : module->names().Occurrences(name)) {
      if (tree.Is(id, Kind::kAlias) && tree.Is(tree.Parent(id), Kind::kImportFrom)) {
        const Value sources = ModuleNamed(evaluator, *module, tree.Name(tree.Parent(id)));
        if (sources.MayBe(kLost) &&
            evaluator.project().IsMentioned(any, Mention::kRead, kModuleAlias))
          uses.push_back({Use::How::kRead, {module, id}, kAnyModule});
        for (const Object& source : sources.objects) {
          if (source.role == Object::Role::kModule)
            add(evaluator.project().Load(std::string(source.name)), {module, id});
        }
      } else if (has_star && IsRead(tree, id)) {
        const Variable* variable = module->names().VariableOf(id);
        if (variable == nullptr || variable->scope == tree.root()) add(module, {module, id});
      }
    }
  }
  return uses;
}

// Whatever a computed name is stored into, nobody means to replace the imports of a module that
// cannot be told.
Uses ModuleReflections(Evaluator& evaluator, Module& module, Mention mention) {
  Uses uses;
  const bool is_store = mention == Mention::kStore;
  ModuleSet modules{&module};
  const bool is_exposed =
      evaluator.project().MayBeHeld(module) || (!is_store && IsOpenToReads(evaluator, module));
  const Project::Search& search =
      is_exposed ? evaluator.FindDoubts(module, mention, kAnyName) : evaluator.nothing();
  modules.insert(search.modules.begin(), search.modules.end());
  if (!search.unread.empty())
    uses.push_back({Use::How::kUnread, {&module, module.tree().root()}, search.unread});
  for (Module* other : modules) {
    const Tree& tree = other->tree();
    for (const Reflection& reflection : other->reflections()) {
      if (reflection.owner != kNoNode && (reflection.name || !is_exposed)) continue;
      if (!(is_store ? reflection.writes : reflection.reads)) continue;
      // `locals()` in a function has only the function's own names.
      const bool is_global = reflection.runs_text || tree.Name(reflection.node) == "globals" ||
                             other->names().FrameOf(reflection.node) == tree.root();
      const bool reaches =
          reflection.owner == kNoNode
              ? is_global && (other == &module ||
                              (!reflection.writes && Offers(evaluator, *other, module, {})))
              : (reflection.has_any_owner ? reflection.reads
                                          : tree.Name(reflection.owner) != "self" &&
                                                MayBeModule(evaluator, {other, reflection.owner},
                                                            module, {}, !reflection.writes));
      if (reaches) uses.push_back({Use::How::kByText, {other, reflection.node}});
    }
  }
  return uses;
}

Uses ModuleAccesses(Evaluator& evaluator, Module& module, Mention mention, std::string_view name) {
  Uses uses;
  const bool is_store = mention == Mention::kStore;
  const auto is_module = [&](Ref owner) {
    return MayBeModule(evaluator, owner, module, is_store ? "-" : name, true);
  };
  const bool is_exposed =
      evaluator.project().MayBeHeld(module) ||
      (is_store ? evaluator.project().IsMentioned(module, Mention::kRead, kAnyModule)
                : IsOpenToReads(evaluator, module));
  const Project::Search& search = !is_exposed
                                      ? evaluator.nothing()
                                      : (is_store ? evaluator.FindDoubts(module, mention, name)
                                                  : evaluator.Find(module, mention, name));
  if (!search.unread.empty())
    uses.push_back({Use::How::kUnread, {&module, module.tree().root()}, search.unread});
  for (Module* other : search.modules) {
    const Tree& tree = other->tree();
    for (const NodeId id : other->names().Occurrences(name)) {
      if (tree.Is(id, Kind::kAttribute) && (tree[id].variant != Variant::kPlain) == is_store &&
          !IsOwnAttribute(tree, id) && is_module({other, tree.First(id)}))
        uses.push_back({Use::How::kRead, {other, id}});
    }
    for (const Reflection& reflection : other->reflections()) {
      if (reflection.name && reflection.owner != kNoNode &&
          Reaches(evaluator, {other, reflection.node}, mention, name) &&
          (reflection.has_any_owner || is_module({other, reflection.owner})))
        uses.push_back({Use::How::kByText, {other, reflection.node}});
    }
  }
  for (const Use& use : evaluator.AskUses(
           is_store ? About::kReflectiveStores : About::kReflectiveReads, {&module})) {
    if (use.is_open() || Reaches(evaluator, use.ref, mention, name)) uses.push_back(use);
  }
  return uses;
}

Uses OutsideReads(Evaluator& evaluator, Module& module, std::string_view name) {
  Uses uses = ModuleAccesses(evaluator, module, Mention::kRead, name);
  const Project::Search& search = evaluator.Find(module, Mention::kImport, name);
  if (!search.unread.empty())
    uses.push_back({Use::How::kUnread, {&module, module.tree().root()}, search.unread});
  if (search.modules.empty() || module.path().empty()) return uses;
  const Uses& all = evaluator.AskUses(About::kImporters, {search.modules[0]}, 0, name);
  if (std::ranges::binary_search(all, kTooMuch, {}, &Use::file))
    uses.push_back({Use::How::kUnread, {&module, module.tree().root()}, kTooMuch});
  for (const std::string_view file : {std::string_view(module.path()), kAnyModule}) {
    for (const Use& use : std::ranges::equal_range(all, file, {}, &Use::file))
      uses.push_back({Use::How::kRead, use.ref});
  }
  return uses;
}

}  // namespace irtool::evaluate
