#include "ir/analysis/flow.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace irtool {

using Event = FlowGraph::Event;

Flow::Flow(Names& names, NodeId frame)
    : graph_(BuildFlowGraph(names, frame)), in_block_(graph_.events.size()) {
  before_.reserve(graph_.events.size());
  after_.reserve(graph_.events.size());
  for (uint32_t index = 0; index < graph_.events.size(); ++index) {
    const Event& event = graph_.events[index];
    const Key key{event.block, event.variable};
    if (const auto last = at_exit_.find(key); last != at_exit_.end())
      in_block_[index] = last->second;
    const auto define = [&](Definition::Type type) {
      at_exit_[key] = Define({type, event.node, event.variable, index});
    };
    switch (event.type) {
      case Event::Type::kStart:
      case Event::Type::kRead:
        before_[event.node] = Point{index};
        break;
      case Event::Type::kBind:
        define(Definition::Type::kBinding);
        [[fallthrough]];
      case Event::Type::kEnd:
        after_[event.node] = Point{index};
        break;
      case Event::Type::kPassed:
        define(Definition::Type::kPassed);
        break;
      case Event::Type::kFailed:
        define(Definition::Type::kFailed);
        break;
    }
  }
}

DefinitionId Flow::Define(Definition definition) {
  definitions_.push_back(definition);
  return static_cast<DefinitionId>(definitions_.size() - 1);
}

std::optional<DefinitionId> Flow::Reaching(NodeId read) {
  if (!Tracks(read)) return std::nullopt;
  return BeforeEvent(static_cast<uint32_t>(Before(read)));
}

DefinitionId Flow::BeforeEvent(uint32_t event) {
  if (in_block_[event] != DefinitionId::kUnbound) return in_block_[event];
  return AtEntry(graph_.events[event].block, graph_.events[event].variable);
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
    const std::vector<uint32_t>& predecessors = graph_.blocks[block].predecessors;
    if (predecessors.size() != 1) {
      result = Define({Definition::Type::kMerge, kNoNode, variable, block});
      break;
    }
    block = predecessors[0];
    if (const auto defined = at_exit_.find({block, variable}); defined != at_exit_.end()) {
      result = defined->second;
      break;
    }
  }
  for (const uint32_t each : passed) at_entry_[{each, variable}] = result;
  return result;
}

std::vector<DefinitionId> Flow::Inputs(DefinitionId id) {
  const Definition definition = (*this)[id];
  if (definition.type != Definition::Type::kMerge) return {BeforeEvent(definition.place)};
  std::vector<DefinitionId> inputs;
  for (const uint32_t block : graph_.blocks[definition.place].predecessors) {
    const auto defined = at_exit_.find({block, definition.variable});
    inputs.push_back(defined != at_exit_.end() ? defined->second
                                               : AtEntry(block, definition.variable));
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
  std::set<uint32_t> found;
  History history;
  history.maybe_unbound = Walk(point, /*forward=*/false, [&](uint32_t index) {
    const Event& event = graph_.events[index];
    if (event.variable == variable) found.insert(index);
    return event.variable != variable || event.type != Event::Type::kBind;
  });
  for (const uint32_t index : found) {
    const Event& event = graph_.events[index];
    if (event.type == Event::Type::kBind) history.bindings.push_back(event.node);
    if (event.type == Event::Type::kRead) history.reads.push_back(event.node);
  }
  return history;
}

const Flow::Horizon& Flow::GetHorizon() const {
  if (horizon_) return *horizon_;
  Horizon& horizon = horizon_.emplace();
  constexpr uint32_t kNone = -1;
  horizon.earliest_after.assign(graph_.blocks.size(), kNone);
  std::vector<uint32_t> pending;
  for (uint32_t index = 0; index < graph_.events.size(); ++index) {
    const Event& event = graph_.events[index];
    horizon.last_event[event.variable] = index;
    if (index != graph_.blocks[event.block].begin) continue;
    for (pending = graph_.blocks[event.block].predecessors; !pending.empty();) {
      const uint32_t block = pending.back();
      pending.pop_back();
      if (horizon.earliest_after[block] != kNone) continue;
      horizon.earliest_after[block] = index;
      std::ranges::copy(graph_.blocks[block].predecessors, std::back_inserter(pending));
    }
  }
  return horizon;
}

std::vector<NodeId> Flow::ReadsAfter(Point point, const Variable* variable) const {
  const Horizon& horizon = GetHorizon();
  const auto last = horizon.last_event.find(variable);
  if (last == horizon.last_event.end()) return {};
  std::set<uint32_t> found;
  Walk(point, /*forward=*/true, [&](uint32_t index) {
    const Event& event = graph_.events[index];
    if (event.variable != variable)
      return std::min(index, horizon.earliest_after[event.block]) <= last->second;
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
