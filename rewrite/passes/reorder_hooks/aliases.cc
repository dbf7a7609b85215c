#include "rewrite/passes/reorder_hooks/aliases.h"

#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "rewrite/passes/reorder_hooks/sources.h"
#include "rewrite/passes/reorder_hooks/uses.h"

namespace irtool::hooks {
namespace {

bool Has(const std::vector<NodeId>& nodes, NodeId id) {
  return std::ranges::find(nodes, id) != nodes.end();
}

// The names that the statement of a read binds, outside any block of its own.
std::vector<NodeId> BindingsBeside(const Tree& tree, NodeId read) {
  std::vector<NodeId> bindings;
  for (const NodeId part : tree.Children(tree.StatementOf(read))) {
    if (EndsWithLine(tree[part].kind)) continue;
    for (const NodeId id : tree.Subtree(part)) {
      if (tree.Is(id, Kind::kName) && tree[id].variant == Variant::kStore) bindings.push_back(id);
    }
  }
  return bindings;
}

// Follows a value back from where it is given a name, through copies, layers that may return their
// input, and the user's own functions.
class Tracer {
 public:
  struct Result {
    Obstacle other_user;             // Its node is in the function that was traced.
    std::vector<NodeId> parameters;  // Those that the value may have come in by.
  };

  // With `hook`, only users on a path through that point count.
  Tracer(RuleContext& context, Ref function, std::optional<Point> hook, int depth)
      : context_(context),
        module_(*function.module),
        tree_(function.tree()),
        flow_(module_.FlowOf(function.node)),
        hook_(hook),
        depth_(depth) {}

  void AddBinding(NodeId binding) {
    if (!seen_.insert(binding).second) return;
    if (tree_.Is(binding, Kind::kParameter)) return result_.parameters.push_back(binding);
    const Part part = AssignedPart(tree_, binding);
    // `a = b = f(x)` and `a = (b := f(x))` give the value two names at once.
    for (const NodeId twin : BindingsBeside(tree_, binding)) {
      if (twin == binding) continue;
      const bool chained = tree_.Parent(twin) == tree_.Parent(binding) &&
                           tree_.Is(tree_.Parent(twin), Kind::kAssign);
      const bool inside = tree_.Parent(twin) == part.node ||
                          AssignedPart(tree_, twin).node == tree_.Parent(binding);
      if (chained || inside)
        Note(FirstUse(tree_, module_.ReadsOf(twin)), "the same value is used under another name");
    }
    pending_.push_back(part);
  }
  void AddPart(Part part) { pending_.push_back(part); }

  Result Run() {
    while (!pending_.empty() && !result_.other_user) {
      const Part part = pending_.back();
      pending_.pop_back();
      const Sources sources = FindSources(context_.values(), module_, part, Sharing::kIdentity);
      for (const NodeId name : sources.names) VisitName(name);
      for (const NodeId attribute : sources.kept) VisitOutsider(attribute);
      for (const auto& [call, function] : sources.calls) VisitCall(call, function);
    }
    return std::move(result_);
  }

 private:
  void Note(NodeId where, std::string reason) {
    if (where != kNoNode && !result_.other_user)
      result_.other_user = Remark{where, std::move(reason)};
  }

  bool MayHoldTensor(NodeId id) {
    return context_.values()
        .Of({&module_, id})
        .MayBe(sort::kAnyTensor | sort::kSequence | sort::kDict | sort::kUnknown);
  }

  void VisitOutsider(NodeId id) {
    if (MayHoldTensor(id)) Note(id, "the value may be one that is kept outside this function");
  }

  void VisitName(NodeId read) {
    if (!flow_.Tracks(read)) return VisitOutsider(read);
    if (!MayHoldTensor(read)) return;
    const Variable* variable = module_.names().VariableOf(read);
    const History history = flow_.HistoryAt(flow_.Before(read), variable);
    std::vector<NodeId> others = history.reads;
    const std::vector<NodeId> after_hook =
        hook_ ? flow_.ReadsAfter(*hook_, variable) : std::vector<NodeId>();
    for (const NodeId later : flow_.ReadsAfter(flow_.Before(read), variable)) {
      if (!hook_ || Has(after_hook, later) || flow_.Reaches(flow_.Before(later), *hook_))
        others.push_back(later);
    }
    for (const NodeId other : others) {
      if (CarriesGradient(tree_, other) || RegistersHook(context_.values(), {&module_, other})) {
        Note(other, "the hooked value may be `" + std::string(tree_.Name(read)) +
                        "` itself, which has another user");
      }
    }
    for (const NodeId binding : history.bindings) AddBinding(binding);
  }

