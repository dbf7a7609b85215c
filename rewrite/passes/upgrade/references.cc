#include "rewrite/passes/upgrade/references.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "rewrite/importer.h"

namespace irtool::upgrade {
namespace {

size_t CountParts(std::string_view dotted) {
  return static_cast<size_t>(std::ranges::count(dotted, '.')) + 1;
}

// The binding that the variable's reads see, if that is an import. It is the last of several in one
// block, or the first of several of one thing. `except ImportError: torch = None` does not count.
NodeId DecidingBinding(const Tree& tree, const Variable& variable) {
  if (variable.bindings.size() == 1) return variable.bindings[0];
  std::vector<NodeId> bindings = variable.bindings;
  std::erase_if(bindings, [&](NodeId id) {
    return tree.Is(tree.Parent(id), Kind::kAssign) &&
           IsLiteral(tree, tree.Last(tree.Parent(id)), Variant::kNone);
  });
  const auto block = [&](NodeId id) { return tree.Parent(tree.StatementOf(id)); };
  const auto all = [&](auto holds) { return std::ranges::all_of(bindings, holds); };
  if (!all([&](NodeId id) { return tree.Is(tree.Parent(id), Kind::kAlias); })) return kNoNode;
  if (all([&](NodeId id) { return ImportedAs(tree, id) == ImportedAs(tree, bindings[0]); }))
    return bindings[0];
  const bool is_overwritten = all([&](NodeId id) { return block(id) == block(bindings[0]); }) &&
                              std::ranges::all_of(variable.reads, [&](NodeId read) {
                                return tree.Anchor(read).begin > tree.Anchor(bindings.back()).begin;
                              });
  return is_overwritten ? bindings.back() : kNoNode;
}

// With `from m import *`, a name that nothing else binds is taken to be m's.
void AddStarUses(Module& module, Import& import) {
  const Tree& tree = module.tree();
  import.is_rebound = true;
  if (module.names().Occurrences("*").size() > 1) return;
  for (const NodeId id : tree.Subtree(tree.root())) {
    if (tree.Is(id, Kind::kName) && tree[id].variant == Variant::kPlain &&
        !library::IsBuiltin(tree.Name(id)) && module.names().VariableOf(id) == nullptr)
      import.uses.push_back(
          ReferenceAt(tree, id, import.dotted + "." + std::string(tree.Name(id))));
  }
}

// `reference` has the parts that the import spells.
void AddAttributes(const Tree& tree, NodeId read, Reference& reference) {
  for (NodeId id = read; id != kNoNode && tree[id].variant == Variant::kPlain;
       id = Postfix(tree, id, Kind::kAttribute)) {
    if (id != read) (reference.dotted += '.') += tree.Name(id);
    reference.nodes.push_back(id);
  }
}

}  // namespace

Reference ReferenceAt(const Tree& tree, NodeId read, std::string_view dotted) {
  Reference reference{std::string(dotted), std::vector<NodeId>(CountParts(dotted) - 1)};
  AddAttributes(tree, read, reference);
  return reference;
}

std::string_view UpToPart(std::string_view dotted, size_t part) {
  size_t end = dotted.find('.');
  for (; part > 0 && end != dotted.npos; --part) end = dotted.find('.', end + 1);
  return dotted.substr(0, end);
}

std::vector<Import> FindImports(Module& module, Words packages,
                                const std::function<bool(const Reference&)>& skips) {
  const Tree& tree = module.tree();
  std::vector<Import> imports;
  Reference use;
  use.dotted.reserve(100);
  use.nodes.reserve(8);
  imports.reserve(module.names().imports().size());
  for (const NodeId statement : module.names().imports()) {
    const bool is_from = tree.Is(statement, Kind::kImportFrom);
    for (const NodeId alias : tree.Children(statement)) {
      const std::string_view path = tree.Name(is_from ? statement : alias);
      if (!packages.Contains(library::Package(path))) continue;
      Import& import = imports.emplace_back(Import{alias, std::string(path), CountParts(path)});
      const NodeId name = tree.First(alias);
      if (name == kNoNode) {
        AddStarUses(module, import);
        continue;
      }
      const std::string bound = ImportedAs(tree, name);
      if (is_from) import.dotted = bound;
      import.binds_package = bound != import.dotted;
      const Variable& variable = *module.names().VariableOf(name);
      const NodeId deciding = DecidingBinding(tree, variable);
      import.is_rebound = deciding == kNoNode;
      if (deciding != name) continue;
      const size_t imported_parts = CountParts(bound) - 1;
      use.dotted.assign(bound);
      use.nodes.assign(imported_parts, kNoNode);
      for (const NodeId read : variable.reads) {
        use.dotted.resize(bound.size());
        use.nodes.resize(imported_parts);
        AddAttributes(tree, read, use);
        if (skips && skips(use)) {
          ++import.skipped_uses;
        } else {
          import.uses.push_back(use);
        }
      }
    }
  }
  return imports;
}

}  // namespace irtool::upgrade
