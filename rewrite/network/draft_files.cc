#include "rewrite/network/draft_files.h"

#include <algorithm>
#include <filesystem>

#include "ir/operators/library.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "rewrite/importer.h"
#include "rewrite/network/file_edits.h"

namespace irtool::network {
namespace {

std::string NewModuleFor(const std::filesystem::path& root) {
  const std::string stem = (root.stem() == "__init__" ? root.parent_path() : root).stem();
  return (stem.empty() ? "network" : stem) + "_edited.py";
}

// One for each module, in the usual order.
std::vector<std::string> ImportStatements(const std::map<std::string, std::string>& imports) {
  constexpr size_t kWidest = 100;
  std::map<std::string, std::vector<std::string>> by_module;
  for (const auto& [name, dotted] : imports) {
    const std::string last(library::LastPart(dotted));
    by_module[last == dotted ? "" : dotted.substr(0, dotted.rfind('.'))].push_back(
        last == name ? name : std::string(last).append(" as ").append(name));
  }
  std::vector<std::string> statements;
  for (const auto& [module, names] : by_module) {
    std::string line;
    std::string lines;
    for (const std::string& name : names) {
      if (module.empty()) statements.push_back("import " + name);
      line += (line.empty() ? "" : ", ") + name;
      lines += "    " + name + ",\n";
    }
    const std::string head = "from " + module + " import ";
    if (!module.empty())
      statements.push_back(head +
                           (head.size() + line.size() > kWidest ? "(\n" + lines + ")" : line));
  }
  return statements;
}

}  // namespace

DraftFiles::File::File(const Source& source) : tree(python::Parse(source)), editor(*tree) {
  for (const NodeId id : tree->Children(tree->root())) {
    if (first_definition == kNoNode &&
        (tree->Is(id, Kind::kClassDef) || tree->Is(id, Kind::kFunctionDef)))
      first_definition = id;
  }
}

DraftFiles::DraftFiles(Network& network, SourceObjects& source, const std::string& root_path,
                       bool stands_apart)
    : network_(network),
      source_(source),
      sharing_(network, source),
      stands_apart_(stands_apart || IsInstalled(root_path)),
      new_module_(NewModuleFor(root_path)) {}

DraftFiles::File& DraftFiles::At(const std::string& path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  if (path != new_module_)
    return files_.try_emplace(path, network_.FileAt(path).source()).first->second;
  const std::string root(
      library::LastPart(network_.layers().Describe(network_.root().object).name));
  const std::string text = R"(""")" + root + R"(, with edits.

`)" + root + R"(` takes the original's arguments. `edit` changes an original that is built already.
"""


def edit(self):
    return self
)";
  File& file = files_.try_emplace(path, Source::FromText(text)).first->second;
  file.taken = {"edit", root};
  return file;
}

std::string DraftFiles::FreshName(const std::string& path, const std::string& stem) {
  File& file = At(path);
  std::string name = stem;
  const auto is_mentioned = [&] {
    return path != new_module_ && !network_.ModuleAt(path).names().Occurrences(name).empty();
  };
  for (int suffix = 2; Has(path, name) || is_mentioned(); ++suffix)
    name = stem + std::to_string(suffix);
  file.taken.insert(name);
  return name;
}

bool DraftFiles::Has(const std::string& path, const std::string& name) {
  if (At(path).taken.contains(name)) return true;
  Module* module = path != new_module_ ? source_.ModuleAt(path) : nullptr;
  return module != nullptr && (module->names().Own(name, module->tree().root()) != nullptr ||
                               source_.GlobalIn(*module, name) != kNoObject);
}

std::string DraftFiles::Define(const std::string& path, const std::string& stem,
                               const std::string& text, NodeId neighbour, bool before) {
  File& file = At(path);
  std::string& name = file.definitions[text];
  if (!name.empty()) return name;
  name = FreshName(path, stem);
  if (neighbour == kNoNode) neighbour = file.first_definition;
  if (neighbour == kNoNode) neighbour = file.tree->Last(file.tree->root());
  AddDefinition(file.editor, neighbour, before, Replaced(text, kOwnName, name));
  return name;
}

void DraftFiles::Finish() {
  for (auto& [path, file] : files_) {
    const Tree& tree = *file.tree;
    const NodeId docstring = python::Docstring(tree, tree.root());
    const auto add_first = [&, &editor = file.editor](const std::string& text) {
      python::InsertStatement(editor, tree.root(), docstring, python::ParseStatement(editor, text));
    };
    const bool defers_annotations = file.imports.erase("annotations") > 0;
    if (path == new_module_) {
      const std::vector<std::string> statements = ImportStatements(file.imports);
      std::ranges::for_each(statements.rbegin(), statements.rend(), add_first);
    } else {
      for (const auto& [name, dotted] : file.imports) AddImport(file.editor, name, dotted);
    }
    if (defers_annotations) add_first("from __future__ import annotations");
    if (path == new_module_ && !file.imports.empty())
      file.editor.SetGap(tree.root(), tree.Next(docstring), "\n");
  }
}

}  // namespace irtool::network
