// Where a module is, and its object. The frameworks and much of Python's own library are not read:
// the small modules in library/ stand in for them.
#include <algorithm>
#include <filesystem>

#include "ir/interpreter/language.h"
#include "ir/interpreter/library/sources.h"
#include "ir/operators/library.h"
#include "ir/project/imports.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

// Whether its source is never followed.
bool IsLibrary(std::string_view package) {
  return SourceOfStandIn(package) != nullptr || library::IsStandardModule(package) ||
         (library::IsKnownPackage(package) && package != "torchvision") ||
         Words{"PIL irtool matplotlib"}.Contains(package);
}

bool IsPackage(Machine& m, const std::string& folder) {
  return m.project.Exists(PathIn(folder, "__init__"));
}

// The folder that has the topmost package around a module.
std::string RootOf(Machine& m, const std::string& stem) {
  std::string root = FolderOf(stem);
  while (root.size() > 1 && IsPackage(m, root)) root = FolderOf(root);
  // A package may have a folder without `__init__.py` inside it.
  for (const std::string_view home : {"/site-packages/", "/dist-packages/"}) {
    if (const size_t at = stem.rfind(home); at != stem.npos)
      return stem.substr(0, at + home.size() - 1);
  }
  return root;
}

std::string DottedFrom(const std::string& root, const std::string& stem) {
  return Replaced(stem.substr(std::min(root.size() + (root.ends_with('/') ? 0 : 1), stem.size())),
                  "/", ".");
}

Object* NewModule(Machine& m, const std::string& dotted, Module* file) {
  Object* module = m.New(Type::kModule);
  module->name = m.Intern(dotted);
  module->site = file != nullptr ? Ref{file, file->tree().root()} : Ref();
  Object* variables = m.AttributesOf(module);
  variables->base = module;
  variables->contents.table.Set(m.Intern("__name__"), module->name);
  if (file == nullptr) return module;
  module->frame = &m.NewFrame(Frame::Kind::kModule, m.UnitOf(*file), module, nullptr);
  module->frame->variables = variables;
  module->frame->is_kept = true;
  const bool is_package = file->path().ends_with("/__init__.py");
  const size_t dot = dotted.rfind('.');
  Table& table = variables->contents.table;
  table.Set(m.Intern("__file__"), m.Text(file->path()));
  table.Set(m.Intern("__package__"),
            m.Text(is_package ? dotted : dotted.substr(0, dot == dotted.npos ? 0 : dot)));
  if (is_package) table.Set(m.Intern("__path__"), m.List({m.Text(FolderOf(file->path()))}));
  for (const std::string_view name : {"__spec__", "__doc__"})
    table.Set(m.Intern(name), m.Unknown(sort::kForeign));
  return module;
}

Object* ModuleWithStem(Machine& m, const std::string& stem, Module* file) {
  const std::string folder = FolderOf(stem);
  if (!m.modules.contains(stem) && stem.starts_with('/') && stem.size() > 1 &&
      IsPackage(m, folder) && m.depth < 800) {
    const Scoped deeper(m.depth, m.depth + 8);
    ModuleAt(m, folder);
  }
  if (const auto known = m.modules.find(stem); known != m.modules.end()) return known->second;
  if (file == nullptr) file = m.project.Load(stem);
  const bool is_folder = file == nullptr && !m.project.Exists(stem + "/__init__") &&
                         std::filesystem::is_directory(stem);
  Object* module = nullptr;
  {
    const Heap::Timeless timeless(m.heap);
    const std::string root = RootOf(m, stem);
    if (IsInstalled(stem)) m.installation.AddFolder(root);
    module = m.modules[stem] =
        NewModule(m, stem.starts_with('/') ? DottedFrom(root, stem) : "model", file);
    module->is_open = file == nullptr && !is_folder;
  }
  m.module_states[module].stem = stem;
  if (file == nullptr) return module;
  m.UnitOf(*file).is_lazy = m.defers_all || IsInstalled(stem);
  RunModule(m, module);
  return module;
}

