// Calls that raise or differ today only for some values.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {

// `reshape` gives the same view wherever `view` can.
bool ViewOutOfOrder(Site& site) {
  constexpr Release kKeepsOrder{1, 7};
  const Tree& tree = site.tree();
  const NodeId size = site.call->Value("size");
  const bool is_alone = Arguments(tree, site.call->node()).ToVector().size() == 1;
  const bool is_old = site.context.options().From("torch").value_or(kKeepsOrder) < kKeepsOrder;
  const bool flattens = is_alone && IntegerLiteral(tree, size) == -1;
  if (site.call->is_unclear() || site.call->Holds("size=") || !(flattens || is_old)) return false;
  const auto is_out_of_order = [](const Value& each) { return each.type.follows_transposed; };
  if (!is_out_of_order(
          SoughtType(site.context, Receiver(tree, site.call->node()), is_out_of_order)))
    return false;
  Values& values = site.context.values();
  const NodeId call = site.call->node();
  for (const NodeId shared : {call, values.OriginOf(Receiver(tree, call))}) {
    for (const Use& use : values.UsesOf(shared, Sharing::kMemory)) {
      const bool is_earlier = use.ref.module == &site.context.module() &&
                              tree.Anchor(use.ref.node).end < tree.Anchor(call).begin;
      if (use.how == Use::How::kWritten && !is_earlier && site.doubts.empty())
        site.Doubt("it is written to later, and `reshape` may give a copy");
    }
  }
  return flattens || !is_alone || site.context.values().Of(size).Is(sort::kInt | sort::kSequence);
}

// Old releases copied them to the CPU themselves.
bool LengthsMayBeOnCard(Site& site) {
  const Tree& tree = site.tree();
  const NodeId lengths = site.call->Value("lengths");
  const NodeId origin = site.context.values().OriginOf(lengths);
  const auto is_copy = [&](NodeId id) {
    return tree.Is(id, Kind::kCall) &&
           Words{"cpu numpy tolist"}.Contains(tree.Name(Callee(tree, id)));
  };
  const Value value = site.context.values().Of(lengths);
  if (is_copy(lengths) || is_copy(origin) || !value.MayBe(sort::kTorch | sort::kUnknown))
    return false;
  if (!value.is_tensor()) site.now.call = "$$($input, @torch.as_tensor($lengths).cpu(), ...)";
  return true;
}

bool MayFillWithInteger(Site& site) {
  if (MayBeScripted(site.context, site.name))
    site.Doubt("TorchScript may compile this, and cannot ask for the default dtype");
  return !site.call->is_unclear() && site.context.values()
                                         .Of(site.call->Value("fill_value"))
                                         .MayBe(sort::kInt | sort::kBool | sort::kUnknown);
}

// A tensor may stand there too, so a value that is not known is converted only in old code.
bool IntegerBetas(Site& site) {
  const Tree& tree = site.tree();
  const NodeId betas = site.call->Value("betas");
  const Sorts sought = sort::kInt | (site.context.options().From("torch") ? sort::kUnknown : 0);
  const bool is_display = tree.Is(betas, Kind::kTuple) || tree.Is(betas, Kind::kList);
  if (!is_display || HasStarred(tree, betas)) {
    site.edit = [betas, place = site.place](Editor& editor) {
      python::Wrap(editor, betas,
                   Spell(editor, place, betas, "@builtins.tuple(map(@builtins.float, _))"));
    };
    const Value value = site.context.values().Of(betas);
    return value.MayBe(sort::kSequence) && value.Item().MayBe(sort::kInt);
  }
  std::vector<NodeId> items = tree.Children(betas).ToVector();
  std::erase_if(items, [&](NodeId id) { return !site.context.values().Of(id).MayBe(sought); });
  site.edit = [items, place = site.place](Editor& editor) {
    for (const NodeId id : items) {
      if (const auto number = IntegerLiteral(editor.tree(), id)) {
        python::Replace(editor, id,
                        python::ParseExpression(editor, std::to_string(*number) + ".0"));
      } else {
        python::Wrap(editor, id, Spell(editor, place, id, "@builtins.float(_)"));
      }
    }
  };
  return !items.empty();
}

bool JitterIsCalled(Site& site) {
  const NodeId call = Postfix(site.tree(), site.name, Kind::kCall);
  return site.dotted.ends_with(".ColorJitter.get_params") && call != kNoNode &&
         std::ranges::any_of(site.context.values().UsesOf(call, Sharing::kObject),
                             [](const Use& use) { return use.how == Use::How::kCalled; });
}

// Such a bound was taken for a number, and cut to an integer.
bool FractionalBounds(Site& site) {
  Values& values = site.context.values();
  std::string arguments;
  for (const std::string bound : {"min", "max"}) {
    if (!site.call->Has(bound)) continue;
    const Value value = SoughtType(site.context, site.call->Value(bound), [](const Value& each) {
      return each.MayBe(sort::kTorchTensor);
    });
    arguments += (site.call->Holds(bound + "=") ? bound + "=$" : "$") + bound;
    arguments += value.is_tensor() && value.dtype() == Dtype::kFloat ? ".long(), " : ", ";
  }
  if (site.call->is_unclear() || arguments.find(".long") == arguments.npos) return false;
  site.now.call = "$$(" + arguments.substr(0, arguments.size() - 2) + ")";
  const Value receiver = values.TypeOf(Receiver(site.tree(), site.call->node()));
  return receiver.is_tensor() && receiver.dtype() == Dtype::kInt;
}

}  // namespace irtool::upgrade
