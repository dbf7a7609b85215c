"""Generates programs with old Tensor calls, NumPy look-alikes, aliases, branches and hooks.

The safe fixes must keep the eager values and gradients, and graph mode's values where it runs.
"""

import os
import random
import re

import irtool
import mindspore as ms
import numpy as np
import pytest
from support import importing, running

TEMPLATE = """\
import numpy as np
import mindspore as ms
from mindspore import Tensor, nn, ops


def hook(grad):
    return grad * 3


def same(t):
    return t


def centred(t):
    return t - t.sum(axis=0, keepdims=True) / 3


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.on = True
        self.off = False
        self.table = np.arange(9, dtype=np.float32).reshape(3, 3) % 4
        self.kept = [self.table]

    def construct(self, x):
        a = x * 2
        b = x + 1
        c = x * x
        v = {}
{}
        return a + b * 2 + c * 3
"""
NAMES = "abc"
# Each keeps the shape (3, 3), on a Tensor and on an array.
SHARED = [
    "{0}",
    "same({0})",
    "centred({0})",
    "({0}, 1)[0]",
    "{0} - {0}.sum(axis=1, keepdims=True)",
    "{0} * {0}.mean(axis=0)",
    "{0} + {0}.max(axis=1)",
    "{0} - {0}.min(axis=0, keepdims=True)",
    "{0} + {0}.std(axis=1, ddof=1)",
    "{0} + {0}.var(axis=0)",
    "{0}.cumsum(axis=1)",
    "{0}.transpose(1, 0)",
    "{0}.transpose((0, 1))",
    "{0}[None].squeeze(axis=0)",
    "{0}.swapaxes(0, 1)",
]
ON_TENSORS = [
    "{0} * {1}.mean(axis=1, keep_dims=True)",
    "ops.tanh({0}) + {1}.argmax(axis=1)",
    "{0} if self.on else {1}",
    "{0}.tanh().softmax(axis=0) + {1}",
]
ARRAYS = ["self.table", "self.kept[0]", "np.eye(3)", "{0}.asnumpy()", "np.ones((3, 3)) * 2"]
TESTS = ["self.on", "self.off", "not self.training", "x.sum() > 0", "a.ndim == 3"]
COUNT = int(os.environ.get("IRTOOL_RANDOM_PROGRAMS", "40"))
UNCOMPILABLE = 552


def statement(generator, has_arrays):
    """`v` is a Tensor or an array, as the path has it."""
    target, *operands = generator.choices(NAMES, k=3)
    kind = generator.random()
    if kind < 0.1:
        return f"{target}.register_hook(hook)"
    if kind < 0.25:
        source = generator.choice(["{0} * 1"] * 3 + ARRAYS * has_arrays)
        return "v = " + source.format(*operands)
    if kind < 0.35:
        return "v = " + generator.choice(SHARED).format("v")
    if kind < 0.5:
        value = generator.choice(SHARED).format("v")
        value = f"Tensor({value}, ms.float32)" if has_arrays else f"({value})"
        return f"{target} = {target} + {value} / 9"
    return f"{target} = " + generator.choice(SHARED + ON_TENSORS).format(*operands)


def block(generator, has_arrays, depth):
    lines = []
    for _ in range(generator.randint(1, 2) if depth else generator.randint(4, 7)):
        if depth < 2 and generator.random() < 0.25:
            headers = generator.choice([["if {}:"], ["if {}:", "else:"], ["for _ in range(2):"]])
            for header in headers:
                lines.append(header.format(generator.choice(TESTS)))
                lines += ["    " + line for line in block(generator, has_arrays, depth + 1)]
        else:
            lines.append(statement(generator, has_arrays))
    return lines


def inputs():
    return [ms.Tensor(np.sin(np.arange(1, 10) * 1.7).reshape(3, 3), ms.float32)]


def eager(module):
    ms.set_context(mode=running.EAGER)
    # A hook can be registered only while a gradient is taken.
    values = running.plain(ms.value_and_grad(module.Net())(*inputs())[0])
    return [values, running.gradients(module.Net, inputs, running.EAGER, values)]


@pytest.mark.parametrize("seed", sorted({*range(COUNT), UNCOMPILABLE}))
def test_safe_fixes_keep_the_numbers(seed, tmp_path):
    generator = random.Random(seed)
    has_arrays = seed % 8 > 0
    while True:
        body = "\n".join(" " * 8 + line for line in block(generator, has_arrays, 0))
        source = TEMPLATE.format(generator.choice(["x * 4"] + ARRAYS[:3] * has_arrays), body)
        fixed = irtool.rewrite(source).code
        if fixed.partition("class Net")[2] != source.partition("class Net")[2]:
            break
    print(source, fixed)
    assert irtool.rewrite(fixed).code == fixed
    old, new = (importing.load(text, tmp_path) for text in (source, fixed))
    expected = eager(old)
    running.assert_same(eager(new), expected)
    if has_arrays:
        return
    try:
        compiled = running.outputs(new.Net, inputs, running.GRAPH)
    except RuntimeError as error:
        # MindSpore's compiler fails on a rare nest of branches, and then does on the original too.
        with pytest.raises(RuntimeError, match=re.escape(str(error).splitlines()[0])):
            running.outputs(old.Net, inputs, running.GRAPH)
    else:
        running.assert_same(compiled, expected[0])
