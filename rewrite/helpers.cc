#include "rewrite/helpers.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/tree/printer.h"
#include "rewrite/calls/call_template.h"

namespace irtool {
namespace {

bool IsDefinition(const Tree& tree, NodeId id) {
  return tree.Is(id, Kind::kFunctionDef) || tree.Is(id, Kind::kClassDef);
}

// The first of the file's own definitions below the imports, or else the statement of `use`.
NodeId PlaceFor(const Tree& tree, NodeId use) {
  while (tree.Parent(use) != tree.root()) use = tree.Parent(use);
  NodeId place = use;
  for (NodeId id = use; id != kNoNode; id = tree.Previous(id)) {
    if (tree.Is(id, Kind::kImport) || tree.Is(id, Kind::kImportFrom)) break;
    const bool is_original = tree[id].origin.begin < tree.source().text().size();
    if (is_original && IsDefinition(tree, id)) place = id;
  }
  return place;
}

}  // namespace

bool Helper::Is(const Tree& tree, NodeId statement) const {
  if (!IsDefinition(tree, statement) || !tree.Name(statement).starts_with(name)) return false;
  const NodeId docstring = python::Docstring(tree, tree.Last(statement));
  return docstring != kNoNode && text.find(Print(tree, tree.First(docstring))) != text.npos;
}

std::string Helper::NameIn(Place place) const {
  const Tree& tree = place.module->tree();
  for (std::string candidate(name);; candidate += '_') {
    const auto is_ours = [&](NodeId id) {
      return Is(tree, id) || (!replaces.empty() && ImportedAs(tree, id) == replaces);
    };
    const auto is_anothers = [&](NodeId id) {
      if (!tree.Is(id, Kind::kName) && !IsBinding(tree[id])) return false;
      const Variable* variable = place.names().VariableOf(id);
      return variable == nullptr || !std::ranges::all_of(variable->bindings, is_ours);
    };
    if (std::ranges::none_of(place.names().Occurrences(candidate), is_anothers)) return candidate;
  }
}

std::string Helper::Require(Editor& editor, Place place, NodeId use) const {
  const Tree& tree = editor.tree();
  const std::string own = NameIn(place);
  if (!own.starts_with('_') && place.names().Own(own, tree.root()) == nullptr &&
      place.project->IsTakenByStar(*place.module, own, replaces))
    throw EditError("an import with `*` may give `" + own + "` another meaning");
  const std::string other = needed != nullptr ? needed->Require(editor, place, use) : "";
  bool is_above = true;
  for (const NodeId statement : tree.Children(tree.root()).ToVector()) {
    is_above &= !tree.Contains(statement, use);
    if (!Is(tree, statement)) continue;
    if (is_above) return own;
    python::RemoveStatement(editor, statement);
  }
  const NodeId next = PlaceFor(tree, use);
  const std::string source =
      Replaced(Replaced(Spell(editor, place, next, text), "$name", own), "$needed", other);
  const NodeId made =
      python::ParseStatement(editor, Replaced(source, "    ", python::IndentUnit(editor, use)));
  python::InsertBefore(editor, next, made);
  const std::string blanks = std::string(tree.source().newline()).append(tree.source().newline());
  if (editor.Gap(tree.root(), made).empty()) editor.SetGap(tree.root(), made, blanks);
  editor.SetGap(tree.root(), next, blanks);
  return own;
}

}  // namespace irtool
