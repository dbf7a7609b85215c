// Import statements, and the names that a module has.
#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

const Module& FileOf(const Frame& frame) { return *frame.module->site.module; }

// The module that an alias names, or takes a name from.
std::string_view SourceOf(const Tree& tree, NodeId alias) {
  const NodeId statement = tree.Parent(alias);
  return tree.Name(tree.Is(statement, Kind::kImportFrom) ? statement : alias);
}

bool IsExported(Machine& m, Object* module, Name name) {
  const Datum all = Force(m, module->attributes->table().Get(m.Intern("__all__")));
  if (module->is_stand_in) return true;
  return all ? Truth(m, Contains(m, all, name)) != false : !name->starts_with('_');
}

// Most files of a package are not even parsed to see that they lack a name.
bool MayHave(Machine& m, const std::string& stem, Name name) {
  if (!IsInstalled(stem) || m.modules.contains(stem)) return true;
  const auto [entry, is_new] = m.texts.try_emplace(stem);
  try {
    if (is_new)
      entry->second =
          ReadFile(stem + (m.project.Exists(stem + "/__init__") ? "/__init__.py" : ".py"));
  } catch (const InputError&) {
    return false;
  }
  const std::string& text = entry->second;
  if (text.find("import *") != text.npos) return true;
  for (size_t at = text.find(*name); at != text.npos; at = text.find(*name, at + 1)) {
    const char after = text[at + name->size()];
    if (after != '_' && std::isalnum(static_cast<unsigned char>(after)) == 0) return true;
  }
  return false;
}

Datum FindStarred(Machine& m, Object* module, const std::string& star, Name name,
                  bool is_declared) {
  const std::string place = LocateModule(m, *module->site.module, star);
  if (place.empty()) return {};
  if (place.starts_with('/') && !MayHave(m, place, name)) return {};
  const Datum source = ModuleAt(m, place);
  if (!source.Is(Type::kModule)) return {};
  Datum found = FindGlobal(m, source.object(), name);
  if (!found && !source->is_stand_in && m.modules.contains(place + "/" + *name))
    found = m.modules[place + "/" + *name];
  return found && (is_declared || IsExported(m, source.object(), name)) ? found : Datum();
}

// How much of the name a module's own name shares, as `modeling_gpt2` does of `GPT2Model`.
size_t Likeness(const std::string& star, Name name) {
  const std::string wanted = Replaced(Lowered(*name), "_", "");
  const std::string own = Replaced(Lowered(library::LastPart(star)), "_", "");
  const auto shared = static_cast<size_t>(std::ranges::mismatch(wanted, own).in1 - wanted.begin());
  return shared == own.size() ? 2 * shared : shared;
}

Datum SearchStars(Machine& m, Object* module, Name name) {
  const ModuleState& state = m.module_states[module];
  const std::vector stars(state.stars.rbegin(), state.stars.rend());
  for (const std::string& star : stars) {
    if (const Datum found = FindStarred(m, module, star, name, false)) return found;
  }
  if (name->starts_with("__") || (!module->is_stand_in && FindInModule(m, m.builtins, name)))
    return {};
  if (!state.stem.empty() && m.project.Exists(state.stem + "/" + *name)) return {};
  std::vector<std::pair<size_t, std::string>> declared;
  declared.reserve(state.declared_stars.size());
  for (const std::string& star : state.declared_stars)
    declared.emplace_back(Likeness(star, name), star);
  std::ranges::stable_sort(declared, std::greater(), &std::pair<size_t, std::string>::first);
  for (const auto& [likeness, star] : declared) {
    if (const Datum found = FindStarred(m, module, star, name, true)) return found;
  }
  // A module that cannot be read may have any name.
  for (const std::string& star : module->is_stand_in ? std::vector<std::string>() : stars) {
    const std::string place = LocateModule(m, *module->site.module, star);
    if (!place.starts_with('/') && !star.starts_with('.'))
      return LibraryName(m, star + "." + *name);
    if (place.empty()) return m.heap.Unknown(sort::kLost, module->site);
  }
  return {};
}

void AddStar(Machine& m, Frame& frame, std::string_view star, Datum source) {
  ModuleState& state = m.module_states[frame.module];
  state.stars.emplace_back(star);
  state.starred.clear();
  if (!source.Is(Type::kModule)) return;
  for (const Entry& entry : std::vector(source->attributes->table().entries())) {
    if (entry.key.Is(Type::kStr) && IsExported(m, source.object(), entry.key.name()))
      Store(m, frame, entry.key.name(), entry.value);
  }
}

// The project's own files run at once, for what they register and patch. Others run when needed.
bool IsOwn(Machine& m, Frame& frame, std::string_view source) {
  if (frame.unit->is_lazy || IsInstalled(FileOf(frame).path())) return false;
  const Datum added = m.named.contains("sys") ? StandIn(m, "sys", "path") : Datum();
  const bool may_be_near =
      m.project.Locate(FileOf(frame), source) || (added.Is(Type::kList) && !added->items().empty());
  const std::string place = may_be_near ? LocateModule(m, FileOf(frame), source) : "";
  return place.starts_with('/') && !IsInstalled(place);
}

}  // namespace

