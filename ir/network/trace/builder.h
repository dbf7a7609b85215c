// Collects a graph while a network is traced, and then drops what shows nothing.
#pragma once

#include "ir/network/graph/graph.h"

namespace irtool::network {

class GraphBuilder {
 public:
  // The vertex and arm in which new vertices stand.
  std::pair<size_t, size_t> place{kNowhere, 0};

  Graph& graph() { return graph_; }
  Vertex& operator[](size_t vertex) { return graph_.vertices[vertex]; }
  size_t size() const { return graph_.vertices.size(); }

  size_t Add(Vertex vertex);
  void Connect(Outlet from, size_t to, const std::string& value, size_t operand, TensorShape shape);
  bool IsUsed(size_t vertex) const { return states_[vertex].is_used; }
  // Whether it is a layer or an operation, and is still there.
  bool IsWork(size_t vertex) const;
  std::vector<size_t> WorkIn(size_t begin, size_t end) const;
  bool HasWorkFrom(size_t begin) const;

  // A branch or loop will go, and its children move up.
  void Dissolve(size_t vertex) { states_[vertex].is_dissolved = true; }
  // The vertices in a range will go. What they feed is then fed by `heir`, if there is one.
  void Discard(size_t begin, size_t end, size_t heir = kNowhere);
  void Restore(size_t vertex) { states_[vertex] = {}; }
  // Each vertex of one range becomes its like in an earlier one, links and all.
  void Fold(std::pair<size_t, size_t> later, std::pair<size_t, size_t> into);
  // A `break` or `continue` stays if a branch decides it, and its loop stays.
  void MarkJump(size_t vertex) { states_[vertex].is_jump = true; }

  Graph Finish(bool keeps_all);

 private:
  struct State {
    size_t heir = kNowhere;
    bool is_gone = false;
    bool is_folded = false;
    bool is_dissolved = false;
    bool is_used = false;
    bool is_jump = false;
  };

  // kNowhere if it has gone without an heir.
  size_t Survivor(size_t vertex) const;
  void Splice();
  std::vector<bool> Needed(bool keeps_all) const;

  Graph graph_;
  std::vector<State> states_;
};

}  // namespace irtool::network
