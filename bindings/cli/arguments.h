// The command line, parsed and explained from the tables in option_table.h.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/network/trace/inputs.h"
#include "rewrite/options.h"

namespace irtool::cli {

enum class Command : uint8_t {
  kNone,
  kRewrite,
  kCheck,
  kPasses,
  kShow,
  kGraph,
  kRun,
  kVerify,
  kTransform,
  kDevices,
  kServer,
  kCompletion
};

struct Arguments {
  Command command = Command::kNone;
  std::vector<std::string> operands;
  bool help = false;
  bool version = false;
  // Each option in order, by its long name or else its letter.
  std::vector<std::pair<std::string, std::string>> given;

  Options options;
  bool write = false;
  bool check = false;
  std::optional<std::string> output;
  std::optional<std::string> match;
  std::optional<std::string> replace;
  std::string format = "text";
  std::vector<std::string> excludes;
  unsigned jobs = 0;  // Zero for one thread on each core.
  std::optional<int> depth;
  std::vector<network::InputShape> shapes;

  bool Has(std::string_view option) const { return Last(option).has_value(); }
  std::optional<std::string> Last(std::string_view option) const;
};

// Throws UsageError.
Arguments ParseArguments(std::vector<std::string> words);

std::string_view NameOf(Command command);
std::string Help(Command command);

}  // namespace irtool::cli
