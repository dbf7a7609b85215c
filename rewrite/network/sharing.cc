#include "rewrite/network/sharing.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "rewrite/network/origins.h"

namespace irtool::network {
namespace {

bool IsDefinition(Ref top) {
  return top.tree().Is(top.node, Kind::kFunctionDef) || top.tree().Is(top.node, Kind::kClassDef);
}

bool IsTypeTest(Ref mention) {
  const Tree& tree = mention.tree();
  const NodeId outer =
      tree.Is(tree.Parent(mention.node), Kind::kTuple) ? tree.Parent(mention.node) : mention.node;
  return tree.Is(tree.Parent(outer), Kind::kCompare) ||
         Words{"isinstance issubclass"}.Contains(
             DottedName(tree, tree.First(CallTaking(tree, outer))));
}

// Not a test of a type, an annotation, or a look at a class's constant.
bool MayBuild(Ref mention, Ref definition) {
  const Tree& tree = mention.tree();
  const NodeId attribute = Postfix(tree, mention.node, Kind::kAttribute);
  const auto is_method = [&](NodeId id) {
    return definition.tree().Is(id, Kind::kFunctionDef) &&
           definition.tree().Name(id) == tree.Name(attribute);
  };
  if (IsTypeTest(mention) ||
      (attribute != kNoNode && Postfix(tree, attribute, Kind::kCall) == kNoNode &&
       std::ranges::none_of(definition.tree().Subtree(definition.node).ToVector(), is_method)))
    return false;
  for (NodeId id = mention.node; !IsStatement(tree[id].kind); id = tree.Parent(id)) {
    if (tree[id].field == Field::kAnnotation) return false;
  }
  return true;
}

// Any configuration may ask a registry for it.
bool IsRegistered(Ref definition) {
  const Tree& tree = definition.tree();
  return std::ranges::any_of(tree.Children(definition.node).ToVector(), [&](NodeId child) {
    return tree[child].field == Field::kDecorator &&
           tree.OriginText(child).find("egist") != std::string::npos;
  });
}

}  // namespace

Sharing::Sharing(Network& network, SourceObjects& source)
    : network_(network),
      source_(source),
      others_(source.Afresh()),
      mentions_(others_),
      root_(ClassOf(network.root().object)) {
  if (root_.module != nullptr) root_ = TopOf(root_);
  if (root_.module == nullptr || !IsInstalled(root_.module->path()))
    factory_ = FactoryOf(network, source);
  if (factory_.module != nullptr) factory_ = TopOf(factory_);
  // Where the class is also built by hand, a live network may be that one.
  const auto is_by_hand = [&](Ref mention) {
    return MayBuild(mention, root_) &&
           (mention.module != root_.module || !IsDefinition(TopOf(mention)));
  };
  if (factory_.module != nullptr && network.layers().objects().IsLive() &&
      (root_.module == nullptr || std::ranges::any_of(mentions_.Of(root_), is_by_hand)))
    factory_ = {};
  for (const Instance& instance : network.layers().instances()) {
    const Ref own =
        HasChildren(network.layers().RoleOf(instance.object)) ? ClassOf(instance.object) : Ref();
    if (own.module == nullptr) continue;
    for (const Ref definition : source.LineageOf(own)) {
      own_classes_.insert(TopOf(definition));
      if (!instance.defined_as.empty() &&
          (definition == own || definition.tree().Name(definition.node) == instance.defined_as))
        defined_.insert(TopOf(definition));
    }
  }
}

Ref Sharing::ClassOf(ObjectId object) {
  const Description& description = network_.layers().Describe(object);
  Module* module = source_.ModuleAt(description.path);
  if (module == nullptr) return {};
  Ref found;
  for (const NodeId id : module->tree().Subtree(module->tree().root())) {
    if (module->tree().Is(id, Kind::kClassDef) &&
        module->tree().Name(id) == library::LastPart(description.name))
      found = {module, id};
  }
  return found;
}

bool Sharing::IsLayerClass(Ref definition) {
  if (own_classes_.contains(definition)) return true;
  return definition.tree().Is(definition.node, Kind::kClassDef) && others_.IsLayerClass(definition);
}

std::set<Ref> Sharing::Builders(Ref definition) {
  std::set<Ref> builders;
  for (std::vector<Ref> pending{definition}; !pending.empty();) {
    const Ref next = pending.back();
    pending.pop_back();
    if (next.module == nullptr || !builders.insert(next).second) continue;
    for (const Ref mention : mentions_.Of(next)) {
      if (MayBuild(mention, next) && !IsLayerClass(TopOf(mention)))
        pending.push_back(TopOf(mention));
    }
  }
  return builders;
}

// Another network's class, or another factory than the one that was loaded.
bool Sharing::IsOther(Ref user) {
  if (IsLayerClass(user)) return !own_classes_.contains(user);
  return factory_.module != nullptr && !Builders(factory_).contains(user) &&
         !Builders(user).contains(factory_);
}

// In code that builds the network: whether this builds something beside it, and no part for it.
bool Sharing::BuildsApart(Ref mention) {
  const Tree& tree = mention.tree();
  if (factory_.module != nullptr || Postfix(tree, mention.node, Kind::kCall) == kNoNode)
    return false;
  const std::set<Ref> builders = Builders(root_);
  for (const NodeId outer : tree.Ancestors(mention.node)) {
    const Ref callee = mention.At(Callee(tree, outer));
    const auto is_called = [&](Ref builder) {
      return std::ranges::count(mentions_.Of(builder), callee) > 0;
    };
    if (tree.Is(outer, Kind::kCall) && std::ranges::any_of(builders, is_called)) return false;
  }
  return true;
}

bool Sharing::IsShared(Ref definition) {
  const std::set<Ref> builders = Builders(factory_.module != nullptr ? factory_ : root_);
  std::set<Ref> seen;
  // Where the root has no class of the project's, one such end is taken to be this network.
  size_t ends = builders.empty() ? 0 : 1;
  for (std::vector<Ref> pending{definition}; !pending.empty();) {
    const Ref next = pending.back();
    pending.pop_back();
    if (defined_.contains(next) || !seen.insert(next).second) continue;
    if (!builders.contains(next) && next != root_ && IsRegistered(next)) return true;
    bool is_end = !builders.contains(next) && !IsLayerClass(next) && next != definition;
    for (const Ref mention : mentions_.Of(next)) {
      const Ref user = TopOf(mention);
      if (user == next || !MayBuild(mention, next)) continue;
      if (IsOther(user) || (builders.contains(user) && !IsLayerClass(user) && BuildsApart(mention)))
        return true;
      is_end = false;
      pending.push_back(user);
    }
    if (is_end && ++ends > 1) return true;
  }
  return mentions_.is_incomplete() && definition != root_ && !defined_.contains(definition);
}

bool Sharing::IsShared(const std::string& path, NodeId place) {
  Module* module = source_.ModuleAt(path);
  if (module == nullptr) return false;
  const Ref definition = TopOf({module, place});
  const auto [entry, is_new] = is_shared_.try_emplace(definition);
  if (is_new) entry->second = IsShared(definition);
  return entry->second;
}

void Sharing::RequireNoExactTest(Ref layer_class) {
  for (const Ref mention : mentions_.Of(layer_class)) {
    const Tree& tree = mention.tree();
    const bool is_key =
        tree.Is(tree.Parent(mention.node), Kind::kDict) || tree[mention.node].field == Field::kKey;
    const std::string_view text = tree.OriginText(tree.StatementOf(mention.node));
    const std::string_view line = text.substr(0, text.find(":\n"));
    if ((is_key || tree.Is(tree.Parent(mention.node), Kind::kCompare)) &&
        own_classes_.contains(TopOf(mention)) &&
        (line.find("type(") != line.npos || line.find("__class__") != line.npos)) {
      throw EditError("the edited instances need a subclass, which the code at " + Where(mention) +
                      " would not take for their class");
    }
  }
}

std::vector<Ref> Sharing::OthersUsesOfRoot() {
  std::vector<Ref> uses;
  for (const Ref mention : mentions_.Of(root_)) {
    const Ref user = TopOf(mention);
    if (user == root_ || !(MayBuild(mention, root_) || IsTypeTest(mention))) continue;
    const Tree& tree = mention.tree();
    const bool is_name =
        tree.Is(mention.node, Kind::kName) || tree.Is(mention.node, Kind::kAttribute);
    if (is_name && !IsTypeTest(mention) && IsOther(user)) {
      uses.push_back(mention);
    } else if (IsTypeTest(mention) || IsOther(user) || IsShared(user)) {
      const std::string name(root_.tree().Name(root_.node));
      throw EditError("other networks are built from `" + name + "` too, and the code at " +
                      Where(mention) + " serves both: to change them all, edit `definition(\"" +
                      name + "\")`");
    }
  }
  return uses;
}

}  // namespace irtool::network
