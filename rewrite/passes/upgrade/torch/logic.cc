// What the rows for PyTorch cannot say by themselves.
#include <algorithm>
#include <ranges>

#include "ir/flow/syntax.h"
#include "ir/operators/catalogue/catalogue.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/python/edit_expression.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/upgrade/operator_changes.h"
#include "rewrite/passes/upgrade/references.h"
#include "rewrite/passes/upgrade/refinements.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {
namespace {

Lookup Today(const Site& site) {
  return Catalogue::Of(site.package(), site.context.options().To("numpy"))->Find(site.dotted, 9);
}

// Binds the call to today's parameters, which still begin as the old ones did, and then `more`.
bool BindAsToday(Site& site, const Lookup& today, std::string_view more = "") {
  site.now.signature.clear();
  for (const std::string_view name : today.parameters)
    site.now.signature.append(name).append(name == "*" ? " " : "=None ");
  site.now.signature.append(more).append("...");
  site.call = BoundCall::Bind(site.tree(), site.call->node(), site.now.signature);
  return site.call.has_value();
}

Value TypeAt(Site& site, std::string_view parameter) {
  return site.context.values().TypeOf(site.call->Value(parameter));
}

std::string AxisFor(int rank) { return rank == 0 || rank == 1 || rank == 3 ? "0" : "1"; }

bool IsInOptimizer(Site& site) {
  const Tree& tree = site.tree();
  const NodeId owner = ClassOf(tree, site.place.names().FrameOf(site.name));
  for (const NodeId base : tree.Children(owner)) {
    if (tree.Is(base, Kind::kBlock)) continue;
    for (const Object& each : site.context.values().Of(base).objects) {
      if (each.name.starts_with("torch.optim.")) return true;
    }
  }
  return false;
}

bool MayBeBytes(Site& site) {
  const Value mask = SoughtType(site.context, site.call->Value("mask"),
                                [](const Value& each) { return each.dtype() == Dtype::kUint8; });
  if (mask.is_tensor() && mask.dtype() == Dtype::kUint8) return true;
  // `.bool()` suits a mask of either kind, so in old code it is enough that this one may be bytes.
  if (!site.context.options().From("torch") || site.level != Level::kBreaks ||
      !mask.MayBe(sort::kTorch | sort::kUnknown) ||
      (mask.is_tensor() && (mask.type.dtypes & TensorType::Only(Dtype::kUint8)) == 0))
    return false;
  const Tree& tree = site.tree();
  const NodeId given = site.call->Value("mask");
  if (tree.Is(given, Kind::kCompare) ||
      (tree.Is(given, Kind::kCall) &&
       (Words{"bool eq ne lt le gt ge"}.Contains(tree.Name(Callee(tree, given))) ||
        tree.Name(tree.Last(given)) == "bool")))
    return false;
  site.why += ", and this one may be of the bytes that the project makes";
  return std::ranges::any_of(Split("byte ByteTensor uint8", ' '), [&](std::string_view name) {
    const Project::Search& makers =
        site.context.project().Find(site.context.module(), Mention::kRead, name);
    return std::ranges::any_of(makers.modules, [&](Module* each) {
      return std::ranges::any_of(each->names().Occurrences(name), [&](NodeId id) {
        return name != "uint8" || each->tree().Name(each->tree().First(id)) == "torch";
      });
    });
  });
}

}  // namespace

bool Pretrained(Site& site) {
  const Lookup today = Today(site);
  std::string settings;
  for (const std::string flag : {"pretrained", "pretrained_backbone"}) {
    if (!site.call->Has(flag)) continue;
    const std::optional<std::string_view> weights = today.WeightsFor(flag);
    if (!weights) return false;
    const std::string name = "'" + std::string(*weights) + "'";
    settings += flag == "pretrained" ? "weights=" : "weights_backbone=";
    settings +=
        site.call->Holds(flag + "=False|" + flag + "=None")
            ? "None"
            : (site.call->Holds(flag + "=True") ? name : name + " if $" + flag + " else None");
    settings += ", -" + flag + ", ";
    if (weights->empty() && !site.call->Holds(flag + "=False"))
      site.Decline(site.name, "the weights that it chose depend on other arguments");
  }
  site.now.call = "$$(" + settings + "...)";
  const std::vector<NodeId> all = Arguments(site.tree(), site.call->node()).ToVector();
  if (all.size() > 2 && !site.tree().Is(all[2], Kind::kKeyword))
    site.Decline(all[2], "it takes only keywords now");
  return true;
}

