// The builtins and `math` functions that constructors use to count and arrange layers.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "ir/network/source/interpreter.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::network {

ObjectId Interpreter::CallBuiltin(std::string_view name, const Passed& arguments) {
  if (name == "dict") return CallMethod(List({}, false, Sort::kDict), "update", arguments);
  if (arguments.positional.empty()) return name == "list" || name == "tuple" ? List({}) : kUnknown;
  if (arguments.open) return kUnknown;
  const ObjectId first = arguments.positional[0];
  const SourceObject& thing = (*this)[first];
  const std::optional<std::string> attribute = TextOf(arguments.At(1));

  if (name == "setattr" && arguments.positional.size() == 3) {
    SetAttribute(first, attribute.value_or("*"), arguments.At(2));
  } else if ((name == "getattr" || name == "hasattr") && attribute) {
    const ObjectId found = Attribute(first, *attribute);
    if (found == kNoObject && *attribute != "training" && HasOnlyKnownAttributes(first)) {
      return name == "hasattr" ? Boolean(false) : arguments.At(2);
    }
    const bool is_sure = thing.sort >= Sort::kInstance && found != kNoObject &&
                         (*this)[found].sort > Sort::kChoice && (*this)[found].doubt <= thing.doubt;
    if (name == "hasattr") return is_sure ? Boolean(true) : kUnknown;
    return found != kNoObject ? found : kUnknown;
  } else if (name == "type" && thing.sort == Sort::kInstance) {
    return thing.callee;
  } else if (name == "str" && thing.sort == Sort::kClass) {
    const std::string file = std::filesystem::path(thing.definition.module->path()).stem();
    return String("<class '" + file + "." +
                  std::string(thing.definition.tree().Name(thing.definition.node)) + "'>");
  } else if (name == "int" && thing.sort == Sort::kStr && IsPosition(thing.text) &&
             arguments.positional.size() == 1) {
    return thing.text.empty() || thing.text == "*"
               ? kUnknown
               : Number(std::strtod(thing.text.c_str(), nullptr));
  } else if (name == "pow" && arguments.positional.size() == 2) {
    return Arithmetic(first, Variant::kPow, arguments.At(1));
  } else if (Words{"map filter any all set sorted"}.Contains(name)) {
    return CallOnEach(name, arguments);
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

bool Interpreter::HasOnlyKnownAttributes(ObjectId owner) {
  const SourceObject& thing = (*this)[owner];
  if (thing.sort != Sort::kInstance || thing.open || gave_up_) return false;
  return std::ranges::all_of(Lineage(thing.callee), [&](ObjectId base) {
    const SourceObject& each = (*this)[base];
    if (each.sort != Sort::kClass)
      return Words{"object Module Cell Sequential SequentialCell"}.Contains(
          library::LastPart(each.text));
    const auto defines = [&](const char* name) {
      return each.definition.module->names().Own(name, each.definition.node) != nullptr;
    };
    // Only these two ways to set an attribute are not followed.
    const Names& names = each.definition.module->names();
    return !defines("__getattr__") && !defines("__getattribute__") &&
           names.Occurrences("__dict__").empty() && names.Occurrences("vars").empty();
  });
}

std::optional<bool> Interpreter::IsInstanceOfClass(ObjectId instance, ObjectId type) {
  const ObjectIds lineage = Lineage((*this)[instance].callee);
  if (std::ranges::count(lineage, type) > 0) return true;
  const std::string& wanted = (*this)[type].text;
  const std::string_view last = library::LastPart(wanted);
  if (Words{"torch.nn.Module mindspore.nn.Cell"}.Contains(wanted) &&
      LibraryRole(instance) >= Role::kLayer)
    return true;
  const auto is_framework = [](const std::string& name) {
    return Words{"torch mindspore builtins"}.Contains(library::Package(name));
  };
  // The frameworks' public layers derive from private classes, and but for a few not from each
  // other.
  const bool is_leaf =
      is_framework(wanted) && !last.starts_with('_') && !Words{"Hardtanh object"}.Contains(last);
  const auto is_plain = [&](ObjectId base) {
    const SourceObject& each = (*this)[base];
    return each.sort == Sort::kClass ||
           (is_framework(each.text) && each.text.find("Lazy") == std::string::npos);
  };
  // An enumeration's members are not what its body assigns.
  const bool is_own =
      (*this)[type].sort == Sort::kClass && std::ranges::all_of(Lineage(type), is_plain);
  return (is_leaf || is_own) && std::ranges::all_of(lineage, is_plain) ? std::optional(false)
                                                                       : std::nullopt;
}

// Of a class, a function or a partial.
std::optional<bool> Interpreter::IsCodeOfType(ObjectId code, ObjectId type) {
  const std::string& wanted = (*this)[type].text;
  const std::string_view last = library::LastPart(wanted);
  const Sort sort = (*this)[code].sort;
  if (wanted == "functools.partial") return sort == Sort::kPartial;
  if (wanted.starts_with("builtins.") && Words{"str int float bool list tuple dict"}.Contains(last))
    return false;
  // Another class may be an enumeration, which can be iterated.
  const auto is_layer = [&](ObjectId base) {
    return (*this)[base].text.find(".nn.") != std::string::npos;
  };
  if (Words{"Sequence Iterable"}.Contains(last) &&
      (sort == Sort::kFunction || sort == Sort::kPartial ||
       std::ranges::any_of(Lineage(code), is_layer)))
    return false;
  return std::nullopt;
}

ObjectId Interpreter::IsInstance(ObjectId value, ObjectId type) {
  const Sort sort = (*this)[value].sort;
  const ObjectIds types =
      (*this)[type].sort == Sort::kTuple ? (*this)[type].items : ObjectIds{type};
  const bool is_code =
      sort == Sort::kClass || sort == Sort::kFunction || sort == Sort::kPartial ||
      (sort == Sort::kLibrary && Truth(value) == true && library::IsClassName((*this)[value].text));
  if (is_code || sort == Sort::kInstance) {
    std::optional<bool> any = false;
    for (const ObjectId each : types) {
      const std::optional<bool> is =
          is_code ? IsCodeOfType(value, each) : IsInstanceOfClass(value, each);
      if (is != false && any != true) any = is;
    }
    return Boolean(any);
  }
  if (sort < Sort::kNone || sort > Sort::kDict || (*this)[value].IsArray()) return kUnknown;
  constexpr std::string_view kNames[] = {"NoneType", "bool int", "int",  "float",
                                         "str",      "tuple",    "list", "dict"};
  const Words names{kNames[static_cast<size_t>(sort) - static_cast<size_t>(Sort::kNone)]};
  bool unsure = false;
  for (const ObjectId each : types) {
    constexpr std::string_view kPrefix = "builtins.";
    const std::string& text = (*this)[each].text;
    if (text.starts_with(kPrefix) && names.Contains(text.substr(kPrefix.size())))
      return Boolean(true);
    if (Words{"Sequence Iterable"}.Contains(library::LastPart(text))) {
      if (sort >= Sort::kStr && sort <= Sort::kList) return Boolean(true);
      if (sort < Sort::kStr) continue;
    }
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

ObjectId Interpreter::CallOnEach(std::string_view name, const Passed& arguments) {
  const bool calls = name == "map" || name == "filter";
  if (arguments.positional.size() != (calls ? 2 : 1) || !arguments.keywords.empty())
    return kUnknown;
  SourceObject list = ItemsOf(arguments.positional.back());
  if (name == "any" || name == "all") {
    for (const ObjectId item : list.open ? ObjectIds() : list.items) {
      if (Truth(item) == (name == "any")) return Boolean(name == "any");
      list.open |= !Truth(item);
    }
    return list.open ? kUnknown : Boolean(name == "all");
  }
  ObjectIds kept;
  for (const ObjectId item : list.items) {
    const ObjectId result = calls && (*this)[arguments.At(0)].sort != Sort::kNone
                                ? Call(arguments.At(0), {{item}}, {})
                                : item;
    const auto is_same = [&](ObjectId other) { return Equal(other, item) == true; };
    list.open |= name == "filter" ? !Truth(result) : !calls && !(*this)[item].IsNumber();
    if (name == "filter" ? Truth(result) == false
                         : name == "set" && std::ranges::any_of(kept, is_same))
      continue;
    kept.push_back(name == "map" ? result : item);
  }
  if (!calls)
    std::ranges::stable_sort(kept, {}, [&](ObjectId item) { return (*this)[item].number; });
  return List(kept, list.open);
}

ObjectId Interpreter::CallOnItems(std::string_view name, const Passed& arguments) {
  SourceObject list = ItemsOf(arguments.positional[0]);
  if (name == "reversed") std::ranges::reverse(list.items);
  if (name == "list" || name == "tuple" || name == "reversed") {
    return List(list.items, list.open, name == "tuple" ? Sort::kTuple : Sort::kList);
  }
  if (name == "len") return list.open ? kUnknown : Number(static_cast<double>(list.items.size()));

  if (name == "enumerate" || name == "zip") {
    std::vector<SourceObject> columns;
    if (name == "enumerate") {
      ObjectId start = arguments.keywords.empty() ? arguments.At(1) : arguments.keywords[0].second;
      if (start == kNoObject) start = Number(0);
      const ObjectId end = Arithmetic(start, Variant::kAdd, CallOnItems("len", arguments));
      columns = {ItemsOf(Range({{start, end}})), list};
    }
    for (const ObjectId each : name == "zip" ? arguments.positional : ObjectIds()) {
      columns.push_back(ItemsOf(each));
    }
    const bool open = std::ranges::any_of(columns, &SourceObject::open);
    const auto size = [](const SourceObject& column) { return column.items.size(); };
    ObjectIds rows;
    while (rows.size() < (open ? 1 : size(*std::ranges::min_element(columns, {}, size)))) {
      ObjectIds row;
      for (const SourceObject& column : columns)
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