Datum ImportModule(Machine& m, const Module& importer, std::string_view name) {
  const std::string place = LocateModule(m, importer, name);
  if (!place.empty()) return ModuleAt(m, place);
  if (!m.paths.catchers.empty())
    Raise(m, "ModuleNotFoundError", "No module named '" + std::string(name) + "'");
  return name.starts_with('.') ? m.Unknown(sort::kLost) : LibraryName(m, std::string(name));
}

Datum ImportedBy(Machine& m, Frame& frame, NodeId alias) {
  const Tree& tree = frame.tree();
  SetSite(m, frame, alias);
  const std::string_view source = SourceOf(tree, alias);
  if (tree.Is(tree.Parent(alias), Kind::kImport)) {
    const bool binds_top =
        tree[alias].variant != Variant::kRenamed && library::Package(source) != source;
    if (!binds_top || IsOwn(m, frame, source) || !m.paths.catchers.empty()) {
      const Datum module = ImportModule(m, FileOf(frame), source);
      if (!binds_top) return module;
    }
    return ImportModule(m, FileOf(frame), library::Package(source));
  }
  const Datum module = ImportModule(m, FileOf(frame), source);
  const Name name = m.Intern(tree.Name(alias));
  const Datum found = FindAttribute(m, module, name);
  if (!found && m.paths.catchers.empty()) return m.Unknown(sort::kLost);
  return Present(m, found, "ImportError", "cannot import name '" + *name + "'");
}

void RunImport(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  for (const NodeId alias : tree.Children(statement)) {
    const std::string_view source = SourceOf(tree, alias);
    const bool is_own = IsOwn(m, frame, source);
    const bool is_guarded = !m.paths.catchers.empty() &&
                            (m.paths.catchers.back().frame == &frame || !frame.unit->is_lazy);
    const Datum module = is_own || is_guarded ? ImportModule(m, FileOf(frame), source) : Datum();
    if (tree.Name(alias) == "*") {
      AddStar(m, frame, source, is_own ? module : Datum());
      continue;
    }
    // In a circle of imports, the name may not be there yet.
    const bool is_ready = frame.kind != Frame::Kind::kModule || is_guarded ||
                          (is_own && (tree.Is(statement, Kind::kImport) ||
                                      FindAttribute(m, module, m.Intern(tree.Name(alias)))));
    Store(m, frame, m.NameOf(frame, tree.First(alias)),
          is_ready ? ImportedBy(m, frame, alias) : Defer(m, frame, alias));
  }
}

void DeclareImport(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  for (const NodeId alias : tree.Children(statement)) {
    if (tree.Name(alias) == "*") {
      m.module_states[frame.module].declared_stars.emplace_back(SourceOf(tree, alias));
    } else if (const Name name = m.NameOf(frame, tree.First(alias));
               !frame.variables->table().Get(name)) {
      Store(m, frame, name, Defer(m, frame, alias));
    }
  }
}

Datum FindGlobal(Machine& m, Object* module, Name name) {
  const Table& variables = module->attributes->table();
  if (const Datum own = Force(m, variables.Get(name))) return own;
  ModuleState& state = m.module_states[module];
  if (state.stars.empty() && state.declared_stars.empty()) return {};
  // Modules that import each other with `*` would otherwise be searched along every path.
  if (const auto [known, is_new] = state.starred.try_emplace(name); !is_new) return known->second;
  const Scoped deeper(m.depth, m.depth + 4);
  if (m.depth > 900 || (m.speculates() && !module->is_stand_in)) {
    state.starred.erase(name);
    return m.Unknown(sort::kLost);
  }
  const Datum found = SearchStars(m, module, name);
  return state.starred[name] = found;
}

Datum FindInModule(Machine& m, Object* module, Name name) {
  if (const Datum own = FindGlobal(m, module, name)) return own;
  if (module == m.builtins) {
    return Words(Builtin(m, "_unmodelled").text()).Contains(*name)
               ? LibraryName(m, "builtins." + *name)
               : Datum();
  }
  if (module->is_stand_in) return LibraryName(m, *module->name + "." + *name);
  const std::string stem = m.module_states[module].stem + "/" + *name;
  if (stem.starts_with('/') && stem.size() > name->size() + 1 && m.project.Exists(stem))
    return ModuleAt(m, stem);
  const Datum hook = name->starts_with("__") ? Datum() : FindGlobal(m, module, m.special.getattr);
  if (hook) return Catching(m, "AttributeError", [&] { return Call(m, hook, Passing({name})); });
  return module->is_open || module->attributes->table().has_vague_keys()
             ? Join(m.heap, m.Unknown(sort::kLost), {})
             : Datum();
}

}  // namespace irtool::interpreter
