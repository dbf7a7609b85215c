"""The tables say which releases have a name, a method or a keyword, and `--to` follows them."""

import json
import re
import subprocess
import sys

import pytest
from support.program import PROJECT, run, write_files

GENERATOR = PROJECT / "scripts/generate_catalogue.py"
IMPORTS = {
    "torch": "import torch\nimport torch.nn.functional as F\nfrom torch import nn\n",
    "torchvision": "import torchvision\n",
    "mindspore": "import mindspore as ms\nfrom mindspore import nn, ops\n",
    "numpy": "import numpy as np\n",
}


def findings(package, code, *options):
    write_files({"a.py": IMPORTS[package] + code + "\n"})
    return run("check", "a.py", "--format", "json", *options).json["findings"]


def said(package, code, *options):
    return [
        f"{each['level']} {each['rule']}: {each['message']}"
        for each in findings(package, code, *options)
    ]


# The code, the last release that runs it, and the next one.
REMOVED = [
    ("torch", "torch.pstrf(m)", "1.1", "1.2"),
    ("torch", "torch.ones(2, 2).potrf()", "1.1", "1.2"),
    ("torch", "torch.Tensor.potrf", "1.1", "1.2"),
    ("torch", "from torch.tensor import Tensor", "1.8", "1.9"),
    ("torchvision", "torchvision.io.read_video", "0.25", "0.26"),
    ("numpy", "np.pmt(1, 2, 3)", "1.19", "1.20"),
    ("numpy", "np.histogram(a, normed=True)", "1.23", "1.24"),
]
# The code, the last release that does not run it, and the next one.
ADDED = [
    ("torch", "torch.compile(net)", "1.13", "2.0"),
    ("torch", "from torch.nn import SiLU", "1.6", "1.7"),
    ("torch", "nn.CrossEntropyLoss(label_smoothing=0.1)", "1.9", "1.10"),
    ("torch", "torch.ones(2).nan_to_num()", "1.7", "1.8"),
    ("torchvision", "torchvision.models.convnext_tiny()", "0.11", "0.12"),
    ("numpy", "np.broadcast_shapes((1,), (2,))", "1.19", "1.20"),
    ("numpy", "np.quantile(a, 0.5, method='lower')", "1.21", "1.22"),
]


@pytest.mark.parametrize(("package", "code", "last", "gone"), REMOVED)
def test_a_removal_has_its_release(package, code, last, gone):
    for options in ([], ["--to", f"{package}={gone}"]):
        (text,) = said(package, code, *options)
        assert text.startswith("breaks removed-")
        assert text.endswith(f"; it was removed in {package} {gone}")
    (text,) = said(package, code, "--to", f"{package}={last}")
    assert re.match(f"outdated removed-.*: {package} {last} still has", text)
    assert text.endswith(f", but it is removed in {package} {gone}")
    assert not said(package, code, "--to", f"{package}={last}", "--level", "breaks")


@pytest.mark.parametrize(("package", "code", "before", "first"), ADDED)
def test_what_came_later_breaks_on_the_release_asked_for(package, code, before, first):
    (text,) = said(package, code, "--to", f"{package}={before}")
    assert text.startswith(f"breaks too-new: {package} {before} does not have")
    assert text.endswith(f" yet; it came in {package} {first}")
    assert not said(package, code, "--to", f"{package}={first}")
    assert not said(package, code)


def test_a_declared_bound_is_no_request():
    write_files({"requirements.txt": "torch>=1.0\n"})
    assert not said("torch", "torch.compile(nn.SiLU())")
    assert said("torch", "torch.pstrf(m)")[0].startswith("breaks removed-name")


def test_a_setting_is_a_request():
    write_files({"pyproject.toml": '[tool.irtool]\nto = { torch = "1.6" }\n'})
    assert "torch 1.6 does not have `torch.nn.SiLU` yet" in said("torch", "nn.SiLU()")[0]
    assert "torchvision 0.7 does" in said("torchvision", "torchvision.models.convnext_tiny()")[0]


