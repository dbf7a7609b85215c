#include "rewrite/passes/upgrade/tensor_facts.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "ir/values/library.h"
#include "rewrite/importer.h"

namespace irtool::upgrade {
namespace {

using FactKind = Facts::Kind;

constexpr std::pair<Words, Dtype> kDtypeNames[] = {
    {{"bool bool_ BoolTensor"}, Dtype::kBool},
    {{"uint8 byte ByteTensor"}, Dtype::kUint8},
    {{"int8 int16 int32 int64 int long short IntTensor LongTensor ShortTensor"}, Dtype::kInt},
    {{"float16 float32 float64 bfloat16 float double half FloatTensor DoubleTensor HalfTensor"},
     Dtype::kFloat},
    {{"complex64 complex128 cfloat cdouble"}, Dtype::kComplex},
};
// These take a tensor first, as functions, methods or layers, and give one of the same dtype.
constexpr Words kKeepingRank{
    "relu ReLU relu_ leaky_relu LeakyReLU elu dropout Dropout abs neg clamp clamp_ clone detach "
    "contiguous cuda cpu t transpose permute triu tril flip roll repeat_interleave masked_fill "
    "masked_fill_ fill_ zero_ mul_ add_ sub_ div_ zeros_like ones_like Variable Parameter copy"};
constexpr Words kChangingRank{
    "squeeze unsqueeze flatten expand expand_as view_as repeat gather index_select narrow select "
    "cat stack concat diag view reshape"};
// These give floats, if they are given floats or integers.
constexpr Words kGivingFloats{
    "sigmoid Sigmoid tanh Tanh exp log sqrt softmax log_softmax Linear Dense BatchNorm1d "
    "BatchNorm2d Conv1d Conv2d LayerNorm"};
constexpr Words kComparing{"eq ne lt le gt ge"};

Dtype DtypeNamed(std::string_view name) {
  for (const auto& [names, dtype] : kDtypeNames) {
    if (names.Contains(name)) return dtype;
  }
  return Dtype::kUnknown;
}

Facts TensorOf(Dtype dtype, int rank) { return {FactKind::kTensor, dtype, rank}; }

std::vector<NodeId> BindingsOf(Module& module, NodeId name) {
  const Variable* variable = module.names().VariableOf(name);
  if (variable == nullptr) return {};
  if (variable->bindings.size() == 1) return variable->bindings;
  Flow& flow = module.FlowAround(name);
  const bool is_local = !variable->rebound_elsewhere && flow.Tracks(name);
  if (!is_local) return variable->bindings;
  const Definition reaching = flow[*flow.Reaching(name)];
  if (reaching.type == Definition::Type::kBinding) return {reaching.node};
  constexpr size_t kMostBindings = 32;  // The walk takes time in proportion to the function.
  return variable->bindings.size() > kMostBindings
             ? variable->bindings
             : flow.HistoryAt(flow.Before(name), variable).bindings;
}

class Prover {
 public:
  explicit Prover(RuleContext& context) : context_(context), tree_(context.tree()) {}

  Facts Of(NodeId id) {
    id = tree_.Unwrap(id);
    if (id == kNoNode || --fuel_ < 0) return {};
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::kConstant:
        if (node.variant == Variant::kInt) return {FactKind::kNumber, Dtype::kInt, 0};
        return node.variant == Variant::kFloat ? Facts{FactKind::kNumber, Dtype::kFloat, 0}
                                               : Facts();
      case Kind::kName:
        return OfVariable(id);
      case Kind::kUnaryOp:
        return node.variant == Variant::kNot ? Facts() : Of(node.first);
      case Kind::kBinOp:
      case Kind::kCompare:
        return tree_.Next(node.first) == tree_.Last(id)
                   ? Combined(node.first, node.variant, tree_.Last(id))
                   : Facts();
      case Kind::kSubscript: {
        if (tree_.Name(node.first) == "shape" && !tree_.Is(tree_.Last(id), Kind::kSlice))
          return {FactKind::kNumber, Dtype::kInt, 0};
        Facts whole = IsLiteral(tree_, tree_.Last(id), Variant::kStr) ? Facts() : Of(node.first);
        whole.rank = -1;
        return whole.is_tensor() ? whole : Facts();
      }
      case Kind::kAttribute: {
        if (SoleValue(context_, id) != id) return Of(SoleValue(context_, id));
        const Facts owner =
            Words{"data grad T"}.Contains(tree_.Name(id)) ? Of(node.first) : Facts();
        return owner.is_tensor() ? owner : Facts();
      }
      case Kind::kCall:
        return OfCall(id);
      default:
        return {};
    }
  }

