// Constants, containers and choices.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "ir/network/source/interpreter.h"
#include "ir/operators/library.h"

namespace irtool::network {
namespace {

// A longer list is treated as one of unknown length.
constexpr size_t kMaxItems = 16384;

}  // namespace

void Interpreter::Refuel() {
  constexpr int kSteps = 1'000'000;
  fuel_ = kSteps;
  doubt_ = 0;
}

ObjectId Interpreter::New(SourceObject thing) {
  thing.doubt = doubt_;
  fuel_ -= static_cast<int>(thing.items.size() / 8);
  things_.push_back(std::move(thing));
  return static_cast<ObjectId>(things_.size() - 1);
}

ObjectId Interpreter::Library(const std::string& dotted) {
  // A framework's inner modules keep their names, so that what is in them can be found.
  const bool is_class = library::IsClassName(dotted);
  const bool is_function = dotted.starts_with("mindspore.ops.functional.");
  const std::string name = is_class || is_function ? library::Canonical(dotted) : dotted;
  ObjectId& known = named_[name];
  if (known == kNoObject) known = New({.sort = Sort::kLibrary, .text = name});
  return known;
}

ObjectId Interpreter::Number(double value, Sort sort) {
  constexpr double kLargestExact = 9e15;
  return std::abs(value) < kLargestExact ? New({.sort = sort, .number = value}) : kUnknown;
}

ObjectId Interpreter::Boolean(std::optional<bool> value) {
  return value ? Number(*value ? 1 : 0, Sort::kBool) : kUnknown;
}

ObjectId Interpreter::String(std::string text) {
  return text.size() > kMaxItems ? kUnknown : New({.sort = Sort::kStr, .text = std::move(text)});
}

ObjectId Interpreter::List(ObjectIds items, bool open, Sort sort) {
  if (items.size() > kMaxItems) return List({kUnknown}, true, sort);
  return New({.sort = sort, .items = std::move(items), .open = open});
}

ObjectIds Interpreter::Alternatives(ObjectId id) {
  if (id == kNoObject) return {};
  return (*this)[id].sort == Sort::kChoice ? (*this)[id].items : ObjectIds{id};
}

ObjectId Interpreter::Join(ObjectId a, ObjectId b) {
  if (a == kNoObject || b == kNoObject) return a == kNoObject ? b : a;
  constexpr size_t kMaxAlternatives = 32;
  ObjectIds all = Alternatives(a);
  for (const ObjectId other : Alternatives(b)) {
    const auto is_same = [&](ObjectId known) {
      return known == other || ((*this)[known].sort <= Sort::kStr && Equal(known, other) == true);
    };
    if (std::ranges::none_of(all, is_same)) all.push_back(other);
  }
  if (all.size() > kMaxAlternatives) return kUnknown;
  return all.size() == 1 ? all[0] : New({.sort = Sort::kChoice, .items = std::move(all)});
}

ObjectId Interpreter::AnyOf(const ObjectIds& items) {
  ObjectId any = kNoObject;
  for (const ObjectId item : items) any = Join(any, item);
  return any == kNoObject ? kUnknown : any;
}

std::optional<bool> Interpreter::Truth(ObjectId id) {
  const SourceObject& thing = (*this)[id];
  if (thing.IsVague() || thing.open || thing.IsArray()) return std::nullopt;
  if (thing.sort == Sort::kNone || thing.IsNumber()) return thing.number != 0;
  if (thing.sort == Sort::kStr) return !thing.text.empty();
  if (thing.sort <= Sort::kDict) return !thing.items.empty();
  const bool is_sized = thing.sort == Sort::kInstance && LibraryRole(id) >= Role::kSequential;
  // A name of another library may be a flag.
  return is_sized || (thing.sort == Sort::kLibrary &&
                      !library::IsKnownPackage(library::Package(thing.text)))
             ? std::nullopt
             : std::optional(true);
}

std::optional<std::string> Interpreter::TextOf(ObjectId id) {
  const SourceObject& thing = (*this)[id];
  if (thing.sort == Sort::kInt) return std::to_string(static_cast<int64_t>(thing.number));
  return thing.sort == Sort::kStr ? std::optional(thing.text) : std::nullopt;
}

std::string Interpreter::Literal(ObjectId id, int nesting) {
  constexpr size_t kLongest = 4096;
  const SourceObject& thing = (*this)[id];
  if (thing.sort == Sort::kNone) return "None";
  if (thing.sort == Sort::kBool) return thing.number != 0 ? "True" : "False";
  if (thing.sort == Sort::kInt) return TextOf(id).value_or("");
  if (thing.sort == Sort::kFloat) {
    char digits[32];
    const std::string text(digits, std::to_chars(digits, std::end(digits), thing.number).ptr);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  }
  if (thing.sort == Sort::kStr) {
    const char quote = thing.text.find('\'') == std::string::npos ? '\'' : '"';
    const bool is_plain = thing.text.find_first_of({quote, '\n', '\r', '\\'}) == std::string::npos;
    return is_plain ? quote + thing.text + quote : "";
  }
  constexpr int kMaxNesting = 8;
  if ((!thing.IsSequence() && thing.sort != Sort::kDict) || thing.open || nesting > kMaxNesting)
    return {};
  std::string text;
  for (size_t i = 0; i < thing.items.size(); ++i) {
    const std::string key =
        thing.sort == Sort::kDict ? Literal(thing.keys[i], nesting + 1) + ": " : "";
    const std::string item = Literal(thing.items[i], nesting + 1);
    if (item.empty() || key == ": " || text.size() > kLongest) return {};
    text.append(i > 0 ? ", " : "").append(key).append(item);
  }
  if (thing.sort == Sort::kTuple) return "(" + text + (thing.items.size() == 1 ? ",)" : ")");
  return thing.sort == Sort::kList ? "[" + text + "]" : "{" + text + "}";
}

std::optional<bool> Interpreter::Equal(ObjectId a, ObjectId b) {
  const SourceObject& x = (*this)[a];
  const SourceObject& y = (*this)[b];
  if (x.IsVague() || y.IsVague()) return std::nullopt;
  if (a == b) return true;
  if (x.IsNumber() && y.IsNumber()) return x.number == y.number;
  if (x.sort == Sort::kLibrary || y.sort == Sort::kLibrary) {
    const auto is_class = [](const SourceObject& thing) {
      return thing.sort != Sort::kLibrary || thing.text.starts_with("builtins.") ||
             (library::IsKnownPackage(library::Package(thing.text)) &&
              library::IsClassName(thing.text));
    };
    return is_class(x) && is_class(y) ? std::optional(false) : std::nullopt;
  }
  if (x.sort != y.sort) return false;
  if (x.sort <= Sort::kStr) return x.text == y.text;
  if (x.sort == Sort::kTuple && !Literal(a).empty() && Literal(a) == Literal(b)) return true;
  return x.sort == Sort::kClass ? std::optional(false) : std::nullopt;
}

SourceObject Interpreter::ItemsOf(ObjectId id) {
  const SourceObject& thing = (*this)[id];
  SourceObject list{.sort = Sort::kList, .open = thing.open};
  if (thing.IsSequence() || thing.sort == Sort::kDict) {
    list.items = thing.sort == Sort::kDict ? thing.keys : thing.items;
  } else if (thing.sort == Sort::kInstance && LibraryRole(id) >= Role::kSequential &&
             !IsKeyed(id)) {
    for (const auto& [key, child] : thing.attributes) {
      const Sort sort = (*this)[child].sort;
      // A subclass's own settings, such as `out_channels`, are not among its children.
      const bool is_setting = sort == Sort::kUnknown &&
                              (*this)[thing.callee].sort == Sort::kClass &&
                              IsPosition(thing.attributes[0].first);
      if (((sort >= Sort::kInstance || sort <= Sort::kChoice) && !is_setting) || IsPosition(key))
        list.items.push_back(child);
    }
  } else if (thing.sort == Sort::kStr &&
             std::ranges::all_of(thing.text, [](char c) { return c > 0; })) {
    for (const char c : thing.text) list.items.push_back(String({c}));
  } else {
    list.open = true;
    for (const ObjectId each : thing.sort == Sort::kChoice ? thing.items : ObjectIds()) {
      std::ranges::copy(ItemsOf(each).items, std::back_inserter(list.items));
    }
    if (list.items.empty()) list.items = {kUnknown};
  }
  return list;
}

ObjectId Interpreter::Arithmetic(ObjectId left, Variant operation, ObjectId right) {
  const SourceObject& a = (*this)[left];
  const SourceObject& b = (*this)[right];
  if (a.IsArray() || b.IsArray()) return Elementwise(left, operation, right);
  if (operation == Variant::kAdd && (a.IsSequence() || b.IsSequence())) {
    SourceObject sum = ItemsOf(left);
    const SourceObject more = ItemsOf(right);
    std::ranges::copy(more.items, std::back_inserter(sum.items));
    return List(sum.items, sum.open || more.open, a.IsSequence() ? a.sort : b.sort);
  }
  if (operation == Variant::kMult && (a.IsSequence() || b.IsSequence())) {
    const SourceObject& list = a.IsSequence() ? a : b;
    const SourceObject& count = a.IsSequence() ? b : a;
    if (count.sort != Sort::kInt || count.number > kMaxItems)
      return List(list.items, true, list.sort);
    ObjectIds items;
    for (int i = 0; i < count.number && items.size() <= kMaxItems; ++i) {
      std::ranges::copy(list.items, std::back_inserter(items));
    }
    return List(items, list.open, list.sort);
  }
  if (a.sort == Sort::kStr && operation == Variant::kAdd && b.sort == Sort::kStr) {
    return String(a.text + b.text);
  }
  if (a.sort == Sort::kStr && operation == Variant::kMod) {
    std::string text = a.text;
    for (const ObjectId item : b.sort == Sort::kTuple ? b.items : ObjectIds{right}) {
      const size_t at = std::min(text.find("%d"), text.find("%s"));
      if (at == std::string::npos || !TextOf(item)) return kUnknown;
      text.replace(at, 2, *TextOf(item));
    }
    return String(text);
  }
  if (!a.IsNumber() || !b.IsNumber()) return kUnknown;
  const double x = a.number;
  const double y = b.number;
  const Sort sort = std::max({a.sort, b.sort, Sort::kInt});
  switch (operation) {
    case Variant::kAdd:
      return Number(x + y, sort);
    case Variant::kSub:
      return Number(x - y, sort);
    case Variant::kMult:
      return Number(x * y, sort);
    case Variant::kDiv:
      return Number(x / y, Sort::kFloat);
    case Variant::kFloorDiv:
      return Number(std::floor(x / y), sort);
    case Variant::kMod:
      return Number(x - y * std::floor(x / y), sort);
    case Variant::kLShift:
    case Variant::kRShift:
      return Number(std::floor(x * std::exp2(operation == Variant::kLShift ? y : -y)));
    case Variant::kPow:
      return Number(std::pow(x, y), y < 0 ? Sort::kFloat : sort);
    default:
      return kUnknown;
  }
}

ObjectId Interpreter::Unary(Variant operation, ObjectId operand) {
  if (operation == Variant::kUSub) return Arithmetic(Number(0), Variant::kSub, operand);
  const std::optional<bool> truth = Truth(operand);
  return operation == Variant::kNot && truth ? Boolean(!*truth) : kUnknown;
}

ObjectId Interpreter::Compare(ObjectId left, Variant operation, ObjectId right) {
  const auto either_way = [&](std::optional<bool> result, bool plain) {
    return Boolean(result ? std::optional(*result == plain) : std::nullopt);
  };
  if (operation < Variant::kIs && ((*this)[left].IsArray() || (*this)[right].IsArray()))
    return kUnknown;
  if (operation >= Variant::kIn && (*this)[left].sort == Sort::kStr &&
      (*this)[right].sort == Sort::kStr) {
    return either_way((*this)[right].text.find((*this)[left].text) != std::string::npos,
                      operation == Variant::kIn);
  }
  if (operation <= Variant::kNotEq || operation == Variant::kIs || operation == Variant::kIsNot) {
    return either_way(Equal(left, right), operation == Variant::kEq || operation == Variant::kIs);
  }
  if (operation >= Variant::kIn) {
    const SourceObject items = ItemsOf(right);
    std::optional<bool> found = items.open ? std::nullopt : std::optional(false);
    for (const ObjectId item : items.open ? ObjectIds() : items.items) {
      const std::optional<bool> equal = Equal(left, item);
      if (equal != false) found = equal;
      if (equal == true) break;
    }
    return either_way(found, operation == Variant::kIn);
  }
  const SourceObject& a = (*this)[left];
  const SourceObject& b = (*this)[right];
  if (!a.IsNumber() || !b.IsNumber()) return kUnknown;
  if (operation == Variant::kLt || operation == Variant::kGtE) {
    return either_way(a.number < b.number, operation == Variant::kLt);
  }
  return either_way(a.number > b.number, operation == Variant::kGt);
}

ObjectId Interpreter::Index(ObjectId owner, ObjectId key) {
  const SourceObject& thing = (*this)[owner];
  if (thing.sort == Sort::kChoice) {
    ObjectId any = kNoObject;
    for (const ObjectId each : thing.items) {
      if ((*this)[each].sort != Sort::kNone) any = Join(any, Index(each, key));
    }
    return any;
  }
  if (thing.sort == Sort::kDict) {
    if ((*this)[key].IsVague()) return AnyOf(thing.items);
    for (size_t i = 0; i < thing.keys.size(); ++i) {
      if (Equal(thing.keys[i], key) == true) return thing.items[i];
    }
    return thing.open ? kUnknown : kNoObject;
  }
  if (thing.sort == Sort::kInstance && (*this)[key].sort == Sort::kStr) {
    return Attribute(owner, (*this)[key].text);
  }
  const SourceObject list = ItemsOf(owner);
  if (list.open || (*this)[key].sort != Sort::kInt) return AnyOf(list.items);
  const double size = static_cast<double>(list.items.size());
  const double index = (*this)[key].number + ((*this)[key].number < 0 ? size : 0);
  return index >= 0 && index < size ? list.items[static_cast<size_t>(index)] : kNoObject;
}

void Interpreter::Append(ObjectId container, ObjectId item, bool surely) {
  SourceObject& thing = (*this)[container];
  thing.open |= !surely || IsDoubtful(container);
  if (thing.sort != Sort::kInstance) {
    thing.open |= thing.items.size() >= kMaxItems;
    if (thing.items.size() < kMaxItems) thing.items.push_back(item);
    return;
  }
  const std::string last = thing.attributes.empty() ? "*" : thing.attributes.back().first;
  const bool follows =
      last != "*" && IsPosition(last) && last == std::to_string(thing.attributes.size() - 1);
  const size_t count = follows ? thing.attributes.size() : ItemsOf(container).items.size();
  thing.attributes.emplace_back(thing.open ? "*" : std::to_string(count), item);
}

void Interpreter::SetItem(ObjectId container, ObjectId key, ObjectId item) {
  SourceObject& thing = (*this)[container];
  if ((*this)[key].sort == Sort::kInt && (*this)[key].number < 0 && !thing.open &&
      thing.sort != Sort::kDict) {
    key = Number((*this)[key].number + static_cast<double>(ItemsOf(container).items.size()));
  }
  if (thing.sort == Sort::kDict && thing.self != kNoObject) SetItem(thing.self, key, item);
  if (thing.sort == Sort::kInstance)
    return SetAttribute(container, TextOf(key).value_or("*"), item);
  if (thing.sort == Sort::kList) {
    const double index = (*this)[key].number;
    if (thing.open || (*this)[key].sort != Sort::kInt || index < 0 ||
        index >= static_cast<double>(thing.items.size())) {
      return Append(container, item, false);
    }
    ObjectId& place = thing.items[static_cast<size_t>(index)];
    place = IsDoubtful(container) ? Join(place, item) : item;
  }
  if (thing.sort != Sort::kDict) return;
  for (size_t i = 0; i < thing.keys.size(); ++i) {
    if (Equal(thing.keys[i], key) != true) continue;
    thing.items[i] = IsDoubtful(container) ? Join(thing.items[i], item) : item;
    return;
  }
  thing.has_no_other_keys = (!thing.open || thing.has_no_other_keys) && !(*this)[key].IsVague();
  thing.open |= IsDoubtful(container) || (*this)[key].IsVague();
  item = IsDoubtful(container) && thing.has_no_other_keys ? Join(item, kUnknown) : item;
  thing.keys.push_back(key);
  thing.items.push_back(item);
}

void Interpreter::SetAttribute(ObjectId owner, const std::string& name, ObjectId value) {
  SourceObject& thing = (*this)[owner];
  if (thing.sort != Sort::kInstance) return;
  const auto known = std::ranges::find(thing.attributes, name, &Objects::Child::first);
  if (known != thing.attributes.end() && name != "*") {
    known->second = IsDoubtful(owner) ? Join(known->second, value) : value;
    return;
  }
  thing.open |= name == "*" || (IsDoubtful(owner) && LibraryRole(owner) >= Role::kSequential);
  thing.attributes.emplace_back(name, value);
}

}  // namespace irtool::network
