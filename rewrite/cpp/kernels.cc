// What `retarget` has to say of CUDA source. It needs no types.
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/cpp/rules.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::cpp {

std::optional<Proposal> ProposeForTarget(const File& file, size_t token, std::string_view target) {
  const Tokens& tokens = file.tokens;
  const std::string name(tokens.Text(token));
  if (target == "ascend" && name == "__global__") {
    return Proposal{"cuda-kernel",
                    token,
                    token,
                    Level::kBreaks,
                    "a CUDA kernel does not run on Ascend",
                    "use a plain PyTorch form, or rewrite it as an Ascend C operator"};
  }
  const bool is_fixed = retarget::NamesWarpSize(name) &&
                        (tokens.Text(token + 1) == "32" || tokens.Are(token + 1, "= 32"));
  const bool has_narrow_mask = name.ends_with("_sync") && tokens.Text(token + 1) == "(" &&
                               Lowered(tokens.Text(token + 2)).starts_with("0xffffffff") &&
                               tokens.Text(token + 2).size() < 12;
  const bool splits_by_32 = tokens.Are(token, "threadIdx . x % 32") ||
                            tokens.Are(token, "threadIdx . x / 32") ||
                            tokens.Are(token, "threadIdx . x & 31");
  if (target != "rocm" || !(is_fixed || has_narrow_mask || splits_by_32)) return std::nullopt;
  for (const std::string_view condition : tokens.Conditions(token)) {
    if (Words{"USE_ROCM __HIP"}.HasPrefixOf(condition)) return std::nullopt;
  }
  return Proposal{"warp-size",
                  token,
                  token,
                  Level::kDiffers,
                  "`" + name + "` assumes a warp of 32 threads; AMD's gfx9 chips have 64",
                  "use `warpSize` in a kernel, and `at::cuda::warp_size()` on the host"};
}

}  // namespace irtool::cpp
