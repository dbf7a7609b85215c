// Calls of the project's functions and classes, and of the library's containers.
#include <algorithm>
#include <ranges>

#include "ir/network/source/interpreter.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::network {

ObjectId Interpreter::CallFunction(ObjectId function, const Passed& arguments) {
  const Ref definition = (*this)[function].definition;
  const Tree& tree = definition.tree();
  const FramePointer closure = (*this)[function].closure;
  Module* globals = closure ? closure->globals : definition.module;
  const auto frame = std::make_shared<Frame>(
      Frame{definition.module, globals, closure, function, arguments.At(0)});
  const auto outside = std::make_shared<Frame>(*frame);
  std::vector<Objects::Child> keywords = arguments.keywords;
  size_t next = 0;
  for (const NodeId parameter : tree.Children(definition.node)) {
    if (!tree.Is(parameter, Kind::kParameter)) continue;
    const std::string name(tree.Name(parameter));
    const Variant variant = tree[parameter].variant;
    const auto keyword = std::ranges::find(keywords, name, &Objects::Child::first);
    ObjectId& value = frame->variables[name];
    if (variant == Variant::kStar) {
      value = List(
          {arguments.positional.begin() + static_cast<ptrdiff_t>(next), arguments.positional.end()},
          arguments.scattered || (arguments.open && keywords.empty()), Sort::kTuple);
    } else if (variant == Variant::kDoubleStar) {
      value = List({}, arguments.open, Sort::kDict);
      for (const auto& [key, item] : keywords) SetItem(value, String(key), item);
    } else if (keyword != keywords.end()) {
      value = keyword->second;
      keywords.erase(keyword);
    } else if (variant != Variant::kKeywordOnly && next < arguments.positional.size()) {
      value = arguments.scattered && next > 0 ? kUnknown : arguments.positional[next];
      ++next;
    } else {
      value = arguments.open ? kUnknown : Evaluate(outside, tree.Child(parameter, Field::kDefault));
    }
  }
  if (tree.Is(definition.node, Kind::kLambda)) return Evaluate(frame, tree.Last(definition.node));
  const int doubt = doubt_;
  Run(frame, tree.Last(definition.node));
  doubt_ = doubt;
  return frame->result == kNoObject ? kUnknown : frame->result;
}

// With unknown settings, a library's checks and logging branch without end, and build no layer.
ObjectId Interpreter::CallHelper(ObjectId function, const Passed& arguments) {
  constexpr int kMaxSpeculation = 3;
  const Ref definition = (*this)[function].definition;
  const int outer = speculation_;
  const bool constructs = definition.tree().Name(definition.node) == "__init__";
  if (!constructs && doubt_ > 0 && outer >= kMaxSpeculation) return New({.sort = Sort::kOpaque});
  speculation_ = constructs ? 0 : outer + (doubt_ > 0 ? 1 : 0);
  const ObjectId result = CallFunction(function, arguments);
  speculation_ = outer;
  return result;
}

ObjectId Interpreter::Construct(ObjectId class_id, const Passed& arguments, Ref site) {
  const auto is_unknown = [&](ObjectId id) {
    return (*this)[id].sort == Sort::kUnknown || (*this)[id].sort == Sort::kOpaque;
  };
  const bool is_blind =
      std::ranges::all_of(arguments.positional, is_unknown) &&
      std::ranges::all_of(arguments.keywords, is_unknown, &Objects::Child::second);
  // A class that wraps nested data in more of itself would use up the steps that the layers need.
  if (is_blind && !built_blindly_.insert(class_id).second)
    return New({.sort = Sort::kOpaque, .sites = {site}});
  const ObjectId instance =
      New({.sort = Sort::kInstance, .callee = class_id, .bound = arguments, .sites = {site}});
  const ObjectId init = ClassAttribute(Lineage(class_id), instance, "__init__");
  if (init == kNoObject) Adopt(instance, arguments);
  if (init != kNoObject) Call(init, arguments, site);
  if (is_blind) built_blindly_.erase(class_id);
  return instance;
}

ObjectId Interpreter::Call(ObjectId callee, const Passed& arguments, Ref site) {
  const SourceObject& thing = (*this)[callee];
  constexpr size_t kMaxCallees = 4;
  const size_t born = things_.size();
  ObjectId result = kNoObject;
  Passed all = arguments;
  switch (thing.sort) {
    case Sort::kChoice:
      // Any class of a registry is as good as unknown.
      if (thing.items.size() > kMaxCallees) return New({.sort = Sort::kOpaque, .sites = {site}});
      ++doubt_;
      for (const ObjectId each : thing.items) {
        if ((*this)[each].sort != Sort::kNone) result = Join(result, Call(each, arguments, site));
      }
      --doubt_;
      return result;
    case Sort::kLibrary:
      return CallLibrary(callee, arguments, site);
    case Sort::kPartial:
      all.positional.insert(all.positional.begin(), thing.bound.positional.begin(),
                            thing.bound.positional.end());
      std::ranges::copy(thing.bound.keywords, std::back_inserter(all.keywords));
      all.open |= thing.bound.open;
      return Call(thing.callee, all, site);
    case Sort::kClass:
      return Construct(callee, arguments, site);
    case Sort::kMethod:
      if (thing.text == "dataclass") return SetFields(thing.self, thing.bound.At(0), arguments);
      if (thing.callee == kNoObject) return CallMethod(thing.self, thing.text, arguments);
      all.positional.insert(all.positional.begin(), thing.self);
      result = CallHelper(thing.callee, all);
      break;
    case Sort::kFunction:
      result = CallHelper(callee, arguments);
      break;
    default:
      return New({.sort = Sort::kOpaque, .sites = {site}});
  }
  for (const ObjectId each : Alternatives(result)) {
    SourceObject& made = (*this)[each];
    if (static_cast<size_t>(each) >= born && made.sort >= Sort::kInstance)
      made.sites.push_back(site);
  }
  return result;
}

