#include "ir/flow/names.h"

#include <gtest/gtest.h>

#include "ir/tree/editor.h"
#include "tests/support/parse.h"

namespace irtool::testing {
namespace {

std::vector<NodeId> Listed(std::span<const NodeId> nodes) { return {nodes.begin(), nodes.end()}; }

TEST(Names, ListsNodesInSourceOrder) {
  for (const std::string& text :
       {std::string("import x\nx = x.x(x(1)[x] + x - 2).x(f(x for x in x))"),
        "x" + Repeat(".x(x[0] + 1)", 200)}) {
    const auto tree = Parse(text);
    std::vector<NodeId> named;
    std::vector<NodeId> calls;
    for (const NodeId id : tree->Subtree(tree->root())) {
      if (tree->Name(id) == "x") named.push_back(id);
      if (tree->Is(id, Kind::kCall)) calls.push_back(id);
    }
    const Names parsed(*tree);
    Editor editor(*tree);
    python::ParseExpression(editor, "x()");
    const Names edited(*tree);
    EXPECT_EQ(Listed(parsed.Occurrences("x")), named);
    EXPECT_EQ(Listed(edited.Occurrences("x")), named);
    EXPECT_EQ(Listed(parsed.calls()), calls);
    EXPECT_EQ(Listed(edited.calls()), calls);
    EXPECT_EQ(Listed(parsed.operations()), Listed(edited.operations()));
    for (const Names* names : {&parsed, &edited}) {
      std::vector<NodeId> sorted(calls.rbegin(), calls.rend());
      names->Sort(sorted);
      EXPECT_EQ(sorted, calls);
    }
  }
}

TEST(Names, KnowsWhereEachPartIsEvaluated) {
  const auto tree =
      Parse("@a\ndef f(p=b):\n  return {c: lambda q=d: e for i in g for j in h if k}");
  const Names names(*tree);
  const auto scope_of = [&](const char* name) {
    return (*tree)[names.ScopeOf(Find(*tree, name))].kind;
  };
  for (const char* name : {"a", "b"}) EXPECT_EQ(scope_of(name), Kind::kModule) << name;
  EXPECT_EQ(scope_of("g"), Kind::kFunctionDef);
  for (const char* name : {"c", "d", "i", "h", "k"})
    EXPECT_EQ(scope_of(name), Kind::kDictComp) << name;
  EXPECT_EQ(scope_of("e"), Kind::kLambda);
}

// A fix asks about names while an earlier step of it has taken code out.
TEST(Names, DescribesTheTreeAsItWas) {
  const auto tree = Parse("def f(x):\n  return g(x + 1)");
  Names names(*tree);
  const NodeId sum = Find(*tree, "x + 1");
  Editor(*tree).Detach(sum);
  const Variable* variable = names.VariableOf(tree->First(sum));
  ASSERT_NE(variable, nullptr);
  EXPECT_EQ(variable->scope, tree->First(tree->root()));
}

}  // namespace
}  // namespace irtool::testing
