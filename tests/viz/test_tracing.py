"""What the graph from source alone has in it."""

import pytest
from support.graphs import HEAD, graph_of, layers, network
from support.importing import load
from support.program import PROJECT

WIRING = {
    "residual": ("return self.a(x) + x", "x>a a>+ x>+ +>return"),
    "in place": ("y = self.a(x)\ny += x\ny.relu_()\nreturn y", "x>a a>+ x>+ +>relu_ relu_>return"),
    "shapes": ("n, c = x.shape\nreturn self.a(x).view(n * c, x.size(1))", "x>a a>view view>return"),
    "branch": (
        "if self.training:\n    y = self.a(x)\nelse:\n    y = self.b(x)\nreturn y",
        "x>a x>b a>return b>return",
    ),
    "skipped": ("if self.training:\n    x = self.a(x)\nreturn self.b(x)", "x>a x>b a>b b>return"),
    "ternary": ("return self.a(x) if self.training else x", "x>a a>return x>return"),
    "settled": ("if 2 < 1 < 3:\n    x = self.a(x)\nreturn self.b(x)", "x>b b>return"),
    "guard": ("if x.ndim != 2:\n    raise ValueError\nreturn self.a(x)", "x>a a>return"),
    "loop": ("for _ in range(3):\n    x = self.a(x)\nreturn x", "x>a a>a a>return"),
    "list": (
        "return torch.cat([f(x) for f in (self.a, self.b)])",
        "x>a x>b a>cat b>cat cat>return",
    ),
    "pair": (
        "p, q = self.a(x), self.b(x)\np, q = q, p\nreturn p.exp(), q",
        "x>a x>b b>exp exp>return a>return",
    ),
    "closure": ("f = lambda v: self.b(self.a(v))\nreturn f(x)", "x>a a>b b>return"),
    "filled": (
        "y = x.new_zeros(4)\ny[0] = self.a(x)\nreturn y",
        "x>a a>setitem setitem>return",
    ),
    "alias": ("y = self.a(x)\nz = y\nz.relu_()\nreturn y", "x>a a>relu_ relu_>return"),
    "out": (
        "y = torch.empty(4)\ntorch.exp(self.a(x), out=y)\nreturn y",
        "x>a a>exp exp>return",
    ),
    "handler": (
        "try:\n    y = self.a(x)\nexcept RuntimeError:\n    y = self.b(x)\nreturn y",
        "x>a x>b a>return b>return",
    ),
    "break": (
        "for f in (self.a, self.b):\n    x = f(x)\n    if self.training:\n        break\nreturn x",
        "x>a a>b a>return b>return",
    ),
    "continue": (
        "for _ in (1,):\n    x = self.a(x)\n    if self.training:\n        continue\n"
        "    x = self.b(x)\nreturn x",
        "x>a a>b a>return b>return",
    ),
    "nonlocal": (
        "def step():\n    nonlocal x\n    x = self.a(x)\nstep()\nreturn self.b(x)",
        "x>a a>b b>return",
    ),
    "reduce": (
        "from functools import reduce\nreturn reduce(lambda v, f: f(v), [self.a, self.b], x)",
        "x>a a>b b>return",
    ),
}


@pytest.mark.parametrize("case", WIRING)
def test_edges(write, case):
    forward, wiring = WIRING[case]
    assert graph_of(write(network(layers("a", "b"), forward))).wiring == set(wiring.split())


# Each builds `self.body`, and the real framework says which layers that has.
CONSTRUCTORS = {
    "inserted": "l = [nn.ReLU(), nn.Tanh()]\nl.insert(1, nn.GELU())\nl.pop(0)\nl[-1] = nn.ELU()",
    "sliced": "l = list(nn.Sequential(nn.ReLU(), nn.Tanh(), nn.GELU()).children())[:-1][::-1]",
    "while": "l, n = [], 64\nwhile n > 8:\n    l.append(nn.ReLU())\n    n >>= 1",
    "rates": "l = [nn.Dropout(p) if p else nn.ReLU() for p in torch.linspace(0, 1, 3).tolist()]",
    "vector": "d = torch.diff(torch.arange(3) ** 2).tolist()\nl = [nn.ReLU() for _ in range(d[1])]",
    "text": "l = [getattr(nn, name)() for name in 'ReLU,Tanh'.split(',') if 'R' not in name]",
    "kinds": "l = [m for m in (nn.ReLU(), nn.Tanh()) if isinstance(m, nn.Tanh)]",
    "mapped": "l = list(map(lambda c: c(), filter(None, [nn.ReLU, None, nn.Tanh])))",
    "deleted": "d = {'a': nn.ReLU(), 'b': nn.Tanh()}\ndel d['a']\nl = d.values()",
    "shortened": "l = nn.Sequential(nn.ReLU(), nn.Tanh(), nn.GELU())\ndel l[1]",
    "repeated": "import itertools\nl = [make() for make in itertools.repeat(nn.ReLU, 2)]",
    "makers": (
        "from collections.abc import Iterable\nfrom functools import partial\n"
        "makers = nn.ReLU, partial(nn.ELU), [nn.GELU]\n"
        "l = [nn.Tanh() if isinstance(m, (partial, Iterable)) else m() for m in makers]"
    ),
    "absent": "l = [nn.ReLU() if hasattr(self, 'no') else getattr(self, 'no', nn.Tanh())]",
}


@pytest.mark.parametrize("case", CONSTRUCTORS)
def test_layers_are_those_that_the_constructor_builds(write, tmp_path, case):
    source = network(CONSTRUCTORS[case] + "\nself.body = nn.Sequential(*l)", "return self.body(x)")
    graph = graph_of(write(source))
    real = load(source, tmp_path).Net().named_modules()
    assert {name: graph.named[name]["op"] for name in graph.layers} == {
        name: f"torch.nn.{type(layer).__name__}" for name, layer in real if name
    }


