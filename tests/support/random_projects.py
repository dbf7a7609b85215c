"""Writes projects whose files pass tensors, arrays and their own objects to each other.

Each project has a few routes. A route takes some values through random steps to a call in an old
spelling, where the right fix depends on all that can arrive. `main.py` sets `result`.
"""

import random
import re

from support import cases
from support.upgrade_cases import IMPORTS

HEADERS = {
    "mindspore": IMPORTS["mindspore"],
    "torch": "import numpy as np\n" + IMPORTS["torch"],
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
STEPS = cases.read("project_steps")
# The old call may stand in the place of one of these.
PLAIN_CALL = r"(?<!')NEXT\((?!OTHER)([\w.]+(\[0\])?)\)"
WORDS = {
    "mindspore": {
        "NETWORK": "nn.Cell",
        "ENTRY": "construct",
        "SEQUENCE": "nn.SequentialCell",
        "LIST": "nn.CellList",
        "CHILDREN": "cells",
    },
    "torch": {
        "NETWORK": "nn.Module",
        "ENTRY": "forward",
        "SEQUENCE": "nn.Sequential",
        "LIST": "nn.ModuleList",
        "CHILDREN": "children",
    },
}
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
            chosen = self.random.choice(
                [
                    each
                    for each in STEPS
                    if self.framework in each.fields.get("framework", self.framework)
                ]
            )
            words = {
                **WORDS[self.framework],
                "STEP": f"step{self.count}",
                "ID": str(self.count),
                "NEXT": step[1],
            }
            needs = {step[1]: step}
            for text in [*chosen.parts.values(), chosen.body]:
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
        self.files[path] = HEADERS[self.framework] + imports + text + "\n"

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
                f"import importlib\n{name} = importlib.import_module('' + '{module}').{name}",
                f"import importlib\n{name} = importlib.import_module('{module}').{name}",
            ]
        )