@pytest.mark.parametrize(
    "code",
    [
        "act = nn.SiLU() if hasattr(nn, 'SiLU') else None",
        "if torch.__version__ >= '2':\n    torch.compile(net)",
        "if torch.__version__ < '1.2':\n    torch.ones(2, 2).potrf()",
        "try:\n    from torch.nn import SiLU\nexcept ImportError:\n    SiLU = None\nSiLU()",
        "x = torch.ones(2, 2)\nif hasattr(x, 'potrf'):\n    x.potrf()",
        "nn.SiLU = Swish\nnn.SiLU()",
        "torch.Tensor.potrf = factor\ntorch.ones(2, 2).potrf()",
    ],
)
def test_code_that_knows_is_left_alone(code):
    assert not said("torch", code, "--to", "torch=1.6")


def test_an_import_is_reported_once():
    code = "from torch.nn import SiLU\nSiLU(inplace=True)\nSiLU()"
    assert len(said("torch", code, "--to", "torch=1.6")) == 1


def test_a_name_is_dated_apart_from_its_module():
    (text,) = said("torch", "torch.linalg.vector_norm(x)", "--to", "torch=1.6")
    assert text.endswith("`torch.linalg.vector_norm` yet; it came in torch 1.9")


def test_a_release_outside_the_table_is_like_the_nearest():
    assert "torch 0.4 does not have" in said("torch", "nn.SiLU()", "--to", "torch=0.4")[0]
    assert not said("torch", "nn.ReLU()", "--to", "torch=0.4")
    assert said("torch", "torch.pstrf(m)", "--to", "torch=9.0") == said("torch", "torch.pstrf(m)")


def test_nothing_is_claimed_inside_a_gap_of_the_table():
    for options in ([], ["--to", "mindspore=2.3"]):
        (text,) = said("mindspore", "ops.ReLUV2()", *options)
        assert text.startswith("breaks")
        assert text.endswith("it was removed after mindspore 2.0, by 2.7")
    assert not said("mindspore", "ms.mint.ones(2)", "--to", "mindspore=2.3")
    assert "too-new" in said("mindspore", "ms.mint.ones(2)", "--to", "mindspore=2.0")[0]


def test_numpy_2_counts_only_on_request():
    (text,) = said("numpy", "np.concat([a, a])")
    assert text.endswith("numpy 1.26 does not have `numpy.concat` yet; it came in numpy 2.0")
    assert not said("numpy", "np.concat([a, a])", "--to", "numpy=2")
    assert not said("numpy", "np.zeros(3).ptp()")
    assert "removed in numpy 2.0" in said("numpy", "np.zeros(3).ptp()", "--to", "numpy=2")[0]


@pytest.mark.parametrize(
    ("package", "code"),
    [
        ("torch", "def f(x):\n    return x.potrf()"),
        ("torch", "class A:\n    def potrf(self): ...\nA().potrf()"),
        ("torch", "import other\nx = torch.ones(2) if other.flag else other.make()\nx.potrf()"),
        ("numpy", "np.dtype('f').newbyteorder('>')"),
        ("numpy", "np.ma.array([1]).ptp()"),
        ("numpy", "np.zeros(2).dtype.newbyteorder('>')"),
    ],
)
def test_a_method_needs_a_proven_receiver(package, code):
    assert not said(package, code, "--to", "numpy=2")


def test_a_receiver_is_followed_into_a_function():
    code = "def f(x):\n    return x.potrf()\nf(torch.eye(2) * 2)"
    assert "`torch.Tensor.potrf`" in said("torch", code)[0]


def test_a_method_with_a_rule_is_left_to_it():
    assert [each["rule"] for each in findings("torch", "torch.eye(2).symeig()")] == [
        "linalg-method"
    ]


def test_a_rule_does_not_say_breaks_of_what_the_release_still_has():
    code = "from torch._six import container_abcs\ncontainer_abcs.Sequence"
    assert [each["level"] for each in findings("torch", code, "--to", "torch=1.9")] == ["breaks"]
    (finding,) = findings("torch", code, "--to", "torch=1.8")
    assert (finding["level"], finding["fix"]) == ("outdated", "safe")
    assert "torch 1.8 still has it; it is removed in torch 1.9" in str(finding["notes"])


