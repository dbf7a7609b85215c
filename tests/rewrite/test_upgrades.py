"""Each upgrade rule's example and case gives, once fixed, what the old release gave."""

import json
import re
import textwrap
from pathlib import Path
from typing import NamedTuple

import irtool
import numpy as np
import pytest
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
    "align-corners": "grid = F.affine_grid(m[None], x.shape, True)\n"
    "y = F.grid_sample(x, grid, align_corners=True)\n",
    "inverted-mask": "y = m * (m <= 0).float()\n",
    "data-item": "y = F.mse_loss(m, m * 2).item()\n",
}
# These need torchvision, which the tests do not install, or fix the device for the whole process.
NOT_RUN = {"pretrained", "functional-tensor", "set-device"}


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
                r"torch|\bF\.|nn\.init|require_grad|\.float\(", body
            )
            yield Case(
                rule, "torch" if is_torch else "mindspore", fix, release, body, MEANT.get(rule, "")
            )


CASES = [
    *examples("upgrade-apis", "remap-tensor-methods"),
    *(Case(*each) for each in upgrade_cases.written_cases()),
]


def assert_alike(new, old):
    if isinstance(old, dict):
        assert new["dtype"] == old["dtype"]
        np.testing.assert_allclose(np.array(new["values"], float), old["values"], 1e-4, 1e-5)
        assert np.shape(new["values"]) == np.shape(old["values"])
    elif isinstance(old, list):
        assert len(new) == len(old)
        for pair in zip(new, old):
            assert_alike(*pair)
    else:
        assert new == pytest.approx(old)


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
    if case.runs and case.name != "requires-grad":
        recorded = json.loads(Path(__file__).with_name("old_results.json").read_text())
        new = upgrade_cases.result_of(case.framework, result.code, tmp_path / f"{tmp_path.name}.py")
        assert_alike(new, recorded[case.framework][case.name])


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


def findings_of(files, *options):
    for path, text in files.items():
        Path(path).write_text(textwrap.dedent(text))
    return run("check", next(iter(files)), "--format", "json", *options).json["findings"]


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
