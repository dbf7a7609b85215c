#include <algorithm>

#include "ir/network/edit/edits.h"
#include "ir/network/graph/division.h"
#include "rewrite/network/transforms.h"
#include "rewrite/pattern/match.h"

namespace irtool::network {

Items FindPattern(Network& network, const std::vector<Body*>& bodies, const Pattern& pattern) {
  Items found;
  for (Body* body : bodies) {
    const Tree& tree = body->tree();
    for (const NodeId id : Candidates(pattern, tree, body->block())) {
      const std::optional<Match> match = MatchAt(pattern, body->lookup(), id, tree.size());
      if (!match || !CanSink(body->lookup(), match->absorbed, id)) continue;
      if (!body->listed) WithChildren(network, TopLevel(network, *body));
      const auto item = body->code->items.find(id);
      if (item != body->code->items.end()) found.push_back(item->second);
    }
  }
  return found;
}

int Substitute(Network& network, const std::vector<Body*>& bodies,
               const Substitution& substitution) {
  int count = 0;
  for (Body* body : bodies) {
    const Tree& tree = body->tree();
    ObjectLookup& lookup = body->lookup();
    const size_t limit = tree.size();
    for (const NodeId id : Candidates(substitution.match, tree, body->block())) {
      if (!tree.IsAttached(id) || body->code->literals.contains(id)) continue;
      const std::optional<Match> match = MatchAt(substitution.match, lookup, id, limit);
      if (!match || !CanSink(lookup, match->absorbed, id) ||
          !KeepsEffects(substitution.replacement, lookup, *match)) {
        continue;
      }
      const auto spell = [&](const std::string& name) {
        if (name == "self" && body->context.self != kNoObject) return body->context.self_name;
        return SpellAlias(network, *body, name);
      };
      const NodeId result =
          irtool::Replace(network.Edit(*body), substitution.replacement, *match, spell);
      Register(network, *body, tree.StatementOf(result));
      ++count;
    }
  }
  return count;
}

bool CanFuse(Item& root, const Items& producers) {
  const auto is_alike = [&](const Item* producer) {
    if (root.part == Item::Part::kSlot)
      return producer->slot != nullptr && producer->slot->wrapper == nullptr &&
             producer->slot->owner == root.slot->owner;
    return producer->part == Item::Part::kValue && producer->body == root.body;
  };
  if (!std::ranges::all_of(producers, is_alike)) return false;
  if (root.part == Item::Part::kSlot) return true;
  const Tree& tree = root.body->tree();
  std::vector<NodeId> statements;
  for (const Item* producer : producers) {
    if (IsNested(*producer)) continue;
    // What is stored elsewhere too may have users that no edge shows.
    const NodeId statement = tree.StatementOf(producer->node);
    const auto is_name = [&](NodeId target) { return tree.Is(target, Kind::kName); };
    if (!std::ranges::all_of(TargetsOf(*producer), is_name) ||
        tree[tree.Next(tree.First(statement))].field == Field::kTarget) {
      return false;
    }
    statements.push_back(statement);
  }
  return CanSink(root.body->lookup(), statements, root.node);
}

}  // namespace irtool::network
