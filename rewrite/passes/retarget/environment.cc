// CUDA's environment variables, and their counterparts.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/passes/retarget/npu_releases.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

struct Counterpart {
  std::string_view cuda;
  std::string_view ascend;
  Release first;  // Of torch_npu.
};

// A variable's newest name comes first. torch_npu still reads the older one, and may warn.
constexpr Counterpart kCounterparts[] = {
    {"CUDA_VISIBLE_DEVICES", "ASCEND_RT_VISIBLE_DEVICES"},
    {"CUDA_LAUNCH_BLOCKING", "ASCEND_LAUNCH_BLOCKING"},
    {"PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_NPU_ALLOC_CONF"},
    {"TORCH_NCCL_BLOCKING_WAIT", "TORCH_HCCL_BLOCKING_WAIT", {2, 11}},
    {"TORCH_NCCL_BLOCKING_WAIT", "HCCL_BLOCKING_WAIT"},
    {"TORCH_NCCL_ASYNC_ERROR_HANDLING", "TORCH_HCCL_ASYNC_ERROR_HANDLING", {2, 13}},
    {"TORCH_NCCL_ASYNC_ERROR_HANDLING", "HCCL_ASYNC_ERROR_HANDLING", {2, 2}},
    {"TORCH_NCCL_DESYNC_DEBUG", "TORCH_HCCL_DESYNC_DEBUG", {2, 13}},
    {"TORCH_NCCL_DESYNC_DEBUG", "HCCL_DESYNC_DEBUG", {2, 2}},
};

// An option of the allocator. The releases before it raise.
constexpr std::string_view kExpanding = "expandable_segments";
constexpr Release kWithExpanding{2, 2};

// The newest name that the release has, or else the oldest. Null if there is none.
const Counterpart* CounterpartOf(std::string_view name, const Options& options) {
  const Counterpart* found = nullptr;
  for (const Counterpart& each : kCounterparts) {
    if (each.cuda == name && (found == nullptr || !IsInTorchNpu(options, found->first)))
      found = &each;
  }
  return found;
}

// The name in capitals that a text starts with, if it is one of CUDA's.
std::string CudaVariable(const std::string& text) {
  std::string name =
      text.substr(0, text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"));
  return Words{
             "CUDA_ CUDNN_ CUBLAS_ NCCL_ NVIDIA_ TORCH_NCCL_ TORCH_CUDA_ TORCH_CUDNN_ "
             "PYTORCH_CUDA_"}
                 .HasPrefixOf(name)
             ? name
             : "";
}

// The literal that the variable is set to, or nothing.
std::string Setting(const Tree& tree, NodeId name) {
  const NodeId outer = tree.Parent(name);
  if (tree.Is(name, Kind::kKeyword)) return TextOf(tree, tree.First(name));
  return TextOf(tree, tree[outer].variant == Variant::kStore ? tree.Last(tree.Parent(outer))
                                                             : tree.Next(name));
}

std::string DoubtAbout(std::string_view name, const std::string& setting) {
  for (const std::string_view option :
       Split(name.ends_with("ALLOC_CONF") ? setting : std::string_view(), ',')) {
    if (!Words{"max_split_size_mb garbage_collection_threshold expandable_segments"}.HasPrefixOf(
            option))
      return "torch_npu's allocator may not have the option `" + std::string(option) + "`";
  }
  return name.ends_with("ERROR_HANDLING") && setting > "1" ? "the levels above 1 are NCCL's own"
                                                           : "";
}

// `env={NAME: ...}`, `env = dict(os.environ, NAME=...)` or `os.environ.update(...)`.
bool FillsEnvironment(const Tree& tree, NodeId table) {
  const NodeId outer = tree.Parent(table);
  const NodeId call = tree.Is(outer, Kind::kCall) ? outer : table;
  const NodeId holder = tree.Name(Callee(tree, call)) == "update" ? Receiver(tree, call)
                        : tree.Is(outer, Kind::kAssign)           ? tree.First(outer)
                                                                  : outer;
  return Lowered(tree.Name(holder)).find("env") != std::string::npos;
}

}  // namespace

void FindEnvironment(RuleContext& context, Routes& routes, std::vector<Move>& moves) {
  const Tree& tree = context.tree();
  for (const NodeId id : tree.Subtree(tree.root())) {
    const bool is_keyword = tree.Is(id, Kind::kKeyword);
    const std::string text = is_keyword ? std::string(tree.Name(id)) : TextOf(tree, id);
    const std::string name = CudaVariable(text);
    const bool is_command =
        text.compare(name.size(), 1, "=") == 0 && !tree.Is(tree.Parent(id), Kind::kExpr);
    const Marks uses = routes.graph().Uses(id);
    if (name.empty() ||
        (is_command ? (uses & (mark::kUnseen | mark::kOutside | mark::kPath)) == 0 : name != text))
      continue;
    const bool is_entry = is_keyword || tree[id].field == Field::kKey;
    const bool is_certain =
        is_entry ? FillsEnvironment(tree, tree.Parent(id)) : (uses & mark::kVariableName) != 0;
    if (!is_certain && !is_entry && uses == 0) continue;

    Move move{"environment", id, "`" + name + "` has no effect on Ascend",
              "remove it, or look for its like among torch_npu's variables"};
    move.needs_import = false;
    if (const Counterpart* counterpart = CounterpartOf(name, context.options())) {
      const std::string now(counterpart->ascend);
      move.advice = "use `" + now + "`, in launch scripts too";
      move.doubt = is_certain ? DoubtAbout(name, Setting(tree, id))
                              : "nothing shows that this text names a variable of the environment";
      if (ImportsAny(context.module(), kWithOwnCuda))
        move.doubt = "another library of this file may need CUDA's variable";
      move.edit = [=](Editor& editor) {
        is_keyword ? python::Rename(editor, id, now) : Respell(editor, id, name, now);
      };
      const bool expands =
          name.ends_with("ALLOC_CONF") &&
          (is_certain ? Setting(tree, id) : text).find(kExpanding) != std::string::npos;
      RequireTorchNpu(context.options(), expands ? kWithExpanding : counterpart->first, move);
    }
    moves.push_back(std::move(move));
  }
}

}  // namespace irtool::retarget
