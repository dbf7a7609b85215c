#include "rewrite/passes/upgrade/written_for.h"

#include "ir/flow/syntax.h"
#include "ir/operators/catalogue/catalogue.h"
#include "ir/operators/library.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/imports.h"

namespace irtool::upgrade {

void FittingReleases::Narrow(std::string_view package, ReleaseSet releases) {
  ReleaseSet& known = try_emplace(package, releases).first->second;
  known = known & releases;
}

FittingReleases ReleasesThatFit(RuleContext& context) {
  const Tree& tree = context.tree();
  FittingReleases fits;
  for (const Import& import : FindImports(context.module(), kPackages)) {
    const Catalogue* catalogue = Catalogue::Of(library::Package(import.dotted));
    if (catalogue == nullptr) continue;
    const auto narrow = [&](NodeId node, ReleaseSet having) {
      if (!having.empty() && !(~having).empty() && !IsGuarded(context, node))
        fits.Narrow(catalogue->package, having);
    };
    fits.Narrow(catalogue->package, catalogue->Releases());
    narrow(import.alias, catalogue->Find(import.dotted, import.modules).releases());
    // A name that a star import may bind can come from elsewhere too.
    if (tree.First(import.alias) == kNoNode ||
        (!import.binds_package && IsGuarded(context, import.alias)))
      continue;

    for (const Reference& use : import.uses) {
      const Lookup& found = catalogue->Find(use.dotted, import.binds_package ? 1 : import.modules);
      const NodeId node = use.nodes.back();
      if (tree[node].variant != Variant::kStore) narrow(node, found.releases());
      const NodeId call = CallOf(context.module(), node);
      if (call == kNoNode) continue;
      for (const NodeId argument : Arguments(tree, call)) {
        if (tree.Is(argument, Kind::kKeyword) && found.FindKeyword(tree.Name(argument)) != nullptr)
          narrow(argument, found.Taking(tree.Name(argument)));
      }
    }
  }
  return fits;
}

}  // namespace irtool::upgrade