// In these modules, each key was the name of a model.
bool UrlOfWeights(Site& site) {
  const Tree& tree = site.tree();
  const NodeId entry = Postfix(tree, site.name, Kind::kSubscript);
  const std::string_view module = library::LastPart(UpToPart(site.dotted, 2));
  if (!Words{"alexnet densenet resnet squeezenet vgg"}.Contains(module) || entry == kNoNode ||
      tree[entry].variant != Variant::kPlain) {
    site.now.call.clear();
    return true;
  }
  site.edit = [place = site.place, entry](Editor& editor) {
    RequireAttached(editor.tree(), entry);
    const std::string text =
        Spell(editor, place, entry,
              "@torchvision.models.get_model_weights(" + python::Hole(0) + ").IMAGENET1K_V1.url");
    const NodeId key = python::TakeOut(editor, editor.tree().Last(entry));
    python::Replace(editor, entry, python::ParseWithOperands(editor, text, {&key, 1}));
  };
  return true;
}

bool LegacyReduction(Site& site) {
  const std::string_view name = site.last();
  if (!name.ends_with("Loss") && !name.ends_with("loss") && name != "kl_div" &&
      name.find("cross_entropy") == name.npos)
    return false;
  if (!BindAsToday(site, Today(site)) || !site.call->Holds("size_average|reduce") ||
      site.call->Holds("size_average=None reduce=None"))
    return false;
  const BoundCall& call = *site.call;
  const auto is_true = [&](const std::string& flag) {
    return call.Holds(flag + "=True|" + flag + "=None");
  };
  std::string reduction =
      is_true("size_average")
          ? "'mean'"
          : (call.Holds("size_average=False") ? "'sum'" : "'mean' if $size_average else 'sum'");
  if (call.Holds("reduce=False")) reduction = "'none'";
  if (!call.Holds("reduce=False") && !is_true("reduce"))
    reduction = "(" + reduction + ") if $reduce else 'none'";
  if (call.Has("reduction") && reduction.find('$') != reduction.npos)
    return site.Decline(call.node(),
                        "it passes `reduction` too, which counts if the others are None");
  for (const char* flag : {"size_average", "reduce"}) {
    if (reduction.find("$" + std::string(flag)) != reduction.npos &&
        !site.context.values().Of(call.Value(flag)).Is(sort::kBool))
      site.Doubt("`" + std::string(flag) + "=None` meant true");
  }
  site.now.call = "$$(..., -size_average, -reduce, -reduction, reduction=" + reduction + ")";
  return true;
}

bool VerboseByPosition(Site& site) {
  const Tree& tree = site.tree();
  const std::vector<NodeId> all = Arguments(tree, site.call->node()).ToVector();
  const auto is_flag = [&](NodeId id) {
    return IsLiteral(tree, id, Variant::kTrue) || IsLiteral(tree, id, Variant::kFalse) ||
           (!tree.Is(id, Kind::kKeyword) && tree.Name(id) == "verbose");
  };
  // Until 1.6 it was the fifth of this one, and later the last of each.
  if (site.last() == "ReduceLROnPlateau" && all.size() > 4 && is_flag(all[4])) {
    site.now.signature =
        "optimizer mode factor patience verbose threshold=_ threshold_mode=_ cooldown=_ min_lr=_ "
        "eps=_";
    site.call = BoundCall::Bind(tree, site.call->node(), site.now.signature);
    return site.call.has_value();
  }
  const Lookup today = Today(
      Site(site.context, site.row,
           site.last() == "_LRScheduler" ? "torch.optim.lr_scheduler.LRScheduler" : site.dotted,
           site.name, kNoNode));
  return !today.signature.empty() && !all.empty() && is_flag(all.back()) &&
         BindAsToday(site, today, "verbose=_ ") && site.call->Has("verbose");
}

