// `graph-mode`: follows the calls from each `construct` and `@jit` function, and reports the
// hazards.
#include <algorithm>
#include <deque>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "rewrite/passes/graph_mode/hazards.h"
#include "rewrite/passes/passes.h"

namespace irtool {
namespace {

// A function, and the calls that lead to it from an entry point.
struct Reached {
  Ref function;
  std::vector<Ref> calls;
  bool is_certain = true;
  bool is_strict = false;
};

// A constant test can keep the compiler from code, and so can an earlier `return` under one.
bool IsAlwaysCompiled(Ref code, NodeId function) {
  const Tree& tree = code.tree();
  for (NodeId inner = code.node; tree.Parent(inner) != function; inner = tree.Parent(inner)) {
    const NodeId outer = tree.Parent(inner);
    const Kind kind = tree[outer].kind;
    const bool is_branch =
        kind == Kind::kIf || kind == Kind::kIfExp || kind == Kind::kBoolOp || kind == Kind::kAssert;
    if ((is_branch && inner != tree.First(outer)) || kind == Kind::kIfExp ||
        IsComprehension(kind) || (IsLoop(kind) && tree.Is(inner, Kind::kBlock)))
      return false;
    for (NodeId earlier = kind == Kind::kBlock ? tree.Previous(inner) : kNoNode; earlier != kNoNode;
         earlier = tree.Previous(earlier)) {
      for (const NodeId id :
           IsCompound(tree[earlier].kind) ? tree.Subtree(earlier) : tree.Subtree(kNoNode)) {
        if (tree.Is(id, Kind::kReturn)) return false;
      }
      if (tree.Is(earlier, Kind::kReturn)) return false;
    }
  }
  return true;
}

// The value that a function's decorators give for a keyword, or kNoNode.
NodeId JitOption(const Tree& tree, NodeId function, std::string_view keyword) {
  for (const NodeId child : tree.Children(function)) {
    for (const NodeId id : tree.Subtree(tree[child].field == Field::kDecorator ? child : kNoNode)) {
      if (tree.Is(id, Kind::kKeyword) && tree.Name(id) == keyword) return tree.First(id);
    }
  }
  return kNoNode;
}

bool ChoosesOnlyEagerMode(Names& names) {
  const Tree& tree = names.tree();
  std::set<std::optional<int>> modes;
  for (const NodeId id : names.Occurrences("mode")) {
    if (tree.Is(id, Kind::kKeyword) && tree.Name(Callee(tree, tree.Parent(id))) == "set_context")
      modes.insert(IntegerLiteral(tree, tree.First(id)));
  }
  return names.Occurrences("GRAPH_MODE").empty() && !modes.contains(0) &&
         (modes.contains(1) || !names.Occurrences("PYNATIVE_MODE").empty());
}

// The function whose gradient or the like a call makes, or kNoNode.
NodeId Transformed(Values& values, Ref call) {
  const Tree& tree = call.tree();
  const Value callee = values.Of(call.At(tree.First(call.node)));
  return operators::Named(callee.library_name()).Has(Trait::kDerives)
             ? tree.Next(tree.First(call.node))
             : kNoNode;
}

std::deque<Reached> EntryPoints(RuleContext& context) {
  const Tree& tree = context.tree();
  Module& module = context.module();
  const bool is_eager = ChoosesOnlyEagerMode(module.names());
  std::deque<Reached> found;
  for (const NodeId function : module.names().functions()) {
    const bool is_decorated = tree[tree.First(function)].field == Field::kDecorator;
    // What the bytecode capture cannot compile runs eagerly.
    if (tree.Is(function, Kind::kFunctionDef) && (is_decorated || !is_eager) &&
        context.values().IsCompiled({&module, function}) &&
        StringLiteral(tree, JitOption(tree, function, "capture_mode")) != "bytecode")
      found.push_back({{&module, function},
                       {},
                       true,
                       IsLiteral(tree, JitOption(tree, function, "fullgraph"), Variant::kTrue)});
  }
  for (const NodeId call : module.CallsNamed("jit")) {
    const NodeId passed = tree.Next(tree.First(call));
    if (passed != tree.Last(call) || tree.Is(passed, Kind::kKeyword) ||
        !library::IsJit(context.values().LibraryCallee(call)))
      continue;
    for (const Object& each : context.values().Of(passed).objects) {
      if (each.role == Object::Role::kFunction && each.ref.module == &module &&
          tree.Is(each.ref.node, Kind::kFunctionDef))
        found.push_back({each.ref});
    }
  }
  return found;
}

void ReportHazard(RuleContext& context, const Reached& reached, const graph_mode::Hazard& hazard) {
  const Ref place = reached.function.At(hazard.node);
  const bool is_certain =
      hazard.is_certain && reached.is_certain && IsAlwaysCompiled(place, reached.function.node);
  std::vector<Ref> chain = reached.calls;
  chain.push_back(place);
  // The finding is at the last place in this file.
  const auto own = std::find_if(chain.rbegin(), chain.rend(),
                                [&](Ref each) { return each.module == &context.module(); });
  Proposal proposal{
      &RuleNamed("graph-mode", hazard.rule), own->node, hazard.level,
      hazard.level == Level::kDiffers
          ? "in graph mode, " + hazard.what
          : std::string("graph mode ") + (is_certain ? "will" : "may") + " fail on " + hazard.what,
      std::string(hazard.advice)};
  for (const Ref each : chain.size() > 1 ? chain : std::vector<Ref>()) {
    const NodeId frame = each.module->names().FrameOf(each.node);
    const std::string inside(each.tree().Is(frame, Kind::kLambda) ? "lambda"
                                                                  : each.tree().Name(frame));
    const bool is_call = each.tree().Is(each.node, Kind::kCall);
    const std::string called(
        each.tree().Name(is_call ? Callee(each.tree(), each.node) : each.node));
    proposal.notes.push_back(context.RemarkAt(
        each, own->node,
        each == place ? "it is in `" + inside + "`"
                      : "`" + inside + (is_call ? "` calls `" : "` reads `") + called + "`"));
  }
  context.Propose(std::move(proposal));
}

}  // namespace

void CheckGraphMode(RuleContext& context) {
  const Tree& tree = context.tree();
  const auto has = [&](std::string_view name) {
    return tree.symbols().Find(name) != Symbol::kNone;
  };
  if (!has("construct") && !has("jit") && !has("ms_function")) return;
  // `torch.jit` has that name too, and what a decorator means can take a whole project to tell.
  if (!has("construct") && !context.project().HasMethod(context.module(), kMindSpore)) return;
  Values& values = context.values();
  std::deque<Reached> pending = EntryPoints(context);
  for (std::set<Ref> seen; !pending.empty(); pending.pop_front()) {
    const Reached& reached = pending.front();
    if (!seen.insert(reached.function).second) continue;
    for (const graph_mode::Hazard& hazard : graph_mode::HazardsIn(values, reached.function)) {
      if (reached.is_strict || !hazard.needs_strict) ReportHazard(context, reached, hazard);
    }
    // A function under a library's decorator, such as `constexpr`, is none to the analysis. A
    // layer's `construct` is an entry point of its own.
    for (const NodeId id : OwnNodes(reached.function.tree(), reached.function.node)) {
      const Ref call = reached.function.At(id);
      const Tree& home = call.tree();
      const bool is_call = home.Is(id, Kind::kCall);
      const NodeId passed = is_call ? Transformed(values, call) : kNoNode;
      const Value callee =
          is_call ? values.Of(call.At(passed != kNoNode ? passed : home.First(id))) : Value();
      std::vector<Ref> functions = is_call ? std::vector<Ref>() : values.FunctionsAt(call);
      for (const Object& each : callee.objects) {
        if (each.role == Object::Role::kFunction) functions.push_back(each.ref);
      }
      for (const Ref function : functions) {
        Reached next{function, reached.calls,
                     reached.is_certain && functions.size() == 1 && !callee.MayBe(~sort::kObject) &&
                         IsAlwaysCompiled(call, reached.function.node),
                     reached.is_strict};
        next.calls.push_back(call);
        pending.push_back(std::move(next));
      }
    }
  }
}

std::vector<Rule> GraphModeRules() {
  std::vector<Rule> rules = {
      {.name = "forbidden-call",
       .summary = "A function or method that MindSpore forbids in compiled code.",
       .example = "@ms.jit\ndef step(t):\n    return t * ms.get_context(\"mode\")\ny = step(m)"},
      {.name = "try",
       .summary = "`try` cannot be compiled.",
       .example = "@ms.jit\ndef step(t):\n    try:\n        return t * 2\n    except ValueError:\n "
                  "       return t\ny = step(m)"},
      {.name = "syntax",
       .summary = "`yield`, sets, a loop's `else`, `del`, `nonlocal`, `import`, a nested class, "
                  "`:=`, `match`, or `with` on anything but a `jit_class`.",
       .example = "@ms.jit\ndef step(t):\n    return t * len({1, 2})\ny = step(m)"},
      {.name = "loop-variable",
       .summary = "A name that a `for` first binds cannot be read after it.",
       .example = "@ms.jit\ndef step(t):\n    for i in range(2):\n        last = t * i\n    return "
                  "last\ny = step(m)"},
      {.name = "tensor-branch",
       .summary = "The paths of an `if` or `while` that tests a tensor must bind the same names, "
                  "to one dtype and type, and grow no shape.",
       .example = "@ms.jit\ndef step(t: Tensor):\n    if t.sum() > 0:\n        u = t * 2\n    "
                  "return u\ny = step(m)"},
      {.name = "identity",
       .summary = "`is` between tensors is false, or under `fullgraph=True` raises.",
       .example = "@ms.jit\ndef step(t: Tensor):\n    u = t\n    return u is t\ny = step(m)"},
      {.name = "strict",
       .summary = "`asnumpy`, `tolist`, `set_train`, or assigning a plain attribute, under "
                  "`fullgraph=True`.",
       .example = "@ms.jit(fullgraph=True)\ndef step(t):\n    return t.asnumpy()\ny = step(m)"},
      {.name = "lost-effect",
       .summary = "Assigning a global, or appending to a list on `self`, has no visible effect.",
       .example = "class Net(nn.Cell):\n    def __init__(self):\n        super().__init__()\n      "
                  "  self.seen = []\n    @ms.jit\n    def construct(self, t):\n        "
                  "self.seen.append(1)\n        return t\nnet = Net()\nnet(m)\ny = len(net.seen)"},
      {.name = "frozen-random",
       .summary = "Python's random numbers are drawn once, when the code is compiled.",
       .example = "import random\n@ms.jit\ndef step(t):\n    return t + random.random()\ny = "
                  "(step(m) == step(m)).all()"},
  };
  for (Rule& rule : rules) rule.package = "mindspore";
  return rules;
}

}  // namespace irtool
