#include "rewrite/pattern/match.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/edit/hoist.h"
#include "ir/tree/printer.h"

namespace irtool {
namespace {

using network::DottedName;
using network::Effect;
using network::ObjectLookup;

// The operators of a comparison; its node has only the first.
std::string Operators(const Tree& tree, NodeId id) {
  std::string text = Print(tree, id);
  for (const NodeId child : tree.Children(id)) {
    const std::string operand = Print(tree, child);
    text.erase(text.find(operand), operand.size());
  }
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\\' || IsLineBreak(c); });
  return text;
}

class Matcher {
 public:
  Matcher(const Pattern& pattern, ObjectLookup& lookup, size_t limit)
      : pattern_(pattern),
        wanted_(pattern.tree()),
        lookup_(lookup),
        tree_(lookup.tree()),
        limit_(limit) {}

  std::optional<Match> Run(NodeId id) {
    match_.root = id;
    if (!Same(pattern_.root(), id)) return std::nullopt;
    // By statement, and within one as written.
    std::vector<NodeId> statements = match_.absorbed;
    std::ranges::sort(statements, [&](NodeId a, NodeId b) { return Distance(a) > Distance(b); });
    statements.push_back(id);
    std::vector<NodeId> order;
    for (const NodeId statement : statements) {
      for (const NodeId inner : tree_.Subtree(statement)) {
        if (std::ranges::find(match_.order, inner) != match_.order.end()) order.push_back(inner);
      }
    }
    match_.order = std::move(order);
    return std::move(match_);
  }

 private:
  size_t Distance(NodeId statement) const {
    size_t distance = 0;
    const NodeId last = tree_.StatementOf(match_.root);
    for (; statement != last && statement != kNoNode; statement = tree_.Next(statement)) ++distance;
    return distance;
  }

  // The value of the assignment that `read` is the only user of, or kNoNode.
  NodeId Follow(NodeId read) {
    const Dataflow::Providers providers = lookup_.dataflow().ProvidersOf(read);
    if (providers.bindings.size() != 1 || providers.maybe_unbound) return kNoNode;
    const NodeId target = providers.bindings[0];
    const NodeId statement = tree_.Parent(target);
    if (!tree_.Is(statement, Kind::kAssign) || tree_.First(statement) != target ||
        tree_.Next(target) != tree_.Last(statement) ||
        !network::WhyConditional(tree_, read).empty() ||
        lookup_.dataflow().UsersOf(target).size() != 1) {
      return kNoNode;
    }
    // A name at the top of a file or class can be read from outside.
    const auto in_function = [&](NodeId id) {
      while (id != kNoNode && !tree_.Is(id, Kind::kFunctionDef) && !tree_.Is(id, Kind::kClassDef)) {
        id = tree_.Parent(id);
      }
      return tree_.Is(id, Kind::kFunctionDef);
    };
    if (!in_function(statement)) return kNoNode;
    match_.absorbed.push_back(statement);
    return tree_.Unwrap(tree_.Last(statement));
  }

  bool Capture(std::string_view name, std::vector<NodeId> nodes) {
    const auto [entry, is_new] = match_.captures.try_emplace(std::string(name), nodes);
    if (is_new) {
      std::ranges::copy(nodes, std::back_inserter(match_.order));
      return true;
    }
    return std::ranges::equal(entry->second, nodes,
                              [&](NodeId a, NodeId b) { return SameValue(a, b); });
  }

  bool SameValue(NodeId a, NodeId b) {
    if (Print(tree_, tree_.Unwrap(a)) != Print(tree_, tree_.Unwrap(b)) ||
        EffectOf(lookup_, a) != Effect::kNone) {
      return false;
    }
    Dataflow& dataflow = lookup_.dataflow();
    return std::ranges::equal(tree_.Subtree(tree_.Unwrap(a)).ToVector(),
                              tree_.Subtree(tree_.Unwrap(b)).ToVector(), [&](NodeId x, NodeId y) {
                                return !IsRead(tree_, x) || dataflow.ProvidersOf(x).bindings ==
                                                                dataflow.ProvidersOf(y).bindings;
                              });
  }