 private:
  Facts OfVariable(NodeId name) {
    std::optional<Facts> all;
    for (const NodeId binding : BindingsOf(context_.module(), name)) {
      const Facts one = OfBinding(binding);
      if (all && all->kind != one.kind) return {};
      all = Facts{one.kind, !all || all->dtype == one.dtype ? one.dtype : Dtype::kUnknown,
                  !all || all->rank == one.rank ? one.rank : -1,
                  one.is_input && (!all || all->is_input)};
    }
    if (!all || all->rank < 0 || !all->is_tensor()) return all.value_or(Facts());
    for (const NodeId read : context_.module().names().VariableOf(name)->reads) {
      if (Words{"squeeze_ unsqueeze_ resize_ resize_as_ set_"}.Contains(
              tree_.Name(Postfix(tree_, read, Kind::kAttribute))))
        all->rank = -1;
    }
    return *all;
  }

  bool GivesIndices(NodeId call) {
    const NodeId callee = Callee(tree_, call);
    if (!tree_.Is(callee, Kind::kAttribute) || !context_.module().Imports("torch") ||
        !Words{"max min sort topk kthvalue median"}.Contains(tree_.Name(callee)))
      return false;
    const std::string dotted = LibraryCallee(context_, call);
    if (!dotted.empty()) return dotted.starts_with("torch.");
    return tree_.Name(callee) == "topk" || Of(Receiver(tree_, call)).is_tensor();
  }

  // Of `np.ones(3).astype("uint8")` or `np.zeros(3, dtype=np.int32)`.
  Dtype DtypeOfArray(NodeId array) {
    array = SoleValue(context_, array);
    if (!tree_.Is(array, Kind::kCall)) return Dtype::kUnknown;
    NodeId given = LibraryCallee(context_, array).starts_with("numpy.")
                       ? KeywordOf(tree_, array, "dtype")
                       : kNoNode;
    if (tree_.Name(Callee(tree_, array)) == "astype") given = tree_.Next(tree_.First(array));
    const std::string_view name = tree_.Is(given, Kind::kAttribute)
                                      ? tree_.Name(given)
                                      : StringLiteral(tree_, given).value_or("");
    return name == "byte" ? Dtype::kInt : DtypeNamed(name);
  }

  Facts OfBinding(NodeId binding) {
    const NodeId parent = tree_.Parent(binding);
    if (tree_.Is(parent, Kind::kAssign)) return Of(tree_.Last(parent));
    if (tree_.Is(parent, Kind::kAugAssign))
      return Combined(binding, tree_[parent].variant, tree_.Last(parent));
    // `values, indices = x.topk(3)`
    const NodeId pair =
        tree_.Is(parent, Kind::kTuple) && tree_.Is(tree_.Parent(parent), Kind::kAssign) &&
                tree_.Next(tree_.First(parent)) == binding && tree_.Last(parent) == binding
            ? tree_.Last(tree_.Parent(parent))
            : kNoNode;
    if (tree_.Is(pair, Kind::kCall) && GivesIndices(pair)) return TensorOf(Dtype::kInt, -1);
    if (!tree_.Is(binding, Kind::kParameter) || tree_[binding].variant > Variant::kKeywordOnly)
      return {};
    const std::string_view type = tree_.Name(tree_.Child(binding, Field::kAnnotation));
    if (type.ends_with("Tensor")) return TensorOf(DtypeNamed(type), -1);
    if (type == "int" || type == "float") return {FactKind::kNumber, DtypeNamed(type), 0};
    // Only the first input of a network is a tensor by convention.
    const NodeId self = SelfParameter(tree_, parent);
    const bool is_input = Words{"forward construct"}.Contains(tree_.Name(parent)) &&
                          self != kNoNode && tree_.Next(self) == binding &&
                          tree_.First(binding) == kNoNode;
    return is_input ? Facts{.kind = FactKind::kTensor, .is_input = true} : Facts();
  }

