// What ast_oracle.py cannot show under one Python: newer syntax, messages and limits.
#include <gtest/gtest.h>

#include "ir/tree/printer.h"
#include "tests/support/parse.h"
#include "viz/tree_text.h"

namespace irtool::testing {
namespace {

std::string ErrorOf(std::string text) {
  try {
    Parse(std::move(text));
  } catch (const InputError& error) {
    return std::to_string(error.position().line) + ":" + std::to_string(error.position().column) +
           " " + error.what();
  }
  return "accepted";
}

TEST(Parser, AcceptsEveryVersionsSyntax) {
  for (const char* text : {
           "def f(a, /, b=1, *c: *Ts, d, **e): return (yield), *c",
           "with (a as b, c as d,): pass",
           "with (a, b) as c, (yield): pass",
           "match x, *y:\n case [1 | -2+3j, *_] | {'a': b, **c} | P(d, e=f) as g if h: pass",
           "match = match[1](type, case)",
           "try: pass\nexcept* A: pass",
           "try: pass\nexcept A, B: pass",
           "type X[T: int = str, *Ts = *U, **P] = list[T]",
           R"(f"{x["a"]!r:>{width}} {f"{y=}"} \N{DASH} {{" rf'\{z}')",
           "f'{\n x # why\n}'",
           "t'{x}' t'y'",
           "x = 1if y else 0x_f, 1_0.e-1j, 00",
           "变量 = x[*a, b:=1]",
           "if x:\n\f  a\n  \\\n  b",
       }) {
    EXPECT_EQ(ErrorOf(text), "accepted") << text;
  }
}

TEST(Parser, RejectsWhatPythonDoes) {
  for (const char* text : {
           " x",
           "if x:\ny",
           "if x:\n    a\n  b",
           "if x:\n\ta\n        b",
           "del f()",
           "a, b += 1",
           "with a as 1: pass",
           "f(a=1, b)",
           "f(**a, *b)",
           "f(x for x in y, 1)",
           "def f(a=1, b): pass",
           "def f(*): pass",
           "try: pass",
           "x := 1",
           "1 +\n2",
           "(*a)",
           "[*a for a in b]",
           "a == not b",
           "b'a' 'b'",
           "t'a' 'b'",
           "f'{}'",
           "f'{a!x}'",
           "f'}'",
           "'\\x1'",
           "b'é'",
           "1__0",
           "from a import b,",
           "class A(x for x in y): pass",
           "x = \\",
           "try: pass\nexcept A, B as c: pass",
           "match x:\n case 1 + 2: pass",
       }) {
    EXPECT_NE(ErrorOf(text), "accepted") << text;
  }
}

TEST(Parser, SaysWhereAndWhy) {
  EXPECT_EQ(ErrorOf("x = 1\nprint 'a'"), "2:1 `print` without parentheses: this is Python 2");
  EXPECT_EQ(ErrorOf("x = 0777"), "1:5 an octal number without `0o`: this is Python 2");
  EXPECT_EQ(ErrorOf("f(中，b)"), "1:4 invalid character `，` (U+FF0C)");
  EXPECT_EQ(ErrorOf("x = f(a,\ny = 1\nz = 2\n"), "1:6 `(` is never closed");
  EXPECT_EQ(ErrorOf("x = = 1\ny = 'a"), "1:5 expected an expression, found `=`");
  EXPECT_EQ(ErrorOf("x = 1\r  y = 2"), "2:3 unexpected indent");
}

TEST(Parser, ChainsHaveNoLimitAndNestingHasOne) {
  for (const std::string& text : {"x" + Repeat(" + x", 100'000), "x" + Repeat(".f()", 100'000),
                                  "if a: pass\n" + Repeat("elif a: pass\n", 20'000),
                                  Repeat("(", 200) + "x" + Repeat(")", 200)}) {
    EXPECT_EQ(Print(*Parse(text)), text);
  }
  for (const char* prefix : {"-", "not ", "lambda: ", "a if b else ", "a ** ", "(", "f'{"}) {
    EXPECT_NE(ErrorOf(Repeat(prefix, 100'000) + "x").find("nested"), std::string::npos) << prefix;
  }
}

TEST(Parser, KeepsParenthesesAndSourceOrder) {
  EXPECT_EQ(TreeText(*Parse("(a) if b else -c")),
            "0 None Module Plain - 0 16\n"
            "1 None Expr Plain - 0 16\n"
            "2 Value IfExp Plain - 0 16\n"
            "3 Value Group Plain - 0 3\n"
            "4 Value Name Plain a 1 2\n"
            "3 Test Name Plain b 7 8\n"
            "3 Else UnaryOp USub - 14 16\n"
            "4 Value Name Plain c 15 16\n");
}

}  // namespace
}  // namespace irtool::testing
