"""`irtool run`, as a user types it."""

import importlib
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from support.program import PROGRAM, run

BODY = "print('chatter')\nreturn self.relu(self.a(x)), x.argmax(1)"


def files():
    return sorted(map(str, Path().rglob("*")))


@pytest.mark.parametrize("mode", ["eager", "graph"])
def test_outputs_are_those_of_the_framework(target, mode):
    target.write("net.py", "return self.relu(self.a(x)), x.argmax(1)")
    framework = importlib.import_module(target.framework)
    random = np.random.default_rng(0)
    shapes = {"a.weight": (4, 4), "a.bias": 4, "b.weight": (4, 4), "b.bias": 4, "x": (3, 4)}
    arrays = {key: random.standard_normal(shape, np.float32) for key, shape in shapes.items()}
    x = arrays.pop("x")
    np.save("x.npy", x)
    if target.framework == "torch":
        weights = "w.pt"
        framework.save({key: framework.tensor(array) for key, array in arrays.items()}, weights)
    else:
        weights = "w.ckpt"
        entries = {**arrays, "moments.a.bias": arrays["a.bias"]}
        framework.save_checkpoint(
            [{"name": k, "data": framework.Tensor(v)} for k, v in entries.items()], weights
        )
    before = files()
    options = "--input", "x=x.npy", "--weights", weights, "--mode", mode, "-o", "out.npz"
    report = target.irtool("run", "net.py", *options, "--format", "json").json
    expected = np.maximum(x @ arrays["a.weight"].T + arrays["a.bias"], 0)
    np.testing.assert_allclose(np.load("out.npz")["output_0"], expected, atol=1e-2)
    assert (report["schema"], report["framework"], report["mode"]) == (1, target.framework, mode)
    assert report["device"].partition(":")[0] == target.device
    assert report["first_call_ms"] > 0 < report["steady_ms"]
    assert [each["shape"] for each in report["outputs"]] == [[3, 4], [3]]
    assert report["outputs"][0]["max"] == pytest.approx(expected.max(), abs=1e-2)
    assert files() == sorted([*before, "out.npz"])


def test_a_seed_repeats_and_prints_stay_out_of_the_report(pt):
    pt.write("net.py", BODY)
    first, again, other = (
        pt.irtool("run", "net.py", "--input", "2x4", "--seed", seed, "--format", "json")
        for seed in "112"
    )
    assert first.json["outputs"] == again.json["outputs"] != other.json["outputs"]
    assert "chatter" in first.err


def test_inputs_of_each_form(pt):
    Path("net.py").write_text(
        "import torch\nclass Net(torch.nn.Module):\n    def forward(self, a, b=None, c=None):\n"
        "        return a, c, torch.tensor(self.training)\n"
    )
    options = "--input", "900:int64:3", "--input", "c=2x1:bfloat16", "--train", "--format", "json"
    ids, half, training = pt.irtool("run", "net.py", *options).json["outputs"]
    assert (ids["dtype"], ids["min"], ids["max"]) == ("int64", 0, 2)
    assert (half["dtype"], half["shape"], training["max"]) == ("bfloat16", [2, 1], 1)
    nested = pt.irtool("run", "net.py", "--inputs", "([torch.ones(2), torch.ones(1) / 0],)").out
    assert "output[0][0]  2" in nested
    assert "1 values are NaN or infinite" in nested


@pytest.mark.parametrize(
    ("line", "marker"),
    [
        ("from layers import K", ""),
        ("from .layers import K", ""),
        ("from .layers import K", "__init__.py"),
        ("from src.layers import K", ""),
    ],
)
def test_neighbours_are_imported(pt, line, marker):
    pt.write("my 模型/src/net.py", "return x * 0 + K")
    path = Path("my 模型/src/net.py")
    path.write_bytes(
        f"# coding: gbk\n# 注释\n{line}\n{path.read_text()}".replace("\n", "\r\n").encode("gbk")
    )
    path.with_name("layers.py").write_text("K = 7\n")
    path.with_name(marker or "notes").touch()
    before = files()
    assert "7 to 7" in pt.irtool("run", path, "--input", "2").out
    assert files() == before


