// `upgrade-apis`, and `remap-tensor-methods` for PyTorch: their rules, and the walk over a file.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/imports.h"
#include "rewrite/passes/upgrade/operator_changes.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool {
namespace {

using namespace upgrade;

void AddRules(std::span<const Row> rows, std::vector<Rule>& rules) {
  for (const Row& row : rows) {
    if (std::ranges::count(rules, row.rule, &Rule::name) > 0) continue;
    rules.push_back(
        {.name = row.rule,
         .example = row.example,
         .declines = row.declines,
         .package = PackageOf(row),
         .example_from = row.era.old_until != Release() ? row.era.old_until : row.era_for_example});
  }
}

// Whether the file may import the package, by its table of names alone.
bool MayImport(const Tree& tree, std::string_view package) {
  return tree.symbols().Find(package) != Symbol::kNone;
}

using Methods = std::vector<std::pair<std::string_view, const Row*>>;

Methods MethodsAt(std::span<const Row> rows, std::string_view home) {
  Methods methods;
  for (const Row& row : rows) {
    for (const std::string_view name : Split(row.home == home ? row.names : "", ' '))
      methods.emplace_back(name, &row);
  }
  return methods;
}

// A row for a method fits only calls that no array or other library's object takes.
void Prove(Site& site, const Value& receiver) {
  const NodeId id = site.tree().First(site.name);
  if (receiver.is_tensor()) {
    site.proof = ProofOfTensor(site.context, id, receiver);
  } else if (const auto rival =
                 site.context.project().FileWithMethod(site.context.module(), site.last())) {
    site.Doubt(*rival + " has a class with a method `" + std::string(site.last()) + "`");
  } else {
    site.proof = {
        Proof::By::kSpelling,
        {id, "only a " + std::string(site.row.home) + " accepts the call as it is written"}};
  }
}

void CheckMethods(RuleContext& context, const Methods& methods) {
  const Tree& tree = context.tree();
  std::set<NodeId> done;
  for (const auto& [name, row] : methods) {
    for (const NodeId id : context.module().names().Occurrences(name)) {
      const NodeId call = tree.Is(id, Kind::kAttribute) ? Postfix(tree, id, Kind::kCall) : kNoNode;
      if (call == kNoNode || done.contains(call) || !IsWorthSeeking(context, *row)) continue;
      Site site(context, *row, std::string(row->home) + "." + std::string(name), id, kNoNode);
      if (!Fits(site, call) || IsGuarded(context, call)) continue;
      // Neither a module's function nor a method of the user's own class is meant.
      const Value receiver = context.values().OfReceiver(tree.First(id)).Without(sort::kNone);
      if (std::ranges::any_of(receiver.objects, [](const Object& owner) {
            return owner.role != Object::Role::kOperator;
          }))
        continue;
      Prove(site, receiver);
      done.insert(call);
      context.Propose(ProposalFor(site));
    }
  }
}

// Most files import one of these, so only those that also have the name of a row are looked at.
void CheckLibraries(RuleContext& context) {
  const auto has = [&](std::string_view name) { return MayImport(context.tree(), name); };
  std::string packages;
  for (const Row& row : LibraryRows()) {
    const std::string_view package = library::Package(row.home);
    if (has(package) && std::ranges::any_of(Split(row.names, ' '), has))
      packages.append(package).append(" ");
  }
  if (!packages.empty()) ProposeForImports(context, FindImports(context.module(), Words(packages)));
}

}  // namespace

std::vector<Rule> TorchMethodRules() {
  std::vector<Rule> rules;
  AddRules(TorchMethodRows(), rules);
  return rules;
}

std::vector<Rule> UpgradeRules() {
  std::vector<Rule> rules;
  for (const auto rows : {MindSporeRows(), NumPyRows(), LibraryRows(), TorchRows()})
    AddRules(rows, rules);
  const auto report = [&](std::string_view name, std::string_view summary,
                          std::string_view example) {
    rules.push_back({.name = name, .summary = summary, .example = example, .package = "mindspore"});
  };
  report("removed-name",
         "Reports any other name that an older release had, with the nearest of today's.",
         "relu = ops.ReLUV2()");
  report("removed-keyword", "Reports any other keyword that an older release took.",
         "roll = ops.Roll(shift=1, dims=0)");
  report("unknown-name", "Reports a name that no release in the tables has. It was broken already.",
         "layers = nn.Sequential()");
  report("unknown-keyword",
         "Reports a keyword that no release in the tables takes. It was broken already.",
         "conv = nn.Conv2d(3, 8, 3, bias=True)");
  report("too-new", "Reports a name, method or keyword that came after the release of `--to`.",
         "y = np.unstack(m.asnumpy())");
  return rules;
}

void CheckTorchMethods(RuleContext& context) {
  if (!MayImport(context.tree(), "torch") || !context.module().Imports("torch") ||
      context.module().Imports("mindspore"))
    return;
  static const Methods methods = MethodsAt(TorchMethodRows(), "Tensor");
  CheckMethods(context, methods);
  CheckTensorAttributes(context);
}

void CheckUpgrades(RuleContext& context) {
  CheckLibraries(context);
  CheckProtobuf(context);
  CheckTextSizes(context);
  CheckTorchScripts(context);
  static const std::vector<std::string_view> packages = Split(kPackages.text, ' ');
  if (std::ranges::none_of(packages,
                           [&](std::string_view each) { return MayImport(context.tree(), each); }))
    return;
  const std::vector<Import> imports = FindImports(
      context.module(), kPackages, [&](const Reference& use) { return IsPlainUse(context, use); });
  ReportUnknownNames(context, imports, ProposeForImports(context, imports));
  static const Methods methods = MethodsAt(MindSporeRows(), "Dataset");
  if (context.module().Imports("mindspore")) CheckMethods(context, methods);
  CheckOperatorChanges(context);
  if (context.module().Imports("torch") && !context.module().Imports("mindspore")) {
    CheckMasks(context);
    CheckMixedDtypes(context);
    CheckOperands(context);
  }
}

}  // namespace irtool
