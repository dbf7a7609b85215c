// What the rows for MindSpore's operators cannot say by themselves.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"
#include "rewrite/passes/upgrade/instances.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {
namespace {

// Each call is changed by itself, so the operator's other users keep what they had.
bool EditCalls(Site& site, std::string_view signature,
               const std::function<std::string(const BoundCall&)>& text_of) {
  const bool is_operator = site.last()[0] < 'a';
  std::vector<std::pair<NodeId, CallTemplate>> edits;
  for (const NodeId call : is_operator ? Follow(site.context, site.call->node()).calls
                                       : std::vector{site.call->node()}) {
    const std::optional<BoundCall> bound = BoundCall::Bind(site.tree(), call, signature);
    const CallTemplate now{std::string(signature), bound ? text_of(*bound) : ""};
    if (now.call.empty()) continue;
    if (const std::string obstacle = now.Obstacle(site.context.values(), *bound); !obstacle.empty())
      site.Decline(call, obstacle);
    if (is_operator && site.context.values().LibraryCallee(call).empty())
      site.Decline(call, "this may also call another operator");
    if (edits.empty()) {
      site.advice = "write `" + now.Describe(site.tree(), *bound) + "`";
      site.shown = call;
    }
    edits.emplace_back(call, now);
  }
  site.edit = [edits, place = site.place](Editor& editor) {
    for (const auto& [call, now] : edits) now.Apply(editor, place, call);
  };
  return !edits.empty();
}

// Whether the name is read, other than by a cast in the next statement.
bool NeedsCast(Site& site, NodeId binding) {
  const Tree& tree = site.tree();
  const NodeId next = tree.Next(tree.StatementOf(binding));
  const bool is_cast = tree.Is(next, Kind::kAssign) &&
                       tree.Name(tree.First(next)) == tree.Name(binding) &&
                       tree.Name(Callee(tree, tree.Last(next))) == "astype";
  return !is_cast && !site.place.names().VariableOf(binding)->reads.empty();
}

}  // namespace

bool NumberFirst(Site& site) {
  const bool is_less = Words{"Less less lt tensor_lt"}.Contains(site.last());
  return EditCalls(site, "input other", [&](const BoundCall& call) -> std::string {
    // The swapped form means the same if a default number gives way to a tensor.
    if (!site.context.values().Glance(call.Value("input")).MayBe(sort::kNumber)) return {};
    const Value first =
        site.context.values().Of(call.Value("input")).Without(sort::kUnknown | sort::kAnyTensor);
    if (!first.Is(sort::kNumber) ||
        site.context.values().Of(call.Value("other")).MayBe(sort::kNumber))
      return {};
    return is_less ? "@mindspore.ops.greater($other, $input)" : "$$($other, $input)";
  });
}

bool IntegerDivide(Site& site) {
  return EditCalls(site, "input other", [&](const BoundCall& call) -> std::string {
    const bool are_integers =
        site.context.values().TypeOf(call.Value("input")).dtype() == Dtype::kInt &&
        site.context.values().TypeOf(call.Value("other")).dtype() == Dtype::kInt;
    return are_integers ? "@mindspore.ops.div($input, $other, rounding_mode='trunc')" : "";
  });
}

bool NarrowIndices(Site& site) {
  const Tree& tree = site.tree();
  const bool is_operator = site.last()[0] < 'a';
  const Instances instances = is_operator ? Follow(site.context, site.call->node())
                                          : Instances{.calls = {site.call->node()}};
  // The functions gave the indices first too, until 2.0.
  const int position =
      is_operator || site.context.options().From("mindspore") < Release{2, 0} ? 0 : 1;
  std::vector<NodeId> indices;  // A name that they are unpacked into, or a subscript.
  for (const NodeId call : instances.calls) {
    const NodeId item = Postfix(tree, call, Kind::kSubscript);
    const NodeId pair =
        tree.Is(tree.Parent(call), Kind::kAssign) ? tree.First(tree.Parent(call)) : kNoNode;
    const NodeId name = position == 0 ? tree.First(pair) : tree.Last(pair);
    if (const std::optional<int> taken = IntegerLiteral(tree, tree.Last(item));
        item != kNoNode && taken >= 0) {
      if (taken == position && tree.Name(Postfix(tree, item, Kind::kAttribute)) != "astype")
        indices.push_back(item);
    } else if (tree.Is(pair, Kind::kTuple) && tree.Is(name, Kind::kName)) {
      const bool is_overwritten = position == 0 && tree.Name(tree.Last(pair)) == tree.Name(name);
      if (!is_overwritten && NeedsCast(site, name)) indices.push_back(name);
    } else {
      site.Decline(call, "the indices have no name here");
    }
  }
  if (position == 0 && !is_operator)
    site.Decline(site.name, "the order of its results changed too");
  site.advice = "cast them with `.astype(mindspore.int32)`";
  site.edit = [indices, place = site.place](Editor& editor) {
    const Tree& tree = editor.tree();
    for (const NodeId id : indices) {
      RequireAttached(tree, id);
      const std::string cast = Spell(editor, place, id, ".astype(@mindspore.int32)");
      if (!tree.Is(id, Kind::kName)) {
        python::Wrap(editor, id, "_" + cast);
        continue;
      }
      const std::string name(tree.Name(id));
      const NodeId statement = tree.StatementOf(id);
      python::InsertStatement(editor, tree.Parent(statement), statement,
                              python::ParseStatement(editor, name + " = " + name + cast));
    }
  };
  return !indices.empty() || !site.obstacles.empty();
}

bool OldInterpolate(Site& site) {
  const BoundCall& call = *site.call;
  std::string settings;
  if (call.Holds("coordinate_transformation_mode='align_corners'")) settings = "align_corners=True";
  if (call.Holds("coordinate_transformation_mode='half_pixel'"))
    settings = "half_pixel_centers=True";
  if (!call.Holds("mode='bilinear' sizes scales=None") ||
      (settings.empty() && !call.Holds("coordinate_transformation_mode='asymmetric'")))
    return site.Decline(
        call.node(),
        "only a bilinear call with `sizes` and a literal coordinate mode is translated");
  site.now.call = "=" + std::string(kResize) + "(" + settings + ")($x, $sizes)";
  return true;
}

}  // namespace irtool::upgrade
