// The edges of the graph view hold for any caller, but end with a function. A trace goes on through
// loops and other layers, and is believed only if it never lost track.
#include "ir/network/trace/pairs.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/graph/division.h"
#include "ir/network/graph/edges.h"
#include "ir/network/survey.h"
#include "ir/network/trace/trace.h"

namespace irtool::network {
namespace {

// The layers on either side of each layer's calls. kNoObject stands for anything else.
struct Neighbours {
  std::map<ObjectId, std::set<ObjectId>> before;
  std::map<ObjectId, std::set<ObjectId>> after;
  std::set<ObjectId>
      watched;  // A result goes to a call that is made for its effect, as `print` is.

  ObjectId OnlyFeederOf(ObjectId second) {
    const ObjectId first = before[second].size() == 1 ? *before[second].begin() : kNoObject;
    return after[first] == std::set{second} ? first : kNoObject;
  }
};

// Whether the children of the slot's container run only in turn, each on the result of the last.
bool IsInChain(Network& network, const Survey& survey, const Slot& slot) {
  const Instance& owner = *slot.owner;
  if (network.layers().RoleOf(owner.object) != Role::kSequential || owner.indexed || owner.iterated)
    return false;
  const auto reads = survey.reads.find(owner.object);
  return reads == survey.reads.end() || std::ranges::all_of(reads->second, [&](const auto& name) {
           return name == network.entry_name() || name == "training";
         });
}

void AddSlot(Network& network, const Survey& survey, const Slot& slot, Neighbours& found) {
  const std::vector<Slot*> slots = slot.owner->Slots();
  const ptrdiff_t index = std::ranges::find(slots, &slot) - slots.begin();
  const auto at = [&](ptrdiff_t other) {
    if (other < 0 || other >= std::ssize(slots) || !IsInChain(network, survey, slot))
      return kNoObject;
    const Slot& neighbour = *slots[static_cast<size_t>(other)];
    return neighbour.wrapper == nullptr ? neighbour.object : kNoObject;
  };
  found.before[slot.object].insert(at(index - 1));
  found.after[slot.object].insert(at(index + 1));
}

// Whether the call's one argument is a whole value, and its result goes to at most one variable.
bool IsPlainCall(const Item& item) {
  const Tree& tree = item.body->tree();
  const std::vector<NodeId> arguments = ArgumentsOf(item);
  const NodeId given = arguments.size() == 1 ? ArgumentValue(tree, arguments[0]) : kNoNode;
  return tree.Is(given, Kind::kName) || tree.Is(given, Kind::kCall);
}

bool IsStoredPlainly(const Item& item) {
  const Tree& tree = item.body->tree();
  const NodeId statement = AssignmentOf(tree, item.node);
  return statement == kNoNode || (tree.Is(tree.First(statement), Kind::kName) &&
                                  tree[tree.Next(tree.First(statement))].field != Field::kTarget);
}

Neighbours InGraphView(Network& network, const Survey& survey) {
  Neighbours found;
  for (Item* call : LayerCalls(network, survey)) {
    if (call->slot != nullptr) {
      AddSlot(network, survey, *call->slot, found);
      continue;
    }
    const ObjectId layer = ObjectOf(*call);
    const std::vector<Edge> inputs = InputsOf(network, *call);
    if (inputs.empty() || !IsPlainCall(*call)) found.before[layer].insert(kNoObject);
    for (const Edge& edge : inputs) found.before[layer].insert(ObjectOf(*edge.from));
    if (!IsStoredPlainly(*call)) found.after[layer].insert(kNoObject);
    for (const Edge& edge : UsersOf(network, *call)) {
      found.after[layer].insert(ObjectOf(*edge.to));
      const Tree& tree = edge.to->body->tree();
      const bool is_for_effect = tree.Is(tree.StatementOf(edge.to->node), Kind::kExpr);
      if (is_for_effect && !IsCallableLayer(network.layers().RoleOf(ObjectOf(*edge.to))))
        found.watched.insert(layer);
    }
  }
  return found;
}

// A trace does not see what becomes of a value in a global, or in an object that is no layer.
bool StoresOutside(Body* body) {
  const Tree& tree = body->tree();
  return std::ranges::any_of(tree.Subtree(body->block()).ToVector(), [&](NodeId id) {
    return tree.Is(id, Kind::kGlobal) ||
           (tree.Is(id, Kind::kAttribute) && tree[id].variant == Variant::kStore &&
            !body->lookup().IsSelf(tree.First(id)));
  });
}

void AddLinks(const Graph& graph, const std::set<ObjectId>& layers, Neighbours& found) {
  // The call of one of the layers that each vertex is part of.
  std::vector<size_t> calls;
  for (const Vertex& vertex : graph.vertices) {
    const size_t outer = vertex.parent != kNowhere ? calls[vertex.parent] : kNowhere;
    calls.push_back(outer == kNowhere && layers.contains(vertex.object) ? calls.size() : outer);
  }
  const auto layer_of = [&](size_t call) {
    return call != kNowhere ? graph.vertices[call].object : kNoObject;
  };
  std::set<size_t> fed;
  for (const Link& link : graph.links) {
    const size_t from = calls[link.from];
    const size_t to = calls[link.to];
    if (from == to && !link.back) continue;
    fed.insert(to);
    found.before[layer_of(to)].insert(link.part == Outlet::kWhole ? layer_of(from) : kNoObject);
    found.after[layer_of(from)].insert(layer_of(to));
  }
  for (const size_t call : calls) {
    if (!fed.contains(call)) found.before[layer_of(call)].insert(kNoObject);
  }
}

// Those of the usual call, and of each method that only users call.
Neighbours InTraces(Network& network, const Survey& survey, const std::set<ObjectId>& layers) {
  if (std::ranges::any_of(survey.bodies, StoresOutside)) return {};
  const Graph usual = Trace(network, network.root(), {.shows_all_uses = true});
  if (!usual.is_whole) return {};
  Neighbours found;
  AddLinks(usual, layers, found);
  std::set<const Body*> called;
  for (const Item* item : survey.items) called.insert(item->bodies.begin(), item->bodies.end());
  for (Body* method : survey.bodies) {
    if (!method->bound || method->path.empty() || method == network.EntryOf(*method->instance) ||
        called.contains(method))
      continue;
    const Graph other =
        Trace(network, *method->instance, {.shows_all_uses = true, .method = method});
    AddLinks(other, layers, found);
    if (other.is_whole) continue;
    for (const PlacedLayer& each : PlacedLayers(network, *method->instance))
      found.after[each.slot->object].insert(kNoObject);
  }
  return found;
}

}  // namespace

std::map<ObjectId, ObjectId> ExclusivePairs(Network& network, const Survey& survey,
                                            const std::set<ObjectId>& firsts,
                                            const std::set<ObjectId>& seconds) {
  std::map<ObjectId, ObjectId> pairs;
  const Neighbours nearby = InGraphView(network, survey);
  const auto take = [&](Neighbours neighbours) {
    for (const ObjectId second : seconds) {
      const ObjectId first = neighbours.OnlyFeederOf(second);
      if (firsts.contains(first) && !nearby.watched.contains(first)) pairs.emplace(second, first);
    }
  };
  take(nearby);
  if (pairs.size() < std::min(firsts.size(), seconds.size())) {
    std::set<ObjectId> layers = firsts;
    layers.insert(seconds.begin(), seconds.end());
    take(InTraces(network, survey, layers));
  }
  return pairs;
}

}  // namespace irtool::network