  // A name that means something is compared by meaning, so any import of it matches.
  std::optional<bool> SameName(NodeId wanted, NodeId id) {
    const std::string dotted = DottedName(wanted_, wanted);
    const NodeId base = BaseOfAttributes(wanted_, wanted);
    if (dotted.empty() || !pattern_.Single(base).empty()) return std::nullopt;
    if (wanted_.Name(base) == "self") {
      return wanted == base ? std::optional(lookup_.IsSelf(id) || DottedName(tree_, id) == "self")
                            : std::nullopt;
    }
    const network::ObjectIds meant = lookup_.Named(dotted);
    const bool is_definition =
        meant.size() == 1 && lookup_.layers().RoleOf(meant[0]) != network::Role::kOther;
    if (!is_definition) return DottedName(tree_, id) == dotted;
    const std::vector<network::Referent> found = lookup_.Of(id).referents;
    return found.size() == 1 && !found[0].built && found[0].object() == meant[0];
  }

  bool SameConstant(NodeId wanted, NodeId id) const {
    const auto text = StringLiteral(wanted_, wanted);
    if (text) return text == StringLiteral(tree_, id);
    const std::string a(wanted_.OriginText(wanted));
    const std::string b(tree_.OriginText(id));
    const bool is_plain = (a + b).find('_') == std::string::npos;
    return a == b || (tree_[id].variant == Variant::kFloat && is_plain &&
                      std::strtod(a.c_str(), nullptr) == std::strtod(b.c_str(), nullptr));
  }

  bool SameArguments(NodeId wanted, NodeId call) {
    std::vector<NodeId> left = Arguments(tree_, call).ToVector();
    std::string_view rest;
    for (const NodeId argument : Arguments(wanted_, wanted)) {
      if (!pattern_.Rest(argument).empty()) {
        rest = pattern_.Rest(argument);
        continue;
      }
      const bool is_keyword = wanted_.Is(argument, Kind::kKeyword);
      const auto fits = [&](NodeId id) {
        return tree_.Is(id, Kind::kKeyword) == is_keyword &&
               (!is_keyword || tree_.Name(id) == wanted_.Name(argument));
      };
      // One that follows `$$$X` counts from the end.
      auto found = std::ranges::find_if(left, fits);
      if (!is_keyword && !rest.empty()) {
        const auto remaining =
            std::ranges::count_if(wanted_.SiblingsAfter(argument).ToVector(),
                                  [&](NodeId id) { return !wanted_.Is(id, Kind::kKeyword); });
        const auto spare = std::ranges::count_if(left, fits) - remaining - 1;
        if (spare < 0) return false;
        found += spare;
      }
      if (found == left.end()) return false;
      if (!(is_keyword ? Same(wanted_.First(argument), tree_.First(*found))
                       : Same(argument, *found))) {
        return false;
      }
      left.erase(found);
    }
    return rest.empty() ? left.empty() : Capture("$" + std::string(rest), std::move(left));
  }

  bool Same(NodeId wanted, NodeId id) {
    wanted = wanted_.Unwrap(wanted);
    if (const std::string_view name = pattern_.Single(wanted); !name.empty()) {
      const Kind kind = tree_[id].kind;
      return kind != Kind::kStarred && kind != Kind::kSlice && Capture(name, {id});
    }
    id = tree_.Unwrap(id);
    if (const std::optional<bool> same = SameName(wanted, id)) return *same;
    const Node& a = wanted_[wanted];
    if (tree_.Is(id, Kind::kName) && a.kind != Kind::kConstant && a.kind != Kind::kAttribute) {
      id = Follow(id);
    }
    const Node& b = tree_[id];
    if (id == kNoNode || static_cast<size_t>(id) >= limit_ || a.kind != b.kind ||
        a.variant != b.variant || wanted_.Name(wanted) != tree_.Name(id)) {
      return false;
    }
    switch (a.kind) {
      case Kind::kConstant:
        return SameConstant(wanted, id);
      case Kind::kCall:
        return Same(a.first, b.first) && SameArguments(wanted, id);
      case Kind::kJoinedStr:
      case Kind::kTemplateStr:
        return wanted_.OriginText(wanted) == Print(tree_, id);
      case Kind::kCompare:
        if (Operators(wanted_, wanted) != Operators(tree_, id)) return false;
        [[fallthrough]];
      default:
        return std::ranges::equal(
            wanted_.Children(wanted).ToVector(), tree_.Children(id).ToVector(),
            [&](NodeId x, NodeId y) { return wanted_[x].field == tree_[y].field && Same(x, y); });
    }
  }

