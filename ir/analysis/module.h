// A parsed file with its analyses, and the project's other files that it imports.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ir/analysis/flow.h"
#include "ir/analysis/names.h"
#include "ir/file.h"

namespace irtool {

// Describes the tree as it was when this was made: make a new one after an edit.
class Module {
 public:
  // `path` is empty for source that has no file, which then cannot import its neighbours.
  Module(const Tree& tree, std::string path) : names_(tree), path_(std::move(path)) {}

  const Tree& tree() const { return names_.tree(); }
  const std::string& path() const { return path_; }
  Names& names() { return names_; }
  // Built when first asked for.
  Flow& FlowOf(NodeId frame) { return flows_.try_emplace(frame, names_, frame).first->second; }
  Flow& FlowAround(NodeId id) { return FlowOf(names_.FrameOf(id)); }
  // The reads of one binding. A nested function may run at any time, so all of its reads count.
  std::vector<NodeId> ReadsOf(NodeId binding);
  // The calls whose callee ends in `name`.
  const std::vector<NodeId>& CallsNamed(std::string_view name);
  // Whether the file imports this top-level package, or anything from it.
  bool Imports(std::string_view package) const;

 private:
  Names names_;
  std::string path_;
  std::map<NodeId, Flow> flows_;
  std::map<Symbol, std::vector<NodeId>> calls_;
};

// A node of any file.
struct Ref {
  Module* module = nullptr;
  NodeId node = kNoNode;

  const Tree& tree() const { return module->tree(); }
  Ref At(NodeId other) const { return {module, other}; }
  auto operator<=>(const Ref&) const = default;
};

// Finds and reads imported files, each at most once. A module is named by its stem: its path
// without `.py`, or its folder if it is a package.
class Project {
 public:
  using Reader = std::function<Source(const std::string& path)>;
  Reader read = ReadSource;

  // The stem of what `importer` calls `name` (dotted, perhaps relative), if the project has it.
  std::optional<std::string> Locate(const Module& importer, std::string_view name);
  static std::string StemOf(const std::string& path);
  bool Exists(const std::string& stem);
  // Null if there is no such file, or it does not parse.
  Module* Load(const std::string& stem);
  // Takes in a file that is parsed already. `path` is absolute, or empty for text with no file.
  Module& Add(const std::string& path, std::unique_ptr<Tree> tree);

 private:
  struct File {
    std::unique_ptr<Tree> tree;
    std::unique_ptr<Module> module;
  };

  std::map<std::pair<std::string, std::string>, std::optional<std::string>> located_;
  std::map<std::string, bool> existing_;
  std::map<std::string, File> files_;
};

}  // namespace irtool
