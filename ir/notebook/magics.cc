#include "ir/notebook/magics.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "ir/notebook/cells.h"
#include "ir/python/characters.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"

namespace irtool::notebook {
namespace {

constexpr std::string_view kTag = "# irtool: ignore ┈ ";
constexpr std::string_view kBlanks = " \t\r\n";
constexpr Words kRunPython = "time timeit prun lprun mprun memit debug snakeviz";
// The code under these runs as if they were not there. That under `%%timeit` has its own variables.
constexpr Words kWrapCells = "time capture prun";
constexpr Words kBindAnyName = "run load store pylab recall macro";

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string_view WithoutBreak(std::string_view line) {
  return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

// The line of the first syntax error, from 0.
std::optional<size_t> FirstFault(const std::string& code) {
  try {
    python::Parse(Source::FromText(code));
    return std::nullopt;
  } catch (const InputError& error) {
    return static_cast<size_t>(std::max(error.position().line, 1) - 1);
  }
}

std::string_view WordAt(std::string_view text, size_t at) {
  size_t end = std::min(at, text.size());
  while (end < text.size() && python::IsNameByte(text[end])) ++end;
  return text.substr(std::min(at, text.size()), end - std::min(at, end));
}

// Where the `%` or `!` is, in `%ls` or `files = !ls`.
size_t EscapeIn(std::string_view line) {
  const size_t at = line.find_first_of("%!");
  if (at == line.npos) return at;
  const std::string_view before = Trimmed(line.substr(0, at));
  return before.empty() || before.find('=') == before.size() - 1 ? at : line.npos;
}

bool IsMagic(std::string_view line) {
  const std::string_view text = Trimmed(line);
  return EscapeIn(text) != text.npos || text.starts_with('?') || text.ends_with('?') ||
         (Words{"pip conda cd ls"}.Contains(WordAt(text, 0)) &&
          text.find('=') > text.find(' ') + 1);
}

// What code that is not parsed may do with the notebook's variables.
class Mentions {
 public:
  void AddPython(std::string_view text) {
    for (const std::string_view line : LinesOf(text)) {
      size_t assigns = 0;
      for (size_t at = 0, depth = 0; at < line.size(); ++at) {
        depth += line[at] == '(' ? 1 : (line[at] == ')' && depth > 0 ? -1 : 0);
        if (line[at] == '=' && (depth == 0 || line[at - 1] == ':')) assigns = at;
      }
      bool binds = false;
      ForEachName(line, [&](std::string_view name, size_t at) {
        const bool is_whole = line.find_first_of(".[", at) != at + name.size();
        binds =
            Words{"import as def class for del global"}.Contains(name) || (binds && name != "in");
        Add(name, (binds || at < assigns) && is_whole);
        size_t end = at + name.size();
        while (line.substr(end).starts_with('.')) end += 1 + WordAt(line, end + 1).size();
        Add(line.substr(at, end - at), false);
      });
      binds_any_ |= line.find("import *") != line.npos;
    }
  }

  // IPython fills in `$name` and `{expression}`.
  void AddShell(std::string_view text) {
    ForEachName(text, [&](std::string_view name, size_t at) {
      const size_t brace = text.find_last_of("{}\n", at);
      if ((at > 0 && text[at - 1] == '$') || (brace != text.npos && text[brace] == '{'))
        Add(name, false);
    });
  }

  void Bind(std::string_view text) {
    ForEachName(text, [&](std::string_view name, size_t) { Add(name, true); });
  }
  // A magic may assign a variable that it names, as with `--out x`, and a script that it runs any.
  // What was imported or defined is taken to stay.
  void BindVariables(std::string_view cells, std::optional<std::string_view> naming) {
    binds_any_ |= !naming;
    std::set<std::string_view> named;
    ForEachName(naming.value_or(""), [&](std::string_view name, size_t) { named.insert(name); });
    for (const std::string_view line : LinesOf(cells)) {
      const std::string_view targets = line.substr(0, line.find('='));
      if (targets == line || targets.find_first_of("(.[#%!") != targets.npos) continue;
      ForEachName(targets, [&](std::string_view name, size_t) {
        if (!naming || named.contains(name)) Add(name, true);
      });
    }
  }

  std::string Statement() const {
    std::string text = binds_any_ ? "from _magic import *; " : "";
    for (const std::string_view name : bound_) text.append(name).append(" = ");
    if (bound_.empty() && read_.empty()) return text + "pass";
    text += "get_ipython(";
    for (const std::string_view name : read_) text.append(name).append(",");
    return text + ")";
  }

 private:
  template <typename Take>
  static void ForEachName(std::string_view text, Take take) {
    for (size_t at = 0; at < text.size(); ++at) {
      const std::string_view word = WordAt(text, at);
      if (!word.empty() && (at == 0 || text[at - 1] != '.')) take(word, at);
      at += word.size();
    }
  }

  void Add(std::string_view name, bool is_bound) {
    if (read_.contains(name) || !FirstFault(std::string(name) + " = 0")) {
      read_.insert(name);
      if (is_bound) bound_.insert(name);
    }
  }

  std::set<std::string_view> read_;
  std::set<std::string_view> bound_;
  bool binds_any_ = false;
};

// `text` is one magic, with the lines that continue it.
std::string StatementFor(std::string_view text, std::string_view earlier, std::string& hidden) {
  Mentions mentions;
  const size_t escape = EscapeIn(text);
  if (escape != text.npos) mentions.Bind(text.substr(0, escape));
  const size_t start = text.find_first_not_of('%', escape);
  const std::string_view name = escape != start ? WordAt(text, start) : "";
  const std::string_view rest = name.empty() ? text : text.substr(start + name.size());
  mentions.AddShell(rest);
  if (name == "capture") {
    mentions.Bind(rest);
  } else if (kRunPython.Contains(name) || text.starts_with('?') || text.ends_with('?')) {
    mentions.AddPython(rest);
    hidden.append(rest.find("import") != rest.npos ? rest : "");
  } else if (kBindAnyName.Contains(name)) {
    mentions.BindVariables(earlier, std::nullopt);
    if (name == "run") hidden.append("import ").append(rest).append("\n");
  } else if (!name.empty()) {
    mentions.BindVariables(earlier, rest);
  }
  return mentions.Statement();
}

}  // namespace

std::string Magics::StandIn(std::string_view line, std::string_view statement) {
  const std::string_view body = WithoutBreak(line);
  std::string text(statement);
  text.append("  ").append(kTag).append(std::to_string(lines_.size()));
  lines_.emplace(text, body);
  return text.append(line.substr(body.size()));
}

std::string Magics::MaskAll(std::string_view cell, bool is_python) {
  Mentions mentions;
  is_python ? mentions.AddPython(cell) : mentions.AddShell(cell);
  if (!is_python) mentions.BindVariables(seen_, cell);
  if (cell.find("import ") != cell.npos) hidden_.append(cell).append("\n");
  std::string code;
  for (const std::string_view line : LinesOf(cell))
    code += StandIn(line, code.empty() ? mentions.Statement() : "");
  return code;
}

Magics::Masked Magics::Mask(std::string_view cell) {
  seen_.append(cell).append("\n");
  for (std::string_view rest = Trimmed(cell); rest.starts_with("%%");
       rest = Trimmed(rest.substr(LinesOf(rest)[0].size()))) {
    const std::string_view name = WordAt(rest, 2);
    if (!kWrapCells.Contains(name)) return {MaskAll(cell, kRunPython.Contains(name))};
  }

  const std::vector<std::string_view> original = LinesOf(cell);
  std::vector<std::string> lines(original.begin(), original.end());
  while (true) {
    std::string code;
    for (const std::string& line : lines) code += line;
    const std::optional<size_t> fault = FirstFault(code);
    if (!fault) return {std::move(code)};
    size_t at = *fault;
    if (at >= lines.size() || lines[at] != original[at] || !IsMagic(lines[at]))
      return {MaskAll(cell, /*is_python=*/true), false};
    size_t last = at;
    while (last + 1 < lines.size() && WithoutBreak(original[last]).ends_with('\\')) ++last;
    const std::string_view whole(original[at].begin(), original[last].end());
    if (const size_t words = whole.find(" install "); words != whole.npos)
      installs_.append(whole.substr(words)).append(" ");
    const std::string indent(whole.substr(0, whole.find_first_not_of(" \t")));
    lines[at] = StandIn(original[at], indent + StatementFor(Trimmed(whole), seen_, hidden_));
    while (++at <= last) lines[at] = StandIn(original[at], indent);
  }
}

std::optional<std::string> Magics::Unmask(std::string_view masked, std::string_view edited) const {
  const auto stand_ins = [&](std::string_view code) {
    std::vector<std::string_view> found = LinesOf(code);
    std::ranges::transform(found, found.begin(), WithoutBreak);
    std::erase_if(found, [&](std::string_view line) { return !lines_.contains(line); });
    return found;
  };
  if (stand_ins(masked) != stand_ins(edited)) return std::nullopt;
  std::string code;
  for (const std::string_view line : LinesOf(edited)) {
    const auto known = lines_.find(WithoutBreak(line));
    code += known == lines_.end() ? std::string(line)
                                  : known->second + std::string(line.substr(known->first.size()));
  }
  // A cell magic must come first, and needs something to run.
  const std::string_view text = Trimmed(code);
  if (text.starts_with("%%") && LinesOf(text).size() == 1) return std::string(text) + "\npass";
  const std::vector<std::string_view> old = stand_ins(masked);
  const bool had_one = !old.empty() && Trimmed(lines_.find(old[0])->second).starts_with("%%");
  return had_one && !text.starts_with("%%") ? std::nullopt : std::optional(code);
}

}  // namespace irtool::notebook
