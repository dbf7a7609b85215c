#include "rewrite/passes/upgrade/other_files.h"

#include <algorithm>
#include <filesystem>

#include "ir/support/byte_masks.h"

namespace irtool::upgrade {
namespace {

namespace fs = std::filesystem;

bool IsThisFile(RuleContext& context, const std::string& stem) {
  return stem == Project::StemOf(AbsolutePath(context.module().path()));
}

// The first neighbour whose path passes the test.
std::optional<std::string> FindNeighbour(RuleContext& context,
                                         const std::function<bool(const std::string&)>& test) {
  if (context.module().path().empty()) return std::nullopt;
  const std::string file = AbsolutePath(context.module().path());
  for (const std::string& path : context.neighbours().Around(FolderOf(file))) {
    std::error_code ignored;
    if (path != file && test(path)) return fs::proximate(path, ignored);
  }
  return std::nullopt;
}

// The first neighbour that has the name and all the words, and for which `uses` holds.
std::optional<std::string> Search(RuleContext& context, std::string_view name,
                                  std::initializer_list<std::string_view> words,
                                  const std::function<bool(Module&)>& uses) {
  return FindNeighbour(context, [&](const std::string& path) {
    if (!context.neighbours().MayName(path, name)) return false;
    const std::string& text = context.neighbours().Text(path);
    if (!std::ranges::all_of(words,
                             [&](std::string_view word) { return HasSubstring(text, word); }))
      return false;
    Module* other = context.project().Load(Project::StemOf(path));
    return other != nullptr && uses(*other);
  });
}

}  // namespace

std::optional<std::string> ImporterOf(RuleContext& context, std::string_view name) {
  const std::string stem = fs::path(context.module().path()).stem();
  if (stem == "__init__") return "another file";
  return Search(context, name, {stem, name}, [&](Module& other) {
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
  const std::string_view owner = context.tree().Name(class_definition);
  return Search(context, attribute, {dotted, owner}, [&](Module& other) {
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
  return FindNeighbour(context, [&](const std::string& path) {
    const std::string& text = context.neighbours().Text(path);
    return std::ranges::any_of(words,
                               [&](std::string_view word) { return HasSubstring(text, word); });
  });
}

}  // namespace irtool::upgrade
