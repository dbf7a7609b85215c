"""What `get_network()` promises of the new network, and of the old."""

import copy
import functools
import pickle
import subprocess
import sys
from pathlib import Path

import irtool
import mindspore as ms
import numpy as np
import pytest
import torch
from irtool import SymbolTree
from support.frameworks import INPUT

NETWORK = """
def shift(x):
    return ops.abs(x) - 1


class Base(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.act = nn.ReLU()

    def construct(self, x):
        return self.act(self.fc(x))


class Block(Base):
    def construct(self, x):
        return super().construct(x) + shift(x)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.block = Block()
        self.body = nn.SequentialCell(nn.Dense(4, 4), nn.ReLU())
        self.act = nn.ReLU()

    def construct(self, x):
        x = self.act(self.body(self.block(x)) - 0.1)
        return x * 2 if self.training else x
"""
BY_HAND = NETWORK.replace("nn.ReLU()", "nn.SequentialCell(nn.ReLU(), nn.Tanh())").replace(
    "ops.abs(x)", "x"
)


def edited(fw, network):
    """Has an edit in the root, in a base class, in a helper function and in a container."""
    tree = SymbolTree.create(network)
    for node in tree.find(fw.nn.ReLU):
        tree.wrap(node, "nn.Tanh()")
    tree.bypass(tree.find(fw.ops.abs)[0])
    return tree.get_network()


def test_the_original_is_left_alone_and_its_parameters_are_shared(fw, tmp_path):
    network = fw.build(NETWORK)
    before, files, path = fw.run(network), set(tmp_path.rglob("*")), list(sys.path)
    names = [getattr(parameter, "name", None) for parameter in fw.parameters(network).values()]
    new = edited(fw, network)
    assert (set(tmp_path.rglob("*")), sys.path) == (files, path)
    assert isinstance(new, type(network)) and type(new).__name__ == "Net"
    assert fw.run(new) == fw.run(fw.build(BY_HAND))
    fw.train(new)
    assert fw.run(new) == fw.run(fw.train(fw.build(BY_HAND)))
    assert fw.run(network) == before
    assert {k: id(v) for k, v in fw.parameters(new).items()} == {
        k: id(v) for k, v in fw.parameters(network).items()
    }
    assert [
        getattr(parameter, "name", None) for parameter in fw.parameters(network).values()
    ] == names


def test_hooks_stay_and_inserted_layers_follow_their_parent(fw):
    network = fw.train(fw.build(NETWORK))
    seen = []
    network.block.fc.register_forward_hook(lambda layer, inputs, output: seen.append("fc"))
    network.register_forward_hook(lambda layer, inputs, output: seen.append("root"))
    tree = SymbolTree.create(network)
    layer = fw.train(fw.Dense(4, 4), False)
    tree.at("block").wrap("fc", layer)
    new = tree.get_network()
    assert layer.training
    fw.run(fw.train(new, False))
    assert (seen, layer.training) == (["fc", "root"], False)
    assert fw.parameters(new)[f"block.{fw.Dense.__name__.lower()}.weight"] is layer.weight


def test_a_hook_writes_to_the_users_own_list(pt):
    network, seen = pt.build(NETWORK), []
    network.act.register_forward_hook(functools.partial(lambda log, *_: log.append(1), seen))
    pt.run(edited(pt, network))
    assert seen == [1]


def test_the_result_can_be_edited_again(fw):
    tree = SymbolTree.create(edited(fw, fw.build(NETWORK)))
    for node in tree.find(fw.nn.Tanh):
        tree.wrap(node, "nn.Sigmoid()")
    by_hand = BY_HAND.replace("nn.Tanh()", "nn.Tanh(), nn.Sigmoid()")
    assert fw.run(tree.get_network()) == fw.run(fw.build(by_hand))


def test_deepcopy(fw):
    new = edited(fw, fw.build(NETWORK))
    twin = copy.deepcopy(new)
    assert fw.run(twin) == fw.run(new)
    assert twin.block.fc.weight is not new.block.fc.weight


