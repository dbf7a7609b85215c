// What the rows for MindSpore's layers cannot say by themselves.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/catalogue/catalogue.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"
#include "rewrite/helpers.h"
#include "rewrite/passes/upgrade/instances.h"
#include "rewrite/passes/upgrade/refinements.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {
namespace {

constexpr std::string_view kResizeSignature = "size align_corners=False half_pixel_centers=False";

auto Always(std::string text) {
  return [text = std::move(text)](const BoundCall&) { return std::optional(text); };
}

// The file gets the helper, which takes the place of the site's name.
void WriteHelper(Site& site, const Helper& helper) {
  site.now.call = "=";
  site.edit = [&helper, place = site.context.PlaceAfter(), use = site.name](Editor& editor) {
    RequireAttached(editor.tree(), use);
    Respell(editor, place, use, helper.Require(editor, place, use));
  };
}

// Under mixed precision a layer casts its inputs, which a function or an operator does not.
void DoubtMixedPrecision(Site& site) {
  if (const auto file =
          site.context.project().FileWithMethod(site.context.module(), kMixedPrecision))
    site.Doubt(*file + " may use mixed precision, where only the layer casts its inputs");
}

// The operator takes the place of the layer, and each call passes it a size.
bool ResizeInPlace(Site& site) {
  constexpr std::string_view kSignature = "x size=None scale_factor=None align_corners=False";
  const Instances instances = InstancesAt(site);
  std::set<std::string> corners;
  for (const NodeId call : instances.calls) {
    if (const auto bound = BoundCall::Bind(site.tree(), call, kSignature))
      corners.insert(bound->Text("align_corners"));
  }
  DoubtMixedPrecision(site);
  // One operator serves all the calls only if they agree on the corners.
  const bool is_shared =
      corners.empty() || (corners.size() == 1 && Words{"True False"}.Contains(*corners.begin()));
  const std::string centres =
      site.call->Has("half_pixel_centers") ? ", half_pixel_centers=$half_pixel_centers" : "";
  const auto call = [&](const BoundCall& bound) -> std::optional<std::string> {
    if (bound.Holds("size=None") == bound.Holds("scale_factor=None")) {
      site.Decline(bound.node(),
                   "it is not plain whether this call gives a size or a scale factor");
      return std::nullopt;
    }
    if (site.context.values().TypeOf(bound.Value("scale_factor")).dtype() == Dtype::kFloat) {
      site.Decline(bound.node(), "the old layer took only whole scale factors");
      return std::nullopt;
    }
    const std::string size = bound.Holds("size=None")
                                 ? "($x.shape[2] * $scale_factor, $x.shape[3] * $scale_factor)"
                                 : "$size";
    return is_shared
               ? "$$($x, " + size + ")"
               : "=" + std::string(kResize) + "($align_corners" + centres + ")($x, " + size + ")";
  };
  const std::string settings = corners.contains("True") ? "align_corners=True, " : "";
  return Regroup(site, instances,
                 {kSignature,
                  is_shared ? std::string(kResize) + "(" + settings +
                                  "half_pixel_centers=$half_pixel_centers?)"
                            : "",
                  call});
}

// A class of the file's own is called, listed and cast as the old one was, wherever that happens.
void KeepResizeLayer(Site& site) {
  static constexpr Helper kClass{"ResizeBilinearCell", R"(class $name(@mindspore.nn.Cell):
    """What nn.ResizeBilinear did."""

    def __init__(self, half_pixel_centers=False):
        super().__init__()
        self.half_pixel_centers = half_pixel_centers

    def construct(self, x, size=None, scale_factor=None, align_corners=False):
        if size is None:
            size = (x.shape[2] * scale_factor, x.shape[3] * scale_factor)
        return @mindspore.ops.ResizeBilinearV2(align_corners, self.half_pixel_centers)(x, size))"};
  const std::string name = kClass.NameIn(site.place);
  site.obstacles.clear();
  site.doubts.clear();
  site.is_covered = false;
  WriteHelper(site, kClass);
  site.advice = "define `" + name + "` here, which does what the old layer did";
  site.proof = {Proof::By::kIndifference,
                {site.name, "the new class suits every use of the old one, and mixed precision"}};
}

}  // namespace

bool ResizeOperator(Site& site) {
  // A `partial` would lose the gradient in graph mode.
  static constexpr Helper kBound{"resize_bilinear_to",
                                 R"(def $name(size, align_corners=False, half_pixel_centers=False):
    """What ops.ResizeBilinear made."""
    def resize(x):
        return @mindspore.ops.ResizeBilinearV2(align_corners, half_pixel_centers)(x, size)
    return resize)"};
  const Instances instances = InstancesAt(site);
  if (instances.escapes.empty() || !instances.is_only_called) {
    return Regroup(site, instances,
                   {"x", std::string(kResize) + "(..., -size)", Always("$$($x, $size)")});
  }
  // Its calls also serve another operator, so they have to stay as they are.
  WriteHelper(site, kBound);
  site.advice = "make it with a function that keeps the size";
  return true;
}

