#include "rewrite/pattern/pattern.h"

#include <set>

#include "ir/python/parser.h"
#include "rewrite/options.h"

namespace irtool {
namespace {

constexpr std::string_view kSingle = "_irtool_one_";
constexpr std::string_view kRest = "_irtool_rest_";

// Python has no `$` outside strings, so each becomes part of a name. `$$$X` becomes `*X`, which may
// follow a keyword argument.
std::string AsPython(std::string_view text) {
  std::string code;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0 || c != '$') {
      code += c;
      if (quote != 0 && c == '\\' && at + 1 < text.size()) code += text[++at];
      if (c == '"' || c == '\'') quote = quote == 0 ? c : (quote == c ? '\0' : quote);
    } else if (text.substr(at).starts_with("$$$")) {
      code.append("*").append(kRest);
      at += 2;
    } else {
      code += kSingle;
    }
  }
  return code;
}

std::string_view After(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : std::string_view();
}

std::set<std::string> Placeholders(const Pattern& pattern) {
  std::set<std::string> names;
  for (const NodeId id : pattern.tree().Subtree(pattern.root())) {
    if (!pattern.Single(id).empty()) names.insert("$" + std::string(pattern.Single(id)));
    if (!pattern.Rest(id).empty()) names.insert("$$$" + std::string(pattern.Rest(id)));
  }
  return names;
}

}  // namespace

Pattern::Pattern(std::string_view text) : text_(text) {
  const auto refuse = [&](const std::string& reason) {
    throw UsageError("`" + text_ + "` is not a pattern: " + reason);
  };
  constexpr size_t kMaxBytes = 2000;  // Matching recurses into the pattern.
  if (text.size() > kMaxBytes) throw UsageError("a pattern has at most 2,000 bytes");
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  try {
    tree_ = python::Parse(Source::FromText(AsPython(text)));
  } catch (const InputError& error) {
    refuse(error.what());
  }
  const Tree& tree = *tree_;
  const NodeId statement = tree.First(tree.root());
  if (!tree.Is(statement, Kind::kExpr) || tree.Next(statement) != kNoNode) {
    refuse("it must be one expression");
  }
  root_ = tree.Unwrap(tree.First(statement));
  if (tree.Is(root_, Kind::kStarred) && Rest(root_).empty()) refuse("it cannot begin with `*`");
  for (const NodeId id : tree.Subtree(root_)) {
    const std::string_view name = tree.Name(id);
    const NodeId parent = tree.Parent(id);
    if (name.find(kSingle) != std::string_view::npos &&
        (Single(id).empty() || Single(id).find(kSingle) != std::string_view::npos)) {
      refuse("`$NAME` stands for a whole value");
    }
    if (name.find(kRest) != std::string_view::npos &&
        (Rest(parent).empty() || !tree.Is(tree.Parent(parent), Kind::kCall))) {
      refuse("`$$$NAME` stands for arguments of a call");
    }
  }
}

std::string_view Pattern::Single(NodeId id) const {
  return tree_->Is(id, Kind::kName) ? After(tree_->Name(id), kSingle) : std::string_view();
}

std::string_view Pattern::Rest(NodeId id) const {
  const bool is_star = tree_->Is(id, Kind::kStarred) && tree_->Is(tree_->First(id), Kind::kName);
  return is_star ? After(tree_->Name(tree_->First(id)), kRest) : std::string_view();
}

Substitution::Substitution(std::string_view match_text, std::string_view replacement_text)
    : match(match_text), replacement(replacement_text) {
  if (!match.Single(match.root()).empty()) {
    throw UsageError("`" + match.text() + "` would match everything");
  }
  const std::set<std::string> known = Placeholders(match);
  for (const std::string& name : Placeholders(replacement)) {
    if (!known.contains(name)) throw UsageError("`" + name + "` is not in `" + match.text() + "`");
  }
}

}  // namespace irtool