def test_pickle_into_a_new_process(fw, tmp_path):
    new = edited(fw, fw.build(NETWORK))
    tree = SymbolTree.create(new)
    tree.wrap("input_x", "$X + 1")
    both = [new, tree.get_network()]
    (tmp_path / "both.pickle").write_bytes(pickle.dumps((both, INPUT)))
    tensor = "torch.tensor(x)" if fw.is_torch else "mindspore.Tensor(x)"
    script = (
        f"import pickle, {fw.name}; both, x = pickle.load(open('both.pickle', 'rb'));"
        f"print([[network({tensor}).tolist()] for network in both])"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert printed.stdout.strip() == str([fw.run(each) for each in both])


def test_a_pickle_of_format_1_opens(pt, monkeypatch):
    folder = Path(__file__).with_name("stored")
    monkeypatch.syspath_prepend(folder)
    network = pickle.loads((folder / "format_1.pickle").read_bytes())
    np.testing.assert_allclose(
        pt.run(network)[0], np.tanh(np.tanh(np.maximum(INPUT, 0)) - 1), rtol=1e-6
    )


def test_torch_trains_compiles_and_replicates(pt):
    network, by_hand = pt.build(NETWORK), pt.build(BY_HAND)
    new = edited(pt, network)
    for each, owner in ((new, network), (by_hand, by_hand)):
        optimizer = torch.optim.SGD(owner.parameters(), lr=0.1)
        each(torch.tensor(INPUT)).sum().backward()
        optimizer.step()
    assert pt.run(new) == pt.run(by_hand) != pt.run(pt.build(BY_HAND))
    assert pt.run(torch.compile(new, backend="eager", fullgraph=True)) == pt.run(by_hand)
    # What DataParallel does for each device.
    replica = new._replicate_for_data_parallel()
    replica.act = torch.nn.Sigmoid()
    assert pt.run(replica) != pt.run(new) == pt.run(by_hand)


@pytest.mark.parametrize("decorated", [False, True], ids=["graph mode", "jit"])
def test_mindspore_compiles(mind, decorated):
    head, entry, tail = NETWORK.rpartition("    def construct")
    decorator = "    @jit\n" if decorated else ""
    network = mind.build(f"from mindspore import jit\n{head}{decorator}{entry}{tail}")
    x = ms.Tensor(INPUT)
    by_hand = mind.build(BY_HAND)
    expected = by_hand(x).asnumpy(), ms.grad(by_hand)(x).asnumpy()
    ms.set_context(mode=ms.PYNATIVE_MODE if decorated else ms.GRAPH_MODE)
    before = mind.run(network)
    new = edited(mind, network)
    np.testing.assert_allclose((new(x).asnumpy(), ms.grad(new)(x).asnumpy()), expected, atol=1e-6)
    assert mind.run(network) == before


def test_an_unedited_bare_super_compiles_under_the_new_class(mind):
    network = mind.build(NETWORK).block
    expected = mind.run(network)
    ms.set_context(mode=ms.GRAPH_MODE)
    np.testing.assert_allclose(
        mind.run(SymbolTree.create(network).get_network()), expected, atol=1e-6
    )


def test_mindspore_trains_with_recompute_and_names_new_parameters(mind):
    network = mind.build(NETWORK)
    network.block.recompute()
    tree = SymbolTree.create(network)
    tree.at("block").wrap("fc", "nn.Dense(4, 4, weight_init='zeros', bias_init='ones')")
    new = tree.get_network()
    optimizer = ms.nn.SGD(new.trainable_params(), learning_rate=0.1)
    gradients = ms.grad(lambda x: new(x).sum(), None, optimizer.parameters)(ms.Tensor(INPUT))
    by_name = {p.name: g.asnumpy().any() for p, g in zip(optimizer.parameters, gradients)}
    assert (by_name["block.dense.bias"], by_name["block.fc.weight"]) == (True, False)


def test_a_file_that_changed_after_import_is_refused(pt):
    module = pt.module(NETWORK)
    path = Path(module.__file__)
    path.write_text(path.read_text().replace("- 0.1", "+ 0.1"))
    with pytest.raises(irtool.Error, match=r"has changed since `Net\.forward`"):
        SymbolTree.create(module.Net())


def test_a_decorator_that_cannot_be_copied_is_named(pt):
    classes = "import functools\n" + NETWORK.replace("def shift", "@functools.lru_cache\ndef shift")
    with pytest.raises(irtool.Error, match="decorator `_lru_cache_wrapper` of `shift`"):
        edited(pt, pt.build(classes))
