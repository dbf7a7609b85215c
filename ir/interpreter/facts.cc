#include "ir/interpreter/facts.h"

namespace irtool::interpreter {

std::string Dimension::Text() const {
  if (expression != nullptr) return expression->Text();
  return number >= 0 ? std::to_string(number) : "?";
}

std::string Facts::Text() const {
  std::string text = of == Of::kTensorOfAnyRank ? "…" : "";
  for (const Dimension size : sizes) {
    const std::string own = size.Text();
    text += (text.empty() ? "" : "×") + (own.find(' ') == own.npos ? own : "(" + own + ")");
  }
  return text.empty() ? "a scalar" : text;
}

Dimension FactTable::DimensionOf(const Size& size) {
  if (const std::optional<int64_t> number = size.number()) return {std::max<int64_t>(*number, -1)};
  return {.expression = &sizes_.try_emplace(size.Text(), size).first->second};
}

const Facts* FactTable::Common(const Facts* a, const Facts* b) {
  if (a == b) return a;
  if (a == nullptr || b == nullptr || a->of != b->of || a->of == Facts::Of::kNumber ||
      a->sizes.size() != b->sizes.size())
    return nullptr;
  Facts both = *a;
  if (a->dtype != b->dtype) both.dtype = nullptr;
  for (size_t i = 0; i < both.sizes.size(); ++i) {
    if (a->sizes[i] != b->sizes[i]) both.sizes[i] = {};
  }
  return Keep(std::move(both));
}

}  // namespace irtool::interpreter
