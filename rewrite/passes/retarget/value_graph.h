// Where the values of a file go. Marks spread along its edges: uses backwards, sources forwards.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/tree/node.h"

namespace irtool::retarget {

// A set of the constants below.
using Marks = uint32_t;

namespace mark {
// What a value is used as. These hold wherever else the value goes, so they are sources too.
inline constexpr Marks kDevice = 1U << 0;
inline constexpr Marks kBackend = 1U << 1;
inline constexpr Marks kTarget = 1U << 2;        // MindSpore's device target.
inline constexpr Marks kVariableName = 1U << 3;  // Of the environment.
inline constexpr Marks kPath = 1U << 4;
inline constexpr Marks kKey = 1U << 5;
inline constexpr Marks kUnseen = 1U << 6;   // It goes to, or comes from, code that is not followed.
inline constexpr Marks kOutside = 1U << 7;  // Likewise an unknown library, or a file's data.
inline constexpr Marks kNotTorch = 1U << 8;     // A library with CUDA devices of its own.
inline constexpr Marks kNamedDevice = 1U << 9;  // It passes through a name such as `device`.
inline constexpr Marks kNamedBackend = 1U << 10;
inline constexpr Marks kNamedTarget = 1U << 11;
inline constexpr Marks kRival = 1U << 12;      // It may name another accelerator instead.
inline constexpr Marks kIndex = 1U << 13;      // Only an integer would do.
inline constexpr Marks kDissected = 1U << 14;  // Its length or letters matter, as to a slice.
inline constexpr Marks kCompared = 1U << 15;
inline constexpr Marks kData = 1U << 16;  // It is read from a table that the file does not fill.
inline constexpr Marks kOfValue = (1U << 17) - 1;

// Only uses. It feeds a test that chooses among accelerators, or that leads to CUDA code that
// stays.
inline constexpr Marks kDecides = 1U << 17;
inline constexpr Marks kGuards = 1U << 18;

// Only sources.
inline constexpr Marks kDecided = 1U << 19;  // It depends on CUDA code that is left as it is.
inline constexpr Marks kAsksCuda = 1U << 20;
inline constexpr Marks kInteger = 1U << 21;
inline constexpr Marks kNoInteger = 1U << 22;
inline constexpr Marks kNamedIndex = 1U << 23;  // From a parameter such as `rank`.
inline constexpr Marks kProperties = 1U << 24;  // From `get_device_properties`.
inline constexpr Marks kCudaText = 1U << 25;
}  // namespace mark

enum class Link : uint8_t {
  kSame,    // The value itself, or a container of it.
  kPart,    // Part of a longer text.
  kTerm,    // An operand that may be a number or a text.
  kLoose,   // One of several things that are unpacked together.
  kObject,  // A string that becomes a `torch.device`.
  kTest,    // An operand of a truth value.
};

// A vertex is a node of the tree, or a hub with an id beyond the tree's.
class ValueGraph {
 public:
  explicit ValueGraph(size_t nodes) : vertices_(nodes) {}

  NodeId NewHub();
  void Connect(NodeId from, NodeId to, Link link = Link::kSame);
  // Things that are compared are of one sort.
  void Compare(NodeId a, NodeId b);
  void MarkUse(NodeId id, Marks marks);
  void MarkSource(NodeId id, Marks marks);
  // Spreads the marks. Add every edge first.
  void Settle();

  Marks Uses(NodeId id) const { return At(id).uses; }
  Marks Sources(NodeId id) const { return At(id).sources; }
  bool HasInput(NodeId id) const { return !At(id).inputs.empty(); }
  bool HasOutput(NodeId id) const { return !At(id).outputs.empty(); }

 private:
  struct Edge {
    NodeId other;
    Link link;
  };
  struct Vertex {
    std::vector<Edge> inputs;
    std::vector<Edge> outputs;
    std::vector<NodeId> compared;
    Marks uses = 0;
    Marks sources = 0;
  };

  Vertex& At(NodeId id) { return vertices_[static_cast<size_t>(id)]; }
  const Vertex& At(NodeId id) const { return vertices_[static_cast<size_t>(id)]; }

  std::vector<Vertex> vertices_;
  std::vector<NodeId> pending_;
};

}  // namespace irtool::retarget
