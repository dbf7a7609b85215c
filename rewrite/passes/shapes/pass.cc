// `shapes`: builds each network of a file with its defaults, and follows the sizes that its layers
// give. `irtool check MODEL --shape` reports the same rule for one call.
#include <algorithm>

#include "ir/flow/signature.h"
#include "ir/flow/syntax.h"
#include "ir/network/source/source_objects.h"
#include "ir/network/trace/trace.h"
#include "ir/operators/library.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/shapes/faults.h"

namespace irtool {
namespace {

// Sizes that are not written in the class must come from its defaults.
bool MayHaveSizes(const Tree& tree, NodeId cls) {
  const auto is_constructor = [&](NodeId id) {
    return tree.Is(id, Kind::kFunctionDef) && tree.Name(id) == "__init__";
  };
  const std::vector<NodeId> members = tree.Children(tree.Last(cls)).ToVector();
  const auto constructor = std::ranges::find_if(members, is_constructor);
  if (constructor == members.end()) return false;
  const auto is_needed = [&](const Signature::Parameter& each) {
    return each.kind != Variant::kStar && each.kind != Variant::kDoubleStar &&
           tree.Child(each.node, Field::kDefault) == kNoNode;
  };
  if (std::ranges::none_of(Signature::Of(tree, *constructor, /*is_bound=*/true).parameters,
                           is_needed))
    return true;
  const auto is_sized_layer = [&](NodeId id) {
    if (!tree.Is(id, Kind::kCall) ||
        !library::IsClassName(library::LastPart(network::DottedName(tree, Callee(tree, id)))))
      return false;
    std::vector<NodeId> arguments = Arguments(tree, id).ToVector();
    arguments.resize(std::min<size_t>(arguments.size(), 2));
    return std::ranges::any_of(arguments, [&](NodeId each) {
      const std::string_view text = tree.OriginText(each);
      return text != "1" && text.find_first_not_of("0123456789") == text.npos;
    });
  };
  return std::ranges::count_if(tree.Subtree(*constructor).ToVector(), is_sized_layer) > 1;
}

std::vector<network::Fault> FaultsIn(const Source& source, const std::string& path,
                                     const std::vector<std::string>& classes) {
  // A folder of any size must be checked quickly. So no Python is asked for its packages, and a
  // large network is followed only in part.
  constexpr int64_t kStepsForAClass = 600'000;
  constexpr int64_t kStepsForAFile = 2'000'000;
  network::SourceObjects objects(path, source, {.users = ""});
  interpreter::Machine& m = objects.machine();
  m.defers_all = true;
  m.fuel = kStepsForAClass;
  std::vector<network::Fault> faults;
  for (const std::string& name : classes) {
    if (m.steps > kStepsForAFile) break;
    try {
      network::Network network(objects, objects.Build(name));
      // Defaults that cannot even be built are not meant to be used.
      if (!objects.problems().empty()) continue;
      for (network::Fault& fault :
           Trace(network, network.root(), {.open_settings = true, .finds_faults = true}).faults) {
        const auto is_same = [&](const network::Fault& each) {
          return each.remark.line == fault.remark.line;
        };
        if (fault.remark.path == path && std::ranges::none_of(faults, is_same))
          faults.push_back(std::move(fault));
      }
    } catch (const InputError&) {
      continue;  // It is no network, or source does not show it.
    }
  }
  return faults;
}

}  // namespace

void CheckShapes(RuleContext& context) {
  const Tree& tree = context.tree();
  const auto is_used = [&](const char* name) { return tree.symbols().Find(name) != Symbol::kNone; };
  if (!is_used("nn") || (!is_used("forward") && !is_used("construct"))) return;
  std::vector<std::string> classes;
  for (const NodeId id : tree.Children(tree.root())) {
    if (tree.Is(id, Kind::kClassDef) && MayHaveSizes(tree, id)) classes.emplace_back(tree.Name(id));
  }
  if (classes.empty()) return;
  // Each round of fixes looks again, and the source stays what it was.
  const Source& source = tree.source();
  // Only code with a path has lines.
  const std::string path = context.module().path().empty() ? "/-" : context.module().path();
  const auto [known, is_new] =
      context.batch().shape_faults.try_emplace({path, std::hash<std::string>()(source.text())});
  if (is_new) known->second = FaultsIn(source, path, classes);

  for (const network::Fault& fault : known->second) {
    const Span span = shapes::SpanOf(fault, source);
    NodeId place = tree.root();
    for (const NodeId id : tree.Subtree(tree.root())) {
      if (tree[id].origin.begin <= span.begin && tree[id].origin.end >= span.end) place = id;
    }
    const Finding finding = shapes::FindingOf(fault, source);
    Proposal proposal{&RuleNamed(finding.pass, finding.rule), place, finding.level, finding.message,
                      finding.advice};
    for (const Note& note : finding.notes)
      proposal.notes.push_back({place, note.message, note.path, note.position});
    context.Propose(std::move(proposal));
  }
}

std::vector<Rule> ShapeRules() {
  return {{.name = "mismatch",
           .summary = "Layers, or the operands of a reshape, `cat`, broadcast or matrix product, "
                      "that cannot fit. Without "
                      "`--shape`, each class is built with its defaults and only the sizes that "
                      "its layers give are known.",
           .example = "class Net(nn.Module):\n    def __init__(self):\n        super().__init__()\n"
                      "        self.first, self.second = nn.Linear(8, 4), nn.Linear(5, 2)\n\n"
                      "    def forward(self, t):\n        return self.second(self.first(t))",
           .package = "torch",
           .example_is_file = true}};
}

}  // namespace irtool
