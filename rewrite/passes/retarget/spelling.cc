#include "rewrite/passes/retarget/spelling.h"

#include <algorithm>
#include <cctype>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"
#include "rewrite/importer.h"

namespace irtool::retarget {
namespace {

constexpr Words kRivalDevices{"npu mps xpu xla hpu mlu musa mtia tpu ipu"};
constexpr Words kRivalBackends{"hccl xccl ccl cncl mccl Ascend"};

bool IsDeviceOfType(std::string_view text, std::string_view type) {
  if (!text.starts_with(type)) return false;
  text.remove_prefix(type.size());
  if (text.starts_with(':'))
    text.remove_prefix(1);
  else if (!text.starts_with('{'))
    return text.empty();
  if (text.starts_with('{')) return text.ends_with('}');
  return text.find_first_not_of(text.starts_with('%') ? "%dis" : "0123456789") == text.npos;
}

}  // namespace

bool ImportsAny(const Module& module, Words packages) {
  return std::ranges::any_of(Split(packages.text, ' '),
                             [&](std::string_view package) { return module.Imports(package); });
}

std::string TextOf(const Tree& tree, NodeId id) {
  if (!IsLiteral(tree, id, Variant::kStr) && !tree.Is(id, Kind::kJoinedStr)) return {};
  const std::string text = Print(tree, id);
  const size_t begin = text.find_first_of("'\"");
  const size_t quotes = text.compare(begin, 3, std::string(3, text[begin])) == 0 ? 3 : 1;
  const size_t around = begin + 2 * quotes;
  return text.size() > around ? text.substr(begin + quotes, text.size() - around) : "";
}

std::string DottedName(Module& module, NodeId id) {
  constexpr int kMostParts = 8;
  const Tree& tree = module.tree();
  std::string rest;
  for (int parts = 0; parts < kMostParts && tree.Is(id, Kind::kAttribute); ++parts) {
    rest.insert(0, "." + std::string(tree.Name(id)));
    id = tree.Unwrap(tree.First(id));
  }
  if (!tree.Is(id, Kind::kName)) return {};
  const Variable* variable = module.names().VariableOf(id);
  // A file of the project may hand it on.
  if (tree.Name(id) == "torch" &&
      (variable == nullptr || ImportedAs(tree, variable->bindings.front()).ends_with(".torch")))
    return "torch" + rest;
  if (variable == nullptr)
    return library::IsBuiltin(tree.Name(id)) ? "builtins." + std::string(tree.Name(id)) + rest : "";
  const std::string imported = ImportedAs(tree, variable->bindings.front());
  return imported.empty() ? "" : imported + rest;
}

bool IsCudaDevice(std::string_view text) { return IsDeviceOfType(text, "cuda"); }

bool IsNcclBackend(std::string_view text) {
  return text == "nccl" || text == "NCCL" ||
         std::ranges::count(Split(text, ','), std::string_view("cuda:nccl")) > 0;
}

bool IsRivalText(std::string_view text) {
  const std::string_view type = text.substr(0, text.find(':'));
  return kRivalBackends.Contains(text) ||
         (kRivalDevices.Contains(type) && IsDeviceOfType(text, type));
}

bool IsRival(Module& module, NodeId id) {
  const Tree& tree = module.tree();
  if (!tree.Is(id, Kind::kAttribute) && !tree.Is(id, Kind::kName))
    return IsRivalText(TextOf(tree, id));
  const std::string_view name = tree.Name(id);
  if (tree.Is(id, Kind::kAttribute) && kRivalDevices.Contains(name))
    return DottedName(module, id).starts_with("torch.") ||
           Postfix(tree, id, Kind::kCall) != kNoNode;
  // `is_xpu`, `has_mps` or `is_torch_npu_available`.
  return (name.starts_with("is_") || name.starts_with("has_")) &&
         std::ranges::any_of(Split(name, '_'),
                             [](std::string_view word) { return kRivalDevices.Contains(word); });
}

bool IsKernelCall(Module& module, NodeId id) {
  const Tree& tree = module.tree();
  const std::string_view name = tree.Name(id);
  if (!tree.Is(id, Kind::kAttribute) || Postfix(tree, id, Kind::kCall) == kNoNode ||
      !(name.ends_with("_cuda") || name.starts_with("cuda_")) ||
      Words{"to_ is_ use_ has_ as_ on_"}.HasPrefixOf(name))
    return false;
  const std::string dotted = DottedName(module, id);
  return !dotted.empty() && !dotted.starts_with("torch.");
}

Marks MarksOfName(std::string_view name) {
  const std::string lowered = Replaced(Lowered(name), "-", "_");
  const auto ends_with_any = [&](std::string_view endings) {
    return std::ranges::any_of(Split(endings, ' '), [&](std::string_view ending) {
      return ("_" + lowered).ends_with("_" + std::string(ending));
    });
  };
  if (ends_with_any("device_target")) return mark::kNamedTarget;
  if (ends_with_any("backend")) return mark::kNamedBackend;
  return ends_with_any(
             "dev device devices device_type device_str device_id device_ids device_map "
             "map_location")
             ? mark::kNamedDevice
             : 0;
}

bool NamesIndex(std::string_view name) {
  return Words{"rank local_rank gpu_id gpu_index gpu_idx device_index device_idx"}.Contains(name);
}

bool NamesWarpSize(std::string_view name) {
  const std::string joined = Replaced(Lowered(name), "_", "");
  return joined == "warp" || joined.ends_with("warpsize") || joined.ends_with("threadsperwarp");
}

}  // namespace irtool::retarget
