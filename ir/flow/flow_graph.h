// The control-flow graph of one function, class body or module: the order in which it reads and
// binds names.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "ir/flow/names.h"

namespace irtool {

struct FlowGraph {
  struct Event {
    enum class Type : uint8_t {
      kStart,  // Of a statement.
      kEnd,
      kRead,
      kBind,
      kPassed,  // The test at `node`, which says something of a variable's type, was true.
      kFailed,
    };
    Type type;
    NodeId node;
    uint32_t block;
  };

  struct Block {
    uint32_t begin = 0;  // Its events are one run.
    uint32_t end = 0;
    std::span<uint32_t> predecessors;
    std::span<uint32_t> successors;
  };

  std::vector<Event> events;
  std::vector<Block> blocks;                       // The first is the entry.
  std::unique_ptr<uint32_t[]> links;               // What the blocks' spans are parts of.
  std::multimap<const Variable*, uint32_t> tests;  // The kPassed and kFailed events.
};

// It has every path that can be taken, with back edges, early exits and exceptions, and may have
// some that cannot.
FlowGraph BuildFlowGraph(Names& names, NodeId frame);

}  // namespace irtool