def test_a_branch_has_its_arms_and_its_test(write):
    forward = "if x.sum() > 0:\n    return self.a(x)\nelse:\n    return self.b(x)"
    graph = graph_of(write(network(layers("a", "b"), forward)))
    (branch,) = (node for node in graph.nodes if node["kind"] == "branch")
    assert branch["arguments"] == ["if x.sum() > 0", "else"]
    places = [(graph.named[name]["parent"], graph.named[name]["arm"]) for name in "ab"]
    assert places == [(branch["id"], 0), (branch["id"], 1)]
    assert any(edge["to"] == branch["id"] for edge in graph.fields["edges"])


def test_state_from_an_earlier_call_is_not_settled(write):
    forward = "y = self.a(x) if self.seen else self.b(x)\nself.seen = True\nreturn y"
    write(network(layers("a", "b") + "\nself.seen = False", forward))
    assert graph_of("net.py:Net()").layers == ["a", "b"]


def test_a_helper_may_add_to_its_list(write):
    before = "def keep(found, x):\n    found.append(x)"
    forward = "found = []\nkeep(found, self.a(x))\nreturn torch.cat(found)"
    graph = graph_of(write(network(layers("a"), forward, before=before)))
    assert graph.wiring == {"x>a", "a>cat", "cat>return"}


def test_later_changes_to_settings_count(write):
    init = "self.a = nn.Conv2d(3, SIZES['width'], 3, stride=2)\nself.a.stride = 1"
    before = "SIZES = {'width': 8}\nSIZES['width'] = 16"
    graph = graph_of(write(network(init, "return self.a(x)", before=before)))
    assert graph.named["a"]["arguments"] == ["3", "16", "3", "stride=1"]


def test_settings_are_open_for_a_class_and_settled_for_a_call(write):
    forward = "return self.a(x) if self.first else self.b(x)"
    write(network(layers("a", "b") + "\nself.first = first", forward, "first=True"))
    assert graph_of("net.py:Net").layers == ["a", "b"]
    assert graph_of("net.py:Net(False)").layers == ["b"]


def test_a_factory_is_followed_across_files(write):
    write("", "zoo/__init__.py")
    write((PROJECT / "samples/resnet.py").read_text(), "zoo/parts.py")
    write(
        HEAD + "from .parts import Block\n"
        "def make(depth=2):\n    return nn.Sequential(*[Block(4) for _ in range(depth)])\n",
        "zoo/models.py",
    )
    for name in ("zoo/models.py:make(3)", "zoo.models:make(depth=3)"):
        conv = graph_of(name).named["2.conv2"]
        assert (conv["path"], conv["line"]) == ("zoo/parts.py", 18)
        assert conv["arguments"][:3] == ["4", "4", "3"]


def test_what_source_cannot_say_is_unresolved(write):
    init = "self.a = REGISTRY[kind]()\nself.all = nn.ModuleList(nn.ReLU() for _ in range(depth))"
    forward = "for f in self.all:\n    x = f(x)\nreturn self.a(x)"
    before = "from elsewhere import REGISTRY"
    graph = graph_of(write(network(init, forward, "kind, depth", before=before)))
    assert graph.layers == ["all.*", "a"]
    assert [node["name"] for node in graph.nodes if node["unresolved"]] == ["a"]


def test_mindspore_operators_and_hooks(write):
    graph = graph_of(PROJECT / "samples/model.py")
    assert graph.named["project"]["op"] == "mindspore.nn.Dense"
    assert graph.named["project"]["hooks"] == ["clip, after a use"]
    source = (
        "from mindspore import nn, ops\nclass Net(nn.Cell):\n"
        "    def __init__(self):\n        super().__init__()\n        self.add = ops.Add()\n"
        "    def construct(self, x):\n        return self.add(x, ops.ReLU()(x))\n"
    )
    graph = graph_of(write(source))
    assert graph.wiring == {"x>ReLU", "x>add", "ReLU>add", "add>return"}
    assert graph.named["add"]["kind"] == "operator"


def test_nothing_is_run(write, tmp_path):
    graph_of(write("open('ran', 'w')\n" + network(layers("a"), "return self.a(x)")))
    assert not (tmp_path / "ran").exists()


def test_recursion_ends(write):
    graph = graph_of(write(network(layers("a"), "return self.forward(self.a(x))")))
    assert any(node["unresolved"] for node in graph.nodes)


SETTINGS = """
import yaml
class Settings:
    def __init__(self, entries):
        for key, value in entries.items():
            if isinstance(value, list):
                setattr(self, key, [Settings(each) for each in value])
            else:
                setattr(self, key, Settings(value) if isinstance(value, dict) else value)
"""


def test_settings_that_nest_without_end_leave_steps_for_the_layers(write):
    init = "self.settings = Settings(yaml.safe_load('a: 1'))\n" + layers("a")
    graph = graph_of(write(network(init, "return self.a(x)", before=SETTINGS)))
    assert graph.layers == ["a"]
    assert not any(node["unresolved"] for node in graph.nodes)


def test_a_network_that_nests_to_a_known_depth_is_followed(write):
    init = layers("a") + "\nself.rest = Net(depth - 1) if depth else nn.Identity()"
    path = write(network(init, "return self.rest(self.a(x))", settings="depth=3"))
    graph = graph_of(path, "--depth", "all")
    assert sum(node["op"].endswith("Linear") for node in graph.nodes) == 4
