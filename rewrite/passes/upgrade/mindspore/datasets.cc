// What the rows for MindSpore's datasets and transforms cannot say by themselves.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/support/words.h"
#include "rewrite/passes/upgrade/instances.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {
namespace {

// The old classes made an array of what they were called with. Says whether that is a change.
bool MakeArraysOfInputs(Site& site, const std::vector<NodeId>& calls) {
  const Tree& tree = site.tree();
  std::vector<NodeId> inputs;
  for (const NodeId call : calls) {
    const NodeId input = tree.Next(tree.First(call));
    if (input == tree.Last(call) && site.context.values().Of(input).Is(sort::kArray)) continue;
    if (input != tree.Last(call) || tree.Is(input, Kind::kKeyword) || HasStarred(tree, call))
      site.doubts.push_back({call, "given a PIL image, it now gives another result"});
    inputs.push_back(input);
  }
  if (!site.doubts.empty()) return true;
  site.after = [inputs, place = site.context.PlaceAfter()](Editor& editor) {
    for (const NodeId input : inputs)
      python::Wrap(editor, input, Spell(editor, place, input, "@numpy.asarray(_)"));
  };
  return !inputs.empty();
}

}  // namespace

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
  if (source != kNoNode) {
    site.doubts.push_back({source, "given a PIL image, it now gives one, with other pixels"});
    return true;
  }
  return site.context.module().Imports("PIL") && site.last().find("Decode") == std::string::npos &&
         MakeArraysOfInputs(site, Follow(site.context, made).calls);
}

bool IsNotCalled(Site& site) { return Postfix(site.tree(), site.name, Kind::kCall) == kNoNode; }

bool ComposeIsCalled(Site& site) {
  const Instances instances = InstancesAt(site);
  if (!instances.calls.empty())
    site.doubts.push_back(
        {instances.calls[0], "a direct call now gives the array, not a sequence of one"});
  return !instances.calls.empty();
}

// Called directly, it made an array of its input and gave one. The merged class does so only for
// an array, and only if none of its steps makes a PIL image.
bool ArrayComposeIsCalled(Site& site) {
  const Tree& tree = site.tree();
  Values& values = site.context.values();
  const std::vector<NodeId> calls = InstancesAt(site).calls;
  if (calls.empty()) return false;

  const NodeId steps = tree.Last(site.call->node());
  const auto keeps_arrays = [&](NodeId step) {
    const std::string_view name = tree.Is(step, Kind::kCall) ? values.LibraryCallee(step) : "";
    return name.ends_with(".ToTensor") ||
           (name.find("c_transforms") != name.npos && name.find("Decode") == name.npos);
  };
  if (site.last() != "Compose" || !tree.Is(steps, Kind::kList) ||
      !std::ranges::all_of(tree.Children(steps).ToVector(), keeps_arrays))
    site.doubts.push_back({calls[0], "a direct call may now give a sequence, and not the array"});
  return MakeArraysOfInputs(site, calls);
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
