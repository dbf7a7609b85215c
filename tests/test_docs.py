"""The examples in the README and the guides run, and their links lead somewhere."""

import contextlib
import io
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import nbformat
import pytest
import torch
from IPython.core.interactiveshell import InteractiveShell
from support.program import NETWORK, PROJECT, run

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
}


def blocks(language):
    pattern = re.compile(f"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return {path.name: found for path, text in PAGES.items() if (found := pattern.findall(text))}


LINES = [line for page in blocks("sh").values() for line in "".join(page).splitlines()]


@pytest.mark.parametrize("line", sorted({line for line in LINES if line.startswith("irtool ")}))
def test_command(line):
    """One on a sample runs through. One on the reader's own files gets as far as missing them."""
    shutil.copytree(PROJECT / "samples", "samples")
    words = shlex.split(line, comments=True)[1:]
    result = run(*words, timeout=300)
    if "samples/" in line:
        assert result.status == words.count("samples/model.py") // 2, result.err
    assert "irtool --help" not in result.err


@pytest.mark.parametrize("page", blocks("python"))
def test_python(page):
    net = runpy.run_path(str(PROJECT / "samples/resnet.py"))["ResNet"]().eval()
    names = {"net": net, "nn": torch.nn, "x": torch.ones(2, 3, 8, 8), "source": NETWORK}
    exec("import irtool\ntree = irtool.SymbolTree.create(net)", names)
    for block in blocks("python")[page]:
        exec(block, names)
    assert names["tree"].get_network()(names["x"]).shape == (2, 10)


@pytest.mark.parametrize("page", blocks("console"))
def test_real_output(page):
    """`...` at the end of a line stands for any text."""
    shutil.copytree(PROJECT / "samples", "samples")
    for block in blocks("console")[page]:
        command, _, shown = block.partition("\n")
        output = run(*shlex.split(command)[2:], stderr=subprocess.STDOUT, timeout=300).out
        parts = (re.escape(" ".join(each.split())) for each in shown.split("...\n"))
        assert re.search(".*".join(parts), " ".join(output.split())), output


def test_the_api_reference(expect_file):
    page = runpy.run_path(str(PROJECT / "scripts/generate_api_reference.py"))["page"]()
    expect_file(PROJECT / "docs/api.md", page)
    assert not re.findall("^(###.*)\n\n(?=#)", page, re.MULTILINE), "these lack a docstring"


def test_the_tour_can_be_shown():
    assert "330 parameters" in run("show", f"{PROJECT}/docs/tour.ipynb:Net").out


def test_the_tour(expect_file, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", ".")
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    notebook, shell = nbformat.read(PROJECT / "docs/tour.ipynb", 4), InteractiveShell()
    for cell in (each for each in notebook.cells if each.cell_type == "code"):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            shell.run_cell(cell.source).raise_error()
        cell.outputs = [nbformat.v4.new_output("stream", text=output.getvalue())]
    expect_file(PROJECT / "docs/tour.ipynb", nbformat.writes(notebook) + "\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub("`[^`\n]*`", "", PAGES[page])
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), name
        titles = re.findall("^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
        assert not anchor or anchor in anchors, (name, anchor)
