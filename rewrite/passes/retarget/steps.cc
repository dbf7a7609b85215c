// Makes an edge of each step that the shared analysis takes, in this file and out of it.
#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "rewrite/passes/retarget/routes.h"

namespace irtool::retarget {
namespace {

using namespace mark;

bool HasValue(const Node& node) {
  if (node.kind == Kind::kParameter || node.variant == Variant::kStore) return true;
  return node.kind >= Kind::kName && node.kind <= Kind::kDictComp && node.field != Field::kTarget &&
         node.kind != Kind::kInterpolation;
}

// Such as `globals()`, where all settings meet and would each take on the uses of the others.
bool IsOfAllNames(const Holder& from, const Holder& to) {
  const Tree& tree = to.ref.tree();
  return from.is_target &&
         (tree.Is(to.ref.node, Kind::kCall) || tree.Name(to.ref.node) == "__dict__");
}

}  // namespace

// The analysis does not tell a dict's keys apart.
bool Routes::IsReadByName(NodeId id) const {
  if (tree_.Is(id, Kind::kSubscript))
    return tree_[id].variant == Variant::kPlain && StringLiteral(tree_, tree_.Last(id));
  return tree_.Is(id, Kind::kCall) &&
         Words{"get pop setdefault"}.Contains(tree_.Name(Callee(tree_, id))) &&
         StringLiteral(tree_, Argument(id, 0));
}

// A container counts as its items, but those of a tuple are kept apart.
NodeId Routes::VertexOf(const Holder& holder) {
  if (!holder.position) return holder.ref.node;
  const auto [found, is_new] = items_.try_emplace({holder.ref.node, *holder.position});
  if (is_new) graph_.Connect(found->second = graph_.NewHub(), holder.ref.node);
  return found->second;
}

// Whether the step became an edge of this file.
bool Routes::Join(const Holder& holder, const Holder& next) {
  const NodeId id = holder.ref.node;
  const NodeId from = VertexOf(holder);
  const Node& to = next.ref.tree()[next.ref.node];
  const bool is_keyword = tree_.Is(id, Kind::kKeyword);
  if (is_keyword && to.variant == Variant::kDoubleStar && !IsUnpacking(tree_, id))
    Store(from, tree_.Name(id));
  // A text that is added to or formatted is no longer the same.
  const bool is_in_text = to.kind == Kind::kBinOp &&
                          (to.variant == Variant::kMod || !values_.Of(id).MayBe(sort::kContainer));
  if (is_keyword && IsUnpacking(tree_, id)) {
    if (next.ref.module == &module_ && to.kind == Kind::kParameter)
      graph_.Connect(MemberNamed(tree_.Name(next.ref.node)).all, next.ref.node);
  } else if (IsOfAllNames(holder, next)) {
    graph_.MarkUse(from, kUnseen);
  } else if (next.ref.module == &module_ && !is_in_text &&
             (!IsReadByName(next.ref.node) || CallTaking(tree_, id) != kNoNode)) {
    const bool is_unpacked = holder.is_target && !holder.position &&
                             (tree_.Is(id, Kind::kTuple) || tree_.Is(id, Kind::kList));
    graph_.Connect(from, VertexOf(next), is_unpacked ? Link::kLoose : Link::kSame);
    return true;
  }
  return false;
}

void Routes::TakeSteps() {
  std::vector<Holder> starts;
  for (const NodeId id : tree_.Subtree(tree_.root())) {
    const bool is_target = tree_.Is(id, Kind::kParameter) || tree_[id].variant == Variant::kStore;
    if (HasValue(tree_[id])) starts.push_back({{&module_, id}, 0, {}, is_target});
  }
  TakeStepsFrom(starts);
  // What comes from outside may be a container.
  std::erase_if(starts, [&](const Holder& each) {
    const Kind kind = tree_[each.ref.node].kind;
    const bool is_open =
        kind == Kind::kAttribute || kind == Kind::kSubscript || kind == Kind::kCall;
    return kind != Kind::kParameter &&
           (each.is_target || !is_open || graph_.HasInput(each.ref.node));
  });
  for (Holder& each : starts) each.depth = 1;
  TakeStepsFrom(starts);
}

void Routes::TakeStepsFrom(std::vector<Holder> pending) {
  std::erase_if(pending, [&](const Holder& each) { return !holders_.insert(each).second; });
  while (!pending.empty()) {
    const Holder holder = pending.back();
    pending.pop_back();
    const Step step = values_.StepFrom(holder);
    for (const Holder& next : step.next) {
      if (Join(holder, next) && holders_.insert(next).second) pending.push_back(next);
    }
    // What a call does with its arguments, and what an attribute is, are judged by their names.
    const Kind user = tree_[tree_.Parent(holder.ref.node)].kind;
    const bool is_judged =
        user == Kind::kCall || user == Kind::kKeyword || user == Kind::kAttribute;
    if (!is_judged &&
        std::ranges::any_of(step.uses, [](const Use& use) { return use.how >= Use::How::kEscape; }))
      graph_.MarkUse(VertexOf(holder), kUnseen);
  }
}

// Whether anything was new.
bool Routes::SpreadToOthers(std::map<Module*, Routes, ByPath>& others) {
  Values everywhere(module_, analysis_);
  std::erase_if(holders_, [&](const Holder& holder) {
    if ((graph_.Sources(VertexOf(holder)) & kCudaText) == 0) return false;
    for (const Holder& next : everywhere.StepFrom(holder).next) {
      if (next.ref.module != &module_ && !IsOfAllNames(holder, next) &&
          !IsUnpacking(tree_, holder.ref.node))
        handed_on_.emplace_back(VertexOf(holder), next.ref);
    }
    return true;
  });
  bool is_new = false;
  for (const auto& [from, to] : handed_on_) {
    ValueGraph& other = others.try_emplace(to.module, *to.module, analysis_).first->second.graph_;
    is_new |= (other.Sources(to.node) & kCudaText) == 0 ||
              (other.Uses(to.node) & ~graph_.Uses(from)) != 0;
    other.MarkSource(to.node, kCudaText);
    other.Settle();
    graph_.MarkUse(from, other.Uses(to.node));
  }
  graph_.Settle();
  return is_new;
}

void Routes::FollowIntoOtherFiles() {
  std::map<Module*, Routes, ByPath> others;
  for (bool is_new = true; is_new;) {
    is_new = SpreadToOthers(others);
    for (auto& [module, other] : others) is_new |= other.SpreadToOthers(others);
  }
}

}  // namespace irtool::retarget
