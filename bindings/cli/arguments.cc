#include "bindings/cli/arguments.h"

#include <getopt.h>

#include <algorithm>
#include <charconv>

namespace irtool::cli {
namespace {

using Text = std::string_view;

struct CommandRow {
  Command command;
  Text name;
  Text operands;
  Text help;
};

constexpr CommandRow kCommands[] = {
    {Command::kRewrite, "rewrite", "PATH...", "apply the passes, and print a diff"},
    {Command::kCheck, "check", "PATH...", "report findings, and change nothing"},
    {Command::kPasses, "passes", "[NAME]", "list the passes and rules, or explain one"},
};

enum class Scope : uint8_t { kRewrite, kRewriteAndCheck, kEverywhere };

struct OptionRow {
  char letter;       // Or zero.
  const char* name;  // Or null.
  Text value;        // Empty for a flag.
  Scope scope;
  Text help;
  void (*apply)(Arguments&, Text value);

  bool BelongsTo(Command command) const {
    return scope == Scope::kEverywhere || command == Command::kRewrite ||
           (scope == Scope::kRewriteAndCheck && command == Command::kCheck);
  }
};

template <void (Options::*Set)(Text)>
void SetEach(Arguments& arguments, Text list) {
  for (const Text name : SplitList(list)) (arguments.options.*Set)(name);
}

template <void (Options::*Set)(Text, Text)>
void SetRelease(Arguments& arguments, Text value) {
  const size_t equal = value.find('=');
  if (equal == Text::npos) {
    throw UsageError("`" + std::string(value) + "` is not PACKAGE=RELEASE, such as mindspore=2.0");
  }
  (arguments.options.*Set)(value.substr(0, equal), value.substr(equal + 1));
}

void SetFormat(Arguments& arguments, Text value) {
  if (value != "text" && value != "json") {
    throw UsageError("unknown format `" + std::string(value) + "`: choose text or json");
  }
  arguments.json = value == "json";
}

void SetJobs(Arguments& arguments, Text value) {
  const auto [end, error] =
      std::from_chars(value.data(), value.data() + value.size(), arguments.jobs);
  if (error != std::errc() || end != value.data() + value.size() || arguments.jobs == 0) {
    throw UsageError("-j needs a number of threads, not `" + std::string(value) + "`");
  }
}

constexpr OptionRow kOptions[] = {
    {'w', "write", "", Scope::kRewrite, "edit the files in place",
     [](Arguments& a, Text) { a.write = true; }},
    {'o', nullptr, "FILE", Scope::kRewrite, "write the result of one input file there",
     [](Arguments& a, Text value) { a.output = value; }},
    {0, "check", "", Scope::kRewrite, "write nothing; exit 1 if a file would change",
     [](Arguments& a, Text) { a.check = true; }},
    {0, "pass", "A,B", Scope::kRewriteAndCheck, "run only these; each is a pass or a pass/rule",
     SetEach<&Options::Select>},
    {0, "skip", "A,B", Scope::kRewriteAndCheck, "leave these out", SetEach<&Options::Skip>},
    {0, "level", "LEVEL", Scope::kRewriteAndCheck,
     "the mildest to act on: breaks, differs or outdated (default)",
     [](Arguments& a, Text value) { a.options.SetLevel(value); }},
    {0, "unsafe", "", Scope::kRewriteAndCheck,
     "also apply fixes that are not known to keep behaviour",
     [](Arguments& a, Text) { a.options.AllowUnsafe(); }},
    {0, "from", "PKG=VER", Scope::kRewriteAndCheck,
     "the release that the code was written for, as mindspore=2.0", SetRelease<&Options::SetFrom>},
    {0, "to", "PKG=VER", Scope::kRewriteAndCheck, "the oldest release that the result must run on",
     SetRelease<&Options::SetTo>},
    {0, "match", "PATTERN", Scope::kRewriteAndCheck,
     "your own rule: $X is one value, $$$X the other arguments",
     [](Arguments& a, Text value) { a.match = value; }},
    {0, "replace", "TEXT", Scope::kRewriteAndCheck, "what to put in the place of each match",
     [](Arguments& a, Text value) { a.replace = value; }},
    {0, "format", "FORMAT", Scope::kRewriteAndCheck, "text (default), or json in place of the diff",
     SetFormat},
    {0, "exclude", "GLOB", Scope::kRewriteAndCheck, "leave out files and folders that match",
     [](Arguments& a, Text value) { a.excludes.emplace_back(value); }},
    {'j', nullptr, "N", Scope::kRewriteAndCheck, "use N threads (default: one for each core)",
     SetJobs},
    {'h', "help", "", Scope::kEverywhere, "show this help",
     [](Arguments& a, Text) { a.help = true; }},
    {0, "version", "", Scope::kEverywhere, "show the version",
     [](Arguments& a, Text) { a.version = true; }},
};

// What getopt_long returns for a row's long name. Letters lie below.
constexpr int kFirstLongCode = 256;

void ParseOptions(std::vector<std::string>& words, Arguments& arguments) {
  std::string letters = "-:";  // Operands in order, whatever POSIXLY_CORRECT says; no messages.
  std::vector<option> names;
  for (const OptionRow& row : kOptions) {
    if (!row.BelongsTo(arguments.command)) continue;
    if (row.letter != 0) letters.append(1, row.letter).append(row.value.empty() ? "" : ":");
    if (row.name == nullptr) continue;
    names.push_back({row.name, row.value.empty() ? no_argument : required_argument, nullptr,
                     kFirstLongCode + static_cast<int>(&row - kOptions)});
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
    const OptionRow* row = code >= kFirstLongCode
                               ? &kOptions[code - kFirstLongCode]
                               : std::ranges::find(kOptions, code, &OptionRow::letter);
    // getopt_long takes abbreviations, which a later option could make ambiguous.
    if (row == std::end(kOptions) || (code >= kFirstLongCode && written.substr(2) != row->name)) {
      throw UsageError("unknown option " + words[index]);
    }
    row->apply(arguments, optarg != nullptr ? optarg : "");
  }
  arguments.operands.insert(arguments.operands.end(), words.begin() + optind, words.end());
}

void Validate(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands;
  if (arguments.command == Command::kNone) {
    throw UsageError(operands.empty() ? "give a command: rewrite, check or passes"
                                      : "unknown command `" + operands[0] +
                                            "`: choose rewrite, check or passes");
  }
  if (arguments.command == Command::kPasses) {
    if (operands.size() > 1) throw UsageError("`passes` explains one name at a time");
    return;
  }
  if (operands.empty()) throw UsageError("give a file, a folder, or `-` for standard input");
  if (int{arguments.write} + int{arguments.check} + int{arguments.output.has_value()} > 1) {
    throw UsageError("give only one of -w, -o and --check");
  }
  if (arguments.match.has_value() != arguments.replace.has_value()) {
    throw UsageError("give --match and --replace together");
  }
  if (std::ranges::count(operands, "-") == 0) return;
  if (operands.size() > 1) throw UsageError("`-` cannot be mixed with other paths");
  if (arguments.write) throw UsageError("-w cannot write to standard input");
}

std::string Row(const std::string& label, Text help) {
  constexpr size_t kLabelWidth = 20;
  return "  " + label + std::string(kLabelWidth - label.size(), ' ').append(help) + "\n";
}

}  // namespace

Arguments ParseArguments(std::vector<std::string> words) {
  Arguments arguments;
  const auto* row =
      std::ranges::find(kCommands, words.empty() ? Text() : Text(words[0]), &CommandRow::name);
  // getopt_long skips the first word, which is the command if there is one.
  if (row != std::end(kCommands)) {
    arguments.command = row->command;
  } else {
    if (!words.empty() && !words[0].starts_with('-')) words.resize(1);
    words.insert(words.begin(), "irtool");
  }
  ParseOptions(words, arguments);
  if (arguments.help || arguments.version) return arguments;
  Validate(arguments);
  if (arguments.match) arguments.options.SetSubstitution(*arguments.match, *arguments.replace);
  return arguments;
}

std::string Help(Command command) {
  std::string text;
  if (const auto* row = std::ranges::find(kCommands, command, &CommandRow::command);
      row != std::end(kCommands)) {
    text.append("usage: irtool ").append(row->name).append(" [OPTION...] ").append(row->operands);
    text.append("\n\n").append(row->name).append(": ").append(row->help).append(".\n");
    if (command != Command::kPasses)
      text += "A PATH is a Python file, a folder, or `-` for standard input.\n";
  } else {
    text =
        "usage: irtool COMMAND [OPTION...]\n\nRewrites MindSpore source with minimal diffs. It "
        "never runs your code.\n\ncommands:\n";
    for (const CommandRow& each : kCommands)
      text += Row(std::string(each.name).append(" ").append(each.operands), each.help);
  }

  text += "\noptions:\n";
  for (const OptionRow& row : kOptions) {
    if (!row.BelongsTo(command)) continue;
    std::string label = row.letter != 0 ? std::string{'-', row.letter} : "";
    if (row.name != nullptr) label.append(label.empty() ? "--" : ", --").append(row.name);
    text += Row(label.append(" ").append(row.value), row.help);
  }
  if (command == Command::kNone) text += "\n`irtool COMMAND --help` lists a command's options.\n";
  return text +
         "\nexit status: 0 done; 1 findings (check) or a file would change (--check); 2 an error\n";
}

}  // namespace irtool::cli
