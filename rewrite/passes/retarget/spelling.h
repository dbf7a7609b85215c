// What the strings and names of accelerator code say, before any dataflow.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/flow/module.h"
#include "ir/support/words.h"
#include "rewrite/passes/retarget/value_graph.h"

namespace irtool::retarget {

inline constexpr Words kOnTorch{
    "torch torch_npu torchvision torchaudio torchtext timm transformers diffusers accelerate peft "
    "safetensors sentence_transformers torch_geometric torchmetrics kornia"};
inline constexpr Words kWithOwnCuda{
    "xgboost lightgbm catboost cupy numba onnxruntime faster_whisper ctranslate2 jax paddle "
    "tensorflow taichi warp tvm"};

bool ImportsAny(const Module& module, Words packages);

// What stands between the quotes of a string or an f-string now. Empty for any other node.
std::string TextOf(const Tree& tree, NodeId id);
// The library name that a chain of attributes spells through an import, or a builtin. Else empty.
std::string DottedName(Module& module, NodeId id);

// "cuda", "cuda:1", or a format for one.
bool IsCudaDevice(std::string_view text);
// "nccl", or a list such as "cpu:gloo,cuda:nccl".
bool IsNcclBackend(std::string_view text);
// A device or a backend of any other accelerator, Ascend's included.
bool IsRivalText(std::string_view text);
// Whether the node asks for, or names, such an accelerator.
bool IsRival(Module& module, NodeId id);

// The callee of `extension.forward_cuda(x)`.
bool IsKernelCall(Module& module, NodeId id);

// The kNamed marks that a variable, keyword or key with this name gives its value.
Marks MarksOfName(std::string_view name);
// Whether a parameter of this name holds a device's index by convention.
bool NamesIndex(std::string_view name);

bool NamesWarpSize(std::string_view name);

}  // namespace irtool::retarget
