// Whether a candidate is torch's, by all the uses that Clang saw of it.
#pragma once

#include "rewrite/cpp/evidence.h"
#include "rewrite/cpp/rules.h"

namespace irtool::cpp {

enum class Verdict : uint8_t {
  kTorch,
  kUnresolved,  // The proposal's notes say why, and its fix is unsafe or withheld.
  kLeftAlone,   // Another type's, the project's own, or for another release of torch.
};

Verdict Judge(const Evidence& evidence, const File& file, Proposal& proposal);

}  // namespace irtool::cpp
