// The built-in methods of strings, lists, dicts and layers.
#include <algorithm>
#include <cctype>

#include "ir/network/source/interpreter.h"
#include "ir/support/words.h"

namespace irtool::network {

ObjectId Interpreter::CallMethod(ObjectId self, const std::string& name, const Passed& arguments) {
  const SourceObject& thing = (*this)[self];
  const ObjectId first = arguments.positional.empty() ? kUnknown : arguments.positional[0];
  const ObjectId second = arguments.positional.size() < 2 ? kUnknown : arguments.positional[1];
  if (thing.sort == Sort::kStr) return CallTextMethod(thing.text, name, arguments);
  if (thing.IsNumber() || thing.IsArray()) return CallNumeric(name, self, arguments);
  if (name == "update") {
    const bool is_dict = (*this)[first].sort == Sort::kDict;
    const SourceObject entries = arguments.positional.empty() ? SourceObject() : ItemsOf(first);
    (*this)[self].open |= entries.open || arguments.open;
    (*this)[self].has_no_other_keys &= !entries.open && !arguments.open;
    for (const ObjectId entry : entries.items) {
      SetItem(self, is_dict ? entry : AnyOf(Alternatives(Index(entry, Number(0)))),
              AnyOf(Alternatives(Index(is_dict ? first : entry, is_dict ? entry : Number(1)))));
    }
    for (const auto& [key, value] : arguments.keywords) SetItem(self, String(key), value);
    return self;
  }
  if (thing.sort == Sort::kDict) return CallDictMethod(self, name, arguments);
  if (thing.sort != Sort::kInstance && !thing.IsSequence()) return kUnknown;

  if (name == "__init__") {
    Adopt(self, arguments);
  } else if (name == "append") {
    Append(self, first);
  } else if (name == "insert") {
    Insert(self, first, second);
  } else if (name == "extend") {
    const SourceObject items = ItemsOf(first);
    for (const ObjectId item : items.items) Append(self, item, !items.open);
    (*this)[self].open |= items.open;
  } else if (Words{"add_module register_module insert_child_to_cell __setattr__"}.Contains(name)) {
    SetAttribute(self, TextOf(first).value_or("*"), second);
  } else if (name == "register_buffer" || name == "register_parameter") {
    if (TextOf(first))
      SetAttribute(self, *TextOf(first), (*this)[second].sort == Sort::kNone ? second : kUnknown);
  } else if (thing.sort != Sort::kInstance) {
    return CallListMethod(self, name, arguments);
  } else if (name.starts_with("register_forward")) {
    (*this)[self].hooks.push_back(first);
    return kUnknown;
  } else if (name == "apply") {
    // Mostly it sets weights, which would cost much and say nothing of the graph.
    const Ref function =
        (*this)[(*this)[first].sort == Sort::kMethod ? (*this)[first].callee : first].definition;
    const bool initialises =
        function.module == nullptr ||
        function.tree().Name(function.node).find("init") != std::string_view::npos;
    for (const ObjectId each : initialises ? ObjectIds() : Descendants(self))
      Call(first, {{each}}, {});
  } else if (Words{"children cells values named_children items keys name_cells"}.Contains(name)) {
    const bool has_keys = name == "items" || name == "named_children";
    return CallDictMethod(
        ChildrenOf(self),
        name == "name_cells" ? "copy" : (has_keys ? "items" : (name == "keys" ? name : "values")),
        {});
  }
  return name == "forward" || name == "construct" ? kUnknown : self;
}

ObjectId Interpreter::ChildrenOf(ObjectId layer) {
  SourceObject children{.sort = Sort::kDict, .open = (*this)[layer].open, .self = layer};
  const bool is_container = LibraryRole(layer) >= Role::kSequential;
  for (const auto& [key, value] : (*this)[layer].attributes) {
    const auto is_layer = [&](ObjectId each) { return LibraryRole(each) >= Role::kLayer; };
    const auto may_be = [&](ObjectId each) {
      return is_layer(each) || (*this)[each].sort == Sort::kOpaque;
    };
    const bool is_sure = is_layer(value) || (is_container && IsPosition(key));
    if (!is_sure && std::ranges::none_of(Alternatives(value), may_be)) continue;
    children.open |= !is_sure && !is_container;
    children.keys.push_back(key == "*" ? kUnknown : String(key));
    children.items.push_back(value);
  }
  return New(std::move(children));
}

void Interpreter::Insert(ObjectId container, ObjectId position, ObjectId item) {
  SourceObject& thing = (*this)[container];
  const auto size = static_cast<double>(ItemsOf(container).items.size());
  const double index = (*this)[position].number;
  const auto at = static_cast<ptrdiff_t>(std::clamp(index < 0 ? index + size : index, 0.0, size));
  const auto is_numbered = [](const Objects::Child& child) { return IsPosition(child.first); };
  Append(
      container, item,
      (*this)[position].sort == Sort::kInt && std::ranges::all_of(thing.attributes, is_numbered));
  if (!thing.open && thing.sort == Sort::kList)
    std::rotate(thing.items.begin() + at, thing.items.end() - 1, thing.items.end());
  if (!thing.open && thing.sort == Sort::kInstance)
    std::rotate(thing.attributes.begin() + at, thing.attributes.end() - 1, thing.attributes.end());
  for (size_t i = 0; i < thing.attributes.size(); ++i) {
    if (is_numbered(thing.attributes[i]))
      thing.attributes[i].first = thing.open ? "*" : std::to_string(i);
  }
}

void Interpreter::RemoveAttribute(ObjectId owner, ObjectId key) {
  std::vector<Objects::Child>& attributes = (*this)[owner].attributes;
  const bool is_named = (*this)[key].sort == Sort::kStr;
  const auto found =
      is_named ? std::ranges::find(attributes, (*this)[key].text, &Objects::Child::first)
               : std::ranges::find(attributes, Index(owner, key), &Objects::Child::second);
  if (is_named && found == attributes.end()) return;
  if (is_named && IsDoubtful(owner)) {
    found->second = Join(found->second, New({.sort = Sort::kNone}));
    return;
  }
  (*this)[owner].open |= found == attributes.end() || IsDoubtful(owner);
  if (is_named || !(*this)[owner].open) attributes.erase(found);
  size_t position = 0;
  for (auto& [name, child] : attributes) {
    if (!is_named && IsPosition(name))
      name = (*this)[owner].open ? "*" : std::to_string(position++);
  }
}

ObjectIds Interpreter::Descendants(ObjectId layer) {
  ObjectIds all{layer};
  std::set<ObjectId> seen{layer};
  for (size_t i = 0; i < all.size(); ++i) {
    for (const auto& [name, value] : (*this)[all[i]].attributes) {
      for (const ObjectId each : Alternatives(value)) {
        if (LibraryRole(each) >= Role::kLayer && seen.insert(each).second) all.push_back(each);
      }
    }
  }
  return all;
}

void Interpreter::Remove(ObjectId container, ObjectId key) {
  SourceObject& thing = (*this)[container];
  if (thing.sort == Sort::kInstance) return RemoveAttribute(container, key);
  if (thing.sort != Sort::kList && thing.sort != Sort::kDict) return;
  thing.has_no_other_keys &= !IsDoubtful(container) && !(*this)[key].IsVague();
  thing.open |= IsDoubtful(container) || (*this)[key].IsVague() ||
                (thing.sort == Sort::kList && (*this)[key].sort != Sort::kInt);
  const auto size = static_cast<double>(thing.items.size());
  double index = (*this)[key].number + ((*this)[key].number < 0 ? size : 0);
  if (thing.sort == Sort::kDict) {
    const auto found =
        std::ranges::find_if(thing.keys, [&](ObjectId each) { return Equal(each, key) == true; });
    index = static_cast<double>(found - thing.keys.begin());
    if (found != thing.keys.end()) thing.keys.erase(found);
  } else if (thing.open) {
    return;
  }
  if (index >= 0 && index < size)
    thing.items.erase(thing.items.begin() + static_cast<ptrdiff_t>(index));
}

ObjectId Interpreter::CallListMethod(ObjectId self, const std::string& name,
                                     const Passed& arguments) {
  SourceObject& list = (*this)[self];
  if (name == "copy") return List(list.items, list.open);
  if (name == "pop") {
    const ObjectId position = arguments.positional.empty() ? Number(-1) : arguments.At(0);
    const ObjectId item = Index(self, position);
    Remove(self, position);
    return item;
  }
  if (name == "reverse") std::ranges::reverse(list.items);
  list.open |= Words{"remove sort clear add discard"}.Contains(name) ||
               (name == "reverse" && IsDoubtful(self));
  return kUnknown;
}

ObjectId Interpreter::CallTextMethod(std::string text, const std::string& name,
                                     const Passed& arguments) {
  const SourceObject& first = (*this)[arguments.At(0)];
  if (!arguments.keywords.empty() || arguments.open) return kUnknown;
  if (name == "lower" || name == "upper") {
    for (char& c : text)
      c = static_cast<char>(
          (name == "lower" ? ::tolower : ::toupper)(static_cast<unsigned char>(c)));
    return String(text);
  }
  if (name == "format") {
    for (const ObjectId argument : arguments.positional) {
      const size_t at = text.find("{}");
      if (at == std::string::npos || !TextOf(argument)) return kUnknown;
      text.replace(at, 2, *TextOf(argument));
    }
    return String(text);
  }
  if (first.sort != Sort::kStr || first.text.empty() || arguments.positional.size() > 1)
    return kUnknown;
  if (name == "startswith") return Boolean(text.starts_with(first.text));
  if (name == "endswith") return Boolean(text.ends_with(first.text));
  if (name != "split") return kUnknown;
  ObjectIds parts;
  for (size_t at = 0, end = 0; end != std::string::npos; at = end + first.text.size()) {
    end = text.find(first.text, at);
    parts.push_back(String(text.substr(at, end - at)));
  }
  return List(parts);
}

ObjectId Interpreter::CallDictMethod(ObjectId self, const std::string& name,
                                     const Passed& arguments) {
  SourceObject& dict = (*this)[self];
  if (name == "copy") return New(dict);
  if (name == "keys" || name == "values")
    return List(name == "keys" ? dict.keys : dict.items, dict.open);
  if (name == "items") {
    ObjectIds pairs;
    for (size_t i = 0; i < dict.keys.size(); ++i) {
      pairs.push_back(List({dict.keys[i], dict.items[i]}, false, Sort::kTuple));
    }
    return List(pairs, dict.open);
  }
  if (!Words{"get pop setdefault"}.Contains(name) || arguments.positional.empty()) return kUnknown;
  const ObjectId key = arguments.At(0);
  const ObjectId fallback =
      arguments.At(1) != kNoObject ? arguments.At(1) : New({.sort = Sort::kNone});
  const ObjectId found = Index(self, key);
  if (found == kNoObject && name == "setdefault") SetItem(self, key, fallback);
  if (name == "pop" && found != kNoObject) Remove(self, key);
  if (found == kNoObject) return fallback;
  return (*this)[key].IsVague() ? Join(found, fallback) : found;
}

}  // namespace irtool::network
