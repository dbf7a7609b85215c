// What is known of an unknown tensor, or of an unknown number that is an expression of named sizes.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/operators/size.h"

namespace irtool::interpreter {

// A number, an expression, or neither if it is not known.
struct Dimension {
  int64_t number = -1;
  const Size* expression = nullptr;

  // "?" if it is not known.
  std::string Text() const;
  auto operator<=>(const Dimension&) const = default;
};

// Each is kept once, so equal ones have one address.
struct Facts {
  enum class Of : uint8_t { kNumber, kTensor, kTensorOfAnyRank };

  Of of = Of::kTensorOfAnyRank;
  std::vector<Dimension> sizes;  // Of a number, itself. Of a tensor of any rank, its last ones.
  const std::string* dtype = nullptr;

  // `2×3`, or `…×3`.
  std::string Text() const;
  auto operator<=>(const Facts&) const = default;
};

class FactTable {
 public:
  const Facts* Keep(Facts facts) { return &*facts_.insert(std::move(facts)).first; }
  Dimension DimensionOf(const Size& size);
  // What holds of both. Null if nothing does.
  const Facts* Common(const Facts* a, const Facts* b);

 private:
  std::set<Facts> facts_;
  std::map<std::string, Size> sizes_;
};

}  // namespace irtool::interpreter
