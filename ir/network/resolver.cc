#include "ir/network/resolver.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::network {
namespace {

// No layer is reached through a longer chain of names, attributes and calls.
constexpr int kMaxDepth = 24;

Referents MeaningOf(const ObjectIds& objects) {
  Referents meaning;
  for (const ObjectId object : objects) meaning.referents.push_back({object});
  return meaning;
}

Referents Many(Referents item) { return {.parts = {std::move(item)}}; }
Referents Tuple(std::vector<Referents> parts) {
  return {.parts = std::move(parts), .positional = true};
}

// The fixed start of a name that is built from a string: `f"stage{i}"`, `"stage%d" % i`.
std::string_view FixedPrefix(const Tree& tree, NodeId id) {
  while (tree.Is(id, Kind::kBinOp) || tree.Is(id, Kind::kCall) || tree.Is(id, Kind::kAttribute)) {
    id = tree.Unwrap(tree.First(id));
  }
  if (!IsLiteral(tree, id, Variant::kStr) && !tree.Is(id, Kind::kJoinedStr)) return {};
  std::string_view text = tree.OriginText(id);
  text.remove_prefix(text.find_first_of("'\"") + 1);
  return text.substr(0, text.find_first_of("{%\\'\""));
}

}  // namespace

std::string DottedName(const Tree& tree, NodeId id) {
  if (!tree.Is(BaseOfAttributes(tree, id), Kind::kName)) return {};
  std::string dotted;
  for (id = tree.Unwrap(id); id != kNoNode; id = tree.Unwrap(tree.First(id))) {
    dotted.insert(0, std::string(tree.Name(id)) + (dotted.empty() ? "" : "."));
  }
  return dotted;
}

void Referents::Join(const Referents& other) {
  for (const Referent& referent : other.referents) {
    if (std::ranges::find(referents, referent) == referents.end()) referents.push_back(referent);
  }
  if (parts.empty()) {
    parts = other.parts;
    positional = other.positional;
  } else if (positional == other.positional && parts.size() == other.parts.size()) {
    for (size_t i = 0; i < parts.size(); ++i) parts[i].Join(other.parts[i]);
  } else if (!other.parts.empty()) {
    Referents item;
    for (const Referents& part : parts) item.Join(part);
    for (const Referents& part : other.parts) item.Join(part);
    parts = {item};
    positional = false;
  }
}

std::vector<Referent> Referents::All() const {
  Referents all{referents};
  for (const Referents& part : parts) all.Join({part.All()});
  return all.referents;
}

ObjectIds Resolver::Global(const std::string& name) {
  const auto binding = std::ranges::find(context_.bindings, name, &Binding::name);
  if (binding != context_.bindings.end()) return {binding->object};
  return layers_.objects().Global(context_.function, name);
}

ObjectIds Resolver::Named(const std::string& dotted) {
  const size_t dot = dotted.rfind('.');
  if (dot != std::string::npos) {
    const ObjectIds owners = Named(dotted.substr(0, dot));
    return owners.empty() ? owners : layers_.objects().Attribute(owners[0], dotted.substr(dot + 1));
  }
  ObjectIds found = Global(dotted);
  const std::string usual = library::Conventional(dotted, context_.package);
  return found.empty() && !usual.empty() ? layers_.Locate(usual) : found;
}

bool Resolver::IsSelf(NodeId expression) {
  expression = tree_.Unwrap(expression);
  return context_.self != kNoObject && tree_.Is(expression, Kind::kName) &&
         tree_.Name(expression) == context_.self_name;
}

std::string_view Resolver::BuiltinCalled(NodeId call) {
  if (!tree_.Is(call, Kind::kCall) || !tree_.Is(Callee(tree_, call), Kind::kName)) return {};
  const std::string_view name = tree_.Name(Callee(tree_, call));
  if (!library::IsBuiltin(name)) return {};
  const std::vector<Referent> found = Of(Callee(tree_, call)).referents;
  const bool is_builtin =
      found.size() == 1 && layers_.Describe(found[0].found).name.starts_with("builtins.");
  return is_builtin ? name : std::string_view();
}

