// What the rows for MindSpore's datasets and transforms cannot say by themselves.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "rewrite/passes/upgrade/instances.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {

// The merged classes choose Pillow's code for a PIL image, where these always made an array of it.
bool MayGetPicture(Site& site) {
  const Tree& tree = site.tree();
  const NodeId made = site.call->node();
  NodeId source = kNoNode;
  for (NodeId id = tree.Is(tree.Parent(made), Kind::kList) ? tree.Previous(made) : kNoNode;
       id != kNoNode && source == kNoNode; id = tree.Previous(id)) {
    const std::string_view earlier = site.context.values().LibraryCallee(id);
    if (earlier.ends_with(".ToTensor") || earlier.find("c_transforms") != earlier.npos) break;
    if (earlier.find("vision.py_transforms") != earlier.npos || earlier.ends_with(".ToPIL") ||
        (earlier.ends_with(".Decode") && KeywordOf(tree, id, "to_pil") != kNoNode))
      source = id;
  }
  if (source == kNoNode && site.context.module().Imports("PIL")) {
    for (const NodeId call : Follow(site.context, made).calls) {
      if (!site.context.values().Of(tree.Last(call)).Is(sort::kArray)) source = call;
    }
  }
  if (source != kNoNode)
    site.doubts.push_back({source, "given a PIL image, it now gives one, with other pixels"});
  return source != kNoNode;
}

bool IsNotCalled(Site& site) { return Postfix(site.tree(), site.name, Kind::kCall) == kNoNode; }

bool ComposeIsCalled(Site& site) {
  const Instances instances = InstancesAt(site);
  if (!instances.calls.empty())
    site.doubts.push_back(
        {instances.calls[0], "a direct call now gives the array, not a sequence of one"});
  return !instances.calls.empty();
}

bool ColumnOrder(Site& site) {
  if (site.call->Holds("column_order=None")) {
    site.now.wrap.clear();
  } else if (site.context.values().Of(site.call->Value("column_order")).MayBe(sort::kNone)) {
    site.Decline(site.call->Value("column_order"), "it may be None, which `project` refuses");
  }
  return true;
}

}  // namespace irtool::upgrade
