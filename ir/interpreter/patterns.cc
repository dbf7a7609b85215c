// The `match` statement.
#include <algorithm>

#include "ir/interpreter/language.h"

namespace irtool::interpreter {
namespace {

using Verdict = std::optional<bool>;

// Binds the names of a pattern as if it matched, and says whether it does.
class Matcher {
 public:
  Matcher(Machine& m, Frame& frame) : m_(m), frame_(frame), tree_(frame.tree()) {}

  std::vector<std::pair<NodeId, Datum>> bindings;

  Verdict Match(NodeId pattern, Datum subject) {
    pattern = tree_.Unwrap(pattern);
    const NodeId first = tree_.First(pattern);
    switch (tree_[pattern].kind) {
      case Kind::kMatchAs: {
        const NodeId target = tree_.Child(pattern, Field::kTarget);
        if (target != kNoNode) bindings.emplace_back(target, subject);
        return first == target ? true : Match(first, subject);
      }
      case Kind::kMatchValue: {
        const Datum value = Evaluate(m_, frame_, first);
        const bool is_singleton = tree_.Is(first, Kind::kConstant) && value.type <= Type::kBool;
        return Truth(m_, Binary(m_, subject, is_singleton ? Variant::kIs : Variant::kEq, value));
      }
      case Kind::kMatchOr:
        for (const NodeId each : tree_.Children(pattern)) {
          const size_t bound = bindings.size();
          const Verdict verdict = Match(each, subject);
          if (verdict != false) return verdict ? verdict : Unsure(pattern, subject);
          bindings.resize(bound);
        }
        return false;
      case Kind::kMatchSequence:
        return Sequence(pattern, subject);
      case Kind::kMatchMapping:
        return Mapping(pattern, subject);
      case Kind::kMatchClass:
        return Instance(pattern, subject);
      default:
        return Unsure(pattern, subject);
    }
  }

 private:
  Verdict Unsure(NodeId pattern, Datum subject) {
    for (const NodeId id : tree_.Subtree(pattern)) {
      if (tree_[id].field != Field::kTarget) continue;
      bindings.emplace_back(id, subject.Is(Type::kUnknown)
                                    ? Operate(m_, {Operation::Form::kElement, subject})
                                    : Lose(m_, {subject}));
    }
    return std::nullopt;
  }

  void Also(Verdict& all, NodeId pattern, Datum subject) {
    if (all == false) return;
    const Verdict own = subject ? Match(pattern, WithoutAbsent(m_.heap, subject)) : false;
    if (own != true || MayBeAbsent(subject)) all = own == false ? own : std::nullopt;
  }

  Verdict Sequence(NodeId pattern, Datum subject) {
    const Verdict is_sequence =
        subject.Is(Type::kStr)
            ? false
            : IsInstance(m_, subject, StandIn(m_, "collections.abc", "Sequence"));
    if (is_sequence != true) return is_sequence ? is_sequence : Unsure(pattern, subject);
    const Items items = Collect(m_, subject);
    if (!items.is_exact()) return Unsure(pattern, subject);
    const std::vector<NodeId> parts = tree_.Children(pattern).ToVector();
    const auto is_star = [&](NodeId part) { return tree_.Is(part, Kind::kMatchStar); };
    const size_t size = items.values.size();
    if (std::ranges::any_of(parts, is_star) ? size + 1 < parts.size() : size != parts.size())
      return false;
    Verdict all = true;
    auto next = items.values.begin();
    for (const NodeId part : parts) {
      if (!is_star(part)) {
        Also(all, part, *next++);
        continue;
      }
      const auto begin =
          std::exchange(next, next + static_cast<ptrdiff_t>(size + 1 - parts.size()));
      if (tree_.First(part) != kNoNode)
        bindings.emplace_back(tree_.First(part), m_.List({begin, next}));
    }
    return all;
  }

  Verdict Mapping(NodeId pattern, Datum subject) {
    const Verdict is_mapping = IsInstance(m_, subject, StandIn(m_, "collections.abc", "Mapping"));
    if (is_mapping != true) return is_mapping ? is_mapping : Unsure(pattern, subject);
    const Datum rest = m_.New(Type::kDict);
    Update(m_, rest, subject);
    Verdict all = true;
    for (const NodeId part : tree_.Children(pattern)) {
      if (tree_[part].field == Field::kTarget) bindings.emplace_back(part, rest);
      if (tree_[part].field != Field::kKey) continue;
      const Datum key = Evaluate(m_, frame_, part);
      Also(all, tree_.Next(part), FindEntry(m_, rest.object(), key));
      SetOwnItem(m_, rest, key, {});
    }
    return all;
  }

  Verdict Instance(NodeId pattern, Datum subject) {
    const Datum cls = Evaluate(m_, frame_, tree_.First(pattern));
    Verdict all = IsInstance(m_, subject, cls);
    if (all != true) return all ? all : Unsure(pattern, subject);
    int64_t position = 0;
    for (const NodeId part : tree_.SiblingsAfter(tree_.First(pattern))) {
      const bool is_keyword = tree_.Is(part, Kind::kKeyword);
      const Datum names = FindAttribute(m_, cls, m_.Intern("__match_args__"));
      if (!is_keyword && !names) {
        Also(all, part, subject);
        continue;
      }
      const Datum name = is_keyword ? m_.NameOf(frame_, part) : GetItem(m_, names, Int(position++));
      if (!name.Is(Type::kStr)) return Unsure(pattern, subject);
      Also(all, is_keyword ? tree_.First(part) : part,
           Catching(m_, "AttributeError", [&] { return FindAttribute(m_, subject, name.name()); }));
    }
    return all;
  }

  Machine& m_;
  Frame& frame_;
  const Tree& tree_;
};

Outcome RunCases(Machine& m, Frame& frame, NodeId clause, Datum subject) {
  constexpr int kDeepestCase = 900;
  const Tree& tree = frame.tree();
  if (clause == kNoNode) return {};
  const Scoped deeper(m.depth, m.depth + 1);
  if (m.depth > kDeepestCase) Raise(m, "RecursionError", "a `match` has too many cases");
  const auto others = [&] { return RunCases(m, frame, tree.Next(clause), subject); };
  Matcher matcher(m, frame);
  const Verdict verdict = matcher.Match(tree.First(clause), subject);
  const auto own = [&] {
    for (const auto& [target, value] : matcher.bindings) Assign(m, frame, target, value);
    const auto body = [&] { return RunBlock(m, frame, tree.Last(clause)); };
    const NodeId guard = tree.Child(clause, Field::kTest);
    return guard == kNoNode ? body() : Branch(m, frame, guard, guard, body, others);
  };
  if (verdict) return *verdict ? own() : others();
  return Fork(m, frame.At(tree.Parent(clause)), subject, {{frame.At(clause), own}, {{}, others}});
}

}  // namespace

Outcome RunMatch(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  for (const NodeId clause : tree.Children(frame.resumes != kNoNode ? statement : kNoNode)) {
    if (tree.Contains(clause, frame.resumes)) return RunBlock(m, frame, tree.Last(clause));
  }
  const NodeId subject = tree.First(statement);
  return RunCases(m, frame, tree.Next(subject), Evaluate(m, frame, subject));
}

}  // namespace irtool::interpreter
