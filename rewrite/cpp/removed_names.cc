// `upgrade-apis` for C++: the macros and functions that torch no longer declares.
#include <algorithm>

#include "ir/support/words.h"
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

// Of a Tensor, until torch 1.0. No other library has these names.
constexpr Renamed kRenamedMethods[] = {
    {"item", "toCFloat", "item<float>"},          {"item", "toCDouble", "item<double>"},
    {"item", "toCLong", "item<int64_t>"},         {"item", "toCInt", "item<int32_t>"},
    {"item", "toCByte", "item<uint8_t>"},         {"data", "toFloatData", "data_ptr<float>"},
    {"data", "toDoubleData", "data_ptr<double>"}, {"data", "toLongData", "data_ptr<int64_t>"},
    {"data", "toIntData", "data_ptr<int32_t>"},   {"data", "toByteData", "data_ptr<uint8_t>"},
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

std::optional<Proposal> MatchRemoved(const Tokens& tokens, size_t token) {
  const std::string_view name = tokens.Text(token);
  const auto manual = [](std::string_view advice) {
    return Proposal{.rule = "thc-call", .advice = std::string(advice), .is_distinctive = false};
  };
  if (IsMemberName(tokens, token)) {
    if (tokens.Are(token - 4, "globalContext ( ) . getCurrentCUDAStream"))
      return manual(kManual[0].second);
    const auto* row = std::ranges::find(kRenamedMethods, name, &Renamed::old_name);
    if (row == std::end(kRenamedMethods) || !tokens.Are(token + 1, "( )")) return std::nullopt;
    return Respell(tokens, token, *row);
  }
  if (tokens.Are(token - 2, "at :: Type"))
    return manual("use `at::TensorOptions` or `at::ScalarType`");
  const bool is_qualified = tokens.Text(token - 1) == "::" && tokens.IsName(token - 2);
  if (!Words{"AT_ TH"}.HasPrefixOf(name) || is_qualified || tokens.Text(token - 1) == "##" ||
      tokens.Text(token + 1) == "##")
    return std::nullopt;
  const auto* renamed = std::ranges::find(kRenamed, name, &Renamed::old_name);
  if (renamed != std::end(kRenamed)) return Respell(tokens, token, *renamed);
  const auto* row =
      std::ranges::find_if(kManual, [&](const auto& each) { return each.first.HasPrefixOf(name); });
  return row != std::end(kManual) ? std::optional(manual(row->second)) : std::nullopt;
}

}  // namespace

std::optional<Proposal> ProposeForName(const File& file, size_t token) {
  std::optional<Proposal> proposal = MatchRemoved(file.tokens, token);
  if (!proposal) return proposal;
  const std::string_view name = file.tokens.Text(token);
  proposal->first = proposal->last = token;
  proposal->level = Level::kBreaks;
  proposal->message = "torch no longer has `" + std::string(name) + "`";
  return proposal;
}

}  // namespace irtool::cpp
