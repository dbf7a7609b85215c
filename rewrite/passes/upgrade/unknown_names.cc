// Names and keywords that the newest release does not have, and for which there is no rule.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/catalogue/catalogue.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/imports.h"

namespace irtool::upgrade {
namespace {

using Status = Lookup::Status;

void Report(RuleContext& context, const Catalogue& catalogue, NodeId node, const std::string& kind,
            bool was_there, const std::string& what, std::string_view nearest) {
  if (IsGuarded(context, node)) return;
  const std::string older = std::string(catalogue.OldestRelease());
  context.Propose(
      {.rule = &RuleNamed("upgrade-apis", (was_there ? "removed-" : "unknown-") + kind),
       .node = node,
       .level = Level::kBreaks,
       .message =
           catalogue.Title() + (was_there ? " no longer has " + what
                                          : " does not have " + what + ", and nor did " + older),
       .advice = nearest.empty() ? "look for its successor in the release notes"
                                 : "the nearest " + kind + " is `" + std::string(nearest) +
                                       "`; check that it means the same"});
}

void ReportName(RuleContext& context, const Catalogue& catalogue, NodeId node,
                std::string_view dotted, const Lookup& found) {
  const std::string_view wrong = UpToPart(dotted, found.part);
  // A device's own package adds these.
  if (Words{"torch.npu torch.mlu torch.hpu torch.musa torch.Tensor.npu torch.nn.Module.npu "
            "torch.distributed.is_hccl_available"}
          .Contains(wrong))
    return;
  // The file may add the name itself, as in `np.int = int`.
  for (const NodeId id : context.module().names().Occurrences(library::LastPart(wrong))) {
    if (context.tree().Is(id, Kind::kAttribute) && context.tree()[id].variant == Variant::kStore &&
        context.tree().Name(context.tree().First(id)) != "self")
      return;
  }
  const bool is_hidden = found.status == Status::kHidden;
  Report(context, catalogue, node, "name", found.status != Status::kUnknown,
         (is_hidden ? "a module as the attribute `" : "`") + std::string(wrong) + "`",
         is_hidden ? "" : Nearest(library::LastPart(wrong), catalogue.NamesIn(found.module)));
}

std::vector<NodeId> UnknownKeywords(const Tree& tree, NodeId call, const Lookup& found) {
  std::vector<NodeId> unknown;
  if (!tree.Is(tree.Last(call), Kind::kKeyword) || found.signature.empty() ||
      found.signature.starts_with("**"))
    return unknown;
  for (const NodeId argument : Arguments(tree, call)) {
    const std::string_view keyword = tree.Is(argument, Kind::kKeyword) ? tree.Name(argument) : "";
    if (!keyword.empty() && std::ranges::find(found.parameters, keyword) == found.parameters.end())
      unknown.push_back(argument);
  }
  return unknown;
}

void ReportKeywords(RuleContext& context, const Catalogue& catalogue, NodeId call,
                    std::string_view dotted, const Lookup& found) {
  for (const NodeId argument : UnknownKeywords(context.tree(), call, found)) {
    const std::string_view keyword = context.tree().Name(argument);
    Report(context, catalogue, argument, "keyword", found.HadKeyword(keyword),
           "`" + std::string(keyword) + "=` in `" + std::string(dotted) + "`",
           Nearest(keyword, found.parameters));
  }
}

// Null unless the name is plain, however much of it an import spells.
const Lookup* LookUpPlain(RuleContext& context, std::string_view dotted) {
  return context.plain_names().Get(dotted, [&]() -> const Lookup* {
    const Catalogue* catalogue =
        Catalogue::Of(library::Package(dotted), context.options().To("numpy"));
    if (catalogue == nullptr || HasRowOrMove(dotted)) return nullptr;
    const Lookup& found = catalogue->Find(dotted);
    return found.status == Status::kFine && !found.is_ambiguous ? &found : nullptr;
  });
}

}  // namespace

bool IsPlainName(RuleContext& context, std::string_view dotted) {
  return LookUpPlain(context, dotted) != nullptr;
}

bool IsPlainUse(RuleContext& context, const Reference& use) {
  const Lookup* found = LookUpPlain(context, use.dotted);
  return found != nullptr &&
         UnknownKeywords(context.tree(), CallOf(context.module(), use.nodes.back()), *found)
             .empty();
}

void ReportUnknownNames(RuleContext& context, const std::vector<Import>& imports,
                        const Explained& explained) {
  const Tree& tree = context.tree();
  for (const Import& import : imports) {
    if (import.uses.empty() && IsPlainName(context, import.dotted)) continue;
    const Catalogue* catalogue =
        Catalogue::Of(library::Package(import.dotted), context.options().To("numpy"));
    if (catalogue == nullptr) continue;
    const Lookup& imported = catalogue->Find(import.dotted, import.modules);
    if (imported.status != Status::kFine && !explained.contains(import.alias))
      ReportName(context, *catalogue, import.alias, import.dotted, imported);
    if (imported.status != Status::kFine && !import.binds_package &&
        IsGuarded(context, import.alias))
      continue;

    const bool is_star = tree.First(import.alias) == kNoNode;
    for (const Reference& use : import.uses) {
      const Lookup& found = catalogue->Find(use.dotted, import.binds_package ? 1 : import.modules);
      // A wrong part of the import is reported there.
      const NodeId node = use.nodes[std::min(found.part, use.nodes.size() - 1)];
      const NodeId call = found.is_listed ? CallOf(context.module(), node) : kNoNode;
      if (node == kNoNode || explained.contains(call != kNoNode ? call : node)) continue;
      if (call != kNoNode) ReportKeywords(context, *catalogue, call, use.dotted, found);
      const bool is_own =
          is_star ? found.status == Status::kRemoved : tree.Is(node, Kind::kAttribute);
      if (found.status != Status::kFine && is_own)
        ReportName(context, *catalogue, node, use.dotted, found);
    }
  }
}

}  // namespace irtool::upgrade
