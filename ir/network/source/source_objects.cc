#include "ir/network/source/source_objects.h"

#include <algorithm>
#include <filesystem>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/parser.h"
#include "ir/tree/printer.h"

namespace irtool::network {

SourceObjects::SourceObjects(const std::string& path, Source source)
    : main_(&interpreter_.project().Add(path, python::Parse(std::move(source)))) {
  interpreter_.Refuel();
}

SourceObjects::SourceObjects(const std::string& path, Project::Reader read)
    : SourceObjects(path, read(path)) {
  interpreter_.project().read = std::move(read);
}

bool SourceObjects::IsBareClass(const std::string& name) {
  return name.empty() ||
         (name.find('(') == std::string::npos &&
          interpreter_[Evaluate(kNoObject, kNoObject, name, {})].sort == Sort::kClass);
}

Module* SourceObjects::ModuleAt(const std::string& path) {
  interpreter_.Refuel();
  if (path.empty()) return nullptr;
  return path == main_->path() ? main_ : interpreter_.project().Load(StemOf(path));
}

ObjectId SourceObjects::CallBlindly(ObjectId callee, bool defaults) {
  interpreter_.Refuel();
  return interpreter_.Call(callee, {.open = !defaults}, {});
}

std::vector<std::string> SourceObjects::NetworkNames() {
  const Tree& tree = main_->tree();
  std::vector<std::string> names;
  for (const NodeId id : tree.Children(tree.root())) {
    if (!tree.Is(id, Kind::kClassDef)) continue;
    const ObjectId bare = interpreter_.New(
        {.sort = Sort::kInstance, .callee = interpreter_.Define({main_, id}, nullptr)});
    if (IsCallableLayer(RoleOfInstance(bare))) names.emplace_back(tree.Name(id));
  }
  return names;
}

ObjectId SourceObjects::Build(const std::string& name) {
  const Tree& tree = main_->tree();
  const auto listed = [](const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& each : names) text += (text.empty() ? "" : ", ") + each;
    return names.empty() ? "it defines no network" : "its networks are " + text;
  };
  if (name.empty()) {
    const std::vector<std::string> all = NetworkNames();
    std::vector<std::string> tops = all;
    std::erase_if(tops, [&](const std::string& each) {
      return std::ranges::any_of(main_->names().Occurrences(each), [&](NodeId mention) {
        while (tree.Parent(mention) != tree.root()) mention = tree.Parent(mention);
        return tree.Is(mention, Kind::kClassDef) && tree.Name(mention) != each;
      });
    });
    if (tops.size() != 1) throw InputError("name the network to load: " + listed(all));
    return Build(tops[0]);
  }
  ObjectId built = Evaluate(kNoObject, kNoObject, name, {});
  const Sort sort = interpreter_[built].sort;
  const size_t bracket = name.find('(');
  const bool calls_name =
      bracket != name.npos && bracket > 0 && name.find_first_of("[{'\":") > bracket;
  const SourceObject& callee =
      interpreter_[calls_name ? Evaluate(kNoObject, kNoObject, name.substr(0, bracket), {})
                              : built];
  if (callee.sort == Sort::kFunction) factory_ = callee.definition;
  if (sort == Sort::kClass || sort == Sort::kFunction || sort == Sort::kPartial) {
    built = CallBlindly(built, true);
  }
  ObjectIds networks = interpreter_.Alternatives(built);
  std::erase_if(networks, [&](ObjectId each) {
    return interpreter_[each].sort != Sort::kInstance || !IsCallableLayer(RoleOfInstance(each));
  });
  if (networks.size() == 1) return networks[0];
  throw InputError("source alone does not show `" + name + "` to be one network; " +
                   listed(NetworkNames()));
}

std::string SourceObjects::NameOf(ObjectId definition) {
  const SourceObject& thing = interpreter_[definition];
  if (thing.definition.module == nullptr) return thing.text;
  const std::string file = std::filesystem::path(thing.definition.module->path()).stem().string();
  return file + "." + std::string(thing.definition.tree().Name(thing.definition.node));
}

Role SourceObjects::RoleOfInstance(ObjectId instance) {
  const Role role = interpreter_.LibraryRole(instance);
  const ObjectIds lineage = interpreter_.Lineage(interpreter_[instance].callee);
  const bool is_plain = std::ranges::all_of(lineage, [&](ObjectId base) {
    return interpreter_[base].sort == Sort::kClass ||
           interpreter_[base].text.starts_with("builtins.");
  });
  if (is_plain || role == Role::kOperator) return role;
  for (const char* entry : {"construct", "forward"}) {
    const SourceObject& method = interpreter_[interpreter_.Attribute(instance, entry)];
    if (method.sort != Sort::kMethod || method.callee == kNoObject) continue;
    // With a base that cannot be followed, the file's imports decide.
    const Module& module = *interpreter_[method.callee].definition.module;
    if (role != Role::kOther || module.Imports(entry[0] == 'c' ? "mindspore" : "torch"))
      return Role::kNetwork;
  }
  return role;
}

