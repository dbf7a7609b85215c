#include "ir/project/project.h"

#include <sys/stat.h>

#include <algorithm>

#include "ir/python/parser.h"

namespace irtool {
namespace {

constexpr const char* kUnreadProject = "a file of a project too large to read";

// Zero if there is no such file.
mode_t ModeOf(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 ? status.st_mode : 0;
}

}  // namespace

bool Project::IsFile(const std::string& path) {
  const auto [entry, is_new] = is_file_.try_emplace(path);
  if (is_new) entry->second = S_ISREG(ModeOf(path));
  return entry->second;
}

bool Project::Exists(const std::string& stem) {
  const auto [entry, is_new] = is_module_.try_emplace(stem);
  if (is_new) entry->second = IsFile(stem + ".py") || S_ISDIR(ModeOf(stem));
  return entry->second;
}

std::optional<std::string> Project::Locate(const Module& importer, std::string_view name) {
  const std::string& path = importer.path();
  if (path.empty()) return std::nullopt;
  const auto [entry, is_new] =
      located_.try_emplace({path.substr(0, path.rfind('/') + 1), std::string(name)});
  if (!is_new) return entry->second;
  const std::string folder = FolderOf(path.starts_with('/') ? path : AbsolutePath(path));
  std::string root = folder;
  while (root.size() > 1 && IsFile(PathIn(root, "__init__.py"))) root = FolderOf(root);
  for (std::string& stem : StemsFor(folder, root, name)) {
    if (Exists(stem)) return entry->second = std::move(stem);
  }
  return std::nullopt;
}

const Index::Guess& Project::ModulesNamed(const Module& importer, std::string_view name) {
  const Index::File* file = IndexEntry(importer);
  const std::string folder = file != nullptr ? FolderOf(file->path) : "";
  const auto [entry, is_new] = guessed_.try_emplace(
      {file != nullptr && file->summary.edits_path ? file->path : folder, std::string(name)});
  if (!is_new || file == nullptr) return entry->second;
  const std::optional<std::string> stem = Locate(importer, name);
  entry->second = stem ? Index::Guess{{*stem}, true} : index_->GuessModule(*file, name);
  if (stem)
    std::ranges::move(index_->RivalsOf(*file, name, *stem),
                      std::back_inserter(entry->second.stems));
  for (std::string& each : entry->second.stems) each = index_->Real(std::move(each));
  return entry->second;
}

Module& Project::Add(const std::string& path, std::unique_ptr<Tree> tree) {
  File& added = files_[path.empty() ? std::to_string(files_.size()) : StemOf(path)];
  added = {std::move(tree), nullptr, true};
  added.module = std::make_unique<Module>(*added.tree, path);
  return *added.module;
}

Module& Project::BorrowAlone(const std::string& path, const Tree& tree, const Summary& summary) {
  is_of_one_file_ = true;
  Module& module = Borrow(path, tree);
  summaries_[&module] = summary;
  return module;
}

Module& Project::Borrow(const std::string& path, const Tree& tree) {
  File& file = files_[StemOf(path)];
  // What was found may be the module that goes.
  if (file.module != nullptr) {
    searches_.clear();
    methods_.clear();
  }
  entries_.erase(file.module.get());
  summaries_.erase(file.module.get());
  file = {nullptr, std::make_unique<Module>(tree, path), true};
  return *file.module;
}

void Project::Forget(const std::string& path) {
  files_.erase(StemOf(path));
  entries_.clear();
  mentions_.clear();
  searches_.clear();
  is_mentioned_.clear();
  star_claims_.clear();
  methods_.clear();
  summaries_.clear();
  wide_searches_ = 0;
}

Module* Project::Load(const std::string& stem) {
  File& file = files_[index_ != nullptr ? index_->Real(stem) : stem];
  if (file.is_tried) return file.module.get();
  if (is_of_one_file_) throw NeedsOtherFiles();
  file.is_tried = true;
  std::string path = index_ != nullptr ? index_->Real(stem) : stem;
  if (!IsNotebook(path)) path += IsFile(path + "/__init__.py") ? "/__init__.py" : ".py";
  if (!IsFile(path)) return nullptr;
  try {
    file.tree = python::Parse(read(path));
  } catch (const InputError&) {
    return nullptr;  // Its names are then unknown. The fault is reported if the file is an input.
  }
  file.tree->ShrinkToFit();
  bytes_read_ += file.tree->source().text().size();
  file.module = std::make_unique<Module>(*file.tree, path);
  return file.module.get();
}

Module& Project::Open(const std::string& path) {
  const auto known = files_.find(StemOf(path));
  if (known != files_.end() && known->second.module != nullptr) return *known->second.module;
  return Add(path, python::Parse(read(path)));
}

const Summary* Project::SummaryOf(const std::string& stem) {
  if (const Index::File* file = index_ != nullptr ? index_->FindStem(stem) : nullptr)
    return file->summary.is_opaque ? nullptr : &file->summary;
  const Module* module = Load(stem);
  return module != nullptr ? &OwnSummary(*module) : nullptr;
}

const Index::File* Project::IndexEntry(const Module& module) {
  if (module.path().empty()) return nullptr;
  if (is_of_one_file_) throw NeedsOtherFiles();
  if (index_ == nullptr) {
    own_index_ = std::make_unique<Index>(
        std::vector{FolderOf(module.path())},
        std::vector<Index::File>{{module.path(), Summary::Of(module.tree())}});
    index_ = own_index_.get();
  }
  const auto [entry, is_new] = entries_.try_emplace(&module);
  if (is_new) entry->second = index_->Find(module.path());
  return entry->second;
}

const void* Project::ProgramOf(const Module& module) {
  const Index::File* file = IndexEntry(module);
  return file != nullptr ? static_cast<const void*>(index_->FilesOf(file->program)[0]) : &module;
}

const Summary& Project::OwnSummary(const Module& module) {
  const auto [entry, is_new] = summaries_.try_emplace(&module);
  if (is_new) entry->second = Summary::Of(module.tree());
  return entry->second;
}

const Project::Mentions& Project::MentionsIn(size_t program) {
  const auto [entry, is_new] = mentions_.try_emplace(program);
  if (!is_new) return entry->second;
  for (const Index::File* file : index_->FilesOf(program)) {
    for (const uint32_t key : file->summary.keys) entry->second.emplace_back(key, file);
  }
  std::ranges::sort(entry->second);
  return entry->second;
}

std::vector<const Index::File*> Project::FilesWith(size_t program, uint32_t key) {
  // A few files are quicker to ask than to sort, and so are many for a few searches.
  constexpr size_t kFew = 64;
  std::vector<const Index::File*> files;
  if (index_->FilesOf(program).size() <= kFew || ++wide_searches_ <= kFew) {
    std::ranges::copy_if(index_->FilesOf(program), std::back_inserter(files),
                         [&](const Index::File* file) { return file->summary.Has(key); });
    return files;
  }
  for (const auto& [same, file] :
       std::ranges::equal_range(MentionsIn(program), key, {}, &Mentions::value_type::first)) {
    if (files.empty() || files.back() != file) files.push_back(file);
  }
  return files;
}

bool Project::IsMentioned(Module& from, Mention mention, std::string_view name) {
  const uint32_t key = KeyOf(mention, name);
  if (from.path().empty()) return OwnSummary(from).Has(key);
  const auto [entry, is_new] = is_mentioned_.try_emplace({ProgramOf(from), key});
  if (!is_new) return entry->second;
  const Index::File* own = IndexEntry(from);
  return entry->second =
             own == nullptr || !index_->is_complete() || !FilesWith(own->program, key).empty();
}

bool Project::MayBeHeld(Module& module) {
  if (is_of_one_file_ || module.path().empty()) return true;
  const Index::File* file = IndexEntry(module);
  // It may also be an attribute of its package, or of a link. Nothing is known of a mere folder.
  for (; file != nullptr && !file->is_imported_whole && !index_->has_links();
       file = index_->FindStem(FolderOf(StemOf(file->path)))) {
    const std::string stem = StemOf(file->path);
    const std::string_view name = std::string_view(stem).substr(stem.rfind('/') + 1);
    if (!IsMentioned(module, Mention::kImport, name) && !IsMentioned(module, Mention::kRead, name))
      return false;
  }
  return true;
}

const Project::Search& Project::Find(Module& from, Mention mention, std::string_view name) {
  const uint32_t key = KeyOf(mention, name);
  const auto [entry, is_new] = searches_.try_emplace({ProgramOf(from), key});
  Search& search = entry->second;
  if (!is_new) return search;
  const Index::File* own = IndexEntry(from);
  if (own == nullptr || !index_->is_complete()) {
    if (OwnSummary(from).Has(key)) search.modules = {&from};
    if (!from.path().empty())
      search.unread = own == nullptr ? "a file outside the project" : kUnreadProject;
    return search;
  }

  const std::vector<const Index::File*> files = FilesWith(own->program, key);
  size_t bytes = 0;
  for (const Index::File* file : files) bytes += file->summary.bytes;
  const size_t most_files = name.starts_with('*')
                                ? kMostReflectingFiles
                                : (mention == Mention::kImport ? files.size() : kMostNamingFiles);
  if (files.size() > most_files || bytes > kMostSearchedBytes) {
    search.unread = "one of too many files to read";
    return search;
  }
  for (const Index::File* file : files) {
    Module* module = file->summary.is_opaque ? nullptr : Load(StemOf(file->path));
    if (module != nullptr && module->path() == file->path) {
      search.modules.push_back(module);
    } else if (search.unread.empty()) {
      search.unread = ShortPath(file->path);
    }
  }
  return search;
}

const Project::Search& Project::FindDoubts(Module& from, Mention mention, std::string_view name) {
  if (!is_of_one_file_ || from.path().empty()) return Find(from, mention, name);
  looked_around_ = true;
  const bool has_it = OwnSummary(from).Has(KeyOf(mention, name));
  return searches_[{&from, has_it}] = has_it ? Search{{&from}} : Search();
}

bool Project::IsInDoubt(Module& from, Mention mention, std::string_view name) {
  return is_of_one_file_ ? FindDoubts(from, mention, name).has_any()
                         : IsMentioned(from, mention, name);
}

bool Project::IsTakenByStar(Module& module, std::string_view name, std::string_view dotted) {
  if (is_of_one_file_ || module.path().empty()) return false;
  const Index::File* own = IndexEntry(module);
  if (own == nullptr || !index_->is_complete()) return OwnSummary(module).has_star;
  const uint32_t key = KeyOf(Mention::kImport, name);
  const uint32_t alike = KeyOf(Mention::kImport, BindingOf(name, dotted));
  const auto [entry, is_new] = star_claims_.try_emplace({own->program, alike});
  auto& [is_offered, is_used] = entry->second;
  for (const Index::File* file :
       is_new ? index_->FilesOf(own->program) : std::span<const Index::File* const>()) {
    is_offered |= std::ranges::count(file->summary.globals, key) > 0;
    is_used |= file->summary.has_star && file->summary.Has(key) && !file->summary.Has(alike);
  }
  // A builtin needs no import, which other files could then get.
  return (own->summary.has_star && is_offered) || (is_used && !dotted.starts_with("builtins."));
}

std::optional<std::string> Project::FileWithMethod(Module& from, std::string_view name) {
  const Index::File* own = IndexEntry(from);
  if (own == nullptr) {
    return OwnSummary(from).Has(KeyOf(Mention::kMethod, name)) ? std::optional("this file")
                                                               : std::nullopt;
  }
  if (!index_->is_complete()) return kUnreadProject;
  const auto [entry, is_new] = methods_.try_emplace({&from, KeyOf(Mention::kMethod, name)});
  if (!is_new) return entry->second;
  const Index::File* file = index_->WithMethod(*own, name);
  if (file != nullptr) entry->second = file == own ? "this file" : ShortPath(file->path);
  return entry->second;
}

}  // namespace irtool
