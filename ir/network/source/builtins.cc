// The builtins and `math` functions that constructors use to count and arrange layers.
#include <algorithm>
#include <cmath>

#include "ir/network/source/interpreter.h"
#include "ir/words.h"

namespace irtool::network {

ObjectId Interpreter::CallBuiltin(std::string_view name, const Passed& arguments) {
  if (name == "dict") return CallMethod(List({}, false, Sort::kDict), "update", arguments);
  if (arguments.positional.empty()) return name == "list" || name == "tuple" ? List({}) : kUnknown;
  if (arguments.open) return kUnknown;
  const ObjectId first = arguments.positional[0];
  const Thing& thing = (*this)[first];
  const std::optional<std::string> attribute = TextOf(arguments.At(1));

  if (name == "setattr" && arguments.positional.size() == 3) {
    SetAttribute(first, attribute.value_or("*"), arguments.At(2));
  } else if (name == "getattr" && attribute) {
    const ObjectId found = Attribute(first, *attribute);
    return found != kNoObject ? found : kUnknown;
  } else if (name == "isinstance") {
    return IsInstance(first, arguments.At(1));
  } else if (name == "str" && TextOf(first)) {
    return String(*TextOf(first));
  } else if (name == "bool") {
    return Boolean(Truth(first));
  } else if (Words{"int float round ceil floor abs"}.Contains(name)) {
    if (!thing.IsNumber() || arguments.positional.size() > 1) return kUnknown;
    if (name == "float" || name == "abs") {
      return name == "abs" ? Number(std::abs(thing.number), thing.sort)
                           : Number(thing.number, Sort::kFloat);
    }
    if (name == "ceil" || name == "floor") {
      return Number(name == "ceil" ? std::ceil(thing.number) : std::floor(thing.number));
    }
    return Number(name == "int" ? std::trunc(thing.number) : std::nearbyint(thing.number));
  } else if (name == "range") {
    return Range(arguments);
  } else if (Words{"list tuple reversed len sum min max enumerate zip"}.Contains(name)) {
    return CallOnItems(name, arguments);
  }
  return kUnknown;
}

ObjectId Interpreter::IsInstance(ObjectId value, ObjectId type) {
  const Sort sort = (*this)[value].sort;
  if (sort < Sort::kNone || sort > Sort::kDict) return kUnknown;
  constexpr std::string_view kNames[] = {"NoneType", "bool int", "int",  "float",
                                         "str",      "tuple",    "list", "dict"};
  const Words names{kNames[static_cast<size_t>(sort) - static_cast<size_t>(Sort::kNone)]};
  bool unsure = false;
  for (const ObjectId each :
       (*this)[type].sort == Sort::kTuple ? (*this)[type].items : ObjectIds{type}) {
    constexpr std::string_view kPrefix = "builtins.";
    const std::string& text = (*this)[each].text;
    if (text.starts_with(kPrefix) && names.Contains(text.substr(kPrefix.size())))
      return Boolean(true);
    unsure |= !text.starts_with(kPrefix) && (*this)[each].sort != Sort::kClass;
  }
  return unsure ? kUnknown : Boolean(false);
}

ObjectId Interpreter::Range(const Passed& arguments) {
  constexpr double kLongest = 16384;
  std::vector<double> bounds;
  for (const ObjectId bound : arguments.positional) {
    if ((*this)[bound].sort != Sort::kInt) return List({kUnknown}, true);
    bounds.push_back((*this)[bound].number);
  }
  if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
  const double step = bounds.size() > 2 ? bounds[2] : 1;
  const double count = std::ceil((bounds[1] - bounds[0]) / step);
  if (step == 0 || count > kLongest) return List({kUnknown}, true);
  ObjectIds items;
  for (int i = 0; i < count; ++i) items.push_back(Number(bounds[0] + i * step));
  return List(items);
}

ObjectId Interpreter::CallOnItems(std::string_view name, const Passed& arguments) {
  Thing list = ItemsOf(arguments.positional[0]);
  if (name == "reversed") std::ranges::reverse(list.items);
  if (name == "list" || name == "tuple" || name == "reversed") {
    return List(list.items, list.open, name == "tuple" ? Sort::kTuple : Sort::kList);
  }
  if (name == "len") return list.open ? kUnknown : Number(static_cast<double>(list.items.size()));

  if (name == "enumerate" || name == "zip") {
    std::vector<Thing> columns;
    if (name == "enumerate") {
      ObjectId start = arguments.keywords.empty() ? arguments.At(1) : arguments.keywords[0].second;
      if (start == kNoObject) start = Number(0);
      const ObjectId end = Arithmetic(start, Variant::kAdd, CallOnItems("len", arguments));
      columns = {ItemsOf(Range({{start, end}})), list};
    }
    for (const ObjectId each : name == "zip" ? arguments.positional : ObjectIds()) {
      columns.push_back(ItemsOf(each));
    }
    const bool open = std::ranges::any_of(columns, &Thing::open);
    const auto size = [](const Thing& column) { return column.items.size(); };
    ObjectIds rows;
    while (rows.size() < (open ? 1 : size(*std::ranges::min_element(columns, {}, size)))) {
      ObjectIds row;
      for (const Thing& column : columns)
        row.push_back(open ? AnyOf(column.items) : column.items[rows.size()]);
      rows.push_back(List(row, false, Sort::kTuple));
    }
    return List(rows, open);
  }

  if (arguments.positional.size() > 1) list = {.items = arguments.positional};
  if (list.open || !arguments.keywords.empty()) return kUnknown;
  ObjectId result = name == "sum" ? Number(0) : kNoObject;
  for (const ObjectId item : list.items) {
    if (!(*this)[item].IsNumber()) return kUnknown;
    if (name == "sum") {
      result = Arithmetic(result, Variant::kAdd, item);
    } else if (result == kNoObject ||
               ((*this)[item].number < (*this)[result].number) == (name == "min")) {
      result = item;
    }
  }
  return result;
}

}  // namespace irtool::network
