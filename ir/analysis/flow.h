// Reaching definitions and path questions for the local variables of one frame.
#pragma once

#include <map>
#include <memory_resource>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/analysis/flow_graph.h"

namespace irtool {

// A moment in the run of a frame.
enum class Point : uint32_t {};
enum class DefinitionId : uint32_t { kUnbound = 0 };

// Where a variable's value comes from. Joins share one kMerge, so that a long run of
// `if c: x = f(x)` stays linear.
struct Definition {
  enum class Type : uint8_t { kUnbound, kBinding, kPassed, kFailed, kMerge };
  Type type = Type::kUnbound;
  NodeId node = kNoNode;  // The binding, or the test that passed or failed.
  const Variable* variable = nullptr;
  uint32_t place = 0;  // The event, or for a merge the block.
};

// What lies on the paths back from a point to the bindings that reach it.
struct History {
  std::vector<NodeId> bindings;
  std::vector<NodeId> reads;
  bool maybe_unbound = false;
};

class Flow {
 public:
  Flow(Names& names, NodeId frame);

  // Empty if the name is not a local variable of this frame.
  std::optional<DefinitionId> Reaching(NodeId read);
  Definition operator[](DefinitionId id) const { return definitions_[static_cast<size_t>(id)]; }
  // What a merge joins, or what a test narrows.
  std::vector<DefinitionId> Inputs(DefinitionId id);

  // For a statement, or a read of a local variable.
  Point Before(NodeId id) const { return before_.at(id); }
  // For a statement, or a binding of a local variable.
  Point After(NodeId id) const { return after_.at(id); }
  bool Tracks(NodeId read) const { return before_.contains(read); }
  bool TracksBinding(NodeId binding) const { return after_.contains(binding); }

  // These take time in proportion to the code that they cross. Nodes come in the order of events.
  History HistoryAt(Point point, const Variable* variable) const;
  // The reads that can see what the variable holds at `point`, other than one at `point` itself.
  std::vector<NodeId> ReadsAfter(Point point, const Variable* variable) const;
  bool Reaches(Point from, Point to) const;

 private:
  using Key = std::pair<uint32_t, const Variable*>;

  // Lets a walk stop where nothing more can happen to its variable.
  struct Horizon {
    std::unordered_map<const Variable*, uint32_t> last_event;
    std::vector<uint32_t> earliest_after;  // By block: the first event that a path from it meets.
  };

  const Horizon& GetHorizon() const;
  DefinitionId Define(Definition definition);
  DefinitionId BeforeEvent(uint32_t event);
  DefinitionId AtEntry(uint32_t block, const Variable* variable);
  // Visits each event on the paths from a point, other than those behind one for which `visit`
  // returns false. Returns whether some path got through the entry block.
  template <typename Visit>
  bool Walk(Point from, bool forward, Visit visit) const;

  FlowGraph graph_;
  mutable std::optional<Horizon> horizon_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<NodeId, Point> before_{&memory_};
  std::pmr::unordered_map<NodeId, Point> after_{&memory_};
  std::vector<Definition> definitions_{1};
  std::vector<DefinitionId> in_block_;  // By event: the definition before it in its block, if any.
  std::pmr::map<Key, DefinitionId> at_exit_{&memory_};  // Only for what the block defines.
  std::pmr::map<Key, DefinitionId> at_entry_{&memory_};
};

}  // namespace irtool
