// A parsed file with its analyses.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "ir/flow/flow.h"
#include "ir/flow/names.h"
#include "ir/flow/reflection.h"
#include "ir/flow/syntax.h"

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
  Flow& FlowOf(NodeId frame) {
    return flows_.try_emplace(frame, names_, events_, frame).first->second;
  }
  Flow& FlowAround(NodeId id) { return FlowOf(names_.FrameOf(id)); }
  // The reads of one binding. A nested function may run at any time, so all of its reads count.
  std::vector<NodeId> ReadsOf(NodeId binding);
  // The calls whose callee ends in `name`.
  const std::vector<NodeId>& CallsNamed(std::string_view name);
  // The code that reaches attributes or variables by their names as text.
  const std::vector<Reflection>& reflections();
  const std::vector<LayerHook>& layer_hooks();
  // Whether the file imports this top-level package, or anything from it.
  bool Imports(std::string_view package) const;

 private:
  Names names_;
  std::string path_;
  EventIndex events_;
  std::map<NodeId, Flow> flows_;
  std::map<Symbol, std::vector<NodeId>> calls_;
  std::optional<std::vector<Reflection>> reflections_;
  std::optional<std::vector<LayerHook>> layer_hooks_;
};

// So that the order of a search does not depend on where memory lies.
struct ByPath {
  bool operator()(const Module* a, const Module* b) const {
    return std::tie(a->path(), a) < std::tie(b->path(), b);
  }
};
using ModuleSet = std::set<Module*, ByPath>;

// A node of any file.
struct Ref {
  Module* module = nullptr;
  NodeId node = kNoNode;

  const Tree& tree() const { return module->tree(); }
  Ref At(NodeId other) const { return {module, other}; }
  auto operator<=>(const Ref&) const = default;
};

}  // namespace irtool
