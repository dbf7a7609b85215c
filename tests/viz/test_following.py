"""The layers that source alone shows are those that Python builds, or are marked."""

import json
import sys
import textwrap

import pytest
from support.graphs import HEAD, graph_of, network
from support.importing import load
from support.program import run, write_files

PICK = "\nself.act = nn.Tanh() if smooth else nn.ReLU()"
# Each leaves `smooth` true, which is false at first.
SETTLED = {
    "loop's else": "for _ in range(2):\n    pass\nelse:\n    smooth = True",
    "finally": "try:\n    pass\nfinally:\n    smooth = True",
    "handler": "try:\n    {}['a']\nexcept KeyError:\n    smooth = True",
    "walrus": "(smooth := True)",
    "with": "import contextlib\nwith contextlib.nullcontext(True) as smooth:\n    pass",
    "__dict__": "class S: smooth = False\ns = S()\n"
    "s.__dict__.update(smooth=True)\nsmooth = s.smooth",
    "match": "match [1, {'a': 2}]:\n    case [_, {'a': n}] if n > 1:\n        smooth = True",
    "late generator": "n = 0\nlazy = (n for _ in range(1))\nn = 1\nsmooth = next(lazy)",
    "sent": "def g():\n    n = 1\n    n += yield 0\n    yield n\n"
    "i = g()\nnext(i)\nsmooth = i.send(0)",
    "metaclass": "class M(type):\n    def __bool__(cls): return False\n"
    "class A(metaclass=M): pass\nsmooth = not A",
    "large integer": "smooth = (2**62 + 1) % 2",
    "pattern": "import re\nsmooth = re.split(r'(\\d.*)', 'k3x')[1] == '3x'",
    "missing package": "try:\n    import absent_one\nexcept ImportError:\n    smooth = True",
    "options": "import argparse\np = argparse.ArgumentParser()\n"
    "p.add_argument('--no-smooth', dest='s', action='store_false')\nsmooth = p.parse_args([]).s",
    "named tuple": "from typing import NamedTuple\nclass P(NamedTuple):\n    a: int\n"
    "    b: int = 1\nsmooth = P(0)._replace(a=2) == (2, 1)",
}
# Each may leave it either way.
OPEN = {
    "tensor": "smooth = torch.rand(1).item() > 0.5",
    "early return": "def f():\n    nonlocal smooth\n    if COIN:\n        return\n"
    "    smooth = True\nf()",
    "break": "for smooth in (False, True):\n    if COIN:\n        break",
    "later pass": "a = False\nwhile random.random() < 0.5:\n    smooth, a = a, True",
    "handler": "try:\n    absent_one.run()\nexcept ValueError:\n    smooth = True",
    "given away": "s = [False]\nabsent_one.change(s)\nsmooth = s[0]",
    "callback": "def f():\n    nonlocal smooth\n    smooth = True\nabsent_one.call(f)",
    "unknown key": "s = {'a': False}\ns[absent_one.KEY] = True\nsmooth = s['a']",
    "shuffled": "s = [False, True]\nrandom.shuffle(s)\nsmooth = s[0]",
    "either list": "a, b = [False], [False]\n(a if COIN else b)[0] = True\nsmooth = a[0]",
    "set variable": "import os\nsmooth = os.environ.get('PATH') == 'x'",
}


def source_of(code, before=""):
    return network(f"smooth = False\n{code}{PICK}", "return self.act(x)", before=before)


def layers_of(*arguments, **options):
    layers = graph_of(*arguments, **options).fields["layers"]
    return [(each["attribute"], each["op"].rpartition(".")[2]) for each in layers]


def live_layers(model):
    return [(path, type(layer).__name__) for path, layer in model.named_modules() if path]


@pytest.mark.parametrize("case", SETTLED)
def test_ordinary_python_is_followed(write, tmp_path, case):
    if case == "match" and sys.version_info < (3, 10):
        pytest.skip("needs Python 3.10")
    source = source_of(SETTLED[case])
    graph = graph_of(write(source))
    assert live_layers(load(source, tmp_path).Net()) == [("act", "Tanh")]
    assert [node["op"] for node in graph.nodes if node["kind"] == "module"] == ["torch.nn.Tanh"]
    assert graph.fields["notes"] == []


@pytest.mark.parametrize("case", OPEN)
def test_what_source_cannot_know_is_marked(write, case):
    before = "import random\nimport absent_one\nCOIN = random.random() < 0.5"
    graph = graph_of(write(source_of(OPEN[case], before)))
    assert {each["op"] for each in graph.fields["layers"]} == {"torch.nn.Tanh", "torch.nn.ReLU"}
    assert all(each["unresolved"] for each in graph.fields["layers"])
    assert "lost track at net.py, line" in graph.fields["notes"][0]


def test_a_layer_that_unread_code_gets_is_marked_with_that_line(write):
    init = "self.a = nn.Sequential(nn.ReLU())\nabsent_one.prune(self.a)"
    graph = graph_of(write(network(init, "return self.a(x)", before="import absent_one")))
    assert (graph.named["a"]["unresolved"], graph.named["a"]["lost_at"]) == (True, "net.py, line 9")


