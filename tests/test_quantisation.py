"""samples/quantise_weights.py."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support.program import PROJECT
from torch import nn

SAMPLE = PROJECT / "samples/quantise_weights.py"
sample = runpy.run_path(str(SAMPLE))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.twice = nn.Linear(80, 80)
        self.attention = nn.MultiheadAttention(80, 2)  # It reads the weight of its own Linear.
        self.head = nn.Sequential(nn.Linear(80, 40, bias=False), nn.ReLU(), nn.Linear(40, 3))

    def forward(self, x):
        x = self.twice(self.twice(x).relu())
        return self.head(x + self.attention(x, x, x)[0])


@pytest.mark.parametrize("group", [0, 32, 128])
def test_weights_come_back_within_half_a_step(group):
    torch.manual_seed(0)
    weight = torch.randn(80, 5) + torch.tensor([0, 3, -3, 0, 0])  # Lopsided, for the offset's sign.
    weight[:, 4] = 0
    layer = sample["Int8Linear"](weight, None, group)
    assert layer.scale.shape == (3 if group == 32 else 1, 5)
    assert ((layer(torch.eye(80)) - weight).abs() <= layer.scale.amax(0) * 0.501).all()


@pytest.mark.parametrize("group", [0, 32])
def test_a_network_shrinks_and_keeps_its_results(group):
    torch.manual_seed(0)
    network, x = Net().eval(), torch.randn(4, 2, 80)
    expected = network(x)
    quantised = sample["quantise"](network, group)
    torch.testing.assert_close(quantised(x), expected, atol=5e-3, rtol=0)
    assert torch.equal(network(x), expected)
    assert all(name.startswith("attention.") for name, _ in quantised.named_parameters())
    assert sample["megabytes"](quantised) < sample["megabytes"](network)


def test_the_ascend_operator_gets_its_layouts_and_types():
    Path("script.py").write_text(f"""
import runpy, torch, torch_npu
Int8Linear = runpy.run_path({str(SAMPLE)!r})["Int8Linear"]
def main():
    cases = [(0, torch.float32), (32, torch.float16), (32, torch.bfloat16)]
    Int8Linear.multiply = None
    def result(group, dtype):
        layer = Int8Linear(torch.ones(80, 5, dtype=dtype), torch.ones(5, dtype=dtype), group)
        return layer.npu()(torch.ones(2, 3, 80, dtype=dtype, device="npu"))
    return {{"results": [result(*case) for case in cases]}}
""")
    command = [sys.executable, PROJECT / "tests/rewrite/npu/run_script.py", "script.py"]
    assert subprocess.check_output(command, text=True) == "results npu:0\n"


def test_distilgpt2_keeps_its_predictions(capsys):
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download("distilbert/distilgpt2", "config.json")
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    sample["main"]()
    assert float(re.search(r"same next token: (.*)%", capsys.readouterr().out)[1]) >= 90
