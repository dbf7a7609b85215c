#include "ir/values/values.h"

#include <gtest/gtest.h>

#include "tests/support/parse.h"

namespace irtool::testing {
namespace {

// The evidence that the argument of `probe(...)` is a Tensor: known, likely, unknown or no.
std::string Evidence(const std::string& text) {
  const auto tree = Parse(text);
  Project project;
  Analysis analysis(project);
  const Value value = Values(project.Borrow({}, *tree), analysis)
                          .Of(tree->Next(Find(*tree, "probe")))
                          .Without(sort::kNone);
  if (value.Is(sort::kAnyTensor)) return "known";
  if (value.is_guessed()) return "likely";
  return value.MayBe(sort::kAnyTensor | sort::kUnknown) ? "unknown" : "no";
}

constexpr const char* kImports =
    "import numpy as np, mindspore as ms\nfrom mindspore import nn, ops, Tensor\n";
constexpr const char* kNet = "class Net(nn.Cell):\n";

void Expect(const char* evidence, std::initializer_list<std::string> texts,
            const std::string& prefix = {}) {
  for (const std::string& text : texts) EXPECT_EQ(Evidence(prefix + text), evidence) << text;
}

TEST(Values, ResolvesEveryFormOfImport) {
  Expect("known",
         {
             "import mindspore\nprobe(mindspore.Tensor(a))",
             "import mindspore.ops\nprobe(mindspore.ops.relu(a))",
             "import mindspore.numpy as np\nprobe(np.zeros(3))",
             "from mindspore.common.tensor import Tensor as T\nprobe(T(a))",
             "from mindspore.ops import operations as P\nprobe(P.ReLU()(a))",
             "from mindspore import *\nprobe(Tensor(a))",
             "import mindspore as ms\nF = ms.ops.functional\nprobe(F.relu(a))",
             "def f():\n from mindspore import mint\n probe(mint.ones(3))",
             "import numpy as np\ndef f():\n import mindspore.numpy as np\n probe(np.ones(3))",
         });
  Expect("no", {"import numpy as ms\nprobe(ms.zeros(3))", "import torch as ops\nprobe(ops.relu(a))",
                "import numpy as np\nclass A:\n import mindspore.numpy as np\n def f(self): "
                "probe(np.ones(3))"});
  Expect("unknown",
         {
             "from mindspore import ops\ndef f(ops): probe(ops.relu(a))",
             "try: import mindspore.numpy as np\nexcept ImportError: import numpy as "
             "np\nprobe(np.ones(3))",
             "from mindspore.numpy import *\nfrom numpy import *\nprobe(ones(3))",
             "from . import ops\nprobe(ops.relu(a))",
             "from mindspore import ops\ndef f():\n global ops\n ops = g()\nprobe(ops.relu(a))",
         });
}

TEST(Values, TellsTensorsFromArrays) {
  const std::string prefix = std::string(kImports) + "t = Tensor(0)\n";
  Expect("known",
         {"probe(2 * -t[0].T / unknown)", "probe(ms.Parameter(a).exp())",
          "a, b = ops.split(t, 2)\nprobe(b)", "a, (b, *c) = np.ones(1), (t, 1)\nprobe(b)",
          "for i, a in enumerate([t, t]): probe(a)",
          "xs = []\nfor _ in r: xs.append(t)\nprobe(xs[0])", "def f(): return t, 1\nprobe(f()[0])",
          "x = None\nif c: x = t\nprobe(x)", "x = t\nwhile c: x = x + 1\nprobe(x)"},
         prefix);
  Expect("no",
         {"probe(t.asnumpy()[0] + 1)", "probe(unknown.asnumpy().reshape(2))", "probe(t.shape)",
          "probe(t.item())", "probe(np.float32(2) * t)", "probe(np.exp(t))",
          "t = t.numpy()\nprobe(t)", "probe('a')", "class A(Tensor): pass\nprobe(A())",
          "probe(nn.Identity()(np.ones(1)))", "probe(ops.shape(t))"},
         prefix);
  Expect("unknown",
         {"probe(ops.stop_gradient(a))", "a = b = [t]\nb[0] = c\nprobe(a[0])",
          "g = (probe(t) for _ in r)\nt = np.ones(1)", "class A:\n f: object = t\nprobe(A(b).f)",
          "class A:\n def f(self): return np.ones(1)\nclass B(A): pass\nclass C:\n def f(self): "
          "return t\nclass D(B, C): pass\nprobe(D().f())",
          "y = ops.split(t, 2)\nif isinstance(y, tuple): y = y[0].asnumpy()\nprobe(y)",
          "probe(t.unheard_of())", "probe(t if c else np.ones(1))",
          "x = t\nfor _ in r:\n probe(x)\n x = x.asnumpy()",
          "xs = [t]\nxs.append(np.ones(1))\nprobe(xs[0])", "xs = [t]\nfill(xs)\nprobe(xs[0])",
          "xs = [t]\nys = xs\nys[0] = a\nprobe(xs[0])", "@wrap\ndef f(): return t\nprobe(f())",
          "probe(ops.grad(f)(t))", "def f(x): probe(x)",
          "def f():\n x = t\n def g():\n  nonlocal x\n  x = a\n g()\n probe(x)"},
         prefix);
}

TEST(Values, UsesAnnotationsAndGuards) {
  const std::string prefix = std::string(kImports) + "from typing import List, Optional, Union\n";
  Expect("known",
         {"def f(x: Tensor): probe(x)", "def f(x: 'ms.Tensor'): probe(x)",
          "def f(x: Optional[Tensor] = None): probe(x)", "def f(x: List[Tensor]): probe(x[0])",
          "x: Tensor | None = g()\nprobe(x)", "def f() -> Tensor: return g()\nprobe(f())",
          "def f(x):\n if isinstance(x, Tensor): probe(x)",
          "def f(x):\n if not isinstance(x, Tensor): x = Tensor(x)\n probe(x)",
          "def f(x):\n assert isinstance(x, ms.Tensor) and c\n probe(x)",
          "def f(x: Union[Tensor, np.ndarray]): return probe(x) if isinstance(x, Tensor) else 0"},
         prefix);
  Expect("no",
         {"def f(x: np.ndarray): probe(x)", "x: Tensor = np.ones(1)\nprobe(x)",
          "def f(x):\n if isinstance(x, np.ndarray): probe(x)"},
         prefix);
  Expect("unknown",
         {"def f(x: Union[Tensor, np.ndarray]): probe(x)",
          "def f(x):\n if isinstance(x, Tensor): pass\n probe(x)",
          "def f(x):\n if isinstance(x, Tensor) or c: probe(x)"},
         prefix);
}

TEST(Values, TakesANetworksInputForATensorUnlessItsUsesObject) {
  const std::string prefix = std::string(kImports) + kNet + " def construct(self, x, n=1):\n  ";
  Expect("likely",
         {"probe(x[0] + 1)", "probe(x.reshape(2))", "for y in x: probe(y)", "probe(unknown * x)"},
         prefix);
  Expect("unknown",
         {"probe(n)", "y = x + 1\n  if not isinstance(y, Tensor): y = y.copy()\n  probe(y)",
          "probe(x.images)", "x.append(1); probe(x[0])", "x['a']; probe(x)", "np.exp(x); probe(x)",
          "Tensor(x); probe(x)", "isinstance(x, dict); probe(x)", "probe(x * np.ones(1))"},
         prefix);
  Expect("no",
         {"probe(x)\nNet()(np.ones(1))", "probe(x)\nnet = Net().set_train()\nnet(np.ones(1))",
          "probe(x)\nclass Sub(Net): pass\ndef build(): return Sub()\nbuild()(np.ones(1))",
          "probe(x)\nfor b in d.create_dict_iterator(output_numpy=True): Net()(b['x'])",
          "probe(x)\nnet = Net()\nnet(x=t.asnumpy())"},
         prefix);
  Expect("likely",
         {"from lib import Base\nclass A(Base):\n def construct(self, x): probe(x)",
          "@ms.jit\ndef f(x): probe(x)"},
         kImports);
  Expect("unknown",
         {"class A:\n def construct(self, x): probe(x)",
          std::string(kNet) + " def other(self, x): probe(x)"},
         kImports);
  Expect("no", {"import torch\nclass A(torch.nn.Module):\n def forward(self, x): probe(x)"},
         kImports);
}

TEST(Values, FollowsAttributesAndChildren) {
  const auto net = [](const std::string& init, const std::string& body) {
    return kNet + (" def __init__(self, given):\n  " + init + "\n def construct(self, x):\n  " +
                   body + "\n");
  };
  const std::string prefix =
      std::string(kImports) +
      "class Child(nn.Cell):\n def construct(self, x): return mystery(x)\n"
      "class ToArray(nn.Cell):\n def construct(self, x): return x.asnumpy()\n";
  Expect("known",
         {net("self.a = nn.Dense(1, 1).to_float(ms.float16)", "probe(self.a(x))"),
          net("self.a = Tensor(0)", "probe(self.a)"),
          net("self.a = ops.relu if given else nn.GELU()", "probe(self.a(x))")},
         prefix);
  Expect("likely",
         {net("self.a = Child()", "probe(self.a(x))"),
          net("self.a = nn.SequentialCell(given)", "probe(self.a(x))"),
          net("self.a = nn.CellList(given)", "for cell in self.a[1:]: x = cell(x)\n  probe(x)")},
         prefix);
  Expect(
      "no",
      {net("self.a = np.ones(1)", "probe(self.a)"), net("self.a = ToArray()", "probe(self.a(x))")},
      prefix);
  Expect("unknown",
         {net("self.a = given", "probe(self.a(x))"),
          net("self.a = Tensor(0)", "probe(self.a)") + "net.a = np.ones(1)",
          net("self.a = Tensor(0)", "probe(self.a)") +
              "class B(Net):\n def f(self): self.a = np.ones(1)",
          net("self.a = nn.SequentialCell([Child(), ToArray()])", "probe(self.a(x))")},
         prefix);
}

TEST(Values, LongInputNeedsNoDeepStack) {
  Expect("known",
         {"t = Tensor(0)\nprobe(t" + Repeat(" + t", 20'000) + ")",
          "t = Tensor(0)\n" + Repeat("if c: t = t.exp()\n", 10'000) + "probe(t)"},
         kImports);
}

}  // namespace
}  // namespace irtool::testing
