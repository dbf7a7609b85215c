"""Old programs run again after the default fixes, and what cannot be fixed is reported."""

import json
import os
import subprocess
import sys
from pathlib import Path

import irtool
import pytest
from support import cases, upgrade_cases
from support.program import run

RECORDED = json.loads(Path(__file__).with_name("old_programs.json").read_text())
OLD = {"torch": "1.1"}


@pytest.mark.parametrize("case", cases.read("old_programs"), ids=lambda case: case.name)
def test_a_program_gives_its_old_result(case):
    options = {"from_versions": {"torch": case.fields["on"], "librosa": "0.6"}}
    code = irtool.rewrite(case.body, **options).code
    assert code != case.body
    assert irtool.rewrite(code, **options).findings == []
    pytest.importorskip(case.fields.get("needs", "torch"))
    upgrade_cases.assert_alike(upgrade_cases.result_of_program(code), RECORDED[case.name])


def left(text, **options):
    findings = irtool.rewrite(text, from_versions=OLD, **options).findings
    return [(each.rule, each.level, each.fix) for each in findings if not each.applied]


@pytest.mark.parametrize(
    ("arguments", "variables", "rank"),
    [
        (["--local-rank=2"], {}, 2),
        (["--local_rank=2"], {}, 2),
        ([], {"LOCAL_RANK": "3"}, 3),
        ([], {}, -1),
    ],
)
def test_each_launcher_gives_the_rank(arguments, variables, rank):
    text = (
        "import argparse\nparser = argparse.ArgumentParser()\n"
        "parser.add_argument('--local_rank', type=int, default=-1)\n"
        "print(repr(parser.parse_args().local_rank))\n"
    )
    command = [sys.executable, "-c", irtool.rewrite(text, from_versions=OLD).code, *arguments]
    assert subprocess.check_output(command, env={**os.environ, **variables}) == b"%d\n" % rank


def test_a_whole_model_loads_by_the_names_of_its_classes():
    Path("layers.py").write_text(
        "from torch import nn\nclass Block(nn.Module):\n    def __init__(self):\n"
        "        super().__init__()\n        self.body = nn.Sequential(nn.Linear(2, 3))\n"
    )
    Path("train.py").write_text(
        "import torch\nfrom layers import Block\ntorch.save(Block(), 'block.pt')\n"
        "print(torch.load('block.pt').eval().body[0].out_features)\n"
    )
    (finding,) = run("check", ".", "--format", "json").json["findings"]
    assert (finding["level"], finding["fix"]) == ("breaks", "unsafe")
    run("rewrite", "-w", "--unsafe", ".")
    assert "weights_only=False" not in Path("train.py").read_text()
    assert subprocess.check_output([sys.executable, "train.py"]) == b"3\n"


@pytest.mark.parametrize(
    "text",
    [
        "net = torch.load(path)['net'].float().eval()",
        "torch.save(numpy.ones(2), path, pickle_protocol=4)\ndata = torch.load(path)",
    ],
)
def test_no_fix_clears_a_load_that_would_still_raise(text):
    assert left(f"import numpy, torch\n{text}\n", unsafe=True) == [("load", "breaks", None)]


def test_a_load_of_weights_does_not_break_for_what_else_is_saved():
    text = (
        "import numpy, torch\ntorch.save({'mean': numpy.ones(2)}, a)\n"
        "net.load_state_dict(torch.load(b))\nepoch = torch.load(c)['epoch']\n"
    )
    assert left(text) == [("load", "outdated", "unsafe")] * 2


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("import imp\nimp.find_module('a')", "python-module"),
        ("launch(async=True)", "async"),
        ("import torch\nd.backward()\nfirst.step()\nfirst.zero_grad()\ng.backward()", "early-step"),
    ],
)
def test_what_has_no_fix_is_reported(text, rule):
    assert set(left(text + "\n")) == {(rule, "breaks", None)}


def test_a_loss_that_is_computed_after_the_step_is_no_finding():
    assert left("import torch\nd.backward()\nfirst.step()\ng = f()\ng.backward()\n") == []


@pytest.mark.parametrize(
    ("rest", "stays"),
    [
        ("", False),
        ("x = np.ones(2)\n", True),
        ("__all__ = ['np']\n", True),
        ("def f(x: 'np.ndarray'): ...\n", True),
        ("eval(name)\n", True),
    ],
)
def test_an_import_goes_with_its_last_use(rest, stays):
    code = irtool.rewrite(f"import os\nimport numpy as np\nkind = np.float\n{rest}").code
    assert code == "import os\n" + "import numpy as np\n" * stays + f"kind = float\n{rest}"


def test_an_import_that_another_file_takes_stays():
    Path("common.py").write_text("import numpy as np\nkind = np.float\n")
    Path("train.py").write_text("from common import *\nnp.ones(2, kind)\n")
    run("rewrite", "-w", ".")
    assert Path("common.py").read_text() == "import numpy as np\nkind = float\n"


def test_a_helper_keeps_clear_of_the_files_own_names():
    text = "import fractions\ndef gcd(): return 'own'\nresult = [gcd(), fractions.gcd(4, 6)]\n"
    assert upgrade_cases.result_of_program(irtool.rewrite(text).code) == ["own", 2]


def test_a_helper_serves_those_who_imported_the_old_name():
    Path("common.py").write_text("from fractions import gcd\n")
    Path("train.py").write_text("from common import *\nprint(gcd(4, 6))\n")
    run("rewrite", "-w", ".")
    assert subprocess.check_output([sys.executable, "train.py"]) == b"2\n"


def test_what_breaks_comes_first_and_set_context_is_only_counted():
    Path("a.py").write_text("import torch\ntorch.meshgrid(a, b)\n")
    Path("b.py").write_text("import mindspore as ms\nms.set_context(max_call_depth=9)\n")
    Path("c.py").write_text("import numpy as np\nnp.float\n")
    result = run("check", ".")
    assert [line[:4] for line in result.out.splitlines() if ".py:" in line] == ["c.py", "a.py"]
    assert "1 of them only warn" in result.err
    assert "max_call_depth" in run("check", ".", "--pass", "upgrade-apis").out


@pytest.mark.parametrize(("result", "open_fixes"), [("x", ["unsafe"]), ("x * 1", [])])
def test_a_function_that_returns_its_input_is_not_converted_by_default(result, open_fixes):
    text = (
        "import torch\nclass Reverse(torch.autograd.Function):\n"
        f"    def forward(self, x):\n        return {result}\n"
        "    def backward(self, gradient):\n        return -gradient\n"
        "y = Reverse()(torch.ones(2, requires_grad=True)).relu_()\n"
    )
    assert [fix for _, _, fix in left(text)] == open_fixes
