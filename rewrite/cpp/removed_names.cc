// `upgrade-apis` for C++: the macros and functions that torch no longer declares.
#include <algorithm>

#include "ir/words.h"
#include "rewrite/cpp/rules.h"

namespace irtool::cpp {
namespace {

struct Renamed {
  std::string_view rule;
  std::string_view old_name;
  std::string_view new_name;
  std::string_view header;
  std::string_view first_argument;
};

constexpr Renamed kRenamed[] = {
    {"at-check", "AT_CHECK", "TORCH_CHECK"},
    {"at-check", "AT_WARN", "TORCH_WARN"},
    {"at-dispatch", "AT_DISPATCH_ALL_TYPES_AND_HALF", "AT_DISPATCH_ALL_TYPES_AND", "", "at::kHalf"},
    {"thc-macro", "THCudaCheck", "AT_CUDA_CHECK", "ATen/cuda/Exceptions.h"},
    {"thc-macro", "THCublasCheck", "TORCH_CUDABLAS_CHECK", "ATen/cuda/Exceptions.h"},
    {"thc-macro", "THCCeilDiv", "at::ceil_div", "ATen/ceil_div.h"},
    {"thc-macro", "THCRoundUp", "at::round_up", "ATen/ceil_div.h"},
};

// The first row that has a prefix of the name applies.
constexpr std::pair<Words, std::string_view> kManual[] = {
    {{"THCState_getCurrentStream"}, "use `at::cuda::getCurrentCUDAStream()`"},
    {{"THCState_getCurrentBlasHandle"}, "use `at::cuda::getCurrentCUDABlasHandle()`"},
    {{"THCState"}, "nothing takes this state any more: drop it once its users are ported"},
    {{"THCudaMalloc THCudaFree"},
     "use `raw_alloc` and `raw_delete` of `c10::cuda::CUDACachingAllocator`, or a tensor"},
    {{"THCudaBlas_ THFloatBlas_ THDoubleBlas_ THBlas_"},
     "use `at::addmm`, `at::baddbmm` or `at::addmv`; mind that BLAS is column-major"},
    {{"THArgCheck THAssert THError THCAssert"},
     "use `TORCH_CHECK(condition, ...)`, which joins its arguments and takes no printf format"},
    {{"THCuda THCTensor THCStorage THCNumerics THCUNN_ THTensor THStorage THFloat THDouble THHalf "
      "THLong THInt THShort THCharTensor THByte"},
     "port this code to `at::Tensor`"},
};

Proposal Respell(const Tokens& tokens, size_t token, const Renamed& row) {
  const std::string name(row.new_name);
  Proposal proposal{.rule = row.rule,
                    .advice = "write `" + name + "`",
                    .needs = row.header.ends_with("ceil_div.h") ? kWithoutThc : kTensorApi,
                    .header = row.header};
  if (row.first_argument.empty()) {
    proposal.edits = {Replace(tokens, token, token, name)};
    return proposal;
  }
  const std::string opening = name + "(" + std::string(row.first_argument) + ",";
  proposal.advice = "write `" + opening + " ...)`";
  if (!tokens.Are(token + 1, "(") || token + 2 >= tokens.size()) return proposal;
  const bool is_tight = tokens[token + 2].span.begin == tokens[token + 1].span.end;
  proposal.edits = {Replace(tokens, token, token + 1, opening + (is_tight ? " " : ""))};
  return proposal;
}

}  // namespace

std::optional<Proposal> ProposeForName(const File& file, size_t token) {
  const Tokens& tokens = file.tokens;
  const std::string_view name = tokens.Text(token);
  if (!Words{"AT_ TH"}.HasPrefixOf(name)) return std::nullopt;
  const bool is_qualified = tokens.Text(token - 1) == "::" && tokens.IsName(token - 2);
  if (IsMemberName(tokens, token) || is_qualified || tokens.Text(token - 1) == "##" ||
      tokens.Text(token + 1) == "##")
    return std::nullopt;

  std::optional<Proposal> proposal;
  const auto* renamed = std::ranges::find(kRenamed, name, &Renamed::old_name);
  const auto* manual =
      std::ranges::find_if(kManual, [&](const auto& row) { return row.first.HasPrefixOf(name); });
  if (renamed != std::end(kRenamed)) {
    proposal = Respell(tokens, token, *renamed);
  } else if (manual != std::end(kManual)) {
    proposal = {.rule = "thc-call", .advice = std::string(manual->second), .is_distinctive = false};
  } else {
    return std::nullopt;
  }
  proposal->first = proposal->last = token;
  proposal->level = Level::kBreaks;
  proposal->message = "torch no longer has `" + std::string(name) + "`";
  return proposal;
}

}  // namespace irtool::cpp
