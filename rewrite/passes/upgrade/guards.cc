#include "rewrite/passes/upgrade/guards.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool::upgrade {
namespace {

// `TORCH_VERSION`, `is_torch_greater_than_1_8` or `MS_2`, but not a model's `version`.
bool NamesRelease(std::string_view spelled) {
  if (Words{"__version__ version_info PY2 PY3"}.Contains(spelled)) return true;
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

// The places that read a release, or ask what a framework has.
std::vector<NodeId> ReleaseReads(RuleContext& context) {
  const Tree& tree = context.tree();
  Module& module = context.module();
  std::vector<NodeId> reads;
  for (size_t index = 1; index < tree.symbols().size(); ++index) {
    const auto symbol = static_cast<Symbol>(index);
    if (NamesRelease(tree.symbols().Text(symbol)))
      std::ranges::copy_if(
          module.names().Occurrences(symbol), std::back_inserter(reads),
          [&](NodeId id) { return tree.Is(id, Kind::kName) || tree.Is(id, Kind::kAttribute); });
  }
  for (const char* function : {"hasattr", "getattr", "dir", "signature", "version"}) {
    for (const NodeId call : module.CallsNamed(function)) {
      const NodeId asked = tree.Next(tree.First(call));
      const NodeId base = BaseOfAttributes(tree, asked);
      const std::string_view package =
          library::Package(tree.Is(base, Kind::kName) ? context.values().Glance(base).library_name()
                                                      : StringLiteral(tree, asked).value_or(""));
      if (library::IsKnownPackage(package) ||
          Words{"PIL yaml scipy collections inspect time"}.Contains(package))
        reads.push_back(call);
    }
  }
  return reads;
}

// Those places, what is computed from them, and all that holds one of these in its statement.
const std::set<NodeId>& ReleaseTests(RuleContext& context) {
  std::optional<std::set<NodeId>>& tests = context.release_tests();
  if (tests) return *tests;
  tests.emplace();
  const Tree& tree = context.tree();
  for (std::vector<NodeId> pending = ReleaseReads(context); !pending.empty();) {
    NodeId id = pending.back();
    pending.pop_back();
    bool is_new = tests->insert(id).second;
    while (is_new && !IsStatement(tree[tree.Parent(id)].kind))
      is_new = tests->insert(id = tree.Parent(id)).second;
    if (!is_new || tree[id].field != Field::kValue || tree.Is(tree.Parent(id), Kind::kExpr))
      continue;
    for (const Use& use : context.values().UsesOf(id, Sharing::kObject)) {
      if (use.ref.module == &context.module() &&
          (use.how == Use::How::kRead || use.how == Use::How::kOperand))
        pending.push_back(use.ref.node);
    }
  }
  return *tests;
}

bool HasReleaseTest(RuleContext& context, NodeId choice) {
  const Tree& tree = context.tree();
  const std::set<NodeId>& tests = ReleaseTests(context);
  for (const NodeId child : tree.Children(tests.empty() ? kNoNode : choice)) {
    if (tree[child].field == Field::kTest && tests.contains(child)) return true;
  }
  return false;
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
        ReleaseTests(context).contains(tree.First(outer)))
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
