// What the rows for MindSpore and NumPy cannot say by themselves.
#include <algorithm>

#include "ir/analysis/syntax.h"
#include "ir/printer.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/words.h"
#include "rewrite/catalogue/catalogue.h"
#include "rewrite/passes/upgrade/instances.h"
#include "rewrite/passes/upgrade/refinements.h"
#include "rewrite/passes/upgrade/site.h"
#include "rewrite/passes/upgrade/tensor_facts.h"

namespace irtool::upgrade {
namespace {

constexpr std::string_view kResizeSignature = "size align_corners=False half_pixel_centers=False";
constexpr std::string_view kResize = "@mindspore.ops.ResizeBilinearV2";

Instances InstancesAt(Site& site) { return Follow(site.context, site.call->node()); }

auto Always(std::string text) {
  return [text = std::move(text)](const BoundCall&) { return std::optional(text); };
}

// Each call is changed by itself, so the operator's other users keep what they had.
bool EditCalls(Site& site, std::string_view signature,
               const std::function<std::string(const BoundCall&)>& text_of) {
  const bool is_operator = site.last()[0] < 'a';
  std::vector<std::pair<NodeId, CallTemplate>> edits;
  for (const NodeId call :
       is_operator ? Follow(site.context, site.call->node(), /*reads_other_files=*/false).calls
                   : std::vector{site.call->node()}) {
    const std::optional<BoundCall> bound = BoundCall::Bind(site.tree(), call, signature);
    const CallTemplate now{std::string(signature), bound ? text_of(*bound) : ""};
    if (now.call.empty()) continue;
    if (const std::string obstacle = now.Obstacle(site.tree(), *bound); !obstacle.empty())
      site.Decline(call, obstacle);
    if (is_operator && site.context.values().Of(site.tree().First(call)).objects.size() > 1)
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
  return !is_cast && !site.place.names->VariableOf(binding)->reads.empty();
}

bool IsNumber(Site& site, NodeId id) { return site.context.values().Of(id).Is(sort::kNumber); }

}  // namespace

bool ResizeOperator(Site& site) {
  return Regroup(site, InstancesAt(site),
                 {"x", std::string(kResize) + "(..., -size)", Always("$$($x, $size)")});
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
  constexpr std::string_view kSignature = "x size=None scale_factor=None align_corners=False";
  const Instances instances = InstancesAt(site);
  std::set<std::string> corners;
  for (const NodeId call : instances.calls) {
    if (const auto bound = BoundCall::Bind(site.tree(), call, kSignature))
      corners.insert(bound->Text("align_corners"));
  }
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
    if (FactsOf(site.context, bound.Value("scale_factor")).dtype == Dtype::kFloat) {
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
  return Regroup(site, instances,
                 {"x1 x2", "", Always("@mindspore.ops.matmul(" + *left + ", " + *right + ")")});
}

bool RangeLayer(Site& site) {
  Dtype widest = Dtype::kInt;
  for (const char* name : {"start", "limit", "delta"}) {
    const Dtype dtype =
        site.call->Has(name) ? FactsOf(site.context, site.call->Value(name)).dtype : Dtype::kInt;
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
    if (limit != bound.Value("clip_norm") && IsRepeatable(tree, limit) &&
        site.call->Holds("axis=None"))
      return "=@mindspore.ops.clip_by_norm($x, " +
             Print(tree, is_single ? tree.First(limit) : limit) + ")";
    site.Decline(bound.node(), "`ops.clip_by_norm` takes a number as its limit, and no axis");
    return std::nullopt;
  };
  return Regroup(site, InstancesAt(site), {"x clip_norm", "", call});
}

bool NumberFirst(Site& site) {
  const bool is_less = Words{"Less less lt tensor_lt"}.Contains(site.last());
  return EditCalls(site, "input other", [&](const BoundCall& call) -> std::string {
    // The swapped form means the same if a default number gives way to a tensor.
    const Value first = site.context.values().Of(call.Value("input")).Without(sort::kUnknown);
    if (!first.Is(sort::kNumber) ||
        site.context.values().Of(call.Value("other")).MayBe(sort::kNumber))
      return {};
    return is_less ? "@mindspore.ops.greater($other, $input)" : "$$($other, $input)";
  });
}

bool IntegerDivide(Site& site) {
  return EditCalls(site, "input other", [&](const BoundCall& call) -> std::string {
    const bool are_integers = FactsOf(site.context, call.Value("input")).dtype == Dtype::kInt &&
                              FactsOf(site.context, call.Value("other")).dtype == Dtype::kInt;
    return are_integers ? "@mindspore.ops.div($input, $other, rounding_mode='trunc')" : "";
  });
}

bool NarrowIndices(Site& site) {
  const Tree& tree = site.tree();
  const bool is_operator = site.last()[0] < 'a';
  const Instances instances =
      is_operator ? Follow(site.context, site.call->node(), /*reads_other_files=*/false)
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
      if (NeedsCast(site, name)) indices.push_back(name);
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
  } else if (is_complement && IsRepeatable(tree, rate) &&
             tree.OriginText(rate).find_first_of("\r\n#$@'") == std::string_view::npos) {
    site.now.call = "$$(p=" + Print(tree, tree.Last(rate)) + ", ..., -keep_prob)";
  }
  for (const NodeId id : site.place.names->Occurrences("keep_prob")) {
    const bool is_subclass = tree.Is(tree.Parent(site.name), Kind::kClassDef);
    if (tree.Is(id, Kind::kAttribute) &&
        (is_subclass ? tree.Contains(tree.Parent(site.name), id)
                     : !tree.Is(tree.First(id), Kind::kName) ||
                           SoleValue(site.context, tree.First(id)) == site.call->node()))
      site.doubts.push_back({id, "the layer's `keep_prob` would then be its default"});
  }
  if (site.call->Has("dtype") && !site.call->Holds("dtype="))
    site.Decline(site.call->node(), "the second argument was `dtype`, and is `p` now");
  return true;
}

bool DefaultInitialisers(Site& site) {
  const bool is_dense = site.last() == "Dense";
  std::string signature;
  for (const std::string_view name : Catalogue::Of("mindspore", site.context.options())
                                         ->Find("mindspore.nn." + std::string(site.last()))
                                         .Parameters())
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
  if (tree.Is(user, Kind::kClassDef)) return site.place.names->Own("__init__", user) == nullptr;
  const NodeId call = CallTaking(tree, site.name);
  return tree[site.name].field == Field::kDefault || tree.Is(user, Kind::kAssign) ||
         (tree.Name(Callee(tree, call)) == "partial" &&
          KeywordOf(tree, call, "weight_init") == kNoNode);
}

// The merged classes choose Pillow's code for a PIL image, where these always made an array of it.
bool MayGetPicture(Site& site) {
  const Tree& tree = site.tree();
  const NodeId made = site.call->node();
  NodeId source = kNoNode;
  for (NodeId id = tree.Is(tree.Parent(made), Kind::kList) ? tree.Previous(made) : kNoNode;
       id != kNoNode && source == kNoNode; id = tree.Previous(id)) {
    const std::string earlier = LibraryCallee(site.context, id);
    if (earlier.ends_with(".ToTensor") || earlier.find("c_transforms") != earlier.npos) break;
    if (earlier.find("vision.py_transforms") != earlier.npos || earlier.ends_with(".ToPIL") ||
        (earlier.ends_with(".Decode") && KeywordOf(tree, id, "to_pil") != kNoNode))
      source = id;
  }
  if (source == kNoNode && site.context.module().Imports("PIL")) {
    for (const NodeId call : Follow(site.context, made, /*reads_other_files=*/false).calls) {
      if (!site.context.values().Of(tree.Last(call)).Is(sort::kArray)) source = call;
    }
  }
  if (source != kNoNode)
    site.doubts.push_back({source, "given a PIL image, it now gives one, with other pixels"});
  return source != kNoNode;
}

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

bool IsNotCalled(Site& site) { return Postfix(site.tree(), site.name, Kind::kCall) == kNoNode; }

bool ComposeIsCalled(Site& site) {
  const Instances instances = InstancesAt(site);
  if (!instances.calls.empty())
    site.doubts.push_back(
        {instances.calls[0], "a direct call now gives the array, not a sequence of one"});
  return !instances.calls.empty();
}

bool IsReachedByAttribute(Site& site) {
  const Tree& tree = site.tree();
  return tree.Is(site.name, Kind::kAttribute) && tree.Is(tree.First(site.name), Kind::kAttribute);
}

bool IsTransformerModule(Site& site) {
  return Words{"mindspore.nn.transformer mindspore.parallel._transformer"}.Contains(site.dotted);
}

bool ColumnOrder(Site& site) {
  if (site.call->Holds("column_order=None")) {
    site.now.wrap.clear();
  } else if (site.context.values().Of(site.call->Value("column_order")).MayBe(sort::kNone)) {
    site.Decline(site.call->Value("column_order"), "it may be None, which `project` refuses");
  }
  return true;
}

bool ScalesArray(Site& site) {
  const Tree& tree = site.tree();
  const NodeId scalar = tree.WithParentheses(site.call->node());
  const NodeId product = tree.Parent(scalar);
  if (site.context.options().To("numpy") < Release{2, 0} || !tree.Is(product, Kind::kBinOp) ||
      !(IsNumber(site, site.call->Value("x")) ||
        Words{"pi e"}.Contains(tree.Name(site.call->Value("x")))))
    return false;
  return site.context.values()
      .Of(scalar == tree.First(product) ? tree.Last(product) : tree.First(product))
      .Is(sort::kArray);
}

}  // namespace irtool::upgrade
