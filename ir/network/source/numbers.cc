// The functions of `math`, and the short vectors of NumPy and PyTorch, with which constructors work
// out widths, depths and rates.
#include <algorithm>
#include <cmath>
#include <map>

#include "ir/network/source/interpreter.h"
#include "ir/support/words.h"

namespace irtool::network {
namespace {

std::optional<double> Apply(std::string_view name, double x) {
  if (name == "log") return std::log(x);
  if (name == "log2") return std::log2(x);
  if (name == "sqrt") return std::sqrt(x);
  if (name == "exp") return std::exp(x);
  if (name == "round") return std::nearbyint(x);
  if (name == "ceil") return std::ceil(x);
  if (name == "floor") return std::floor(x);
  if (name == "int" || name == "long") return std::trunc(x);
  return std::nullopt;
}

}  // namespace

ObjectId Interpreter::Array(ObjectIds items) {
  const auto is_number = [&](ObjectId item) {
    return (*this)[item].IsNumber() || item == kUnknown;
  };
  if (!std::ranges::all_of(items, is_number)) return kUnknown;
  return New({.sort = Sort::kList, .text = "array", .items = std::move(items)});
}

ObjectId Interpreter::Elementwise(ObjectId left, Variant operation, ObjectId right) {
  const SourceObject& a = (*this)[left];
  const SourceObject& b = (*this)[right];
  const auto fits = [](const SourceObject& thing) {
    return thing.IsNumber() || (thing.IsArray() && !thing.open);
  };
  if (!fits(a) || !fits(b) || (a.IsArray() && b.IsArray() && a.items.size() != b.items.size()))
    return kUnknown;
  ObjectIds items;
  for (size_t i = 0; i < std::max(a.items.size(), b.items.size()); ++i) {
    items.push_back(
        Arithmetic(a.IsArray() ? a.items[i] : left, operation, b.IsArray() ? b.items[i] : right));
  }
  return Array(items);
}

ObjectId Interpreter::Linspace(const Passed& arguments) {
  constexpr double kLongest = 4096;
  const SourceObject& count = (*this)[arguments.At(2)];
  if (count.sort != Sort::kInt || count.number > kLongest) return kUnknown;
  const ObjectId span = Arithmetic(arguments.At(1), Variant::kSub, arguments.At(0));
  ObjectIds items;
  for (int i = 0; i < count.number; ++i) {
    const ObjectId share = Number(i / std::max(count.number - 1, 1.0), Sort::kFloat);
    items.push_back(
        Arithmetic(arguments.At(0), Variant::kAdd, Arithmetic(span, Variant::kMult, share)));
  }
  return Array(items);
}

// `rest` are the arguments after the first, or those of a method.
ObjectId Interpreter::CallNumeric(std::string_view name, ObjectId first, const Passed& rest) {
  const SourceObject& thing = (*this)[first];
  if (rest.open || thing.open || (!thing.IsNumber() && !thing.IsSequence())) return kUnknown;
  if (Words{"pow power divide"}.Contains(name))
    return Arithmetic(first, name == "divide" ? Variant::kDiv : Variant::kPow, rest.At(0));
  if (name == "astype" && (*this)[rest.At(0)].text == "builtins.int")
    return CallNumeric("int", first, {});
  if (!rest.positional.empty()) return kUnknown;
  if (name == "item" || name == "tolist")
    return thing.IsNumber() ? first : (name == "item" ? kUnknown : List(thing.items));
  if (thing.IsNumber()) {
    const std::optional<double> result =
        rest.keywords.empty() ? Apply(name, thing.number) : std::nullopt;
    return result ? Number(*result, name == "int" || name == "long" ? Sort::kInt : Sort::kFloat)
                  : kUnknown;
  }
  if (std::ranges::any_of(thing.items, [&](ObjectId item) { return !(*this)[item].IsNumber(); }))
    return kUnknown;
  if (name == "unique" && rest.keywords.size() == 1 && rest.keywords[0].first == "return_counts") {
    std::map<double, int> counts;
    for (const ObjectId item : thing.items) ++counts[(*this)[item].number];
    ObjectIds columns[2];
    for (const auto& [value, count] : counts) {
      columns[0].push_back(Number(value, (*this)[thing.items[0]].sort));
      columns[1].push_back(Number(count));
    }
    return List({Array(columns[0]), Array(columns[1])}, false, Sort::kTuple);
  }
  if (!rest.keywords.empty()) return kUnknown;
  if (Words{"array asarray tensor"}.Contains(name)) return Array(thing.items);
  if (Words{"sum min max"}.Contains(name)) return CallOnItems(name, {{first}});
  if (name != "diff" && !Apply(name, 1)) return kUnknown;
  ObjectIds items;
  for (size_t i = name == "diff" ? 1 : 0; i < thing.items.size(); ++i) {
    items.push_back(name == "diff" ? Arithmetic(thing.items[i], Variant::kSub, thing.items[i - 1])
                                   : CallNumeric(name, thing.items[i], {}));
  }
  return Array(items);
}

}  // namespace irtool::network
