"""The shape rules say what the real frameworks do: for each case, with its sizes as names, and with
seeded changes that often make it raise. `SHAPE_CHANGES=40 pytest ...` searches for longer."""

import ast
import os
import random
import re
import runpy
import warnings
from pathlib import Path

import mindspore as ms
import numpy as np
import pytest
import torch
from support.graphs import graph_of
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

CHANGES = int(os.environ.get("SHAPE_CHANGES", "2"))
HEADS = {
    "torch": "import torch\nfrom torch import nn\nfrom torch.nn import functional as F\n",
    "mindspore": "import mindspore as ms\nfrom mindspore import mint, nn, ops\n",
}
NETWORK = """
class Net(nn.{base}):
    def __init__(self):
        super().__init__()
        self.layer = {layer}

    def {entry}(self, {names}):
        return {result}
"""


def cases_of(package):
    for line in Path(__file__).with_name(f"{package}_cases.txt").read_text().splitlines()[1:]:
        shapes, text = line.split(" | ")
        inputs = [(*each.split(":"), "float32")[:2] for each in shapes.split()]
        inputs = [(tuple(map(int, sizes.split("x"))), dtype) for sizes, dtype in inputs]
        yield pytest.param(package, inputs, text, id=f"{package} {text[:50]}")


CASES = [case for package in HEADS for case in cases_of(package)]


def write_network(package, inputs, text):
    names, is_layer = ", ".join("xyz"[: len(inputs)]), re.match(r"(mint\.)?nn\.", text)
    source = NETWORK.format(
        base="Module" if package == "torch" else "Cell",
        entry="forward" if package == "torch" else "construct",
        layer=text if is_layer else None,
        names=names,
        result=f"self.layer({names})" if is_layer else text,
    )
    Path("net.py").write_text(HEADS[package] + source)


def leaves(value):
    is_many = isinstance(value, (tuple, list))
    return [leaf for each in value for leaf in leaves(each)] if is_many else [value]


def real_run(network, inputs):
    """The outputs, parameters and multiply-adds, as irtool's JSON has them."""
    arrays = [np.zeros(shape, dtype) for shape, dtype in inputs]
    if isinstance(network, torch.nn.Module):
        counter = FlopCounterMode(display=False)
        # The counter sees neither into fused attention nor into oneDNN's recurrent layers.
        with sdpa_kernel(SDPBackend.MATH), torch.backends.mkldnn.flags(enabled=False), counter:
            results = leaves(network.eval()(*map(torch.from_numpy, arrays)))
        results = [each.detach().numpy() for each in results]
        parameters = sum(each.numel() for each in network.parameters())
        macs = counter.get_total_flops() // 2
    else:
        results = [x.asnumpy() for x in leaves(network.set_train(False)(*map(ms.Tensor, arrays)))]
        parameters, macs = sum(each.size for each in network.get_parameters()), None
    outputs = [{"shape": list(each.shape), "dtype": each.dtype.name} for each in results]
    return {"outputs": outputs, "parameters": parameters, "macs": macs}


def from_source(inputs):
    options = [f"--shape={'x'.join(map(str, shape))}:{dtype}" for shape, dtype in inputs]
    return graph_of("net.py:Net()", *options).fields


def differences(found, real, names=None):
    """Those of the known parts of `found`, whose expressions have `names`."""
    if isinstance(found, dict):
        return [each for key in real for each in differences(found[key], real[key], names)]
    if isinstance(found, list) and len(found) == len(real):
        return [each for pair in zip(found, real) for each in differences(*pair, names)]
    if isinstance(found, str) and isinstance(real, int):
        found = None if re.search(r"\bn\d", found) else eval(found, names)
    return [] if found is None or real is None or found == real else [(found, real)]


def changed(inputs, text, generator):
    """One part of the case, with another number in it or another input."""
    parts = ast.parse(text, mode="eval").body
    text = ast.unparse(generator.choice(parts.elts)) if isinstance(parts, ast.Tuple) else text
    numbers = list(re.finditer(r"(?<![\w.])\d+(?![\w.])", text))
    if numbers and generator.random() < 0.4:
        number = generator.choice(numbers)
        new = max(int(number[0]) + generator.choice([-1, 1, 2]), 0)
        return inputs, f"{text[: number.start()]}{new}{text[number.end() :]}"
    which = generator.randrange(len(inputs))
    shape, dtype = inputs[which]
    at = generator.randrange(len(shape))
    sizes = generator.choice([(), (1,), (shape[at] + 1,), (2 * shape[at],), (2, shape[at]), None])
    if sizes is None:
        other = (shape, generator.choice(["float16", "float32", "float64", "int64", "bool"]))
    else:
        other = ((*shape[:at], *sizes, *shape[at + 1 :]), dtype)
    return [*inputs[:which], other, *inputs[which + 1 :]], text


@pytest.mark.parametrize(("package", "inputs", "text"), CASES)
def test_case(package, inputs, text):
    warnings.simplefilter("ignore")
    ms.set_context(mode=ms.PYNATIVE_MODE)
    write_network(package, inputs, text)
    real, found = real_run(runpy.run_path("net.py")["Net"](), inputs), from_source(inputs)
    assert found["outputs"] is not None, found["notes"]
    assert [x["shape"] for x in found["outputs"]] == [x["shape"] for x in real["outputs"]]
    assert None not in (found["parameters"], found["macs"]), found["notes"]
    assert differences(found, real) == []

    named = from_source([([f"S{n}" if n > 1 else n for n in shape], d) for shape, d in inputs])
    assert named["errors"] == []
    assert differences(named, real, {f"S{n}": n for n in range(10)}) == []

    generator, wrong = random.Random(text), []
    for _ in range(CHANGES):
        case = changed(inputs, text, generator)
        write_network(package, *case)
        try:
            real = real_run(runpy.run_path("net.py")["Net"](), case[0])
        except Exception:
            continue
        found = from_source(case[0])
        if faults := found["errors"] or differences(found, real):
            wrong.append((case, faults))
    assert wrong == []
