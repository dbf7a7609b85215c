// Finds a pattern in code, by what names mean and along dataflow, and replaces it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/network/effects.h"
#include "ir/tree/editor.h"
#include "rewrite/pattern/pattern.h"

namespace irtool {

struct Match {
  NodeId root = kNoNode;
  std::map<std::string, std::vector<NodeId>, std::less<>> captures;
  std::vector<NodeId> order;     // The captured values, in the order in which they run.
  std::vector<NodeId> absorbed;  // The assignments whose values are part of the match.
};

// By shape alone: see CanSink and KeepsEffects. Nodes from the id `limit` on are not matched, other
// than by a placeholder.
std::optional<Match> MatchAt(const Pattern& pattern, network::ObjectLookup& lookup, NodeId id,
                             size_t limit);

// Whether the values of earlier assignments can be computed at `root` instead, with the same
// result.
bool CanSink(network::ObjectLookup& lookup, const std::vector<NodeId>& statements, NodeId root);

// Whether the replacement runs each captured value that has an effect once, and in the same order.
bool KeepsEffects(const Pattern& replacement, network::ObjectLookup& lookup, const Match& match);

// Returns the new expression. `spell` gives the text for a name of the replacement, and may throw.
NodeId Replace(Editor& editor, const Pattern& replacement, const Match& match,
               const std::function<std::string(const std::string&)>& spell);

// The expressions below `top` that could be the root of a match, the inner ones first.
std::vector<NodeId> Candidates(const Pattern& pattern, const Tree& tree, NodeId top);

}  // namespace irtool
