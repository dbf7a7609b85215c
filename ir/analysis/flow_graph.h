// The control-flow graph of one function, class body or module: the order in which its local
// variables are read and bound.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/analysis/names.h"

namespace irtool {

struct FlowGraph {
  struct Event {
    enum class Type : uint8_t {
      kStart,  // Of a statement.
      kEnd,
      kRead,
      kBind,
      kPassed,  // The test at `node`, which says something of the variable's type, was true.
      kFailed,
    };
    Type type;
    NodeId node;
    uint32_t block;
    const Variable* variable = nullptr;
  };

  struct Block {
    uint32_t begin = 0;  // Its events are one run.
    uint32_t end = 0;
    std::vector<uint32_t> predecessors;
    std::vector<uint32_t> successors;
  };

  std::vector<Event> events;
  std::vector<Block> blocks;  // The first is the entry.
};

// It has every path that can be taken, with back edges, early exits and exceptions, and may have
// some that cannot.
FlowGraph BuildFlowGraph(Names& names, NodeId frame);

}  // namespace irtool
