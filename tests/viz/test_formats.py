"""The table, DOT, pictures and comparisons."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.graphs import HEAD, graph_of, layers, network
from support.program import PROJECT, run

RESNET = PROJECT / "samples/resnet.py"
AWKWARD = r"""<b>&amp; "q" \N \ ] </script> 卷积"""


def texts_of(*arguments):
    """The words of the picture, as Graphviz lays it out."""
    result = run("graph", *arguments, "--format", "svg")
    assert result.status == 0, result.err
    texts = ElementTree.fromstring(result.raw).iter("{http://www.w3.org/2000/svg}text")
    return [" ".join(text.text.split()) for text in texts if (text.text or "").strip()]


def test_json_has_the_fields_of_its_schema(write):
    write(RESNET.read_text())
    graph = graph_of("net.py")
    assert (graph.fields["schema"], graph.fields["root"]) == (1, "ResNet")
    assert graph.named["layers.1.conv1"] == {
        "id": graph.named["layers.1"]["id"] + 1,
        "name": "conv1",
        "kind": "module",
        "op": "torch.nn.Conv2d",
        "arguments": ["8", "8", "3", "padding=1", "bias=False"],
        "attribute": "layers.1.conv1",
        "parent": graph.named["layers.1"]["id"],
        "arm": None,
        "parameters": 576,
        "macs": None,
        "path": "net.py",
        "line": 17,
        "hooks": [],
        "unresolved": False,
        "lost_at": None,
    }
    assert graph.fields["edges"][0] == {
        "from": 0,
        "to": 2,
        "value": "x",
        "shape": None,
        "dtype": None,
    }


def test_the_table():
    assert run("show", RESNET, "--depth", "2").out == (
        "#  name     what             from  parameters  source\n"
        "1  input_x  x                                  resnet.py:31\n"
        "   stem     Sequential                    240  resnet.py:32\n"
        "2    0      Conv2d(3, 8, 3)  1            224  resnet.py:27\n"
        "3    1      BatchNorm2d(8)   2             16  resnet.py:27\n"
        "4    2      ReLU             3                 resnet.py:27\n"
        "   layers   Sequential                  3,552  resnet.py:32\n"
        "5    0–2    Block(8) ×3      4     1,184 each  resnet.py:28\n"
        "6  mean     mean((2, 3))     5                 resnet.py:33\n"
        "7  head     Linear(8, 10)    6             90  resnet.py:33\n"
        "8  return   return           7                 resnet.py:33\n"
        "\n"
        "ResNet: 19 layers, 4 operations, 3,882 parameters\n"
    )


def test_only_equal_blocks_fold(write):
    assert texts_of(RESNET).count("conv1") == 1
    assert "×3" in texts_of(RESNET)
    write(RESNET.read_text().replace("Block(8), Block(8))", "Block(8), Block(9))"))
    assert "×2" in texts_of("net.py")


def test_a_skip_from_one_copy_ends_the_fold(write):
    init = "self.all = nn.ModuleList(nn.Sequential(nn.Linear(4, 4), nn.ReLU()) for _ in range(5))"
    forward = (
        "for i, f in enumerate(self.all):\n    x = f(x)\n"
        "    if i == 2:\n        skip = x\nreturn x + skip"
    )
    counts = [text for text in texts_of(write(network(init, forward))) if text.startswith("×")]
    assert counts == ["×3", "×2"]


def test_the_arrow_to_a_loops_next_pass_points_up(write):
    write(network(layers("a", "b"), "while x.any():\n    x = self.b(self.a(x))\nreturn x"))
    lines = run("graph", "net.py").out.splitlines()
    a, b = (next(line.split()[0] for line in lines if f"<b>{name}</b>" in line) for name in "ab")
    assert f"  {a} -> {b} [style=dashed, dir=back];" in lines


def test_depth_and_focus():
    assert graph_of(RESNET, "--depth", "1").wiring == {
        *("x>stem", "stem>layers", "layers>mean", "mean>head", "head>return")
    }
    part = graph_of(RESNET, "--focus", "layers.1")
    assert all(name.startswith("layers.1.") for name in part.layers)
    assert {"layers.1.bn2>+", "layers.1.relu>return"} <= part.wiring
    result = run("graph", RESNET, "--focus", "layers.7")
    assert result.status == 2
    assert "try layers.0, layers.1, layers.2" in result.err


@pytest.mark.parametrize(
    ("ending", "start"),
    [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("SVG", b"<?xml"), ("dot", b"digraph"), ("json", b"{")],
)
def test_the_ending_picks_the_format(write, ending, start):
    assert run("graph", RESNET, "-o", f"a b.{ending}").status == 0
    assert Path(f"a b.{ending}").read_bytes().startswith(start)


def test_only_pictures_need_graphviz(write):
    assert run("graph", RESNET, env={"PATH": "/none"}).raw == run("graph", RESNET).raw
    result = run("graph", RESNET, "-o", "a.svg", env={"PATH": "/none"})
    assert (result.status, Path("a.svg").exists()) == (2, False)
    assert "apt install graphviz" in result.err


def test_awkward_text_stays_text(write):
    write(network(layers("卷积"), f"return self.卷积(x).f(r'{AWKWARD}')"))
    assert graph_of("net.py").named["f"]["arguments"] == [f"r'{AWKWARD}'"]
    assert {"卷积", f"f(r'{AWKWARD}')"} <= set(texts_of("net.py"))
    assert AWKWARD in run("show", "net.py").out


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: text.replace("# 网络", "# coding: gbk").encode("gbk"),
    ],
)
def test_how_a_file_is_saved_does_not_matter(write, saved):
    source = "# 网络\n" + network(layers("卷积"), "return self.卷积(x) + x  # 残差")
    clean = run("show", write(source, "模 型.py"))
    assert (clean.status, run("show", write(saved(source), "模 型.py"))) == (0, clean)


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("x = 1\n", ["net.py"], "it defines no network"),
        ((PROJECT / "samples/gallery.py").read_text(), ["net.py"], "LeNet, Convs, UNet"),
        ("def f(:\n", ["net.py"], "net.py:1:"),
        ("", ["gone.py"], "gone.py: cannot"),
        ("", ["no.such:Net"], "nor such a module"),
        ("", ["best.ckpt"], "name the model's source"),
        ("", ["net.py:Net("], "is not a name or a call"),
        ("", ["net.py", "-o", "a.jpg"], "must end in"),
        ("", ["net.py", "--depth", "-1"], "--depth needs"),
    ],
)
def test_bad_input(write, source, arguments, message):
    write(source)
    result = run("graph", *arguments)
    assert (result.status, result.raw) == (2, b"")
    assert message in result.err


def test_a_graph_too_large_is_folded_further(write):
    write(HEAD + "def make():\n    return nn.Sequential(*(nn.Linear(i, i) for i in range(5000)))")
    result = run("graph", "net.py:make", "--depth", "all")
    assert "folded further" in result.err
    subprocess.run(["dot", "-Tplain"], input=result.raw, capture_output=True, check=True)
    assert len(graph_of("net.py:make").layers) == 5000


def changes(graph):
    return [(node["op"], node["change"]) for node in graph.nodes if node["change"]]


def test_a_comparison_marks_each_kind_of_change(write):
    old = RESNET.read_text()
    new = old.replace("nn.Conv2d(3, 8, 3), ", "nn.Dropout(), nn.Conv2d(3, 8, 5), ")
    write(new.replace("torch.mean(x, (2, 3))", "x"), "new.py")
    graph = graph_of(write(old) + ":ResNet", "--diff", "new.py")
    assert changes(graph) == [
        ("torch.nn.Dropout", "added"),
        ("torch.nn.Conv2d", "changed"),
        ("torch.mean", "removed"),
    ]
    assert graph.edges["layers.2.relu", "head"]["change"] == "added"
    assert "was Conv2d(3, 8, 3)" in texts_of("net.py", "--diff", "new.py")
    assert "no difference" in run("show", "net.py", "--diff", "net.py").err


def test_a_changed_test_is_counted(write):
    old = network("self.fc = nn.Linear(4, 4)", "if self.training:\n    x = self.fc(x)\nreturn x")
    write(old.replace("if self", "if not self"), "new.py")
    assert "0 added, 0 removed, 1 changed" in run("show", write(old), "--diff", "new.py").out


def test_a_class_that_unknown_code_may_replace_is_shown_with_a_doubt(write):
    source = network("self.fc = nn.Linear(4, 4)", "return self.fc(x)") + "exec(input())\n"
    result = run("show", write(source) + ":Net")
    assert "Linear(4, 4)" in result.out and "may be something else" in result.err


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("self.a(x) - x", "x - self.a(x)", ["-"]),
        ("1 - self.a(x)", "self.a(x) - 1", ["-"]),
        ("x * 2", "x * 3", ["*"]),
        ("self.scale = 4", "self.scale = 5", ["/"]),
        ("'nearest'", '"nearest"', []),
        ("Conv2d(3, 3, 1)", "Conv2d(3,3, kernel_size=1)", []),
    ],
)
def test_a_comparison_goes_by_meaning(write, old, new, changed):
    source = network(
        "self.a = nn.Conv2d(3, 3, 1)\nself.scale = 4",
        "x = self.a(x) - x\nx = 1 - self.a(x)\n"
        "return F.interpolate(twice(x) / self.scale, 8, mode='nearest')",
        before="def twice(x):\n    return x * 2",
    )
    write(source.replace(old, new), "new.py")
    graph = graph_of(write(source), "--diff", "new.py")
    assert changes(graph) == [(op, "changed") for op in changed]


def test_rewrite_is_drawn_as_a_comparison():
    graph = graph_of(PROJECT / "samples/model.py", "--rewrite", "--skip", "reorder-hooks")
    assert ("Tensor.permute", "changed") in changes(graph)
    assert ("getitem", "added") in changes(graph)
    assert graph.named["project"]["change"] is None
