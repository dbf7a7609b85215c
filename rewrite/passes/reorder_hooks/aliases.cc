#include "rewrite/passes/reorder_hooks/aliases.h"

#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "rewrite/passes/reorder_hooks/uses.h"

namespace irtool::hooks {
namespace {

// Looks for a second user at each place that the hooked value may come through.
class Users {
 public:
  Users(RuleContext& context, const Hook& hook)
      : values_(context.values()), hook_(hook), own_{&context.module(), hook.function} {}

  // Its node is in that function.
  Obstacle FindIn(Ref function) {
    const Tree& tree = function.tree();
    const Flow& flow = function.module->FlowOf(function.node);
    std::vector<NodeId> bindings = function == own_ ? hook_.bindings : std::vector<NodeId>();
    for (const NodeId read : values_.SourcesOf(own_.At(hook_.root), function, Sharing::kTensor)) {
      if (!flow.Tracks(read))
        return Remark{read, "the value may be one that is kept outside this function"};
      const History history =
          flow.HistoryAt(flow.Before(read), function.module->names().VariableOf(read));
      if (const NodeId other = OtherRead(function, read, history.reads); other != kNoNode)
        return Remark{other, "the hooked value may be `" + std::string(tree.Name(read)) +
                                 "` itself, which has another user"};
      bindings.insert(bindings.end(), history.bindings.begin(), history.bindings.end());
    }
    for (const NodeId binding : bindings) {
      if (tree.Is(binding, Kind::kParameter)) given_.insert(function);
      if (const NodeId use = UseOfTwin(function.At(binding)); use != kNoNode)
        return Remark{use, "the same value is used under another name"};
    }
    return std::nullopt;
  }

  // Whether the value may come into the function as an argument.
  bool IsGivenTo(Ref function) const { return given_.contains(function); }

 private:
  // In the hook's function, only users on a path through the hook count.
  NodeId OtherRead(Ref function, NodeId read, std::vector<NodeId> others) {
    const Flow& flow = function.module->FlowOf(function.node);
    const Variable* variable = function.module->names().VariableOf(read);
    const bool is_own = function == own_;
    const std::vector<NodeId> after_hook =
        is_own ? flow.ReadsAfter(flow.Before(hook_.statement), variable) : std::vector<NodeId>();
    for (const NodeId later : flow.ReadsAfter(flow.Before(read), variable)) {
      if (!is_own || std::ranges::count(after_hook, later) > 0 ||
          flow.Reaches(flow.Before(later), flow.Before(hook_.statement)))
        others.push_back(later);
    }
    const auto found = std::ranges::find_if(others, [&](NodeId other) {
      return CarriesGradient(function.tree(), other) ||
             std::ranges::any_of(values_.UsesOf(function.At(other), Sharing::kTensor),
                                 RegistersHook);
    });
    return found != others.end() ? *found : kNoNode;
  }

  // `a = b = f(x)` and `a = (b := f(x))` give the value two names at once.
  NodeId UseOfTwin(Ref binding) {
    const Tree& tree = binding.tree();
    const NodeId owner = tree.Parent(binding.node);
    if (!tree.Is(owner, Kind::kAssign) && !tree.Is(owner, Kind::kNamedExpr)) return kNoNode;
    NodeId value = tree.Unwrap(tree.Last(owner));
    while (tree.Is(value, Kind::kNamedExpr)) value = tree.Unwrap(tree.Last(value));
    for (const Use& use : values_.UsesOf(binding.At(value), Sharing::kObject)) {
      const bool is_twin = use.how == Use::How::kHeld && use.ref.module == binding.module &&
                           use.ref != binding && tree.Is(use.ref.node, Kind::kName) &&
                           tree.StatementOf(use.ref.node) == tree.StatementOf(binding.node);
      const NodeId read = is_twin ? FirstUse(tree, binding.module->ReadsOf(use.ref.node)) : kNoNode;
      if (read != kNoNode) return read;
    }
    return kNoNode;
  }

  Values& values_;
  const Hook& hook_;
  Ref own_;
  std::set<Ref> given_;
};

}  // namespace

NodeId CopiedName(const Tree& tree, NodeId binding) {
  const NodeId statement = tree.StatementOf(binding);
  if (!tree.Is(statement, Kind::kAssign) && !tree.Is(statement, Kind::kAnnAssign)) return kNoNode;
  NodeId value = tree.Unwrap(tree.Child(statement, Field::kValue));
  // `a, b = c, d`
  if (const NodeId targets = tree.Parent(binding); targets != statement) {
    if (tree.Parent(targets) != statement || !tree.Is(value, Kind::kTuple) ||
        HasStarred(tree, targets) || HasStarred(tree, value))
      return kNoNode;
    value = tree.First(value);
    for (NodeId other = tree.First(targets); other != binding; other = tree.Next(other))
      value = tree.Next(value);
  }
  return tree.Is(tree.Unwrap(value), Kind::kName) ? tree.Unwrap(value) : kNoNode;
}

Obstacle FindOtherUser(RuleContext& context, const Hook& hook) {
  Values& values = context.values();
  Users users(context, hook);
  std::vector<Ref> functions{{&context.module(), hook.function}};
  for (size_t i = 0; i < functions.size(); ++i) {
    const Ref function = functions[i];
    if (const Obstacle user = users.FindIn(function)) {
      return i == 0 ? *user
                    : context.RemarkAt(function.At(user->node), hook.root,
                                       "the value is an argument, and the caller uses it too");
    }
    for (const Ref callee :
         values.FunctionsRunBy(function.At(function.tree().Last(function.node)))) {
      if (const Obstacle user =
              std::ranges::count(functions, callee) == 0 ? users.FindIn(callee) : std::nullopt)
        return context.RemarkAt(callee.At(user->node), hook.root,
                                "the function that returns the value may also use it, or hook it");
    }
    for (const Use& call : users.IsGivenTo(function) ? values.CallsOf(function) : Uses()) {
      const Ref caller = call.ref.At(call.ref.module->names().FrameOf(call.ref.node));
      if (!call.is_open() && values.RunsInNetwork(call.ref) &&
          std::ranges::count(functions, caller) == 0)
        functions.push_back(caller);
    }
  }
  return std::nullopt;
}

}  // namespace irtool::hooks
