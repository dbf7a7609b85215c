"""Each case gets its action, and each fix is run against the original on the real MindSpore."""

import json
import re
import types

import irtool
import mindspore as ms
import numpy as np
import pytest
from mindspore.graph._parse.deprecated.deprecated_tensor_method import deprecated_tensor_method_map
from support import importing, method_cases, running
from support.method_cases import CASES, inputs_of, source_of
from support.program import run
from support.projects import plain

RECORDED = json.loads(method_cases.RECORDED.read_text())
FROM_2_0 = {"from_versions": {"mindspore": "2.0"}}
# On the CPU, graph mode gives `addcdiv` a gradient of zero in every spelling.
WRONG_GRAPH_GRADIENT = {"m.addcdiv(m, p, v[:1])"}


def cases(keep=lambda case: True):
    chosen = [case for case in CASES if keep(case)]
    return pytest.mark.parametrize("case", chosen, ids=[case["old"] for case in chosen])


def returned(source):
    return source.rsplit("return ", 1)[1].strip()


@cases()
def test_action(case):
    source = source_of(case["old"])
    safe, unsafe = irtool.rewrite(source), irtool.rewrite(source, unsafe=True)
    expected = {"fix": {"safe"}, "unsafe-fix": {"unsafe"}, "report": {None}, "silent": set()}
    assert {finding.fix for finding in safe.findings} == expected[case["action"]]
    assert returned(safe.code) == (case["new"] if case["action"] == "fix" else case["old"])
    assert returned(unsafe.code) == case.get("new", case["old"])
    if "raises_today" in case:
        assert safe.findings[0].level == "breaks"


@cases()
def test_from_2_0_changes_only_the_ambiguous_calls(case):
    source = source_of(case["old"])
    result = irtool.rewrite(source, **FROM_2_0)
    if "from_2_0" in case:
        assert returned(result.code) == case["from_2_0"]
        between = irtool.rewrite(source, from_versions={"mindspore": "2.3"})
        assert [finding.fix for finding in between.findings] == ["unsafe"]
        later = irtool.rewrite(source, from_versions={"mindspore": "2.7"}, unsafe=True)
        assert later.code == source
    elif case["old"] != "x.transpose(-1, -2)":  # On 2.0 it could only have been a matrix.
        assert result.code == irtool.rewrite(source).code


@cases(lambda case: "new" in case or "from_2_0" in case)
def test_no_fix_triggers_a_rule(case):
    fixed = irtool.rewrite(source_of(case["old"]), unsafe=True, **FROM_2_0).code
    assert irtool.rewrite(fixed).findings == []
    assert irtool.rewrite(fixed, **FROM_2_0).findings == []


@cases(lambda case: "new" in case)
def test_older_target_withholds_the_new_keywords(case):
    source = source_of(case["old"])
    old = irtool.rewrite(source, unsafe=True, to_versions={"mindspore": "2.4"})
    is_new = re.search(r"\b(dims?|keepdim|other)=|\.sum\(1, True", case["new"])
    if re.search("repeat|addcdiv|logsumexp|xlogy", case["old"]):  # releases.txt has theirs.
        assert old.code == source
        return
    if is_new and "topk" not in case["old"]:
        assert not re.search(r"\b(dims?|keepdim|other)=", returned(old.code))
        assert None in {finding.fix for finding in old.findings}
    else:
        assert returned(old.code) == case["new"]
    new_enough = irtool.rewrite(source, unsafe=True, to_versions={"mindspore": "2.5"})
    assert returned(new_enough.code) == case["new"]


@cases(lambda case: "new" in case or "from_2_0" in case)
def test_fix_keeps_values_and_gradients(case, tmp_path):
    old = case["old"]
    source, inputs = source_of(old), inputs_of(old)
    original = importing.load(source, tmp_path).Net
    fixed = importing.load(irtool.rewrite(source, unsafe=True, **FROM_2_0).code, tmp_path).Net
    if old in RECORDED:
        outputs, gradients = RECORDED[old]["outputs"], RECORDED[old]["gradients"]
    else:
        outputs = running.outputs(original, inputs, running.EAGER)
        gradients = running.gradients(original, inputs, running.EAGER, outputs)

    for mode in (running.EAGER, running.GRAPH):
        running.assert_same(running.outputs(fixed, inputs, mode), outputs)
        if mode == running.GRAPH and old in WRONG_GRAPH_GRADIENT:
            gradients = running.gradients(original, inputs, mode, outputs)
        running.assert_same(running.gradients(fixed, inputs, mode, outputs), gradients)


@cases(lambda case: case["action"] == "fix")
def test_a_default_fix_for_an_unproven_input_suits_an_array_too(case):
    old = case["old"]
    result = irtool.rewrite(source_of(old, annotation=""))
    arrays = {name: array.copy() for name, array in method_cases.ARRAYS.items()}
    scope = {"np": np, "ms": ms, "ops": ms.ops, "self": types.SimpleNamespace(opaque=1)}
    tensors = {name: ms.Tensor(array) for name, array in arrays.items()}
    if result.code == source_of(old, annotation=""):
        assert [finding.fix for finding in result.findings] == ["unsafe"]
        return
    new = returned(result.code)
    assert plain(eval(new, scope, tensors)) == plain(eval(case["new"], scope, tensors))
    try:
        expected = eval(old, scope, arrays)
    except (AttributeError, TypeError):
        return
    assert plain(eval(new, scope, arrays)) == plain(expected)


@pytest.mark.parametrize(
    ("old", "new", "proof"),
    [
        ("x.sum(axis=1)", "x.sum(1)", "indifference"),
        ("x.transpose(0, 2, 1)", "x.swapaxes(1, 2)", "indifference"),
        ("x.transpose()", "x.T", "indifference"),
        ("x.mean(axis=1, keep_dims=True)", "x.mean(dim=1, keepdim=True)", "spelling"),
        ("x.chunk(2, axis=1)", "x.chunk(2, 1)", "spelling"),
        ("ops.relu(x.transpose(2, 0, 1))", "ops.relu(x.permute(2, 0, 1))", "use"),
        ("ops.abs(x).sum(axis=1)", "ops.abs(x).sum(dim=1)", "origin"),
    ],
)
def test_a_lone_model_gets_its_fixes_with_their_proofs(old, new, proof):
    result = irtool.rewrite(source_of(old, annotation=""))
    assert returned(result.code) == new
    assert f"proof by {proof}: " in str(result.findings[0].notes)


@cases(lambda case: "raises_today" in case)
def test_repaired_call_really_raises(case, tmp_path):
    original = importing.load(source_of(case["old"]), tmp_path).Net
    with pytest.raises((TypeError, RuntimeError)):
        running.outputs(original, inputs_of(case["old"]), running.EAGER)


def test_cases_cover_the_deprecated_map():
    called = {name for case in CASES for name in re.findall(r"\.(\w+)\(", case["old"])}
    assert deprecated_tensor_method_map.keys() <= called


def test_every_example_in_the_reference_is_a_case():
    reference = run("passes", "remap-tensor-methods").out.partition(
        "### remap-tensor-methods/scalar-first"
    )[0]
    examples = re.findall(r"Before \(\w+\):\n\n    (.*)", reference)
    assert len(examples) == reference.count("### ")
    assert set(examples) <= {case["old"] for case in CASES}