Referents Resolver::Of(NodeId expression) {
  if (depth_ >= kMaxDepth) return {};
  struct Deeper {
    int& depth;
    ~Deeper() { --depth; }
  } const deeper{++depth_};
  return Evaluate(tree_.Unwrap(expression));
}

Referents Resolver::OwnerOf(NodeId expression) {
  Referents owner = Of(expression);
  return assumed_ != nullptr && owner.referents.empty() && owner.parts.empty() ? assumed_->escaped
                                                                               : owner;
}

Referents Resolver::Evaluate(NodeId expression) {
  Referents meaning;
  switch (tree_[expression].kind) {
    case Kind::kName:
      return IsSelf(expression) ? MeaningOf({context_.self}) : Variable(expression);
    case Kind::kAttribute: {
      const std::string name(tree_.Name(expression));
      const NodeId owner = tree_.Unwrap(tree_.First(expression));
      if (BuiltinCalled(owner) != "super") return Member(OwnerOf(owner), name);
      if (context_.self == kNoObject) return {};
      return MeaningOf(layers_.objects().Inherited(context_.function, context_.self, name));
    }
    case Kind::kSubscript:
      return Subscript(expression);
    case Kind::kCall:
      return Call(expression);
    case Kind::kIfExp:
    case Kind::kBoolOp:
      for (const NodeId child : tree_.Children(expression)) {
        if (tree_[child].field != Field::kTest) meaning.Join(Of(child));
      }
      return meaning;
    case Kind::kTuple:
    case Kind::kList:
      for (const NodeId child : tree_.Children(expression)) meaning.parts.push_back(Of(child));
      meaning.positional = true;
      return meaning;
    case Kind::kStarred:
      return ItemOf(Of(tree_.First(expression)));
    case Kind::kListComp:
    case Kind::kGeneratorExp:
      return Many(Of(tree_.First(expression)));
    default:
      return {};
  }
}

Referents Resolver::Variable(NodeId read) {
  const Dataflow::Providers providers = dataflow_.ProvidersOf(read);
  const std::string name(tree_.Name(read));
  if (!providers.local) return MeaningOf(Global(name));
  if (revision_ != tree_.revision()) bound_.clear();
  revision_ = tree_.revision();
  Referents meaning;
  for (const NodeId binding : providers.bindings) {
    // The empty entry ends a cycle through a loop.
    const auto [entry, is_new] = bound_.try_emplace(binding);
    if (is_new) entry->second = Bound(binding);
    meaning.Join(entry->second);
  }
  return meaning;
}

Referents Resolver::Bound(NodeId target) {
  if (assumed_ != nullptr && assumed_->parameters.contains(target))
    return assumed_->parameters.at(target);
  const NodeId parent = tree_.Parent(target);
  switch (tree_[parent].kind) {
    case Kind::kAssign:
    case Kind::kAnnAssign:
    case Kind::kNamedExpr:
      return Of(tree_.Child(parent, Field::kValue));
    case Kind::kFor:
    case Kind::kComprehension:
      return ItemOf(Of(tree_.Child(parent, Field::kIter)));
    case Kind::kGroup:
      return Bound(parent);
    case Kind::kTuple:
    case Kind::kList: {
      const Referents whole = Bound(parent);
      const std::vector<NodeId> targets = tree_.Children(parent).ToVector();
      if (!whole.positional || whole.parts.size() != targets.size()) return ItemOf(whole);
      return whole.parts[static_cast<size_t>(std::ranges::find(targets, target) - targets.begin())];
    }
    case Kind::kAlias: {
      const NodeId statement = tree_.Parent(parent);
      std::string dotted(tree_.Name(tree_[parent].variant == Variant::kRenamed ? parent : target));
      if (tree_.Is(statement, Kind::kImportFrom)) {
        dotted = std::string(tree_.Name(statement)) + "." + dotted;
      }
      return dotted.starts_with('.') ? Referents() : MeaningOf(layers_.Locate(dotted));
    }
    default:
      return {};
  }
}

