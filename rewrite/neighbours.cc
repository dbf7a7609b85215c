#include "rewrite/neighbours.h"

#include <unistd.h>

#include <algorithm>

namespace irtool {
namespace {

bool Holds(const std::string& folder, std::string_view name) {
  return access(PathIn(folder, name).c_str(), F_OK) == 0;
}

bool IsPython(const FolderEntry& entry) { return entry.name.ends_with(".py"); }

}  // namespace

const std::vector<FolderEntry>& Neighbours::Entries(const std::string& folder) {
  if (given_ != nullptr) {
    if (const auto known = given_->find(folder); known != given_->end()) return known->second;
  }
  const auto [entry, is_new] = entries_.try_emplace(folder);
  if (is_new) {
    std::error_code ignored;
    entry->second = ListFolder(folder, ignored);
    bytes_ += entry->second.size() * sizeof(FolderEntry);
  }
  return entry->second;
}

const std::vector<std::string>& Neighbours::Around(const std::string& folder) {
  const auto [entry, is_new] = around_.try_emplace(folder);
  if (is_new) {
    entry->second = List(folder);
    for (const std::string& path : entry->second) bytes_ += sizeof(std::string) + path.size();
  }
  return entry->second;
}

std::vector<std::string> Neighbours::List(const std::string& folder) {
  constexpr size_t kMostEntries = 4000;
  constexpr int kMostLevels = 4;
  std::string top = folder;
  while (top.size() > 1 && Holds(FolderOf(top), "__init__.py")) top = FolderOf(top);
  if (!Holds(top, ".git") && std::ranges::any_of(Entries(FolderOf(top)), IsPython))
    top = FolderOf(top);

  // Nearest first, so that a huge folder costs only those that are far away.
  std::vector<std::pair<std::string, int>> pending{{folder, 0}};
  if (top != folder) pending.emplace_back(top, 0);
  std::vector<std::string> found;
  for (size_t i = 0, seen = 0; i < pending.size() && seen < kMostEntries; ++i) {
    const auto [current, level] = pending[i];
    const std::vector<FolderEntry>& entries = Entries(current);
    if (level > 0 && std::ranges::count(entries, "pyvenv.cfg", &FolderEntry::name) > 0) continue;
    seen += entries.size();
    for (const FolderEntry& entry : entries) {
      if (IsPython(entry) && entry.type != FolderEntry::Type::kOther)
        found.push_back(PathIn(current, entry.name));
      if (level < kMostLevels && entry.type == FolderEntry::Type::kFolder &&
          !entry.name.starts_with('.') && PathIn(current, entry.name) != folder)
        pending.emplace_back(PathIn(current, entry.name), level + 1);
    }
  }
  std::ranges::sort(found);
  return found;
}

const std::string& Neighbours::Text(const std::string& path) {
  if (const auto known = texts_.find(path); known != texts_.end()) return known->second;
  std::string& text = IsFull() ? unkept_ : texts_[path];
  try {
    text = ReadFile(path);
  } catch (const InputError&) {
    text.clear();
  }
  bytes_ += text.size();
  return text;
}

bool Neighbours::MayName(const std::string& path, std::string_view name) const {
  const auto file = std::ranges::lower_bound(parsed_, std::string_view(path), {}, &Parsed::path);
  return file == parsed_.end() || file->path != path || file->names[SymbolTable::BitInSketch(name)];
}

// A folder's files come sorted. Any other is left out, and will be read if it is asked about.
void Neighbours::NoteNames(std::string_view path, const SymbolTable& symbols) {
  if (parsed_.empty() || parsed_.back().path < path) parsed_.push_back({path, symbols.sketch()});
}

void Neighbours::LimitMemory() {
  if (!IsFull()) return;
  entries_.clear();
  around_.clear();
  texts_.clear();
  bytes_ = 0;
}

}  // namespace irtool
