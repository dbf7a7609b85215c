"""The settings of the process that a comparison changes, and puts back."""

import importlib
import subprocess
import sys
import threading

import irtool
import pytest

# Each program is undone before the next.
PRECISIONS = """
import torch
from irtool._frameworks.precision import full_in_torch

b = torch.backends
SWITCHES = [b.cuda.matmul, b.cudnn.conv, b.cudnn.rnn, b.mkldnn.matmul, b.mkldnn.conv, b.mkldnn.rnn]
OLDER = ["torch.get_float32_matmul_precision()", "b.cuda.matmul.allow_tf32", "b.cudnn.allow_tf32"]

def state():
    found = [each.fp32_precision for each in (b, b.cudnn, *SWITCHES)]
    for text in OLDER:
        try:
            found.append(eval(text))
        except RuntimeError:
            found.append("raises")
    return found

for program, undoing in [
    ("pass", "pass"),
    ("b.fp32_precision = 'tf32'", "b.fp32_precision = 'none'; assert state() == first"),
    ("b.mkldnn.conv.fp32_precision = 'bf16'", "b.mkldnn.conv.fp32_precision = 'none'"),
    ("b.cuda.matmul.fp32_precision = 'tf32'", "b.cuda.matmul.fp32_precision = 'none'"),
    ("b.cuda.matmul.allow_tf32 = True", "b.cuda.matmul.allow_tf32 = False"),
    ("torch.set_float32_matmul_precision('medium')", "pass"),
]:
    first = state()
    exec(program)
    before = state()
    for kind, switches in (("cpu", SWITCHES[3:]), ("gpu", SWITCHES)):
        with full_in_torch(torch, kind):
            assert {each.fp32_precision for each in switches} <= {"none", "ieee"}, program
            assert kind == "cpu" or state()[-3:] == ["highest", False, False], (program, state())
        assert state() == before, (program, state(), before)
    exec(undoing)
"""


def test_pytorchs_precision_by_either_kind_of_switch(pt):
    """It needs a process of its own, since some switches cannot be unset."""
    done = subprocess.run(
        [sys.executable, "-c", PRECISIONS], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_pytorch_compares_in_full_precision(pt):
    torch = importlib.import_module("torch")
    switch, seen = torch.backends.mkldnn.matmul, set()
    network = torch.nn.Linear(2, 2)
    network.register_forward_hook(lambda *_: seen.add(switch.fp32_precision))
    with torch.backends.flags(fp32_precision="bf16"):
        assert irtool.verify(network, network, torch.ones(2))
        assert (seen, switch.fp32_precision) == ({"none"}, "bf16")


def test_mindspore_compares_in_full_precision(mind):
    ms = importlib.import_module("mindspore")

    def settings():
        return ms.get_context("conv_allow_hf32"), ms.get_context("conv_allow_tf32")

    before, seen = settings(), set()
    network = ms.nn.Tanh()
    network.register_forward_hook(lambda *_: seen.add(settings()))
    assert irtool.verify(network, network, ms.ops.ones(2), mode="eager")
    assert (seen, settings(), before) == ({("0", False)}, before, ("", True))


CARD = """
import mindspore
from irtool._frameworks import mindspore_adapter
from irtool._frameworks.base import Device

mindspore_adapter._TARGETS["ascend"] = "CPU"  # The number is set in the same way for each kind.
framework = mindspore_adapter.MindSpore()
for _ in range(2):
    framework.select(Device("ascend", 1))
    print(mindspore.get_context("device_id"))
"""


def test_mindspore_takes_the_number_of_a_card(mind):
    assert subprocess.check_output([sys.executable, "-c", CARD], text=True).split() == ["1", "1"]


@pytest.mark.parametrize("draw", ["torch.nn.functional.dropout(x)", "x + torch.randn_like(x)"])
def test_another_thread_may_draw_random_numbers(pt, draw):
    torch = importlib.import_module("torch")

    class Net(torch.nn.Module):
        calls = 0

        def forward(self, x):
            Net.calls += 1
            rival = threading.Thread(target=torch.rand, args=(Net.calls,))
            rival.start()
            rival.join()
            return eval(draw, {"torch": torch, "x": x})

    reports = []
    worker = threading.Thread(
        target=lambda: reports.append(irtool.verify(Net(), Net(), torch.ones(64)))
    )
    worker.start()
    worker.join()
    assert {check.status for check in reports[0].checks} == {"equal"}, reports
