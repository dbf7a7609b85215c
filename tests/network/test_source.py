"""`load`, `diff` and `save`: projects of several files, files as people save them, constructors."""

import subprocess
import sys
from pathlib import Path

import irtool
import mindspore as ms
import numpy as np
import pytest
from irtool import SymbolTree
from support.frameworks import changed_lines
from support.spelling import network_text

PROJECT = {
    "zoo/__init__.py": "",
    "zoo/blocks.py": """\
from torch import nn


class Block(nn.Module):
    def __init__(self, width, act=nn.ReLU):
        super().__init__()
        self.fc = nn.Linear(width, width)
        self.act = act()

    def forward(self, x):
        return self.act(self.fc(x))
""",
    "zoo/model.py": """\
import torch.nn as nn

from .blocks import Block

raise SystemExit("this file must not run")


def stage(width, depth):
    layers = []
    for _ in range(depth):
        layers.append(Block(width))
    return nn.Sequential(*layers)


class Net(nn.Module):
    def __init__(self, depths, head=True):
        super().__init__()
        self.stem = Block(4, act=nn.GELU)
        for i, depth in enumerate(depths):
            self.add_module(f"stage{i}", stage(4, depth))
        self.head = nn.Linear(4, 2) if head else nn.Identity()

    def forward(self, x):
        return self.head(self.stage0(self.stem(x)))


def small(**options):
    return Net([2, 1], **options)
""",
}


@pytest.fixture
def project(tmp_path):
    for name, text in PROJECT.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return "zoo/model.py"


def test_load_follows_factories_and_imports(project):
    assert len(SymbolTree.load(project, "small").find("nn.ReLU")) == 2
    assert len(SymbolTree.load(project, "small").find("nn.Linear")) == 4
    assert len(SymbolTree.load(project, "Net([5], head=False)").find("torch.nn.Linear")) == 6
    assert SymbolTree.load(project).get_node("stem").get_node_type() is irtool.NodeType.Tree
    with pytest.raises(irtool.Error, match="source alone does not settle"):
        SymbolTree.load(project).at("stage0.1")


