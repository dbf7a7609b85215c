// What the rows for `set_context` and for MindSpore's modules cannot say by themselves.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"
#include "rewrite/passes/upgrade/refinements.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {

bool WarnsOfOptions(Site& site) {
  constexpr std::pair<std::string_view, std::string_view> kSuccessors[] = {
      {"max_call_depth", "call `mindspore.set_recursion_limit`"},
      {"max_device_memory", "call `mindspore.runtime.set_memory(max_size=...)`"},
      {"save_graphs", "set the environment variable MS_DEV_SAVE_GRAPHS"},
      {"enable_graph_kernel", "give `jit` the level O1"},
      {"reserve_class_name_in_scope", "there is no successor"},
      {"enable_auto_mixed_precision", "there is no successor"}};
  for (const auto& [option, successor] : kSuccessors) {
    if (KeywordOf(site.tree(), site.call->node(), option) == kNoNode) continue;
    const std::string name = "`" + std::string(option) + "`";
    site.why += (site.why.empty() ? "warns of " : ", ") + name;
    site.advice += (site.advice.empty() ? "for " : "; for ") + name + ", " + std::string(successor);
  }
  return !site.why.empty();
}

bool SetDevice(Site& site) {
  const Tree& tree = site.tree();
  const NodeId statement = tree.Parent(site.call->node());
  if (!site.call->Has("device_target"))
    return site.Decline(site.name, "`set_device` needs the target too");
  const std::string arguments =
      site.call->Has("device_id") ? "$device_target, $device_id" : "$device_target";
  if (Arguments(tree, site.call->node()).ToVector().size() ==
      (site.call->Has("device_id") ? 2 : 1)) {
    site.now.call = "@mindspore.set_device(" + arguments + ")";
    return true;
  }
  if (!tree.Is(statement, Kind::kExpr))
    return site.Decline(site.name, "the call is no statement of its own");
  site.advice = "move them to a call of `set_device` above";
  site.edit = [place = site.place, now = site.now, call = site.call->node(),
               statement](Editor& editor) {
    RequireAttached(editor.tree(), call);
    const BoundCall bound = *BoundCall::Bind(editor.tree(), call, now.signature);
    const std::string text = Spell(editor, place, call, "@mindspore.set_device(") +
                             bound.Text("device_target") +
                             (bound.Has("device_id") ? ", " + bound.Text("device_id") : "") + ")";
    now.Apply(editor, place, call);
    python::InsertBefore(editor, statement, python::ParseStatement(editor, text));
  };
  return true;
}

bool IsReachedByAttribute(Site& site) {
  const Tree& tree = site.tree();
  return tree.Is(site.name, Kind::kAttribute) && tree.Is(tree.First(site.name), Kind::kAttribute);
}

bool IsTransformerModule(Site& site) {
  return Words{"mindspore.nn.transformer mindspore.parallel._transformer"}.Contains(site.dotted);
}

}  // namespace irtool::upgrade