bool SourceObjects::HoldsInstances(ObjectId list, int nesting) {
  constexpr int kMaxNesting = 3;
  return std::ranges::any_of(interpreter_[list].items, [&](ObjectId item) {
    return interpreter_[item].sort == Sort::kInstance ||
           (nesting < kMaxNesting && HoldsInstances(item, nesting + 1));
  });
}

Description SourceObjects::Describe(ObjectId object) {
  interpreter_.Refuel();
  const SourceObject& thing = interpreter_[object];
  Description description{.name = NameOf(object)};
  switch (thing.sort) {
    case Sort::kLibrary:
      description.role = library::IsClassName(thing.text) ? Role::kClass : Role::kFunction;
      break;
    case Sort::kModule:
    case Sort::kClass:
      description.role = thing.sort == Sort::kClass ? Role::kClass : Role::kModule;
      break;
    case Sort::kFunction: {
      const Tree& tree = thing.definition.tree();
      description.role = Role::kFunction;
      description.path = thing.definition.module->path();
      description.line = tree.source().PositionOf(tree[thing.definition.node].origin.begin).line;
      description.is_lambda = tree.Is(thing.definition.node, Kind::kLambda);
      break;
    }
    case Sort::kMethod:
      description = {.role = Role::kMethod,
                     .name = thing.callee != kNoObject ? NameOf(thing.callee) : thing.text,
                     .function = thing.callee,
                     .self = thing.self};
      break;
    case Sort::kOpaque:
      description.role = Role::kLayer;
      description.has_state = true;
      break;
    case Sort::kInstance: {
      const Ref definition = interpreter_[thing.callee].definition;
      description = {
          .role = RoleOfInstance(object),
          .name = NameOf(thing.callee),
          .container = interpreter_.LibraryRole(object) >= Role::kSequential,
          .keyed = interpreter_.IsKeyed(object),
          .in_place = interpreter_.Truth(interpreter_.Attribute(object, "inplace")) == true,
          .has_state = !library::IsStateless(NameOf(thing.callee)),
          .path = definition.module != nullptr ? definition.module->path() : ""};
      break;
    }
    case Sort::kTuple:
    case Sort::kList:
    case Sort::kDict:
      if (HoldsInstances(object, 0)) {
        description = {.role = Role::kList, .container = true, .keyed = thing.sort == Sort::kDict};
      }
      break;
    default:
      break;
  }
  description.is_holder = (description.role == Role::kOther || thing.closure) &&
                          (thing.sort == Sort::kInstance || !Held(object).empty());
  // What a library makes of a layer, as in `DataParallel(block)`, calls it in unread code.
  if (description.role == Role::kLayer && description.path.empty())
    description.is_holder = !Held(object).empty();
  return description;
}

std::vector<std::string> SourceObjects::Lineage(ObjectId object) {
  const SourceObject& thing = interpreter_[object];
  if (thing.sort != Sort::kInstance) return {thing.text};
  std::vector<std::string> names;
  for (const ObjectId base : interpreter_.Lineage(thing.callee)) names.push_back(NameOf(base));
  if (RoleOfInstance(object) < Role::kLayer) return names;
  const auto is_from = [&](std::string_view package) {
    return std::ranges::any_of(names,
                               [&](const std::string& name) { return name.starts_with(package); });
  };
  const bool is_torch = is_from("torch.") || (!is_from("mindspore.") && main_->Imports("torch"));
  names.emplace_back(is_torch ? "torch.nn.Module" : "mindspore.nn.Cell");
  return names;
}

std::vector<Objects::Child> SourceObjects::Children(ObjectId object) {
  const SourceObject& thing = interpreter_[object];
  std::vector<Child> entries = thing.attributes;
  for (const ObjectId item : thing.items) {
    const std::string key = thing.keys.empty()
                                ? std::to_string(entries.size())
                                : interpreter_.TextOf(thing.keys[entries.size()]).value_or("*");
    entries.emplace_back(thing.open ? "*" : key, item);
  }
  const bool is_container =
      thing.sort != Sort::kInstance || interpreter_.LibraryRole(object) >= Role::kSequential;
  std::vector<Child> children;
  for (const auto& [key, value] : entries) {
    const bool is_position = IsPosition(key);
    const ObjectIds alternatives = interpreter_.Alternatives(value);
    for (const ObjectId each : alternatives) {
      const bool is_layer = interpreter_[each].sort == Sort::kInstance
                                ? HasChildren(RoleOfInstance(each))
                                : thing.sort != Sort::kInstance && HoldsInstances(each, 0);
      const bool may_be = interpreter_[each].IsVague() &&
                          (is_position || (is_container && alternatives.size() == 1));
      // A choice at one position moves the positions after it in this list.
      if (is_layer || may_be)
        children.emplace_back(is_position && alternatives.size() > 1 ? "*" : key, each);
    }
  }
  return children;
}

