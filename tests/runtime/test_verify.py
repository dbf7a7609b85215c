"""`irtool verify`, as a user types it."""

import os
import shutil
import textwrap
from pathlib import Path

import pytest
from support.program import PROJECT

DROPPED = "return self.b(self.drop(self.relu(self.bn(self.a(x)))))"
LAYERS = "self.bn = nn.BatchNorm1d(4)\nself.drop = nn.Dropout(p=0.3)"


def verify(target, *arguments):
    result = target.irtool("verify", *arguments, "--format", "json")
    assert result.out, result.err
    return result.status, result.json


def with_status(report, status):
    return {(c["name"], c["mode"]) for c in report["checks"] if c["status"] == status}


def test_the_hook_sample_differs_until_it_is_rewritten(mind):
    shutil.copy(PROJECT / "samples/model.py", ".")
    status, report = verify(mind, "model.py", "model.py", "--input", "2x5x8")
    assert (status, report["equal"]) == (1, False)
    assert with_status(report, "differs") == {
        ("input gradients", "graph"),
        ("parameter gradients", "graph"),
    }
    status, report = verify(mind, "model.py", "--input", "2x5x8")
    assert (status, report["equal"], report["unreached"]) == (0, True, [])
    assert not with_status(report, "skipped")
    assert os.listdir() == ["model.py"]


def test_a_device_agrees_with_the_cpu(target):
    """The reference sees no card."""
    seen = "import os; print('sees', [os.getenv(k + '_VISIBLE_DEVICES') for k in {}])"
    seen = seen.format(("CUDA", "ASCEND_RT"))
    target.write("net.py", DROPPED, f"{LAYERS}\n{seen}")
    result = target.irtool("verify", "net.py", "net.py", "--input", "16x4", "--format", "json")
    status, report = result.status, result.json
    assert "sees ['', '']" in result.err
    assert (status, report["schema"], with_status(report, "skipped")) == (0, 1, set()), report


def test_compiled_pytorch_agrees_with_eager(pt):
    pt.write("net.py", "return self.drop(x)", LAYERS)
    status, report = verify(pt, "net.py", "net.py", "--input", "16x4", "--mode", "graph")
    assert (status, with_status(report, "skipped")) == (0, set()), report


def test_a_cache_that_rounds_otherwise_is_no_difference(pt):
    for name, factor in (("old.py", "1"), ("new.py", "1.0000002")):
        body = f"self.cache = torch.full((4,), 0.3) * {factor}\nreturn self.a(x)"
        pt.write(name, body, "self.cache = torch.full((4,), 0.3)")
    assert verify(pt, "old.py", "new.py", "--input", "2x4")[0] == 0


def test_each_side_has_its_own_neighbours(pt):
    for folder, factor in (("old", 2), ("new", 3)):
        pt.write(
            f"{folder}/block.py",
            f"if x.ndim > 2:\n    x = x - {factor}\nreturn self.a(x) * {factor}",
        )
        Path(folder, "net.py").write_text(
            "from torch import nn\nimport block\nclass Net(nn.Sequential):\n"
            "    def __init__(self):\n        super().__init__(nn.Tanh(), block.Net(), nn.Tanh())\n"
        )
    result = pt.irtool("verify", "old/net.py", "new/net.py", "--input", "2x4")
    assert result.status == 1
    assert "they first part in `1` (Net" in result.out
    assert "the changed line new/block.py:16" in result.out
    assert "never reached by these inputs: new/block.py:15" in result.out


def test_a_rewritten_line_must_be_reached(mind):
    body = "if x.ndim > 2:\n    x = x.sum(axis=1)\nreturn self.pooled(x)"
    mind.write("net.py", body)
    with open("net.py", "a") as file:
        file.write("\n    @__import__('mindspore').jit\n    def pooled(self, x):\n")
        file.write("        return self.a(x).mean(axis=1)\n")
    status, report = verify(mind, "net.py", "--input", "2x4", "--mode", "eager")
    assert (status, report["equal"]) == (2, False)
    assert report["unreached"] == [{"path": "net.py", "line": 14}]


PROJECT_FILES = {
    "models/net.py": """
        from torch import nn
        from src import data, ops

        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.a = nn.Linear(128, 128)

            def forward(self, x, flag=False):
                if flag:
                    from src.late import act
                    x = act(ops.twice(x))
                return self.a(data.normalised(x))

        if __name__ == "__main__":
            print({k}, data.load())
    """,
    "src/ops.py": "def twice(x):\n    return {twice}",
    "src/late.py": "def act(x):\n    return {twice}",
    "src/data.py": "def normalised(x):\n    return x / 2\ndef load():\n    return {k}",
}


