#include "ir/flow/signature.h"

#include <algorithm>
#include <utility>

#include "ir/flow/syntax.h"
#include "ir/support/text.h"

namespace irtool {

Signature Signature::Parse(std::string_view text) {
  Signature signature;
  std::vector<Parameter>& parameters = signature.parameters;
  Variant kind = Variant::kPlain;
  for (const std::string_view word : Split(text, ' ')) {
    const size_t equal = std::min(word.find('='), word.size());
    if (word == "..." || word.starts_with('*')) {
      if (word != "*" && kind == Variant::kPlain) parameters.push_back({"", Variant::kStar});
      if (word == "...") parameters.push_back({"", Variant::kDoubleStar});
      kind = Variant::kKeywordOnly;
    } else if (word != "()" && !word.empty()) {
      parameters.push_back(
          {word.substr(0, equal), kind, word.substr(std::min(equal + 1, word.size()))});
    }
  }
  return signature;
}

Signature Signature::Of(const Tree& tree, NodeId function, bool is_bound) {
  Signature signature;
  for (const NodeId id : tree.Children(function)) {
    if (!tree.Is(id, Kind::kParameter) ||
        (std::exchange(is_bound, false) && tree[id].variant < Variant::kKeywordOnly))
      continue;
    const NodeId fallback = tree.Child(id, Field::kDefault);
    signature.parameters.push_back({tree.Name(id), tree[id].variant,
                                    fallback != kNoNode ? tree.OriginText(fallback) : "", id});
  }
  return signature;
}

std::vector<Signature::Placement> Signature::Place(const Tree& tree, NodeId call) const {
  const auto is_positional = [&](size_t i) {
    return parameters[i].kind < Variant::kKeywordOnly || parameters[i].kind == Variant::kStar;
  };
  const auto has_name = [&](size_t i) {
    return parameters[i].kind == Variant::kPlain || parameters[i].kind == Variant::kKeywordOnly;
  };
  std::vector<Placement> placements;
  size_t next = 0;
  bool is_counted = true;  // No `*items` has hidden the positions.
  for (const NodeId argument : Arguments(tree, call)) {
    const bool is_keyword = tree.Is(argument, Kind::kKeyword);
    is_counted &= !tree.Is(argument, Kind::kStarred);
    Placement& placement = placements.emplace_back(
        Placement{argument, {}, is_keyword ? !IsUnpacking(tree, argument) : is_counted});
    for (size_t i = is_keyword && placement.is_certain ? 0 : next; i < parameters.size(); ++i) {
      const bool takes =
          is_keyword ? parameters[i].kind == Variant::kDoubleStar ||
                           (has_name(i) &&
                            (!placement.is_certain || parameters[i].name == tree.Name(argument)))
                     : is_positional(i);
      if (takes) placement.parameters.push_back(i);
      if (takes && placement.is_certain) break;
    }
    if (!is_keyword && is_counted && next < parameters.size() &&
        parameters[next].kind < Variant::kKeywordOnly)
      ++next;
  }
  return placements;
}

NodeId ArgumentFor(const Tree& tree, NodeId call, const Tree& callee_tree, NodeId parameter) {
  const NodeId function = callee_tree.Parent(parameter);
  const Signature signature =
      Signature::Of(callee_tree, function, SelfParameter(callee_tree, function) != kNoNode);
  for (const Signature::Placement& placement : signature.Place(tree, call)) {
    for (const size_t index : placement.parameters) {
      if (signature.parameters[index].node == parameter)
        return ArgumentValue(tree, placement.argument);
    }
  }
  return kNoNode;
}

}  // namespace irtool
