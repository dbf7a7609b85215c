#include "ir/network/trace/measures.h"

#include <algorithm>

#include "ir/interpreter/shapes/tensors.h"

namespace irtool::network {

using namespace interpreter;

TensorShape ShapeOf(Datum tensor) {
  const Facts* facts = TensorFacts(tensor);
  if (facts == nullptr || facts->of != Facts::Of::kTensor) return {};
  TensorShape shape{.is_known = true, .dtype = facts->dtype != nullptr ? *facts->dtype : ""};
  for (const Dimension size : facts->sizes) shape.sizes.push_back(size.Text());
  return shape;
}

std::optional<std::vector<TensorShape>> ShapesIn(Datum result, int depth) {
  constexpr int kDeepest = 8;
  using Shapes = std::vector<TensorShape>;
  if (TensorFacts(result) != nullptr) return Shapes{ShapeOf(result)};
  if (!result || depth > kDeepest) return std::nullopt;
  if (result.Is(Type::kUnknown)) {
    if ((result->sorts & ~(sort::kNumber | sort::kNone | sort::kStr)) == 0) return Shapes();
    return result->sorts == sort::kTorchTensor ? std::optional(Shapes(1)) : std::nullopt;
  }
  if (result.Is(Type::kChoice)) {
    std::optional<Shapes> first = ShapesIn(result->items()[0], depth + 1);
    const auto agrees = [&](Datum each) { return ShapesIn(each, depth + 1) == first; };
    return std::ranges::all_of(result->items(), agrees) ? first : std::nullopt;
  }
  // A short vector that a constructor worked out.
  if (result.Is(Type::kInstance) && result->cls->is_stand_in && !IsLayer(result))
    return std::nullopt;
  // An object of the user's own may be the whole result. Inside one, it is state, such as a cache.
  if (!result.is_sequence() && !result.Is(Type::kDict))
    return depth == 0 && result.Is(Type::kInstance) ? std::nullopt : std::optional(Shapes());
  if (!result->contents.items.is_exact()) return std::nullopt;
  Data parts = result->items();
  for (const Entry& entry : result->table().entries()) parts.push_back(entry.value);
  Shapes all;
  for (const Datum part : parts) {
    const std::optional<Shapes> own = ShapesIn(part, depth + 1);
    if (!own) return std::nullopt;
    all.insert(all.end(), own->begin(), own->end());
  }
  return all;
}

std::string CostText(Datum cost) {
  const Dimension dimension = DimensionOf(cost);
  return dimension == Dimension() ? "" : dimension.Text();
}

Meter::Meter(Machine& m) : m_(m), problems_(m.problems.size()) {
  if (!m.shapes.has_input) return;
  before_ = Cost(m);
  SetCost(m, Int(0));
}

Meter::~Meter() {
  if (before_) AddCost(m_, before_);
}

std::string Meter::Read() {
  return before_ && m_.problems.size() == problems_ ? CostText(Cost(m_)) : "";
}

}  // namespace irtool::network
