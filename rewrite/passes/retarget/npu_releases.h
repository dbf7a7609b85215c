// Which names torch_npu has. Its releases are numbered as those of torch that they extend.
#pragma once

#include "rewrite/passes/retarget/moves.h"

namespace irtool::retarget {

// Whether the release that the result must run on has a name that came in `first`. If none is
// known, it is whether nearly all have.
inline bool IsInTorchNpu(const Options& options, Release first) {
  constexpr Release kNearlyAll{2, 2};
  const Release oldest = options.To("torch").value_or(Release());
  return first <= (oldest == Release() ? kNearlyAll : oldest);
}

// Withholds a move to something that came in `first`, or doubts it if no release is known.
inline void RequireTorchNpu(const Options& options, Release first, Move& move) {
  if (IsInTorchNpu(options, first)) return;
  const Release oldest = options.To("torch").value_or(Release());
  if (oldest == Release()) {
    move.doubt = "torch_npu before " + first.ToString() +
                 " lacks this; `--to torch=" + first.ToString() + "` says that yours has it";
    return;
  }
  move.message += "; " + TooNew("torch_npu", first, oldest);
  move.advice = "run it only on CUDA, or give `--to` a later torch";
  move.edit = nullptr;
}

}  // namespace irtool::retarget