bool ImplicitSoftmaxAxis(Site& site) {
  const Value input = TypeAt(site, "input");
  const int rank = input.rank();
  site.now.call = rank < 0 ? "" : "$$(..., dim=" + AxisFor(rank) + ")";
  site.proof = {
      Proof::By::kOrigin,
      site.context.RemarkAt(input.origin, site.name,
                            "the input has rank " + std::to_string(rank) + " on every path")};
  return true;
}

bool ImplicitLayerAxis(Site& site) {
  const Tree& tree = site.tree();
  std::set<std::string> axes;
  for (const Use& use : site.context.values().UsesOf(site.call->node(), Sharing::kObject)) {
    const bool is_here = use.ref.module == &site.context.module();
    const int rank = use.how == Use::How::kCalled && is_here
                         ? site.context.values().TypeOf(tree.Next(tree.First(use.ref.node))).rank()
                         : -1;
    if (use.how == Use::How::kCalled || use.how == Use::How::kCalledInTurn || use.is_open())
      axes.insert(rank < 0 ? "" : AxisFor(rank));
  }
  site.now.call = axes.size() == 1 && !axes.contains("") ? "$$(dim=" + *axes.begin() + ")" : "";
  if (tree.Is(tree.First(tree.Parent(site.call->node())), Kind::kAttribute) &&
      tree.Is(tree.Parent(site.call->node()), Kind::kAssign))
    site.Doubt("other code may call the layer with another rank");
  return true;
}

// Code from 1.4 on meant False, and only gets a warning. The warning itself says 1.3, wrongly.
bool ExplicitCorners(Site& site) {
  constexpr Era kEra{{1, 3}, {1, 4}};
  if (site.context.options().From("torch") < kEra.new_from)
    return Predates(site.context, RuleOf(site.row), "torch", kEra, site.name, site.doubts);
  site.now.call = "$$(..., align_corners=False)";
  site.needs = kEra.new_from;
  site.level = Level::kOutdated;
  site.why = "warns without `align_corners`";
  return true;
}

bool InclusiveRange(Site& site) {
  const std::optional<int> step =
      site.call->Has("step") ? IntegerLiteral(site.tree(), site.call->Value("step")) : 1;
  if (!step || TypeAt(site, "start").dtype() == Dtype::kFloat ||
      TypeAt(site, "end").dtype() == Dtype::kFloat)
    return site.Decline(site.name, "with fractions, a later end can add an element");
  if (MayBeScripted(site.context, site.name))
    return site.Decline(site.name, "TorchScript cannot ask for the default dtype");
  if (!site.call->Has("dtype") && KeywordOf(site.tree(), site.call->node(), "out") != kNoNode)
    site.now.call.replace(site.now.call.find("dtype=$dtype"), 12, "dtype=$dtype?");
  if (*step < 0) site.now.call.replace(site.now.call.find('+'), 1, "-");
  if (!TypeAt(site, "start").is_integral() || !TypeAt(site, "end").is_integral())
    site.Doubt("the bounds are taken for integers");
  return true;
}

// A second argument by position was `symmetric` if it was a bool.
bool RankTolerance(Site& site) {
  if (!site.call->Has("tol") || site.call->Holds("tol=") || site.call->Has("symmetric"))
    return true;
  if (site.context.values().Of(site.call->Value("tol")).Is(sort::kBool)) {
    site.now.call = "@torch.linalg.matrix_rank($input, hermitian=$tol)";
  } else if (!TypeAt(site, "tol").is_number()) {
    site.Doubt("the second argument is taken for a tolerance; a bool meant `symmetric`");
  }
  return true;
}