  Facts Combined(NodeId first, Variant operation, NodeId second) {
    const Facts left = Of(first);
    const Facts right = Of(second);
    if (operation >= Variant::kIs ||
        (!left.is_tensor() && !right.is_tensor() && !(left.is_number() && right.is_number())))
      return {};
    Facts result{std::max(left.kind, right.kind)};
    if (left.rank >= 0 && right.rank >= 0 && operation != Variant::kMatMult)
      result.rank = std::max(left.rank, right.rank);
    if (left.dtype != Dtype::kUnknown && right.dtype != Dtype::kUnknown) {
      // A Python integer does not widen a tensor's dtype.
      const auto counts = [&](const Facts& each) {
        return result.is_number() || each.is_tensor() || !each.is_integral();
      };
      result.dtype = std::max(counts(left) ? left.dtype : Dtype::kBool,
                              counts(right) ? right.dtype : Dtype::kBool);
      if (result.dtype == Dtype::kBool && left.kind != right.kind) result.dtype = Dtype::kUnknown;
    }
    if (result.is_integral() && (operation == Variant::kDiv || operation == Variant::kPow))
      result.dtype =
          result.is_number() && operation == Variant::kDiv ? Dtype::kFloat : Dtype::kUnknown;
    if (operation >= Variant::kEq) result.dtype = Dtype::kBool;
    return result;
  }

  // Of `zeros(2, 3)`, `zeros((2, 3))` or `x.view(n, -1)`.
  int RankOfSizes(std::vector<NodeId> sizes) {
    const bool is_display =
        !sizes.empty() && (tree_.Is(sizes[0], Kind::kTuple) || tree_.Is(sizes[0], Kind::kList));
    if (is_display) sizes = tree_.Children(sizes[0]).ToVector();
    if (std::ranges::any_of(sizes, [&](NodeId id) { return tree_.Is(id, Kind::kStarred); }))
      return -1;
    return is_display || sizes.size() > 1 || (sizes.size() == 1 && Of(sizes[0]).is_number())
               ? static_cast<int>(sizes.size())
               : -1;
  }

  // Of `[[1, 2], [3, 4]]`.
  Facts OfData(NodeId data) {
    if (!tree_.Is(data, Kind::kList) && !tree_.Is(data, Kind::kTuple)) {
      const Facts one = Of(data);
      return TensorOf(one.dtype != Dtype::kUnknown ? one.dtype : DtypeOfArray(data), one.rank);
    }
    Facts all = TensorOf(tree_.First(data) != kNoNode ? Dtype::kBool : Dtype::kUnknown, -1);
    for (const NodeId item : tree_.Children(data)) {
      const Facts one = OfData(item);
      if (one.dtype == Dtype::kUnknown) return TensorOf(Dtype::kUnknown, -1);
      all = TensorOf(std::max(all.dtype, one.dtype), one.rank < 0 ? -1 : one.rank + 1);
    }
    return all;
  }

  Facts OfFactory(std::string_view dotted, const std::vector<NodeId>& arguments) {
    const std::string_view name = library::LastPart(dotted);
    if (name == "tensor" || dotted == library::kTensorClass)
      return arguments.empty() ? TensorOf({}, -1) : OfData(arguments[0]);
    if (Words{"zeros ones empty rand randn"}.Contains(name))
      return TensorOf(Dtype::kFloat, RankOfSizes(arguments));
    if (name.ends_with("Tensor"))
      return TensorOf(name == "Tensor" ? Dtype::kFloat : DtypeNamed(name), -1);
    if (Words{"randint randperm"}.Contains(name)) return TensorOf(Dtype::kInt, -1);
    if (Words{"linspace eye"}.Contains(name)) return TensorOf(Dtype::kFloat, name == "eye" ? 2 : 1);
    if (Words{"from_numpy as_tensor"}.Contains(name) && !arguments.empty())
      return TensorOf(DtypeOfArray(arguments[0]), -1);
    if (Words{"full where matmul mm bmm einsum"}.Contains(name)) return TensorOf({}, -1);
    if (name == "view_as_real") return TensorOf(Dtype::kFloat, -1);
    if (name == "view_as_complex") return TensorOf(Dtype::kComplex, -1);
    if (name != "arange") return {};
    const bool is_integral =
        std::ranges::all_of(arguments, [&](NodeId id) { return Of(id).is_integral(); });
    return TensorOf(is_integral ? Dtype::kInt : Dtype::kUnknown, 1);
  }