// `self.resize = ops.ResizeBilinear`, and later `self.resize(size)(x)`.
bool StoredResizeOperator(Site& site) {
  if (!IsNotCalled(site)) return false;
  const Instances classes = Follow(site.context, site.name);
  site.obstacles = classes.escapes;
  site.now.signature = kResizeSignature;
  std::vector<std::function<void(Editor&)>> edits;
  for (const NodeId constructor : classes.calls) {
    Regroup(site, Follow(site.context, constructor),
            {"x", "$$(..., -size)", Always("$$($x, $size)")});
    edits.push_back(site.edit);
  }
  site.edit = [edits, place = site.place, name = site.name,
               text = InPlace(site, std::string(kResize))](Editor& editor) {
    Respell(editor, place, name, text);
    for (const auto& edit : edits) edit(editor);
  };
  return true;
}

bool ResizeLayer(Site& site) {
  ResizeInPlace(site);
  if (!site.obstacles.empty() || !site.doubts.empty()) KeepResizeLayer(site);
  return true;
}

bool MatMulLayer(Site& site) {
  const auto operand = [&](const std::string& name) -> std::optional<std::string> {
    if (site.call->Holds("transpose_" + name + "=False")) return "$" + name;
    site.Doubt("a transposed operand must have two axes or more");
    return site.call->Holds("transpose_" + name + "=True")
               ? std::optional("$" + name + ".swapaxes(-1, -2)")
               : std::nullopt;
  };
  const auto left = operand("x1");
  const auto right = operand("x2");
  const Instances instances = InstancesAt(site);
  if (!left || !right || instances.constructors.size() > 1)
    return site.Decline(site.name, "it is not plain which operands are transposed");
  DoubtMixedPrecision(site);
  return Regroup(site, instances,
                 {"x1 x2", "", Always("@mindspore.ops.matmul(" + *left + ", " + *right + ")")});
}

bool RangeLayer(Site& site) {
  Dtype widest = Dtype::kInt;
  for (const char* name : {"start", "limit", "delta"}) {
    const Dtype dtype = site.call->Has(name)
                            ? site.context.values().TypeOf(site.call->Value(name)).dtype()
                            : Dtype::kInt;
    if (dtype == Dtype::kUnknown) site.Doubt("`" + std::string(name) + "` is taken for an integer");
    widest = std::max(widest, dtype);
  }
  if (widest != Dtype::kInt)
    site.Doubt("the steps are then added in float32, which can change the last one");
  const std::string bounds = site.call->Holds("limit=None") ? "0, $start" : "$start, $limit";
  const std::string dtype = widest == Dtype::kInt ? "int32" : "float32";
  return Regroup(
      site, InstancesAt(site),
      {"()", "",
       Always("@mindspore.ops.arange(" + bounds + ", $delta, dtype=@mindspore." + dtype + ")")});
}

// `ops.norm` over two axes would be a matrix norm.
bool NormLayer(Site& site) {
  DoubtMixedPrecision(site);
  return Regroup(site, InstancesAt(site),
                 {"x", "",
                  Always("=@mindspore.ops.sqrt(@mindspore.ops.ReduceSum($keep_dims)(@mindspore.ops."
                         "square($x), $axis))")});
}

bool OneHotLayer(Site& site) {
  const std::string dtype = site.call->Has("dtype") ? "$dtype" : "@mindspore.float32";
  return Regroup(site, InstancesAt(site),
                 {"indices", "",
                  Always("@mindspore.ops.one_hot($indices, $depth, @mindspore.Tensor($on_value, " +
                         dtype + "), @mindspore.Tensor($off_value, " + dtype + "), $axis)")});
}

bool ClipByNormLayer(Site& site) {
  const auto call = [&](const BoundCall& bound) -> std::optional<std::string> {
    // The limit is a tensor made from one number, in any of the usual ways.
    const Tree& tree = site.tree();
    NodeId limit = bound.Value("clip_norm");
    while (tree.Is(limit, Kind::kCall) &&
           Words{"Tensor cast tuple_to_array"}.Contains(tree.Name(Callee(tree, limit))))
      limit = tree.Unwrap(tree.Next(tree.First(limit)));
    const bool is_single = (tree.Is(limit, Kind::kTuple) || tree.Is(limit, Kind::kList)) &&
                           tree.First(limit) == tree.Last(limit);
    if (limit != bound.Value("clip_norm") && IsRepeatable(site.context.values(), limit) &&
        site.call->Holds("axis=None"))
      return "=@mindspore.ops.clip_by_norm($x, " +
             Print(tree, is_single ? tree.First(limit) : limit) + ")";
    site.Decline(bound.node(), "`ops.clip_by_norm` takes a number as its limit, and no axis");
    return std::nullopt;
  };
  return Regroup(site, InstancesAt(site), {"x clip_norm", "", call});
}

