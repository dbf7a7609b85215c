// The C++ rules as `irtool passes` shows them. The tests check each example against its result.
#include "rewrite/cpp/rules.h"

#include "rewrite/passes/passes.h"

namespace irtool {

namespace cpp {

Replacement Replace(const Tokens& tokens, size_t first, size_t last, std::string text) {
  return {{tokens[first].span.begin, tokens[last].span.end}, std::move(text)};
}

bool IsMemberName(const Tokens& tokens, size_t token) {
  const size_t sign = token - (tokens.Text(token - 1) == "template" ? 2 : 1);
  return tokens.Text(sign) == "." || tokens.Text(sign) == "->";
}

}  // namespace cpp

std::vector<Rule> CppTensorMethodRules() {
  return {
      {.name = "data",
       .summary = "Renames `Tensor::data<T>`.",
       .example = "float* values = x.data<float>();",
       .cpp = {{Level::kOutdated, "float* values = x.data_ptr<float>();"}}},
      {.name = "type",
       .summary = "Replaces `Tensor::type()` with what its consumer needs.",
       .example = "AT_DISPATCH_FLOATING_TYPES(x.type(), \"name\", [&] {});\n"
                  "bool fits = x.type().is_cuda() && x.type() == y.type();",
       .declines = "where the result is stored in a named type, returned, or passed to the "
                   "project's own function. The fix is unsafe where the result says where a tensor "
                   "goes, since `type()` meant the current GPU.",
       .cpp = {{Level::kBreaks,
                "AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), \"name\", [&] {});\n"
                "bool fits = x.is_cuda() && x.options().type_equal(y.options());"}}},
      {.name = "packed-accessor",
       .summary = "Renames `Tensor::packed_accessor` and its result, and keeps the index type.",
       .example = "at::PackedTensorAccessor<float, 2> rows = x.packed_accessor<float, 2>();",
       .cpp =
           {{Level::kOutdated,
             "at::GenericPackedTensorAccessor<float, 2> rows = x.packed_accessor64<float, 2>();"}}},
      {.name = "item",
       .summary = "Replaces `toCFloat()` and its like.",
       .example = "float loss = x.toCFloat();",
       .cpp = {{Level::kBreaks, "float loss = x.item<float>();"}}},
      {.name = "int-list",
       .summary = "Renames the type `IntList`.",
       .example = "at::IntList sizes = x.sizes();",
       .cpp = {{Level::kOutdated, "at::IntArrayRef sizes = x.sizes();"}}},
      {.name = "is-variable",
       .summary = "Reports `Tensor::is_variable()`, since every tensor is a variable now.",
       .example = "bool tracked = x.is_variable();",
       .cpp = {{Level::kOutdated}}},
  };
}

std::vector<Rule> CppUpgradeRules() {
  constexpr std::string_view kOwn = "where the project defines that name itself.";
  return {
      {.name = "at-check",
       .summary = "Renames `AT_CHECK` and `AT_WARN`.",
       .example = "AT_CHECK(x.dim() == 2, \"x must be a matrix\");",
       .declines = kOwn,
       .cpp = {{Level::kBreaks, "TORCH_CHECK(x.dim() == 2, \"x must be a matrix\");"}}},
      {.name = "at-dispatch",
       .summary = "Respells `AT_DISPATCH_ALL_TYPES_AND_HALF`.",
       .example = "AT_DISPATCH_ALL_TYPES_AND_HALF(x.scalar_type(), \"name\", [&] {});",
       .declines = kOwn,
       .cpp = {{Level::kBreaks,
                "AT_DISPATCH_ALL_TYPES_AND(at::kHalf, x.scalar_type(), \"name\", [&] {});"}}},
      {.name = "thc-header",
       .summary = "Replaces a TH or THC header, or drops it if the file has its successor.",
       .example = "#include <THC/THCAtomics.cuh>",
       .declines = "for a header that has no successor.",
       .cpp = {{Level::kBreaks, "#include <ATen/cuda/Atomic.cuh>"}}},
      {.name = "thc-macro",
       .summary = "Renames `THCudaCheck`, `THCublasCheck`, `THCCeilDiv` and `THCRoundUp`, and "
                  "includes the header of the new name.",
       .example = "long blocks = THCCeilDiv(x.numel(), 512L);",
       .declines = kOwn,
       .cpp = {{Level::kBreaks, "long blocks = at::ceil_div(x.numel(), 512L);"}}},
      {.name = "thc-call",
       .summary = "Reports TH's and THC's allocator, stream, BLAS and tensor calls, each with "
                  "what to write instead.",
       .example = "THCudaFree(state, mask);",
       .cpp = {{Level::kBreaks}}},
  };
}

}  // namespace irtool
