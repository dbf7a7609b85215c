#include "rewrite/network/afterwards.h"

#include <algorithm>

#include "ir/support/text.h"
#include "rewrite/network/origins.h"

namespace irtool::network {
namespace {

using Statements = std::vector<Held>;

// Such a call runs once, so every network gets the same layer.
bool RunsAtImport(Ref site) {
  if (site.module == nullptr) return false;
  const Tree& tree = site.tree();
  for (NodeId id = site.node; id != tree.root(); id = tree.Parent(id)) {
    const bool is_in_function =
        tree.Is(tree.Parent(id), Kind::kFunctionDef) || tree.Is(tree.Parent(id), Kind::kLambda);
    if (is_in_function && id == tree.Last(tree.Parent(id))) return false;
  }
  return true;
}

bool TakesArguments(Ref builder) {
  const Tree& tree = builder.tree();
  if (tree.Is(builder.node, Kind::kFunctionDef))
    return tree.OriginText(builder.node).find(std::string(tree.Name(builder.node)) + "()") ==
           std::string::npos;
  return tree.OriginText(builder.node).find("def __init__(self):") == std::string::npos;
}

Statements Readdressed(Statements statements, const std::string& from, const std::string& to) {
  for (Held& each : statements) {
    each.target = to + each.target.substr(from.size());
    each.constructor = Replaced(each.constructor, "self" + from, "self" + to);
    for (std::string& head : each.heads) head = Replaced(head, "self" + from, "self" + to);
  }
  return statements;
}

class Writer {
 public:
  Writer(DraftFiles& files, Ref builder, std::map<Slot*, SlotChange> changes)
      : files_(files),
        builder_(builder),
        path_(builder.module->path()),
        changes_(std::move(changes)) {}

  Statements Run(const std::vector<Body*>& root_methods) {
    ForEachOrigins(files_.network(), files_.source(), [&](const Origins& origins) {
      for (const auto& [slot, candidates] : origins) {
        for (const ObjectId thing : candidates) {
          if (std::ranges::any_of(files_.source().SitesOf(thing), RunsAtImport))
            common_.insert(slot);
        }
      }
      return false;
    });
    const ObjectId root = files_.network().root().object;
    Statements statements = Inside(root, "", 0);
    if (!root_methods.empty()) ChangeClass(root, root_methods, "", statements);
    if (changes_.empty()) return statements;
    throw EditError("the source does not show where the layer " + PathOf(*changes_.begin()->first) +
                    " is kept");
  }

 private:
  // `address` is how the root's constructor names the object, after `self`.
  Statements Inside(ObjectId object, const std::string& address, int depth) {
    Layers& layers = files_.network().layers();
    if (!HasChildren(layers.RoleOf(object)) || !seen_.insert(object).second) return {};
    const Description& owner = layers.Describe(object);
    const std::string index = "i" + std::to_string(depth);
    std::vector<Statements> children;
    std::set<std::string> forms;
    Statements looped;
    for (Slot* slot : layers.InstanceOf(object).slots) {
      if (slot->original == kNoObject) continue;
      if (slot->key == "*") break;
      const std::string key = owner.keyed ? '"' + slot->key + '"' : std::to_string(children.size());
      const std::string own = address + (owner.container ? "[" + key + "]" : "." + slot->key);
      children.push_back(For(*slot, own, depth + (owner.container ? 1 : 0)));
      looped = Readdressed(children.back(), own, address + "[" + index + "]");
      std::string form;
      for (const Held& each : looped) form += each.target + "=" + each.constructor + "\n";
      forms.insert(form);
    }
    // Other arguments may give the container another length.
    if (owner.container && !owner.keyed && forms.size() == 1) {
      const std::string loop = "for " + index + " in range(len(self" + address + "))";
      for (Held& each : looped) each.heads.insert(each.heads.begin(), loop);
      return looped;
    }
    Statements all;
    for (const Statements& each : children) all.insert(all.end(), each.begin(), each.end());
    return all;
  }

  Statements For(Slot& slot, const std::string& address, int depth) {
    Statements statements = Inside(slot.original, address, depth);
    const auto found = changes_.extract(&slot);
    if (common_.contains(&slot) && (!statements.empty() || (found && slot.maker == nullptr))) {
      throw EditError("the layer `self" + address +
                      "` is built once, when its file is imported, so other networks hold it too");
    }
    if (!found) return statements;
    const SlotChange& change = found.mapped();
    if (slot.maker != nullptr) {
      files_.ProvideNames(path_, *slot.maker);
      statements.push_back({.target = address, .constructor = slot.maker->held[0].constructor});
    } else if (!change.methods.empty()) {
      ChangeClass(slot.original, change.methods, address, statements);
    }
    if (const std::optional<Wrapping> wrapping = WrappingFor(files_, path_, change)) {
      const std::string wrap =
          ProvideWrappingFunction(files_, path_, builder_.tree().Last(builder_.node), *wrapping);
      statements.push_back({.target = address, .constructor = wrap + "(self" + address + ")"});
    }
    return statements;
  }

  void ChangeClass(ObjectId layer, const std::vector<Body*>& methods, const std::string& address,
                   Statements& statements) {
    const Ref base = files_.sharing().ClassOf(layer);
    const std::string name = ProvideEditedSubclass(files_, path_, base, methods);
    std::vector<std::string> heads;
    // Other arguments may put another class there.
    if (TakesArguments(builder_))
      heads.push_back("if type(self" + address + ") is " + name + ".__base__");
    for (Body* method : methods) {
      if (!method->held.empty()) files_.ProvideNames(path_, *method);
      for (const Held& held : method->held) {
        statements.push_back(
            {.target = address + held.target, .constructor = held.constructor, .heads = heads});
      }
    }
    statements.push_back({.target = address + ".__class__", .constructor = name, .heads = heads});
  }

  DraftFiles& files_;
  Ref builder_;
  std::string path_;
  std::map<Slot*, SlotChange> changes_;
  std::set<Slot*> common_;  // Their layers are not the network's alone.
  std::set<ObjectId> seen_;
};

}  // namespace

std::vector<Held> ChangesAfterwards(DraftFiles& files, Ref builder,
                                    std::map<Slot*, SlotChange> changes,
                                    const std::vector<Body*>& root_methods) {
  return Writer(files, builder, std::move(changes)).Run(root_methods);
}

}  // namespace irtool::network
