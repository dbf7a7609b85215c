"""Each upgrade rule's example and case gives, once fixed, what the old release gave."""

import contextlib
import json
import re
import runpy
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import irtool
import pytest
import torch
from support import upgrade_cases
from support.program import run

# The examples that the recorded releases do not run as the older ones did, with what those meant.
MEANT = {
    "interpolate": "y = ops.ResizeBilinear((6, 8), True)(x)\n",
    "split": "y = ops.Split(1, 3)(m)\n",
    "validator": "y = m * 2\n",
    "column-order": "y = [Tensor(2), Tensor(1)]\n",
    "pad-info": "y = [Tensor([[1, 7]])]\n",
    "true-division": "y = torch.tensor([3, -3])\n",
    "integer-div": "y = torch.tensor([3, -3])\n",
    "align-corners": "grid = F.affine_grid(m[None], x.shape, True)\n"
    "y = F.grid_sample(x, grid, align_corners=True)\n",
    "inverted-mask": "y = m * (m <= 0).float()\n",
    "async": "y = m * 2\n",
    "inverted-bytes": "y = torch.ByteTensor([0, 1])\n",
    "mixed-in-place": "y = torch.tensor([8, 12])\n",
    "state-in-place": "y = [torch.ones(2) * v for v in (0, 0.5)] + [torch.tensor(0)]\n",
    "added-masks": "y = (m > 0).long() + (m > 1).long()\n",
    "subtracted-masks": "y = (m > 0).long() - (m > 1).long()\n",
    "full": "y = torch.ones(2)\n",
    "base-init": "y = None\n",
    "legacy-function": "y = m * 2\n",
    "data-item": "y = F.mse_loss(m, m * 2).item()\n",
}
# These have tests of their own.
NOT_RUN = {"pretrained", "set-device", "requires-grad"}
NOT_RUN |= {"colour-cycle", "librosa", "protobuf", "scipy-images", "skimage"}
NO_VISION = "needs torchvision; conda-forge has one for the CPU build of torch"


class Case(NamedTuple):
    name: str
    framework: str
    fix: str
    release: str
    body: str
    meant: str

    @property
    def runs(self):
        return self.fix in ("safe", "unsafe") and self.name not in NOT_RUN


def examples(*passes):
    for name in passes:
        text = run("passes", name).out
        assert text, f"an example of {name} does not match its rule"
        text = (
            text[text.find("### remap-tensor-methods/scalar-first") :] if "remap" in name else text
        )
        for section in text.split("### ")[1:]:
            if "\n\nC++. " in section:
                continue
            rule = section.split()[0].partition("/")[2]
            body = textwrap.dedent(re.search(r"Before.*\n\n((?:    .*\n)+)", section)[1])
            fix = re.search(r"After \((\w+)|$", section)[1] or "none"
            release = re.search(r"With `--from \w+=([\d.]+)|$", section)[1] or ""
            is_torch = "remap" in name or re.search(
                r"torch|\bF\.|nn\.(init|utils|Linear|Batch|BCE)|\.long\(|require_grad|\.float\(|"
                r"import (argparse|collections|Image|imp|random|yaml|scipy)|async|backward",
                body,
            )
            yield Case(
                rule, "torch" if is_torch else "mindspore", fix, release, body, MEANT.get(rule, "")
            )


