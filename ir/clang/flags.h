// The command lines that Clang is given.
#pragma once

#include <string>
#include <vector>

#include "ir/cpp/protocol.h"

namespace irtool::helper {

struct Flags {
  std::string torch;                // The folder of the headers; empty if there is none.
  std::vector<std::string> common;  // All that the precompiled header depends on.
  std::vector<std::string> own;     // The unit's include folders and macros.
};

// Throws InputError.
Flags FlagsFor(const cpp::Request& request);

}  // namespace irtool::helper