def test_load_and_save_import_no_framework(project):
    script = (
        "import sys, irtool; tree = irtool.SymbolTree.load('zoo/model.py', 'small');"
        "tree.at('stem').wrap('act', 'F.relu'); print(*tree.save('out'), 'torch' in sys.modules)"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert printed.stdout.split() == ["out/zoo/blocks.py", "out/zoo/model.py", "False"]
    assert "from .blocks import BlockOpt\n" in Path("out/zoo/model.py").read_text()
    assert "from torch.nn import functional as F\n" in Path("out/zoo/blocks.py").read_text()
    assert Path(project).read_text() == PROJECT[project]


def test_git_applies_the_diff_and_save_writes_the_same(project):
    tree = SymbolTree.load(project, "small")
    tree.definition("Block").wrap("fc", "nn.Dropout(p=0.1)")
    tree.save("out")
    subprocess.run(["git", "apply"], input=tree.diff().encode(), check=True)
    assert (
        Path("zoo/blocks.py").read_text()
        == Path("out/zoo/blocks.py").read_text()
        != PROJECT["zoo/blocks.py"]
    )


def test_save_in_place_spares_newer_changes_and_installed_packages(project, tmp_path):
    tree = SymbolTree.load(project, "small")
    tree.bypass("head")
    Path(project).write_text(PROJECT[project] + "# mine\n")
    with pytest.raises(irtool.Error, match="has changed"):
        tree.save()
    Path(project).write_text(PROJECT[project])
    assert tree.save() == [str(tmp_path / project)]
    tree.wrap("stem", "abs")
    assert "abs(" in Path(tree.save()[0]).read_text()
    Path("site-packages").mkdir()
    tree = SymbolTree.load(Path("zoo").rename("site-packages/zoo") / "model.py", "small")
    tree.bypass("stem")
    with pytest.raises(irtool.Error, match="installed package"):
        tree.save()


@pytest.mark.parametrize(
    ("path", "name", "kind", "message"),
    [
        ("missing.py", None, OSError, "missing.py: cannot"),
        ("zoo/model.py", "Nothing", ValueError, "its networks are Net"),
        ("zoo/__init__.py", None, ValueError, "defines no network"),
        ("broken.py", None, SyntaxError, "broken.py, line 1"),
    ],
)
def test_load_errors(project, path, name, kind, message):
    Path("broken.py").write_text("class Net(:\n")
    with pytest.raises(kind, match=message) as raised:
        SymbolTree.load(path, name)
    assert isinstance(raised.value, irtool.Error)


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "two spaces": lambda text: text.replace("    ", "  ").encode(),
    "gbk": lambda text: ("# coding: gbk\n" + text).encode("gbk"),
    "no final newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_as_people_save_it(pt, saving, monkeypatch):
    text = pt.source(
        network_text(
            "特征 = self.a(x)  # 注释\nreturn self.body(特征)",
            "self.body = nn.Sequential(nn.ReLU())",
        )
    )
    results = []
    for name, save in (("plain", str.encode), ("odd", SAVINGS[saving])):
        path = Path(f"模型 {name}") / f"{name}_{saving.replace(' ', '_')}.py"
        path.parent.mkdir()
        path.write_bytes(save(text))
        monkeypatch.syspath_prepend(path.parent.absolute())
        tree = SymbolTree.create(pt.prepared(__import__(path.stem).Net()))
        for node in ("a", "ReLU", "return"):
            tree.wrap(node, "nn.Tanh()")
        assert "注释" in tree.diff()
        tree.save()
        results.append((path.read_bytes(), pt.run(tree.get_network())))
    assert results[1] == (SAVINGS[saving](results[0][0].decode()), results[0][1])


@pytest.mark.parametrize(
    "text",
    [
        "nn.Dropout(p=0.1)",
        "nn.Conv2d(3, 8, 3, stride=2, padding=1, bias=False)",
        "nn.BatchNorm2d(8, momentum=0.01, affine=False)",
        "nn.LayerNorm(4, eps=0.001)",
        "nn.Hardtanh(min_val=0)",
        "nn.LSTM(4, 4, num_layers=2)",
        "nn.Linear(4, 2, dtype=torch.float64)",
        "nn.Sequential(nn.Linear(4, 4), nn.GELU(approximate='tanh'))",
    ],
)
def test_a_torch_constructor_is_recovered(pt, text):
    tree = SymbolTree.create(pt.with_body("return x"))
    tree.wrap("input_x", eval(text, {"nn": pt.nn, "torch": pt.ops}))
    assert changed_lines(tree.diff())[0].partition(" = ")[2] == text


@pytest.mark.parametrize(
    "text",
    [
        "nn.Dropout(p=0.1)",
        "nn.Conv2d(3, 8, 3, stride=2, pad_mode='pad', padding=1, has_bias=True)",
        "nn.BatchNorm2d(8, momentum=0.99)",
        "nn.Dense(4, 2, has_bias=False)",
        "nn.MaxPool2d(kernel_size=2, stride=2)",
        "nn.Softmax(axis=1)",
        "nn.ELU(alpha=0.5)",
        "nn.Conv1d(2, 2, 3)",
        "nn.AdaptiveAvgPool2d(1)",
        "nn.Dense(4, 2, activation='relu')",
        "ops.Softmax(axis=1)",
        "ops.ReduceMean(keep_dims=True)",
    ],
)
def test_a_mindspore_constructor_is_recovered(mind, text):
    tree = SymbolTree.create(mind.with_body("return x"))
    tree.wrap("input_x", eval(text, {"nn": ms.nn, "ops": ms.ops}))
    assert changed_lines(tree.diff())[0].partition(" = ")[2] == text


@pytest.mark.parametrize("text", ["nn.Dropout(p=0.1)", "nn.GRUCell(4, 4)"])
def test_recovering_a_constructor_in_a_seeded_program_draws_no_numbers(mind, monkeypatch, text):
    seeds = sys.modules["mindspore.common.seed"]
    monkeypatch.setattr(seeds, "_GLOBAL_SEED", 1)
    monkeypatch.setattr(seeds, "_KERNEL_SEED", {})
    tree = SymbolTree.create(mind.with_body("return x"))
    tree.wrap("input_x", eval(text, {"nn": ms.nn}))
    before = dict(seeds._KERNEL_SEED), np.random.get_state()[2]
    assert changed_lines(tree.diff())[0].partition(" = ")[2] == text
    assert (seeds._KERNEL_SEED, np.random.get_state()[2]) == before


def test_a_class_of_ones_own_is_saved_unless_an_argument_leaves_no_trace(pt):
    layers = pt.module(
        "class Plain(nn.Cell):\n    def construct(self, x): return -x\n"
        "class Scaled(Plain):\n    def __init__(self, k): super().__init__()\n"
    )
    tree = SymbolTree.create(pt.with_body("return self.a(x)"))
    tree.wrap("a", layers.Plain())
    assert changed_lines(tree.diff())[:2] == [
        f"+from {layers.__name__} import Plain",
        "+self.plain = Plain()",
    ]
    tree.wrap("a", layers.Scaled(2))
    assert pt.run(tree.get_network()) == pt.run(tree.get_origin_network())
    with pytest.raises(irtool.Error, match=r"line \d+, the constructor call of the new `Scaled`"):
        tree.diff()
