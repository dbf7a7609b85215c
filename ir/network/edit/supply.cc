#include "ir/network/edit/supply.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/parser.h"

namespace irtool::network {
namespace {

// The layer that can take one more attribute for `owner`. A container cannot, as it would become
// one more child to iterate, so its first plain child does. Null if it has none.
Instance* HolderIn(Layers& layers, Instance& owner, Held& held) {
  constexpr size_t kMaxNesting = 16;
  const Description& description = layers.Describe(owner.object);
  if (!description.container && !(owner.iterated && !owner.slots.empty())) return &owner;
  const std::vector<Slot*> slots = owner.Slots();
  for (size_t index = 0; index < slots.size() && held.holder.size() < kMaxNesting; ++index) {
    const std::string& key = slots[index]->key;
    if (!HasChildren(layers.RoleOf(slots[index]->object))) continue;
    Held inner = held;
    inner.holder.push_back(key);
    if (description.container) {
      inner.target += "[" + (description.keyed ? "\"" + key + "\"" : std::to_string(index)) + "]";
    } else {
      inner.target += "." + key;
    }
    if (Instance* holder = HolderIn(layers, layers.InstanceOf(slots[index]->object), inner)) {
      owner.indexed = true;
      held = std::move(inner);
      return holder;
    }
  }
  return nullptr;
}

Instance& HolderFor(Network& network, Body& body, Held& held) {
  Instance* holder = HolderIn(network.layers(), *body.instance, held);
  if (holder == nullptr)
    throw EditError("an empty container cannot hold a layer that it does not run");
  return *holder;
}

bool IsFree(Network& network, const Instance& holder, const std::string& name) {
  return !holder.added.contains(name) &&
         network.layers().objects().Attribute(holder.object, name).empty();
}

std::string Bind(Network& network, Body& body, const std::string& stem, ObjectId object,
                 const std::string& dotted, const std::string& home = {}) {
  for (const Binding& binding : body.context.bindings) {
    if (binding.object == object) return binding.name;
  }
  std::string name = stem;
  for (int suffix = 1; body.code->dataflow.MayBind(name) || !body.lookup().Global(name).empty();
       ++suffix) {
    name = stem + "_" + std::to_string(suffix);
  }
  network.Append(body.context.bindings, {name, object, dotted, home});
  return name;
}

// The names that the function's file imports, and the usual ones.
std::vector<std::string> ImportedNames(Network& network, const Body& body) {
  std::vector<std::string> names{"nn", "ops", "F", "torch", "mindspore", "ms"};
  const std::string& path = network.layers().Describe(body.context.function).path;
  if (path.empty()) return names;
  const Tree& file = network.FileAt(path);
  for (const NodeId statement : file.Children(file.root())) {
    if (!file.Is(statement, Kind::kImport) && !file.Is(statement, Kind::kImportFrom)) continue;
    for (const NodeId alias : file.Children(statement))
      names.emplace_back(file.Name(file.First(alias)));
  }
  return names;
}

// Prefers what the file already has: the name itself, an alias of its module, one of its package.
std::string SpellName(Network& network, Body& body, const std::string& dotted, ObjectId object) {
  Layers& layers = network.layers();
  const auto means = [&](const std::string& name, ObjectId wanted) {
    return !body.code->dataflow.MayBind(name) && body.lookup().Global(name) == ObjectIds{wanted};
  };
  std::string last(library::LastPart(dotted));
  if (means(last, object)) return last;
  const std::vector<std::string> imported = ImportedNames(network, body);
  for (size_t dot = dotted.rfind('.'); dot != std::string::npos; dot = dotted.rfind('.', dot - 1)) {
    for (const ObjectId module : layers.Locate(dotted.substr(0, dot))) {
      for (const std::string& name : imported) {
        if (means(name, module)) return name + dotted.substr(dot);
      }
    }
  }
  const std::string home = dotted.substr(0, dotted.rfind('.'));
  const std::string alias(library::LastPart(home));
  const ObjectIds module = layers.Locate(home);
  if (library::Conventional(alias, network.package()) == home && !module.empty()) {
    return Bind(network, body, alias, module[0], home) + "." + last;
  }
  return Bind(network, body, last, object, dotted);
}

std::unique_ptr<Tree> ParseText(const std::string& text) {
  auto tree = python::Parse(Source::FromText(""));
  Editor editor(*tree);
  python::ParseExpression(editor, text);  // For its message.
  tree = python::Parse(Source::FromText(text));
  for (const NodeId id : tree->Subtree(tree->root())) {
    const Kind kind = (*tree)[id].kind;
    if (kind == Kind::kAwait || kind == Kind::kYield || kind == Kind::kYieldFrom) {
      throw EditError("`" + text + "` is not a plain value");
    }
  }
  return tree;
}

// `mine.Mix(32)` may name a module that the function's file does not import.
std::string WithCalleeInReach(Network& network, Body& body, const std::string& text) {
  const std::string dotted = text.substr(0, text.find('('));
  const std::string first = dotted.substr(0, dotted.find('.'));
  if (first == dotted || dotted.find_first_of(" [") != std::string::npos ||
      !body.lookup().Named(first).empty() || first == body.context.self_name)
    return text;
  const ObjectIds found = network.layers().Locate(dotted);
  if (found.size() != 1) return text;
  return SpellName(network, body, dotted, found[0]) + text.substr(dotted.size());
}

}  // namespace

std::string SpellObject(Network& network, Body& body, const Supplied& supplied) {
  const std::string last(library::LastPart(supplied.dotted));
  ObjectIds found;
  if (!supplied.home.empty()) found = network.layers().objects().DefinedIn(supplied.home, last);
  if (found.empty() && !supplied.dotted.empty()) found = network.layers().Locate(supplied.dotted);
  if (found.empty()) return Bind(network, body, supplied.stem, supplied.object, {});
  if (body.lookup().Global(last) != found) {
    if (!supplied.home.empty())
      return Bind(network, body, last, found[0], supplied.dotted, supplied.home);
    // A notebook's own definitions are in no file.
    if (supplied.dotted.starts_with("__main__.")) return Bind(network, body, last, found[0], {});
  }
  return SpellName(network, body, supplied.dotted, found[0]);
}

std::vector<std::string> FreeNames(const std::string& text) {
  const auto tree = ParseText(text);
  Names names(*tree);
  std::vector<std::string> free;
  for (const NodeId id : tree->Subtree(tree->root())) {
    if (IsRead(*tree, id) && names.VariableOf(id) == nullptr) free.emplace_back(tree->Name(id));
  }
  return free;
}

void RequireNames(Network& network, Body& body, const std::string& text) {
  for (const std::string& name : FreeNames(text)) {
    const std::string usual = library::Conventional(name, network.package());
    if (usual.empty() || body.code->dataflow.MayBind(name) || !body.lookup().Global(name).empty()) {
      continue;
    }
    for (const ObjectId module : network.layers().Locate(usual)) {
      network.Append(body.context.bindings, {name, module, usual});
    }
  }
}

void RequireUnshadowed(Network& network, Body& body, const std::string& text) {
  const Tree& tree = body.tree();
  for (const std::string& name : FreeNames(text)) {
    if (library::Conventional(name, network.package()).empty() ||
        !body.code->dataflow.MayBind(name))
      continue;
    const Variable* variable = body.code->dataflow.names().Own(name, body.code->function);
    if (variable == nullptr || tree.Is(tree.Parent(variable->bindings[0]), Kind::kAlias)) continue;
    throw EditError("`" + name + "` is a variable on line " +
                    std::to_string(body.LineOf(variable->bindings[0])) +
                    ": write the module's full name");
  }
}

std::string SpellAlias(Network& network, Body& body, const std::string& name) {
  const std::string usual = library::Conventional(name, network.package());
  if (!usual.empty() && body.lookup().Global(name).empty()) {
    for (const std::string& other : ImportedNames(network, body)) {
      const ObjectIds meant = body.lookup().Global(other);
      if (!meant.empty() && meant == network.layers().Locate(usual) &&
          !body.code->dataflow.MayBind(other)) {
        return other;
      }
    }
  }
  RequireUnshadowed(network, body, name);
  RequireNames(network, body, name);
  return name;
}

Supplied FromText(const std::string& text) {
  const auto tree = ParseText(text);
  const NodeId value = tree->Unwrap(tree->First(tree->First(tree->root())));
  const bool builds = tree->Is(value, Kind::kCall);
  const std::string_view name = tree->Name(builds ? Callee(*tree, value) : value);
  return {.text = text, .stem = name.empty() ? "layer" : std::string(name), .held = builds};
}

Held Construct(Network& network, Body& body, const Supplied& supplied) {
  Held held{.object = supplied.object};
  if (!supplied.text.empty()) held.constructor = WithCalleeInReach(network, body, supplied.text);
  if (supplied.text.empty() && supplied.arguments && !supplied.dotted.empty()) {
    held.constructor = SpellObject(network, body, supplied) + "(" + *supplied.arguments + ")";
  }
  if (!held.constructor.empty()) RequireNames(network, body, held.constructor);
  if (held.object == kNoObject) {
    if (held.constructor.empty()) {
      throw EditError("the constructor call of this `" + supplied.stem +
                      "` cannot be recovered: give it as source text");
    }
    held.object = network.layers().objects().Evaluate(body.context.function, body.context.self,
                                                      held.constructor, body.context.bindings);
  }
  return held;
}

bool IsFreeAttribute(Network& network, Body& body, const std::string& name) {
  Held ignored;
  return IsFree(network, HolderFor(network, body, ignored), name);
}

std::string Spell(Network& network, Body& body, const Supplied& supplied, std::string attribute) {
  if (!supplied.held) {
    if (supplied.text.empty()) return SpellObject(network, body, supplied);
    RequireNames(network, body, supplied.text);
    return supplied.text;
  }
  if (body.context.self == kNoObject) {
    throw EditError("the function has no `self` to hold the `" + supplied.stem +
                    "`: edit the call of the function instead");
  }
  for (const Held& known : body.held) {
    if (known.object == supplied.object && attribute.empty() && !known.is_setting) {
      return body.context.self_name + known.target;
    }
  }

  Held held = Construct(network, body, supplied);
  Instance& holder = HolderFor(network, body, held);
  if (attribute.empty()) {
    std::string stem = supplied.stem;
    const bool is_layer = network.layers().RoleOf(held.object) != Role::kOther;
    for (char& c : stem) c = is_layer && c >= 'A' && c <= 'Z' ? static_cast<char>(c | ' ') : c;
    attribute = holder.attribute_names.Fresh(stem);
    while (!IsFree(network, holder, attribute)) attribute = holder.attribute_names.Fresh(stem);
  }
  held.name = attribute;
  held.target += "." + attribute;
  holder.added[attribute] = held.object;
  network.OnUndo([&holder, attribute] { holder.added.erase(attribute); });
  network.Append(body.held, held);
  body.touched = true;
  return body.context.self_name + held.target;
}

}  // namespace irtool::network