ObjectIds SourceObjects::Attribute(ObjectId object, const std::string& name) {
  interpreter_.Refuel();
  return interpreter_.Alternatives(interpreter_.Attribute(object, name));
}

ObjectIds SourceObjects::Inherited(ObjectId function, ObjectId self, const std::string& name) {
  return Attribute(
      interpreter_.New(
          {.sort = Sort::kSuper, .callee = interpreter_[function].callee, .self = self}),
      name);
}

Frame SourceObjects::FrameOf(ObjectId function) {
  const SourceObject& thing = interpreter_[function];
  Module* module = thing.definition.module != nullptr ? thing.definition.module : main_;
  return {module, module, thing.closure, function};
}

ObjectIds SourceObjects::Global(ObjectId function, const std::string& name) {
  interpreter_.Refuel();
  return interpreter_.Alternatives(interpreter_.Lookup(FrameOf(function), name));
}

ObjectIds SourceObjects::Import(const std::string& module) {
  interpreter_.Refuel();
  const ObjectId found = interpreter_.ModuleNamed(*main_, module);
  const ObjectId top = interpreter_.ModuleNamed(*main_, library::Package(module));
  return interpreter_[found].sort == interpreter_[top].sort ? ObjectIds{found} : ObjectIds();
}

Construction SourceObjects::ConstructionOf(ObjectId object) {
  const SourceObject& thing = interpreter_[object];
  const Ref site = thing.sites.empty() ? Ref() : thing.sites[0];
  if (site.module == nullptr) return {};
  const Tree& tree = site.tree();
  Construction made{.path = site.module->path(),
                    .line = tree.source().PositionOf(tree[site.node].origin.begin).line};
  if (interpreter_.LibraryRole(object) >= Role::kSequential &&
      interpreter_[thing.callee].sort == Sort::kLibrary) {
    return made;  // Its arguments are its children.
  }
  const std::vector<NodeId> written = Arguments(tree, site.node).ToVector();
  const bool is_as_written =
      written.size() == thing.bound.positional.size() + thing.bound.keywords.size() &&
      std::ranges::none_of(written, [&](NodeId id) { return IsUnpacking(tree, id); });
  // Its value where that is a constant or a class, and otherwise its source.
  const auto add = [&](const std::string& keyword, ObjectId value) {
    std::string text = Literal(value);
    const Sort sort = interpreter_[value].sort;
    if (sort == Sort::kClass || sort == Sort::kLibrary) text = library::LastPart(NameOf(value));
    if (text.empty() && is_as_written) {
      text = OneLine(tree, ArgumentValue(tree, written[made.arguments.size()]));
    }
    made.arguments.push_back(keyword + (text.empty() ? "?" : text));
  };
  for (const ObjectId value : thing.bound.positional) add("", value);
  for (const auto& [keyword, value] : thing.bound.keywords) add(keyword + "=", value);
  // The settings that a framework's layer was given afterwards, as in `conv.stride = 1`.
  for (const auto& [name, value] : interpreter_[thing.callee].sort == Sort::kLibrary
                                       ? thing.attributes
                                       : std::vector<Child>()) {
    if (name == "inplace" || name.starts_with('_') || Literal(value).empty()) continue;
    std::erase_if(made.arguments, [start = name + "="](const std::string& each) {
      return each.starts_with(start);
    });
    made.arguments.push_back(name + "=" + Literal(value));
  }
  return made;
}

ObjectId SourceObjects::Evaluate(ObjectId function, ObjectId self, const std::string& text,
                                 const std::vector<Binding>& bindings) {
  interpreter_.Refuel();
  const auto frame = std::make_shared<Frame>(FrameOf(function));
  frame->code = &interpreter_.project().Add("", python::Parse(Source::FromText(text)));
  if (self != kNoObject) frame->variables["self"] = self;
  for (const Binding& binding : bindings) frame->variables[binding.name] = binding.object;
  const Tree& tree = frame->code->tree();
  const NodeId statement = tree.First(tree.root());
  if (!tree.Is(statement, Kind::kExpr)) throw InputError("`" + text + "` is not an expression");
  return interpreter_.Evaluate(frame, tree.First(statement));
}

std::optional<bool> SourceObjects::Truth(ObjectId /*function*/, ObjectId /*self*/,
                                         const std::string& /*text*/) {
  // The defaults that were assumed for the constructor must not decide what is written to source.
  return std::nullopt;
}

Source SourceObjects::Read(const std::string& path) {
  return path == main_->path() ? main_->tree().source() : interpreter_.project().read(path);
}

}  // namespace irtool::network
