"""`quantise_weights`."""

import subprocess
import sys
from pathlib import Path

import irtool
import mindspore as ms
import numpy as np
import pytest
import torch
from irtool import SymbolTree, transforms
from support.program import PROJECT
from support.saving import array, assert_reloads, state_of


@pytest.mark.parametrize("group", [0, 32, 128])
def test_weights_come_back_within_half_a_step(fw, group):
    weight = np.random.default_rng(0).standard_normal((80, 5)).astype(np.float32)
    weight += [0, 3, -3, 0, 0]  # Lopsided, for the offset's sign.
    weight[:, 4] = 0
    network = fw.with_body("return self.fc(x)", "self.fc = nn.Dense(80, 5)")
    for tensor, values in ((network.fc.weight, weight.T.copy()), (network.fc.bias, weight[0] * 0)):
        (tensor.data.copy_ if fw.is_torch else tensor.set_data)(fw.tensor(values))
    tree = SymbolTree.create(network)
    transforms.quantise_weights(tree, "fc", group_size=group)
    new = tree.get_network()
    scale = array(new.fc.scale)
    assert (
        scale.shape == (3 if group == 32 else 1, 5) and array(new.fc.int8_weight).dtype == np.int8
    )
    restored = array(new(fw.tensor(np.eye(80, dtype=np.float32))))
    assert (abs(restored - weight) <= scale.max(0) * 0.501).all()


def test_a_network_keeps_its_results_and_loses_its_floats(fw):
    network = fw.with_body("return self.b(self.relu(self.a(self.a(x))))")
    before, tree = state_of(fw, network), SymbolTree.create(network)
    assert transforms.quantise_weights(tree).changed == ["a", "b"]
    assert not [key for key in state_of(fw, tree.get_network()) if key.endswith(".weight")]
    assert_reloads(fw, tree)
    assert state_of(fw, network) == before
    expected = fw.run(network)
    ms.set_context(mode=ms.GRAPH_MODE)
    np.testing.assert_allclose(fw.run(tree.get_network()), expected, atol=0.03)


def test_code_that_reads_the_weight_gets_floats(pt):
    init = "self.block = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)\n"
    init += "self.b.weight = self.a.weight"
    network = pt.with_body("return self.block(self.b(self.a(x))[None])", init)
    tree = SymbolTree.create(network)
    result = transforms.quantise_weights(tree)
    assert list(result.left) == ["a", "b"] and "block.self_attn.out_proj" in result.changed
    with torch.no_grad():
        np.testing.assert_allclose(pt.run(tree.get_network()), pt.run(network), atol=0.05)
    assert_reloads(pt, tree)
    with pytest.raises(irtool.Error, match="multiple of 32"):
        transforms.quantise_weights(tree, group_size=5)


def test_the_ascend_operator_gets_its_layouts_and_types():
    Path("script.py").write_text("""
import torch, torch_npu
from irtool.portable.for_torch import Int8Linear, to_int8
def main():
    cases = [(0, torch.float32), (32, torch.float16), (32, torch.bfloat16)]
    Int8Linear.restored = None
    def result(group, dtype):
        layer = to_int8(torch.nn.Linear(80, 5, dtype=dtype), group)
        return layer.npu()(torch.ones(2, 3, 80, dtype=dtype, device="npu"))
    return {"results": [result(*case) for case in cases]}
""")
    command = [sys.executable, PROJECT / "tests/rewrite/npu/run_script.py", "script.py"]
    assert subprocess.check_output(command, text=True) == "results npu:0\n"
