#include "ir/project/index.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "ir/operators/library.h"
#include "ir/project/imports.h"
#include "ir/support/parallel.h"
#include "ir/support/text.h"

namespace irtool {
namespace {

bool IsUnder(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

// How many folders two paths share.
size_t Closeness(std::string_view folder, std::string_view other) {
  const auto end = std::ranges::mismatch(folder, other).in1;
  return static_cast<size_t>(std::count(folder.begin(), end, '/')) +
         (IsUnder(other, folder) ? 1 : 0);
}

}  // namespace

Index::Index(const std::vector<std::string>& folders, std::vector<File> known, unsigned jobs,
             const Listings* listings)
    : files_(std::move(known)) {
  std::set<std::string> tops;
  for (const std::string& folder : std::set(folders.begin(), folders.end()))
    tops.insert(ProjectTopOf(folder) + "/");
  std::string_view walked = "-";
  for (const std::string& top : tops) {
    if (top.starts_with(walked)) continue;
    walked = top;
    extent_.Walk(top.substr(0, top.size() - 1), listings);
  }

  std::ranges::sort(files_, {}, &File::path);
  std::vector<File> others;
  for (std::string& path : is_complete() ? extent_.files : (extent_.files = {})) {
    if (Find(path) == nullptr) others.push_back({std::move(path)});
  }
  extent_.files = {};
  InParallel(others.size(), jobs, [&](size_t first, size_t end, bool, std::monostate) {
    for (size_t i = first; i < end; ++i) others[i].summary = Summary::At(others[i].path);
  });
  if (!others.empty()) {
    std::ranges::move(others, std::back_inserter(files_));
    std::ranges::sort(files_, {}, &File::path);
    files_.erase(std::ranges::unique(files_, {}, &File::path).begin(), files_.end());
  }

  stems_.reserve(2 * files_.size());
  for (const File& file : files_) {
    AddStems(file);
    if (file.summary.prepends_path) steered_folders_.insert(FolderOf(file.path));
  }
  for (const auto& [link, target] : extent_.links)
    stems_by_name_[std::string_view(link).substr(link.rfind('/') + 1)].push_back(&link);
  Connect();
}

bool Index::Replace(const std::string& path, Summary summary) {
  const auto file = std::ranges::lower_bound(files_, path, {}, &File::path);
  const auto links = [](const Summary& each) {
    return std::tie(each.imports, each.edits_path, each.prepends_path);
  };
  if (Find(path) == nullptr || links(file->summary) != links(summary)) return false;
  file->summary = std::move(summary);
  has_methods_ = std::make_unique<std::once_flag>();
  methods_.clear();
  return true;
}

void Index::AddStems(const File& file) {
  if (!file.path.ends_with(".py")) return;
  const File* module = &file;
  for (std::string stem = StemOf(file.path); stem.size() > 1; stem = FolderOf(stem)) {
    const auto [entry, is_new] = stems_.try_emplace(stem, module);
    if (module != nullptr && (entry->second == nullptr || file.path.ends_with("/__init__.py")))
      entry->second = module;
    if (!is_new) return;
    stems_by_name_[std::string_view(entry->first).substr(stem.rfind('/') + 1)].push_back(
        &entry->first);
    module = nullptr;
  }
}

const Index::File* Index::Find(const std::string& path) const {
  const auto found = std::ranges::lower_bound(files_, path, {}, &File::path);
  return found != files_.end() && found->path == path ? &*found : nullptr;
}

const Index::File* Index::FindStem(const std::string& stem) const {
  const auto found = stems_.find(stem);
  return found != stems_.end() ? found->second : nullptr;
}

std::span<const Index::File> Index::Under(const std::string& folder) const {
  constexpr char kAfterSlash = '/' + 1;
  return {std::ranges::lower_bound(files_, folder + '/', {}, &File::path),
          std::ranges::lower_bound(files_, folder + kAfterSlash, {}, &File::path)};
}

const Index::File* Index::WithMethod(const File& near, std::string_view name) const {
  std::call_once(*has_methods_, [&] {
    for (const File& file : files_) {
      for (const uint32_t key : file.summary.keys) {
        if (MentionOf(key) == Mention::kMethod) methods_.emplace_back(key, &file);
      }
    }
    std::ranges::sort(methods_);
  });
  const auto all = std::ranges::equal_range(methods_, KeyOf(Mention::kMethod, name), {},
                                            &std::pair<uint32_t, const File*>::first);
  if (all.empty()) return nullptr;
  const std::span<const File> around = Under(ScopeOf(FolderOf(near.path)));
  const auto found = std::ranges::find_if(all, [&](const auto& each) {
    return each.second->program == near.program ||
           (each.second >= around.data() && each.second < around.data() + around.size());
  });
  return found != all.end() ? found->second : nullptr;
}

std::string Index::ImportRoot(std::string folder) const {
  for (auto found = stems_.find(folder);
       found != stems_.end() && found->second != nullptr && IsUnder(found->second->path, folder);
       found = stems_.find(folder))
    folder = FolderOf(folder);
  return folder;
}

// The import root, or the folder above a `src`; or the topmost package itself, if that is a project
// of its own.
std::string Index::ScopeOf(const std::string& folder) const {
  const std::string root = ImportRoot(folder);
  std::string package = folder.substr(0, folder.find('/', root.size() + 1));
  if (extent_.tops.contains(package)) return package;
  return root.ends_with("/src") ? FolderOf(root) : root;
}

std::string Index::Real(std::string stem) const {
  for (size_t end = 0; !extent_.links.empty() && end < stem.size();) {
    end = std::min(stem.find('/', end + 1), stem.size());
    const auto link = extent_.links.find(stem.substr(0, end));
    if (link == extent_.links.end()) continue;
    stem.replace(0, end, link->second);
    end = link->second.size();
  }
  return stem;
}

// Whether each is in a project of its own, as in a collection of models.
bool Index::AreApart(const std::string& folder, const std::string& other) const {
  const auto is_fenced = [&](std::string inner, const std::string& outer) {
    while (inner.size() > 1 && !IsUnder(outer, inner) && !extent_.tops.contains(inner))
      inner = FolderOf(inner);
    return inner.size() > 1 && !IsUnder(outer, inner);
  };
  return is_fenced(folder, other) && is_fenced(other, folder);
}

Index::Guess Index::GuessModule(const File& importer, std::string_view name) const {
  Guess guess;
  const std::string folder = FolderOf(importer.path);
  const auto named = stems_by_name_.find(library::LastPart(name));
  if (named == stems_by_name_.end() || name.starts_with('.') ||
      library::IsStandardModule(library::Package(name)))
    return guess;
  // Python looks no further than the first package of that name.
  const auto exists = [&](const std::string& stem) { return stems_.contains(stem); };
  if (!importer.summary.edits_path &&
      std::ranges::any_of(StemsFor(folder, ImportRoot(folder), library::Package(name)), exists))
    return guess;
  const std::string ending = "/" + Replaced(std::string(name), ".", "/");
  size_t best = 0;
  for (const std::string* stem : named->second) {
    const size_t closeness = stem->ends_with(ending) ? Closeness(folder, *stem) : 0;
    if (closeness > best) guess.stems.clear();
    best = std::max(best, closeness);
    if (closeness == best && best > 0) guess.stems.push_back(*stem);
  }
  std::ranges::sort(guess.stems);
  const auto root_of = [&](const std::string& stem) {
    return stem.substr(0, stem.size() - ending.size());
  };
  // The usual roots are the folders above the importer, and their `src`.
  const auto is_usual = [&](const std::string& stem) {
    const std::string root = root_of(stem);
    return IsUnder(folder, root.ends_with("/src") ? FolderOf(root) : root);
  };
  const bool is_steered = importer.summary.edits_path && guess.stems.size() == 1;
  std::erase_if(guess.stems, [&](const std::string& stem) {
    return !is_steered && !is_usual(stem) && AreApart(folder, root_of(stem));
  });
  guess.is_certain = guess.stems.size() == 1 && is_usual(guess.stems[0]) &&
                     ImportRoot(root_of(guess.stems[0])) == root_of(guess.stems[0]);
  return guess;
}

std::vector<std::string> Index::RivalsOf(const File& importer, std::string_view name,
                                         const std::string& stem) const {
  std::vector<std::string> rivals;
  const std::string folder = FolderOf(importer.path);
  const auto named = stems_by_name_.find(library::LastPart(name));
  if (name.starts_with('.') || named == stems_by_name_.end() || !steered_folders_.contains(folder))
    return rivals;
  const std::string ending = "/" + Replaced(std::string(name), ".", "/");
  for (const std::string* other : named->second) {
    if (*other == stem || !other->ends_with(ending)) continue;
    const std::string root = other->substr(0, other->size() - ending.size());
    if (ImportRoot(root) == root && !AreApart(folder, root)) rivals.push_back(*other);
  }
  std::ranges::sort(rivals);
  return rivals;
}

std::vector<Index::Import> Index::ImportsOf(const File& file) const {
  std::vector<Import> imports;
  bool is_whole = false;
  const std::string folder = FolderOf(file.path);
  const std::string root = ImportRoot(folder);
  const auto add = [&](const std::string& stem, bool is_installed = false) {
    const auto found = extent_.links.empty() ? stems_.find(stem) : stems_.find(Real(stem));
    if (found != stems_.end() && found->second != nullptr)
      imports.push_back({found->second, is_whole, is_installed});
    return found != stems_.end();
  };
  std::string_view done;
  for (const std::string_view dotted : file.summary.imports) {
    if (dotted == kAnyName) {
      for (const File& each : Under(ScopeOf(folder))) imports.push_back({&each});
    }
    // With the packages on the way to it.
    const size_t dots = std::min(dotted.find_first_not_of('.'), dotted.size());
    for (size_t end = dots > 0 ? dots : dotted.find('.');; end = dotted.find('.', end + 1)) {
      const std::string_view name = dotted.substr(0, end);
      is_whole = end >= dotted.size();
      const bool is_done = end != dotted.npos && done.starts_with(dotted.substr(0, end + 1));
      if (!is_done && (end == dots || stems_by_name_.contains(library::LastPart(name)))) {
        const std::vector<std::string> stems = StemsFor(folder, root, name);
        const auto own = std::ranges::find_if(stems, add);
        const Guess guess =
            own != stems.end() ? Guess{RivalsOf(file, name, *own), true} : GuessModule(file, name);
        for (const std::string& stem : guess.stems)
          add(stem, !guess.is_certain && !file.summary.edits_path);
      }
      if (end >= dotted.size()) break;
    }
    done = dotted;
  }
  return imports;
}

void Index::Connect() {
  std::vector<size_t> leaders(files_.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](size_t i) {
    while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };
  const auto join = [&](size_t i, const File& other) {
    const size_t a = leader_of(i);
    const size_t b = leader_of(static_cast<size_t>(&other - files_.data()));
    leaders[std::max(a, b)] = std::min(a, b);
  };
  std::vector<std::pair<size_t, const File*>> installed;
  for (size_t i = 0; i < files_.size(); ++i) {
    for (const auto& [file, is_whole, is_installed] : ImportsOf(files_[i])) {
      files_[static_cast<size_t>(file - files_.data())].is_imported_whole |= is_whole;
      is_installed ? void(installed.emplace_back(i, file)) : join(i, *file);
    }
  }
  // A computed name may be found wherever one of the program's own files is.
  std::set<size_t> computing;
  for (size_t i = 0; i < files_.size(); ++i) {
    if (std::ranges::count(files_[i].summary.imports, kAnyName) > 0) computing.insert(leader_of(i));
  }
  std::set<std::pair<size_t, std::string>> scopes;
  for (size_t i = 0; i < files_.size(); ++i) {
    if (computing.contains(leader_of(i)))
      scopes.emplace(leader_of(i), ScopeOf(FolderOf(files_[i].path)));
  }
  for (const auto& [leader, scope] : scopes) {
    for (const File& file : Under(scope)) join(leader, file);
  }
  for (const auto& [importer, file] : installed) join(importer, *file);
  for (size_t i = 0; i < files_.size(); ++i) {
    if (leader_of(i) == i) programs_.emplace_back();
    files_[i].program = leader_of(i) == i ? programs_.size() - 1 : files_[leader_of(i)].program;
    programs_[files_[i].program].push_back(&files_[i]);
  }
}

}  // namespace irtool
