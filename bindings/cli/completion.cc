#include "bindings/cli/completion.h"

#include <vector>

#include "bindings/cli/option_table.h"
#include "ir/support/text.h"
#include "rewrite/passes/passes.h"

namespace irtool::cli {
namespace {

std::string PassNames() {
  std::string names;
  for (const Pass& pass : AllPasses()) names.append(pass.name).append(" ");
  for (const Rule& rule : AllRules()) names.append(rule.FullName()).append(" ");
  return names;
}

// Each gives words with spaces between them, or nothing where a path will do.
std::string ChoicesOf(const OptionRow& row) {
  return row.value == "A,B" ? PassNames() : std::string(row.choices);
}

std::string FirstOperandsOf(Command command) {
  std::string names;
  for (const TransformRow& row : TransformRows()) names.append(row.name).append(" ");
  if (command == Command::kTransform) return names;
  if (command == Command::kCompletion) return std::string(kShells);
  return command == Command::kPasses ? PassNames() : "";
}

std::vector<std::string> SpellingsOf(const OptionRow& row) {
  std::vector<std::string> spellings;
  if (row.letter != 0) spellings.push_back({'-', row.letter});
  if (row.name != nullptr) spellings.push_back(std::string("--") + row.name);
  return spellings;
}

constexpr std::string_view kBash = R"script(_irtool() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
  [ "$previous" = = ] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [ "$word" = = ] && word=
  case "${COMP_WORDS[1]} $previous $word" in
@CASES@  esac
  [ "$COMP_CWORD" = 1 ] && words='@COMMANDS@--help --version'
  local before=${word%"${word##*,}"}
  COMPREPLY=($(compgen -P "$before" -W "$words" -- "${word##*,}"))
}
complete -o default -F _irtool irtool
)script";

std::string ForBash() {
  std::string cases;
  std::string commands;
  for (const CommandRow& command : CommandRows()) {
    const auto add = [&](const std::string& pattern, const std::string& words) {
      cases.append("    '")
          .append(command.name)
          .append(" " + pattern + ") words='" + words + "' ;;\n");
    };
    std::string options;
    for (const OptionRow& row : OptionRows()) {
      if (!row.BelongsTo(command.command)) continue;
      for (const std::string& spelling : SpellingsOf(row)) {
        options += spelling + " ";
        if (!row.value.empty()) add(spelling + " '*", ChoicesOf(row));
      }
    }
    add("'*' -'*", options);
    add(std::string(command.name) + " '*", FirstOperandsOf(command.command));
    commands.append(command.name).append(" ");
  }
  return Replaced(Replaced(std::string(kBash), "@CASES@", cases), "@COMMANDS@", commands);
}

constexpr std::string_view kZsh = R"script(#compdef irtool
_irtool() {
  local -a commands=(
@COMMANDS@  )
  if (( CURRENT == 2 )); then _describe command commands; return; fi
  shift words; (( CURRENT-- ))
  case $words[1] in
@CASES@  esac
}
if [[ $funcstack[1] == _irtool ]]; then _irtool "$@"; else compdef _irtool irtool; fi
)script";

std::string ForZsh() {
  const auto escaped = [](std::string_view help) {
    std::string text = Replaced(std::string(help), "'", "'\\''");
    for (const std::string mark : {"[", "]", ":", "$", "`"})
      text = Replaced(text, mark, "\\" + mark);
    return text;
  };
  const auto action = [](const std::string& words) {
    return words.empty() ? "_files" : "_sequence compadd - " + words;
  };
  std::string cases;
  std::string commands;
  for (const CommandRow& command : CommandRows()) {
    commands.append("    '").append(command.name).append(":" + escaped(command.help) + "'\n");
    cases.append("    ").append(command.name).append(") _arguments \\\n");
    for (const OptionRow& row : OptionRows()) {
      if (!row.BelongsTo(command.command)) continue;
      const bool takes_value = !row.value.empty();
      for (const std::string& spelling : SpellingsOf(row)) {
        cases += "      '*" + spelling + (takes_value && spelling[1] == '-' ? "=[" : "[");
        cases += escaped(row.help) + "]";
        cases += takes_value ? ":" + escaped(row.value) + ":" + action(ChoicesOf(row)) : "";
        cases += "' \\\n";
      }
    }
    cases += "      '1: :" + action(FirstOperandsOf(command.command)) + "' '*: :_files' ;;\n";
  }
  return Replaced(Replaced(std::string(kZsh), "@CASES@", cases), "@COMMANDS@", commands);
}

}  // namespace

std::string CompletionScript(std::string_view shell) {
  return shell == "zsh" ? ForZsh() : ForBash();
}

}  // namespace irtool::cli
