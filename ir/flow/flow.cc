#include "ir/flow/flow.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <unordered_set>

namespace irtool {

using Event = FlowGraph::Event;

Flow::Flow(Names& names, EventIndex& index, NodeId frame)
    : names_(names),
      index_(index),
      frame_(frame),
      graph_(BuildFlowGraph(names, frame)),
      variables_(graph_.events.size()) {
  index.resize(std::max(index.size(), names.tree().size()));
  for (uint32_t number = 0; number < graph_.events.size(); ++number) {
    const Event& event = graph_.events[number];
    if (event.type >= Event::Type::kPassed) continue;
    auto& [first, last] = index[static_cast<size_t>(event.node)];
    (event.type == Event::Type::kStart || event.type == Event::Type::kRead ? first : last) = number;
  }
}

bool Flow::IsLocal(const Variable* variable) const {
  return variable != nullptr && names_.FrameOfScope(variable->scope) == frame_;
}

// The index has zero for a node with no such event, and speaks of other frames too.
bool Flow::IsEventOf(uint32_t event, NodeId id) const {
  return event < graph_.events.size() && graph_.events[event].node == id;
}

bool Flow::Tracks(NodeId read) const {
  if (static_cast<size_t>(read) >= index_.size()) return false;
  const uint32_t event = index_[static_cast<size_t>(read)].first;
  if (!IsEventOf(event, read)) return false;
  const Event::Type type = graph_.events[event].type;
  return type == Event::Type::kStart ||
         (type == Event::Type::kRead && IsLocal(names_.VariableOf(read)));
}

bool Flow::TracksBinding(NodeId binding) const {
  if (static_cast<size_t>(binding) >= index_.size()) return false;
  const uint32_t event = index_[static_cast<size_t>(binding)].second;
  if (!IsEventOf(event, binding)) return false;
  const Event::Type type = graph_.events[event].type;
  return type == Event::Type::kEnd ||
         (type == Event::Type::kBind && IsLocal(names_.VariableOf(binding)));
}

Point Flow::Before(NodeId id) const {
  if (!Tracks(id)) throw std::logic_error("the flow has no point before this node");
  return Point{index_[static_cast<size_t>(id)].first};
}

Point Flow::After(NodeId id) const {
  if (!TracksBinding(id)) throw std::logic_error("the flow has no point after this node");
  return Point{index_[static_cast<size_t>(id)].second};
}

const Flow::Life& Flow::LifeOf(const Variable* variable) const {
  const auto [entry, is_new] = lives_.try_emplace(variable);
  Life& life = entry->second;
  if (!is_new) return life;
  const auto note = [&](uint32_t event) {
    variables_[event] = variable;
    life.last_event = std::max(life.last_event, event);
    if (graph_.events[event].type != Event::Type::kRead) life.definitions.push_back(event);
  };
  for (const NodeId read : variable->reads) {
    const uint32_t event = index_[static_cast<size_t>(read)].first;
    if (IsEventOf(event, read)) note(event);
  }
  life.definitions.reserve(variable->bindings.size());
  for (const NodeId binding : variable->bindings) {
    const uint32_t event = index_[static_cast<size_t>(binding)].second;
    // A function or class is bound just before its statement ends.
    if (IsEventOf(event, binding))
      note(graph_.events[event].type == Event::Type::kEnd ? event - 1 : event);
  }
  for (auto [test, end] = graph_.tests.equal_range(variable); test != end; ++test)
    note(test->second);
  std::ranges::sort(life.definitions);
  return life;
}

Definition Flow::operator[](DefinitionId id) const {
  if (id == DefinitionId::kUnbound) return {};
  const uint32_t number = static_cast<uint32_t>(id) - 1;
  if (number >= graph_.events.size()) return merges_[number - graph_.events.size()];
  const Event& event = graph_.events[number];
  using enum Definition::Type;
  return {event.type == Event::Type::kBind
              ? kBinding
              : (event.type == Event::Type::kPassed ? kPassed : kFailed),
          event.node, variables_[number], number};
}

std::optional<DefinitionId> Flow::Reaching(NodeId read) {
  if (!Tracks(read)) return std::nullopt;
  const uint32_t event = index_[static_cast<size_t>(read)].first;
  if (variables_[event] == nullptr) LifeOf(names_.VariableOf(read));
  return BeforeEvent(event);
}

DefinitionId Flow::LastIn(uint32_t block, uint32_t end, const Variable* variable) const {
  const std::vector<uint32_t>& definitions = LifeOf(variable).definitions;
  const auto later = std::ranges::lower_bound(definitions, end);
  return later != definitions.begin() && later[-1] >= graph_.blocks[block].begin
             ? DefinitionId{later[-1] + 1}
             : DefinitionId::kUnbound;
}

DefinitionId Flow::BeforeEvent(uint32_t event) {
  const uint32_t block = graph_.events[event].block;
  const DefinitionId near = LastIn(block, event, variables_[event]);
  return near != DefinitionId::kUnbound ? near : AtEntry(block, variables_[event]);
}

DefinitionId Flow::AtEntry(uint32_t block, const Variable* variable) {
  std::vector<uint32_t> passed;
  DefinitionId result = DefinitionId::kUnbound;
  while (block != 0) {
    if (const auto known = at_entry_.find({block, variable}); known != at_entry_.end()) {
      result = known->second;
      break;
    }
    passed.push_back(block);
    const std::span<const uint32_t> predecessors = graph_.blocks[block].predecessors;
    if (predecessors.size() != 1) {
      merges_.push_back({Definition::Type::kMerge, kNoNode, variable, block});
      result = static_cast<DefinitionId>(graph_.events.size() + merges_.size());
      break;
    }
    block = predecessors[0];
    result = LastIn(block, graph_.blocks[block].end, variable);
    if (result != DefinitionId::kUnbound) break;
  }
  for (const uint32_t each : passed) at_entry_[{each, variable}] = result;
  return result;
}

std::vector<DefinitionId> Flow::Inputs(DefinitionId id) {
  const Definition definition = (*this)[id];
  if (definition.type != Definition::Type::kMerge) return {BeforeEvent(definition.place)};
  std::vector<DefinitionId> inputs;
  for (const uint32_t block : graph_.blocks[definition.place].predecessors) {
    const DefinitionId last = LastIn(block, graph_.blocks[block].end, definition.variable);
    inputs.push_back(last != DefinitionId::kUnbound ? last : AtEntry(block, definition.variable));
  }
  return inputs;
}

template <typename Visit>
bool Flow::Walk(Point from, bool forward, Visit visit) const {
  struct Run {
    uint32_t block;
    uint32_t begin;
    uint32_t end;
  };
  const auto start = static_cast<uint32_t>(from);
  const uint32_t first = graph_.events[start].block;
  std::vector<Run> pending{forward ? Run{first, start + 1, graph_.blocks[first].end}
                                   : Run{first, graph_.blocks[first].begin, start}};
  std::unordered_set<uint32_t> seen;
  bool reached_entry = false;
  while (!pending.empty()) {
    auto [block, begin, end] = pending.back();
    pending.pop_back();
    bool open = true;
    while (open && begin < end) open = visit(forward ? begin++ : --end);
    if (!open) continue;
    reached_entry |= block == 0;
    for (const uint32_t next :
         forward ? graph_.blocks[block].successors : graph_.blocks[block].predecessors) {
      if (seen.insert(next).second) {
        pending.push_back({next, graph_.blocks[next].begin, graph_.blocks[next].end});
      }
    }
  }
  return reached_entry;
}

History Flow::HistoryAt(Point point, const Variable* variable) const {
  const bool is_local = IsLocal(variable);
  if (is_local) LifeOf(variable);
  std::set<uint32_t> found;
  History history;
  history.maybe_unbound = Walk(point, /*forward=*/false, [&](uint32_t index) {
    if (!is_local || variables_[index] != variable) return true;
    found.insert(index);
    return graph_.events[index].type != Event::Type::kBind;
  });
  for (const uint32_t index : found) {
    const Event& event = graph_.events[index];
    if (event.type == Event::Type::kBind) history.bindings.push_back(event.node);
    if (event.type == Event::Type::kRead) history.reads.push_back(event.node);
  }
  return history;
}

const std::vector<uint32_t>& Flow::EarliestAfter() const {
  if (!earliest_after_.empty()) return earliest_after_;
  constexpr uint32_t kNone = -1;
  earliest_after_.assign(graph_.blocks.size(), kNone);
  std::vector<uint32_t> pending;
  for (uint32_t index = 0; index < graph_.events.size();) {
    const FlowGraph::Block& entered = graph_.blocks[graph_.events[index].block];
    std::ranges::copy(entered.predecessors, std::back_inserter(pending));
    while (!pending.empty()) {
      const uint32_t block = pending.back();
      pending.pop_back();
      if (earliest_after_[block] != kNone) continue;
      earliest_after_[block] = index;
      std::ranges::copy(graph_.blocks[block].predecessors, std::back_inserter(pending));
    }
    index = entered.end;
  }
  return earliest_after_;
}

std::vector<NodeId> Flow::ReadsAfter(Point point, const Variable* variable) const {
  if (!IsLocal(variable)) return {};
  const uint32_t last_event = LifeOf(variable).last_event;
  const std::vector<uint32_t>& earliest_after = EarliestAfter();
  std::set<uint32_t> found;
  Walk(point, /*forward=*/true, [&](uint32_t index) {
    const Event& event = graph_.events[index];
    if (variables_[index] != variable)
      return std::min(index, earliest_after[event.block]) <= last_event;
    if (event.type == Event::Type::kRead) found.insert(index);
    return event.type != Event::Type::kBind;
  });
  found.erase(static_cast<uint32_t>(point));
  std::vector<NodeId> reads;
  reads.reserve(found.size());
  for (const uint32_t index : found) reads.push_back(graph_.events[index].node);
  return reads;
}

bool Flow::Reaches(Point from, Point to) const {
  bool reached = false;
  Walk(from, /*forward=*/true, [&](uint32_t index) {
    reached |= Point{index} == to;
    return !reached;
  });
  return reached;
}

}  // namespace irtool
