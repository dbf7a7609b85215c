#include "ir/interpreter/shapes/parameters.h"

#include <algorithm>
#include <unordered_set>

#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/library.h"

namespace irtool::interpreter {
namespace {

// Whether an attribute's value may be, or hold, a parameter that does not show.
bool MayHide(Datum value, bool is_child) {
  return std::ranges::any_of(Alternatives(value), [&](Datum each) {
    return IsParameter(each) ||
           (is_child && each.is_object() && (each.is_vague() || IsLayer(each))) ||
           (each.Is(Type::kUnknown) && (each->sorts & sort::kLost) != 0);
  });
}

// Calls `take` with the keys that lead to each parameter.
template <typename Take>
class Walker {
 public:
  Walker(Machine& m, bool recurses, const Take& take) : m_(m), recurses_(recurses), take_(take) {}

  // Whether it has seen them all.
  bool Walk(Datum layer) {
    constexpr size_t kDeepest = 200;
    if (std::ranges::count(open_, layer) > 0) return true;
    if (open_.size() > kDeepest || m_.is_exhausted()) return false;
    const bool is_opaque = layer->cls->is_open &&
                           (layer->cls->site.module == nullptr || !layer->cls->is_stand_in) &&
                           std::ranges::any_of(layer->cls->items(), [&](Datum cls) {
                             return cls->is_open && cls->site.module == nullptr &&
                                    !library::IsStateless(DottedNameOf(m_, cls));
                           });
    bool is_whole = layer->contents.lost.module == nullptr && !is_opaque;
    if (layer->attributes == nullptr) return is_whole;
    open_.push_back(layer);
    // The frameworks list a layer's own before its children's.
    for (const bool of_children : {false, true}) {
      for (const Entry& entry : layer->attributes->table().entries()) {
        if (entry.is_child == of_children && (recurses_ || !of_children))
          is_whole &= Visit(layer, entry);
      }
    }
    open_.pop_back();
    ++m_.steps;
    return is_whole;
  }

 private:
  bool Visit(Datum layer, const Entry& entry) {
    const Datum value = entry.value;
    if (!value.is_object()) return true;
    keys_.push_back(entry.key);
    bool is_whole = entry.key.Is(Type::kStr) || !(IsLayer(value) || IsParameter(value));
    if (IsParameter(value)) {
      take_(keys_, value);
    } else if (entry.is_child && IsLayer(value)) {
      is_whole &= Walk(value);
    } else if (value.is_sequence() && !FindInClass(m_, layer->cls, m_.Intern("add_module"))) {
      // MindSpore takes in a list of parameters.
      const bool has_any = std::ranges::any_of(value->items(), IsParameter);
      is_whole &= !has_any || (value->contents.items.is_exact() &&
                               std::ranges::all_of(value->items(), IsParameter));
      for (const Datum item : value->items()) {
        if (IsParameter(item)) take_(keys_, item);
      }
    } else if (value.is_vague()) {
      is_whole &= !MayHide(value, entry.is_child);
    }
    keys_.pop_back();
    return is_whole;
  }

  Machine& m_;
  bool recurses_;
  const Take& take_;
  Data keys_;
  Data open_;
};

}  // namespace

Parameters ParametersOf(Machine& m, Datum layer, bool recurses) {
  Parameters all;
  const auto take = [&](const Data& keys, Datum parameter) {
    std::string path;
    for (const Datum key : keys)
      path.append(path.empty() ? "" : ".").append(key.Is(Type::kStr) ? key.text() : "*");
    all.named.emplace_back(std::move(path), parameter);
  };
  all.is_whole = IsLayer(layer) && Walker(m, recurses, take).Walk(layer);
  return all;
}

ParameterCount CountParameters(Machine& m, Datum layer) {
  ParameterCount count;
  std::unordered_set<const Object*> seen;
  bool has_sizes = true;
  const auto take = [&](const Data& /*keys*/, Datum parameter) {
    if (!seen.insert(parameter.object()).second) return;
    const Facts* facts = TensorFacts(parameter);
    bool is_known = facts != nullptr && facts->of == Facts::Of::kTensor;
    int64_t elements = 1;
    for (size_t i = 0; is_known && i < facts->sizes.size(); ++i)
      is_known = facts->sizes[i].number >= 0 &&
                 !__builtin_mul_overflow(elements, facts->sizes[i].number, &elements);
    is_known = is_known && !__builtin_add_overflow(count.known, elements, &elements);
    if (is_known) count.known = elements;
    has_sizes &= is_known;
  };
  count.is_exact = IsLayer(layer) && Walker(m, true, take).Walk(layer) && has_sizes;
  return count;
}

}  // namespace irtool::interpreter
