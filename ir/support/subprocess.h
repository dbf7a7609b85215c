// Runs another program, with no shell in between.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace irtool {

struct Finished {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// Nothing if it cannot be started. It is killed after `patience`. Throws InputError.
std::optional<Finished> RunProgram(std::vector<std::string> command, std::string_view input,
                                   std::chrono::seconds patience);

}  // namespace irtool
