#include "ir/support/text.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "ir/support/file.h"
#include "rewrite/passes/passes.h"
#include "rewrite/report/report.h"

namespace irtool {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kCyan = "1;36";
constexpr std::string_view kGreen = "32";

std::string Location(const std::string& path, Position position) {
  if (position.line == 0) return path + ":";
  return InCell(path, position.cell) + ":" + std::to_string(position.line) + ":" +
         std::to_string(position.column) + ":";
}

// As many of `mark` as `text` is wide, with its tabs kept. East Asian characters, whose UTF-8
// starts at these bytes, take two columns.
std::string Underline(std::string_view text, char mark) {
  std::string line(2 * text.size(), mark);
  size_t width = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\t' && mark == ' ') line[width] = c;
    if ((byte & 0xC0) != 0x80) width += byte >= 0xE3 ? 2 : 1;
  }
  line.resize(width);
  return line;
}

std::string Count(size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

struct Tally {
  size_t applied = 0;
  size_t safe = 0;
  size_t unsafe = 0;
  size_t manual = 0;
  size_t broken = 0;  // Before any upgrade.

  void Add(const Finding& finding) {
    if (finding.rule.starts_with("unknown-")) return static_cast<void>(++broken);
    ++(finding.applied ? applied
                       : (!finding.fix ? manual : (finding.fix == Safety::kSafe ? safe : unsafe)));
  }

  std::string ToString() const {
    std::string text;
    for (const auto& [count, label] : {std::pair(applied, " fixed"),
                                       {safe, " with a safe fix"},
                                       {unsafe, " with an unsafe fix"},
                                       {manual, " with no fix"},
                                       {broken, " already broken"}}) {
      if (count > 0)
        text.append(text.empty() ? "" : ", ").append(std::to_string(count)).append(label);
    }
    return text.empty() ? "no findings" : text;
  }
};

// "requirements.txt declares torch 1.6", for one file or several.
std::string Declaring(std::string_view package, const std::map<std::string, Release>& files) {
  const auto oldest =
      std::ranges::min_element(files, {}, [](const auto& each) { return each.second; });
  const std::string others =
      files.size() > 1 ? " (like " + Count(files.size() - 1, "other file") + ")" : "";
  return Printable(ShortPath(oldest->first)) + others + " declares " +
         (oldest->second == Release()
              ? "a release of " + std::string(package) + " that cannot be read"
              : std::string(package) + " " + oldest->second.ToString());
}

// What the projects' own releases hold back, and which of them `--from` has left behind.
std::string AboutDeclarations(std::span<const FileReport> files) {
  using Files = std::map<std::string, Release>;
  // By the package of the fixes, and that which is declared.
  std::map<std::pair<std::string_view, std::string_view>, std::pair<HeldBack, Files>> holding;
  std::map<std::string_view, Files> left_behind;
  for (const FileReport& file : files) {
    if (file.options == nullptr) continue;
    const Declarations& declared = file.options->declared();
    for (const auto& [package, held] : file.outcome.held_back) {
      const auto cause = declared.find(file.options->DeclaredFor(package));
      if (cause == declared.end()) continue;
      auto& [total, where] = holding[{package, cause->first}];
      total.Add(held);
      where[cause->second.path] = cause->second.release;
    }
    for (const auto& [package, declaration] : declared) {
      const auto& needs = file.outcome.needs.releases;
      if (declaration.release <= file.options->From(package) ||
          (needs.contains(package) && declaration.release < needs.at(package)))
        left_behind[package][declaration.path] = declaration.release;
    }
  }
  std::string text;
  for (const auto& [packages, entry] : holding) {
    const auto& [held, where] = entry;
    text += Declaring(packages.second, where) + ", which holds back " + std::to_string(held.count) +
            (held.count == 1 ? " fix" : " fixes") + "; `--to " + std::string(packages.first) + "=" +
            held.needs.ToString() + (held.count == 1 ? "` frees it.\n" : "` frees them.\n");
  }
  for (const auto& [package, where] : left_behind)
    text += Declaring(package, where) + ": update it to the release that you move to.\n";
  return text;
}

// The rules that only `--from` turns on, for code that is newer than `after`.
std::string RulesThatNeedFrom(std::string_view package, Release after) {
  std::string names;
  for (const Rule& rule : AllRules()) {
    if (rule.package == package && rule.example_from > after)
      names.append(names.empty() ? " It adds the rules " : ", ").append(rule.name);
  }
  return names.empty() ? names : names + ".";
}

// Without `--from`: which release the code looks written for, and what the option would add.
std::string AboutOldReleases(std::span<const FileReport> files) {
  std::set<std::string_view> silent;
  Datings datings;
  for (const FileReport& file : files) {
    silent.insert(file.outcome.silent.begin(), file.outcome.silent.end());
    for (const auto& [package, dating] : file.outcome.datings) {
      if (file.options == nullptr || !file.options->From(package)) datings[package].Add(dating);
    }
  }
  std::string text;
  for (const auto& [package, dating] : datings) {
    if (dating.before || silent.contains(package)) text += dating.Describe(package);
  }
  for (const std::string_view package : silent) {
    text +=
        "Some code here has silently changed its meaning since older releases; say which it "
        "was written for: `--from " +
        std::string(package) + "=RELEASE`.";
    text +=
        RulesThatNeedFrom(package, datings[package].after.value_or(Dating::Sign()).release) + "\n";
  }
  return text;
}

}  // namespace

bool IsFolded(const Finding& finding, const Options& options, size_t files) {
  return files > 1 && !finding.applied && !options.has_selection() &&
         (finding.rule == "set-device" || finding.rule == "context-option");
}

std::string TextReport::Paint(std::string_view code, std::string_view text) const {
  if (!color_) return std::string(text);
  return std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m");
}

