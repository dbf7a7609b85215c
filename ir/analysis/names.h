// Python's scoping rules: which variable each name in a file is.
#pragma once

#include <map>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/tree.h"

namespace irtool {

bool IsBinding(const Node& node);
// The `x` of `x += 1` is both read and bound.
bool IsRead(const Tree& tree, NodeId id);

struct Variable {
  NodeId scope = kNoNode;          // A Module, function, class or comprehension.
  std::vector<NodeId> bindings;    // Name, Parameter, FunctionDef and ClassDef nodes, in order.
  std::vector<NodeId> reads;       // With those in nested functions. The `x` of `x += 1` is both.
  bool rebound_elsewhere = false;  // Through `global` or `nonlocal`.
};

// Describes the tree as it was when this was made. A name is resolved when first asked about.
class Names {
 public:
  explicit Names(const Tree& tree);

  const Tree& tree() const { return tree_; }

  // The innermost scope in which `id` is evaluated.
  NodeId ScopeOf(NodeId id) const { return scopes_[static_cast<size_t>(id)]; }
  // Likewise, but never a comprehension: those run inside the code around them.
  NodeId FrameOf(NodeId id) const { return FrameOfScope(ScopeOf(id)); }
  NodeId FrameOfScope(NodeId scope) const;

  // The variable that a Name, Parameter or definition refers to; null if nothing binds it.
  const Variable* VariableOf(NodeId id);
  // The variable that `name` would be in `scope`, or null.
  const Variable* Lookup(std::string_view name, NodeId scope);
  // Likewise, without looking in the scopes around.
  const Variable* Own(std::string_view name, NodeId scope);

  // Every node that has this name, of any kind, in source order.
  std::span<const NodeId> Occurrences(std::string_view name) const;
  std::span<const NodeId> functions() const { return functions_; }
  std::span<const NodeId> calls() const { return calls_; }
  // BinOp, AugAssign and Subscript nodes.
  std::span<const NodeId> operations() const { return operations_; }
  // Import and ImportFrom statements, at any depth.
  std::span<const NodeId> imports() const { return imports_; }

 private:
  using Key = std::pair<Symbol, NodeId>;
  struct KeyHash {
    size_t operator()(Key key) const noexcept {
      return static_cast<size_t>(key.first) * 8191 + static_cast<size_t>(key.second);
    }
  };

  void List(NodeId id);
  NodeId ScopeFromParent(NodeId id) const;
  NodeId BindingScope(NodeId id) const;
  void Resolve(Symbol name);
  Variable* Find(Symbol name, NodeId scope);

  const Tree& tree_;
  std::vector<NodeId> scopes_;
  std::vector<NodeId> occurrences_;  // Grouped by symbol; each group starts at its starts_ entry.
  std::vector<uint32_t> starts_;
  std::vector<NodeId> functions_;
  std::vector<NodeId> calls_;
  std::vector<NodeId> operations_;
  std::vector<NodeId> imports_;
  std::vector<bool> resolved_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Key, Variable, KeyHash> variables_{&memory_};
  std::map<Key, Kind> declarations_;  // Kind::kGlobal or Kind::kNonlocal.
};

}  // namespace irtool