def test_a_constructor_that_raises_is_named(write):
    graph = graph_of(write(network("self.a = nn.ReLU()\n{}['depth']", "return self.a(x)")))
    assert graph.layers == ["a"]
    assert graph.fields["notes"] == ["lost track at net.py, line 9: it raises KeyError: 'depth'"]


@pytest.mark.parametrize(
    "code",
    [
        "while True:\n    self.n = getattr(self, 'n', 0) + 1",
        "def f(n):\n    return f(n + 1) + f(n + 2)\nf(0)",
        "import itertools\nall = list(itertools.count())",
        "s = 'a'\nfor _ in range(100):\n    s += s",
        "s = []\ns.append(s)\nimport copy\nt = copy.deepcopy(s) == s",
    ],
)
def test_code_without_an_end_ends(write, code):
    assert graph_of(write(network("self.a = nn.ReLU()\n" + code, "return x"))).fields["layers"]


def test_nothing_is_written(write, tmp_path):
    code = "import os, pathlib\nopen('a', 'w').write('a')\npathlib.Path('b').touch()\nos.mkdir('c')"
    graph_of(write(network(code, "return x")))
    assert [path.name for path in tmp_path.iterdir()] == ["net.py"]


REGISTRY = {
    "zoo/__init__.py": "from . import blocks\nfrom .registry import build\n",
    "zoo/registry.py": "KINDS = {}\n"
    "def register(cls):\n    KINDS[cls.__name__.lower()] = cls\n    return cls\n"
    "def build(kind, **options):\n    return KINDS[kind](**options)\n",
    "zoo/blocks.py": HEAD + "from .registry import register\n@register\n"
    "class Stack(nn.Sequential):\n    def __init__(self, depth):\n"
    "        super().__init__(*(nn.ELU() for _ in range(depth)))\n",
}
READERS = {
    "yaml": ("import yaml\nread = yaml.safe_load", "kind: stack  # 层\ndepth: 2\n"),
    "json": ("from json import load as read", '{"kind": "stack", "depth": 2}'),
}


@pytest.mark.parametrize("folder", ["", "env/site-packages/"])
@pytest.mark.parametrize("reader", READERS)
def test_a_registry_builds_what_a_settings_file_names(tmp_path, monkeypatch, folder, reader):
    imports, settings = READERS[reader]
    model = """\
        from pathlib import Path
        from zoo import build
        def make():
            with open(Path(__file__).parent / "my settings") as file:
                return build(**read(file))
    """
    write_files({folder + name: text for name, text in REGISTRY.items()})
    write_files({"net.py": f"{imports}\n{textwrap.dedent(model)}"})
    (tmp_path / "my settings").write_text(settings, "utf-8-sig", newline="\r\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / folder))
    assert layers_of("net.py:make") == [("0", "ELU"), ("1", "ELU")]


@pytest.mark.parametrize("kind", ["llama", "gpt2", "t5", "llava"])
def test_a_hugging_face_folder_is_a_model(tmp_path, kind):
    import torch
    import transformers

    config = transformers.AutoConfig.for_model(kind)
    with torch.device("meta"):
        model = transformers.AutoModel.from_config(config)
    config.architectures = [type(model).__name__]
    config.save_pretrained(tmp_path / "my model")
    assert layers_of("my model") == layers_of("my model/config.json") == live_layers(model)
    assert not any(node["unresolved"] for node in graph_of("my model").nodes)


def test_a_folder_may_have_its_own_code():
    settings = {"architectures": ["Own"], "depth": 3}
    settings["auto_map"] = {"AutoConfig": "sizes.Sizes", "AutoModel": "own.Own"}
    write_files(
        {
            "model/config.json": json.dumps(settings),
            "model/sizes.py": "import transformers\n"
            "class Sizes(transformers.PreTrainedConfig): ...",
            "model/own.py": HEAD + "import transformers\nfrom .sizes import Sizes\n"
            "class Own(transformers.PreTrainedModel):\n    def __init__(self, config):\n"
            "        super().__init__(config)\n"
            "        self.all = nn.ModuleList(nn.ELU() for _ in range(config.depth))\n"
            "    def forward(self, x):\n        return self.all[-1](x)\n",
        }
    )
    assert graph_of("model").layers == ["all.2"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("{", "parse error"), ("{}", "`architectures`"), ('{"architectures": ["Absent"]}', "Absent")],
)
def test_a_folder_that_names_no_model_is_refused(settings, cause):
    write_files({"model/config.json": settings})
    result = run("show", "model")
    assert result.status == 2
    assert cause in result.err


@pytest.mark.parametrize(
    ("forward", "colour"),
    [
        ("return torch.addmm(self.w, x, self.w)", "#f7d999"),
        ("return x * torch.rsqrt(x.pow(2).mean(-1))", "#b3e2d4"),
        ("return x * torch.sigmoid(x)", "#faf6b8"),
        ("return (x @ x.T).softmax(-1) @ x", "#ebc9dc"),
    ],
)
def test_a_colour_comes_from_what_a_class_computes(write, forward, colour):
    inner = network("self.w = nn.Parameter(torch.ones(4))", forward).replace("Net", "Conv1D")
    path = write(network("self.a = Conv1D()", "return self.a(x)", before=inner))
    (line,) = (x for x in run("graph", path, "--depth", "1").out.splitlines() if "Conv1D" in x)
    assert colour in line