Referents Resolver::Member(const Referents& owner, const std::string& name) {
  Referents member;
  for (const Referent& referent : owner.referents) {
    const ObjectId object = referent.object();
    const Role role = layers_.RoleOf(object);
    const bool is_holder = layers_.Describe(object).is_holder;
    if (assumed_ != nullptr && (is_holder || HasChildren(role)) &&
        !layers_.objects().Getters(object, name).empty())
      continue;  // What it returns has escaped.
    if (role == Role::kOther && layers_.objects().IsLive() && name != "__call__" &&
        (assumed_ == nullptr || !is_holder)) {
      // Settings and tensors: reading their attributes could run anything, and finds no layer.
      continue;
    }
    Referents found;
    if (HasChildren(role) && role != Role::kList) {
      Instance& instance = layers_.InstanceOf(object);
      if (name == "_modules" || name == "_cells") Note(instance, &Instance::iterated);
      if (const auto added = instance.added.find(name); added != instance.added.end()) {
        found.referents.push_back({added->second});
      }
      for (size_t i = 0; i < instance.slots.size() && !instance.added.contains(name); ++i) {
        Slot* slot = instance.slots[i];
        if (slot->key != name || slot->erased) continue;
        found.referents.push_back({slot->object, slot});
        Note(instance, &Instance::indexed);
      }
    }
    if (found.referents.empty()) found = MeaningOf(layers_.objects().Attribute(object, name));
    // Source does not show the framework's own.
    if (found.referents.empty() && name == "__call__" && IsCallableLayer(role))
      found = {{referent}};
    member.Join(found);
  }
  return member;
}

Referents Resolver::ChildrenOf(const Referents& owner, bool Instance::* note) {
  Referents children = HeldIn(owner);
  for (const Referents& part : owner.parts) children.Join(part);
  for (const Referent& referent : owner.referents) {
    if (!HasChildren(layers_.RoleOf(referent.object()))) continue;
    Instance& instance = layers_.InstanceOf(referent.object());
    Note(instance, note);
    for (Slot* slot : instance.Slots()) children.referents.push_back({slot->object, slot});
  }
  return children;
}

Referents Resolver::HeldIn(const Referents& holders) {
  Referents held;
  if (assumed_ == nullptr) return held;
  for (const Referent& holder : holders.referents)
    held.Join(MeaningOf(layers_.HeldBy(holder.object())));
  return held;
}

Referents Resolver::DescendantsOf(Referents layers) {
  Referents all;
  for (size_t known = 0;; known = all.referents.size()) {
    layers = ChildrenOf(layers, &Instance::iterated);
    all.Join(layers);
    if (all.referents.size() == known) return all;
  }
}

Referents Resolver::ItemOf(const Referents& iterable) {
  Referents listed = iterable;
  std::erase_if(listed.referents, [&](const Referent& referent) {
    const Description& description = layers_.Describe(referent.object());
    if (assumed_ != nullptr && description.is_holder) return false;
    return !description.container || description.keyed;
  });
  return ChildrenOf(listed, &Instance::iterated);
}

