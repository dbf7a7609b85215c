#include "ir/network/passing.h"

#include <algorithm>

#include "ir/flow/syntax.h"

namespace irtool::network {
namespace {

bool IsLocalTarget(const Tree& tree, NodeId target) {
  for (const NodeId id : tree.Subtree(target)) {
    if (tree.Is(id, Kind::kAttribute) || tree.Is(id, Kind::kSubscript) ||
        tree.Is(id, Kind::kStarred))
      return false;
  }
  return true;
}

}  // namespace

Passing Passing::After(size_t count) const {
  Passing rest = *this;
  rest.positional.erase(rest.positional.begin(),
                        rest.positional.begin() + static_cast<ptrdiff_t>(count));
  return rest;
}

std::vector<Referent> Passing::All() const {
  Referents all{.parts = positional};
  for (const auto& [name, value] : keywords) all.parts.push_back(value);
  all.parts.push_back(scattered);
  return all.All();
}

Passing PassedBy(ObjectLookup& lookup, NodeId call) {
  const Tree& tree = lookup.tree();
  Passing passing;
  bool has_positions = true;
  for (const NodeId argument : Arguments(tree, call)) {
    const bool is_keyword = tree.Is(argument, Kind::kKeyword);
    const Referents value = lookup.Of(is_keyword ? tree.First(argument) : argument);
    has_positions &= !tree.Is(argument, Kind::kStarred);
    if (is_keyword && !IsUnpacking(tree, argument)) {
      passing.keywords.emplace(tree.Name(argument), value);
    } else if (!is_keyword && has_positions) {
      passing.positional.push_back(value);
    } else {
      passing.scattered.Join({value.All()});
    }
  }
  return passing;
}

bool Bind(const Tree& tree, NodeId function, const Passing& arguments, Assumptions& assumed) {
  bool grew = false;
  size_t position = 0;
  for (const NodeId parameter : tree.Children(function)) {
    if (!tree.Is(parameter, Kind::kParameter)) continue;
    const Variant variant = tree[parameter].variant;
    Referents value = arguments.scattered;
    if (variant == Variant::kStar || variant == Variant::kDoubleStar) {
      Passing rest =
          arguments.After(variant == Variant::kStar ? position : arguments.positional.size());
      if (variant == Variant::kStar) rest.keywords.clear();
      value = {.parts = {{rest.All()}}};
    } else if (const auto named = arguments.keywords.find(tree.Name(parameter));
               named != arguments.keywords.end()) {
      value = named->second;
    } else if (variant != Variant::kKeywordOnly && position < arguments.positional.size()) {
      value = arguments.positional[position++];
    }
    Referents& known = assumed.parameters[parameter];
    const size_t before = known.All().size();
    known.Join(value);
    grew |= known.All().size() > before;
  }
  return grew;
}

bool LosesTrack(const Tree& tree, NodeId expression) {
  const Node& node = tree[expression];
  const bool is_value = node.kind == Kind::kName || node.kind == Kind::kAttribute ||
                        node.kind == Kind::kSubscript || node.kind == Kind::kCall;
  if (!is_value || node.variant != Variant::kPlain) return false;
  for (NodeId id = expression;; id = tree.Parent(id)) {
    const NodeId parent = tree.Parent(id);
    const Field field = tree[id].field;
    if (field == Field::kTest || field == Field::kIter || field == Field::kAnnotation) return false;
    switch (tree[parent].kind) {
      case Kind::kGroup:
      case Kind::kIfExp:
      case Kind::kBoolOp:
      case Kind::kTuple:
      case Kind::kList:
      case Kind::kStarred:
      case Kind::kListComp:
      case Kind::kGeneratorExp:
        continue;  // The lookup looks through these.
      case Kind::kAssign:
      case Kind::kAnnAssign:
        return std::ranges::any_of(tree.Children(parent).ToVector(), [&](NodeId target) {
          return tree[target].field == Field::kTarget && !IsLocalTarget(tree, target);
        });
      case Kind::kCall:
      case Kind::kKeyword:
      case Kind::kAttribute:
      case Kind::kSubscript:
      case Kind::kCompare:
      case Kind::kUnaryOp:
      case Kind::kInterpolation:
      case Kind::kExpr:
        return false;
      default:
        return true;
    }
  }
}

}  // namespace irtool::network
