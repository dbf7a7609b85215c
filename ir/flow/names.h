// Python's scoping rules: which variable each name in a file is.
#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "ir/tree/tree.h"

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
  NodeId ScopeOf(NodeId id) const;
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
  std::span<const NodeId> Occurrences(Symbol name) const;
  std::span<const NodeId> functions() const { return functions_; }
  std::span<const NodeId> calls() const { return Group(kCalls); }
  // BinOp, AugAssign and Subscript nodes.
  std::span<const NodeId> operations() const { return Group(kOperations); }
  // Import and ImportFrom statements, at any depth.
  std::span<const NodeId> imports() const { return imports_; }
  // Into the order of those lists, where a node comes before all that it holds.
  void Sort(std::span<NodeId> nodes) const;

 private:
  // Nodes are grouped by name, and some that have none by kind.
  // The group of a name is its symbol's number.
  enum : int8_t { kOperations = -2, kCalls = -1, kKindGroups = 2 };
  struct Links {
    NodeId previous;  // In its group.
    NodeId outer;     // Its scope, or a node above that has the same scope.
  };

  std::span<const NodeId> Group(ptrdiff_t group) const;
  void Declare(NodeId statement);
  void PlaceChildren(NodeId id);
  NodeId BindingScope(NodeId id) const;
  void Resolve(Symbol name);
  Variable* Find(Symbol name, NodeId scope);

  const Tree& tree_;
  bool is_as_parsed_;
  std::unique_ptr<Links[]> links_;
  std::vector<uint32_t> ranks_;          // After an edit, when origins no longer give the order.
  std::unique_ptr<bool[]> knows_scope_;  // Whether `outer` is the scope. ScopeOf fills it in.
  std::vector<NodeId> lasts_;            // Of each group.
  mutable std::vector<std::span<NodeId>> groups_;  // Empty until asked for.
  mutable std::pmr::monotonic_buffer_resource memory_;
  std::vector<NodeId> functions_;
  std::vector<NodeId> imports_;
  std::vector<uint32_t> places_;  // Of each symbol in `variables_`; 0 until it is resolved.
  std::vector<std::vector<Variable>> variables_;  // Those of one name are sorted by scope.
  std::map<std::pair<Symbol, NodeId>, Kind> declarations_;  // Kind::kGlobal or Kind::kNonlocal.
};

}  // namespace irtool
