#include "ir/values/library.h"

#include "ir/support/words.h"

namespace irtool::library {
namespace {

// The methods of MindSpore 2.10's Tensor that give a Tensor, or a tuple of them. Keep them sorted.
constexpr Words kTensorMethods{
    "abs absolute acos acosh add add_ addbmm addcdiv addcmul addmm addmm_ addmv addr adjoint all "
    "amax amin aminmax angle any approximate_equal arccos arccosh arcsin arcsinh arctan arctan2 "
    "arctanh argmax argmax_with_value argmin argmin_with_value argsort argwhere asin asinh "
    "assign_value astype atan atan2 atanh baddbmm bernoulli bernoulli_ bfloat16 bincount "
    "bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor bmm "
    "bool broadcast_to byte cauchy ceil cholesky cholesky_inverse cholesky_solve choose chunk "
    "clamp clamp_ clip clone col2im conj contiguous copy copy_ copysign cos cosh count_nonzero "
    "cov cross cummax cummin cumprod cumsum deg2rad delete_ det diag diagflat diagonal "
    "diagonal_scatter diff digamma div div_ divide dot double dsplit eigvals eq equal erf erfc "
    "erfinv erfinv_ exp exp_ expand expand_as expand_dims expm1 exponential_ fill fill_ "
    "fill_diagonal fill_diagonal_ fills flatten flip fliplr flipud float float_power floor floor_ "
    "floor_divide floor_divide_ fmax fmin fmod fold frac from_numpy gather gather_elements "
    "gather_nd gcd ge geqrf ger greater greater_equal gt half hardshrink heaviside histc hsplit "
    "hypot i0 igamma igammac imag index_add index_add_ index_copy_ index_fill index_fill_ "
    "index_put index_put_ index_select inner inplace_update int inv inverse invert isclose "
    "isfinite isinf isnan isneginf isposinf isreal itemset kthvalue lcm ldexp le lerp less "
    "less_equal lgamma log log10 log1p log2 log_ log_matrix_determinant log_normal logaddexp "
    "logaddexp2 logcumsumexp logdet logical_and logical_not logical_or logical_xor logit "
    "logsumexp long lstsq lt lu_solve masked_fill masked_fill_ masked_scatter masked_scatter_ "
    "masked_select matmul matrix_determinant matrix_power max maximum mean median min minimum mm "
    "move_to moveaxis movedim msort mul mul_ multinomial multiply mvlgamma nan_to_num nanmean "
    "nanmedian nanquantile nansum narrow ne neg negative new_empty new_full new_ones new_zeros "
    "nextafter nonzero norm normal_ not_equal orgqr ormqr outer permute pin_memory positive pow "
    "prod ptp put_ qr quantile rad2deg random_ random_categorical ravel real reciprocal remainder "
    "remainder_ renorm repeat repeat_interleave requires_grad_ reshape reshape_as resize reverse "
    "reverse_sequence roll rot90 round rsqrt scatter scatter_ scatter_add scatter_add_ "
    "scatter_div scatter_max scatter_min scatter_mul scatter_sub searchsorted select "
    "select_scatter set_ sgn short sigmoid sigmoid_ sign sign_ signbit sin sinc sinh "
    "slice_scatter slogdet soft_shrink softmax sort split sqrt square squeeze std sub sub_ "
    "subtract sum sum_to_size svd swapaxes swapdims t take tan tanh tanh_ tensor_split tile to "
    "to_ top_k topk trace transpose triangular_solve tril triu true_divide trunc type_as unbind "
    "unfold uniform uniform_ unique unique_consecutive unique_with_pad unsorted_segment_max "
    "unsorted_segment_min unsorted_segment_prod unsqueeze value var view view_as vsplit where "
    "xdivy xlogy zero_ "};

// In `ops`, `mint`, `numpy` and `nn`, a name gives tensors unless it is listed here.
constexpr Words kGivingInts{"Rank Size rank size ndim numel"};
constexpr Words kGivingShapes{"Shape shape"};
constexpr Words kGivingDtypes{"DType dtype result_type promote_types"};
constexpr Words kGivingOther{
    "GradOperation HyperMap Map MultitypeFuncGraph Partial Morph J Scan ForiLoop WhileLoop Merge "
    "InvertPermutation TensorToTuple ScalarCast Print Assert PyExecute Primitive "
    "PrimitiveWithInfer "
    "PrimitiveWithCheck ReduceOp DataType SliceGetItem grad value_and_grad vjp jvp vmap jacfwd "
    "jacrev linearize partial constexpr kernel ms_kernel add_flags hyper_add hyper_map typeof "
    "hastype "
    "isconstant isscalar switch switch_layer tail print_ item allclose array_str array_to_scalar "
    "shape_ shape_mul reduced_shape zip_operation broadcast_gradient_args iter_converter "
    "mixed_precision_cast"};
constexpr Words kOtherPrefixes{
    "_ get_ is_ make_ scalar_add scalar_cast scalar_div scalar_floordiv scalar_m scalar_pow "
    "scalar_sub scalar_u tuple_div tuple_equal tuple_getitem tuple_len tuple_reversed "
    "tuple_setitem list_ dict_ string_ bool_ coo_ csr_ row_tensor dense_to_ env augassign_ ms_"};
// In `nn`, these are not Cells.
constexpr Words kMetrics{
    "Metric Accuracy BleuScore ConfusionMatrix ConfusionMatrixMetric CosineSimilarity Dice F1 "
    "Fbeta "
    "HausdorffDistance Loss MAE MSE MeanSurfaceDistance OcclusionSensitivity Perplexity Precision "
    "ROC Recall RootMeanSquareDistance Top1CategoricalAccuracy Top5CategoricalAccuracy "
    "TopKCategoricalAccuracy"};
// These return whatever the user's own code or data gives them.
constexpr Words kWrapperCells{"Cell CellDict GraphCell WithEvalCell WithLossCell WithGradCell"};

constexpr Words kDtypes{
    "bool bool_ int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 bfloat16 "
    "complex64 complex128 half single double float_ int_"};
constexpr Words kArrayPackages{"numpy scipy pandas cv2 sklearn skimage"};
constexpr Words kTorchPackages{"torch torchvision"};

// "ops" for `mindspore.ops.operations.Add`; empty outside MindSpore's four tensor libraries.
std::string_view TensorLibrary(std::string_view dotted) {
  constexpr std::string_view kPrefix = "mindspore.";
  if (!dotted.starts_with(kPrefix)) return {};
  const std::string_view rest = dotted.substr(kPrefix.size());
  const std::string_view name = Package(rest);
  const bool inside = name != rest && Words{"ops nn numpy mint"}.Contains(name) &&
                      rest.find(".distributed.") == std::string_view::npos &&
                      rest.find(".probability.") == std::string_view::npos;
  return inside ? name : std::string_view();
}

Value BuiltinResult(std::string_view name) {
  if (name == "len") return {sort::kInt};
  if (name == "range") return Value::Container(sort::kList, {sort::kInt});
  return InstanceOf("builtins." + std::string(name));
}

}  // namespace

std::string_view Package(std::string_view dotted) { return dotted.substr(0, dotted.find('.')); }
std::string_view LastPart(std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); }