  void VisitCall(Part call, Ref function) {
    constexpr int kMaxDepth = 16;
    if (depth_ == kMaxDepth)
      return Note(call.node, "the value comes from calls too deep to follow");
    const Tree& tree = function.tree();
    Tracer callee(context_, function, std::nullopt, depth_ + 1);
    for (const Part part : ReturnedParts(tree, function.node, call.position)) callee.AddPart(part);
    const Result returned = callee.Run();
    if (returned.other_user)
      return Note(call.node, "the function that returns the value may also use it, or hook it");
    for (const NodeId parameter : returned.parameters) {
      if (tree[parameter].variant < Variant::kStar) {
        AddPart({ArgumentFor(tree_, call.node, tree, parameter)});
      } else {
        for (const NodeId argument : Arguments(tree_, call.node)) AddPart({argument});
      }
    }
  }

  RuleContext& context_;
  Module& module_;
  const Tree& tree_;
  const Flow& flow_;
  std::optional<Point> hook_;
  int depth_;
  std::vector<Part> pending_;
  std::set<NodeId> seen_;
  Result result_;
};

}  // namespace

NodeId CopiedName(const Tree& tree, NodeId binding) {
  const NodeId statement = tree.StatementOf(binding);
  const Part part = AssignedPart(tree, binding);
  const bool is_whole = tree.Parent(binding) == statement ||
                        tree.Parent(tree.WithParentheses(part.node)) != statement;
  const bool is_assignment =
      tree.Is(statement, Kind::kAssign) || tree.Is(statement, Kind::kAnnAssign);
  return is_assignment && is_whole && tree.Is(part.node, Kind::kName) ? part.node : kNoNode;
}

std::vector<NodeId> ReadsOfValue(Values& values, Module& module, std::vector<NodeId> bindings,
                                 Sharing sharing) {
  const Tree& tree = module.tree();
  std::set<NodeId> seen(bindings.begin(), bindings.end());
  std::set<NodeId> reads;
  for (size_t i = 0; i < bindings.size(); ++i) {
    for (const NodeId read : module.ReadsOf(bindings[i])) {
      if (!reads.insert(read).second) continue;
      for (const NodeId binding : BindingsBeside(tree, read)) {
        const Sources sources = FindSources(values, module, AssignedPart(tree, binding), sharing);
        const bool receives =
            Has(sources.names, read) || std::ranges::any_of(sources.calls, [&](const auto& call) {
              return tree.Contains(call.first.node, read) &&
                     MayReturnParameter(values, call.second, sharing);
            });
        if (receives && seen.insert(binding).second) bindings.push_back(binding);
      }
    }
  }
  return {reads.begin(), reads.end()};
}

Obstacle FindOtherUser(RuleContext& context, const Hook& hook) {
  Module& module = context.module();
  const Tree& tree = context.tree();
  Tracer tracer(context, {&module, hook.function},
                module.FlowOf(hook.function).Before(hook.statement), 0);
  for (const NodeId binding : hook.bindings) tracer.AddBinding(binding);
  const Tracer::Result own = tracer.Run();
  if (own.other_user) return own.other_user;

  // An argument may have users in the callers, and in theirs.
  std::vector<NodeId> parameters = own.parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    for (const NodeId call : context.values().CallsOf(tree.Parent(parameters[i]))) {
      if (!context.values().RunsInNetwork(call)) continue;
      Tracer caller(context, {&module, module.names().FrameOf(call)}, std::nullopt, 0);
      caller.AddPart({ArgumentFor(tree, call, tree, parameters[i])});
      const Tracer::Result theirs = caller.Run();
      if (theirs.other_user)
        return Remark{theirs.other_user->node,
                      "the value is an argument, and the caller uses it too"};
      for (const NodeId parameter : theirs.parameters) {
        if (!Has(parameters, parameter)) parameters.push_back(parameter);
      }
    }
  }
  return std::nullopt;
}

}  // namespace irtool::hooks
