"""The samples do what they and the README say."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import irtool
import mindspore as ms
import numpy as np
from support import importing, running
from support.program import PROJECT, run

SAMPLES = PROJECT / "samples"


def input_gradient(module, mode):
    ms.set_context(mode=mode)
    network = module.AttentionPool()
    generator = np.random.default_rng(0)
    for parameter in network.get_parameters():
        parameter.set_data(ms.Tensor(generator.normal(size=parameter.shape) / 2, ms.float32))
    x = ms.Tensor(generator.normal(size=(2, 5, 8)), ms.float32)
    return ms.grad(network)(x).asnumpy()


def test_rewriting_the_model_repairs_its_graph_gradient(tmp_path):
    source = (SAMPLES / "model.py").read_text()
    old, new = (importing.load(text, tmp_path) for text in (source, irtool.rewrite(source).code))
    expected = input_gradient(old, running.EAGER)
    assert not np.allclose(input_gradient(old, running.GRAPH), expected, atol=1e-2)
    for mode in (running.EAGER, running.GRAPH):
        np.testing.assert_allclose(input_gradient(new, mode), expected, rtol=1e-4, atol=1e-5)


def test_readme_shows_the_real_diff():
    shown = re.search(r"```diff\n(.*?)```", (PROJECT / "README.md").read_text(), re.DOTALL)[1]
    assert shown in run("rewrite", "samples/model.py", cwd=PROJECT).out


def test_the_other_sample_is_only_explained():
    findings = irtool.rewrite((SAMPLES / "needs_a_decision.py").read_text()).findings
    assert [(f.rule, f.fix) for f in findings] == [
        ("max", None),
        ("std", "unsafe"),
        ("late-hook", None),
    ]


def test_the_old_project_trains_once_it_is_rewritten():
    shutil.copytree(SAMPLES / "old_project", "project")
    assert "9 fixed" in run("rewrite", "-w", "project").err
    printed = subprocess.check_output([sys.executable, "project/train.py"], text=True)
    first, last = map(float, re.findall(r"epoch \d: loss (\S+)", printed))
    assert last < first


def output_of(sample, monkeypatch, capsys):
    monkeypatch.syspath_prepend(SAMPLES)
    runpy.run_path(str(SAMPLES / sample))
    return capsys.readouterr().out


def test_the_dropout_diff_gives_one_block_dropout(monkeypatch, capsys, tmp_path):
    shutil.copytree(SAMPLES, "samples")
    diff = output_of("add_dropout.py", monkeypatch, capsys)
    subprocess.run(["git", "apply", "--directory=samples"], input=diff.encode(), check=True)
    network = importing.load(Path("samples/resnet.py").read_text(), tmp_path).ResNet()
    assert [hasattr(block, "dropout") for block in network.layers] == [False, True, False]


def test_tapping_tells_the_calls_of_one_layer_apart(monkeypatch, capsys):
    names = [
        line.split()[0] for line in output_of("tap_features.py", monkeypatch, capsys).splitlines()
    ]
    assert names == ["layers.0/relu", "layers.0/relu_1", "layers.2/relu", "layers.2/relu_1"]