Referents Resolver::Subscript(NodeId subscript) {
  const Referents owner = Of(tree_.First(subscript));
  const NodeId index = tree_.Unwrap(tree_.Last(subscript));
  Referents any = ChildrenOf(owner, &Instance::indexed);
  if (tree_.Is(index, Kind::kSlice)) return Many(std::move(any));
  if (owner.referents.size() != 1 || !owner.parts.empty()) return any;

  const auto is_open = [](const Referent& child) {
    return child.slot == nullptr || child.slot->key == "*";
  };
  if (std::ranges::any_of(any.referents, is_open)) return any;
  const Description& container = layers_.Describe(owner.referents[0].object());
  const std::optional<int> position = IntegerLiteral(tree_, index);
  if (const auto key = StringLiteral(tree_, index); key && container.role != Role::kList) {
    std::erase_if(any.referents, [&](const Referent& child) { return child.slot->key != *key; });
  } else if (position && !container.keyed) {
    const auto size = static_cast<int>(any.referents.size());
    if (*position < -size || *position >= size) return {};
    return {{any.referents[static_cast<size_t>((*position + size) % size)]}};
  }
  return any;
}

// `getattr(owner, name)`
Referents Resolver::DynamicMember(NodeId call) {
  const NodeId first = tree_.Next(tree_.First(call));
  const NodeId name = tree_.Unwrap(tree_.Next(first));
  if (const auto literal = StringLiteral(tree_, name)) {
    return Member(OwnerOf(first), std::string(*literal));
  }
  Referents children = ChildrenOf({OwnerOf(first).referents}, &Instance::indexed);
  const std::string_view prefix = FixedPrefix(tree_, name);
  std::erase_if(children.referents, [&](const Referent& child) {
    return child.slot != nullptr && child.slot->key != "*" && !child.slot->key.starts_with(prefix);
  });
  return children;
}

Referents Resolver::Call(NodeId call) {
  const NodeId callee = Callee(tree_, call);
  const NodeId first = tree_.Next(tree_.First(call));
  const std::string_view builtin = BuiltinCalled(call);
  if (builtin == "getattr") return DynamicMember(call);
  if (Words{"list tuple reversed sorted iter"}.Contains(builtin)) return Many(ItemOf(Of(first)));
  if (builtin == "next") return ItemOf(Of(first));
  if (builtin == "enumerate" || builtin == "zip") {
    std::vector<Referents> parts(builtin == "zip" ? 0 : 1);
    for (const NodeId argument : Arguments(tree_, call)) {
      if (builtin == "enumerate" && argument != first) break;
      const Referents iterable = Of(argument);
      ChildrenOf(iterable, &Instance::indexed);
      parts.push_back(ItemOf(iterable));
    }
    return Many(Tuple(std::move(parts)));
  }
  if (tree_.Is(callee, Kind::kAttribute)) {
    const std::string_view method = tree_.Name(callee);
    const bool of_layer = Words{"children cells named_children name_cells"}.Contains(method);
    if (of_layer || Words{"values items get"}.Contains(method)) {
      const NodeId owner = tree_.First(callee);
      Referents child = ChildrenOf(of_layer ? OwnerOf(owner) : Of(owner), &Instance::iterated);
      if (method == "get") return child;
      return Many(method == "items" || method == "named_children" ? Tuple({{}, child}) : child);
    }
    if (assumed_ != nullptr) {
      if (Words{"modules named_modules cells_and_names get_submodule"}.Contains(method)) {
        Referents inner = DescendantsOf(OwnerOf(tree_.First(callee)));
        if (method == "get_submodule") return inner;
        return Many(method == "modules" ? inner : Tuple({{}, inner}));
      }
      // A registry gives one of its functions, or one that it is given as a default.
      Referents chosen = HeldIn(Of(tree_.First(callee)));
      std::erase_if(chosen.referents, [&](const Referent& each) {
        return layers_.RoleOf(each.found) != Role::kFunction;
      });
      for (const NodeId argument : Arguments(tree_, chosen.referents.empty() ? kNoNode : call))
        chosen.Join(Of(ArgumentValue(tree_, argument)));
      if (!chosen.referents.empty()) return chosen;
    }
  }
  Referents built;
  for (const Referent& referent : Of(callee).referents) {
    if (layers_.RoleOf(referent.found) != Role::kClass || referent.built) continue;
    built.referents.push_back({.found = referent.found, .built = true});
  }
  return built;
}

}  // namespace irtool::network
