// What imports bind, in every form; what the top of a module holds; and who else uses that.
#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "ir/values/evaluator.h"

namespace irtool {
namespace {

using namespace sort;

// The `from m import *` statements of a module.
std::vector<NodeId> StarImports(Module& module) {
  std::vector<NodeId> statements;
  for (const NodeId alias : module.names().Occurrences("*"))
    statements.push_back(module.tree().Parent(alias));
  return statements;
}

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

bool HasGlobal(Module& module, std::string_view name) {
  return module.names().Own(name, module.tree().root()) != nullptr;
}

bool IsLibrary(Project& project, Module& importer, std::string_view name) {
  const std::string_view package = library::Package(name);
  return library::IsKnownPackage(package) ||
         (library::IsStandardModule(package) && !project.Locate(importer, package));
}

}  // namespace

// Aliases get one spelling: `mindspore.common.tensor.Tensor` is `mindspore.Tensor`.
Value Evaluator::LibraryName(Module& user, std::string_view dotted) {
  if (Value dtype = DtypeNamed(dotted); dtype.sorts != 0) return dtype;
  const std::string_view last = library::LastPart(dotted);
  if (library::Package(dotted) == "math" && Words{"pi e inf"}.Contains(last)) return {kFloat};
  if (library::Package(dotted) == "mindspore") {
    if (Words{"Tensor Parameter jit ms_function"}.Contains(last)) {
      dotted = Intern("mindspore." + std::string(last));
    } else if (Words{"Cell CellList SequentialCell"}.Contains(last)) {
      dotted = Intern("mindspore.nn." + std::string(last));
    }
  }
  return Value::Of({Object::Role::kLibraryName, Intern(dotted)}).Join(PatchOf(user, dotted));
}

Value Evaluator::PatchOf(Module& module, std::string_view dotted) {
  Value value;
  const std::string_view last = library::LastPart(dotted);
  if (last == dotted) return value;
  // What is not imported is not asked about, as most stores are into the user's own objects.
  const auto is_home = [&](Ref owner) {
    return IsImported(owner) && std::ranges::any_of(Of(owner).objects, [&](const Object& each) {
             return each.role == Object::Role::kLibraryName &&
                    library::Canonical(std::string(each.name).append(".").append(last)) ==
                        library::Canonical(dotted);
           });
  };
  for (const std::string_view name : {last, kAnyLibraryName}) {
    for (Module* other : FindDoubts(module, Mention::kStore, name).modules) {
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

Value Evaluator::Imported(Ref alias) {
  const Tree& tree = alias.tree();
  const NodeId statement = tree.Parent(alias.node);
  const std::string_view name = tree.Name(alias.node);
  if (tree.Is(statement, Kind::kImportFrom))
    return Attribute(ModuleNamed(*alias.module, tree.Name(statement)), name, alias);
  const bool renamed = tree[alias.node].variant == Variant::kRenamed;
  return ModuleNamed(*alias.module, renamed ? name : library::Package(name));
}

Value Evaluator::ModuleNamed(Module& importer, std::string_view name) {
  if (is_glance_ && !library::IsKnownPackage(library::Package(name))) return {kLost};
  if (!IsLibrary(project_, importer, name)) {
    const Index::Guess& found = project_.ModulesNamed(importer, name);
    Value modules{found.is_certain ? 0 : kLost};
    for (const std::string& stem : found.stems)
      modules.Join(Value::Of({Object::Role::kModule, stem}));
    if (!found.stems.empty() || name.starts_with('.')) return modules;
    // The project may have entered one of its own modules under that name.
    const std::string_view package = library::Package(name);
    if (!library::IsArrayPackage(package) && package != "PIL" &&
        project_.IsMentioned(importer, Mention::kRead, kModuleAlias))
      return Value::Of({Object::Role::kLibraryName, Intern(name)}).Join({kLost});
  }
  return Value::Of({Object::Role::kLibraryName, Intern(name)});
}

Value Evaluator::ModuleMember(std::string_view stem, std::string_view name) {
  Module* module = project_.Load(std::string(stem));
  const Value& global =
      module != nullptr ? Ask(About::kGlobal, {module}, 0, name) : Value{kMissing};
  const std::string submodule = std::string(stem).append("/").append(name);
  Value member = global.Without(kMissing);
  if ((module == nullptr || module->path().ends_with("/__init__.py")) && project_.Exists(submodule))
    return member.Join(Value::Of({Object::Role::kModule, Intern(submodule)}));
  return global.MayBe(kMissing) ? member.Join({kLost}) : member;
}

// The project's modules that a module imports with `*`, below a statement. The rest go to `others`.
std::vector<std::string_view> Evaluator::StarSources(Module& module, Stars& others, NodeId after) {
  std::vector<std::string_view> sources;
  const Tree& tree = module.tree();
  for (const NodeId statement : StarImports(module)) {
    if (after != kNoNode && tree.Anchor(statement).begin < tree.Anchor(after).begin) continue;
    const Value found = ModuleNamed(module, tree.Name(statement));
    others.is_complete &= found.Is(kObject);
    for (const Object& each : found.objects) {
      if (each.role == Object::Role::kLibraryName) {
        others.libraries.push_back({&module, statement});
      } else if (project_.SummaryOf(std::string(each.name)) != nullptr) {
        sources.push_back(each.name);
      } else {
        others.is_complete = false;
      }
    }
  }
  return sources;
}

// It reads only the files that have a `*` themselves.
const Evaluator::Stars& Evaluator::StarsOf(Module& module) {
  const auto [entry, is_new] = stars_.try_emplace(&module);
  Stars& stars = entry->second;
  if (!is_new) return stars;
  const std::string own = StemOf(module.path());
  for (std::vector<Module*> pending{&module}; !pending.empty();) {
    const std::vector<std::string_view> sources = StarSources(*pending.back(), stars);
    pending.pop_back();
    for (const std::string_view stem : sources) {
      if (stem == own || !stars.stems.insert(stem).second) continue;
      const Summary& summary = *project_.SummaryOf(std::string(stem));
      for (const uint32_t key : summary.globals) stars.globals.emplace_back(key, stem);
      if (!summary.has_star && !summary.has_library_star) continue;
      Module* source = project_.Load(std::string(stem));
      stars.is_complete &= source != nullptr;
      if (source != nullptr) pending.push_back(source);
    }
  }
  std::ranges::stable_sort(stars.globals, {}, &Stars::Global::first);
  return stars;
}

// A module with one `*` asks the next, so that a chain is followed once. One with several has a
// table, so that a package does not ask all its modules for each name.
Evaluator::Binders Evaluator::BindersOf(Module& module, std::string_view name) {
  const Tree& tree = module.tree();
  Binders binders;
  const Variable* own = module.names().Own(name, tree.root());
  if (own != nullptr) binders.modules.push_back(&module);
  // A plain import or definition replaces what a star above it brought in.
  const NodeId first = own != nullptr ? tree.StatementOf(own->bindings.front()) : kNoNode;
  Stars direct;
  const std::vector<std::string_view> sources =
      StarSources(module, direct, tree.Parent(first) == tree.root() ? first : kNoNode);
  const Stars& stars = sources.size() > 1 ? StarsOf(module) : direct;
  binders.is_complete = stars.is_complete;
  if (sources.size() == 1) {
    binders.next = project_.Load(std::string(sources[0]));
    binders.is_complete &= binders.next != nullptr;
  }
  for (const auto& [key, stem] : std::ranges::equal_range(
           stars.globals, KeyOf(Mention::kImport, name), {}, &Stars::Global::first)) {
    Module* source = project_.Load(std::string(stem));
    binders.is_complete &= source != nullptr;
    if (source != nullptr && HasGlobal(*source, name) &&
        (binders.modules.empty() || binders.modules.back() != source))
      binders.modules.push_back(source);
  }
  return binders;
}

// Has kMissing if neither the module nor a project file that it imports with `*` binds the name.
Value Evaluator::Global(Module& module, std::string_view name) {
  const Binders binders = BindersOf(module, name);
  Value value = Ask(About::kPatch, {&module}, 0, name);
  if (!binders.is_complete) value.Join({kLost});
  for (Module* each : binders.modules) {
    value.Join(Ask(About::kVariable,
                   {each, each->names().Own(name, each->tree().root())->bindings.front()}));
    if (each != &module) value.Join(Ask(About::kPatch, {each}, 0, name));
  }
  if (binders.next != nullptr) {
    const Value& offered = Ask(About::kGlobal, {binders.next}, 0, name);
    value.Join(offered.Without(binders.modules.empty() ? 0 : kMissing));
    if (offered.sorts != 0 || !solver_.HasSettled()) return value;
  }
  return binders.modules.empty() ? value.Join({kMissing}) : value;
}

Value Evaluator::GlobalOrBuiltin(Module& module, std::string_view name) {
  const Value& global = Ask(About::kGlobal, {&module}, 0, name);
  if (!global.MayBe(kMissing)) return global;

  Value value = global.Without(kMissing);
  if (library::IsBuiltin(name)) {
    value = Value::Of({Object::Role::kLibraryName, Intern("builtins." + std::string(name))});
    if (!Words{"abs all any max min pow round sum"}.Contains(name)) return value;
  }
  // A library's names are not listed, so the name may come from any that was imported with `*`.
  for (const Ref statement : StarsOf(module).libraries)
    value.Join(Attribute(ModuleNamed(*statement.module, statement.tree().Name(statement.node)),
                         name, statement));
  return value.sorts == 0 ? Value{kLost} : value;
}

Value Evaluator::Patch(Module& module, std::string_view name) {
  Value value;
  for (const Use& access : ModuleAccesses(module, Mention::kStore, name)) {
    // A file that cannot be read is not taken to replace what this one imports or defines.
    const Variable* variable =
        access.is_open() ? module.names().Own(name, module.tree().root()) : nullptr;
    const bool is_assigned =
        variable != nullptr && module.tree().Is(variable->bindings[0], Kind::kName) &&
        !module.tree().Is(module.tree().Parent(variable->bindings[0]), Kind::kAlias);
    if (!access.is_open() || is_assigned) value.Join(StoredBy(access));
  }
  return value;
}

// The `file` of each use is the one whose variable it takes, or kAnyModule.
Uses Evaluator::Importers(Module& any, std::string_view name) {
  Uses uses;
  std::map<Module*, std::vector<Module*>> binders_by_source;
  const auto add = [&](Module* source, Ref reader) {
    const auto [entry, is_new] = binders_by_source.try_emplace(source);
    for (std::set<Module*> seen; is_new && source != nullptr && seen.insert(source).second;) {
      const Binders binders = BindersOf(*source, name);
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
  for (Module* module : Find(any, Mention::kImport, name).modules) {
    const Tree& tree = module->tree();
    const bool has_star = !module->names().Occurrences("*").empty();
    for (const NodeId id : module->names().Occurrences(name)) {
      if (tree.Is(id, Kind::kAlias) && tree.Is(tree.Parent(id), Kind::kImportFrom)) {
        const Value sources = ModuleNamed(*module, tree.Name(tree.Parent(id)));
        if (sources.MayBe(kLost) && project_.IsMentioned(any, Mention::kRead, kModuleAlias))
          uses.push_back({Use::How::kRead, {module, id}, kAnyModule});
        for (const Object& source : sources.objects) {
          if (source.role == Object::Role::kModule)
            add(project_.Load(std::string(source.name)), {module, id});
        }
      } else if (has_star && IsRead(tree, id)) {
        const Variable* variable = module->names().VariableOf(id);
        if (variable == nullptr || variable->scope == tree.root()) add(module, {module, id});
      }
    }
  }
  return uses;
}

// With `name`, also a module that gets that from it through `*`. An owner that is lost may be any
// module, if the program imports some by a text.
bool Evaluator::MayBeModule(Ref owner, Module& module, std::string_view name, bool counts_lost) {
  const Value& value = Of(owner);
  for (const Object& each : value.objects) {
    Module* source =
        each.role == Object::Role::kModule ? project_.Load(std::string(each.name)) : nullptr;
    if (source == &module || (source != nullptr && Offers(*source, module, name))) return true;
  }
  return counts_lost && value.MayBe(kLost) && !is_glance_ &&
         project_.IsMentioned(module, Mention::kRead, kAnyModule);
}

// Whether its variables may be read without naming the module.
bool Evaluator::IsOpenToReads(Module& module) {
  return project_.IsMentioned(module, Mention::kRead, kAnyModule) ||
         project_.IsMentioned(module, Mention::kImport, kAnyName);
}

// Whatever a computed name is stored into, nobody means to replace the imports of a module that
// cannot be told.
Uses Evaluator::ModuleReflections(Module& module, Mention mention) {
  Uses uses;
  const bool is_store = mention == Mention::kStore;
  ModuleSet modules{&module};
  const bool is_exposed = project_.MayBeHeld(module) || (!is_store && IsOpenToReads(module));
  const Project::Search& search = is_exposed ? FindDoubts(module, mention, kAnyName) : nothing_;
  modules.insert(search.modules.begin(), search.modules.end());
  if (!search.unread.empty())
    uses.push_back({Use::How::kUnread, {&module, module.tree().root()}, search.unread});
  for (Module* other : modules) {
    const Tree& tree = other->tree();
    for (const Reflection& reflection : other->reflections()) {
      if (reflection.owner != kNoNode && (reflection.name || !is_exposed)) continue;
      if (!(is_store ? reflection.writes : reflection.reads)) continue;
      // `locals()` in a function has only the function's own names.
      const bool is_global = Words{"globals eval exec"}.Contains(tree.Name(reflection.node)) ||
                             other->names().FrameOf(reflection.node) == tree.root();
      const bool reaches =
          reflection.owner == kNoNode
              ? is_global &&
                    (other == &module || (!reflection.writes && Offers(*other, module, {})))
              : (reflection.has_any_owner
                     ? reflection.reads
                     : tree.Name(reflection.owner) != "self" &&
                           MayBeModule({other, reflection.owner}, module, {}, !reflection.writes));
      if (reaches) uses.push_back({Use::How::kByText, {other, reflection.node}});
    }
  }
  return uses;
}

Uses Evaluator::ModuleAccesses(Module& module, Mention mention, std::string_view name) {
  Uses uses;
  const bool is_store = mention == Mention::kStore;
  const auto is_module = [&](Ref owner) {
    return MayBeModule(owner, module, is_store ? "-" : name, true);
  };
  const bool is_exposed =
      project_.MayBeHeld(module) ||
      (is_store ? project_.IsMentioned(module, Mention::kRead, kAnyModule) : IsOpenToReads(module));
  const Project::Search& search =
      !is_exposed ? nothing_
                  : (is_store ? FindDoubts(module, mention, name) : Find(module, mention, name));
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
          Reaches({other, reflection.node}, mention, name) &&
          (reflection.has_any_owner || is_module({other, reflection.owner})))
        uses.push_back({Use::How::kByText, {other, reflection.node}});
    }
  }
  for (const Use& use :
       AskUses(is_store ? About::kReflectiveStores : About::kReflectiveReads, {&module})) {
    if (use.is_open() || Reaches(use.ref, mention, name)) uses.push_back(use);
  }
  return uses;
}

Uses Evaluator::OutsideReads(Module& module, std::string_view name) {
  Uses uses = ModuleAccesses(module, Mention::kRead, name);
  const Project::Search& search = Find(module, Mention::kImport, name);
  if (!search.unread.empty())
    uses.push_back({Use::How::kUnread, {&module, module.tree().root()}, search.unread});
  if (search.modules.empty() || module.path().empty()) return uses;
  const Uses& all = AskUses(About::kImporters, {search.modules[0]}, 0, name);
  if (std::ranges::binary_search(all, kTooMuch, {}, &Use::file))
    uses.push_back({Use::How::kUnread, {&module, module.tree().root()}, kTooMuch});
  for (const std::string_view file : {std::string_view(module.path()), kAnyModule}) {
    for (const Use& use : std::ranges::equal_range(all, file, {}, &Use::file))
      uses.push_back({Use::How::kRead, use.ref});
  }
  return uses;
}

// Whether `name` in one module, or any name if it is empty, may be another's through `*`.
bool Evaluator::Offers(Module& source, Module& binder, std::string_view name) {
  return (name.empty() || HasGlobal(binder, name)) &&
         StarsOf(source).stems.contains(StemOf(binder.path()));
}

}  // namespace irtool
