// Code that already chooses among accelerators keeps its CUDA arm, and all that hangs on it.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "rewrite/passes/retarget/moves.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

bool IsBranching(Kind kind) {
  return kind == Kind::kIf || kind == Kind::kIfExp || kind == Kind::kMatch;
}

// A test and what it guards are one option. Otherwise each child is one.
NodeId OptionOf(const Tree& tree, NodeId child) {
  const Kind outer = tree[tree.Parent(child)].kind;
  if (outer == Kind::kIf && tree[child].field == Field::kTest) return tree.Next(child);
  return outer == Kind::kIfExp && tree[child].field == Field::kTest ? tree.Previous(child) : child;
}

bool HasOptions(const Tree& tree, NodeId id) {
  const Kind kind = tree[id].kind;
  return IsBranching(kind) || kind == Kind::kTuple || kind == Kind::kList || kind == Kind::kSet ||
         kind == Kind::kDict || kind == Kind::kTry || tree[id].variant == Variant::kOr;
}

class Choices {
 public:
  Choices(Module& module, ValueGraph& graph, const std::vector<Move>& moves)
      : module_(module),
        tree_(module.tree()),
        graph_(graph),
        moves_(moves),
        is_kept_(tree_.size()) {}

  std::vector<bool> Find() {
    std::vector<bool> kept(moves_.size());
    for (const Move& move : moves_) Mark(move, mark::kAsksCuda);
    KeepMixedOptions();
    for (bool grew = true; grew;) {
      grew = false;
      graph_.Settle();
      for (const NodeId id : tree_.Subtree(tree_.root())) {
        if (!Tests(id, mark::kDecided) || IsKept(id)) continue;
        Keep(id);
        grew = true;
      }
      for (size_t i = 0; i < moves_.size(); ++i) {
        if (kept[i] || !HangsOnChoice(moves_[i])) continue;
        kept[i] = grew = true;
        Mark(moves_[i], mark::kDecided);
        KeepGuardOf(moves_[i].node);
      }
    }
    return kept;
  }

 private:
  bool IsKept(NodeId id) const { return is_kept_[static_cast<size_t>(id)]; }

  void Mark(const Move& move, Marks marks) {
    if (move.rule == "integer-device" || !move.edit) return;
    graph_.MarkSource(move.node, marks);
    for (const NodeId use : move.uses) graph_.MarkSource(use, marks);
  }

  bool HangsOnChoice(const Move& move) const {
    const auto hangs = [&](NodeId id) {
      const bool decides = (graph_.Uses(id) & mark::kDecides) != 0 && move.rule != "integer-device";
      const bool has_rival = (graph_.Uses(id) & mark::kRival) != 0 && !TextOf(tree_, id).empty() &&
                             !tree_.Is(tree_.Parent(id), Kind::kDict);
      return IsKept(id) || decides || has_rival || TakesKeptDevice(id);
    };
    return hangs(move.node) || std::ranges::any_of(move.uses, hangs);
  }

  bool TakesKeptDevice(NodeId callee) const {
    for (const NodeId argument : Arguments(tree_, Postfix(tree_, callee, Kind::kCall))) {
      if ((graph_.Sources(ArgumentValue(tree_, argument)) & mark::kDecided) != 0) return true;
    }
    return false;
  }

  // A run of `if` statements, each for one accelerator.
  void KeepNeighboursOf(NodeId rival) {
    while (!IsStatement(tree_[tree_.Parent(rival)].kind)) rival = tree_.Parent(rival);
    if (tree_[rival].field != Field::kTest || !tree_.Is(tree_.Parent(rival), Kind::kIf)) return;
    for (const auto step : {&Tree::Next, &Tree::Previous}) {
      for (NodeId id = (tree_.*step)(tree_.Parent(rival)); tree_.Is(id, Kind::kIf) && !IsKept(id);
           id = (tree_.*step)(id)) {
        if (!Tests(id, mark::kAsksCuda)) break;
        Keep(id);
      }
    }
  }

