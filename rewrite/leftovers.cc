#include "rewrite/leftovers.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"

namespace irtool {
namespace {

bool IsRead(Module& module, NodeId alias) {
  const NodeId name = module.tree().First(alias);
  return name != kNoNode && !module.names().VariableOf(name)->reads.empty();
}

// `eval`, an annotation or a doctest may read it from there.
bool IsInText(const Tree& tree, std::string_view name) {
  const std::string owner = std::string(name) + ".";
  for (const NodeId id : tree.Subtree(tree.root())) {
    if (IsLiteral(tree, id, Variant::kStr) &&
        (StringLiteral(tree, id) == name || tree.OriginText(id).find(owner) != std::string::npos))
      return true;
  }
  return false;
}

}  // namespace

std::vector<NodeId> ImportsInUse(Module& module) {
  std::vector<NodeId> aliases;
  for (const NodeId statement : module.names().imports()) {
    for (const NodeId alias : module.tree().Children(statement)) {
      if (IsRead(module, alias)) aliases.push_back(alias);
    }
  }
  return aliases;
}

std::vector<NodeId> Leftovers(RuleContext& context, const std::vector<NodeId>& aliases) {
  const Tree& tree = context.tree();
  Names& names = context.module().names();
  std::vector<NodeId> unused;
  // Also a library's own, such as `pandas.eval`, which reads its caller's names.
  for (const char* reader : {"eval", "exec", "globals"}) {
    if (!context.module().CallsNamed(reader).empty()) return unused;
  }
  if (std::ranges::any_of(context.module().reflections(), &Reflection::runs_text)) return unused;
  std::ranges::copy_if(aliases, std::back_inserter(unused), [&](NodeId alias) {
    if (!tree.IsAttached(alias) || IsRead(context.module(), alias)) return false;
    const std::string dotted = ImportedAs(tree, tree.First(alias));
    const NodeId block = tree.Parent(tree.Parent(alias));
    // Importing a framework or a file of the project has effects, and a `try` may be the test.
    return dotted != "torch" && dotted != "mindspore" && !dotted.starts_with('.') &&
           (block == tree.root() || tree.Parent(block) == names.FrameOf(alias)) &&
           !context.project().Locate(context.module(), library::Package(dotted)) &&
           !IsInText(tree, tree.Name(tree.First(alias))) && !context.IsExported(alias);
  });
  return unused;
}

void RemoveLeftovers(Editor& editor, const std::vector<NodeId>& aliases) {
  for (const NodeId alias : aliases) {
    editor.Open(alias);
    Editor::Transaction transaction(editor);
    RemoveImport(editor, alias);
    if (!transaction.LosesComment()) transaction.Commit();
  }
}

}  // namespace irtool
