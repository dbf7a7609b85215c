// The command line: one table of options, which both parses it and prints the help.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rewrite/options.h"

namespace irtool::cli {

enum class Command : uint8_t { kNone, kRewrite, kCheck, kPasses };

struct Arguments {
  Command command = Command::kNone;
  std::vector<std::string> operands;
  bool help = false;
  bool version = false;

  Options options;
  bool write = false;
  bool check = false;
  std::optional<std::string> output;
  std::optional<std::string> match;
  std::optional<std::string> replace;
  bool json = false;
  std::vector<std::string> excludes;
  unsigned jobs = 0;  // Zero for one thread on each core.
};

// Throws UsageError.
Arguments ParseArguments(std::vector<std::string> words);

std::string Help(Command command);

}  // namespace irtool::cli
