// What a call of a network computes, across all its parts: the layers and operations in the order
// in which they run, and the values between them. It is plain data, for drawing.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "ir/interpreter/datum.h"
#include "ir/network/objects.h"
#include "ir/operators/operator.h"

namespace irtool::network {

inline constexpr size_t kNowhere = std::numeric_limits<size_t>::max();

enum class VertexKind : uint8_t {
  kInput,
  kOutput,
  kModule,
  kCall,
  kOperator,
  kBranch,
  kLoop,
  kOther,
};

// In a graph that compares two others.
enum class Change : uint8_t { kNone, kAdded, kRemoved, kChanged };

struct TensorShape {
  bool is_known = false;           // At least its rank is.
  std::vector<std::string> sizes;  // Each a number, an expression of names, or "?".
  std::string dtype;               // Empty if it is not known.

  auto operator<=>(const TensorShape&) const = default;
};

struct Vertex {
  VertexKind kind = VertexKind::kOther;
  std::string name;  // That of its item.
  std::string op;    // A dotted name, an operator's sign, or the head of a branch or loop.
  std::vector<std::string> arguments;  // A layer's constructor's, or those that are not tensors.
  std::string attribute;               // The path from the root to a layer.
  ObjectId object = kNoObject;         // That layer.
  size_t parent = kNowhere;            // It comes before its children.
  size_t arm = 0;
  std::vector<std::string> arms;   // Of a branch: `if x`, `else`.
  std::vector<std::string> hooks;  // Those that are registered on its value.
  bool unresolved = false;         // Source alone does not say what this is.
  std::string lost;                // Then, where track of it was lost, as "net.py, line 12".
  bool optional = false;  // An input with a default, or a layer that is there some number of times.
  Family family = Family::kNone;  // By its row in the operator table, or by what it computes.
  int64_t parameters = -1;
  std::string macs;  // Multiply-adds, as a number or an expression. Empty if they are not known.
  size_t file = kNowhere;
  int line = 0;
  // Where its expression begins and ends, with columns in bytes; else all zero.
  int end_line = 0;
  uint32_t column = 0;
  uint32_t end_column = 0;
  Change change = Change::kNone;
  std::string before;  // What it was, if it has changed.
};

using interpreter::Outlet;

// Only a vertex without children has links, except that a branch gets those of its tests.
struct Link {
  size_t from = 0;
  int part = Outlet::kWhole;
  size_t to = 0;
  std::string value;
  bool back = false;   // To the next pass of a loop.
  size_t operand = 0;  // Which of the tensors that `to` gets it is.
  TensorShape shape;
  Change change = Change::kNone;
};

// One that the root holds, whether it is called or not.
struct Layer {
  std::string attribute;
  std::string op;
  bool unresolved = false;
};

struct GraphFile {
  std::string path;
  std::string text;

  Position PositionOf(int line) const {
    return text.starts_with(kCellMark) ? Source::FromText(text).PositionOfLine(line)
                                       : Position{line, 1};
  }
};

// Something to say about a line.
struct Remark {
  std::string path;
  int line = 0;
  std::string text;
};

// A place where the call must raise.
struct Fault {
  Remark remark;
  int end_line = 0;  // As for a vertex.
  uint32_t column = 0;
  uint32_t end_column = 0;
  std::vector<Remark> origins;  // Of the sizes that do not fit.
};

struct Graph {
  std::string root;
  std::string focus;  // The path to the root, if this is a part of another graph.
  std::vector<Vertex> vertices;
  std::vector<Link> links;
  std::vector<Layer> layers;
  std::vector<GraphFile> files;
  int64_t parameters = -1;
  int64_t least_parameters = 0;  // Where some are not known, the others.
  bool is_live = false;          // The network was really built.
  bool has_input = false;        // Its shapes were followed from those of its inputs.
  std::string macs;              // As for a vertex.
  bool has_outputs = false;      // It is known which tensors the call gives.
  std::vector<TensorShape> outputs;
  std::vector<Fault> faults;
  bool is_whole = false;              // Track was lost nowhere.
  std::vector<std::string> compared;  // The names of the old and the new model, if it has changes.
  std::vector<std::string> notes;     // What the reader must know, such as that it is incomplete.
};

}  // namespace irtool::network
