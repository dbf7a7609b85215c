#include "rewrite/settings/settings.h"

#include <algorithm>
#include <filesystem>

#include "ir/notebook/notebook.h"
#include "ir/support/words.h"
#include "rewrite/files/globs.h"
#include "rewrite/settings/declarations.h"
#include "rewrite/settings/tool_table.h"

namespace irtool {

struct Settings::Folder {
  std::string path;
  Folder* parent = nullptr;
  bool is_repository = false;
  bool is_project = false;  // It can be installed by itself.
  std::vector<std::string> documents;
  Declarations declared;           // Its own, and in the end also those from above.
  std::optional<ToolTable> table;  // Set if it has a pyproject.toml.
  std::string fault;               // In that table.
  std::optional<Options> options;

  void Take(const FolderEntry& entry);
  void Take(const std::string& file, const Document& document);
  const ToolTable& CheckedTable() const;
  // Whether its files get other options than those of its parent.
  bool StandsApart() const {
    return parent == nullptr || is_repository || table || !declared.empty();
  }
  Folder& Nearest() { return StandsApart() ? *this : parent->Nearest(); }
};

void Settings::Folder::Take(const FolderEntry& entry) {
  const bool is_folder = entry.type == FolderEntry::Type::kFolder;
  is_repository |= is_folder && entry.name == ".git";
  if (is_folder && entry.name == "requirements") {
    std::error_code ignored;
    for (const FolderEntry& inner : ListFolder(PathIn(path, entry.name), ignored)) {
      if (KindOfFile("requirements/" + inner.name) == DeclaringFile::kRequirements)
        ReadRequirements(PathIn(path, "requirements/" + inner.name), declared);
    }
  }
  const DeclaringFile kind = KindOfFile(entry.name);
  if (is_folder || entry.type == FolderEntry::Type::kOther || kind == DeclaringFile::kNone) return;
  const std::string file = PathIn(path, entry.name);
  is_project |= Words{"pyproject.toml setup.py setup.cfg"}.Contains(entry.name);
  if (entry.name == "pyproject.toml") table.emplace();
  if (kind == DeclaringFile::kRequirements) ReadRequirements(file, declared);
  if (kind == DeclaringFile::kSetupScript) ReadSetupScript(file, declared);
  if (kind == DeclaringFile::kDocument) documents.push_back(file);
}

void Settings::Folder::Take(const std::string& file, const Document& document) {
  ReadDocument(file, document, declared);
  try {
    if (file.ends_with("/pyproject.toml")) table = ReadToolTable(document);
  } catch (const UsageError& error) {
    fault = ShortPath(file) + ", [tool.irtool]: " + error.what();
  }
}

const ToolTable& Settings::Folder::CheckedTable() const {
  if (!fault.empty() || !table) throw UsageError(fault);
  return *table;
}

Settings::Settings(Options given, std::string python, const Listings* listings)
    : given_(std::move(given)), python_(std::move(python)), listings_(listings) {}

Settings::~Settings() = default;

Settings::Folder& Settings::Visit(const std::string& path, std::vector<Folder*>& added) {
  if (const auto known = folders_.find(path); known != folders_.end()) return *known->second;
  Folder* parent = path.size() > 1 ? &Visit(FolderOf(path), added) : nullptr;
  Folder& folder = *(folders_[path] = std::make_unique<Folder>(Folder{path, parent}));
  added.push_back(&folder);
  std::error_code ignored;
  const bool is_listed = listings_ != nullptr && listings_->contains(path);
  const auto listed = is_listed ? std::vector<FolderEntry>() : ListFolder(path, ignored);
  for (const FolderEntry& entry : is_listed ? listings_->at(path) : listed) folder.Take(entry);
  return folder;
}

void Settings::Read(const std::vector<std::string>& paths) {
  std::vector<Folder*> added;  // Each after its parent.
  for (const std::string& path : paths) Visit(FolderOf(path), added);
  std::map<std::string, Document> documents;
  for (const Folder* folder : added) {
    for (const std::string& file : folder->documents) {
      std::string text = ReadPlainText(file);
      if (MayDeclare(text) || text.find("irtool") != text.npos)
        documents[file].text = std::move(text);
    }
  }
  ParseDocuments(documents, python_);
  for (const auto& [file, document] : documents) folders_.at(FolderOf(file))->Take(file, document);

  // A part of a project must run wherever the whole does. A project inside one speaks for itself.
  for (Folder* folder : added) {
    if (folder->parent == nullptr || folder->is_repository || !folder->StandsApart()) continue;
    for (const auto& [package, declaration] : folder->parent->Nearest().declared) {
      if (!folder->is_project || !folder->declared.contains(package))
        folder->declared.Add(package, declaration);
    }
  }
}

Settings::Folder& Settings::FolderOfFile(const std::string& path) {
  const std::string folder = FolderOf(path);
  if (!folders_.contains(folder)) Read({path});
  return *folders_.at(folder);
}

const Options& Settings::For(const std::string& path) {
  const Options& around = OptionsOf(FolderOfFile(path).Nearest());
  if (!IsNotebook(path)) return around;
  Declarations declared = around.declared();
  ReadInstalls(path, declared);
  const auto [own, is_new] = notebooks_.try_emplace(path, around);
  if (is_new) own->second.SetDeclarations(std::move(declared));
  return own->second;
}

const Options& Settings::OptionsOf(Folder& folder) {
  if (folder.options) return *folder.options;
  Options options = given_;
  const Folder* owner = &folder;
  while (owner != nullptr && !owner->table) owner = owner->parent;
  if (owner != nullptr) options.CompleteFrom(owner->CheckedTable().options);
  options.SetDeclarations(folder.declared);
  return folder.options.emplace(std::move(options));
}

// The outermost first, so that a project can leave out another whose table is broken.
bool Settings::Excludes(const std::string& path) {
  std::vector<const Folder*> owners;
  for (const Folder* folder = &FolderOfFile(path); folder != nullptr; folder = folder->parent) {
    if (folder->table) owners.insert(owners.begin(), folder);
  }
  return std::ranges::any_of(owners, [&](const Folder* owner) {
    const std::string relative = path.substr(PathIn(owner->path, "").size());
    return Globs(owner->CheckedTable().excludes).Match(relative);
  });
}

Options OptionsFor(const std::string& path, const Options& given, const std::string& python) {
  std::error_code ignored;
  return Settings(given, python)
      .For(std::filesystem::weakly_canonical(AbsolutePath(path), ignored));
}

}  // namespace irtool