def test_ways_to_name_a_model(pt):
    Path("pkg").mkdir()
    Path("pkg/zoo.py").write_text(
        "from torch import nn\nclass A(nn.Linear): pass\nclass B(nn.Tanh): pass\n"
        "def make(n=3): return A(2, n)\n"
    )
    assert "1x5" in pt.irtool("run", "pkg.zoo:make(n=5)", "--input", "1x2").out
    for name, words in [
        ("pkg/zoo.py", "its networks are A, B"),
        ("pkg/zoo.py:C", "has no `C`"),
        ("pkg/zoo.py:A", "give its arguments"),
        ("pkg/none.py", "cannot read pkg/none.py"),
        ("pkg.none:A", "no file or module"),
    ]:
        result = pt.irtool("run", name, "--input", "1x2")
        assert result.status == 2
        assert words in result.err


def test_rewrite_reaches_neighbours_and_graph_mode(mind):
    mind.write("block.py", "return ops.abs(x) * 0 + 1")
    Path("net.py").write_text("from block import Net as Block\nclass Net(Block): pass\n")
    text = Path("block.py").read_text()
    rule = "--rewrite", "--match", "$X + 1", "--replace", "$X + 5"
    result = mind.irtool("run", "net.py", "--input", "2", "--mode", "graph", *rule)
    assert "5 to 5" in result.out
    assert "changed block.py in memory" in result.err
    assert Path("block.py").read_text() == text


def line_of(text):
    return f"net.py:{Path('net.py').read_text().partition(text)[0].count(chr(10)) + 1}:"


def assert_short_error(result, *parts):
    assert (result.status, result.out) == (2, "")
    assert len(result.err.splitlines()) <= 6, result.err
    assert all(part in result.err for part in parts), result.err
    assert files() == ["net.py"]


@pytest.mark.parametrize(
    ("framework", "mode"), [("pt", "eager"), ("mind", "eager"), ("mind", "graph")]
)
def test_a_wrong_shape_points_at_the_line(request, framework, mode):
    target = request.getfixturevalue(framework)
    target.write("net.py", "y = x + 1\ny = self.a(y)\nreturn y * 2")
    result = target.irtool("run", "net.py", "--input", "2x5", "--mode", mode)
    assert_short_error(result, line_of("y = self.a"), "x 2x5 float32")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("raise ValueError('no good')", "ValueError: no good"),
        ("__import__('ctypes').string_at(0)", "Segmentation fault"),
        ("raise SystemExit(0)", "exit(0)"),
        ("import not_installed_anywhere", "PYTHONPATH"),
        ("return (x", "SyntaxError"),
        ("while True: pass", "timed out"),
    ],
)
def test_a_failing_model_points_at_its_line(pt, line, words):
    pt.write("net.py", f"x = x + 1\n{line}")
    timeout = "12" if words == "timed out" else "300"
    result = pt.irtool("run", "net.py", "--input", "2", "--timeout", timeout)
    assert_short_error(result, line_of(line), words)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_model_ends_with_the_command(pt, number, tmp_path):
    pt.write("net.py", "import os, time\nprint(os.getpid())\ntime.sleep(600)")
    command = [PROGRAM, "run", "net.py", "--input", "2"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as process:
        process.stderr.readline()
        process.send_signal(number)
        start = time.monotonic()
        assert process.stderr.read() == b""  # It returns once the model's process has ended too.
        assert time.monotonic() - start < 300


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run"], "give a model"),
        (["run", "a.py", "b.py"], "one model too many"),
        (["run", "a.py", "--device", "tpu"], "--device needs"),
        (["run", "a.py", "--seed", "-1"], "--seed needs"),
        (["run", "a.py", "--timeout", "nan"], "--timeout needs"),
        (["run", "a.py", "--unsafe"], "needs --rewrite"),
        (["run", "a.py", "--input", "2", "--inputs", "()"], "either"),
        (["run", "a.py", "--input", "2y3"], "1x3x224x224"),
        (["run", "a.py", "--input", "99999x99999x999"], "more than"),
        (["run", "a.cpp:Net"], "only Python"),
        (["verify", "a.py", "--train"], "unknown option"),
    ],
)
def test_bad_usage(arguments, words):
    result = run(*arguments)
    assert result.status == 2
    assert words in result.err
