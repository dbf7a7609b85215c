"""Each `golden/*.in` has its diff and messages beside it. `pytest --refresh` renews them."""

import shutil
from pathlib import Path

import pytest
from support.program import PROJECT, run

SOURCES = sorted((Path(__file__).parent / "golden").glob("*.in"))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_golden(source, tmp_path, expect_file):
    shutil.copy(source, "net.py")
    preview = run("rewrite", "net.py")
    expect_file(source.with_suffix(".out"), preview.out + "\n" + preview.err)
    for options in ([], ["--unsafe"]):
        assert run("rewrite", "-w", "net.py", *options).status == 0
        compile((tmp_path / "net.py").read_bytes(), "net.py", "exec")
        assert run("rewrite", "--check", "net.py", *options).status == 0


def test_rule_reference_is_current(expect_file):
    path = PROJECT / "docs" / "rules.md"
    introduction = path.read_text(encoding="utf-8").split("\n## ")[0]
    passes = [line for line in run("passes").out.splitlines() if line[:1].isalpha()]
    expect_file(path, "\n".join([introduction, *(run("passes", name).out for name in passes)]))
