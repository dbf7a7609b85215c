#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/tree/printer.h"
#include "tests/support/parse.h"
#include "viz/tree_text.h"

namespace irtool::testing {
namespace {

using namespace python;
using Edit = std::function<void(Editor&, const Tree&)>;

// The text after the edit. It also checks that undoing the edit leaves no trace.
std::string After(const std::string& text, const Edit& edit) {
  const auto tree = Parse(text);
  const std::string structure = TreeText(*tree);
  Editor editor(*tree);
  std::string edited;
  {
    const Editor::Transaction undone(editor);
    edit(editor, *tree);
    edited = PrintVerified(*tree);
  }
  EXPECT_EQ(Print(*tree), text);
  EXPECT_EQ(TreeText(*tree), structure);
  return edited;
}

void RemoveB(Editor& editor, const Tree& tree) { RemoveArgument(editor, Find(tree, "b")); }

TEST(Editor, RemovesAnArgumentWithItsComma) {
  EXPECT_EQ(After("f(a, b, c)", RemoveB), "f(a, c)");
  EXPECT_EQ(After("f(b, c)", RemoveB), "f(c)");
  EXPECT_EQ(After("f(a, b)", RemoveB), "f(a)");
  EXPECT_EQ(After("f(\n  b,\n)", RemoveB), "f()");
  EXPECT_EQ(After("f(\n  a,\n  b,\n)", RemoveB), "f(\n  a,\n)");
  EXPECT_EQ(After("f(\n  a,  # x, y\n  b,\n)", RemoveB), "f(\n  a,  # x, y\n)");
  EXPECT_EQ(After("f(a,  # x\n  b)", RemoveB), "f(a,  # x\n  )");
  EXPECT_EQ(After("f(b  # x, y\n  , c)", RemoveB), "f(# x, y\n   c)");
}

TEST(Editor, InsertsAnArgumentInTheCallsStyle) {
  const auto insert = [](bool last) {
    return [last](Editor& editor, const Tree& tree) {
      const NodeId call = tree.Parent(Find(tree, "f"));
      InsertArgument(editor, call, last ? kNoNode : Find(tree, "a"), ParseExpression(editor, "n"));
    };
  };
  EXPECT_EQ(After("f()", insert(true)), "f(n)");
  EXPECT_EQ(After("f(a,)", insert(true)), "f(a, n,)");
  EXPECT_EQ(After("f(a)", insert(false)), "f(n, a)");
  EXPECT_EQ(After("f(\r\n  a,\r\n)", insert(false)), "f(\r\n  n,\r\n  a,\r\n)");
  EXPECT_EQ(After("f(\n  a,\n)", insert(true)), "f(\n  a,\n  n,\n)");
  EXPECT_EQ(After("f\\\n(a)", insert(true)), "f\\\n(a, n)");
  EXPECT_EQ(After("[f\n (a)]", insert(false)), "[f\n (n, a)]");
  EXPECT_THROW(After("f(a for x in y)", insert(true)), EditError);
}

TEST(Editor, KeepsAReplacementApartFromItsNeighbours) {
  const auto put = [](const char* text) {
    return [text](Editor& editor, const Tree& tree) {
      Replace(editor, Find(tree, "[a]"), ParseExpression(editor, text));
    };
  };
  EXPECT_EQ(After("return[a].b", put("n")), "return n.b");
  EXPECT_EQ(After("return[a].b", put("[n]")), "return[n].b");
  EXPECT_EQ(After("-[a]if b else c", put("n")), "-n if b else c");
  EXPECT_EQ(After("[[a]for b in c]", put("n")), "[n for b in c]");
  EXPECT_EQ(After("f'{[a]}'", put("{n}")), "f'{ {n}}'");
  EXPECT_EQ(After("[a].real", put("1")), "(1).real");
}

TEST(Editor, AddsParenthesesOnlyWhereNeeded) {
  const Edit sum = [](Editor& editor, const Tree& tree) {
    Replace(editor, Find(tree, "a"), ParseExpression(editor, "p + q"));
  };
  EXPECT_EQ(After("a - b", sum), "p + q - b");
  EXPECT_EQ(After("b - a", sum), "b - (p + q)");
  EXPECT_EQ(After("a.b", sum), "(p + q).b");
  EXPECT_EQ(After("f(a)[(b)]", sum), "f(p + q)[(b)]");
  EXPECT_EQ(
      After("f(x := 1)", [](Editor& editor,
                            const Tree& tree) { SetKeyword(editor, Find(tree, "x := 1"), "k"); }),
      "f(k=(x := 1))");
}

void MoveHook(Editor& editor, const Tree& tree) {
  const NodeId anchor = FindStatement(tree, "y");
  const NodeId moved = RemoveStatement(editor, FindStatement(tree, "hook"));
  InsertStatement(editor, tree.Parent(anchor), anchor, moved);
}

TEST(Editor, MovesAStatementWithItsComments) {
  EXPECT_EQ(After("y\na\n# apart\n\n# why\nhook  # how\nb\n", MoveHook),
            "y\n# why\nhook  # how\na\n# apart\n\nb\n");
  EXPECT_EQ(After("y\na\n\nhook\n\nb\n", MoveHook), "y\nhook\na\n\nb\n");
  EXPECT_EQ(After("y\r\na\r\nhook", MoveHook), "y\r\nhook\r\na");
}

TEST(Editor, RepairsSemicolonsSuitesAndEmptyBlocks) {
  EXPECT_EQ(After("y; a; hook; b\n", MoveHook), "y\nhook\na\nb\n");
  EXPECT_EQ(After("def f():\n\tif c: y; a; hook\n", MoveHook),
            "def f():\n\tif c:\n\t\ty\n\t\thook\n\t\ta\n");
  EXPECT_EQ(After("y\nif c:\n  hook\nelse:\n  b\n", MoveHook),
            "y\nhook\nif c:\n  pass\nelse:\n  b\n");
}

TEST(Editor, ReindentsAllButTheInsideOfStrings) {
  EXPECT_EQ(
      After("y\nif c:\n    a\n    # why\n    hook(\n        '''\n    text''',\n    )\n", MoveHook),
      "y\n# why\nhook(\n    '''\n    text''',\n)\nif c:\n    a\n");
}

TEST(Editor, KnowsWhenACommentIsLost) {
  const auto tree = Parse("f(a  # kept\n, k=  # lost\n b)");
  Editor editor(*tree);
  const Editor::Transaction transaction(editor);
  RemoveArgument(editor, Find(*tree, "a"));
  EXPECT_FALSE(transaction.LosesComment());
  SetKeyword(editor, tree->Parent(Find(*tree, "b")), "");
  EXPECT_TRUE(transaction.LosesComment());
}

TEST(Editor, AnOuterTransactionUndoesACommittedInnerOne) {
  EXPECT_EQ(After("a + b",
                  [](Editor& editor, const Tree& tree) {
                    Editor::Transaction inner(editor);
                    Rename(editor, Find(tree, "a"), "c");
                    inner.Commit();
                  }),
            "c + b");
}

TEST(Editor, VerifyingCatchesTextThatMeansSomethingElse) {
  const Edit careless = [](Editor& editor, const Tree& tree) {
    editor.Swap(Find(tree, "a"), ParseExpression(editor, "p + q"));
  };
  EXPECT_THROW(After("a * b", careless), std::logic_error);
}

TEST(Editor, RandomMovesKeepTheTextValidAndEveryComment) {
  const std::string text =
      "import a; b = 1  # 1\n"
      "@d\ndef f(x):  # 2\n\t'''doc\n\t'''\n\t# 3\n\tif x: y; z\n\telif y:\n\t\tg(1,\n\t\t  2)  # "
      "4\n\n"
      "\t# 5\n\telse:\n\t\tfor i in x: break\n\ttry:\n\t\tp; q;\n\texcept E:\n\t\tr \\\n  + s\n"
      "match x:\n  case 1: t\n  case _:\n      u\n      # 6\nlast";
  for (unsigned seed = 0; seed < 300; ++seed) {
    const std::string edited = After(text, [&](Editor& editor, const Tree& tree) {
      std::mt19937 random(seed);
      const auto pick = [&] {
        std::vector<NodeId> statements = tree.Subtree(tree.root()).ToVector();
        std::erase_if(statements, [&](NodeId id) { return !IsStatement(tree[id].kind); });
        return statements[random() % statements.size()];
      };
      for (int step = 0; step < 4; ++step) {
        const NodeId moved = RemoveStatement(editor, pick());
        const NodeId anchor = pick();
        InsertStatement(editor, tree.Parent(anchor), random() % 2 == 0 ? anchor : kNoNode, moved);
      }
    });
    ASSERT_EQ(std::ranges::count(edited, '#'), 6) << edited;
    ASSERT_NE(edited.find("'''doc\n\t'''"), std::string::npos) << edited;
  }
}

}  // namespace
}  // namespace irtool::testing
