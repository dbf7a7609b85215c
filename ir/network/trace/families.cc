#include "ir/network/trace/families.h"

#include <set>

#include "ir/operators/library.h"
#include "ir/support/text.h"

namespace irtool::network {
namespace {

bool IsOperation(const Vertex& vertex) {
  return vertex.op.starts_with("Tensor.") || vertex.op.starts_with("torch.") ||
         vertex.op.starts_with("mindspore.");
}

Operator RowOf(const Vertex& vertex) {
  return IsOperation(vertex) ? operators::Spelled(library::LastPart(vertex.op)) : Operator();
}

}  // namespace

Family ListedFamily(const Vertex& vertex) {
  if (vertex.kind == VertexKind::kOther)
    return vertex.op == "getitem" || vertex.op == "return" ? Family::kLayout : Family::kNone;
  if (vertex.op == "@") return operators::FamilyOf("matmul");
  if (!IsOperation(vertex)) return Family::kNone;
  const std::string name = Replaced(Lowered(library::LastPart(vertex.op)), "_", "");
  return operators::FamilyOf(name.substr(name.starts_with("lazy") ? 4 : 0));
}

Family ComputedFamily(GraphBuilder& builder, size_t begin) {
  std::set<Family> families;
  bool weighs = false;
  bool rearranges = true;
  for (size_t id = begin; id < builder.size(); ++id) {
    if (!builder.IsWork(id)) continue;
    const Vertex& vertex = builder[id];
    const Operator row = RowOf(vertex);
    families.insert(vertex.family);
    if (row.Has(Trait::kScales)) families.insert(Family::kNormalisation);
    if (row.Has(Trait::kRandom) && vertex.family == Family::kNone)
      families.insert(Family::kDropout);
    weighs |= row.Has(Trait::kWeighs);
    rearranges &= vertex.family == Family::kLayout;
    // A layer inside it counts as one thing.
    while (vertex.kind == VertexKind::kModule && id + 1 < builder.size() &&
           builder[id + 1].parent != kNowhere &&
           builder[id + 1].parent >= static_cast<size_t>(&vertex - &builder[0]))
      ++id;
    if (vertex.kind == VertexKind::kModule && vertex.family == Family::kAttention &&
        !IsOperation(vertex))
      return Family::kNone;
  }
  if (families.contains(Family::kAttention) || (weighs && families.contains(Family::kLinear)))
    return Family::kAttention;
  for (const Family family : {Family::kConvolution, Family::kLinear, Family::kNormalisation,
                              Family::kResampling, Family::kDropout, Family::kActivation}) {
    if (families.contains(family)) return family;
  }
  return rearranges && !families.empty() ? Family::kLayout : Family::kNone;
}

}  // namespace irtool::network
