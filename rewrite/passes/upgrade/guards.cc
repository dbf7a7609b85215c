#include "rewrite/passes/upgrade/guards.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/importer.h"

namespace irtool::upgrade {
namespace {

// `TORCH_VERSION`, `is_torch_greater_than_1_8` or `MS_2`, but not a model's `version`.
bool NamesRelease(std::string_view spelled) {
  if (spelled == "__version__") return true;
  if (spelled.size() < std::string_view("ms_2").size()) return false;
  const std::string name = Lowered(spelled);
  bool names_package = false;
  for (size_t at = 0; at < name.size() && !names_package; ++at) {
    const std::string_view rest = std::string_view(name).substr(at);
    const bool is_pair = (at == 0 || name[at - 1] == '_') &&
                         (rest.size() == 2 || (rest.size() > 2 && rest[2] == '_'));
    names_package = rest.starts_with("torch") || rest.starts_with("mindspore") ||
                    rest.starts_with("numpy") ||
                    (is_pair && Words{"ms np tv pt"}.Contains(rest.substr(0, 2)));
  }
  constexpr std::string_view kSigns[] = {"ver_", "version", "_0",     "_1",      "_2",
                                         "_old", "_new",    "legacy", "greater", "less"};
  return names_package &&
         std::ranges::any_of(kSigns, [padded = "_" + name + "_"](std::string_view sign) {
           return padded.find(sign) != padded.npos;
         });
}

bool IsFramework(Module& module, NodeId id) {
  const Tree& tree = module.tree();
  while (tree.Is(id, Kind::kAttribute)) id = tree.First(id);
  const Variable* variable = tree.Is(id, Kind::kName) ? module.names().VariableOf(id) : nullptr;
  return variable != nullptr &&
         library::IsKnownPackage(library::Package(ImportedAs(tree, variable->bindings[0])));
}

bool TestsRelease(Module& module, NodeId test, int depth = 0) {
  constexpr int kMaxDepth = 3;
  const Tree& tree = module.tree();
  for (const NodeId id : tree.Subtree(test)) {
    if (!tree.Is(id, Kind::kName) && !tree.Is(id, Kind::kAttribute)) continue;
    const std::string_view name = tree.Name(id);
    const NodeId first = tree.Next(id);
    const bool asks = Words{"hasattr getattr dir signature"}.Contains(name) &&
                      tree.Is(tree.Parent(id), Kind::kCall) && IsFramework(module, first);
    const bool reads_metadata =
        name == "version" && Words{"torch mindspore numpy torchvision"}.Contains(
                                 StringLiteral(tree, first).value_or(""));
    if (asks || reads_metadata || NamesRelease(name)) return true;
    // A flag, a helper function or an attribute that holds such a test.
    if (depth == kMaxDepth || module.names().Occurrences(name).size() > 64) continue;
    for (const NodeId other : module.names().Occurrences(name)) {
      const bool is_set =
          tree[other].kind == tree[id].kind && tree[other].variant == Variant::kStore;
      if (!is_set && !tree.Is(other, Kind::kFunctionDef)) continue;
      const NodeId statement = tree.StatementOf(other);
      if (is_set && tree.Is(statement, Kind::kAssign) &&
          TestsRelease(module, tree.Last(statement), depth + 1))
        return true;
      const NodeId last = tree.Last(tree.Last(other));
      if (tree.Is(other, Kind::kFunctionDef) && tree.Is(last, Kind::kReturn) &&
          TestsRelease(module, last, depth + 1))
        return true;
    }
  }
  return false;
}

bool HasReleaseTest(RuleContext& context, NodeId choice) {
  const auto [entry, is_new] = context.release_tests().try_emplace(choice);
  const Tree& tree = context.tree();
  for (const NodeId child : tree.Children(is_new ? choice : kNoNode))
    entry->second |= tree[child].field == Field::kTest && TestsRelease(context.module(), child);
  return entry->second;
}

// Whether the `try` expects this code to be missing.
bool Expects(const Tree& tree, NodeId attempt, bool is_import) {
  bool imports = false;
  for (const NodeId each : tree.Children(tree.First(attempt)))
    imports |= tree.Is(each, Kind::kImport) || tree.Is(each, Kind::kImportFrom);
  for (const NodeId handler : tree.Children(attempt)) {
    if (!tree.Is(handler, Kind::kExceptHandler)) continue;
    const NodeId type = tree.Child(handler, Field::kTest);
    const bool is_short = tree.Next(tree.First(tree.First(attempt))) == kNoNode;
    if (type == kNoNode && (is_import || imports || is_short)) return true;
    for (const NodeId id : tree.Subtree(type)) {
      const std::string_view name = tree.Name(id);
      if (Words{"AttributeError TypeError"}.Contains(name) && is_short) return true;
      if (Words{"ImportError ModuleNotFoundError Exception AttributeError"}.Contains(name) &&
          (is_import || imports))
        return true;
    }
  }
  return false;
}

}  // namespace

bool IsGuarded(RuleContext& context, NodeId id) {
  const Tree& tree = context.tree();
  const bool is_import = tree.Is(id, Kind::kAlias);
  for (NodeId inner = id, outer = tree.Parent(id); outer != kNoNode;
       inner = outer, outer = tree.Parent(outer)) {
    const Kind kind = tree[outer].kind;
    if ((kind == Kind::kIf || kind == Kind::kIfExp) && HasReleaseTest(context, outer)) return true;
    if (kind == Kind::kBoolOp && inner != tree.First(outer) &&
        TestsRelease(context.module(), tree.First(outer)))
      return true;
    if (kind == Kind::kTry && tree[inner].field != Field::kFinally &&
        Expects(tree, outer, is_import))
      return true;
    // `if hasattr(torch, "linalg"): return ...` guards the next few statements.
    NodeId earlier = kind == Kind::kBlock ? tree.Previous(inner) : kNoNode;
    for (int steps = 0; earlier != kNoNode && steps < 16;
         earlier = tree.Previous(earlier), ++steps) {
      if (tree.Is(earlier, Kind::kIf) &&
          tree.Is(tree.Last(tree.Child(earlier, Field::kBody)), Kind::kReturn) &&
          HasReleaseTest(context, earlier))
        return true;
    }
  }
  return false;
}

}  // namespace irtool::upgrade
