// `reorder-hooks`. Eager mode attaches a hook to the value, so its place does not matter. Graph
// mode repairs a late hook only within one straight run of statements; otherwise earlier uses miss
// it.
#include <algorithm>
#include <set>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/reorder_hooks/aliases.h"
#include "rewrite/passes/reorder_hooks/destination.h"
#include "rewrite/passes/reorder_hooks/form.h"
#include "rewrite/passes/reorder_hooks/uses.h"

namespace irtool {
namespace hooks {
namespace {

Hook Trace(RuleContext& context, NodeId call) {
  const Tree& tree = context.tree();
  Names& names = context.module().names();
  Hook hook{call, tree.StatementOf(call), names.FrameOf(call), Receiver(tree, call)};
  const Flow& flow = context.module().FlowOf(hook.function);
  std::set<NodeId> uses;
  while (true) {
    hook.variable = names.VariableOf(hook.root);
    const History history = flow.HistoryAt(flow.Before(hook.root), hook.variable);
    hook.bindings = history.bindings;
    for (const NodeId read : history.reads) {
      if (MakesLate(tree, read, hook.statement)) uses.insert(read);
    }
    const bool is_certain = history.bindings.size() == 1 && !history.maybe_unbound;
    const NodeId source = is_certain ? CopiedName(tree, history.bindings[0]) : kNoNode;
    if (!flow.Tracks(source) || names.VariableOf(source)->rebound_elsewhere ||
        !uses.insert(source).second)
      break;
    hook.copies.push_back(history.bindings[0]);
    hook.root = source;
  }
  // A nested function that reads the value may have run by now.
  for (const NodeId read : hook.variable->reads) {
    const bool is_above = tree.Anchor(read).begin < tree.Anchor(call).begin;
    if (!flow.Tracks(read) && is_above && CarriesGradient(tree, read) &&
        !tree.Contains(call, read) && std::ranges::any_of(hook.bindings, [&](NodeId id) {
          return tree.Anchor(id).begin < tree.Anchor(read).begin;
        })) {
      uses.insert(read);
    }
  }
  hook.earlier_uses.assign(uses.begin(), uses.end());
  return hook;
}

// Whether the binding, the uses and the hook are all in one run of plain statements.
bool IsStraightLine(const Tree& tree, const Hook& hook) {
  const auto in_comprehension = [&](NodeId id) {
    while (!IsStatement(tree[id].kind) && !IsComprehension(tree[id].kind)) id = tree.Parent(id);
    return IsComprehension(tree[id].kind);
  };
  if (hook.bindings.size() != 1 || std::ranges::any_of(hook.earlier_uses, in_comprehension))
    return false;
  for (NodeId above = tree.Previous(hook.statement); above != kNoNode;
       above = tree.Previous(above)) {
    const Kind kind = tree[above].kind;
    if ((IsCompound(kind) && kind != Kind::kFunctionDef) || kind == Kind::kAssert) return false;
    if (tree.Contains(above, hook.bindings[0])) return true;
  }
  return tree.Is(hook.bindings[0], Kind::kParameter) &&
         tree.Parent(tree.Parent(hook.statement)) == hook.function;
}

// What is wrong with the hook, before any thought of a fix.
Proposal Diagnose(RuleContext& context, const Hook& hook) {
  const Tree& tree = context.tree();
  Proposal proposal{.node = hook.call, .level = Level::kDiffers};
  if (hook.earlier_uses.empty()) {
    proposal.message = tree.Is(hook.statement, Kind::kExpr)
                           ? "graph mode may not apply this hook to every use of the value"
                           : "with its result assigned, this hook works in only one mode";
    return proposal;
  }
  const NodeId use = hook.earlier_uses[0];
  const std::string where = "the use of " + context.Quote(use) + " on " + context.LineOf(use);
  if (tree.Is(hook.statement, Kind::kExpr) && IsStraightLine(tree, hook)) {
    proposal.level = Level::kOutdated;
    proposal.message =
        "this hook comes after " + where + "; one `if` between them would make graph mode drop it";
  } else {
    proposal.message = "graph mode drops this hook for " + where;
  }
  proposal.notes.push_back({use, context.Quote(use) + " is used here"});
  return proposal;
}

Proposal Decline(Proposal proposal, const Remark& cause, std::string advice) {
  proposal.message.append(proposal.message.empty() ? "" : ", and it is left as it is: ")
      .append(cause.text);
  proposal.notes.push_back(cause);
  proposal.advice = std::move(advice);
  return proposal;
}

Proposal Decline(NodeId call, const Flaw& flaw) {
  return {.node = call,
          .level = flaw.level,
          .message = "this hook does not work in graph mode as in eager mode: " + flaw.cause.text,
          .advice = flaw.advice,
          .notes = {flaw.cause}};
}

Obstacle FindInPlaceBinding(const Tree& tree, const Hook& hook) {
  for (const NodeId binding : hook.bindings) {
    if (tree.Is(tree.StatementOf(binding), Kind::kAugAssign)) {
      return Remark{binding, "the value is changed in place before the hook"};
    }
  }
  return std::nullopt;
}

// Never `v = v.register_hook(f)`: eager mode would put a handle in `v`. Returns the statement.
NodeId MakeBare(Editor& editor, const Hook& hook, const std::string& name) {
  const Tree& tree = editor.tree();
  const NodeId receiver = Receiver(tree, hook.call);
  if (tree.Name(receiver) != name) python::Rename(editor, receiver, name);
  if (tree.Is(hook.statement, Kind::kExpr)) return hook.statement;
  const NodeId bare = python::ParseStatement(editor, "_");
  python::Replace(editor, tree.First(bare), editor.Detach(tree.Last(hook.statement)));
  python::ReplaceStatement(editor, hook.statement, bare);
  return bare;
}

// What is to be done about one hook, whatever the others do.
struct Plan {
  Hook hook;
  std::optional<Proposal> proposal;
  std::optional<Destination> destination;  // Set if it can be repaired.
};

Plan Blocked(Plan plan, const Remark& obstacle,
             std::string advice =
                 "register the hook right after the value is made, if that keeps what you mean") {
  return {plan.hook, Decline(std::move(*plan.proposal), obstacle, std::move(advice))};
}

Plan Examine(RuleContext& context, NodeId call) {
  const Tree& tree = context.tree();
  // Code that no network runs may never be compiled, so only lateness is worth a word there.
  const bool is_compiled = context.values().RunsInNetwork(call);
  if (const std::optional<Flaw> flaw = FindFlawInCall(context, call))
    return {.proposal = is_compiled ? std::optional(Decline(call, *flaw)) : std::nullopt};
  const Hook hook = Trace(context, call);
  const bool is_late = !hook.earlier_uses.empty();
  if (!is_late && !is_compiled) return {};
  if (const std::optional<Flaw> flaw = FindFlawInHook(context, hook))
    return {hook, Decline(call, *flaw)};

  Plan plan{hook, Diagnose(context, hook)};
  if (const Obstacle obstacle = FindInPlaceBinding(tree, hook))
    return Blocked(std::move(plan), *obstacle, "write `y = y + z` for `y += z`, and run again");
  if (const Obstacle obstacle = FindOtherUser(context, hook)) {
    plan.proposal->level = Level::kDiffers;
    return Blocked(std::move(plan), *obstacle,
                   "register the hook where the value is first made, or on a copy such as `y * 1`");
  }
  if (!is_late && tree.Is(hook.statement, Kind::kExpr)) return {};
  if (const Obstacle obstacle = FindUnprovenFunction(context, hook))
    return Blocked(std::move(plan), *obstacle);

  Destination destination = is_late ? FindDestination(context, hook) : Destination();
  if (is_late && !destination.obstacle) CheckTheWay(context, hook, destination);
  if (destination.obstacle) return Blocked(std::move(plan), *destination.obstacle);
  if (destination.crossed.empty() && tree.Is(hook.statement, Kind::kExpr)) return {};
  plan.destination = std::move(destination);
  return plan;
}

// A hook that leaves its `if` takes those of the other arms along. Empty if one cannot go with it.
std::vector<Plan> WithOtherArms(RuleContext& context, const Plan& own,
                                std::span<const NodeId> others) {
  const Tree& tree = context.tree();
  const auto owner = [&](const Plan& plan) {
    return tree.Parent(tree.Parent(plan.hook.statement));
  };
  std::vector<Plan> plans{own};
  for (const NodeId receiver : others) {
    const NodeId call = Postfix(tree, Postfix(tree, receiver, Kind::kAttribute), Kind::kCall);
    if (call == kNoNode || context.module().names().FrameOf(call) != own.hook.function) return {};
    const Plan& plan = plans.emplace_back(Examine(context, call));
    if (!plan.destination || owner(plan) != owner(own) || plan.hook.bindings != own.hook.bindings ||
        plan.destination->block != own.destination->block ||
        plan.destination->after != own.destination->after)
      return {};
  }
  std::ranges::sort(plans, {}, [&](const Plan& plan) { return tree.Anchor(plan.hook.call).begin; });
  return plans;
}

std::optional<Proposal> Repair(RuleContext& context, Plan own) {
  const Tree& tree = context.tree();
  const std::vector<NodeId> others = own.destination->conditions.empty()
                                         ? std::vector<NodeId>()
                                         : FindOtherHooks(context, own.hook, /*on_one_path=*/false);
  const std::vector<Plan> plans = WithOtherArms(context, own, others);
  if (plans.empty())
    return Blocked(std::move(own), {others[0], "the value has a second hook in another branch"})
        .proposal;
  if (plans[0].hook.call != own.hook.call)
    return std::nullopt;  // The first one's finding has them all.

  Proposal proposal = std::move(*own.proposal);
  const bool is_late = !own.hook.earlier_uses.empty();
  const NodeId after = own.destination->after;
  proposal.advice =
      !is_late ? "drop the assignment"
               : std::string(others.empty() ? "register it "
                                            : "register it and those of the other arms ") +
                     (after == kNoNode ? "at the top of the block"
                                       : "after the statement on " + context.LineOf(after)) +
                     ", before the first use";
  proposal.fix =
      Fix{[plans, is_late, name = std::string(tree.Name(own.hook.root))](Editor& editor) {
        std::vector<Movement> movements;
        movements.reserve(plans.size());
        for (const Plan& plan : plans)
          movements.push_back({MakeBare(editor, plan.hook, name), &*plan.destination});
        if (is_late) Move(editor, movements, name);
      }};
  for (const Plan& plan : plans) {
    if (plan.destination->doubt) proposal.Doubt(*plan.destination->doubt);
    if (proposal.level == Level::kDiffers && MayNotCompile(context, plan.hook))
      proposal.Doubt(tree.Last(plan.hook.call),
                     "graph mode would then compile the hook function, and may refuse it");
  }
  return proposal;
}

void CheckLateHook(RuleContext& context, NodeId call) {
  const Tree& tree = context.tree();
  const NodeId receiver = Receiver(tree, call);
  if (!tree.Is(context.module().names().FrameOf(call), Kind::kFunctionDef) ||
      !context.values().Of(receiver).MayBe(sort::kAnyTensor | sort::kUnknown)) {
    return;
  }
  Plan plan = Examine(context, call);
  if (std::optional<Proposal> proposal =
          plan.destination ? Repair(context, std::move(plan)) : plan.proposal)
    ProposeForTensor(context, call, Rivals::kOtherObjects, std::move(*proposal));
}

}  // namespace
}  // namespace hooks

std::vector<Rule> HookRules() {
  return {{
      .name = "late-hook",
      .method = "register_hook",
      .check = hooks::CheckLateHook,
      .summary = "Moves a Tensor's hook to just after the tensor is bound, with a copy of any `if` "
                 "that it leaves. In graph "
                 "mode, a branch or loop between the binding and the hook makes earlier uses miss "
                 "the hook. PyTorch code is left alone.",
      .example = "y = x * 2\nout = y * 3\nif self.training:\n    out = out + "
                 "1\ny.register_hook(hook)\nreturn out",
      .declines = "When the receiver is a Parameter or not a local name; the handle is read; the "
                  "value can get a second hook, other than in another arm of its `if`; "
                  "the hook is not a module-level function or a method; a `return`, `break`, "
                  "`continue` or `yield` can skip it; "
                  "a loop would be left, or a `try`, `with` or `match` crossed; the name is "
                  "rebound on only some paths; the value "
                  "may be changed in place; it may be an older value with other users; or the "
                  "condition cannot be tested earlier.",
  }};
}

}  // namespace irtool
