#include "rewrite/network/origins.h"

#include <algorithm>

#include "ir/analysis/library.h"

namespace irtool::network {
namespace {

using Sort = Thing::Sort;

// Walks the network and the interpreter's picture of it side by side.
class Pairing {
 public:
  Pairing(Network& network, SourceObjects& source) : layers_(network.layers()), source_(source) {}

  void Pair(ObjectId object, ObjectId thing) {
    if (!seen_.insert({object, thing}).second) return;
    Interpreter& things = source_.interpreter();
    Instance& instance = layers_.InstanceOf(object);
    std::vector<Objects::Child> children = things[thing].attributes;
    const bool is_same_world = &layers_.objects() == &source_;
    for (const ObjectId held : is_same_world ? layers_.HeldBy(object) : ObjectIds())
      children.emplace_back("*", held);
    size_t count = 0;
    for (Slot* slot : instance.slots) {
      if (slot->original == kNoObject) continue;
      ++count;
      ObjectIds& known = origins[slot];
      ObjectIds found;
      for (const auto& [key, value] : children) {
        if (key != slot->key && key != "*" && !is_same_world) continue;
        for (const ObjectId each : things.Alternatives(value)) {
          if (is_same_world ? each == slot->original : MayBe(slot->original, each))
            found.push_back(each);
        }
      }
      for (const ObjectId each : found) {
        if (std::ranges::find(known, each) == known.end()) known.push_back(each);
        Pair(slot->original, each);
      }
    }
    if (things[thing].sort == Sort::kInstance && !things[thing].open &&
        layers_.RoleOf(object) >= Role::kSequential) {
      sizes_fit &= count == source_.Children(thing).size();
    }
  }

  Origins origins;
  bool sizes_fit = true;

 private:
  bool MayBe(ObjectId object, ObjectId thing) {
    const Sort sort = source_.interpreter()[thing].sort;
    if (sort != Sort::kInstance) return sort == Sort::kOpaque || sort == Sort::kUnknown;
    return library::LastPart(layers_.Describe(object).name) ==
           library::LastPart(source_.Describe(thing).name);
  }

  Layers& layers_;
  SourceObjects& source_;
  std::set<std::pair<ObjectId, ObjectId>> seen_;
};

}  // namespace

void ForEachOrigins(Network& network, SourceObjects& source,
                    const std::function<bool(const Origins&)>& accept) {
  const ObjectId root = network.root().object;
  const std::string name(library::LastPart(network.layers().Describe(root).name));
  const auto offer = [&](ObjectId built, bool must_fit) {
    for (const ObjectId thing : source.interpreter().Alternatives(built)) {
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
  };
  if (&network.layers().objects() == &source) {
    offer(root, false);
    return;
  }
  for (const ObjectId own : source.Global(kNoObject, name)) {
    if (offer(source.CallBlindly(own, false), false) || offer(source.CallBlindly(own, true), true))
      return;
  }
  const Tree& file = source.module().tree();
  for (const NodeId id : file.Children(file.root())) {
    if (!file.Is(id, Kind::kFunctionDef)) continue;
    if (offer(
            source.CallBlindly(source.interpreter().Define({&source.module(), id}, nullptr), true),
            true))
      return;
  }
}

}  // namespace irtool::network