def test_what_had_gone_before_the_old_release_says_so():
    for release, is_noted in (("1.1", False), ("1.6", True)):
        (finding,) = findings("torch", "torch.pstrf(m)", "--from", f"torch={release}")
        assert (f"did not run on torch {release} either" in str(finding["notes"])) == is_noted


@pytest.mark.parametrize(
    ("package", "module"), [("torch", "torch.nn"), ("torch", "torch.Tensor"), ("numpy", "numpy")]
)
def test_the_installed_release_has_what_the_table_says(package, module):
    owner = pytest.importorskip(package)
    release = ".".join(owner.__version__.split(".")[:2])
    for part in module.split(".")[1:]:
        owner = getattr(owner, part)
    names = [each for each in dir(owner) if not each.startswith("_")]
    code = "\n".join([f"import {package}", *(f"{module}.{each}" for each in names)])
    texts = said(package, code, "--to", f"{package}={release}", "--level", "breaks")
    # Those that are kept only to raise count as removed.
    kept = "cholesky|qr|eig|symeig|lstsq|solve"
    wrong = [each for each in texts if re.search("too-new|-name:", each)]
    assert [each for each in wrong if not re.search(rf"\.({kept})`", each)] == []


def generate(*arguments):
    command = [sys.executable, GENERATOR, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_generator_marks_what_came_and_went():
    new = json.loads(generate("dump", "numpy"))
    old = json.loads(json.dumps(new))
    new["release"], old["release"] = "1.26", "1.25"
    names = old["modules"]["numpy"]["names"]
    names["ancient"] = names.pop("zeros")
    names["clip"] = {"parameters": ["a"]}
    new["modules"]["numpy"]["names"]["clip"] = {"parameters": ["a", "*", "low"]}
    del old["classes"]["numpy.ndarray"]["sum"]
    write_files({"new.json": json.dumps(new), "old.json": json.dumps(old)})
    table = generate("table", "numpy", "new.json", "old.json")
    lines = {line.split()[0]: line.split()[1:] for line in table.splitlines()}
    assert lines["#"] == ["1.25", "1.26"]
    assert {"ancient@-1.25", "zeros@1.26-", "clip(a,*@1.26-,low@1.26-)"} < {*lines["numpy"]}
    assert {"sum@1.26-", "mean"} < {*lines["numpy.ndarray"]}


@pytest.mark.parametrize(
    ("files", "sentence"),
    [
        (
            ["torch.gesv(a, b)"],
            "looks written for torch before 1.2: it uses `torch.gesv`, which 1.2 lacks.",
        ),
        (
            ["nn.SiLU()", "from torch._six import string_classes", "nn.GELU()"],
            "looks written for torch after 1.6 and before 2.0: it uses `torch.nn.SiLU`, which 1.6 "
            "lacks, and `torch._six.string_classes`, which 2.0 lacks.",
        ),
        (["import torchvision\ntorchvision.transforms.Scale(2)"], "for torch before 1.11: "),
        (["nn.SiLU()", "torch.gesv(a, b)"], "No one release of torch runs all of the code"),
        (["nn.SiLU()"], None),
        (["if torch.__version__ < '1.2':\n    torch.gesv(a, b)"], None),
    ],
)
def test_the_summary_dates_the_code(files, sentence):
    write_files({f"f{at}.py": IMPORTS["torch"] + f"{code}\n" for at, code in enumerate(files)})
    summary = run("check", ".").err
    assert sentence in summary if sentence else "lacks" not in summary
    assert "lacks" not in run("check", ".", "--from", "torch=1.1").err


def test_the_summary_says_what_from_would_add():
    write_files({"a.py": IMPORTS["torch"] + "F.grid_sample(x, grid)\n"})
    assert "true-division" in run("check", ".").err.partition("It adds the rules")[2]
