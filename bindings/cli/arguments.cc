#include "bindings/cli/arguments.h"

#include <getopt.h>

#include <algorithm>
#include <set>

#include "bindings/cli/option_table.h"
#include "ir/support/words.h"

namespace irtool::cli {
namespace {

// What getopt_long returns for a row's long name. Letters lie below.
constexpr int kFirstLongCode = 256;

void ParseOptions(std::vector<std::string>& words, Arguments& arguments) {
  std::string letters = "-:";  // Operands in order, whatever POSIXLY_CORRECT says; no messages.
  std::vector<option> names;
  std::vector<OptionRow> rows;
  for (const OptionRow& row : OptionRows()) {
    if (!row.BelongsTo(arguments.command)) continue;
    rows.push_back(row);
    if (row.letter != 0) letters.append(1, row.letter).append(row.value.empty() ? "" : ":");
    if (row.name == nullptr) continue;
    names.push_back({row.name, row.value.empty() ? no_argument : required_argument, nullptr,
                     kFirstLongCode + static_cast<int>(rows.size() - 1)});
  }
  names.push_back({});
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  optind = 0;
  while (true) {
    const auto index = static_cast<size_t>(std::max(optind, 1));
    const int code = getopt_long(static_cast<int>(words.size()), argv.data(), letters.c_str(),
                                 names.data(), nullptr);
    if (code == -1) break;
    if (code == 1) {
      arguments.operands.emplace_back(optarg);
      continue;
    }
    const std::string written = words[index].substr(0, words[index].find('='));
    if (code == ':') throw UsageError(written + " needs a value");
    const auto row = code >= kFirstLongCode ? rows.begin() + (code - kFirstLongCode)
                                            : std::ranges::find(rows, code, &OptionRow::letter);
    // getopt_long takes abbreviations, which a later option could make ambiguous.
    if (row == rows.end() || (code >= kFirstLongCode && written.substr(2) != row->name)) {
      throw UsageError("unknown option " + words[index]);
    }
    arguments.given.emplace_back(row->name != nullptr ? row->name : std::string{row->letter},
                                 optarg != nullptr ? optarg : "");
    if (row->apply != nullptr) row->apply(arguments, arguments.given.back().second);
  }
  arguments.operands.insert(arguments.operands.end(), words.begin() + optind, words.end());
}

void ValidatePaths(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands;
  if (operands.empty()) throw UsageError("give a file, a folder, or `-` for standard input");
  if (int{arguments.write} + int{arguments.check} + int{arguments.output.has_value()} > 1) {
    throw UsageError("give only one of -w, -o and --check");
  }
  if (std::ranges::count(operands, "-") == 0) return;
  if (operands.size() > 1) throw UsageError("`-` cannot be mixed with other paths");
  if (arguments.write) throw UsageError("-w cannot write to standard input");
}

void ValidateModels(const Arguments& arguments, size_t most) {
  if (arguments.operands.empty()) throw UsageError("give a model, such as model.py:Net");
  if (arguments.operands.size() > most) {
    throw UsageError("`" + arguments.operands[most] + "` is one model too many");
  }
  if (arguments.Has("input") && arguments.Has("inputs")) {
    throw UsageError("give either --input or --inputs");
  }
  if (arguments.Has("shape") &&
      (arguments.Has("input") || arguments.Has("inputs") || arguments.Has("live")))
    throw UsageError("--shape reads the source alone, so it does not go with --live or --input");
  if (arguments.Has("against") && arguments.operands.size() > 1)
    throw UsageError("--against takes one model, and finds the old one in git");
  const bool rewrites =
      arguments.Has("rewrite") || (arguments.operands.size() < most && !arguments.Has("against"));
  for (const char* name : {"pass", "skip", "level", "unsafe", "from", "to", "retarget", "match"}) {
    if (!rewrites && arguments.Has(name))
      throw UsageError(std::string("--") + name + " needs --rewrite");
  }
}

void ValidateTransforms(const Arguments& arguments) {
  if (arguments.operands.size() < 2)
    throw UsageError("give the transforms and a model, such as fold-batch-norm model.py:Net");
  std::set<std::string> used;
  for (const std::string_view name : SplitList(arguments.operands[0])) {
    const auto row = std::ranges::find(TransformRows(), name, &TransformRow::name);
    if (row == TransformRows().end()) {
      std::string names;
      for (const TransformRow& each : TransformRows())
        names.append(names.empty() ? "" : ", ").append(each.name);
      throw UsageError("unknown transform `" + std::string(name) + "`: choose " + names);
    }
    for (const std::string_view option : SplitList(row->options)) used.emplace(option);
  }
  for (const char* name : {"target", "rank", "group-size"}) {
    if (arguments.Has(name) && !used.contains(name))
      throw UsageError("--" + std::string(name) + " is not for " + arguments.operands[0]);
  }
}

void Validate(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands;
  if (arguments.match.has_value() != arguments.replace.has_value()) {
    throw UsageError("give --match and --replace together");
  }
  switch (arguments.command) {
    case Command::kNone: {
      std::string names;
      for (const CommandRow& row : CommandRows())
        names.append(names.empty() ? "" : ", ").append(row.name);
      throw UsageError((operands.empty() ? "give a command: "
                                         : "unknown command `" + operands[0] + "`: choose ") +
                       names);
    }
    case Command::kPasses:
      if (operands.size() > 1) throw UsageError("`passes` explains one name at a time");
      break;
    case Command::kDevices:
    case Command::kServer:
      if (!operands.empty())
        throw UsageError("`" + std::string(NameOf(arguments.command)) + "` takes only options");
      break;
    case Command::kCompletion:
      if (operands.size() != 1 || !Words(kShells).Contains(operands[0]))
        throw UsageError("give one shell: bash or zsh");
      break;
    case Command::kRewrite:
    case Command::kCheck:
      if (arguments.Has("shape") && operands.size() != 1)
        throw UsageError("--shape needs one model, such as model.py:Net");
      return ValidatePaths(arguments);
    case Command::kTransform:
      ValidateTransforms(arguments);
      return ValidateModels(arguments, 2);
    default:
      return ValidateModels(arguments, arguments.command == Command::kVerify ? 2 : 1);
  }
}

std::string Row(const std::string& label, std::string_view help) {
  constexpr size_t kLabelWidth = 23;
  return "  " + label + std::string(kLabelWidth - label.size(), ' ').append(help) + "\n";
}

}  // namespace

Arguments ParseArguments(std::vector<std::string> words) {
  Arguments arguments;
  const auto row =
      std::ranges::find(CommandRows(), words.empty() ? "" : words[0], &CommandRow::name);
  // getopt_long skips the first word, which is the command if there is one.
  if (row != CommandRows().end()) {
    arguments.command = row->command;
  } else {
    if (!words.empty() && !words[0].starts_with('-')) words.resize(1);
    words.insert(words.begin(), "irtool");
  }
  ParseOptions(words, arguments);
  if (arguments.help || arguments.version) return arguments;
  Validate(arguments);
  arguments.options.Validate();
  if (arguments.command == Command::kCheck) arguments.options.SetChecking();
  if (arguments.match) arguments.options.SetSubstitution(*arguments.match, *arguments.replace);
  return arguments;
}

std::optional<std::string> Arguments::Last(std::string_view option) const {
  const auto found = std::find_if(given.rbegin(), given.rend(),
                                  [&](const auto& each) { return each.first == option; });
  return found == given.rend() ? std::nullopt : std::optional(found->second);
}

std::string_view NameOf(Command command) {
  return std::ranges::find(CommandRows(), command, &CommandRow::command)->name;
}

std::string Help(Command command) {
  std::string text;
  if (const auto row = std::ranges::find(CommandRows(), command, &CommandRow::command);
      row != CommandRows().end()) {
    text.append("usage: irtool ").append(row->name).append(" [OPTION...] ").append(row->operands);
    text.append("\n\n").append(row->name).append(": ").append(row->help).append(".\n");
    text.append(row->details);
  } else {
    text =
        "usage: irtool COMMAND [OPTION...]\n\nRewrites, draws, runs and compares MindSpore and "
        "PyTorch models.\n\ncommands:\n";
    for (const CommandRow& each : CommandRows())
      text += Row(std::string(each.name).append(" ").append(each.operands), each.help);
  }

  text += "\noptions:\n";
  for (const OptionRow& row : OptionRows()) {
    if (!row.BelongsTo(command)) continue;
    std::string label = row.letter != 0 ? std::string{'-', row.letter} : "";
    if (row.name != nullptr) label.append(label.empty() ? "--" : ", --").append(row.name);
    text += Row(label.append(" ").append(row.value), row.help);
  }
  if (command == Command::kNone) text += "\n`irtool COMMAND --help` lists a command's options.\n";
  return text +
         "\nexit status: 0 done; 1 findings, a file would change (--check), or a difference; 2 an "
         "error\n";
}

}  // namespace irtool::cli
