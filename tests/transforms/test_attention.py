"""`fuse_attention`, on the cases in attention.txt."""

import re
import textwrap
import warnings
from pathlib import Path

import mindspore as ms
import numpy as np
import pytest
import torch
from irtool import SymbolTree, transforms
from support.frameworks import Framework, changed_lines
from support.saving import array, reloaded

TEXT = Path(__file__).with_name("attention.txt").read_text()
CASES = {
    head.split(" | ")[0]: (head.split(" | ")[1:], body)
    for head, body in re.findall(r"^== (.*)\n((?:(?!== ).*\n)*)", TEXT, re.MULTILINE)
}
RUNS = [
    (name, framework)
    for name, (marks, _) in CASES.items()
    for framework in ("torch", "mindspore")
    if "both" in marks or (framework == "mindspore") == ("mindspore" in marks)
]
NET = """
import math
{imports}


def maybe_add(scores, bias):
    return scores if bias is None else scores + bias


def like(scores, mask):
    return None if mask is None else mask.to(scores.dtype)


def squared(scores):
    return scores * scores


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.scale = 8**-0.5
        self.softmax = nn.Softmax(-1)
        self.drop = nn.Dropout(p=0.25)
        self.bias = Parameter(ops.ones((2, 4, 4)))
        self.temperature = Parameter(ops.ones((2, 1, 1)))
{more}
    def biased(self, scores):
        return scores + self.bias

    def construct(self, q, k, v, mask):
{body}
"""
IN_TORCH = """        self.mix = nn.Linear(2, 2)
        self.watched = nn.Dropout(0.0)
        self.watched.register_forward_hook(lambda *_: None)
        self.register_buffer("tril", torch.ones(1, 1, 6, 6).tril())
"""
RANDOM = np.random.default_rng(0)
QKV = RANDOM.standard_normal((3, 2, 2, 4, 8)).astype(np.float32)
MASK = (RANDOM.random((2, 1, 4, 4)) < 0.7).astype(np.float32)
MASK[0, 0, 1] = 0


def build(fw, body):
    imports = "from mindspore import Parameter"
    if fw.is_torch:
        imports = "import torch.nn.functional as F\nfrom torch.nn import Parameter"
        imports += "\nfrom einops import rearrange"
    body = textwrap.indent(body, " " * 8)
    return fw.build(NET.format(imports=imports, more=IN_TORCH * fw.is_torch, body=body))


def results(fw, network, mask, training=False):
    """The output, and the gradients of the inputs and the parameters."""
    inputs = [fw.tensor(each) for each in QKV]
    mask = None if mask is None else fw.tensor(mask)
    fw.train(network, training)
    if not fw.is_torch:
        loss = lambda *given: network(*given, mask).sin().sum()  # noqa: E731
        found = ms.grad(loss, (0, 1, 2), network.trainable_params())(*inputs)
        return [array(each) for each in (network(*inputs, mask), *found[0], *found[1])]
    torch.manual_seed(0)
    output = network(*(each.requires_grad_() for each in inputs), mask)
    wanted = [*inputs, network.bias, network.temperature]
    found = torch.autograd.grad(output.sin().sum(), wanted, materialize_grads=True)
    return [array(each) for each in (output, *found)]


@pytest.mark.filterwarnings("ignore:fuse_attention changed nothing")
@pytest.mark.parametrize(("name", "framework"), RUNS)
def test_case(name, framework, tmp_path):
    fw, (marks, body) = Framework(framework, tmp_path), CASES[name]
    network = build(fw, body)
    tree = SymbolTree.create(network)
    result = transforms.fuse_attention(tree)
    reasons = [mark.removeprefix("left=") for mark in marks if mark.startswith("left=")]
    if reasons:
        assert not result and tree.diff() == ""
        assert reasons[0] in next(iter(result.left.values()))
        return
    assert result and not result.left
    assert not re.search("softmax", tree.get_code().rpartition("mask):")[2], re.IGNORECASE)
    assert ("def fused_attention" not in tree.diff()) == ("direct" in marks and fw.is_torch)
    assert any("Ascend" in note for note in result.notes) != fw.is_torch
    for new in (tree.get_network(), reloaded(fw, tree)):
        for setting in ((None,), (MASK,), (MASK, fw.is_torch)):
            for found, expected in zip(results(fw, new, *setting), results(fw, network, *setting)):
                np.testing.assert_allclose(found, expected, atol=2e-5)


def test_the_diff_is_what_one_would_write(pt):
    tree = SymbolTree.create(build(pt, CASES["plain"][1]))
    transforms.fuse_attention(tree)
    assert [line for line in changed_lines(tree.diff()) if line[0] == "+"] == [
        "+# scores",
        "+return F.scaled_dot_product_attention(",
        "+q, k, v, scale=self.scale, dropout_p=self.drop.p if self.drop.training else 0.0",
        "+).swapaxes(1, 2).reshape(2, 4, 16)",
    ]


def test_a_causal_mask_reaches_the_kernel(pt):
    tree = SymbolTree.create(build(pt, CASES["causal"][1]))
    transforms.fuse_attention(tree)
    assert "is_causal=True" in tree.diff()
    with torch.profiler.profile() as profile, torch.no_grad():
        tree.get_network()(*map(torch.tensor, QKV), None)
    assert any("flash" in event.name for event in profile.events())
    tree.get_network().tril.fill_(1)
    with pytest.raises(RuntimeError, match="no longer the causal"):
        tree.get_network()(*map(torch.tensor, QKV), None)


def test_it_compiles_in_graph_mode(mind):
    network = build(mind, CASES["a finite fill, sometimes"][1])
    tree, inputs = SymbolTree.create(network), [*map(ms.Tensor, QKV), ms.Tensor(MASK)]
    transforms.fuse_attention(tree)
    expected = array(network(*inputs))
    ms.set_context(mode=ms.GRAPH_MODE)
    np.testing.assert_allclose(array(tree.get_network()(*inputs)), expected, atol=1e-5)


def test_any_einsum_is_right_or_left(pt):
    """Each term has its dimensions in a random order, and may lack one of the batch."""
    random, fused = np.random.default_rng(1), 0

    def operand(name, letters):
        kept = [each for each in letters if each not in "bh" or random.random() < 0.8]
        order = "".join(random.permutation(kept))
        return order, f'torch.einsum("{letters}->{order}", {name})'

    for _ in range(40):
        (a, q), (b, k), (c, v) = map(operand, "qkv", ("bhid", "bhjd", "bhje"))
        scores = "".join(random.permutation([x for x in "bhi" if x in a + b])) + "j"
        result = "".join(random.permutation(sorted(set(scores + c) - {"j"})))
        body = f"""q, k, v = {q}, {k}, {v}
weights = (torch.einsum("{a},{b}->{scores}", q, k) * self.scale).softmax(-1)
return torch.einsum("{scores},{c}->{result}", weights, v)"""
        network = build(pt, body)
        tree = SymbolTree.create(network)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fused += bool(transforms.fuse_attention(tree))
        for new, old in zip(results(pt, tree.get_network(), None), results(pt, network, None)):
            np.testing.assert_allclose(new, old, atol=2e-4, err_msg=body)
    assert fused >= 12
