// The methods whose new spelling depends on more than their keywords. Each is a Method::decide
// or a Method::for_any_receiver.
#pragma once

#include "rewrite/passes/tensor_methods/old_call.h"

namespace irtool::tensor_methods {

// reductions.cc
Answer AxisByPosition(const OldCall& call);
Answer Sum(const OldCall& call);
Answer Prod(const OldCall& call);
Answer Any(const OldCall& call);
Answer Extreme(const OldCall& call);
Answer Argmax(const OldCall& call);
Answer Spread(const OldCall& call);
Answer Median(const OldCall& call);
Answer Cumsum(const OldCall& call);
Answer CountNonzero(const OldCall& call);
Answer Topk(const OldCall& call);

// shapes.cc
Answer Transpose(const OldCall& call);
Answer TransposeAny(const OldCall& call);
Answer FlattenAny(const OldCall& call);
Answer Flatten(const OldCall& call);
Answer Tile(const OldCall& call);
Answer Repeat(const OldCall& call);
Answer Gather(const OldCall& call);
Answer Take(const OldCall& call);
Answer Select(const OldCall& call);
Answer Where(const OldCall& call);

// arithmetic.cc
Answer Add(const OldCall& call);
Answer Sub(const OldCall& call);
Answer Div(const OldCall& call);
Answer ScaledProduct(const OldCall& call);
Answer Addcdiv(const OldCall& call);

}  // namespace irtool::tensor_methods
