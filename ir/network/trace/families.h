// What a vertex is for, which gives its colour.
#pragma once

#include "ir/network/trace/builder.h"

namespace irtool::network {

// By its row in the operator table.
Family ListedFamily(const Vertex& vertex);
// Of the user's layer or function, by what it computes: the vertices from `begin` on.
Family ComputedFamily(GraphBuilder& builder, size_t begin);

}  // namespace irtool::network
