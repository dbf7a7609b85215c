// What no edit can move, on Ascend and on ROCm.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/retarget/moves.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

struct Hazard {
  std::string_view rule;
  std::string_view target;  // Empty for all.
  Words names;              // Each covers what lies under it.
  Level level;
  std::string_view why;
  std::string_view advice;
};

constexpr Hazard kFloat64{
    "float64",
    "ascend",
    {"torch.float64 torch.double torch.cuda.DoubleTensor torch.DoubleTensor torch.complex128 "
     "torch.cdouble"},
    Level::kDiffers,
    "is double precision, which Ascend turns into float32",
    "keep this step on the CPU, or check that float32 is enough and write that"};
constexpr Hazard kCapability{
    "capability",
    "ascend",
    {"torch.cuda.get_device_capability torch.cuda.get_arch_list torch.cuda.is_tf32_supported "
     "torch.version.cuda"},
    Level::kBreaks,
    "describes NVIDIA's hardware or toolkit, and has no answer on Ascend",
    "test for the feature itself, as `torch.npu.is_bf16_supported()` does"};
constexpr Hazard kRocmCapability{
    "capability",
    "rocm",
    {"torch.cuda.get_device_capability torch.cuda.get_arch_list"},
    Level::kDiffers,
    "gives AMD's numbering on ROCm, which does not compare with NVIDIA's",
    "test `torch.version.hip` first, or test for the feature itself"};
constexpr Hazard kKernel{"cuda-kernel",
                         "ascend",
                         {"torch.utils.cpp_extension.CUDAExtension "
                          "torch.utils.cpp_extension.CUDA_HOME torch.cuda.jiterator numba.cuda"},
                         Level::kBreaks,
                         "is for custom CUDA kernels, which do not run on Ascend",
                         "use a plain PyTorch form, or rewrite the kernel as an Ascend C operator"};
constexpr Hazard kNvidiaOnly{
    "cuda-library",
    "",
    {"pynvml nvidia nvidia_smi GPUtil gpustat tensorrt torch_tensorrt "
     "pycuda cuda cudf cuml cugraph nvtx numba.cuda cv2.cuda mindspore.device_context.gpu"},
    Level::kBreaks,
    "needs an NVIDIA card",
    "replace it, or use it only where one is present"};
constexpr Hazard kOtherLibrarysCards{"integer-device",
                                     "ascend",
                                     {},
                                     Level::kBreaks,
                                     "gives a library numbers that it may take for CUDA's cards",
                                     "name the devices as that library does for Ascend"};
constexpr Hazard kWarp{
    "warp-size",
    "rocm",
    {},
    Level::kDiffers,
    "assumes a warp of 32 threads; AMD's gfx9 chips have 64",
    "use `torch.cuda.get_device_properties().warp_size`, or `warpSize` in a kernel"};

// The first row that covers a name holds.
constexpr Hazard kHazards[] = {
    kFloat64,
    kCapability,
    kRocmCapability,
    kKernel,
    kNvidiaOnly,
    {"capability",
     "rocm",
     {"torch.version.cuda"},
     Level::kDiffers,
     "is None on ROCm",
     "test `torch.version.hip` too"},
    {"data-parallel",
     "ascend",
     {"torch.nn.DataParallel torch.nn.parallel.DataParallel torch.nn.parallel.data_parallel "
      "torch.nn.parallel.replicate torch.nn.parallel.scatter torch.nn.parallel.gather "
      "torch.nn.parallel.parallel_apply torch.cuda.comm"},
     Level::kBreaks,
     "is not supported on Ascend",
     "run one process for each card, with DistributedDataParallel"},
    {"channels-last",
     "ascend",
     {"torch.channels_last torch.channels_last_3d"},
     Level::kBreaks,
     "is not supported on Ascend",
     "leave the tensors contiguous"},
    {"cuda-library",
     "ascend",
     {"apex amp_C flash_attn xformers bitsandbytes mamba_ssm causal_conv1d cupy triton "
      "transformer_engine"},
     Level::kBreaks,
     "is built for CUDA",
     "use a build of it for Ascend if there is one, or PyTorch's own form"},
    {"cuda-library",
     "any",
     {"apex amp_C flash_attn xformers bitsandbytes mamba_ssm causal_conv1d cupy "
      "transformer_engine"},
     Level::kBreaks,
     "is built for CUDA",
     "import it only where it is used, or use PyTorch's own form"},
    {"cuda-library",
     "rocm",
     {"apex amp_C flash_attn xformers bitsandbytes mamba_ssm causal_conv1d cupy "
      "transformer_engine"},
     Level::kBreaks,
     "is built for NVIDIA's cards unless it is AMD's build",
     "install its build for ROCm"},
    {"cuda-setting",
     "ascend",
     {"torch.backends.cudnn.deterministic"},
     Level::kDiffers,
     "has no effect on Ascend",
     "call `torch.use_deterministic_algorithms(True)`"},
    {"cuda-setting",
     "ascend",
     {"torch.backends.cudnn.allow_tf32 torch.backends.cuda.matmul.allow_tf32"},
     Level::kOutdated,
     "has no effect on Ascend",
     "its like is `allow_hf32` of `torch.npu.matmul` and `torch.npu.conv`"},
    {"cuda-setting",
     "ascend",
     {"torch.backends.cudnn torch.backends.cuda"},
     Level::kOutdated,
     "has no effect on Ascend",
     "remove it"},
    {"no-counterpart",
     "ascend",
     {"torch.profiler.ProfilerActivity.CUDA torch.autograd.ProfilerActivity.CUDA"},
     Level::kDiffers,
     "records nothing on Ascend",
     "profile with `torch_npu.profiler` and its `ProfilerActivity.NPU`"},
};