bool IsClassName(std::string_view dotted) {
  const std::string_view last = LastPart(dotted);
  return !last.empty() && last[0] >= 'A' && last[0] <= 'Z';
}

bool IsKnownPackage(std::string_view package) {
  return Words{"mindspore typing math abc"}.Contains(package) || kArrayPackages.Contains(package) ||
         kTorchPackages.Contains(package);
}

bool IsBuiltin(std::string_view name) {
  return Words{
      "abs all any bool bytes callable classmethod dict divmod enumerate eval filter float "
      "format getattr globals hasattr input int isinstance iter len list locals map max min "
      "next object open pow print property range reversed round set slice sorted "
      "staticmethod str sum super tuple type vars zip"}
      .Contains(name);
}

Value Named(std::string_view dotted) {
  const std::string_view last = LastPart(dotted);
  std::string name(dotted);
  if (Package(dotted) == "mindspore") {
    const std::string_view owner = dotted.substr(0, dotted.rfind('.'));
    if (kDtypes.Contains(last) && Words{"mindspore dtype numpy"}.Contains(LastPart(owner))) {
      return {sort::kDtype};
    }
    if (Words{"Tensor Parameter jit ms_function"}.Contains(last)) {
      name = "mindspore." + std::string(last);
    } else if (Words{"Cell CellList SequentialCell"}.Contains(last)) {
      name = "mindspore.nn." + std::string(last);
    }
  }
  if (Package(dotted) == "math" && Words{"pi e inf"}.Contains(last)) return {sort::kFloat};
  return Value::Of({Object::Role::kLibraryName, std::move(name)});
}

