// A graph as nested boxes, any of which a picture may show closed.
#pragma once

#include <vector>

#include "ir/network/graph/graph.h"

namespace irtool::viz {

using network::Change;
using network::Graph;
using network::kNowhere;
using network::Link;
using network::Vertex;
using network::VertexKind;

struct Box {
  enum class Sort : uint8_t {
    kRoot,
    kVertex,
    kTest,    // Where a branch or loop takes the tensors that it tests.
    kArm,     // Of a branch, which has no box of its own.
    kRepeat,  // Its children are `count` copies of the first few.
    kChain,   // Operations that only rearrange one tensor.
    kChunk,   // A stretch of a list that is too long to show.
  };

  Sort sort = Sort::kVertex;
  size_t vertex = kNowhere;  // For a group, its first.
  size_t arm = 0;
  size_t count = 1;
  std::vector<size_t> children;

  size_t parent = kNowhere;
  size_t position = 0;  // Among its siblings.
  int depth = 0;
  int level = 0;         // How many modules are around it.
  size_t layers = 0;     // The modules in it, or itself, that hold no other.
  bool changed = false;  // It or something in it.
  bool hooked = false;   // Likewise.
  bool unresolved = false;

  size_t period() const { return children.size() / count; }
};

// A link between two boxes without children.
struct Wire {
  size_t from = 0;
  size_t to = 0;
  const Link* link = nullptr;  // Null from a test to one of its arms.
};

struct Outline {
  static constexpr size_t kRoot = 0;

  explicit Outline(const Graph& graph);

  const Vertex& VertexOf(size_t box) const { return graph.vertices[boxes[box].vertex]; }
  bool IsModule(size_t box) const {
    return boxes[box].sort == Box::Sort::kVertex && VertexOf(box).kind == VertexKind::kModule;
  }
  // The two siblings that hold the ends of a wire.
  std::pair<size_t, size_t> Parting(const Wire& wire) const;

  const Graph& graph;
  std::vector<Box> boxes;
  std::vector<Wire> wires;
};

}  // namespace irtool::viz
