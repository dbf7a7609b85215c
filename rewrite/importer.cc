#include "rewrite/importer.h"

#include <algorithm>

#include "ir/analysis/library.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"

namespace irtool {
namespace {

// The dotted name that an import binds to `name`; empty if `name` is bound some other way.
std::string ImportedAs(const Tree& tree, NodeId name) {
  const NodeId alias = tree.Parent(name);
  if (!tree.Is(alias, Kind::kAlias)) return {};
  const NodeId statement = tree.Parent(alias);
  if (tree.Is(statement, Kind::kImportFrom)) {
    return std::string(tree.Name(statement)).append(".").append(tree.Name(alias));
  }
  return std::string(tree.Name(tree[alias].variant == Variant::kRenamed ? alias : name));
}

// The imports that have run whenever `use` does, from the outermost. They are read from the tree,
// to see those that earlier fixes added. One in a `try` counts: with a Tensor at hand, it worked.
std::vector<NodeId> ImportsBefore(const Tree& tree, NodeId use) {
  std::vector<NodeId> imports;
  const auto add = [&](NodeId statement) {
    if (tree.Is(statement, Kind::kImport) || tree.Is(statement, Kind::kImportFrom))
      imports.push_back(statement);
  };
  for (NodeId inner = tree.StatementOf(use); inner != kNoNode;
       inner = tree.StatementOf(tree.Parent(inner))) {
    if (tree.Is(tree.Parent(tree.Parent(inner)), Kind::kClassDef)) continue;
    for (NodeId earlier = tree.Previous(inner); earlier != kNoNode;
         earlier = tree.Previous(earlier)) {
      add(earlier);
      if (!tree.Is(earlier, Kind::kTry)) continue;
      for (const NodeId guarded : tree.Children(tree.First(earlier))) add(guarded);
    }
  }
  std::ranges::reverse(imports);
  return imports;
}

// Whether `name` means `dotted` at `use`, or nothing else that the file had before this round.
bool IsUnshadowed(Names& names, NodeId use, std::string_view name, const std::string& dotted) {
  const Variable* variable = names.Lookup(name, names.ScopeOf(use));
  return variable == nullptr || std::ranges::all_of(variable->bindings, [&](NodeId binding) {
           return ImportedAs(names.tree(), binding) == dotted;
         });
}

bool IsUsed(const Names& names, std::string_view name) {
  return std::ranges::any_of(names.Occurrences(name), [&](NodeId id) {
    const Kind kind = names.tree()[id].kind;
    return kind == Kind::kName || kind == Kind::kParameter || kind == Kind::kFunctionDef ||
           kind == Kind::kClassDef;
  });
}

}  // namespace

void AddImport(Editor& editor, const std::string& name, const std::string& dotted) {
  const Tree& tree = editor.tree();
  NodeId previous = python::Docstring(tree, tree.root());
  bool after_package = false;
  for (const NodeId statement : tree.Children(tree.root())) {
    if (tree.Is(statement, Kind::kFunctionDef) || tree.Is(statement, Kind::kClassDef)) break;
    if (!tree.Is(statement, Kind::kImport) && !tree.Is(statement, Kind::kImportFrom)) continue;
    bool same_package = false;
    for (const NodeId alias : tree.Children(statement)) {
      const std::string imported = ImportedAs(tree, tree.First(alias));
      if (imported == dotted && tree.Name(tree.First(alias)) == name) return;
      same_package |= library::Package(imported) == library::Package(dotted);
    }
    if (same_package || !after_package) previous = statement;
    after_package |= same_package;
  }
  const size_t dot = dotted.rfind('.');
  std::string text = dot == std::string::npos
                         ? "import " + dotted
                         : "from " + dotted.substr(0, dot) + " import " + dotted.substr(dot + 1);
  if (name != library::LastPart(dotted)) text += " as " + name;
  const NodeId statement = python::ParseStatement(editor, text);
  if (previous != kNoNode) return python::InsertStatement(editor, tree.root(), previous, statement);
  // The comments at the top stay there.
  const NodeId first = tree.First(tree.root());
  const std::string comments = editor.LayoutOf(first).comments;
  python::InsertBefore(editor, first, statement);
  editor.SetComments(first, {});
  editor.SetComments(statement, comments);
}

std::string RequireImport(Editor& editor, Names& names, NodeId use, std::string_view package,
                          std::string_view member) {
  const Tree& tree = editor.tree();
  const std::string wanted = std::string(package).append(".").append(member);
  std::string through_package;
  NodeId neighbour = kNoNode;
  const std::vector<NodeId> imports = ImportsBefore(tree, use);
  for (const NodeId statement : imports) {
    for (const NodeId alias : tree.Children(statement)) {
      const NodeId name = tree.First(alias);
      const std::string dotted =
          name == kNoNode ? std::string(tree.Name(statement)) : ImportedAs(tree, name);
      if (library::Package(dotted) != package) continue;
      if (neighbour == kNoNode || tree.Next(neighbour) == statement) neighbour = statement;
      if (name == kNoNode || !IsUnshadowed(names, use, tree.Name(name), dotted)) continue;
      if (dotted == wanted) return std::string(tree.Name(name));
      if (dotted == package)
        through_package = std::string(tree.Name(name)).append(".").append(member);
    }
  }
  if (!through_package.empty()) return through_package;
  if (neighbour == kNoNode)
    throw EditError("`" + wanted + "` is not imported here: import it, and run again");

  std::string name(member);
  // A module that is imported with `*` may bring another `ops`.
  if (IsUsed(names, name) || !names.Occurrences("*").empty()) name = "ms_" + name;
  while (IsUsed(names, name)) name += '_';
  std::string text = "from " + std::string(package) + " import " + std::string(member);
  if (name != member) text.append(" as ").append(name);
  python::InsertStatement(editor, tree.Parent(neighbour), neighbour,
                          python::ParseStatement(editor, text));
  return name;
}

}  // namespace irtool
