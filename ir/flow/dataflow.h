// Reaching definitions for a tree that is being edited.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "ir/flow/module.h"

namespace irtool {

// Looks at the neighbouring statements first, and builds a Flow only if they do not settle the
// question. So edits and questions can alternate in linear time.
class Dataflow {
 public:
  struct Providers {
    bool local = false;  // False for a global or a builtin, which has no bindings here.
    bool maybe_unbound = false;
    std::vector<NodeId> bindings;
  };

  explicit Dataflow(const Tree& tree) : tree_(tree) {}

  Providers ProvidersOf(NodeId read);
  // The reads that can see what a binding stores.
  std::vector<NodeId> UsersOf(NodeId binding);
  // For `self.a`: the target that last assigns it earlier in the same block, and that one's reads.
  NodeId StoreBefore(NodeId attribute);
  std::vector<NodeId> LoadsAfter(NodeId attribute);
  // Whether anything in the tree binds the name, or ever did.
  bool MayBind(std::string_view name);
  // Valid until the next edit.
  Names& names() { return Analyses().names(); }

 private:
  // Every node that ever had one name, attached or not.
  struct Mentions {
    std::vector<NodeId> bindings;
    std::vector<NodeId> reads;
    bool stored = false;     // As an attribute.
    bool irregular = false;  // It takes part in a closure, a comprehension, `:=` or `del`.
  };

  const Mentions& MentionsOf(Symbol name);
  Module& Analyses();
  std::optional<NodeId> NearbyBinding(NodeId read);
  std::optional<std::vector<NodeId>> NearbyReads(NodeId binding);

  const Tree& tree_;
  std::vector<Mentions> mentions_;  // By symbol.
  size_t indexed_ = 1;
  std::unique_ptr<Module> module_;
  size_t revision_ = 0;
};

}  // namespace irtool