std::string LocateRelative(Machine& m, const Module& importer, std::string_view name) {
  const std::optional<std::string> stem = m.project.Locate(importer, name);
  if (!stem) return "";
  // A framework's own file, as the model, still gets the stand-ins.
  const std::string dotted = DottedFrom(RootOf(m, *stem), *stem);
  return IsInstalled(*stem) && IsLibrary(library::Package(dotted)) ? dotted : *stem;
}

}  // namespace

Object* StandIn(Machine& m, std::string_view module) {
  if (const auto known = m.named.find(module); known != m.named.end())
    return known->second != nullptr && known->second->type == Type::kModule ? known->second
                                                                            : nullptr;
  const std::string_view* source = SourceOfStandIn(module);
  if (source == nullptr) return nullptr;
  Object* made = nullptr;
  {
    const Heap::Timeless timeless(m.heap);
    Module& file = m.project.Add("", python::Parse(Source::FromText(std::string(*source))));
    m.UnitOf(file).is_stand_in = m.UnitOf(file).is_lazy = true;
    made = m.named[std::string(module)] = NewModule(m, std::string(module), &file);
    made->is_stand_in = true;
    AddNatives(m, made);
  }
  RunModule(m, made);
  return made;
}

Datum StandIn(Machine& m, std::string_view module, std::string_view name) {
  return FindInModule(m, StandIn(m, module), m.Intern(name));
}

Object* ModuleOf(Machine& m, Module& file) {
  return ModuleWithStem(
      m,
      file.path().empty() ? std::to_string(std::bit_cast<uintptr_t>(&file)) : StemOf(file.path()),
      &file);
}

Object* EmptyModule(Machine& m, Module& file) {
  const Heap::Timeless timeless(m.heap);
  return NewModule(m, "", &file);
}

std::string LocateModule(Machine& m, const Module& importer, std::string_view name) {
  if (name.starts_with('.')) return LocateRelative(m, importer, name);
  const std::string package(library::Package(name));
  if (IsLibrary(package) || m.standard_packages.contains(package)) return std::string(name);
  const std::string relative = Replaced(std::string(name), ".", "/");
  const auto has_source = [&](const std::string& stem) {
    return m.project.Exists(stem) &&
           (name != package || IsPackage(m, stem) || !std::filesystem::is_directory(stem));
  };
  const std::optional<std::string> near =
      IsInstalled(importer.path()) ? std::nullopt : m.project.Locate(importer, name);
  if (near && has_source(*near)) return *near;
  const Datum added = m.named.contains("sys") ? StandIn(m, "sys", "path") : Datum();
  for (const Datum folder : added.Is(Type::kList) ? added->items() : Data()) {
    const std::string stem =
        folder.Is(Type::kStr)
            ? PathIn(RealPath(folder.text().empty() ? "." : folder.text()), relative)
            : "";
    if (!stem.empty() && has_source(stem)) return stem;
  }
  if (const std::optional<std::string> folder = m.installation.FolderWith(package)) {
    if (folder->empty()) m.standard_packages.insert(package);
    if (folder->empty()) return std::string(name);
    if (m.project.Exists(PathIn(*folder, relative))) return PathIn(*folder, relative);
  }
  if (near) return *near;
  // The program may be started from elsewhere in the project.
  if (importer.path().empty() || IsInstalled(importer.path()) || !m.paths.catchers.empty())
    return "";
  if (std::string here = PathIn(RealPath("."), relative); has_source(here)) return here;
  const Index::Guess& guess = m.project.ModulesNamed(importer, name);
  return guess.stems.size() == 1 ? guess.stems[0] : "";
}

Datum ModuleAt(Machine& m, const std::string& place) {
  if (place.starts_with('/') && m.speculates() && !m.modules.contains(place))
    return m.Unknown(sort::kLost);
  return place.starts_with('/') ? ModuleWithStem(m, place, nullptr) : LibraryName(m, place);
}

}  // namespace irtool::interpreter
