#include "rewrite/settings/declarations.h"

#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "ir/notebook/notebook.h"
#include "ir/python/parser.h"
#include "ir/support/file.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/settings/requirement.h"

namespace irtool {
namespace {

constexpr std::string_view kDeclarable[] = {"mindspore", "torch",  "torchvision",
                                            "numpy",     "pyyaml", "scipy"};

bool IsList(std::string_view name) { return name.ends_with(".txt") || name.ends_with(".in"); }

// The strings of `join(here, "deps", "base.txt")` or `here / "deps" / "base.txt"`, as one path.
std::string PathEndingAt(const Tree& tree, NodeId last) {
  std::string path;
  for (const NodeId id : tree.Subtree(tree.Parent(last))) {
    if (const auto part = StringLiteral(tree, id))
      path.append(path.empty() ? "" : "/").append(*part);
    if (id == last) break;
  }
  return path;
}

class Reader {
 public:
  explicit Reader(Declarations& declared) : declared_(declared) {}

  void List(const std::string& path) {
    constexpr size_t kMostFiles = 256;  // Links can give one file endless names.
    if (seen_.size() < kMostFiles && seen_.insert(path).second) Lines(path, ReadPlainText(path));
  }

  // True if one of them is a requirement.
  bool Lines(const std::string& path, const std::string& text) {
    bool found = false;
    const std::string joined = Replaced(text, "\\\n", "");
    for (const std::string_view line : Split(joined, '\n')) {
      if (const std::optional<Requirement> requirement = ParseRequirement(line)) {
        declared_.Add(requirement->package, {requirement->oldest, path});
        found = true;
      }
      Include(path, line.substr(0, line.find('#')));
    }
    return found;
  }

  // `-r base.txt`, `-c pins.txt`, `file: base.txt`, or the name alone.
  void Include(const std::string& path, std::string_view line) {
    for (const std::string_view option : {"--requirement", "--constraint", "-r", "-c", "file:"}) {
      line.remove_prefix(std::min(line.find_first_not_of(" \t="), line.size()));
      if (line.starts_with(option)) line.remove_prefix(option.size());
    }
    for (const std::string_view name : SplitList(line)) {
      if (IsList(name)) List(AbsolutePath(PathIn(FolderOf(path), name)));
    }
  }

  // Every format has its requirements under keys of a few words: as lines, or by package.
  void Table(const std::string& path, const nlohmann::json& data, const std::string& name,
             bool is_requirement) {
    if (data.is_string() && is_requirement) {
      if (!Lines(path, data)) Lines(path, name + " " + data.get<std::string>());
    }
    if (!data.is_structured()) return;
    for (const auto& [key, value] : data.items()) {
      const auto says = [&key = key](const char* word) { return key.find(word) != key.npos; };
      if (key == "build-system" || key == "setup_requires") continue;
      Table(path, value, data.is_array() || key == "version" ? name : key,
            is_requirement || says("dependenc") || says("require") || says("packages"));
    }
  }

  // What cannot be read may declare any release of each package that it names.
  void Unreadable(const std::string& path, const std::string& text) {
    for (const std::string_view package : kDeclarable) {
      if (Lowered(text).find(package) != text.npos) declared_.Add(package, {{}, path});
    }
  }

 private:
  Declarations& declared_;
  std::set<std::string> seen_;
};

}  // namespace

DeclaringFile KindOfFile(std::string_view name) {
  using enum DeclaringFile;
  if (name.ends_with(".py")) return name == "setup.py" ? kSetupScript : kNone;
  if (IsList(name)) return Lowered(name).find("requirement") != name.npos ? kRequirements : kNone;
  const bool is_conda = (name.ends_with(".yml") || name.ends_with(".yaml")) &&
                        (name.starts_with("env") || name.find("conda") != name.npos);
  return is_conda || Words{"pyproject.toml setup.cfg Pipfile"}.Contains(name) ? kDocument : kNone;
}

bool MayDeclare(const std::string& text) {
  const std::string lowered = Lowered(text);
  const auto has = [&](std::string_view word) { return lowered.find(word) != lowered.npos; };
  return std::ranges::any_of(kDeclarable, has) || has(".txt");
}

void ReadRequirements(const std::string& path, Declarations& declared) {
  Reader(declared).List(path);
}

// The script is not run. Any of its strings may be a requirement, or name a file of them.
void ReadInstalls(const std::string& notebook, Declarations& declared) {
  if (ReadPlainText(notebook).find(" install ") == std::string::npos) return;
  try {
    const std::string words =
        Replaced(Replaced(ReadSource(notebook).container()->installs, "'", ""), "\"", "");
    for (const std::string_view word : Split(words, ' ')) {
      if (const std::optional<Requirement> found = ParseRequirement(word))
        declared.Add(found->package, {found->oldest, notebook});
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reading it as an input says why.
  }
}

void ReadSetupScript(const std::string& path, Declarations& declared) {
  Reader reader(declared);
  const std::string text = ReadPlainText(path);
  if (!MayDeclare(text)) return;
  try {
    const auto tree = python::Parse(ReadSource(path));
    for (const NodeId id : tree->Subtree(tree->root())) {
      if ((*tree)[id].variant != Variant::kStr && !tree->Is(id, Kind::kJoinedStr)) continue;
      if (tree->Is(tree->Parent(id), Kind::kExpr)) continue;
      std::string lines = Replaced(std::string(tree->OriginText(id)), "\\n", "\n");
      std::ranges::replace_if(lines, [](char c) { return c == '"' || c == '\''; }, '\n');
      // Prose such as "PyTorch 1.0 port" has no sign.
      const bool has_bound = lines.find_first_of("<>=") != lines.npos;
      if (has_bound || lines.find(".txt") != lines.npos) reader.Lines(path, lines);
      if (lines.find(".txt") != lines.npos) reader.Include(path, PathEndingAt(*tree, id));
    }
  } catch (const InputError&) {
    reader.Unreadable(path, text);
  }
}

void ReadDocument(const std::string& path, const Document& document, Declarations& declared) {
  Reader reader(declared);
  if (!document.error.empty()) return reader.Unreadable(path, document.text);
  reader.Table(path, document.data, "", /*is_requirement=*/false);
}

}  // namespace irtool