  Facts OfCall(NodeId call) {
    const std::string dotted = LibraryCallee(context_, call);
    const NodeId callee = Callee(tree_, call);
    const bool is_method = dotted.empty() && tree_.Is(callee, Kind::kAttribute);
    const std::string_view name = is_method ? tree_.Name(callee) : library::LastPart(dotted);
    std::vector<NodeId> arguments(is_method ? 1 : 0, Receiver(tree_, call));
    for (const NodeId each : Arguments(tree_, call)) {
      if (!tree_.Is(each, Kind::kKeyword)) arguments.push_back(tree_.Unwrap(each));
    }
    if (Words{"builtins.len builtins.int"}.Contains(dotted) ||
        (is_method && name == "size" && arguments.size() == 2))
      return {FactKind::kNumber, Dtype::kInt, 0};
    if (!is_method && !Words{"torch mindspore"}.Contains(library::Package(dotted))) return {};

    Facts result = is_method ? Facts() : OfFactory(dotted, arguments);
    if (!result.is_tensor() && !arguments.empty())
      result = OfOperation(call, name, arguments, is_method);
    // A dtype is given by keyword, or last by position.
    const bool has_keyword = KeywordOf(tree_, call, "dtype") != kNoNode;
    const NodeId given = has_keyword ? KeywordOf(tree_, call, "dtype")
                                     : (arguments.size() > 1 ? arguments.back() : kNoNode);
    const Dtype named =
        tree_.Is(given, Kind::kAttribute) ? DtypeNamed(tree_.Name(given)) : Dtype::kUnknown;
    const bool may_be_dtype =
        has_keyword || (given != kNoNode && (dotted == library::kTensorClass ||
                                             Words{"to type astype cast Cast"}.Contains(name)));
    if (result.is_tensor() && (may_be_dtype || named != Dtype::kUnknown))
      result = TensorOf(named, result.rank);
    return result;
  }

  Facts OfOperation(NodeId call, std::string_view name, const std::vector<NodeId>& arguments,
                    bool is_method) {
    const Facts input = Of(arguments[0]);
    const bool is_plain = arguments.size() == 1 && !tree_.Is(tree_.Last(call), Kind::kKeyword);
    if (is_method && is_plain && Words{"byte long"}.Contains(name))
      return TensorOf(DtypeNamed(name), input.rank);
    if (is_method && !input.is_tensor() && !Words{"view unsqueeze"}.Contains(name)) return {};
    if (is_method && DtypeNamed(name) != Dtype::kUnknown)
      return TensorOf(DtypeNamed(name), input.rank);
    if (Words{"to type type_as astype cast Cast"}.Contains(name)) return TensorOf({}, input.rank);
    if (is_method && Words{"view reshape"}.Contains(name)) {
      const int rank = RankOfSizes({arguments.begin() + 1, arguments.end()});
      return input.is_tensor() || arguments.size() > 2
                 ? Facts{FactKind::kTensor, input.dtype, rank, input.is_input}
                 : Facts();
    }
    if (name == "flatten" && arguments.size() == 2 && IntegerLiteral(tree_, arguments[1]) == 1 &&
        !tree_.Is(tree_.Last(call), Kind::kKeyword))
      return TensorOf(input.dtype, 2);
    if (kKeepingRank.Contains(name))
      return {FactKind::kTensor, input.dtype, input.rank, input.is_input};
    if (kChangingRank.Contains(name)) return {FactKind::kTensor, input.dtype, -1, input.is_input};
    if (kGivingFloats.Contains(name))
      return TensorOf(input.dtype == Dtype::kComplex ? input.dtype : Dtype::kFloat, input.rank);
    if (Words{"cos sin"}.Contains(name) || name.starts_with("new_")) return TensorOf({}, -1);
    if (kComparing.Contains(name)) return TensorOf(Dtype::kBool, -1);
    if (Words{"argmax argmin argsort nonzero"}.Contains(name)) return TensorOf(Dtype::kInt, -1);
    if (Words{"sum mean norm"}.Contains(name) || (is_plain && Words{"max min"}.Contains(name)))
      return TensorOf(input.is_integral() && name == "sum" ? Dtype::kInt : input.dtype,
                      is_plain ? 0 : -1);
    const bool is_loss = !is_method && (name.ends_with("Loss") || name.ends_with("_loss") ||
                                        name.find("cross_entropy") != name.npos);
    if (!is_loss) return {};
    const NodeId layer = SoleValue(context_, Callee(tree_, call));
    const NodeId settings = tree_.Is(layer, Kind::kCall) ? layer : call;
    const bool is_usual =
        Arguments(tree_, settings).ToVector().size() == (settings == call ? 2 : 0);
    return TensorOf(Dtype::kFloat, is_usual && (settings == call || !SetsReduction()) ? 0 : -1);
  }