const Hazard* HazardNamed(std::string_view dotted, std::string_view target) {
  for (const Hazard& hazard : kHazards) {
    if (!hazard.target.empty() && hazard.target != target) continue;
    for (std::string_view name = dotted;; name = name.substr(0, name.rfind('.'))) {
      if (hazard.names.Contains(name)) return &hazard;
      if (name.find('.') == name.npos) break;
    }
  }
  return nullptr;
}

class Hazards {
 public:
  Hazards(RuleContext& context, Routes& routes)
      : context_(context),
        tree_(context.tree()),
        graph_(routes.graph()),
        target_(context.options().target()) {}

  void Find() {
    for (const NodeId id : tree_.Subtree(tree_.root())) {
      if (tree_.Is(id, Kind::kAlias)) CheckImport(id);
      if (tree_.Is(id, Kind::kAttribute)) CheckAttribute(id);
      if (tree_.Is(id, Kind::kAttribute) || tree_.Is(id, Kind::kName)) CheckName(id);
      if (tree_.Is(id, Kind::kKeyword)) CheckKeyword(id);
      if (IntegerLiteral(tree_, id) == 32) CheckWarp(id);
      if (!tree_.Is(tree_.Parent(id), Kind::kExpr)) CheckText(id, TextOf(tree_, id));
    }
  }

 private:
  void Report(const Hazard& hazard, NodeId id, const std::string& subject) {
    if (!hazard.target.empty() && hazard.target != target_) return;
    if (target_ == "rocm" && AsksForRocm(id)) return;
    context_.Propose({&RuleNamed("retarget", hazard.rule), id, hazard.level,
                      subject + " " + std::string(hazard.why), std::string(hazard.advice)});
  }

  // Whether the statement, or a test around it, reads `torch.version.hip`.
  bool AsksForRocm(NodeId id) const {
    return std::ranges::any_of(context_.module().names().Occurrences("hip"), [&](NodeId hip) {
      return tree_.Contains(tree_.StatementOf(hip), id);
    });
  }

  // A library is reported at its import, and a name of PyTorch's at each use.
  void CheckImport(NodeId alias) {
    const NodeId statement = tree_.Parent(alias);
    const std::string dotted =
        (tree_.Is(statement, Kind::kImport) ? "" : std::string(tree_.Name(statement)) + ".") +
        std::string(tree_.Name(alias));
    const std::string package(library::Package(dotted));
    if (package.empty() || package == "torch" ||
        context_.project().Locate(context_.module(), package))
      return;
    const std::string subject = "`" + (package == "numba" ? dotted : package) + "`";
    if (const Hazard* hazard = HazardNamed(dotted, target_)) return Report(*hazard, alias, subject);
    if (Lowered(package).find("cuda") != std::string::npos) Report(kKernel, alias, subject);
  }

  void CheckName(NodeId id) {
    if (Postfix(tree_, id, Kind::kAttribute) != kNoNode ||
        (IsBinding(tree_[id]) && tree_.Is(id, Kind::kName)))
      return;
    const std::string dotted = DottedName(context_.module(), id);
    if (!Words{"torch cv2 mindspore"}.Contains(library::Package(dotted))) return;
    if (const Hazard* hazard = HazardNamed(dotted, target_))
      Report(*hazard, id, "`" + dotted + "`");
    const NodeId call = Postfix(tree_, id, Kind::kCall);
    for (const NodeId argument : Arguments(tree_, call)) {
      const std::string_view keyword =
          tree_.Is(argument, Kind::kKeyword) ? tree_.Name(argument) : "";
      if (keyword.find("cuda") == keyword.npos ||
          IsLiteral(tree_, tree_.First(argument), Variant::kFalse))
        continue;
      const bool builds = dotted.starts_with("torch.utils.cpp_extension");
      Report(builds ? kKernel : *HazardNamed("torch.profiler.ProfilerActivity.CUDA", "ascend"),
             argument, "`" + std::string(keyword) + "`");
    }
  }

