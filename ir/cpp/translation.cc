#include "ir/cpp/translation.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "ir/cpp/tokens.h"
#include "ir/support/file.h"

namespace irtool::cpp {
namespace {

namespace fs = std::filesystem;

// Clang resolves a name with namespaces or template arguments, through an alias of this name.
constexpr const char* kAlias = "irtool_network";

// Without namespaces, and with Python's truth values and lists.
std::string InPython(const std::string& expression) {
  const Tokens tokens(expression);
  std::string python;
  for (size_t i = 0; i < tokens.size(); ++i) {
    std::string text(tokens.Text(i));
    if (text == "::" || tokens.Text(i + 1) == "::") continue;
    if (text == "true" || text == "false") text[0] = static_cast<char>(std::toupper(text[0]));
    python += text == "{" ? "[" : (text == "}" ? "]" : text);
  }
  return python;
}

class Linker {
 public:
  Linker(const Helper& helper, std::map<std::string, std::string> texts)
      : helper_(helper), texts_(std::move(texts)) {}

  Translation Run(const fs::path& path, const std::string& network) {
    const std::string type = network.substr(0, network.find('('));
    if (type.find_first_of("<:") != std::string::npos)
      texts_.try_emplace(path, ReadFile(path)).first->second +=
          "\n\nusing " + std::string(kAlias) + " = " + type + ";\n";
    Add(path);
    const std::string expression =
        InPython(places_.contains({"", kAlias}) ? kAlias + network.substr(type.size()) : network);
    std::set<std::string> names;
    const Tokens tokens(expression);
    for (size_t i = 0; i < tokens.size(); ++i) names.emplace(tokens.Text(i));
    for (const Definition& each : definitions_) {
      if (network.empty() && each.name == "forward") names.insert(each.owner);
      if (each.lines.empty() && each.name == type) throw InputError(each.problem);
    }
    while (const std::optional<fs::path> other = NextSource(path, Needed(names))) Add(*other);

    Translation translation{
        .lines = {{"import collections, copy, math, torch, _libtorch", path, 1, 1},
                  {"_libtorch.install()", path, 1, 1}},
        .expression = expression,
        .missing = missing_};
    for (const Definition& each : definitions_) {
      if (each.owner.empty() && each.is_defined) Write(each, translation.lines);
    }
    for (const Line& line : translation.lines) translation.python += line.text + "\n";
    for (const Definition* each : Needed(names)) {
      if (!each->problem.empty() && std::ranges::count(translation.problems, each->problem) == 0)
        translation.problems.push_back(each->problem);
    }
    return translation;
  }

 private:
  void Add(const fs::path& path) {
    Request request = helper_.RequestFor(path, ReadFile(path));
    request.translates = true;
    request.texts = texts_;
    if (!parsed_.empty()) request.suffix = "_" + std::to_string(parsed_.size());
    parsed_.insert(path);
    Unit unit = helper_.Parse(request);
    for (const Inclusion& file : unit.inclusions) {
      for (const Message& include : file.missing) missing_.insert(include.text);
    }
    for (Definition& each : unit.definitions) {
      const auto [place, is_new] =
          places_.try_emplace({each.owner, each.name}, definitions_.size());
      if (is_new) definitions_.emplace_back().is_defined = false;
      if (!definitions_[place->second].is_defined) definitions_[place->second] = std::move(each);
    }
  }

  std::vector<const Definition*> MembersOf(const std::string& owner) const {
    std::vector<const Definition*> members;
    for (auto it = places_.lower_bound({owner, ""});
         it != places_.end() && it->first.first == owner; ++it)
      members.push_back(&definitions_[it->second]);
    return members;
  }

  // What building and calling those networks may reach.
  std::vector<const Definition*> Needed(std::set<std::string> names) const {
    names.insert({".__init__", ".forward"});
    std::vector<const Definition*> needed;
    for (size_t known = 0; known < names.size();) {
      known = names.size();
      needed.clear();
      for (const Definition& each : definitions_) {
        const bool is_called = names.contains("." + each.name) || each.name.starts_with("_build");
        if (each.owner.empty() ? !names.contains(each.name)
                               : !names.contains(each.owner) || !is_called)
          continue;
        needed.push_back(&each);
        names.insert(each.mentions.begin(), each.mentions.end());
      }
    }
    return needed;
  }

  // A source that may have a missing body. That with the header's own name comes first.
  std::optional<fs::path> NextSource(const fs::path& root,
                                     const std::vector<const Definition*>& needed) const {
    constexpr size_t kMostUnits = 64;
    std::set<std::pair<bool, fs::path>> sources;
    std::error_code error;
    for (const Definition* each : needed) {
      if (each->is_defined || each->lines.empty()) continue;
      const fs::path header = each->lines[0].path;
      const fs::path folder = header.parent_path();
      for (const fs::path& near : {folder, folder.parent_path() / "src", root.parent_path()}) {
        for (const fs::directory_entry& entry : fs::directory_iterator(near, error)) {
          const fs::path path = fs::canonical(entry, error);
          if (IsCppFile(path.native()) && !IsHeader(path.native()) && !parsed_.contains(path) &&
              entry.is_regular_file(error) && MayDefine(path, *each))
            sources.emplace(path.stem() != header.stem(), path);
        }
      }
    }
    if (sources.empty() || parsed_.size() == kMostUnits) return std::nullopt;
    return sources.begin()->second;
  }

  static bool MayDefine(const fs::path& source, const Definition& wanted) {
    if (source.stem() == fs::path(wanted.lines[0].path).stem()) return true;
    const std::string text = ReadFile(source);
    const Tokens tokens(text);
    for (size_t i = 0; i < tokens.size(); ++i) {
      const bool names_it =
          wanted.owner.empty()
              ? tokens.Are(i, wanted.name + " (") && tokens.Text(tokens.Partner(i + 1) + 1) == "{"
              : tokens.Are(i, wanted.owner + " ::") || tokens.Are(i, wanted.owner + "Impl ::");
      if (names_it) return true;
    }
    return false;
  }

  void Write(const Definition& definition, std::vector<Line>& lines) const {
    lines.insert(lines.end(), definition.lines.begin(), definition.lines.end());
    if (lines.back().text.starts_with("class ")) lines.emplace_back(lines.back()).text = " pass";
    for (const Definition* member : MembersOf(definition.name)) {
      for (const Line& line : member->lines) lines.emplace_back(line).text.insert(0, " ");
    }
  }

  const Helper& helper_;
  std::map<std::string, std::string> texts_;
  std::set<std::string> missing_;
  std::set<fs::path> parsed_;
  std::vector<Definition> definitions_;
  std::map<std::pair<std::string, std::string>, size_t> places_;  // By owner and name.
};

}  // namespace

Translation Translate(const Helper& helper, const std::string& path, const std::string& network,
                      const std::map<std::string, std::string>& texts) {
  ReadCppFile(path);
  return Linker(helper, texts).Run(fs::canonical(path), network);
}

}  // namespace irtool::cpp