Value InstanceOf(std::string_view dotted) {
  const std::string_view package = Package(dotted);
  const std::string_view last = LastPart(dotted);
  if (dotted == kTensorClass) return {sort::kTensor};
  if (dotted == kParameterClass) return {sort::kParameter};
  if (IsCellClass(dotted)) return {sort::kCell};
  if (kArrayPackages.Contains(package)) return {sort::kArray};
  if (kTorchPackages.Contains(package)) return {sort::kTorch};
  if (package == "builtins" || package == "typing") {
    if (last == "int") return {sort::kInt};
    if (last == "float") return {sort::kFloat};
    if (last == "bool") return {sort::kBool};
    if (last == "str") return {sort::kStr};
    if (last == "dict" || last == "Dict") return {sort::kDict};
    if (last == "tuple" || last == "Tuple") return Value::Container(sort::kTuple, {sort::kUnknown});
    if (last == "list" || last == "List") return Value::Container(sort::kList, {sort::kUnknown});
    if (last == "Sequence") return Value::Container(sort::kSequence, {sort::kUnknown});
  }
  return {sort::kUnknown};
}

bool MakesOperators(std::string_view dotted) {
  return !TensorLibrary(dotted).empty() && IsClassName(dotted);
}

bool IsCellClass(std::string_view dotted) {
  return MakesOperators(dotted) && dotted.find(".nn.") != std::string_view::npos &&
         !kMetrics.Contains(LastPart(dotted));
}

bool IsJit(std::string_view dotted) {
  return dotted == "mindspore.jit" || dotted == "mindspore.ms_function";
}

Value ResultOf(std::string_view dotted) {
  const std::string_view package = Package(dotted);
  const std::string_view last = LastPart(dotted);
  if (package == "builtins") return BuiltinResult(last);
  if (package == "math") return {sort::kInt | sort::kFloat};
  if (package != "mindspore")
    return package == "typing" ? Value{sort::kUnknown} : InstanceOf(dotted);

  const std::string_view library = TensorLibrary(dotted);
  if (library.empty()) {
    if (Words{"tensor from_numpy initializer"}.Contains(last)) return {sort::kTensor};
    return InstanceOf(dotted);
  }
  if (kGivingInts.Contains(last)) return {sort::kInt};
  if (kGivingShapes.Contains(last)) return TensorAttribute("shape");
  if (kGivingDtypes.Contains(last)) return {sort::kDtype};
  const bool is_other = kGivingOther.Contains(last) || kOtherPrefixes.HasPrefixOf(last) ||
                        (library == "nn" && (!IsCellClass(dotted) || kWrapperCells.Contains(last)));
  return {is_other ? sort::kUnknown : sort::kTensor};
}

Value TensorAttribute(std::string_view name) {
  if (name == "shape") return Value::Container(sort::kTuple, {sort::kInt});
  if (name == "ndim" || name == "size") return {sort::kInt};
  if (name == "dtype") return {sort::kDtype};
  if (Words{"T H mT mH data"}.Contains(name)) return {sort::kTensor};
  if (TensorMethodResult(name).MayBe(sort::kUnknown)) return {sort::kUnknown};
  return Value::Of({Object::Role::kTensorMethod, std::string(name)});
}

Value TensorMethodResult(std::string_view name) {
  if (IsConversionToArray(name)) return {sort::kArray};
  if (name == "item") return {sort::kNumber};
  if (name == "tolist") return Value::Container(sort::kList, {sort::kUnknown});
  if (Words{"dim ndimension numel nelement"}.Contains(name)) return {sort::kInt};
  return {kTensorMethods.ContainsSorted(name) ? sort::kTensor : sort::kUnknown};
}

bool IsConversionToArray(std::string_view method) {
  return method == "asnumpy" || method == "numpy";
}

bool IsMetadata(std::string_view attribute) {
  return Words{"shape ndim size dtype device requires_grad"}.Contains(attribute);
}

bool ReturnsReceiver(std::string_view method) {
  return Words{
      "to_float set_train set_grad add_flags add_flags_recursive add_prim_attr shard "
      "set_device set_stage"}
      .Contains(method);
}

