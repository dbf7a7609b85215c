// What the rows for Python and other libraries cannot say as a template.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/support/words.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {

// The helpers make no palettes and no pictures of integers.
bool DoubtRareModes(Site& site) {
  const Tree& tree = site.tree();
  const NodeId call = Postfix(tree, site.name, Kind::kCall);
  if (call == kNoNode || site.last() == "imread") return true;
  const NodeId mode = KeywordOf(tree, call, "mode");
  if (KeywordOf(tree, call, "pal") != kNoNode ||
      (mode != kNoNode && !Words{"F L RGB RGBA"}.Contains(StringLiteral(tree, mode).value_or("?"))))
    site.Doubt("the new function takes only the modes F, L, RGB and RGBA, and no palette");
  return true;
}

// The old function was built in, and so was not bound as a method.
bool DoubtClassAttribute(Site& site) {
  if (Postfix(site.tree(), site.name, Kind::kCall) == kNoNode &&
      site.tree().Is(site.place.names().ScopeOf(site.name), Kind::kClassDef))
    site.Doubt("as an attribute of a class, the new function would be given `self`");
  return true;
}

// `pkg_resources.get_distribution(name).version` is the same in `importlib.metadata`.
bool AsksOnlyForVersion(Site& site) {
  const Tree& tree = site.tree();
  const NodeId call = Postfix(tree, site.name, Kind::kCall);
  if (tree.Name(Postfix(tree, call, Kind::kAttribute)) != "version")
    site.Doubt("the new object has other attributes, apart from `version`");
  for (const NodeId id : site.place.names().Occurrences("DistributionNotFound"))
    site.doubts.push_back({id, "the new function raises `PackageNotFoundError`"});
  return true;
}

// `rcParams["axes.prop_cycle"].by_key()["color"]`, in a function that has `int(..., 16)`.
bool ReadsColoursAsText(Site& site) {
  const Tree& tree = site.tree();
  Module& module = site.context.module();
  const NodeId cycle = Postfix(tree, site.name, Kind::kSubscript);
  const NodeId function = module.names().FrameOf(site.name);
  const auto reads_hex = [&](NodeId call) {
    return IntegerLiteral(tree, tree.Last(call)) == 16 && tree.Contains(function, call);
  };
  if (StringLiteral(tree, tree.Last(cycle)) != "axes.prop_cycle" ||
      std::ranges::none_of(module.CallsNamed("int"), reads_hex))
    return false;
  for (const NodeId call : module.CallsNamed("by_key")) {
    const NodeId colours = Postfix(tree, call, Kind::kSubscript);
    const NodeId owner = Receiver(tree, call);
    if (StringLiteral(tree, tree.Last(colours)) != "color" ||
        CallTaking(tree, colours) != kNoNode || (owner != cycle && !tree.Contains(function, owner)))
      continue;
    site.edit = [colours, place = site.place](Editor& editor) {
      python::Wrap(
          editor, colours,
          Spell(editor, place, colours, "@builtins.list(map(@matplotlib.colors.to_hex, _))"));
    };
  }
  return site.edit != nullptr;
}

// A float had to be a whole number, so cutting it changes nothing.
bool HasFloatBound(Site& site) {
  const Tree& tree = site.tree();
  Values& values = site.context.values();
  const auto is_quotient = [&](NodeId name) {
    const Variable* variable =
        tree.Is(name, Kind::kName) ? site.place.names().VariableOf(name) : nullptr;
    return variable != nullptr && std::ranges::any_of(variable->bindings, [&](NodeId target) {
             return tree[tree.Last(tree.Parent(target))].variant == Variant::kDiv;
           });
  };
  const auto is_float = [&](NodeId id) {
    const auto is_outside = [&](NodeId part) {
      return std::ranges::none_of(tree.Ancestors(part).ToVector(), [&](NodeId outer) {
        return tree.Contains(id, outer) &&
               (tree.Is(outer, Kind::kCall) || tree.Is(outer, Kind::kSubscript));
      });
    };
    return is_quotient(id) || std::ranges::any_of(tree.Subtree(id).ToVector(), [&](NodeId part) {
             return (tree[part].variant == Variant::kDiv ||
                     tree[part].variant == Variant::kFloat) &&
                    is_outside(part);
           });
  };
  std::vector<NodeId> bounds;
  for (const NodeId argument : Arguments(tree, site.call->node()))
    bounds.push_back(ArgumentValue(tree, argument));
  if (site.call->is_unclear()) return false;
  if (std::ranges::none_of(bounds, is_float)) return false;
  std::erase_if(bounds, [&](NodeId id) { return values.Of(id).Is(sort::kInt); });
  if (std::ranges::any_of(bounds, [&](NodeId id) { return values.Of(id).MayBe(sort::kNone); }))
    site.Doubt("a bound may be None");
  site.edit = [bounds, place = site.place](Editor& editor) {
    for (const NodeId id : bounds)
      python::Wrap(editor, id, Spell(editor, place, id, "@builtins.int(_)"));
  };
  return !bounds.empty();
}

// It made a tuple of them itself.
bool SamplesSet(Site& site) {
  const Tree& tree = site.tree();
  const NodeId given = site.call->Value("population");
  const NodeId made = tree.Is(given, Kind::kName) ? site.context.values().OriginOf(given) : given;
  return tree.Is(made, Kind::kSet) || tree.Is(made, Kind::kSetComp) ||
         (tree.Is(made, Kind::kCall) &&
          Words{"keys items set frozenset"}.Contains(tree.Name(Callee(tree, made))));
}

// A call in the old spelling also meant the old defaults.
bool KeepLibrosaDefaults(Site& site) {
  const Tree& tree = site.tree();
  const auto given = [&](std::string_view name) {
    return site.call->Knows(name) ? site.call->Value(name)
                                  : KeywordOf(tree, site.call->node(), name);
  };
  const std::string_view name = site.last();
  const auto add = [&](std::string_view text) {
    site.now.call.insert(site.now.call.size() - 1, ", " + std::string(text));
  };
  const bool is_centred = !IsLiteral(tree, given("center"), Variant::kFalse);
  if (Words{"stft melspectrogram mfcc"}.Contains(name) && is_centred &&
      given("pad_mode") == kNoNode) {
    add("pad_mode='reflect'");
    site.needs = {0, 7};
    if (site.call->is_unclear()) site.Doubt("its unpacked arguments may hold `pad_mode`");
  }
  if (const NodeId norm = Words{"mel melspectrogram"}.Contains(name) ? given("norm") : kNoNode;
      norm != kNoNode && !IsLiteral(tree, norm, Variant::kNone) && !StringLiteral(tree, norm))
    site.Doubt("`norm=1` meant what is `'slaney'` since librosa 0.8");
  if (name == "mel" && given("dtype") == kNoNode) {
    const std::optional<Release> from = site.context.options().From("librosa");
    if (!from) site.Doubt("it gave float64 before librosa 0.7: say which release with `--from`");
    if (from && *from < Release{0, 7}) {
      add("dtype=float");
      site.needs = {0, 7};
    }
  }
  if (Words{"load resample"}.Contains(name) && given("res_type") == kNoNode &&
      !(name == "load" && site.call->Holds("sr=None")))
    site.Doubt("it resamples by another method now, where it was `res_type='kaiser_best'`");
  if (Words{"trim split"}.Contains(name))
    site.Doubt("it pads the ends of the sound with zeros now");
  return true;
}

}  // namespace irtool::upgrade
