#include "rewrite/passes/upgrade/other_files.h"

#include <algorithm>
#include <filesystem>

namespace irtool::upgrade {
namespace {

namespace fs = std::filesystem;

bool HoldsPython(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator();
       it.increment(error)) {
    if (it->path().native().ends_with(".py")) return true;
  }
  return false;
}

// The Python files under the file's topmost package or own folder, and under the folder above that
// if it has scripts.
std::vector<std::string> Neighbours(const std::string& path) {
  constexpr size_t kMostEntries = 4000;
  constexpr int kMostLevels = 4;
  std::error_code error;
  const fs::path file = fs::absolute(path, error).lexically_normal();
  fs::path top = file.parent_path();
  while (top.has_relative_path() && exists(top.parent_path() / "__init__.py", error))
    top = top.parent_path();
  if (!exists(top / ".git", error) && HoldsPython(top.parent_path())) top = top.parent_path();
  std::vector<std::string> found;
  size_t entries = 0;
  // Nearest first, so that a huge folder costs only those that are far away.
  std::vector<std::pair<fs::path, int>> folders{{file.parent_path(), 0}};
  if (top != file.parent_path()) folders.emplace_back(top, 0);
  for (size_t i = 0; i < folders.size() && entries < kMostEntries; ++i) {
    const auto [folder, level] = folders[i];
    for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator();
         it.increment(error)) {
      ++entries;
      const fs::path& entry = it->path();
      if (entry.native().ends_with(".py") && entry != file) found.push_back(entry);
      if (level < kMostLevels && it->is_directory(error) && !it->is_symlink(error) &&
          entry != file.parent_path() && !entry.filename().native().starts_with('.') &&
          !exists(entry / "pyvenv.cfg", error))
        folders.emplace_back(entry, level + 1);
    }
  }
  std::ranges::sort(found);
  return found;
}

bool IsThisFile(RuleContext& context, const std::string& stem) {
  std::error_code ignored;
  return stem == Project::StemOf(fs::absolute(context.module().path(), ignored).lexically_normal());
}

// The first neighbour that can be read, and whose path and text pass the test.
std::optional<std::string> FindNeighbour(
    RuleContext& context, const std::function<bool(const std::string&, const std::string&)>& test) {
  if (context.module().path().empty()) return std::nullopt;
  for (const std::string& path : Neighbours(context.module().path())) {
    std::string text;
    try {
      text = ReadFile(path);
    } catch (const InputError&) {
      continue;
    }
    std::error_code ignored;
    if (test(path, text)) return fs::proximate(path, ignored);
  }
  return std::nullopt;
}

// The first neighbour that has all the words, and for which `uses` holds.
std::optional<std::string> Search(RuleContext& context,
                                  std::initializer_list<std::string_view> words,
                                  const std::function<bool(Module&)>& uses) {
  return FindNeighbour(context, [&](const std::string& path, const std::string& text) {
    if (std::ranges::any_of(words,
                            [&](std::string_view word) { return text.find(word) == text.npos; }))
      return false;
    Module* other = context.project().Load(Project::StemOf(path));
    return other != nullptr && uses(*other);
  });
}

}  // namespace

std::optional<std::string> ImporterOf(RuleContext& context, std::string_view name) {
  const std::string stem = fs::path(context.module().path()).stem();
  if (stem == "__init__") return "another file";
  return Search(context, {stem, name}, [&](Module& other) {
    const Tree& tree = other.tree();
    for (const NodeId statement : other.names().imports()) {
      const auto source = tree.Is(statement, Kind::kImportFrom)
                              ? context.project().Locate(other, tree.Name(statement))
                              : std::nullopt;
      if (!source || !IsThisFile(context, *source)) continue;
      const bool is_free = other.names().Own(name, tree.root()) == nullptr &&
                           !other.names().Occurrences(name).empty();
      for (const NodeId alias : tree.Children(statement)) {
        if (tree.Name(alias) == name || (tree.Name(alias) == "*" && (is_free))) return true;
      }
    }
    return std::ranges::any_of(other.names().Occurrences(name), [&](NodeId id) {
      return tree.Is(id, Kind::kAttribute) && tree.Name(tree.First(id)) == stem;
    });
  });
}

std::optional<std::string> ReaderOf(RuleContext& context, NodeId class_definition,
                                    std::string_view attribute) {
  const std::string dotted = "." + std::string(attribute);
  const uint32_t first = context.tree()[class_definition].origin.begin;
  const uint32_t last = context.tree()[class_definition].origin.end;
  return Search(context, {dotted, context.tree().Name(class_definition)}, [&](Module& other) {
    const Tree& tree = other.tree();
    Values values(other, context.project());
    return std::ranges::any_of(other.names().Occurrences(attribute), [&](NodeId id) {
      if (!tree.Is(id, Kind::kAttribute)) return false;
      // A subclass that only assigns it gives this file's calls an object of the old kind.
      return std::ranges::any_of(values.Of(id).objects, [&](const Object& object) {
        if (object.ref.module == nullptr ||
            !IsThisFile(context, Project::StemOf(object.ref.module->path())))
          return false;
        const uint32_t at = object.ref.tree()[object.ref.node].origin.begin;
        return at >= first && at < last;
      });
    });
  });
}

std::optional<std::string> FileMentioning(RuleContext& context,
                                          std::span<const std::string_view> words) {
  return FindNeighbour(context, [&](const std::string& /*path*/, const std::string& text) {
    return std::ranges::any_of(words,
                               [&](std::string_view word) { return text.find(word) != text.npos; });
  });
}

}  // namespace irtool::upgrade