// The old class derives from the new one.
bool IsTestedFor(Site& site) {
  const Tree& tree = site.tree();
  for (const NodeId id : site.place.names().Occurrences(tree.Name(site.name))) {
    const NodeId outer = tree.Is(tree.Parent(id), Kind::kTuple) ? tree.Parent(id) : id;
    if (tree.Name(Callee(tree, CallTaking(tree, outer))) == "isinstance")
      site.doubts.push_back({id, "this test would then be false"});
  }
  return true;
}

bool IntegerQuotient(Site& site) {
  if (site.call->is_unclear()) return false;
  const NodeId dividend = site.row.home == "Tensor" ? Receiver(site.tree(), site.call->node())
                                                    : site.call->Value("input");
  const Value input =
      SoughtType(site.context, dividend, [](const Value& each) { return each.is_integral(); });
  return input.is_tensor() && input.is_integral() && TypeAt(site, "other").is_integral();
}

bool IsOfSampler(Site& site) { return site.dotted.ends_with(".Sampler.__init__"); }

bool WeightNorm(Site& site) {
  for (const char* name : {"remove_weight_norm", "weight_g", "weight_v"}) {
    for (const NodeId id : site.place.names().Occurrences(name) | std::views::take(1))
      site.Decline(id, "`" + std::string(name) + "` does not work with the new one");
  }
  return site.dotted.find("parametrizations") == std::string::npos;
}

bool IsSuperCall(Site& site) {
  return site.tree().Is(site.tree().Parent(site.name), Kind::kClassDef);
}

bool Uint8Mask(Site& site) {
  if (!MayBeBytes(site)) return false;
  site.now.call = Replaced(site.now.call, ".bool()", AsBools(site.context, site.name));
  return true;
}

bool IsTensorMethod(Site& site) {
  const NodeId receiver = Receiver(site.tree(), site.call->node());
  const Value value = site.context.values().OfReceiver(receiver);
  if (value.is_tensor()) return true;
  // Arrays and other libraries' objects have `solve`, `fft` and `qr` too.
  const bool is_distinctive =
      Words{"symeig cholesky"}.Contains(site.last()) || site.row.rule == "scalar-first";
  if (!value.MayBe(sort::kTorch | sort::kUnknown) || value.MayBe(sort::kObject) || !is_distinctive)
    return false;
  if (site.last() == "cholesky" && !value.Is(sort::kTorch))
    site.Doubt("nothing proves that " + site.context.Quote(receiver) + " is a Tensor");
  return true;
}

bool ScalarFirst(Site& site) {
  const Tree& tree = site.tree();
  for (const NodeId argument : Arguments(tree, site.call->node())) {
    if (IsUnpacking(tree, argument) ||
        (tree.Is(argument, Kind::kKeyword) && tree.Name(argument) != "out"))
      return false;
  }
  if (site.row.home != "Tensor") return true;
  const NodeId receiver = Receiver(tree, site.call->node());
  // Sets, patterns and loggers have `add` and `sub` too.
  if (!site.context.values().Glance(receiver).MayBe(sort::kUnknown | sort::kTorch) ||
      site.context.values()
          .Glance(tree.Next(tree.First(site.call->node())))
          .Is(sort::kStr | sort::kObject))
    return false;
  const Value value = site.context.values().OfReceiver(receiver);
  if (!operators::IsListed(
          operators::Member(Framework::kNumPy, operators::Form::kMethod, site.last())) ||
      value.is_tensor())
    return IsTensorMethod(site);
  const bool is_chained = tree.Is(receiver, Kind::kCall) &&
                          operators::Member(Framework::kTorch, operators::Form::kMethod,
                                            tree.Name(Callee(tree, receiver)))
                                  .gives <= Gives::kInput;
  if (!value.Is(sort::kUnknown | sort::kTorch) ||
      !(is_chained || value.MayBe(sort::kTorch) || IsInOptimizer(site)))
    return false;
  if (!value.Is(sort::kTorch))
    site.Doubt("nothing proves that " + site.context.Quote(receiver) + " is a Tensor");
  return true;
}

}  // namespace irtool::upgrade
