"""Which release each fix is made for. bench/compare_on_old_releases.py runs them there."""

import irtool
import pytest
from support import upgrade_cases

CASES = list(upgrade_cases.release_cases())
LAST_MINORS = {"mindspore": 10, "numpy": 26, "torch": 13}


def before(package, release):
    major, minor = map(int, release.split("."))
    if minor == 0:
        return "0.4" if major == 1 else f"1.{LAST_MINORS[package]}"
    return f"{major}.{minor - 1}"


def fixes(text, **options):
    return [finding.fix for finding in irtool.rewrite(text, **options).findings]


@pytest.mark.parametrize(
    ("package", "first", "origin", "text"),
    CASES,
    ids=[case[3].splitlines()[-2].strip() for case in CASES],
)
def test_a_fix_waits_for_its_first_release(package, first, origin, text):
    def fixed(release):
        dated = {package: origin} if origin else {}
        return irtool.rewrite(text, from_versions=dated, to_versions={package: release}).code

    assert fixed("0.1" if first == "0.0" else first) != text
    if first != "0.0":
        assert fixed(before(package, first)) == text


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("flat = t.reshape(-1); flat[0] = 9", ["safe", "unsafe", None, None, None]),
        ("flat = ops.reshape(t, (-1,)); flat[0] = 9", ["safe", "unsafe", None, None, None]),
        ("other = Tensor(t); other[0] = 9", ["safe", "unsafe", None, None, None]),
        ("z = ops.zeros(3); part = z[1:]; z[1] = 9", ["safe", "unsafe", None, None, None]),
        ("array = t.asnumpy(); array[0] = 9", ["safe", "safe", "unsafe", "unsafe", None]),
    ],
)
def test_a_view_is_copied_only_for_a_release_that_copied(lines, expected):
    text = upgrade_cases.source("mindspore", f"t = m * 1; {lines}\n")
    for release, fix in zip(("2.0", "2.4", "2.7", "2.7.1", "2.8"), expected):
        assert fixes(text, from_versions={"mindspore": release}) == [fix] * bool(fix)


@pytest.mark.parametrize(("release", "aligned"), [("1.2", True), ("1.3.1", True), ("1.4", False)])
def test_corners_were_aligned_until_1_4(release, aligned):
    text = upgrade_cases.source("torch", "y = F.grid_sample(x, x)\n")
    assert (
        f"align_corners={aligned})" in irtool.rewrite(text, from_versions={"torch": release}).code
    )


@pytest.mark.parametrize("name", ["bool", "long"])
def test_the_names_that_numpy_2_has_again(name):
    dtype, test = (
        f"import numpy as np\n{each}\n"
        for each in (f"np.ones(2, np.{name})", f"isinstance(v, (np.{name}, float))")
    )
    assert fixes(dtype) == ["safe"]
    assert fixes(test) == ["unsafe"]
    assert fixes(test, from_versions={"numpy": "1.19"}, to_versions={"numpy": "2"}) == ["safe"]
    assert fixes(dtype + test, to_versions={"numpy": "2"}) == []