  void CheckAttribute(NodeId id) {
    const std::string_view name = tree_.Name(id);
    const NodeId call = Postfix(tree_, id, Kind::kCall);
    if (name == "cuda_stream")
      Report({"no-counterpart",
              "ascend",
              {},
              Level::kBreaks,
              "is a handle of CUDA's",
              "read `npu_stream`"},
             id, "`cuda_stream`");
    if (IsKernelCall(context_.module(), id)) Report(kKernel, id, context_.Quote(id));
    if (name == "double" && call != kNoNode && tree_.Next(id) == kNoNode &&
        DottedName(context_.module(), id).empty())
      Report(kFloat64, id, "`double()`");
    if (Words{"major minor multi_processor_count"}.Contains(name) &&
        (graph_.Sources(tree_.First(id)) & mark::kProperties) != 0 &&
        (target_ == "ascend" || name.size() == 5))
      Report(target_ == "rocm" ? kRocmCapability : kCapability, id, "`" + std::string(name) + "`");
  }

  // Other libraries' own ways to ask for cards: `device_map={"": 0}`, `Trainer(gpus=2)`.
  void CheckKeyword(NodeId keyword) {
    const NodeId value = tree_.Unwrap(tree_.First(keyword));
    const auto is_index = [&](NodeId id) { return IntegerLiteral(tree_, id).has_value(); };
    bool asks = false;
    if (tree_.Name(keyword) == "device_map") {
      asks = is_index(value) || (tree_.Is(value, Kind::kDict) &&
                                 std::ranges::any_of(tree_.Children(value).ToVector(), is_index));
    } else if (tree_.Name(keyword) == "gpus" && IntegerLiteral(tree_, value) != 0) {
      asks =
          DottedName(context_.module(), Callee(tree_, tree_.Parent(keyword))).ends_with("Trainer");
    }
    if (asks) Report(kOtherLibrarysCards, keyword, "`" + std::string(tree_.Name(keyword)) + "`");
  }

  void CheckWarp(NodeId number) {
    const NodeId outer = tree_.Parent(number);
    const NodeId named = IsStatement(tree_[outer].kind) ? tree_.First(outer) : outer;
    if (NamesWarpSize(tree_.Name(named)))
      Report(kWarp, number, "`" + std::string(tree_.Name(named)) + "`");
  }

  void CheckText(NodeId id, const std::string& text) {
    const auto has = [&](const char* part) { return text.find(part) != text.npos; };
    const auto report = [&](const char* why, const char* advice) {
      Report({"no-counterpart", "ascend", {}, Level::kBreaks, why, advice}, id, context_.Quote(id));
    };
    if (has("__global__")) {
      Report(kKernel, id, "this source");
      if (has("__shfl") || has("__ballot") || has("% 32") || has("& 31") || has("/ 32") ||
          has("WARP_SIZE 32"))
        Report(kWarp, id, "this kernel");
    } else if ((text.ends_with(".cu") && !has(" ") && text != ".cu")) {
      Report(kKernel, id, context_.Quote(id));
    } else if (text.starts_with("nvidia-smi") ||
               Words{"CUDAExecutionProvider TensorrtExecutionProvider"}.Contains(text)) {
      Report(kNvidiaOnly, id, context_.Quote(id));
    } else if (text == "torch.cuda.DoubleTensor") {
      Report(kFloat64, id, context_.Quote(id));
    } else if (text.starts_with("torch.cuda.") && text.ends_with("Tensor")) {
      report("names a CUDA type",
             "give a dtype and a device instead; for the default, call "
             "`torch.set_default_device(\"npu\")`");
    } else if (text.starts_with("torch.cuda.") && !has(" ")) {
      report("names a part of `torch.cuda`", "name its counterpart in `torch.npu`");
    } else if (text.starts_with("CUDA ") && tree_.Is(tree_.Parent(id), Kind::kCompare)) {
      report("is a message of CUDA's, which Ascend words otherwise", "catch the error by its type");
    }
  }

  RuleContext& context_;
  const Tree& tree_;
  const ValueGraph& graph_;
  std::string_view target_;
};

}  // namespace

void ReportHazards(RuleContext& context, Routes& routes) { Hazards(context, routes).Find(); }

bool IsHazard(std::string_view dotted) { return HazardNamed(dotted, "ascend") != nullptr; }

}  // namespace irtool::retarget