CASES = [
    *examples("upgrade-apis", "remap-tensor-methods"),
    *(Case(*each) for each in upgrade_cases.written_cases()),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_keeps_its_old_result(case, tmp_path):
    package = "numpy" if case.name == "numpy-scalar" else case.framework
    options = {"from_versions": {package: case.release} if case.release else {}, "unsafe": True}
    options["to_versions"] = {"numpy": "2.0"}
    old = upgrade_cases.source(case.framework, case.body)
    result = irtool.rewrite(old, **options)
    assert {each.fix or "none" for each in result.findings} == {case.fix} - {"silent"}
    assert irtool.rewrite(result.code, **options).code == result.code
    if case.release:
        assert not any(each.level == "differs" for each in irtool.rewrite(old).findings)
    if case.runs:
        if "torchvision" in old:
            pytest.importorskip("torchvision", reason=NO_VISION)
        recorded = json.loads(Path(__file__).with_name("old_results.json").read_text())
        new = upgrade_cases.result_of(case.framework, result.code, tmp_path / f"{tmp_path.name}.py")
        upgrade_cases.assert_alike(new, recorded[case.framework][case.name])


def fixed_example(name):
    case = next(each for each in CASES if each.name == name)
    return irtool.rewrite(upgrade_cases.source(case.framework, case.body), unsafe=True).code


def test_pretrained_still_means_the_first_weights(tmp_path, monkeypatch):
    models = pytest.importorskip("torchvision.models", reason=NO_VISION)
    weights = models.resnet50().state_dict()
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    cached = tmp_path / "hub/checkpoints" / Path(models.ResNet50_Weights.IMAGENET1K_V1.url).name
    cached.parent.mkdir(parents=True)
    torch.save(weights, cached)
    text = fixed_example("pretrained")
    for network in (
        upgrade_cases.result_of("torch", text, "new.py"),
        models.resnet50(pretrained=True),
    ):
        assert torch.equal(network.fc.weight, weights["fc.weight"])


def test_the_respelled_flag_takes_effect():
    text = fixed_example("requires-grad").replace("y = m", "y = m.requires_grad")
    assert upgrade_cases.result_of("torch", text, "flag.py") is True


def test_set_device_chooses_what_set_context_did():
    """In a process of its own, since the choice holds for good."""
    text = fixed_example("set-device") + "example(0, 0, 0)\nprint(ms.get_context('device_target'))"
    assert "set_device" in text
    result = subprocess.run(
        [sys.executable, "-c", text], capture_output=True, text=True, check=True
    )
    assert result.stdout.split()[-1] == "CPU"


@pytest.mark.parametrize("case", list(examples("graph-mode")), ids=lambda case: case.name)
def test_a_graph_mode_hazard_is_real(case, tmp_path):
    text = upgrade_cases.source("mindspore", case.body)
    assert irtool.rewrite(text).findings == []
    (finding,) = irtool.rewrite(text, passes=["graph-mode"]).findings
    uncompiled = re.sub(r" *@ms\.jit.*\n", "", text)
    eager = upgrade_cases.result_of("mindspore", uncompiled, tmp_path / "eager.py")
    if finding.level == "differs":
        assert upgrade_cases.result_of("mindspore", text, tmp_path / f"{tmp_path.name}.py") != eager
        return
    assert "will fail" in finding.message
    with pytest.raises((RuntimeError, TypeError, NameError, ValueError, AttributeError)):
        upgrade_cases.result_of("mindspore", text, tmp_path / f"{tmp_path.name}.py")


PYTORCH, MINDSPORE = (upgrade_cases.IMPORTS[name] for name in ("torch", "mindspore"))
TRANSFORMS = "from mindspore.dataset.vision import c_transforms as C, py_transforms as P\n"


@pytest.mark.parametrize(
    "text",
    [
        TRANSFORMS + "steps = [P.ToPIL(), P.CenterCrop(5), C.Resize((3, 3))]",
        MINDSPORE + "t = Tensor(np.ones(3))\na = t.asnumpy()\na[0] = 0",
        MINDSPORE + "t = ops.zeros((2, 2))\nrow = t[0]\nt[1, 1] = 5\nrow[0] = 9",
        MINDSPORE + "t = ops.zeros((2, 2, 2))\npart = t[1:]\nt[0] = 5\npart[0][1] += 9",
        MINDSPORE + "drop = nn.Dropout(0.8)\nprint(drop.keep_prob)",
        MINDSPORE + "net = nn.SequentialCell(nn.Dropout(0.8))\nfor c in net:\n    c.keep_prob = 1",
        MINDSPORE + "def step(a, b):\n    return nn.MatMul()(a, b)\nnet.to_float(ms.float16)",
        MINDSPORE + "y = nn.Norm(1)(a)\nmodel = ms.Model(net, amp_level='O2')",
        MINDSPORE + "drop = nn.Dropout(0.8)\ndef tune(cfg):\n    cfg.keep_prob = 1\ntune(drop)",
        MINDSPORE + "ops.ResizeBilinear = mine\ny = ops.ResizeBilinear((2, 2))(a)",
        PYTORCH + "def paint(x, palette):\n    labels = x.byte()\n    return palette[labels]",
        PYTORCH + "f = nn.MSELoss()\nf.reduction = 'none'\nloss = f(a, b)\nloss.data[0]",
        PYTORCH + "from torch.cuda.amp import GradScaler as G\nisinstance(G(), G)",
        PYTORCH + "def rank(a, b):\n    return torch.matrix_rank(a, b)",
    ],
)
def test_a_fix_that_may_change_the_result_is_unsafe(text):
    result = irtool.rewrite(text + "\n", from_versions={"mindspore": "2.0"})
    assert "unsafe" in {each.fix for each in result.findings}


@pytest.mark.parametrize(
    ("name", "rest", "fix"),
    [
        ("rgb_to_grayscale", "(x, num_output_channels=1)", "safe"),
        ("rgb_to_grayscale", "(x, 3)", "safe"),
        ("rgb_to_grayscale", "(x)", "unsafe"),
        ("rgb_to_grayscale", "(*x)", "unsafe"),
        ("rgb_to_grayscale", "", "unsafe"),
        ("crop", "(x, 2, 2, 9, 9)", "unsafe"),
        ("adjust_hue", "(x, 0.2)", "unsafe"),
        ("adjust_contrast", "(x, 0.5)", "unsafe"),
        ("adjust_saturation", "(x, 0.5)", "unsafe"),
        ("solarize", "(x, 100)", "unsafe"),
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        "from torchvision.transforms.functional_tensor import {name}\ny = {name}{rest}\n",
        "import torchvision.transforms.functional_tensor as T\ny = T.{name}{rest}\n",
        "import torchvision\ny = torchvision.transforms.functional_tensor.{name}{rest}\n",
    ],
    ids=["from", "alias", "dotted"],
)
def test_functional_tensor_moves_safely_only_where_no_release_differs(form, name, rest, fix):
    text = form.format(name=name, rest=rest)
    result = irtool.rewrite(text, unsafe=True)
    assert [each.fix for each in result.findings] == [fix]
    assert result.code == text.replace("functional_tensor", "functional")


@pytest.mark.parametrize(
    ("body", "fails"),
    [
        ("if t.sum() > 0:\n    u = t.astype(ms.int32)\nelse:\n    u = t.astype(ms.float32)", True),
        ("if t.sum() > 0:\n    u = t * 2\nelse:\n    u = (t, t)", True),
        ("if t.sum() > 0:\n    return t, t\nu = t", True),
        ("u = t\nwhile u.sum() < 9:\n    u = ops.concat((u, t))", True),
        ("u = ms.grad(guarded)(t)", True),
        ("u = Tensor(shape=(2,), dtype=ms.float32, init=ms.common.initializer.One())", True),
        ("if t.sum() > 0:\n    u = t[0]\nelse:\n    u = t", False),
        ("if t.sum() > 0:\n    v = t * 2\n    t = v\nu = t", False),
        ("u = t\nif t.ndim > 1:\n    u = (t, t)", False),
        ("if t.sum() > 0:\n    u = t\nelse:\n    return t * 2", False),
    ],
)
def test_graph_mode_says_will_fail_of_what_fails(body, fails, tmp_path):
    guarded = "def guarded(t):\n    try:\n        return t\n    finally:\n        pass\n"
    step = "def step(t: Tensor):\n" + textwrap.indent(body + "\nreturn u\n", "    ")
    text = upgrade_cases.source("mindspore", step + "y = ms.jit(step)(m)\n") + guarded
    messages = [each.message for each in irtool.rewrite(text, passes=["graph-mode"]).findings]
    assert ["will fail" in each for each in messages] == [True] * fails
    errors = RuntimeError, TypeError, NameError, ValueError
    with pytest.raises(errors) if fails else contextlib.nullcontext():
        upgrade_cases.result_of("mindspore", text, tmp_path / f"{tmp_path.name}.py")


def findings_of(files, *options):
    for path, text in files.items():
        Path(path).write_text(textwrap.dedent(text))
    return run("check", next(iter(files)), "--format", "json", *options).json["findings"]


@pytest.mark.parametrize(("level", "fix"), [("", "safe"), (", amp_level='O3'", "unsafe")])
def test_a_layer_stays_if_another_file_mixes_precision(level, fix):
    net = "from mindspore import nn\ndef step(a, b):\n    return nn.MatMul()(a, b)\n"
    (finding,) = findings_of({"net.py": net, "train.py": f"model = Model(net{level})\n"})
    assert finding["fix"] == fix


def test_graph_mode_follows_calls_into_other_files():
    net = """\
        from mindspore import nn, ops
        from helpers import checked
        @ops.constexpr
        def width(n):
            return len({n})
        def unused():
            import os
        class Net(nn.Cell):
            def construct(self, x):
                if self.debug:
                    del x
                return checked(x) * width(1)
    """
    helpers = "def checked(x):\n    try:\n        return x\n    finally:\n        pass\n"
    guarded, called = findings_of({"net.py": net, "helpers.py": helpers})
    assert (guarded["line"], "may fail" in guarded["message"]) == (11, True)
    assert (called["line"], "will fail on `try`" in called["message"]) == (12, True)
    assert [(note["path"], note["line"]) for note in called["notes"][:2]] == [
        ("net.py", 12),
        ("helpers.py", 2),
    ]


def test_an_operator_that_a_subclass_elsewhere_calls_is_left():
    base = """\
        from mindspore import nn, ops
        class Base(nn.Cell):
            def __init__(self):
                self.up = ops.ResizeBilinear((4, 4))
    """
    child = """\
        from base import Base
        class Child(Base):
            def construct(self, x):
                return self.up(x)
    """
    (finding,) = findings_of({"base.py": base, "child.py": child})
    assert (finding["fix"], finding["notes"][0]["message"]) == (None, "child.py uses it too")


def test_what_has_no_rule_is_reported_in_every_format():
    text = "from mindspore import nn, ops\nops.ReLUV2()\nnn.Conv2d(1, 2, 3, bias=True)\n"
    gone, never = findings_of({"a b,c.py": text})
    assert (gone["rule"], never["rule"]) == ("removed-name", "unknown-keyword")
    assert "nearest keyword" in never["notes"][-1]["message"]
    summary = run("check", "a b,c.py").err
    assert "1 with no fix, 1 already broken" in summary
    assert "--from mindspore=" in summary
    (result, _) = run("check", "a b,c.py", "--format", "sarif").json["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b%2Cc.py"
    lines = run("check", "a b,c.py", "--format", "github").out.splitlines()
    assert len(lines) == 2
    assert lines[0].startswith(
        "::error title=upgrade-apis/removed-name,file=a b%2Cc.py,line=2,col=1::"
    )


@pytest.mark.parametrize("use", [".max(1) < 4.0", ".min(-1).expand_dims(-1)"])
def test_an_extreme_that_is_used_as_one_tensor_breaks(use):
    old = upgrade_cases.source("mindspore", f"y = m{use}\n")
    result = irtool.rewrite(old)
    assert [(each.level, each.fix) for each in result.findings] == [("breaks", "safe")]
    with pytest.raises((TypeError, AttributeError)):
        upgrade_cases.result_of("mindspore", old, "old.py")
    m = upgrade_cases.arrays()[1]
    meant = m.max(1) < 4 if "max" in use else m.min(-1)[:, None]
    assert upgrade_cases.result_of("mindspore", result.code, "new.py")["values"] == meant.tolist()


def test_a_declared_pyyaml_holds_its_fix_back():
    files = {"load.py": "import yaml\nyaml.load('1')\n", "requirements.txt": "PyYAML==3.13\n"}
    assert [each["fix"] for each in findings_of(files)] == [None]
    assert [each["fix"] for each in findings_of(files, "--to", "pyyaml=6")] == ["safe"]


@pytest.mark.parametrize(
    ("lines", "is_moved"),
    [
        ("table = torch.eye(3)", True),
        ("table = torch.cat([torch.ones(2) * i for i in range(2)]).long()", True),
        ("table = torch.eye(3).cuda().cpu()", True),
        ("table = torch.eye(3).cuda()", False),
        ("table = torch.eye(3, device=picks.device)", False),
        ("table = torch.eye(3).to(picks.device) * 2", False),
        ("table = torch.cuda.FloatTensor(3)", False),
        ("table = nn.Parameter(torch.eye(3))", False),
        ("table = torch.eye(3)\nif picks.is_cuda:\n    table = table.cuda()", False),
        ("table = torch.eye(3)\npicks = torch.randperm(3)[:2]", False),
    ],
)
def test_indices_go_to_the_cpu_only_for_a_tensor_that_is_there(lines, is_moved):
    text = f"{PYTORCH}picks = torch.arange(2).cuda()\n{lines}\ny = table[picks]\n"
    code = irtool.rewrite(text, from_versions={"torch": "1.6"}).code
    assert code == (text.replace("[picks]", "[picks.cpu()]") if is_moved else text)


SAVED = "torch.save({'best': np.mean([1]), 'more': %s}, 'c.pt')\ny = torch.load('c.pt')['best']"


@pytest.mark.parametrize(
    "lines",
    [
        "h = torch.ones(2, 3).t().abs()\nflat = h.view(-1)\nflat[0] = 9",
        "h = torch.ones(2, 3).t().abs()\nflat = h.view(-1)\nh[0, 0] = 9",
        "x = torch.ones(3)\nboth = (x > 0) + (x > 1)\nx[both] = both.sum()",
        "x = torch.ones(3)\nx[(x > 0) - (x > 1)] = 0",
        "label = 1 - (torch.ones(3) > 1)\nlabel[0] = 255",
        "label = 1 - (torch.ones(3) > 1)\nlabel += 1",
        "y = (1 - (torch.ones(3) > 1)).argmax()",
        "y = (1 - (torch.ones(3) > 1)) * 255",
        "s = net.state_dict()\nfor k in s:\n    half = s[k] * 0.5\n    s[k] += half",
        "def fill(v):\n    return torch.full([2], v)\nfill = torch.jit.script(fill)",
        "import collections\n" + SAVED % "collections.defaultdict(list)",
        SAVED % "nn.MultiheadAttention(2, 1)",
        "import librosa\ny = librosa.filters.mel(8000, 16, norm=1)",
        "import librosa\ny = librosa.resample(sound, 16, 8)",
        "import scipy.misc\ny = scipy.misc.toimage(labels, mode='P')",
        "import time\nclass Timer:\n    now = time.clock",
        "class A(torch.autograd.Function):\n    def __init__(self): ...\n"
        "    def forward(self, x): ...\nclass B(A): ...",
    ],
)
def test_a_fix_for_old_pytorch_that_may_change_the_result_is_unsafe(lines):
    text = f"import numpy as np\n{PYTORCH}{lines}\n"
    result = irtool.rewrite(text, from_versions={"torch": "1.1"})
    assert result.code == text
    assert "unsafe" in {each.fix for each in result.findings}


def test_a_scripted_mask_is_converted_as_torchscript_can(tmp_path):
    text = PYTORCH + (
        "def to_image(x):\n    return x.byte()\n"
        "def hide(x, mask):\n    return x.masked_fill(mask, 0.0)\n"
        "result = torch.jit.script(hide)(torch.ones(2), torch.tensor([True, False]))\n"
    )
    (tmp_path / "a.py").write_text(irtool.rewrite(text, from_versions={"torch": "1.6"}).code)
    assert (tmp_path / "a.py").read_text().count(".to(torch.bool)") == 1
    assert runpy.run_path(str(tmp_path / "a.py"))["result"].tolist() == [0, 1]


def test_protobufs_parser_is_chosen_once():
    assert irtool.rewrite("import tensorboard_logger\n").code.count("PROTOCOL_BUFFERS") == 1