// What the constructor of a dataclass does. A field that is not given has its class's value.
ObjectId Interpreter::SetFields(ObjectId instance, ObjectId dataclass, const Passed& arguments) {
  std::vector<std::string> fields;
  const ObjectIds lineage = Lineage(dataclass);
  for (const ObjectId base : std::views::reverse(lineage)) {
    const Ref definition = (*this)[base].definition;
    if (definition.module == nullptr) continue;
    const Tree& tree = definition.tree();
    for (const NodeId statement : tree.Children(tree.Last(definition.node))) {
      const std::string name(tree.Name(tree.First(statement)));
      if (tree.Is(statement, Kind::kAnnAssign) && std::ranges::count(fields, name) == 0)
        fields.push_back(name);
    }
  }
  for (size_t i = 0; i < fields.size() && (arguments.open || i < arguments.positional.size());
       ++i) {
    SetAttribute(instance, fields[i], arguments.open ? kUnknown : arguments.positional[i]);
  }
  for (const auto& [name, value] : arguments.keywords) SetAttribute(instance, name, value);
  const ObjectId hook = Attribute(instance, "__post_init__");
  return hook != kNoObject ? Call(hook, {}, {}) : kUnknown;
}

// What the constructor of a library container does with its arguments.
void Interpreter::Adopt(ObjectId container, const Passed& arguments) {
  if (LibraryRole(container) < Role::kSequential) return;
  const SourceObject& first = (*this)[arguments.At(0)];
  const bool is_alone = arguments.positional.size() == 1 && !arguments.scattered;
  if (is_alone && (first.sort == Sort::kDict || IsKeyed(container))) {
    CallMethod(container, "update", arguments);
  } else if (is_alone && (first.IsSequence() || first.sort <= Sort::kChoice ||
                          LibraryRole(container) == Role::kCollection)) {
    CallMethod(container, "extend", arguments);
  } else {
    for (const ObjectId child : arguments.positional)
      Append(container, child, !arguments.scattered);
  }
}

ObjectId Interpreter::Copy(ObjectId id, int depth) {
  constexpr int kMaxNesting = 16;
  SourceObject copy = (*this)[id];
  if (copy.sort < Sort::kInstance || depth > kMaxNesting || --fuel_ < 0) return id;
  for (auto& [name, value] : copy.attributes) value = Copy(value, depth + 1);
  return New(std::move(copy));
}

ObjectId Interpreter::CallLibrary(ObjectId callee, const Passed& arguments, Ref site) {
  const std::string& name = (*this)[callee].text;
  const std::string_view last = library::LastPart(name);
  if (name.starts_with("builtins.")) return CallBuiltin(last, arguments);
  if (name == "collections.OrderedDict") return CallBuiltin("dict", arguments);
  if (name == "math.ceil" || name == "math.floor") return CallBuiltin(last, arguments);
  if (arguments.positional.empty() && Words{"deepcopy partial __init__"}.Contains(last))
    return kUnknown;
  if (name == "itertools.repeat" && arguments.positional.size() == 2) {
    return Arithmetic(List({arguments.At(0)}), Variant::kMult, arguments.At(1));
  }
  if (name == "copy.deepcopy") return Copy(arguments.At(0), 0);
  if (name == "copy.copy") return New((*this)[arguments.At(0)]);
  Passed rest = arguments;
  if (!rest.positional.empty()) rest.positional.erase(rest.positional.begin());
  if (name == "functools.partial") {
    return New({.sort = Sort::kPartial, .callee = arguments.At(0), .bound = rest});
  }
  if (last == "__init__") return CallMethod(arguments.At(0), "__init__", rest);
  const std::string_view package = library::Package(name);
  if (Words{"math numpy torch"}.Contains(package) &&
      name.size() == package.size() + 1 + last.size() && !library::IsClassName(name) &&
      last != "compile") {
    if (last == "linspace") return Linspace(arguments);
    if (last != "arange") return CallNumeric(last, arguments.At(0), rest);
    const SourceObject& range = (*this)[arguments.positional.empty() ? kUnknown : Range(arguments)];
    return range.open || range.sort != Sort::kList || !arguments.keywords.empty()
               ? kUnknown
               : Array(range.items);
  }

  const ObjectId instance =
      New({.sort = Sort::kInstance, .callee = callee, .bound = arguments, .sites = {site}});
  const bool is_class = library::IsClassName(name);
  if (is_class && LibraryRole(instance) != Role::kOther) {
    Adopt(instance, arguments);
    const auto may_write = [&](ObjectId value) { return Truth(value) != false; };
    const auto is_flag = [&](ObjectId value) {
      return (*this)[value].sort == Sort::kBool && may_write(value);
    };
    bool in_place = arguments.open || std::ranges::any_of(arguments.positional, is_flag);
    for (const auto& [key, value] : arguments.keywords)
      in_place |= key == "inplace" && may_write(value);
    if (in_place && LibraryRole(instance) == Role::kLayer)
      SetAttribute(instance, "inplace", Boolean(true));
    return instance;
  }
  if (last == "Parameter") return instance;
  const bool may_be_layer = LibraryRole(arguments.At(0)) != Role::kOther ||
                            last == "get_activation" || package == "torchvision" ||
                            !library::IsKnownPackage(library::Package(name));
  return may_be_layer ? New({.sort = Sort::kOpaque,
                             .text = is_class ? name : "",
                             .bound = arguments,
                             .sites = {site}})
                      : kUnknown;
}

}  // namespace irtool::network