  // `criterion.reduction = "none"`, anywhere in the file.
  bool SetsReduction() {
    const auto is_set = [&](NodeId id) {
      return tree_.Is(id, Kind::kAttribute) && tree_[id].variant == Variant::kStore &&
             tree_.Name(tree_.First(id)) != "self";
    };
    Names& names = context_.module().names();
    return std::ranges::any_of(names.Occurrences("reduction"), is_set) ||
           std::ranges::any_of(names.Occurrences("reduce"), is_set);
  }

  RuleContext& context_;
  const Tree& tree_;
  int fuel_ = 64;
};

}  // namespace

NodeId KeywordOf(const Tree& tree, NodeId call, std::string_view keyword) {
  for (const NodeId argument : Arguments(tree, call)) {
    if (tree.Is(argument, Kind::kKeyword) && tree.Name(argument) == keyword)
      return ArgumentValue(tree, argument);
  }
  return kNoNode;
}

NodeId SoleValue(RuleContext& context, NodeId expression) {
  const Tree& tree = context.tree();
  Names& names = context.module().names();
  std::vector<NodeId> stores;
  if (tree.Is(expression, Kind::kName)) stores = BindingsOf(context.module(), expression);
  const auto class_of = [&](NodeId id) { return ClassOf(tree, names.FrameOf(id)); };
  if (tree.Is(expression, Kind::kAttribute) && tree.Name(tree.First(expression)) == "self") {
    for (const NodeId id : names.Occurrences(tree.Name(expression))) {
      if (tree.Is(id, Kind::kAttribute) && tree[id].variant == Variant::kStore &&
          class_of(id) == class_of(expression))
        stores.push_back(id);
    }
  }
  const bool is_sole = stores.size() == 1 && tree.Is(tree.Parent(stores[0]), Kind::kAssign);
  return is_sole ? tree.Unwrap(tree.Last(tree.Parent(stores[0]))) : expression;
}

std::string LibraryCallee(RuleContext& context, NodeId call) {
  const Tree& tree = context.tree();
  if (!tree.Is(call, Kind::kCall)) return {};
  NodeId callee = SoleValue(context, Callee(tree, call));
  if (tree.Is(callee, Kind::kCall) && Words{"cuda to"}.Contains(tree.Name(Callee(tree, callee))))
    callee = Receiver(tree, callee);
  const bool is_layer = tree.Is(callee, Kind::kCall);
  if (is_layer) callee = Callee(tree, callee);
  // By the imports alone, since the value analysis would read other files.
  std::string attributes;
  for (; tree.Is(callee, Kind::kAttribute); callee = tree.First(callee))
    attributes.insert(0, "." + std::string(tree.Name(callee)));
  if (!tree.Is(callee, Kind::kName)) return {};
  const Variable* variable = context.module().names().VariableOf(callee);
  std::string root = variable != nullptr ? ImportedAs(tree, variable->bindings[0])
                                         : "builtins." + std::string(tree.Name(callee));
  const auto agrees = [&](NodeId binding) { return ImportedAs(tree, binding) == root; };
  if (root.empty() || (variable != nullptr && !std::ranges::all_of(variable->bindings, agrees)))
    return {};
  std::string dotted = root + attributes;
  if (dotted.starts_with("mindspore.") && dotted.ends_with(".Tensor"))
    dotted = library::kTensorClass;
  return !is_layer || library::IsClassName(dotted) ? dotted : "";
}

Facts FactsOf(RuleContext& context, NodeId expression) { return Prover(context).Of(expression); }

}  // namespace irtool::upgrade
