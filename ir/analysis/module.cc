#include "ir/analysis/module.h"

#include <algorithm>
#include <filesystem>

#include "ir/analysis/library.h"
#include "ir/analysis/syntax.h"
#include "ir/python/parser.h"

namespace irtool {
namespace {

namespace fs = std::filesystem;

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool IsModule(const std::string& stem) {
  std::error_code ignored;
  return IsFile(stem + ".py") || fs::is_directory(stem, ignored);
}

// Where an absolute import in a file of `folder` may start, most likely first.
std::vector<fs::path> Roots(const fs::path& folder, std::string_view package) {
  fs::path top = folder;
  while (top.has_relative_path() && IsFile(top / "__init__.py")) top = top.parent_path();
  std::vector<fs::path> roots{top, folder};
  // `src/net.py` may import `src.utils` though `src` has no `__init__.py`.
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (above.filename() == package) roots.push_back(above.parent_path());
  }
  return roots;
}

std::optional<std::string> Search(const std::string& importer, std::string_view name) {
  std::error_code ignored;
  fs::path folder = fs::absolute(importer, ignored).lexically_normal().parent_path();
  const size_t dots = std::min(name.find_first_not_of('.'), name.size());
  for (size_t level = 1; level < dots; ++level) folder = folder.parent_path();
  std::string relative(name.substr(dots));
  std::ranges::replace(relative, '.', '/');

  for (const fs::path& root :
       dots > 0 ? std::vector{folder} : Roots(folder, library::Package(name))) {
    std::string stem = (relative.empty() ? root : root / relative).string();
    if (IsModule(stem)) return stem;
  }
  return std::nullopt;
}

}  // namespace

std::vector<NodeId> Module::ReadsOf(NodeId binding) {
  const Variable* variable = names_.VariableOf(binding);
  if (variable == nullptr) return {};
  const Flow& flow = FlowOf(names_.FrameOfScope(variable->scope));
  if (!flow.TracksBinding(binding)) return variable->reads;
  std::vector<NodeId> reads = flow.ReadsAfter(flow.After(binding), variable);
  std::ranges::copy_if(variable->reads, std::back_inserter(reads),
                       [&](NodeId read) { return !flow.Tracks(read); });
  return reads;
}

const std::vector<NodeId>& Module::CallsNamed(std::string_view name) {
  const auto [entry, is_new] = calls_.try_emplace(tree().symbols().Find(name));
  for (const NodeId id : is_new ? names_.Occurrences(name) : std::span<const NodeId>()) {
    if (const NodeId call = Postfix(tree(), id, Kind::kCall); call != kNoNode)
      entry->second.push_back(call);
  }
  return entry->second;
}

bool Module::Imports(std::string_view package) const {
  return std::ranges::any_of(names_.imports(), [&](NodeId statement) {
    if (tree().Is(statement, Kind::kImportFrom))
      return library::Package(tree().Name(statement)) == package;
    const std::vector<NodeId> aliases = tree().Children(statement).ToVector();
    return std::ranges::any_of(
        aliases, [&](NodeId id) { return library::Package(tree().Name(id)) == package; });
  });
}

std::optional<std::string> Project::Locate(const Module& importer, std::string_view name) {
  if (importer.path().empty()) return std::nullopt;
  const auto [entry, is_new] = located_.try_emplace({importer.path(), std::string(name)});
  if (is_new) entry->second = Search(importer.path(), name);
  return entry->second;
}

bool Project::Exists(const std::string& stem) {
  const auto [entry, is_new] = existing_.try_emplace(stem);
  if (is_new) entry->second = IsModule(stem);
  return entry->second;
}

std::string Project::StemOf(const std::string& path) {
  const fs::path file(path);
  return file.stem() == "__init__" ? file.parent_path() : file.parent_path() / file.stem();
}

Module& Project::Add(const std::string& path, std::unique_ptr<Tree> tree) {
  File& added = files_[path.empty() ? std::to_string(files_.size()) : StemOf(path)];
  added.tree = std::move(tree);
  added.module = std::make_unique<Module>(*added.tree, path);
  return *added.module;
}

Module* Project::Load(const std::string& stem) {
  const auto [entry, is_new] = files_.try_emplace(stem);
  File& file = entry->second;
  if (!is_new) return file.module.get();

  const std::string path = IsFile(stem + "/__init__.py") ? stem + "/__init__.py" : stem + ".py";
  if (!IsFile(path)) return nullptr;
  try {
    file.tree = python::Parse(read(path));
  } catch (const InputError&) {
    return nullptr;  // Its names are then unknown. The fault is reported if the file is an input.
  }
  file.module = std::make_unique<Module>(*file.tree, path);
  return file.module.get();
}

}  // namespace irtool
