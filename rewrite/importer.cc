#include "rewrite/importer.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"

namespace irtool {
namespace {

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
           return ImportedAs(names.tree(), binding) == dotted ||
                  !names.tree().IsAttached(binding) ||
                  (names.tree().Is(names.tree().Parent(binding), Kind::kAssign) &&
                   names.tree()[names.tree().Last(names.tree().Parent(binding))].variant ==
                       Variant::kNone);
         });
}

bool IsUsed(const Names& names, std::string_view name) {
  return std::ranges::any_of(names.Occurrences(name), [&](NodeId id) {
    const Kind kind = names.tree()[id].kind;
    return kind == Kind::kName || kind == Kind::kParameter || kind == Kind::kFunctionDef ||
           kind == Kind::kClassDef;
  });
}

std::string ImportText(const std::string& dotted, std::string_view name) {
  const size_t dot = dotted.rfind('.');
  const std::string text = dot == std::string::npos ? "import " + dotted
                                                    : "from " + dotted.substr(0, dot) + " import " +
                                                          dotted.substr(dot + 1);
  return name == library::LastPart(dotted) ? text : text + " as " + std::string(name);
}

// Whether a new import may bind the name: nothing has it, not even an import that a fix added.
bool IsFree(Place place, NodeId use, std::string_view name, std::string_view dotted) {
  const Tree& tree = place.module->tree();
  for (const NodeId statement : ImportsBefore(tree, use)) {
    for (const NodeId alias : tree.Children(statement)) {
      if (tree.Name(tree.First(alias)) == name) return false;
    }
  }
  return !IsUsed(place.names(), name) && !place.project->IsTakenByStar(*place.module, name, dotted);
}

// Of `import a.b as c`, or of a `from`.
NodeId ParseAlias(Editor& editor, const std::string& statement) {
  return editor.Detach(editor.tree().First(python::ParseStatement(editor, statement)));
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
  const NodeId statement = python::ParseStatement(editor, ImportText(dotted, name));
  if (previous != kNoNode) return python::InsertStatement(editor, tree.root(), previous, statement);
  // The comments at the top stay there.
  const NodeId first = tree.First(tree.root());
  const std::string comments = editor.LayoutOf(first).comments;
  python::InsertBefore(editor, first, statement);
  editor.SetComments(first, {});
  editor.SetComments(statement, comments);
}

std::string RequireName(Editor& editor, Place place, NodeId use, std::string_view dotted) {
  Names& names = place.names();
  const NodeId near = place.import;
  const Tree& tree = editor.tree();
  std::string last(library::LastPart(dotted));
  if (dotted.starts_with("builtins.")) {
    const Variable* variable = names.Lookup(last, names.ScopeOf(use));
    const bool is_hidden =
        variable != nullptr && std::ranges::any_of(variable->bindings, [&](NodeId id) {
          return ImportedAs(tree, id) != "numpy." + last;
        });
    const auto is_of_torch = [&](NodeId star) { return tree.Name(tree.Parent(star)) == "torch"; };
    if (is_hidden || place.project->IsTakenByStar(*place.module, last, dotted) ||
        std::ranges::any_of(names.Occurrences("*"), is_of_torch))
      throw EditError("`" + last + "` means something else here");
    return last;
  }
  std::vector<NodeId> imports = ImportsBefore(tree, use);
  // A function may run after an import that stands below it.
  for (NodeId later = tree.IsAttached(near) && std::ranges::count(imports, near) == 0 ? near
                                                                                      : kNoNode;
       tree.Is(later, Kind::kImport) || tree.Is(later, Kind::kImportFrom); later = tree.Next(later))
    imports.push_back(later);
  std::string best;
  size_t longest = 0;
  NodeId neighbour = kNoNode;
  const std::string_view package = library::Package(dotted);
  for (const NodeId statement : imports) {
    if (statement == near) neighbour = statement;
    const bool is_from = tree.Is(statement, Kind::kImportFrom);
    for (const NodeId alias : tree.Children(statement)) {
      const NodeId name = tree.First(alias);
      if (name == kNoNode || library::Package(tree.Name(is_from ? statement : alias)) != package)
        continue;
      if (neighbour == kNoNode || (near == kNoNode && tree.Next(neighbour) == statement))
        neighbour = statement;
      const std::string imported = ImportedAs(tree, name);
      // `import collections` need not bring `collections.abc`, nor an old SciPy its parts.
      const bool is_lazy =
          Words{"collections importlib packaging PIL scipy skimage"}.Contains(imported);
      const std::string start = (is_lazy ? std::string(tree.Name(alias)) : imported) + ".";
      const bool leads_there =
          dotted == imported ||
          (dotted.starts_with(start) &&
           (!is_lazy || start != imported + "." || dotted.rfind('.') == imported.size()) &&
           (dotted != "collections.abc" || start != "collections."));
      if (!leads_there || imported.size() <= longest ||
          !IsUnshadowed(names, use, tree.Name(name), imported))
        continue;
      longest = imported.size();
      best = std::string(tree.Name(name)).append(dotted.substr(imported.size()));
    }
  }
  if (!best.empty()) return best;
  if (neighbour == kNoNode && !imports.empty()) neighbour = imports.back();
  if (neighbour == kNoNode)
    throw EditError("`" + std::string(dotted) + "` is not imported here: import it, and run again");

  const std::string module(dotted == "collections.abc" ? dotted
                                                       : dotted.substr(0, dotted.rfind('.')));
  std::string name(library::LastPart(module));
  if (!IsFree(place, use, name, module) || !names.Occurrences("*").empty()) {
    if (name != module) name = std::string(package == "mindspore" ? "ms" : package) + "_" + name;
    while (!IsFree(place, use, name, module) &&
           (name != module || names.Lookup(name, names.ScopeOf(use)) != nullptr))
      name += '_';
  }
  python::InsertStatement(editor, tree.Parent(neighbour), neighbour,
                          python::ParseStatement(editor, ImportText(module, name)));
  return name + std::string(dotted.substr(module.size()));
}

