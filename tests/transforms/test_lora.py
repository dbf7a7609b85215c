"""`add_lora` and `merge_lora`."""

import pickle

import irtool
import mindspore as ms
import numpy as np
import pytest
import torch
from irtool import SymbolTree, transforms
from support.frameworks import INPUT
from support.saving import assert_reloads, reloaded, state_of
from transformers.pytorch_utils import Conv1D

BODY = "return self.stack(self.b(self.relu(self.a(x))))"
STACK = "self.stack = nn.SequentialCell(nn.Dense(4, 6), nn.Tanh(), nn.Dense(6, 4))"


def trainable(fw, network):
    return [name for name, each in fw.parameters(network).items() if each.requires_grad]


def train(fw, network):
    x = fw.tensor(INPUT)
    parameters = [each for each in fw.parameters(network).values() if each.requires_grad]
    for _ in range(2):
        if fw.is_torch:
            for each, step in zip(parameters, torch.autograd.grad(network(x).sum(), parameters)):
                each.data -= step / 10
        else:
            for each, step in zip(parameters, ms.grad(network, None, parameters)(x)):
                each.set_data(each - step / 10)


def test_only_the_adapters_train_and_they_merge(fw):
    network = fw.with_body(BODY, STACK)
    before, tree = state_of(fw, network), SymbolTree.create(network)
    result = transforms.add_lora(tree, ["a", "stack.*"], rank=2, alpha=4)
    assert (result.changed, list(result.left)) == (["a", "stack.0", "stack.2"], ["stack.1"])
    new = tree.get_network()
    adapters = [f"{path}.lora_{each}" for path in result.changed for each in "AB"]
    assert trainable(fw, new) == trainable(fw, reloaded(fw, tree)) == adapters
    assert set(state_of(fw, new)) == {*before, *adapters}
    np.testing.assert_allclose(fw.run(new), fw.run(network), atol=1e-6)

    train(fw, new)
    assert not np.allclose(fw.run(new), fw.run(network), atol=1e-2)
    assert fw.run(reloaded(fw, tree)) == fw.run(new)
    from_source = SymbolTree.create(reloaded(fw, tree))
    for each in (tree, from_source):
        assert transforms.merge_lora(each).changed == result.changed
        np.testing.assert_allclose(fw.run(each.get_network()), fw.run(new), atol=1e-5)
        assert set(state_of(fw, each.get_network())) == set(before)
        assert_reloads(fw, each)
    assert tree.diff() == ""
    assert (
        trainable(fw, tree.get_network()) == trainable(fw, network) == list(fw.parameters(network))
    )
    assert state_of(fw, network) == before


def test_adapters_train_in_graph_mode(mind):
    tree = SymbolTree.create(mind.with_body(BODY, STACK))
    transforms.add_lora(tree, mind.Dense, dropout=0.1)
    new, before = tree.get_network(), mind.run(tree.get_origin_network())
    ms.set_context(mode=ms.GRAPH_MODE)
    train(mind, new)
    assert not np.allclose(mind.run(new), before)


def test_a_transposed_weight_and_a_pickle(pt):
    network = torch.nn.Sequential(Conv1D(4, 4), Conv1D(6, 4))
    tree = SymbolTree.create(network)
    assert len(transforms.add_lora(tree, tree.find(Conv1D)).changed) == 2
    new = tree.get_network()
    assert pt.run(new) == pt.run(network)
    train(pt, new)
    assert pt.run(pickle.loads(pickle.dumps(new))) == pt.run(new)
    transforms.merge_lora(tree)
    np.testing.assert_allclose(pt.run(tree.get_network()), pt.run(new), atol=1e-5)


def test_a_layer_whose_weight_is_used_directly_is_left(pt):
    body = (
        "x = self.b(x.to(self.b.weight.dtype)) @ self.a.weight\nreturn self.block(self.a(x)[None])"
    )
    init = "self.block = nn.TransformerEncoderLayer(4, 2, batch_first=True)"
    result = transforms.add_lora(SymbolTree.create(pt.with_body(body, init)))
    assert result.changed == ["b"]
    assert set(result.left.values()) == {"other code reads its `weight`"}


def test_a_tied_weight_is_not_merged(pt):
    tree = SymbolTree.create(
        pt.with_body("return self.b(self.a(x))", "self.b.weight = self.a.weight")
    )
    transforms.add_lora(tree, "a")
    new = tree.get_network()
    assert new.a.weight is new.b.weight
    with pytest.warns(UserWarning, match="tied"):
        assert not transforms.merge_lora(tree)


def test_nothing_matches(fw):
    tree = SymbolTree.create(fw.with_body(BODY, STACK))
    with pytest.raises(irtool.Error, match=r"no layer matches '\*.q_proj'"):
        transforms.add_lora(tree, "*.q_proj")
    with pytest.warns(UserWarning, match="found no adapter"):
        assert not transforms.merge_lora(tree)


def test_a_failure_leaves_the_tree_as_it_was(pt):
    tree = SymbolTree.create(pt.with_body(BODY, STACK))
    transforms.checkpoint_activations(tree, "stack.2")
    before = tree.diff()
    with pytest.raises(irtool.Error, match="edits of its own"):
        transforms.add_lora(tree)
    assert tree.diff() == before


def test_a_new_head_gets_an_adapter_and_is_merged(fw):
    tree = SymbolTree.create(fw.with_body(BODY, STACK))
    tree.set_layer("b", "nn.Linear(4, 4)" if fw.is_torch else "nn.Dense(4, 4)")
    transforms.add_lora(tree)
    transforms.merge_lora(tree)
    assert_reloads(fw, tree)


def test_adapters_in_a_list_that_was_renumbered(fw):
    body = "for each in self.stack: x = each(x)\nreturn x"
    stack = "self.stack = nn.CellList([nn.Dense(4, 4), nn.Dense(4, 4)])"
    tree = SymbolTree.create(fw.with_body(body, stack))
    (node,) = tree.find(path="stack.0")
    new = irtool.Node.create_call_cell(fw.Dense(4, 4), node.get_targets(), node.get_args())
    tree.insert(tree.before(node), new)
    transforms.add_lora(tree, "stack.*")
    train(fw, tree.get_network())
    assert_reloads(fw, tree)


def test_training_counts_after_a_cast(pt):
    tree = SymbolTree.create(
        pt.with_body("return self.bn(self.b(self.a(x)))", "self.bn = nn.BatchNorm1d(4)")
    )
    transforms.add_lora(tree, "a")
    new, x = tree.get_network().double().train(), torch.randn(8, 4).double()
    new.b.weight.data += 1
    new(x)
    expected = new.eval()(x)
    del new
    transforms.merge_lora(tree)
    torch.testing.assert_close(tree.get_network().eval()(x), expected)
