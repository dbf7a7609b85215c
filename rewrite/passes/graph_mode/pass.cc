// `graph-mode`: follows the calls from each `construct` and `@jit` function, and reports the
// hazards.
#include <algorithm>
#include <deque>
#include <filesystem>

#include "ir/analysis/syntax.h"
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
    }
  }
  return true;
}

bool AsksForWholeGraph(const Tree& tree, NodeId function) {
  for (const NodeId child : tree.Children(function)) {
    for (const NodeId id : tree.Subtree(tree[child].field == Field::kDecorator ? child : kNoNode)) {
      if (tree.Name(id) == "fullgraph" && IsLiteral(tree, tree.First(id), Variant::kTrue))
        return true;
    }
  }
  return false;
}

void ReportHazard(RuleContext& context, const Reached& reached, const graph_mode::Hazard& hazard) {
  const Ref place = reached.function.At(hazard.node);
  const bool is_certain = reached.is_certain && IsAlwaysCompiled(place, reached.function.node);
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
    const std::string inside(each.tree().Name(each.module->names().FrameOf(each.node)));
    Remark note{each.node, each == place
                               ? "it is in `" + inside + "`"
                               : "`" + inside + "` calls `" +
                                     std::string(each.tree().Name(Callee(each.tree(), each.node))) +
                                     "`"};
    if (each.module != &context.module()) {
      note.path = std::filesystem::proximate(each.module->path());
      note.position = each.tree().source().PositionOf(each.tree().Anchor(each.node).begin);
    }
    proposal.notes.push_back(std::move(note));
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
  const bool is_eager = has("PYNATIVE_MODE") && !has("GRAPH_MODE");
  Values& values = context.values();
  std::deque<Reached> pending;
  for (const NodeId function : context.module().names().functions()) {
    const bool is_decorated = tree[tree.First(function)].field == Field::kDecorator;
    if (tree.Is(function, Kind::kFunctionDef) && (is_decorated || !is_eager) &&
        values.IsCompiled(function))
      pending.push_back(
          {{&context.module(), function}, {}, true, AsksForWholeGraph(tree, function)});
  }
  for (std::set<Ref> seen; !pending.empty(); pending.pop_front()) {
    const Reached& reached = pending.front();
    if (!seen.insert(reached.function).second) continue;
    for (const graph_mode::Hazard& hazard : graph_mode::HazardsIn(values, reached.function)) {
      if (reached.is_strict || !hazard.needs_strict) ReportHazard(context, reached, hazard);
    }
    // A decorated function, such as a `constexpr`, is no function to the analysis, and is not
    // followed.
    for (const NodeId id : OwnNodes(reached.function.tree(), reached.function.node)) {
      const Ref call = reached.function.At(id);
      const Value callee =
          call.tree().Is(id, Kind::kCall) ? values.Of(call.At(call.tree().First(id))) : Value();
      for (const Object& each : callee.objects) {
        if (each.role != Object::Role::kFunction ||
            !each.ref.tree().Is(each.ref.node, Kind::kFunctionDef))
          continue;
        Reached next{each.ref, reached.calls,
                     reached.is_certain && callee.objects.size() == 1 && callee.Is(sort::kObject) &&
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
      {.name = "strict",
       .summary = "`asnumpy`, `tolist`, or assigning a plain attribute, under `fullgraph=True`.",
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