// Found by reading MindSpore 2.10's source for `return input`, and by testing with `is`.
bool MayReturnInput(std::string_view name) {
  return name.starts_with("Dropout") || name.starts_with("dropout") ||
         Words{
             "Identity IdentityN identity Depend depend Cast cast astype to type_as float half "
             "double bfloat16 contiguous T H mT mH t data value asarray positive flatten Flatten "
             "swapaxes swapdims pad Pad clip flip roll rot90 rollaxis addn AddN sum_to_size "
             "resize atleast_1d atleast_2d atleast_3d tile Tile broadcast_to squeeze"}
             .Contains(name);
}

bool MayReturnView(std::string_view name) {
  return MayReturnInput(name) ||
         Words{
             "view view_as reshape Reshape reshape_as ravel transpose Transpose permute movedim "
             "moveaxis unsqueeze expand_dims ExpandDims Squeeze expand expand_as BroadcastTo "
             "narrow select split Split chunk unbind unstack diagonal asnumpy numpy Tensor detach"}
             .Contains(name);
}

bool WritesInPlace(std::string_view name) {
  return name.ends_with('_') || name.starts_with("assign") || name.starts_with("Assign") ||
         name.starts_with("inplace") || name.starts_with("Inplace") ||
         Words{"set_data itemset ScatterUpdate ScatterNdUpdate scatter_update"}.Contains(name);
}

std::string Canonical(std::string_view dotted) {
  for (const std::string_view home :
       {"torch.nn.functional.", "torch.nn.", "mindspore.mint.nn.functional.", "mindspore.mint.nn.",
        "mindspore.nn.", "mindspore.ops."}) {
    if (dotted.starts_with(home)) return std::string(home).append(LastPart(dotted));
  }
  return std::string(dotted);
}

std::string Conventional(std::string_view name, std::string_view package) {
  if (Words{"torch mindspore numpy math"}.Contains(name)) return std::string(name);
  if (name == "ms") return "mindspore";
  if (name == "np") return "numpy";
  if (package == "torch") {
    if (name == "nn") return "torch.nn";
    if (name == "F") return "torch.nn.functional";
  } else if (package == "mindspore") {
    if (Words{"nn ops mint"}.Contains(name)) return "mindspore." + std::string(name);
    if (name == "P") return "mindspore.ops.operations";
    if (name == "F") return "mindspore.ops.functional";
  }
  return {};
}

bool IsPure(std::string_view dotted) {
  const std::string name = Canonical(dotted);
  const std::string_view last = LastPart(name);
  const std::string_view home = std::string_view(name).substr(0, name.rfind('.'));
  if (home == "builtins") {
    return Words{"abs bool float int isinstance len max min range round"}.Contains(last);
  }
  std::string lower(last);
  std::ranges::transform(lower, lower.begin(), [](char c) { return c | (c == '_' ? 0 : ' '); });
  for (const std::string_view random : {"drop", "rand", "rrelu", "gumbel", "attention"}) {
    if (lower.find(random) != std::string::npos) return false;
  }
  return Words{
             "math torch torch.nn torch.nn.functional torch._C._nn mindspore.nn mindspore.ops "
             "mindspore.mint mindspore.mint.nn mindspore.mint.nn.functional"}
             .Contains(home) &&
         !WritesInPlace(last) &&
         !Words{
             "_ set_ use_ save load print seed manual_seed bernoulli multinomial normal poisson "
             "gamma uniform standard truncatednormal shuffle scatter apply sparseapply all send "
             "receive broadcast reducescatter hook insertgradient transformer batch_norm"}
              .HasPrefixOf(lower);
}

bool IsStateless(std::string_view dotted) {
  return IsKnownPackage(Package(dotted)) &&
         Words{
             "Adaptive AvgPool Dropout ELU Flatten GELU HSigmoid HSwish Hard Identity LeakyReLU "
             "LogSoftmax MaxPool Mish ReLU SiLU Sigmoid Soft Tanh Upsample"}
             .HasPrefixOf(LastPart(dotted));
}

bool IsPureTensorMethod(std::string_view name) {
  return (name == "size" || !TensorMethodResult(name).MayBe(sort::kUnknown)) &&
         IsPure("torch." + std::string(name));
}

}  // namespace irtool::library
