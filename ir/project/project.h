// The files of a project, each read at most once, and the search for a name in them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "ir/flow/module.h"
#include "ir/notebook/notebook.h"
#include "ir/project/imports.h"
#include "ir/project/index.h"

namespace irtool {

// For one thread.
class Project {
 public:
  // Without an index it makes its own, around the first file that needs one.
  explicit Project(const Index* index = nullptr) : index_(index) {}

  using Reader = std::function<Source(const std::string& path)>;
  Reader read = ReadSource;
  // If set, it is asked with the steps that a question about values has taken so far. Once it says
  // yes, the rest of that answer is unknown, as at any other limit.
  std::function<bool(size_t steps)> gives_up;

  // The stem of what `importer` calls `name` (dotted, perhaps relative), if Python finds it there.
  std::optional<std::string> Locate(const Module& importer, std::string_view name);
  // Likewise, but with what the rest of the project has to offer.
  const Index::Guess& ModulesNamed(const Module& importer, std::string_view name);
  bool Exists(const std::string& stem);
  // The module must have a path.
  const Index& IndexAround(const Module& module) {
    IndexEntry(module);
    return *index_;
  }
  // Null if there is no such file, or it does not parse.
  Module* Load(const std::string& stem);
  // By its path, whatever its ending. Throws InputError.
  Module& Open(const std::string& path);
  // Like Load, but a file of the index is not read.
  const Summary* SummaryOf(const std::string& stem);
  // Takes in a file that is parsed already. `path` is absolute, or empty for text with no file.
  Module& Add(const std::string& path, std::unique_ptr<Tree> tree);
  // Likewise, in the place of what it had for that path. The tree must outlive its module.
  Module& Borrow(const std::string& path, const Tree& tree);
  // The file will be read again when it is needed, and what was found with it is dropped.
  void Forget(const std::string& path);
  // Most files need no other. After this, the project throws NeedsOtherFiles as soon as one does.
  Module& BorrowAlone(const std::string& path, const Tree& tree, const Summary& summary);
  struct NeedsOtherFiles {};

  // The files that may have a mention, among those that can exchange values with one.
  struct Search {
    std::vector<Module*> modules;
    // One that cannot be read may have it too, or there are too many to read. This says which.
    std::string unread;

    bool has_any() const { return !modules.empty() || !unread.empty(); }
  };
  const Search& Find(Module& from, Mention mention, std::string_view name);
  // Likewise, but a project of one file looks no further, so only for what can spoil a finding.
  const Search& FindDoubts(Module& from, Mention mention, std::string_view name);
  // False if other files only take names from the module, so that it is never a value.
  bool MayBeHeld(Module& module);
  // Whether any file that can exchange values with one may have the mention. None is read.
  bool IsMentioned(Module& from, Mention mention, std::string_view name);
  // That is to IsMentioned as FindDoubts is to Find.
  bool IsInDoubt(Module& from, Mention mention, std::string_view name);
  // Whether an import with `*`, in this file or of it, may give `name` another meaning than
  // `dotted`, or lose the one that it has.
  bool IsTakenByStar(Module& module, std::string_view name, std::string_view dotted);
  // For people: one of those files, or of any beside or below the file's package, with a class that
  // has the method.
  std::optional<std::string> FileWithMethod(Module& from, std::string_view name);
  bool HasMethod(Module& from, std::string_view name) {
    return FileWithMethod(from, name).has_value();
  }

  size_t bytes_read() const { return bytes_read_; }
  // Whether a project of one file has left a search for doubts undone.
  bool looked_around() const { return looked_around_; }

 private:
  // Past these, a search reads none of its files. Among so many, some owner would be unknown
  // anyway.
  static constexpr size_t kMostSearchedBytes = size_t{8} << 20;
  static constexpr size_t kMostNamingFiles = 200;
  static constexpr size_t kMostReflectingFiles = 40;

  struct File {
    std::unique_ptr<Tree> tree;
    std::unique_ptr<Module> module;
    bool is_tried = false;
  };
  using Mentions = std::vector<std::pair<uint32_t, const Index::File*>>;

  // Null for text with no file.
  const Index::File* IndexEntry(const Module& module);
  // Equal for files that can exchange values.
  const void* ProgramOf(const Module& module);
  const Summary& OwnSummary(const Module& module);
  bool IsFile(const std::string& path);
  const Mentions& MentionsIn(size_t program);
  std::vector<const Index::File*> FilesWith(size_t program, uint32_t key);

  size_t bytes_read_ = 0;
  bool is_of_one_file_ = false;
  bool looked_around_ = false;
  const Index* index_ = nullptr;
  std::unique_ptr<Index> own_index_;
  // By the importer's folder, as its path spells it, and the name.
  std::map<std::pair<std::string, std::string>, std::optional<std::string>> located_;
  std::map<std::pair<std::string, std::string>, Index::Guess> guessed_;
  std::unordered_map<std::string, bool> is_module_;
  std::unordered_map<std::string, bool> is_file_;
  std::unordered_map<std::string, File> files_;
  std::unordered_map<const Module*, const Index::File*> entries_;
  std::unordered_map<size_t, Mentions> mentions_;  // By program; sorted.
  std::map<std::pair<const void*, uint32_t>, Search> searches_;
  std::map<std::pair<const void*, uint32_t>, bool> is_mentioned_;
  std::map<std::pair<size_t, uint32_t>, std::pair<bool, bool>> star_claims_;
  size_t wide_searches_ = 0;
  std::map<std::pair<const Module*, uint32_t>, std::optional<std::string>> methods_;
  std::unordered_map<const Module*, Summary> summaries_;  // Of those that no index has.
};

}  // namespace irtool