  bool Tests(NodeId id, Marks marks) const {
    if (!IsBranching(tree_[id].kind)) return false;
    for (const NodeId child : tree_.Children(id)) {
      if (tree_[child].field == Field::kTest && (graph_.Sources(child) & marks) != 0) return true;
    }
    return false;
  }

  void Keep(NodeId choice) {
    if (IsKept(choice)) return;
    for (const NodeId id : tree_.Subtree(choice)) is_kept_[static_cast<size_t>(id)] = true;
    for (const NodeId child : tree_.Children(choice)) {
      if (tree_[child].field == Field::kTest) graph_.MarkUse(child, mark::kDecides);
    }
  }

  // `if torch.cuda.is_available(): return "cuda"`, where a later statement returns another.
  void KeepGuardOf(NodeId id) {
    for (const NodeId outer : tree_.Ancestors(id)) {
      if (!IsBranching(tree_[outer].kind)) continue;
      if (Tests(outer, mark::kAsksCuda)) Keep(outer);
      return;
    }
  }

  // For each node around one of these, the options of it that hold one.
  std::map<NodeId, std::set<NodeId>> OptionsHolding(const std::vector<NodeId>& nodes) const {
    std::map<NodeId, std::set<NodeId>> options;
    std::set<NodeId> seen;
    for (NodeId id : nodes) {
      for (; id != kNoNode && seen.insert(id).second; id = tree_.Parent(id)) {
        if (HasOptions(tree_, tree_.Parent(id)))
          options[tree_.Parent(id)].insert(OptionOf(tree_, id));
      }
    }
    return options;
  }

  void KeepMixedOptions() {
    std::vector<NodeId> rivals;
    std::vector<NodeId> ours;
    for (const NodeId id : tree_.Subtree(tree_.root())) {
      if (IsRival(module_, id)) rivals.push_back(id);
    }
    for (const Move& move : moves_) {
      if (!move.edit) continue;
      ours.push_back(move.node);
      ours.insert(ours.end(), move.uses.begin(), move.uses.end());
    }
    graph_.Settle();
    for (const NodeId rival : rivals) KeepNeighboursOf(rival);
    const auto with_rival = OptionsHolding(rivals);
    for (const auto& [choice, options] : OptionsHolding(ours)) {
      const auto found = with_rival.find(choice);
      if (found != with_rival.end() && found->second != options) Keep(choice);
    }
  }

  Module& module_;
  const Tree& tree_;
  ValueGraph& graph_;
  const std::vector<Move>& moves_;
  std::vector<bool> is_kept_;
};

}  // namespace

void DoubtGuards(Module& module, ValueGraph& graph, std::vector<Move>& moves) {
  const Tree& tree = module.tree();
  const auto mark_guard = [&](NodeId id) {
    for (; !IsStatement(tree[id].kind) && tree.Parent(id) != kNoNode; id = tree.Parent(id)) {
      if (tree[id].field == Field::kTest) return;
      if (tree.Is(tree.Parent(id), Kind::kIfExp)) break;
    }
    const NodeId choice =
        IsStatement(tree[id].kind) ? tree.Parent(tree.Parent(id)) : tree.Parent(id);
    for (const NodeId child : tree.Children(IsBranching(tree[choice].kind) ? choice : kNoNode)) {
      if (tree[child].field == Field::kTest) graph.MarkUse(child, mark::kGuards);
    }
  };
  for (const Move& move : moves) {
    if (move.rule == "device" && (!move.edit || !move.doubt.empty()) &&
        tree[move.node].field != Field::kKey)
      mark_guard(move.node);
  }
  for (const NodeId id : tree.Subtree(tree.root())) {
    if (IsKernelCall(module, id)) mark_guard(id);
  }
  graph.Settle();
  for (Move& move : moves) {
    if (move.doubt.empty() && (graph.Uses(move.node) & mark::kGuards) != 0)
      move.doubt = "it guards CUDA code that stays, which Ascend would then run";
  }
}

std::vector<bool> FindChoices(Module& module, ValueGraph& graph, const std::vector<Move>& moves) {
  return Choices(module, graph, moves).Find();
}

}  // namespace irtool::retarget