bool KeepRate(Site& site) {
  const Tree& tree = site.tree();
  const NodeId rate = site.call->Value("keep_prob");
  const std::string text = site.call->Text("keep_prob");
  const bool is_complement = tree[rate].variant == Variant::kSub &&
                             Words{"1 1. 1.0"}.Contains(Print(tree, tree.First(rate)));
  if (text.starts_with("0.") && text.size() > 2 && text.size() < 10 &&
      text.find_first_not_of("0123456789", 2) == text.npos && std::stoi(text.substr(2)) > 0) {
    // In decimals, so that 0.9 gives 0.1.
    const std::string whole = "1" + std::string(text.size() - 2, '0');
    const std::string digits =
        std::to_string(2 * std::stoi(whole) - std::stoi(text.substr(2))).substr(1);
    site.now.call = "$$(p=0." + digits + ", ..., -keep_prob)";
  } else if (is_complement && IsRepeatable(site.context.values(), rate) &&
             tree.OriginText(rate).find_first_of("\r\n#$@'") == std::string_view::npos) {
    site.now.call = "$$(p=" + Print(tree, tree.Last(rate)) + ", ..., -keep_prob)";
  }
  constexpr const char* kStale = "the layer's `keep_prob` would then be its default";
  for (const Use& use : site.context.values().AttributeUses(site.call->node(), "keep_prob")) {
    if (use.ref.module != &site.context.module() || !tree.Contains(rate, use.ref.node))
      site.doubts.push_back(site.context.RemarkAt(use.ref, site.name, kStale));
  }
  for (const Use& use : site.context.values().AttributeUses(site.call->node(), "p"))
    site.doubts.push_back(site.context.RemarkAt(use.ref, site.name, "the layer's `p` is None now"));
  const NodeId subclass =
      tree.Is(tree.Parent(site.name), Kind::kClassDef) ? tree.Parent(site.name) : kNoNode;
  for (const NodeId id : site.place.names().Occurrences("keep_prob")) {
    if (subclass != kNoNode && tree.Is(id, Kind::kAttribute) && tree.Contains(subclass, id))
      site.doubts.push_back({id, kStale});
  }
  if (site.call->is_unclear()) site.Doubt("the unpacked arguments may give `p` too");
  if (site.call->Has("dtype") && !site.call->Holds("dtype="))
    site.Decline(site.call->node(), "the second argument was `dtype`, and is `p` now");
  return true;
}

bool DefaultInitialisers(Site& site) {
  const bool is_dense = site.last() == "Dense";
  std::string signature;
  for (const std::string_view name : Catalogue::Of("mindspore", site.context.options().To("numpy"))
                                         ->Find("mindspore.nn." + std::string(site.last()))
                                         .parameters)
    signature.append(name).append(name == "has_bias" ? (is_dense ? "=True " : "=False ")
                                                     : "=None ");
  site.now.signature = signature + "...";
  site.call = BoundCall::Bind(site.tree(), site.call->node(), site.now.signature);
  if (!site.call) return false;
  if (site.call->is_unclear() && !site.call->Has("weight_init")) {
    site.advice = "pass `weight_init='normal'` and `bias_init='zeros'`, unless these give others";
    return site.Decline(site.call->node(), "its arguments are not plain to see");
  }
  const bool lacks_weight = site.call->Holds("!weight_init");
  const bool lacks_bias = site.call->Holds("!bias_init") && !site.call->Holds("has_bias=False");
  site.now.call = std::string("$$(...") + (lacks_weight ? ", weight_init='normal'" : "") +
                  (lacks_bias ? ", bias_init='zeros'" : "") + ")";
  return lacks_weight || lacks_bias;
}

// As a default, an argument of `partial`, or the base of a class with no `__init__`.
bool IsBuiltElsewhere(Site& site) {
  const Tree& tree = site.tree();
  const NodeId user = tree.Parent(site.name);
  if (tree.Is(user, Kind::kClassDef)) return site.place.names().Own("__init__", user) == nullptr;
  const NodeId call = CallTaking(tree, site.name);
  return tree[site.name].field == Field::kDefault || tree.Is(user, Kind::kAssign) ||
         (tree.Name(Callee(tree, call)) == "partial" &&
          KeywordOf(tree, call, "weight_init") == kNoNode);
}

}  // namespace irtool::upgrade
