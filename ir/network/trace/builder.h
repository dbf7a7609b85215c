// Collects a graph while a network is traced, and then drops what shows nothing.
#pragma once

#include "ir/network/graph/graph.h"

namespace irtool::network {

class GraphBuilder {
 public:
  // Makes a vertex the parent of those that are added while this lives.
  class Inside {
   public:
    Inside(GraphBuilder& builder, size_t parent, size_t arm = 0);
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;
    ~Inside() { builder_.place_ = outer_; }

   private:
    GraphBuilder& builder_;
    std::pair<size_t, size_t> outer_;
  };

  Graph& graph() { return graph_; }
  Vertex& operator[](size_t vertex) { return graph_.vertices[vertex]; }
  size_t size() const { return graph_.vertices.size(); }

  size_t Add(Vertex vertex);
  void Connect(Outlet from, size_t to, const std::string& value, size_t operand, bool back);
  bool IsUsed(size_t vertex) const { return used_[vertex]; }
  // The vertex will go. Its children move up, and its users get what it got.
  void Dissolve(size_t vertex) { dissolved_[vertex] = true; }
  // A `break` or `continue` stays if a branch decides it, and its loop stays.
  void MarkJump(size_t vertex) { jumps_.push_back(vertex); }
  // Takes a branch or loop back if nothing was added after it.
  void DropIfEmpty(size_t vertex);

  Graph Finish();

 private:
  void Splice();
  std::vector<bool> Needed() const;

  Graph graph_;
  std::pair<size_t, size_t> place_{kNowhere, 0};
  std::vector<size_t> jumps_;
  std::vector<bool> used_;
  std::vector<bool> dissolved_;
};

}  // namespace irtool::network
