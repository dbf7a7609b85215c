// Linear algebra whose successors give other results, so that the code after the call matters.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/tree/printer.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {
namespace {

// The targets of `a, b = call`. Empty for any other use.
std::vector<NodeId> UnpackedNames(const Site& site) {
  const Tree& tree = site.tree();
  const NodeId statement = tree.Parent(site.call->node());
  const bool is_unpacked = tree.Is(statement, Kind::kAssign) &&
                           tree.Is(tree.First(statement), Kind::kTuple) &&
                           tree.Next(tree.First(statement)) == site.call->node();
  return is_unpacked ? tree.Children(tree.First(statement)).ToVector() : std::vector<NodeId>();
}

// The `[position]` or `.name` after the call, or kNoNode.
NodeId Projection(const Site& site, int position, std::string_view name) {
  const Tree& tree = site.tree();
  const NodeId item = Postfix(tree, site.call->node(), Kind::kSubscript);
  const NodeId field = Postfix(tree, site.call->node(), Kind::kAttribute);
  if (item != kNoNode && IntegerLiteral(tree, tree.Last(item)) == position) return item;
  return field != kNoNode && tree.Name(field) == name ? field : kNoNode;
}

void DropProjection(Site& site, NodeId projection) {
  site.after = [projection](Editor& editor) {
    python::Replace(editor, projection, python::TakeOut(editor, editor.tree().First(projection)));
  };
}

// The new call gives only what was the first of two results.
bool KeepSolution(Site& site) {
  const Tree& tree = site.tree();
  if (const NodeId projection = Projection(site, 0, "solution"); projection != kNoNode) {
    DropProjection(site, projection);
    return true;
  }
  const std::vector<NodeId> targets = UnpackedNames(site);
  const Variable* second = targets.size() == 2 && tree.Is(targets[1], Kind::kName)
                               ? site.place.names().VariableOf(targets[1])
                               : nullptr;
  if (second == nullptr || !second->reads.empty())
    return site.Decline(site.name, "its second result may be used, and has no counterpart");
  site.after = [first = targets[0]](Editor& editor) {
    const NodeId both = editor.tree().Parent(first);
    editor.Swap(both, python::TakeOut(editor, first));
  };
  return true;
}

}  // namespace

// `linalg.solve` takes a right side with one axis fewer than A for vectors; the old one never did.
bool Solve(Site& site) {
  const int left = site.context.values().TypeOf(site.call->Value("A")).rank();
  const int right = site.context.values().TypeOf(site.call->Value("input")).rank();
  const bool is_plain = left == 2 || (left > 0 && right >= left);
  site.now.call = is_plain ? "@torch.linalg.solve($A, $input)"
                           : "@torch.linalg.lu_solve(*@torch.linalg.lu_factor($A), $input)";
  if (!is_plain) site.now.call = "=" + site.now.call;
  site.needs = is_plain ? site.needs : Release{1, 13};
  return KeepSolution(site);
}

bool LeastSquares(Site& site) {
  site.now.call = "@torch.linalg.lstsq($A, $input)";
  site.now.wrap = "_.solution";
  site.Doubt(
      "for more equations than unknowns, the old solution had the residuals in further rows");
  return KeepSolution(site);
}

bool Svd(Site& site) {
  const Tree& tree = site.tree();
  if (const NodeId values = Projection(site, 1, "S"); values != kNoNode) {
    site.now.call = "@torch.linalg.svdvals($input)";
    DropProjection(site, values);
    return true;
  }
  const std::vector<NodeId> targets = UnpackedNames(site);
  if (targets.size() != 3 || !tree.Is(targets[2], Kind::kName) ||
      !site.call->Holds("compute_uv=True some=True|some=False")) {
    site.now.call.clear();
    return true;
  }
  site.now.call = std::string("@torch.linalg.svd($input, full_matrices=") +
                  (site.call->Holds("some=True") ? "False)" : "True)");
  if (site.place.names().VariableOf(targets[2])->reads.empty()) return true;
  site.after = [statement = tree.StatementOf(targets[2]),
                name = Print(tree, targets[2])](Editor& editor) {
    python::InsertStatement(editor, editor.tree().Parent(statement), statement,
                            python::ParseStatement(editor, name + " = " + name + ".mH"));
  };
  return true;
}

bool ChainMatmul(Site& site) {
  const std::vector<NodeId> matrices = Arguments(site.tree(), site.call->node()).ToVector();
  if (matrices.size() < 2 ||
      std::ranges::any_of(matrices, [&](NodeId id) { return IsUnpacking(site.tree(), id); }))
    return site.Decline(site.name, "`multi_dot` needs two matrices or more");
  site.now = {.call = "=@torch.linalg.multi_dot(["};
  for (size_t i = 0; i < matrices.size(); ++i) {
    site.now.signature += (i > 0 ? " m" : "m") + std::to_string(i);
    site.now.call += (i > 0 ? ", $m" : "$m") + std::to_string(i);
  }
  site.now.call += "])";
  site.call = BoundCall::Bind(site.tree(), site.call->node(), site.now.signature);
  return true;
}

}  // namespace irtool::upgrade
