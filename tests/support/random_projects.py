"""Writes projects whose files pass tensors, arrays and their own objects to each other.

Each project has a few routes. A route takes some values through random steps to a call in an old
spelling, where the right fix depends on all that can arrive. `main.py` sets `result`.
"""

import random
import re
import textwrap

HEADERS = {
    "mindspore": "import numpy as np\nimport mindspore as ms\nfrom mindspore import Tensor, nn, ops\n",
    "torch": "import numpy as np\nimport torch\nimport torch.nn.functional as F\nfrom torch import nn\n",
}
DATA = "np.arange(1, 25, dtype=np.float32).reshape(2, 3, 4)"
BOX = """\
class Box:
    def __init__(self, data):
        self.data = data
    def sum(self, axis, keepdims=False):
        return self.data.sum(axis) + 100
    def mean(self, axis, keep_dims=False):
        return self.data.mean(axis) + 200
    def transpose(self, *axes):
        return self.data + 300
"""
VALUES = {
    "mindspore": [
        *[f"Tensor({DATA})", "ops.ones((2, 3, 4)) * 2", f"nn.ReLU()(Tensor({DATA}))"] * 2,
        *[
            DATA,
            f"Tensor({DATA}).asnumpy()",
            f"np.float32(2) * Tensor({DATA}).asnumpy()",
            f"Box({DATA})",
        ],
    ],
    "torch": [
        "torch.linspace(0, 1, 3)",
        "torch.arange(6.0).view(2, 3)",
        "torch.arange(24.0).view(2, 3, 4) / 9",
        "torch.arange(3.0).masked_fill(torch.eye(3).bool(), 5.0)",
        "torch.stack([torch.linspace(0, 1, 3), torch.ones(3)])",
        "torch.eye(3)[0] + torch.eye(3)",
        "nn.ReLU()(torch.arange(12.0).reshape((2, 6)))[1]",
    ],
}
# Each is an expression of `x`. The old calls that arrays refuse come with a test.
ENDS = {
    "mindspore": [
        "x.sum(axis=1)",
        "x.sum(axis=0, keepdims=True)",
        "x.mean(axis=2)",
        "x.transpose(0, 2, 1)",
        "x.transpose(2, 0, 1)",
        "x if isinstance(x, np.ndarray) else x.mean(axis=1, keep_dims=True)",
        "x.max(axis=1) if hasattr(x, 'max') else x.sum(axis=1)",
    ],
    "torch": ["F.softmax(x)", "F.log_softmax(x * 2)", "nn.Softmax()(x)", "x.T + 0"],
}
# Each defines `STEP(x)`, which hands `x` to `NEXT`. OTHER is another value, and NETWORK a base class.
STEPS = [
    "def STEP(x):\n    return NEXT(x)",
    "def STEP(x, flag=True):\n    y = x if flag else OTHER\n    return NEXT(x=y)",
    "def STEP(x):\n    return [NEXT(each) for each in (x, OTHER)]",
    "def STEP(x):\n    items = []\n    same = items\n    same.append(x)\n    return NEXT(items[0])",
    "def fill_ID(items):\n    items[0] = OTHER\ndef STEP(x):\n    items = [x]\n    fill_ID(items)\n    return NEXT(items[0])",
    "def STEP(x):\n    table = {'a': OTHER}\n    table.update(a=x)\n    return [NEXT(v) for k, v in table.items()]",
    "def STEP(x):\n    nested = {'a': [OTHER]}\n    nested['a'].insert(0, x)\n    return NEXT(*nested['a'][:1])",
    "def pair_ID(x):\n    return OTHER, x\ndef STEP(x):\n    first, second = pair_ID(x)\n    return NEXT(second)",
    "def each_ID(x):\n    yield OTHER\n    yield x\ndef STEP(x):\n    return [NEXT(v) for i, v in enumerate(each_ID(x))]",
    "def STEP(x):\n    return NEXT(OTHER), list(map(NEXT, [x]))",
    "def STEP(x):\n    import functools\n    return NEXT(OTHER), functools.partial(NEXT, x)()",
    "def apply_ID(f, *args, **kwargs):\n    return f(*args, **kwargs)\ndef STEP(x):\n    return NEXT(OTHER), apply_ID(NEXT, x=x)",
    "def STEP(x):\n    return NEXT(OTHER), {'go': NEXT}['go'](x)",
    "def STEP(x):\n    return NEXT(OTHER), (lambda f=NEXT: f(x))()",
    "def STEP(x):\n    y = OTHER\n    def swap():\n        nonlocal y\n        y = x\n    swap()\n    return NEXT(y)",
    "state_ID = OTHER\ndef STEP(x):\n    global state_ID\n    old, state_ID = state_ID, x\n    return NEXT(old), NEXT(state_ID)",
    "state_ID = OTHER\ndef STEP(x):\n    globals()['state_' + 'ID'] = x\n    return NEXT(state_ID)",
    "def swap_ID(f):\n    def wrapper(x):\n        return f(x), f(OTHER)\n    return wrapper\n@swap_ID\ndef STEP(x):\n    return NEXT(x)",
    "all_ID = {}\ndef keep_ID(f):\n    all_ID[f.__name__] = f\n    return f\n@keep_ID\ndef inner_ID(x):\n    return NEXT(x)\n"
    "def STEP(x):\n    return inner_ID(OTHER), all_ID['inner_ID'](x)",
    "def STEP(x):\n    y = OTHER\n    for _ in range(2):\n        out = NEXT(y)\n        y = x\n    return out",
    "def STEP(x):\n    y = OTHER\n    try:\n        y = x\n        raise KeyError\n    except KeyError:\n        return NEXT(y)",
    "def STEP(x):\n    return NEXT(OTHER), eval('NEXT(x)')",
]
# These define a class `Part_ID`. The second text uses it, perhaps from another file.
HOLDER = "class Part_ID:\n    def __init__(self):\n        self.kept_ID = OTHER\n    def go(self):\n        return NEXT(self.kept_ID)"
NETWORK = "class Part_ID(NETWORK):\n    def ENTRY(self, x):\n        return NEXT(x)"
METHOD = "class Part_ID:\n    def go_ID(self, x):\n        return NEXT(x)"
CLASS_STEPS = [
    (HOLDER, "def STEP(x):\n    part = Part_ID()\n    part.kept_ID = x\n    return part.go()"),
    (HOLDER, "def put_ID(owner, name, x):\n    setattr(owner, name, x)\ndef STEP(x):\n    part = Part_ID()\n    put_ID(part, 'kept_ID', x)\n    return part.go()"),
    (HOLDER, "def STEP(x):\n    part = Part_ID()\n    fields = vars(part)\n    fields.update(kept_ID=x)\n    return part.go()"),
    (HOLDER, "def STEP(x):\n    import copy\n    parts = [copy.copy(Part_ID())]\n    for part in parts:\n        part.kept_ID = x\n    return parts[0].go()"),
    (HOLDER, "def put_ID(self, x):\n    self.kept_ID = x\ndef STEP(x):\n    part = Part_ID()\n    put_ID(part, x)\n    return part.go()"),
    (HOLDER, "class Sub_ID(Part_ID):\n    def __init__(self, x):\n        super().__init__()\n        self.kept_ID = x\ndef STEP(x):\n    return Part_ID().go(), Sub_ID(x).go()"),
    (HOLDER, "class Sub_ID(Part_ID):\n    def __init__(self, x):\n        self.given = x\n    @property\n    def kept_ID(self):\n        return self.given\ndef STEP(x):\n    return Sub_ID(x).go()"),
    (METHOD, "def STEP(x):\n    bound = Part_ID().go_ID\n    return Part_ID().go_ID(OTHER), bound(x)"),
    (METHOD, "def STEP(x):\n    return Part_ID().go_ID(OTHER), Part_ID.go_ID(Part_ID(), x)"),
    (METHOD, "def STEP(x):\n    return Part_ID().go_ID(OTHER), getattr(Part_ID(), 'go' + '_ID')(x)"),
    (METHOD, "class Sub_ID(Part_ID):\n    def go_ID(self, x):\n        return super().go_ID(x), super().go_ID(OTHER)\n    @classmethod\n    def make(cls):\n        return cls()\ndef STEP(x):\n    return Sub_ID.make().go_ID(x)"),
    (NETWORK, "def STEP(x):\n    return Part_ID()(x)"),
    (NETWORK, "def run_ID(net, x):\n    return net(x)\ndef STEP(x):\n    net = Part_ID()\n    return net(OTHER), run_ID(net, x)"),
    (NETWORK, "def STEP(x):\n    return Part_ID()(OTHER), SEQUENCE(nn.Identity(), Part_ID())(x)"),
    (NETWORK, "class Outer_ID(NETWORK):\n    def __init__(self):\n        super().__init__()\n        self.inner = Part_ID()\n"
     "    def ENTRY(self, x):\n        return self.inner(OTHER), [each(x) for each in self.CHILDREN()]\ndef STEP(x):\n    return Outer_ID()(x)"),
    (NETWORK, "def STEP(x):\n    layers = LIST([Part_ID()])\n    return layers[0](OTHER), [each(x) for each in layers]"),
]  # fmt: skip
WRITES = [
    "def STEP(x):\n    x = x.clone()\n    y = x\n    y.unsqueeze_(0)\n    return NEXT(x)",
    "def grow_ID(items):\n    for each in items:\n        each.unsqueeze_(0)\ndef STEP(x):\n    x = x * 1\n    grow_ID([x])\n    return NEXT(x)",
    "def STEP(x):\n    x = x * 1\n    x.contiguous().data = OTHER\n    return NEXT(x)",
    "def STEP(x):\n    out = torch.zeros(0)\n    torch.add(x, 1, out=out)\n    return NEXT(out)",
    "def STEP(x):\n    return NEXT(x[None].squeeze(0)), NEXT(x.unsqueeze(0)[0])",
]
# The old call may stand in the place of one of these.
PLAIN_CALL = r"(?<!')NEXT\((?!OTHER)([\w.]+(\[0\])?)\)"
WORDS = {
    "mindspore": {"NETWORK": "nn.Cell", "ENTRY": "construct", "SEQUENCE": "nn.SequentialCell", "LIST": "nn.CellList", "CHILDREN": "cells"},
    "torch": {"NETWORK": "nn.Module", "ENTRY": "forward", "SEQUENCE": "nn.Sequential", "LIST": "nn.ModuleList", "CHILDREN": "children"},
}  # fmt: skip
# A module's path, and its name on `sys.path`, which has the project's top and `src`.
PLACES = {
    "{}.py": "{}",
    "pkg/{}.py": "pkg.{}",
    "loose/{}.py": "loose.{}",
    "src/{}.py": "{}",
    "src/lib/{}.py": "lib.{}",
    "a/b/c/d/e/{}.py": "a.b.c.d.e.{}",
}


