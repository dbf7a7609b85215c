"""`irtool.rewrite()`."""

import dataclasses
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata, resources

import irtool
import pytest
from support.program import FIXED, NETWORK, PROJECT, run


def test_findings_have_the_fields_of_the_json_report():
    result = irtool.rewrite(NETWORK)
    assert result.code == FIXED
    (expected,) = run("rewrite", "-", "--format", "json", stdin=NETWORK.encode()).json["findings"]
    expected["pass_name"] = expected.pop("pass")
    for located in (expected, *expected["notes"]):
        located["path"] = "<source>"
    assert [dataclasses.asdict(finding) for finding in result.findings] == [expected]


@pytest.mark.parametrize(
    "options",
    [
        {"passes": ["reorder-hooks"]},
        {"passes": "reorder-hooks, remap-tensor-methods/mean"},
        {"skip": ("remap-tensor-methods/sum",)},
        {"level": "differs"},
        {"to_versions": {"mindspore": "2.0"}},
    ],
)
def test_options_hold_a_fix_back(options):
    assert irtool.rewrite(NETWORK, **options).code == NETWORK


def test_text_is_taken_as_it_is():
    prefix = "\ufeff# coding: gbk\r\n# 注释\r\n"
    assert irtool.rewrite(prefix + NETWORK).code == prefix + FIXED
    assert irtool.rewrite("").code == ""


@pytest.mark.parametrize(
    ("source", "options", "kind"),
    [
        ("print 'a'", {}, SyntaxError),
        ("'\ud800'", {}, SyntaxError),
        (b"x", {}, TypeError),
        ("", {"passes": ["nothing"]}, ValueError),
        ("", {"passes": []}, ValueError),
        ("", {"level": "mild"}, ValueError),
        ("", {"from_versions": {"mindspore": 2.0}}, TypeError),
    ],
)
def test_errors_are_irtools_and_the_builtin_kind(source, options, kind):
    with pytest.raises(kind) as caught:
        irtool.rewrite(source, **options)
    assert isinstance(caught.value, irtool.Error)


def test_syntax_error_says_where():
    with pytest.raises(SyntaxError) as caught:
        irtool.rewrite("x = 1\ny = (")
    assert (caught.value.lineno, caught.value.offset) == (2, 5)


def test_package_is_typed_and_needs_no_framework():
    assert resources.files("irtool").joinpath("py.typed").is_file()
    needed = [each for each in metadata.requires("irtool") if "extra ==" not in each]
    assert all(each.startswith(("PyYAML", "safetensors", "tomli")) for each in needed)
    script = (
        "import sys, irtool; sys.exit(bool({'mindspore', 'torch', 'numpy'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_threads_on_separate_trees_agree():
    def work(_):
        tree = irtool.SymbolTree.load(PROJECT / "samples/resnet.py")
        for node in tree.find("nn.ReLU"):
            tree.wrap(node, "nn.Dropout(p=0.1)")
        fixed = irtool.rewrite((PROJECT / "samples/model.py").read_text()).code
        return tree.get_code(), tree.to_dot(), fixed

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(48))) == {work(0)}


def test_ten_thousand_loads_do_not_leak():
    script = f"""
import irtool, pathlib
pathlib.Path("net.py").write_text({NETWORK!r})
for count in 500, 10_000:
    for _ in range(count):
        irtool.SymbolTree.load("net.py").apply("remap-tensor-methods")
    print(pathlib.Path("/proc/self/statm").read_text().split()[1])
"""
    warm, last = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert last - warm < 250  # Pages, so 100 bytes a load.
