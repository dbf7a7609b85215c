// The Python files around a file, any of which may import it.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/support/file.h"
#include "ir/tree/symbol.h"

namespace irtool {

// Remembers what it has listed and read, since the files of a project ask for the same.
class Neighbours {
 public:
  // Those under the topmost package around an absolute `folder`, or under that folder, and under
  // the one above if it has scripts. Sorted.
  const std::vector<std::string>& Around(const std::string& folder);
  // Empty if the file cannot be read. It lasts until the next call.
  const std::string& Text(const std::string& path);
  // False if the file is known to have no such name, which saves reading it again.
  bool MayName(const std::string& path, std::string_view name) const;

  // What the caller has listed or parsed anyway. The listings and the path must outlive this.
  void Use(const Listings& listings) { given_ = &listings; }
  void NoteNames(std::string_view path, const SymbolTable& symbols);

  void LimitMemory();

 private:
  static constexpr size_t kMostBytes = size_t{2} << 20;

  struct Parsed {
    std::string_view path;
    SymbolTable::Sketch names;
  };

  bool IsFull() const { return bytes_ > kMostBytes; }
  const std::vector<FolderEntry>& Entries(const std::string& folder);
  std::vector<std::string> List(const std::string& folder);

  const Listings* given_ = nullptr;
  std::deque<Parsed> parsed_;  // Sorted by path.
  Listings entries_;
  std::unordered_map<std::string, std::vector<std::string>> around_;
  std::unordered_map<std::string, std::string> texts_;
  std::string unkept_;
  size_t bytes_ = 0;
};

}  // namespace irtool