  const Pattern& pattern_;
  const Tree& wanted_;
  ObjectLookup& lookup_;
  const Tree& tree_;
  size_t limit_;
  Match match_;
};

bool Mentions(const Tree& tree, NodeId top, const std::vector<Symbol>& names, bool bindings_only) {
  return std::ranges::any_of(tree.Subtree(top).ToVector(), [&](NodeId id) {
    return (IsBinding(tree[id]) || (!bindings_only && IsRead(tree, id))) &&
           std::ranges::find(names, tree[id].name) != names.end();
  });
}

}  // namespace

bool CanSink(ObjectLookup& lookup, const std::vector<NodeId>& statements, NodeId root) {
  if (statements.empty()) return true;
  const Tree& tree = lookup.tree();
  if (!network::WhyConditional(tree, root).empty()) return false;
  // What the values pass on their way down, the nearest to the root first.
  std::vector<NodeId> passed = network::EvaluatedBefore(tree, root);
  size_t found = 0;
  for (NodeId id = tree.Previous(tree.StatementOf(root)); found < statements.size();
       id = tree.Previous(id)) {
    if (id == kNoNode) return false;
    if (std::ranges::find(statements, id) == statements.end()) {
      passed.push_back(id);
      continue;
    }
    ++found;
    std::vector<Symbol> reads;
    for (const NodeId inner : tree.Subtree(tree.Last(id))) {
      if (IsRead(tree, inner) && !lookup.IsSelf(inner)) reads.push_back(tree[inner].name);
    }
    const bool acts = EffectOf(lookup, tree.Last(id)) == Effect::kAny;
    for (const NodeId other : passed) {
      // What acts may write to any tensor, so it passes only code that computes nothing.
      const auto computes = [&](NodeId inner) {
        const Kind kind = tree[inner].kind;
        return kind == Kind::kCall || kind == Kind::kBinOp || kind == Kind::kUnaryOp ||
               kind == Kind::kCompare || kind == Kind::kSubscript || kind == Kind::kIf;
      };
      if (Mentions(tree, other, reads, !acts) || EffectOf(lookup, other) == Effect::kAny ||
          (acts && std::ranges::any_of(tree.Subtree(other).ToVector(), computes))) {
        return false;
      }
    }
  }
  return true;
}

std::optional<Match> MatchAt(const Pattern& pattern, ObjectLookup& lookup, NodeId id,
                             size_t limit) {
  return Matcher(pattern, lookup, limit).Run(id);
}

std::vector<NodeId> Candidates(const Pattern& pattern, const Tree& tree, NodeId top) {
  const Kind kind = pattern.tree()[pattern.root()].kind;
  const bool is_name = !DottedName(pattern.tree(), pattern.root()).empty();
  std::vector<NodeId> candidates;
  for (NodeId id = top; id != kNoNode;) {
    while (tree.First(id) != kNoNode) id = tree.First(id);
    for (;; id = tree.Parent(id)) {
      const Node& node = tree[id];
      const bool fits = node.kind == kind ||
                        (is_name && (node.kind == Kind::kName || node.kind == Kind::kAttribute));
      if (fits && node.field != Field::kTarget && node.variant != Variant::kStore &&
          node.variant != Variant::kDel && node.variant != Variant::kDeclaration) {
        candidates.push_back(id);
      }
      if (id == top || node.next != kNoNode) break;
    }
    id = id == top ? kNoNode : tree.Next(id);
  }
  return candidates;
}

}  // namespace irtool
