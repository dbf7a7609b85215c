// `torch.cuda` becomes `torch.npu`, for the names that both have. tests/bench/check_npu_names.py
// holds the tables against torch_npu's source.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/importer.h"
#include "rewrite/passes/retarget/npu_releases.h"
#include "rewrite/passes/retarget/spelling.h"
#include "rewrite/passes/upgrade/references.h"

namespace irtool::retarget {
namespace {

using upgrade::Import;
using upgrade::Reference;

constexpr std::string_view kCuda = "torch.cuda";

// These take the same arguments in torch_npu.
constexpr Words kAlike{
    "BFloat16Tensor BoolTensor ByteTensor CharTensor ExternalStream FloatTensor HalfTensor "
    "IntTensor LongTensor ShortTensor Stream amp.autocast amp.custom_bwd amp.custom_fwd "
    "current_device current_stream default_stream device device_count device_of empty_cache "
    "get_allocator_backend get_per_process_memory_fraction get_rng_state get_rng_state_all "
    "get_sync_debug_mode graph_pool_handle init initial_seed ipc_collect is_available "
    "is_current_stream_capturing is_initialized make_graphed_callables "
    "manual_seed manual_seed_all max_memory_allocated max_memory_cached max_memory_reserved "
    "mem_get_info memory_allocated memory_cached memory_reserved memory_stats "
    "memory_stats_as_nested_dict memory_summary reset_accumulated_memory_stats "
    "reset_max_memory_allocated reset_max_memory_cached reset_peak_memory_stats seed seed_all "
    "set_device set_per_process_memory_fraction set_rng_state set_rng_state_all set_stream "
    "set_sync_debug_mode stream synchronize use_mem_pool utilization"};

// These share only so many leading parameters, and these keywords.
struct Unlike {
  std::string_view name;
  int positions;
  Words keywords;
  Release with_arguments;  // If set, earlier releases lack some of those too.
};

constexpr Unlike kUnlike[] = {
    {"amp.GradScaler", 4, {"init_scale growth_factor backoff_factor growth_interval enabled"}},
    {"Event", 3, {"enable_timing blocking interprocess"}},
    {"get_device_name", 1},
    {"get_device_properties", 1},
    {"can_device_access_peer", 2},
    {"is_bf16_supported", 1, {"including_emulation"}, {2, 11}},
    {"MemPool", 3, {"allocator use_on_oom no_split"}, {2, 13}},
    {"memory_snapshot", 1, {"mempool_id"}, {2, 13}},
};

// The release from which every build of torch_npu has these. The others are in 1.11 already.
constexpr std::pair<Release, Words> kLateNames[] = {
    {{2, 0}, {"set_stream"}},
    {{2, 1}, {"BoolTensor"}},
    {{2, 2}, {"BFloat16Tensor get_allocator_backend is_bf16_supported mem_get_info"}},
    {{2, 5},
     {"MemPool graph_pool_handle is_current_stream_capturing make_graphed_callables use_mem_pool"}},
    {{2, 7}, {"ipc_collect"}},
    {{2, 10}, {"get_per_process_memory_fraction"}},
    {{2, 13}, {"ExternalStream"}},
};

constexpr std::pair<std::string_view, std::string_view> kNearest[] = {
    {"nvtx", "mark ranges with `torch.npu.mstx`"},
    {"CUDAGraph", "capture with `torch.npu.NPUGraph`, if it supports these operators"},
    {"graph", "capture with `torch.npu.graph` and an `NPUGraph`"},
    {"nccl", "use `torch.distributed` with the `hccl` backend"},
    {"OutOfMemoryError", "catch `torch.OutOfMemoryError`"},
};

bool IsInCuda(std::string_view dotted) {
  return dotted == kCuda || dotted.starts_with("torch.cuda.");
}

// "amp.autocast" for `torch.cuda.amp.autocast.x`. Empty for a module.
std::string_view MemberOf(std::string_view dotted) {
  const bool is_amp = upgrade::UpToPart(dotted, 2) == "torch.cuda.amp";
  const std::string_view name = upgrade::UpToPart(dotted, is_amp ? 3 : 2);
  return name == kCuda || name == "torch.cuda.amp" ? "" : name.substr(kCuda.size() + 1);
}

// Its edit is that of the arguments alone, and null if the name cannot move.
Move MoveOf(RuleContext& context, const std::string& dotted, NodeId node) {
  const Tree& tree = context.tree();
  const std::string member(MemberOf(dotted));
  Move move{"cuda-module", node, "`" + dotted + "` is CUDA's", "use `torch.npu`", [](Editor&) {}};
  const auto refuse = [&](std::string message, std::string_view advice) {
    return Move{"no-counterpart", node, std::move(message), std::string(advice)};
  };
  if (member.empty()) move.doubt = "the module is handed on, so its users are not known";
  const NodeId call = Postfix(tree, node, Kind::kCall);
  const NodeId taker = CallTaking(tree, node);
  if (tree.Name(Callee(tree, taker)) == "set_default_tensor_type")
    return refuse("the default tensor type cannot be Ascend's",
                  "call `torch.set_default_device(\"npu\")`");
  Release needs;
  for (const auto& [first, names] : kLateNames) {
    if (names.Contains(member)) needs = first;
  }
  const auto by_release = [&] {
    RequireTorchNpu(context.options(), needs, move);
    if (!move.edit) move.rule = "no-counterpart";
    return move;
  };
  if (member.empty() || kAlike.Contains(member)) return by_release();

  const Unlike* unlike = std::ranges::find(kUnlike, member, &Unlike::name);
  if (unlike == std::end(kUnlike)) {
    const auto* nearest =
        std::ranges::find(kNearest, member, [](const auto& each) { return each.first; });
    return refuse(
        "`torch.cuda." + member + "` has no drop-in counterpart in torch_npu",
        nearest != std::end(kNearest) ? nearest->second : "remove it, or run it only on CUDA");
  }
  int position = 0;
  for (const NodeId argument : Arguments(tree, call)) {
    const bool is_keyword = tree.Is(argument, Kind::kKeyword);
    needs = std::max(needs, unlike->with_arguments);
    if (IsUnpacking(tree, argument)) {
      move.doubt = "its parameters differ in torch_npu, and the arguments cannot be seen";
    } else if (is_keyword && tree.Name(argument) == "device" && unlike->positions == 1) {
      move.edit = [argument](Editor& editor) { python::SetKeyword(editor, argument, ""); };
    } else if (!is_keyword && position == 4 && member == "amp.GradScaler") {
      move.edit = [argument](Editor& editor) { python::SetKeyword(editor, argument, "enabled"); };
    } else if (is_keyword ? !unlike->keywords.Contains(tree.Name(argument))
                          : position++ >= unlike->positions) {
      return refuse("`torch.npu." + member + "` does not take these arguments",
                    "adapt them to torch_npu's signature");
    }
  }
  return by_release();
}

// Puts `head` in the place of the part of a reference that says `cuda`, or that an import hides.
void Requalify(Move& move, const Reference& use) {
  const NodeId part = use.nodes[1];
  const auto named = std::ranges::find_if(use.nodes, [](NodeId id) { return id != kNoNode; });
  const std::string head =
      "torch_npu.npu" +
      std::string(upgrade::UpToPart(use.dotted, static_cast<size_t>(named - use.nodes.begin())))
          .substr(use.nodes[0] != kNoNode ? 5 : kCuda.size());
  move.edit = [arguments = move.edit, part, name = *named, head](Editor& editor) {
    arguments(editor);
    if (part != kNoNode && part != name) return python::Rename(editor, part, "npu");
    python::Replace(editor, name, python::ParseExpression(editor, head));
  };
}

void FindNcclName(const Tree& tree, const Reference& use, std::vector<Move>& moves) {
  const NodeId node = use.nodes.back();
  if (use.dotted == "torch.distributed.is_nccl_available" && tree.Is(node, Kind::kAttribute)) {
    moves.push_back(
        {"backend", node, "`is_nccl_available` asks for CUDA's backend", "call `is_hccl_available`",
         [node](Editor& editor) { python::Rename(editor, node, "is_hccl_available"); }});
  } else if (use.dotted.starts_with("torch.distributed.") && use.dotted.ends_with("Backend.NCCL")) {
    moves.push_back({"backend", node, "`Backend.NCCL` names CUDA's backend", "write `\"hccl\"`",
                     [node](Editor& editor) {
                       python::Replace(editor, node, python::ParseExpression(editor, "\"hccl\""));
                     }});
  } else if (Lowered(use.dotted).find("cuda") != std::string::npos ||
             Lowered(use.dotted).find("nccl") != std::string::npos) {
    if (use.dotted == "torch.Tensor.cuda" || use.dotted == "torch.nn.Module.cuda") return;
    moves.push_back({"no-counterpart", node,
                     "`" + use.dotted + "` has no drop-in counterpart in torch_npu",
                     "remove it, or run it only on CUDA"});
  }
}

// An import from `torch.cuda` moves whole if all its uses can. Otherwise each goes its own way.
void FindThrough(RuleContext& context, const Import& import, std::vector<Move>& moves) {
  const Tree& tree = context.tree();
  std::vector<Move> own;
  bool is_whole = IsInCuda(import.dotted) && !import.binds_package && !import.is_rebound &&
                  !IsHazard(import.dotted);
  for (const Reference& use : import.uses) {
    if (use.nodes.back() == kNoNode || IsHazard(use.dotted)) {
      is_whole = false;
    } else if (IsInCuda(use.dotted)) {
      own.push_back(MoveOf(context, use.dotted, use.nodes.back()));
      is_whole &= own.back().edit && own.back().doubt.empty();
    } else {
      FindNcclName(tree, use, moves);
    }
  }
  Move whole = IsInCuda(import.dotted) ? MoveOf(context, import.dotted, import.alias) : Move();
  if (is_whole && whole.edit) {
    if (MemberOf(import.dotted).empty()) whole.doubt.clear();
    for (const Move& use : own) whole.uses.push_back(use.node);
    whole.edit = [own, import, place = context.PlaceAfter()](Editor& editor) {
      for (const Move& use : own) use.edit(editor);
      RedirectImport(editor, place, import.alias,
                     "torch_npu.npu" + import.dotted.substr(kCuda.size()),
                     /*keeps_name=*/true);
    };
    return moves.push_back(std::move(whole));
  }
  auto move = own.begin();
  for (const Reference& use : import.uses) {
    if (move == own.end() || move->node != use.nodes.back()) continue;
    if (move->edit) Requalify(*move, use);
    moves.push_back(std::move(*move++));
  }
  if (!IsInCuda(import.dotted) || IsHazard(import.dotted)) return;
  whole.advice = "import from `torch_npu.npu` what has moved, and drop this import";
  whole.edit = nullptr;
  moves.push_back(std::move(whole));
}

}  // namespace

void FindCudaNames(RuleContext& context, std::vector<Move>& moves) {
  for (const Import& import : upgrade::FindImports(context.module(), upgrade::kPackages)) {
    if (library::Package(import.dotted) == "torch") FindThrough(context, import, moves);
  }
  // `from common import torch`, or `*`.
  const Tree& tree = context.tree();
  Import borrowed{.dotted = "torch"};
  for (const NodeId id : context.module().names().Occurrences("torch")) {
    if (!tree.Is(id, Kind::kName) || IsBinding(tree[id]) ||
        DottedName(context.module(), id) != "torch")
      continue;
    const Variable* variable = context.module().names().VariableOf(id);
    if (variable == nullptr || ImportedAs(tree, variable->bindings.front()) != "torch")
      borrowed.uses.push_back(upgrade::ReferenceAt(tree, id, "torch"));
  }
  FindThrough(context, borrowed, moves);
}

}  // namespace irtool::retarget