std::string TextReport::Show(const Excerpt& excerpt) const {
  constexpr size_t kGutter = 5;
  std::string number = std::to_string(excerpt.line);
  number.insert(0, kGutter - std::min(kGutter, number.size()), ' ');
  return number + " | " +
         Printable(excerpt.before + excerpt.marked + excerpt.after, /*keeps_tabs=*/true) + "\n" +
         std::string(number.size(), ' ') + " | " + Underline(excerpt.before, ' ') +
         Paint(kRed, excerpt.marked.empty() ? "^" : Underline(excerpt.marked, '^')) + "\n";
}

std::string TextReport::Of(const std::string& path, const Finding& finding) const {
  constexpr std::string_view kLevelColors[] = {kRed, kYellow, kCyan};
  std::string text = Paint(kBold, Printable(Location(path, finding.begin))) + " " +
                     Paint(kLevelColors[static_cast<size_t>(finding.level)], NameOf(finding.level));
  text.append(" [").append(finding.pass).append("/").append(finding.rule).append("] ");
  text.append(Printable(finding.message)).append("\n");
  for (const Excerpt& excerpt : finding.excerpts) text += Show(excerpt);
  for (const Note& note : finding.notes) {
    const bool is_here = note.path.empty() && note.position.line == finding.begin.line &&
                         note.position.cell == finding.begin.cell;
    if (is_here && finding.message.ends_with(note.message)) continue;
    text.append(is_here ? "  note: "
                        : "  note (" + Printable(note.path.empty() ? "" : note.path + ", ") +
                              note.position.InWords() + "): ");
    text.append(Printable(note.message)).append("\n");
  }
  const std::string label =
      finding.fix ? "fix (" + std::string(NameOf(*finding.fix)) + "):" : "next:";
  return text + "  " + Paint(kGreen, label) + " " + Printable(finding.advice) + "\n\n";
}

std::string TextReport::Of(const std::string& path, const InputError& error) const {
  const Position position = error.position();
  std::string text = Paint(kBold, Printable(Location(path, position))) + " " +
                     Paint(kRed, "error:") + " " + Printable(error.what()) + "\n";
  const std::string& line = error.line();
  if (line.empty()) return text;
  size_t offset = 0;
  for (int column = 1; column < position.column && offset < line.size(); ++column) {
    offset +=
        static_cast<size_t>(std::max(1, std::countl_one(static_cast<unsigned char>(line[offset]))));
  }
  return text + Show(MakeExcerpt(position.line, line, offset, offset));
}

std::string TextReport::Of(const std::string& path, const Note& remark) const {
  return Paint(kBold, Printable(Location(path, remark.position))) +
         " note: " + Printable(remark.message) + "\n";
}

std::string TextReport::Summary(std::span<const FileReport> files, std::string_view verb) const {
  std::map<std::string, Tally> by_rule;
  Tally total;
  size_t changed = 0;
  size_t failed = 0;
  size_t unproven = 0;
  size_t width = 0;
  size_t left_alone = 0;
  size_t folded = 0;
  Needs needs;
  for (const FileReport& file : files) {
    changed += file.changed ? 1 : 0;
    failed += file.error ? 1 : 0;
    unproven += static_cast<size_t>(file.outcome.unproven);
    left_alone += static_cast<size_t>(file.outcome.left_alone);
    for (const auto& [package, release] : file.outcome.needs.releases) {
      if (file.changed) needs.Add(package, release);
    }
    for (const Finding& finding : file.outcome.findings) {
      const std::string name = std::string(finding.pass).append("/").append(finding.rule);
      by_rule[name].Add(finding);
      total.Add(finding);
      folded += file.options != nullptr && IsFolded(finding, *file.options, files.size()) ? 1 : 0;
      width = std::max(width, name.size());
    }
  }

  std::string text;
  for (const auto& [name, tally] : by_rule) {
    text.append("  ")
        .append(name)
        .append(width + 2 - name.size(), ' ')
        .append(tally.ToString())
        .append("\n");
  }
  std::string line = Count(files.size(), "file");
  if (!verb.empty()) line.append(", ").append(std::to_string(changed)).append(" ").append(verb);
  if (failed > 0) line.append(", ").append(std::to_string(failed)).append(" failed");
  text += Paint(kBold, line + ": " + total.ToString() + ".") + "\n";
  if (const size_t open = total.unsafe + total.manual; open > 0)
    text += Count(open, "finding") + (open == 1 ? " needs" : " need") + " a decision.\n";
  if (folded > 0) {
    text += std::to_string(folded) +
            " of them only warn of options of `set_context`; `--pass upgrade-apis` lists those.\n";
  }
  if (total.safe > 0) text += "`irtool rewrite` applies the safe fixes.\n";
  if (total.unsafe > 0)
    text += "`irtool rewrite --unsafe` also applies the unsafe fixes; read their notes first.\n";
  if (unproven > 0) {
    text += Count(unproven, "call") +
            " in an old spelling left out: the receiver may not be a Tensor. An annotation settles "
            "it.\n";
  }
  text += AboutOldReleases(files);
  if (left_alone > 0) {
    text += Count(left_alone, "C++ name") +
            " left alone: another type's, the project's own, or in a branch for another torch.\n";
  }
  for (const auto& [package, release] : needs.releases) {
    text += "The result needs " + std::string(package) + " " + release.ToString() +
            " or later; `--to` keeps it running on an older release.\n";
  }
  if (std::ranges::any_of(files, [](const FileReport& file) { return file.outcome.stays; })) {
    text +=
        "A program that cannot move whole was not moved. Mend what the notes point at, or mark it "
        "`# irtool: ignore`; `--unsafe` moves what it can.\n";
  }
  return text + AboutDeclarations(files);
}

}  // namespace irtool
