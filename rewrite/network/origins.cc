#include "rewrite/network/origins.h"

#include <algorithm>

#include "ir/operators/library.h"

namespace irtool::network {
namespace {

// Walks the network and the interpreter's picture of it side by side.
class Pairing {
 public:
  Pairing(Network& network, SourceObjects& source) : layers_(network.layers()), source_(source) {}

  void Pair(ObjectId object, ObjectId thing) {
    if (!seen_.insert({object, thing}).second) return;
    Instance& instance = layers_.InstanceOf(object);
    std::vector<Objects::Child> children = source_.Children(thing);
    const bool is_same_world = &layers_.objects() == &source_;
    for (const ObjectId held : is_same_world ? layers_.HeldBy(object) : ObjectIds())
      children.emplace_back("*", held);
    size_t count = 0;
    for (Slot* slot : instance.slots) {
      if (slot->original == kNoObject) continue;
      ++count;
      ObjectIds& known = origins[slot];
      ObjectIds found;
      for (const auto& [key, each] : children) {
        if (is_same_world ? each == slot->original
                          : (key == slot->key || key == "*") && MayBe(slot->original, each))
          found.push_back(each);
      }
      for (const ObjectId each :
           found.empty() && !is_same_world ? source_.Attribute(thing, slot->key) : ObjectIds()) {
        if (source_.IsUnknown(each)) found.push_back(each);
      }
      for (const ObjectId each : found) {
        if (std::ranges::find(known, each) == known.end()) known.push_back(each);
        Pair(slot->original, each);
      }
    }
    if (!source_.IsUnknown(thing) &&
        std::ranges::count(children, "*", &Objects::Child::first) == 0 &&
        layers_.RoleOf(object) >= Role::kSequential) {
      sizes_fit &= count == source_.Children(thing).size();
    }
  }

  Origins origins;
  bool sizes_fit = true;

 private:
  bool MayBe(ObjectId object, ObjectId thing) {
    if (source_.IsUnknown(thing)) return true;
    return library::LastPart(layers_.Describe(object).name) ==
           library::LastPart(source_.Describe(thing).name);
  }

  Layers& layers_;
  SourceObjects& source_;
  std::set<std::pair<ObjectId, ObjectId>> seen_;
};

// Calls `accept` with the origins of each root in `built`, until it returns true.
bool Offer(Network& network, SourceObjects& source, const ObjectIds& built, bool must_fit,
           const std::function<bool(const Origins&)>& accept) {
  const ObjectId root = network.root().object;
  const std::string_view name = library::LastPart(network.layers().Describe(root).name);
  for (const ObjectId thing : built) {
    if (library::LastPart(source.Describe(thing).name) != name) continue;
    Pairing pairing(network, source);
    pairing.Pair(root, thing);
    // The framework's own layers have children that its source is not read for.
    const auto is_missed = [&](const auto& entry) {
      return entry.second.empty() &&
             network.layers().RoleOf(entry.first->owner->object) != Role::kLayer;
    };
    const bool fits = pairing.sizes_fit && std::ranges::none_of(pairing.origins, is_missed);
    if ((fits || !must_fit) && accept(pairing.origins)) return true;
  }
  return false;
}

ObjectIds RootClasses(Network& network, SourceObjects& source) {
  const std::string& name = network.layers().Describe(network.root().object).name;
  return source.Global(kNoObject, std::string(library::LastPart(name)));
}

std::vector<Ref> FunctionsOf(Module& module) {
  std::vector<Ref> functions;
  for (const NodeId id : module.tree().Children(module.tree().root())) {
    if (module.tree().Is(id, Kind::kFunctionDef)) functions.push_back({&module, id});
  }
  return functions;
}

ptrdiff_t RequiredBy(Ref function) {
  const Tree& tree = function.tree();
  return std::ranges::count_if(tree.Children(function.node).ToVector(), [&](NodeId id) {
    return tree.Is(id, Kind::kParameter) && tree.Child(id, Field::kDefault) == kNoNode &&
           tree[id].variant != Variant::kStar && tree[id].variant != Variant::kDoubleStar;
  });
}

}  // namespace

void ForEachOrigins(Network& network, SourceObjects& source,
                    const std::function<bool(const Origins&)>& accept) {
  const auto offer = [&](ObjectId callee, bool defaults) {
    return Offer(network, source, source.CallBlindly(callee, defaults), defaults, accept);
  };
  if (&network.layers().objects() == &source) {
    Offer(network, source, {network.root().object}, false, accept);
    return;
  }
  for (const ObjectId own : RootClasses(network, source)) {
    if (offer(own, false) || offer(own, true)) return;
  }
  for (const Ref function : FunctionsOf(source.module())) {
    if (offer(source.Define(function), true)) return;
  }
}

Ref FactoryOf(Network& network, SourceObjects& source) {
  if (&network.layers().objects() == &source) return source.factory();
  const auto builds = [&](ObjectId callee, bool must_fit) {
    return Offer(network, source, source.CallBlindly(callee, true), must_fit,
                 [](const Origins&) { return true; });
  };
  for (const ObjectId own : RootClasses(network, source)) {
    const ObjectIds inits = source.Attribute(own, "__init__");
    const Ref init = inits.size() == 1 ? source.DefinitionOf(inits[0]) : Ref();
    if (init.module != nullptr && RequiredBy(init) <= 1 && builds(own, true)) return {};
  }
  std::vector<Ref> fitting;
  size_t others = 0;
  for (const Ref function : FunctionsOf(source.module())) {
    const ObjectId factory = source.Define(function);
    if (RequiredBy(function) > 0 || !builds(factory, false)) continue;
    if (builds(factory, true)) {
      fitting.push_back(function);
    } else {
      ++others;
    }
  }
  return fitting.size() == 1 && others > 0 ? fitting[0] : Ref();
}

}  // namespace irtool::network
