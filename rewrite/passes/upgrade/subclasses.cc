// Subclasses that never run their base's `__init__`, which has since come to matter.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {

// A row's `now` is set if the base takes no argument that must be given.
bool SkipsBaseInit(Site& site) {
  const Tree& tree = site.tree();
  const NodeId subclass = tree.Parent(site.name);
  const Variable* init =
      tree.Is(subclass, Kind::kClassDef) ? site.place.names().Own("__init__", subclass) : nullptr;
  if (init == nullptr || !tree.Is(init->bindings.back(), Kind::kFunctionDef)) return false;
  const auto calls_base = [&](NodeId id) {
    return tree.Is(id, Kind::kAttribute) && tree.Contains(subclass, id);
  };
  if (std::ranges::any_of(site.place.names().Occurrences("__init__"), calls_base)) return false;
  if (site.now.call.empty()) return true;
  if (tree.Next(site.name) != tree.Last(subclass) || tree.First(subclass) != site.name)
    return site.Decline(subclass, "it has other bases or decorators");
  site.edit = [body = tree.Last(init->bindings.back())](Editor& editor) {
    python::InsertStatement(editor, body, python::Docstring(editor.tree(), body),
                            python::ParseStatement(editor, "super().__init__()"));
  };
  return true;
}

}  // namespace irtool::upgrade
