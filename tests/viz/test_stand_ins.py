"""What the interpreter's stand-ins say of the frameworks' layers is what the real ones do."""

import ast
import subprocess
import sys

import pytest
from support.graphs import graph_of
from support.program import PROJECT

LIBRARY = PROJECT / "ir/interpreter/library/frameworks"


def test_the_generated_layers_are_those_of_the_installed_frameworks(tmp_path):
    script = PROJECT / "scripts/generate_layers.py"
    subprocess.run([sys.executable, script, tmp_path], check=True, capture_output=True)
    written = sorted(tmp_path.glob("*.layers.py"))
    assert len(written) == 3
    for path in written:
        classes = [
            [ast.dump(node) for node in ast.parse(each.read_text()).body if hasattr(node, "bases")]
            for each in (path, LIBRARY / path.name)
        ]
        assert classes[0] == classes[1]


CONTAINERS = """
from collections import OrderedDict
from {package} import nn

class Net(nn.{layer}):
    def __init__(self):
        super().__init__()
        self.late = None
        self.named = nn.{sequence}(OrderedDict(a=nn.ReLU(), b=nn.Tanh(), c=nn.ELU()))[1:]
        self.numbered = nn.{sequence}(nn.ReLU(), nn.Tanh(), nn.ELU())
        self.numbered[0] = nn.GELU()
        self.numbered.append(nn.Sigmoid())
        del self.numbered[1]
        self.part = nn.{sequence}(nn.ReLU(), nn.Tanh(), nn.ELU())[1:]
        self.listed = nn.{layer}List([nn.ReLU(), nn.Tanh()])
        self.listed.insert(1, nn.ELU())
        self.listed += [nn.GELU()]
        self.keyed = nn.{layer}Dict({{"b": nn.ReLU(), "a": nn.Tanh()}})
        self.keyed["c"] = self.keyed.pop("b")
        self.plain = [nn.ReLU()]
        self.late = nn.ELU() if nn.Conv2d(3, 8, 3).kernel_size == (3, 3) else nn.ReLU()

    def {entry}(self, x):
        return x
"""


@pytest.mark.parametrize("is_torch", [True, False])
def test_containers_name_their_layers_alike(write, is_torch):
    source = CONTAINERS.format(
        package="torch" if is_torch else "mindspore",
        layer="Module" if is_torch else "Cell",
        sequence="Sequential" if is_torch else "SequentialCell",
        entry="forward" if is_torch else "construct",
    )
    scope = {}
    exec(source, scope)
    model = scope["Net"]()
    live = model.named_modules() if is_torch else model.cells_and_names()
    drawn = graph_of(write(source)).fields["layers"]
    assert [(each["attribute"], each["op"].rpartition(".")[2]) for each in drawn] == [
        (path, type(layer).__name__) for path, layer in live if path
    ]
