"""Each awkward model, unedited and with every ReLU wrapped, against one written that way."""

from pathlib import Path

import pytest
from irtool import SymbolTree
from support.spelling import network_text

TEXT = Path(__file__).with_name("awkward_models.txt").read_text()
CASES = dict(case.split("\n", 1) for case in TEXT.split("\n=== ")[1:])


WRAPPED = """
class Wrapped(nn.Cell):
    def construct(self, x):
        return nn.Softsign()(nn.ReLU()(x))
"""


def classes(case, activation):
    if "class " not in case:
        init, _, body = case.rpartition("--\n")
        case = network_text(body, init).replace("nn.ReLU()", "ACT")
    return case.replace("ACT", activation)


@pytest.mark.parametrize("name", CASES)
def test_awkward_model(fw, name):
    module = fw.module(classes(CASES[name], "nn.ReLU()"))
    network = fw.prepared(module.Net())
    before = fw.run(network)
    expected = fw.run(fw.build(WRAPPED + classes(CASES[name], "Wrapped()")))
    assert expected != before

    tree = SymbolTree.create(network)
    assert fw.run(tree.get_network()) == before
    assert tree.diff() == ""
    for node in tree.find(fw.nn.ReLU):
        tree.wrap(node, "nn.Softsign()")
    assert fw.run(tree.get_network()) == expected
    assert fw.run(network) == before

    loaded = SymbolTree.load(module.__file__, "Net")
    for node in loaded.find("nn.ReLU"):
        loaded.wrap(node, "nn.Softsign()")
    assert loaded.diff() == tree.diff()
    assert fw.run(fw.from_text(tree.get_code())) == expected


def test_a_global_is_read_when_the_network_runs(fw):
    module = fw.module("SCALE = 2\n\n\n" + network_text("return self.relu(x) * SCALE"))
    network = module.Net()
    tree = SymbolTree.create(network)
    tree.wrap("relu", "nn.Identity()")
    edited = tree.get_network()
    module.SCALE = 5
    assert fw.run(edited) == fw.run(network)
