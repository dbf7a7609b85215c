#include "rewrite/passes/retarget/value_graph.h"

namespace irtool::retarget {
namespace {

using namespace mark;

constexpr Marks kAccelerated = kDevice | kBackend | kTarget;

Marks Backwards(Link link, Marks uses) {
  switch (link) {
    case Link::kSame:
      return uses;
    case Link::kPart:
      return uses & (kAccelerated | kPath | kKey | kDissected);
    case Link::kTerm:
      return uses & (kAccelerated | kPath | kKey | kUnseen | kOutside | kNotTorch | kDecides);
    case Link::kLoose:
      return (uses & (kAccelerated | kUnseen)) != 0 ? kOutside : uses & kOutside;
    case Link::kObject:
      return uses & (kPath | kRival | kDissected | kNotTorch | kDecides);
    case Link::kTest:
      return uses & (kDecides | kGuards);
  }
  return 0;
}

Marks Forwards(Link link, Marks sources) {
  switch (link) {
    case Link::kSame:
      return sources;
    case Link::kPart:
      return kNoInteger | (sources & kCudaText);
    case Link::kTerm:
      return sources &
             (kInteger | kNoInteger | kNamedIndex | kIndex | kAsksCuda | kDecided | kCudaText);
    case Link::kLoose:
      return kUnseen | kNoInteger;
    case Link::kObject:
      return sources & (kPath | kRival | kDissected | kNotTorch | kDecided);
    case Link::kTest:
      return sources & (kAsksCuda | kDecided);
  }
  return 0;
}

}  // namespace

NodeId ValueGraph::NewHub() {
  vertices_.emplace_back();
  return static_cast<NodeId>(vertices_.size() - 1);
}

void ValueGraph::Connect(NodeId from, NodeId to, Link link) {
  if (from == kNoNode || to == kNoNode) return;
  At(from).outputs.push_back({to, link});
  At(to).inputs.push_back({from, link});
}

void ValueGraph::Compare(NodeId a, NodeId b) {
  if (a == kNoNode || b == kNoNode) return;
  At(a).compared.push_back(b);
  At(b).compared.push_back(a);
  MarkUse(a, kCompared);
}

void ValueGraph::MarkUse(NodeId id, Marks marks) {
  if (id == kNoNode || (marks & ~At(id).uses) == 0) return;
  At(id).uses |= marks;
  At(id).sources |= marks & kOfValue;
  pending_.push_back(id);
}

void ValueGraph::MarkSource(NodeId id, Marks marks) {
  if (id == kNoNode || (marks & ~At(id).sources) == 0) return;
  At(id).sources |= marks;
  At(id).uses |= marks & kRival;  // So that the other values that arrive here learn of it.
  pending_.push_back(id);
}

void ValueGraph::Settle() {
  while (!pending_.empty()) {
    const NodeId id = pending_.back();
    pending_.pop_back();
    const Vertex& vertex = At(id);
    for (const auto [input, link] : vertex.inputs) MarkUse(input, Backwards(link, vertex.uses));
    for (const auto [output, link] : vertex.outputs)
      MarkSource(output, Forwards(link, vertex.sources));
    for (const NodeId other : vertex.compared) {
      MarkUse(id, vertex.sources & kOfValue);
      MarkUse(other, vertex.sources & kOfValue);
    }
  }
}

}  // namespace irtool::retarget
