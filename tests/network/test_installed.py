"""A class from an installed package is saved as a module of subclasses."""

import importlib
import json
import pickle
import subprocess
import sys
from pathlib import Path

import irtool
import pytest
import torch
from irtool import SymbolTree, transforms
from support.importing import load
from support.program import write_files
from transformers import LlamaConfig, LlamaForCausalLM

LIBRARY = """
from .helpers import shift

_GAIN = 2


class Base(nn.Cell):
    def construct(self, x):
        return self.act(x) * _GAIN


class Block(Base):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.act = nn.ReLU()

    def construct(self, x: "Missing"):
        return shift(super().construct(self.fc(x))) if isinstance(self, Block) else x


class Net(nn.Cell):
    def __init__(self, depth=3):
        super().__init__()
        self.blocks = nn.SequentialCell(*[Block() for _ in range(depth)])
        self.act = nn.ReLU()

    def construct(self, x):
        if x is Ellipsis:
            raise ValueError
        return self.act(self.blocks(x) - 1)
"""


@pytest.fixture
def library(fw, monkeypatch, tmp_path):
    name = f"library_{tmp_path.name.replace('-', '_')}"
    helpers = "def shift(x):\n    return ops.tanh(x) + 1\n"
    files = {"__init__": "", "nets": fw.source(LIBRARY), "helpers": fw.source(helpers)}
    write_files({f"site-packages/{name}/{stem}.py": text for stem, text in files.items()})
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    return importlib.import_module(f"{name}.nets")


def edited(fw, network):
    tree = SymbolTree.create(network)
    for node in tree.find(fw.nn.ReLU) + tree.find(fw.ops.tanh):
        tree.wrap(node, "$X * 3")
    return tree


def test_the_module_builds_and_edits_networks_of_any_size(fw, library):
    tree = edited(fw, fw.prepared(library.Net()))
    (path,) = tree.save("out")
    assert path == "out/nets_edited.py"
    assert tree.diff().startswith("--- /dev/null\n+++ b/nets_edited.py")
    module = load(Path(path).read_text(), fw.folder)
    assert fw.run(fw.prepared(module.Net())) == fw.run(tree.get_network())
    deeper = edited(fw, fw.prepared(library.Net(5))).get_network()
    assert fw.run(module.edit(fw.prepared(library.Net(5)))) == fw.run(deeper)
    assert fw.run(fw.prepared(library.Net())) != fw.run(tree.get_network())


def test_a_project_gets_subclasses_of_the_parts_that_it_uses(fw, library):
    imports = f"from {library.__name__} import Net as Backbone\n"
    classes = """
class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.backbone = Backbone()

    def construct(self, x):
        return self.backbone(x)
"""
    tree = edited(fw, fw.build(imports + classes))
    assert "site-packages" not in tree.diff()
    assert fw.run(fw.from_text(tree.get_code())) == fw.run(tree.get_network())


LOAD = """
import json, sys, torch
sys.modules["irtool"] = None
from transformers import AutoModelForCausalLM

def logits(folder, trust):
    try:
        model = AutoModelForCausalLM.from_pretrained(folder, trust_remote_code=trust)
    except (ValueError, RuntimeError) as error:
        return str(error)
    if folder == "saved":
        model.save_pretrained("again")
    trained = [name for name, each in model.named_parameters() if each.requires_grad]
    return model(torch.arange(8)[None]).logits.tolist(), len(trained)

cases = [("saved", True), ("again", True), ("own", True), ("unpickled", True)]
cases += [("saved", False), ("again", False), ("own", False), ("unsayable", True)]
print(json.dumps([logits(*case) for case in cases]))
"""


def test_a_transformers_folder_loads_with_its_edits_or_not_at_all(monkeypatch, tmp_path):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "vocab_size": 20, "num_hidden_layers": 2}
    config = LlamaConfig(**sizes, num_attention_heads=2, tie_word_embeddings=True)
    tree = SymbolTree.create(LlamaForCausalLM(config).eval())
    for node in tree.find(path="*.mlp"):
        tree.wrap(node, "$X * 3")
    tree.set_layer("lm_head", torch.nn.Linear(16, 20, bias=False))
    transforms.add_lora(tree, "*.q_proj")
    tree.save("saved", weights=True)
    new = tree.get_network()
    tree.wrap(tree.find(path="*.norm")[0], lambda x: x)  # Too late for `new`.
    new.save_pretrained("own")
    pickle.loads(pickle.dumps(new)).save_pretrained("unpickled")
    tree.get_network().save_pretrained("unsayable")
    with pytest.raises(irtool.Error, match="cannot be imported"):
        tree.save("nothing", weights=True)
    assert not Path("nothing").exists()

    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path / "modules"))
    printed = subprocess.check_output([sys.executable, "-c", LOAD], text=True)
    found = json.loads(printed.splitlines()[-1])
    assert found[:4] == [[new(torch.arange(8)[None]).logits.tolist(), 4]] * 4
    assert ["trust_remote_code" in each for each in found[4:7]] == [True] * 3
    assert "source cannot say" in found[7]


def test_a_new_head_is_not_tied_again():
    sizes = {"hidden_size": 16, "intermediate_size": 16, "vocab_size": 20, "num_hidden_layers": 1}
    network = LlamaForCausalLM(
        LlamaConfig(**sizes, num_attention_heads=2, tie_word_embeddings=True)
    )
    tree, head = SymbolTree.create(network), torch.nn.Linear(16, 20, bias=False)
    tree.set_layer("lm_head", head)
    new, weight = tree.get_network(), head.weight
    new.tie_weights()
    assert new.lm_head.weight is weight and network.config.tie_word_embeddings
