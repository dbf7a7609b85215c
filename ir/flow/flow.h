// Reaching definitions and path questions for the local variables of one frame.
#pragma once

#include <memory_resource>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/flow/flow_graph.h"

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

// For each node of a tree, its first and last event in the graph of its frame. All flows share it.
using EventIndex = std::vector<std::pair<uint32_t, uint32_t>>;

// Most variables are never asked about, so each is looked into when it first is.
class Flow {
 public:
  Flow(Names& names, EventIndex& index, NodeId frame);

  // Empty if the name is not a local variable of this frame.
  std::optional<DefinitionId> Reaching(NodeId read);
  Definition operator[](DefinitionId id) const;
  // What a merge joins, or what a test narrows.
  std::vector<DefinitionId> Inputs(DefinitionId id);

  // For a statement, or a read of a local variable.
  Point Before(NodeId id) const;
  // For a statement, or a binding of a local variable.
  Point After(NodeId id) const;
  bool Tracks(NodeId read) const;
  bool TracksBinding(NodeId binding) const;

  // These take time in proportion to the code that they cross. Nodes come in the order of events.
  History HistoryAt(Point point, const Variable* variable) const;
  // The reads that can see what the variable holds at `point`, other than one at `point` itself.
  std::vector<NodeId> ReadsAfter(Point point, const Variable* variable) const;
  bool Reaches(Point from, Point to) const;

 private:
  // What happens to one variable.
  struct Life {
    std::vector<uint32_t> definitions;  // Events, in order.
    uint32_t last_event = 0;
  };
  using Key = std::pair<uint32_t, const Variable*>;
  struct KeyHash {
    size_t operator()(Key key) const noexcept {
      return std::hash<const Variable*>()(key.second) * 31 + key.first;
    }
  };

  bool IsEventOf(uint32_t event, NodeId id) const;
  bool IsLocal(const Variable* variable) const;
  const Life& LifeOf(const Variable* variable) const;
  // By block: the first event that a path from it meets. It lets a walk stop where nothing more can
  // happen to its variable.
  const std::vector<uint32_t>& EarliestAfter() const;
  // The variable's last definition in the block before the event `end`, or kUnbound.
  DefinitionId LastIn(uint32_t block, uint32_t end, const Variable* variable) const;
  DefinitionId BeforeEvent(uint32_t event);
  DefinitionId AtEntry(uint32_t block, const Variable* variable);
  // Visits each event on the paths from a point, other than those behind one for which `visit`
  // returns false. Returns whether some path got through the entry block.
  template <typename Visit>
  bool Walk(Point from, bool forward, Visit visit) const;

  Names& names_;
  const EventIndex& index_;
  NodeId frame_;
  FlowGraph graph_;
  mutable std::vector<const Variable*> variables_;  // By event, for those that have a Life.
  mutable std::vector<uint32_t> earliest_after_;
  // An event's definition has the event's number plus one. These take the numbers after those.
  std::vector<Definition> merges_;
  std::pmr::monotonic_buffer_resource memory_;
  mutable std::pmr::unordered_map<const Variable*, Life> lives_{&memory_};
  std::pmr::unordered_map<Key, DefinitionId, KeyHash> at_entry_{&memory_};
};

}  // namespace irtool
