#include <gtest/gtest.h>

#include <set>

#include "ir/flow/module.h"
#include "tests/support/parse.h"

namespace irtool::testing {
namespace {

// The lines of the bindings that reach the `x` of `use(x)`; 0 stands for unbound.
std::set<int> Reaching(const std::string& text) {
  const auto tree = Parse(text);
  Module module(*tree, {});
  const NodeId read = tree->Last(Find(*tree, "use(x)"));
  Flow& flow = module.FlowAround(read);
  const auto line_of = [&](NodeId id) {
    return tree->source().PositionOf((*tree)[id].origin.begin).line;
  };

  std::set<int> lines;
  std::set<DefinitionId> seen;
  for (std::vector pending{flow.Reaching(read).value()}; !pending.empty();) {
    const DefinitionId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    if (flow[id].type == Definition::Type::kUnbound) {
      lines.insert(0);
    } else if (flow[id].type == Definition::Type::kBinding) {
      lines.insert(line_of(flow[id].node));
    } else {
      std::ranges::copy(flow.Inputs(id), std::back_inserter(pending));
    }
  }

  // Walking the paths must agree with the shared merges.
  const History history = flow.HistoryAt(flow.Before(read), module.names().VariableOf(read));
  std::set<int> walked;
  for (const NodeId binding : history.bindings) walked.insert(line_of(binding));
  if (history.maybe_unbound) walked.insert(0);
  EXPECT_EQ(lines, walked) << text;
  return lines;
}

using Lines = std::set<int>;

TEST(Flow, FollowsBranches) {
  EXPECT_EQ(Reaching("x = 1\nx = 2\nuse(x)"), (Lines{2}));
  EXPECT_EQ(Reaching("x = 1\nif a: x = 2\nelif b: x = 3\nuse(x)"), (Lines{1, 2, 3}));
  EXPECT_EQ(Reaching("if a: x = 1\nelse: x = 2\nuse(x)"), (Lines{1, 2}));
  EXPECT_EQ(Reaching("if a: x = 1\nuse(x)"), (Lines{0, 1}));
  EXPECT_EQ(Reaching("def f(x):\n if a:\n  x = 3\n  return\n use(x)"), (Lines{1}));
  EXPECT_EQ(Reaching("x = 1\na and (x := 2)\nuse(x)"), (Lines{1, 2}));
  EXPECT_EQ(Reaching("x = 1\nif a and (x := 2): use(x)"), (Lines{2}));
  EXPECT_EQ(Reaching("x = 1\nmatch a:\n case [x, 1]: pass\n case _: use(x)"), (Lines{1, 3}));
}

TEST(Flow, FollowsLoops) {
  EXPECT_EQ(Reaching("x = 1\nfor a in b:\n use(x)\n x = 4"), (Lines{1, 4}));
  EXPECT_EQ(Reaching("x = 1\nwhile a:\n x = 3\n if b: break\n x = 5\nelse: x = 6\nuse(x)"),
            (Lines{3, 6}));
  EXPECT_EQ(Reaching("x = 1\nwhile True:\n x = 3\n if b: break\nuse(x)"), (Lines{3}));
  EXPECT_EQ(Reaching("x = 1\nfor a in b:\n use(x)\n x = 4\n if c: continue\n x = 6"),
            (Lines{1, 4, 6}));
}

TEST(Flow, FollowsExceptions) {
  EXPECT_EQ(Reaching("x = 1\ntry:\n x = 3\n x = 4\nexcept E: use(x)"), (Lines{1, 3, 4}));
  EXPECT_EQ(Reaching("x = 1\ntry: x = 2\nexcept E: raise\nuse(x)"), (Lines{2}));
  EXPECT_EQ(Reaching("x = 1\ntry: x = 2\nexcept E: x = 3\nfinally: use(x)"), (Lines{1, 2, 3}));
  EXPECT_EQ(Reaching("x = 1\nwith suppress(E): x = 2\nuse(x)"), (Lines{1, 2}));
  EXPECT_EQ(Reaching("x = 1\nwith lock: x = 2\nuse(x)"), (Lines{2}));
}

TEST(Flow, KeepsComprehensionVariablesApart) {
  EXPECT_EQ(Reaching("x = 1\n[x for x in a]\nuse(x)"), (Lines{1}));
  EXPECT_EQ(Reaching("x = 1\n[y for x in use(x)]"), (Lines{1}));
  EXPECT_EQ(Reaching("x = 1\n[use(x) for x in a]"), (Lines{2}));
  EXPECT_EQ(Reaching("x = 1\n[x := y for y in a]\nuse(x)"), (Lines{1, 2}));
}

}  // namespace
}  // namespace irtool::testing