class Project:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.framework = self.random.choice(["mindspore", "mindspore", "torch"])
        self.files = {"README.md": "", "pkg/__init__.py": "", "src/lib/__init__.py": ""}
        self.count = 0
        self.box = self.define(BOX, "Box", {}) if self.random.random() < 0.3 else None
        calls, needs = [], {}
        for _ in range(self.random.randint(1, 3)):
            start = self.route()
            needs[start[1]] = start
            calls += [f"{start[1]}({self.value()})" for _ in range(self.random.randint(1, 2))]
        self.write("main.py", f"result = [{', '.join(calls)}]", needs)

    def value(self):
        choices = [each for each in VALUES[self.framework] if self.box or "Box" not in each]
        return self.random.choice(choices if self.random.random() < 0.5 else choices[:3])

    def route(self):
        self.count += 1
        name = f"end{self.count}"
        end = self.random.choice(ENDS[self.framework])
        step = self.define(f"def {name}(x):\n    return {end}", name, {})
        for place in range(self.random.randint(1, 3)):
            self.count += 1
            texts = self.random.choice(
                [*STEPS, *CLASS_STEPS, *(WRITES if self.framework == "torch" else ())]
            )
            words = {
                **WORDS[self.framework],
                "STEP": f"step{self.count}",
                "ID": str(self.count),
                "NEXT": step[1],
            }
            needs = {step[1]: step}
            for text in texts if isinstance(texts, tuple) else [texts]:
                if place == 0 and self.random.random() < 0.7:
                    text = re.sub(
                        PLAIN_CALL, lambda call: re.sub(r"\bx\b", call[1], f"({end})"), text
                    )
                while "OTHER" in text:
                    text = text.replace("OTHER", self.value(), 1)
                for word, meaning in words.items():
                    text = text.replace(word, meaning)
                name = words["STEP"] if f"def {words['STEP']}" in text else f"Part_{self.count}"
                step = self.define(text, name, needs)
                needs = {name: step}
        return step

    def define(self, text, name, needs):
        """Writes a module, and returns its name with that of the definition."""
        path, module = (
            each.format(f"m_{name.lower()}") for each in self.random.choice(list(PLACES.items()))
        )
        self.write(path, text, needs)
        return module, name

    def write(self, path, text, needs):
        if "Box(" in text and "class Box" not in text:
            needs = {**needs, "Box": self.box}
        imports = "".join(self.importing(*each) + "\n" for each in needs.values())
        self.files[path] = HEADERS[self.framework] + imports + textwrap.dedent(text) + "\n"

    def importing(self, module, name):
        if self.random.random() < 0.15:
            self.files[f"via_{name.lower()}.py"] = (
                f"from {module} import {self.random.choice([name, '*'])}\n"
            )
            module = f"via_{name.lower()}"
        return self.random.choice(
            [
                *[f"from {module} import {name}"] * 3,
                f"from {module} import *",
                f"from {module} import {name} as renamed_{name}\n{name} = renamed_{name}",
                f"import {module}\n{name} = {module}.{name}",
                f"import {module} as of_{name}\n{name} = getattr(of_{name}, '{name}')",
                f"import importlib\n{name} = importlib.import_module('{module}').{name}",
            ]
        )
