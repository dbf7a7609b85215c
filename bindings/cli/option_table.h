// The commands and options, with their help.
#pragma once

#include <span>
#include <string_view>

#include "bindings/cli/arguments.h"

namespace irtool::cli {

struct CommandRow {
  Command command;
  std::string_view name;
  std::string_view operands;
  std::string_view help;
  std::string_view details;
};

inline constexpr std::string_view kShells = "bash zsh";

using Commands = uint16_t;  // A bit for each.
constexpr Commands Only(Command command) { return 1U << static_cast<unsigned>(command); }

struct OptionRow {
  char letter;             // Or zero.
  const char* name;        // Or null.
  std::string_view value;  // Empty for a flag.
  Commands commands;
  std::string_view help;
  // Takes the value in, or only checks one that Python reads. May be null.
  void (*apply)(Arguments&, std::string_view value);
  std::string_view choices;  // For completion, with spaces between them.

  bool BelongsTo(Command command) const { return (commands & Only(command)) != 0; }
};

struct TransformRow {
  std::string_view name;
  std::string_view options;  // Those that only some transforms take, joined by commas.
};

std::span<const TransformRow> TransformRows();
std::span<const CommandRow> CommandRows();
std::span<const OptionRow> OptionRows();

}  // namespace irtool::cli
