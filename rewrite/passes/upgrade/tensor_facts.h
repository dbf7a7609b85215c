// Whether an expression is one tensor, and its dtype and rank where the source proves them.
#pragma once

#include <string>

#include "rewrite/rule.h"

namespace irtool::upgrade {

enum class Dtype : uint8_t { kUnknown, kBool, kUint8, kInt, kFloat, kComplex };

struct Facts {
  enum class Kind : uint8_t { kUnknown, kNumber, kTensor };
  Kind kind = Kind::kUnknown;
  Dtype dtype = Dtype::kUnknown;
  int rank = -1;
  bool is_input = false;  // It is a network's input, or made of one without a change of dtype.

  bool is_tensor() const { return kind == Kind::kTensor; }
  bool is_number() const { return kind == Kind::kNumber; }
  bool is_integral() const { return dtype >= Dtype::kBool && dtype <= Dtype::kInt; }
};

Facts FactsOf(RuleContext& context, NodeId expression);

// The one expression that a variable or an attribute of `self` holds here; else the node itself.
NodeId SoleValue(RuleContext& context, NodeId expression);
// The dotted name of the library function that a call calls, or of the class of the layer. Or
// empty.
std::string LibraryCallee(RuleContext& context, NodeId call);
// The value of a keyword argument, or kNoNode.
NodeId KeywordOf(const Tree& tree, NodeId call, std::string_view keyword);

}  // namespace irtool::upgrade