def test_changes_in_a_project_need_calls_that_reach_them(pt, monkeypatch):
    for folder, k, twice in (("old", 1, "x + x"), ("new", 2, "x * 2")):
        for name, text in PROJECT_FILES.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(textwrap.dedent(text).format(k=k, twice=twice))
    monkeypatch.chdir("new")  # OLD must not take its `src` from here.
    sides, plain = ("../old/models/net.py", "models/net.py"), ("--inputs", "torch.randn(2, 128)")
    result = pt.irtool("verify", *sides, *plain, "--partial")
    assert result.status == 0, result.err
    assert result.out.endswith("never reached by these inputs: src/late.py:2; src/ops.py:2.\n")
    status, report = verify(pt, *sides, *plain, "--inputs", "(torch.randn(3, 128), True)")
    assert (status, report["unreached"]) == (0, [])
    assert {check["call"] for check in report["checks"]} == {1, 2}


def test_a_layer_that_differs_only_in_graph_mode_is_named(mind):
    mind.write("block.py", "y = x\nreturn x * (1 if x is y else 2)")
    Path("net.py").write_text(
        "from mindspore import nn\nimport block\ndef make():\n"
        "    inner = nn.SequentialCell(nn.Tanh(), block.Net())\n"
        "    return nn.SequentialCell(nn.Tanh(), inner, nn.Tanh())\n"
    )
    result = mind.irtool("verify", "net.py:make", "net.py:make", "--input", "2x4")
    assert result.status == 1
    assert "they first part in `1.1` (Net" in result.out


def test_zero_weights_and_changed_constants_hide_nothing(pt):
    zero = "nn.init.zeros_(self.b.weight); nn.init.zeros_(self.b.bias)"
    for name, layer, scale in (("old", "relu", 2), ("new", "tanh", 3)):
        init = f"{zero}\nself.scale = nn.Parameter(ops.tensor({scale}.0))"
        pt.write(f"{name}.py", f"return self.b(self.{layer}(x))", init)
    _, report = verify(pt, "old.py", "new.py", "--input", "2x4")
    assert with_status(report, "differs") >= {("outputs", "eager"), ("initial values", "eager")}


def test_another_spread_of_weights_and_a_constructors_branch_are_seen(pt):
    for name, k in (("old", 1), ("new", 9)):
        init = f"nn.init.normal_(self.a.weight, std={k})\nif self.a is None:\n    self.k = {k}"
        pt.write(f"{name}.py", "return self.a(x)", init)
    _, report = verify(pt, "old.py", "new.py", "--input", "2x4")
    assert with_status(report, "differs") == {("initial values", "eager")}
    assert report["unreached"] == [{"path": "new.py", "line": 14}]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("return x + nothing", "return x", "OLD does not run: old.py:14: NameError"),
        ("return x", "return x + nothing", "NEW does not run: new.py:14: NameError"),
        ("__import__('os').abort()", "return x", "old.py:14: the model's process crashed"),
        ("return x.sqrt()", "return x.sqrt()", "Nothing is proven"),
    ],
)
def test_what_cannot_be_compared_exits_with_2(pt, old, new, words):
    pt.write("old.py", old)
    pt.write("new.py", new)
    result = pt.irtool("verify", "old.py", "new.py", "--input", "8x4")
    assert result.status == 2
    assert words in result.out + result.err


@pytest.mark.skipif(
    "IRTOOL_OLD_PYTHON" not in os.environ, reason="slow: scripts/test_old_mindspore.sh runs it"
)
def test_across_mindspore_2_0_and_today(mind):
    body = "x = self.drop(self.bn(self.a(x))).reshape(2, 2, 4, 4)\nreturn {}.max(axis=1)"
    mind.write(
        "old.py", body.format("self.up(x)"), LAYERS + "\nself.up = ops.ResizeBilinear((7, 7))"
    )
    mind.write(
        "new.py", body.format("self.up(x, (7, 7))"), LAYERS + "\nself.up = ops.ResizeBilinearV2()"
    )
    mind.write("wrong.py", body.format("ops.interpolate(x, (7, 7), mode='bilinear')"), LAYERS)
    options = "--input", "16x4", "--old-python", os.environ["IRTOOL_OLD_PYTHON"]
    status, report = verify(mind, "old.py", "new.py", *options)
    assert (status, with_status(report, "skipped")) == (0, set()), report
    assert verify(mind, "old.py", "wrong.py", *options)[0] == 1

    mind.write("old.py", "return x * 2 if x.ndim > 2 else x")
    mind.write("new.py", "return x")
    status, report = verify(mind, "old.py", "new.py", *options)
    assert (status, report["unreached"]) == (2, [{"path": "old.py", "line": 13}]), report

    mind.write("norm.py", "return self.bn(x.reshape(4, 4, 2, 2))", "self.bn = nn.BatchNorm2d(4)")
    status, report = verify(mind, "norm.py", "norm.py", *options)
    assert (status, "the unbiased one" in str(report)) == (0, True), report


def test_a_nested_input_and_a_random_choice_are_compared_in_graph_mode(mind):
    body = "index, valid = self.choose(x[1][0] > 0)\nreturn ops.gather_nd(x[0], index) * valid"
    mind.write("net.py", body, "self.choose = ops.RandomChoiceWithMask(5)")
    inputs = "([ops.randn(3, 4), [ops.randn(3, 4)]],)"
    status, report = verify(mind, "net.py", "net.py", "--inputs", inputs)
    assert (status, with_status(report, "skipped")) == (0, set()), report
