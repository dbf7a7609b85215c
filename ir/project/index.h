// The summaries of all the files of a project, and which of them imports connect.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/project/extent.h"
#include "ir/project/summary.h"

namespace irtool {

// Threads share it, as long as none calls Replace.
class Index {
 public:
  struct File {
    std::string path;  // Absolute, without links.
    Summary summary;
    // The files that a chain of imports, in either direction, leads to. No value leaves them.
    size_t program = 0;
    bool is_imported_whole = false;  // As a module, and not only by `from it import name`.
  };

  // What an import may mean that the importer's own folders do not have.
  struct Guess {
    std::vector<std::string> stems;
    bool is_certain = false;
  };

  // Of the projects around `folders`. The files in `known` are not read again.
  Index(const std::vector<std::string>& folders, std::vector<File> known, unsigned jobs = 1,
        const Listings* listings = nullptr);

  // For a file that was edited. False if its imports differ, which takes a new index.
  bool Replace(const std::string& path, Summary summary);

  std::span<const File> files() const { return files_; }  // Sorted by path.
  const File* Find(const std::string& path) const;
  const File* FindStem(const std::string& stem) const;
  bool has_links() const { return !extent_.links.empty(); }
  std::span<const File> Under(const std::string& folder) const;
  // A file of the same program, or beside or below the same package, whose classes may have the
  // method; or null.
  const File* WithMethod(const File& near, std::string_view name) const;
  std::span<const File* const> FilesOf(size_t program) const { return programs_[program]; }
  // False if the project is too large to read whole, so that any name may be mentioned.
  bool is_complete() const { return extent_.is_complete; }

  // `sys.path` may lead anywhere, so the nearest modules of that name count.
  Guess GuessModule(const File& importer, std::string_view name) const;
  // Where a file of the importer's folder puts something first in `sys.path`: the other modules
  // that may then be found before `stem`, which its own folders have.
  std::vector<std::string> RivalsOf(const File& importer, std::string_view name,
                                    const std::string& stem) const;
  // The stem without links.
  std::string Real(std::string stem) const;
  // A file that running another's imports may run first.
  struct Import {
    const File* file;
    bool is_whole = false;
    bool is_installed = false;  // It is in an unusual place, so perhaps installed from there.
  };
  std::vector<Import> ImportsOf(const File& file) const;

 private:
  void AddStems(const File& file);
  std::string ImportRoot(std::string folder) const;
  std::string ScopeOf(const std::string& folder) const;
  bool AreApart(const std::string& folder, const std::string& other) const;
  void Connect();

  Extent extent_;
  std::vector<File> files_;
  std::unordered_map<std::string, const File*> stems_;  // Null for a folder with no `__init__.py`.
  std::unordered_map<std::string_view, std::vector<const std::string*>> stems_by_name_;
  std::set<std::string> steered_folders_;
  std::vector<std::vector<const File*>> programs_;
  std::unique_ptr<std::once_flag> has_methods_ = std::make_unique<std::once_flag>();
  mutable std::vector<std::pair<uint32_t, const File*>> methods_;  // Sorted.
};

}  // namespace irtool
