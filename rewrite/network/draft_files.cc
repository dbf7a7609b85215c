#include "rewrite/network/draft_files.h"

#include <algorithm>

#include "ir/network/edit/supply.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"

namespace irtool::network {
namespace {

// A name by which one file imports the other: one that it uses already, or else that of a
// neighbour.
std::string ModuleName(Project& project, Module& importer, const std::string& home) {
  const Tree& tree = importer.tree();
  std::vector<std::string> names;
  for (const NodeId statement : importer.names().imports()) {
    if (tree.Is(statement, Kind::kImportFrom)) names.emplace_back(tree.Name(statement));
  }
  const bool is_in_package = project.Exists(PathIn(FolderOf(importer.path()), "__init__"));
  const std::string stem = StemOf(home);
  if (is_in_package) names.push_back("." + stem.substr(stem.rfind('/') + 1));
  for (size_t slash = stem.rfind('/'); slash != stem.npos && slash > 0;
       slash = stem.rfind('/', slash - 1))
    names.push_back(Replaced(stem.substr(slash + 1), "/", "."));
  for (const std::string& name : names) {
    const bool is_spellable = name.find_first_of("- ") == name.npos;
    if (is_spellable && project.Locate(importer, name) == stem) return name;
  }
  throw EditError("nothing shows how " + importer.path() + " would import " + home);
}

}  // namespace

DraftFiles::File::File(const Source& source) : tree(python::Parse(source)), editor(*tree) {}

DraftFiles::File& DraftFiles::At(const std::string& path) {
  const auto known = files_.find(path);
  return known != files_.end()
             ? known->second
             : files_.try_emplace(path, network_.FileAt(path).source()).first->second;
}

void DraftFiles::Import(const std::string& path, const std::string& home, const std::string& name) {
  if (path == home) return;
  Module* importer = source_.ModuleAt(path);
  if (importer == nullptr || !importer->names().Occurrences(name).empty())
    throw EditError("`" + name + "` does not mean the same in " + path);
  At(path).imports[name] = ModuleName(source_.project(), *importer, home) + "." + name;
}

std::string DraftFiles::FreshName(const std::string& path, const std::string& stem) {
  const Tree& tree = *At(path).tree;
  std::string name = stem;
  for (int suffix = 2; tree.symbols().Find(name) != Symbol::kNone; ++suffix) {
    name = stem + std::to_string(suffix);
  }
  return name;
}

void DraftFiles::ProvideNames(const std::string& path, Body& body) {
  const Tree& tree = body.tree();
  std::vector<std::string> names;
  for (const NodeId id : tree.Subtree(body.block())) {
    if (IsRead(tree, id) && !body.code->dataflow.ProvidersOf(id).local)
      names.emplace_back(tree.Name(id));
  }
  for (const Held& held : body.held) {
    if (held.constructor.empty()) {
      throw EditError(
          "the constructor call of `self" + held.target +
          "` cannot be recovered, or its weights are shared: give the layer as source text");
    }
    std::ranges::copy(FreeNames(held.constructor), std::back_inserter(names));
  }

  const std::string& home = network_.layers().Describe(body.context.function).path;
  const auto global = [&](const std::string& file, const std::string& name) {
    Module* module = source_.ModuleAt(file);
    return module != nullptr ? source_.GlobalIn(*module, name) : kNoObject;
  };
  for (const std::string& name : names) {
    const auto binding = std::ranges::find(body.context.bindings, name, &Binding::name);
    const bool is_bound = binding != body.context.bindings.end();
    if (!is_bound && home == path) continue;
    if (is_bound && binding->dotted.empty()) {
      throw EditError("`" + name + "` cannot be imported: define it at the top of a module");
    }
    const ObjectIds located = is_bound ? Layers(source_).Locate(binding->dotted) : ObjectIds();
    const ObjectId wanted =
        is_bound ? (located.empty() ? kNoObject : located[0]) : global(home, name);
    const ObjectId present = global(path, name);
    if (wanted == present && (!is_bound || present != kNoObject)) continue;
    const std::string library_name = source_.LibraryNameOf(wanted);
    if (present != kNoObject || (!is_bound && library_name.empty())) {
      throw EditError("`" + name + "` does not mean the same in " + path);
    }
    const std::string dotted = is_bound ? binding->dotted : library_name;
    if (At(path).imports.try_emplace(name, dotted).first->second != dotted) {
      throw EditError("two edits need the name `" + name + "` for different things");
    }
  }
}

}  // namespace irtool::network