void RemoveImport(Editor& editor, NodeId alias) {
  const Tree& tree = editor.tree();
  const NodeId statement = tree.Parent(alias);
  if (tree.First(statement) == tree.Last(statement)) {
    python::RemoveStatement(editor, statement);
    return;
  }
  const NodeId next = tree.Next(alias);
  const std::string gap = editor.Gap(statement, next != kNoNode ? alias : kNoNode);
  editor.Detach(alias);
  editor.SetGap(statement, next, gap);
}

void RedirectImport(Editor& editor, Place place, NodeId alias, const std::string& dotted,
                    bool keeps_name) {
  const Tree& tree = editor.tree();
  const NodeId statement = tree.Parent(alias);
  const bool is_renamed = tree[alias].variant == Variant::kRenamed;
  std::string name(tree.Name(tree.First(alias)));
  const std::string_view last = library::LastPart(dotted);
  if (!keeps_name && !is_renamed && place.names().Occurrences("*").empty() &&
      IsFree(place, statement, last, dotted))
    name = last;
  if (tree.Is(statement, Kind::kImport))
    return editor.Swap(alias,
                       ParseAlias(editor, "import " + dotted + (is_renamed ? " as " + name : "")));
  const std::string text = ImportText(dotted, name);
  if (tree.Name(statement) == dotted.substr(0, dotted.rfind('.')))
    return editor.Swap(alias, ParseAlias(editor, text));
  if (tree.First(statement) == tree.Last(statement))
    return python::ReplaceStatement(editor, statement, python::ParseStatement(editor, text));
  RemoveImport(editor, alias);
  python::InsertStatement(editor, tree.Parent(statement), statement,
                          python::ParseStatement(editor, text));
}

void RedirectImports(Editor& editor, Place place,
                     const std::vector<std::pair<NodeId, std::string>>& targets) {
  const Tree& tree = editor.tree();
  const auto& [first, dotted] = targets[0];
  const NodeId statement = tree.Parent(first);
  const bool is_star = tree.First(first) == kNoNode;
  const std::string module = is_star ? dotted : dotted.substr(0, dotted.rfind('.'));
  if (tree.Is(statement, Kind::kImportFrom) &&
      tree.Children(statement).ToVector().size() == targets.size()) {
    std::string head = editor.Gap(statement, first);
    const size_t at = head.find(tree.Name(statement));
    if (at == std::string::npos) throw EditError("the module's name is spread out");
    editor.SetGap(statement, first, head.replace(at, tree.Name(statement).size(), module));
    editor.SetName(statement, module);
  }
  for (const auto& [alias, target] : targets) {
    if (!is_star &&
        (tree.Is(statement, Kind::kImport) || ImportedAs(tree, tree.First(alias)) != target))
      RedirectImport(editor, place, alias, target, /*keeps_name=*/true);
  }
}

}  // namespace irtool
