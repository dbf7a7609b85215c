"""The examples in the README and the guides run, and their links lead somewhere."""

import re
import runpy
import shlex
import shutil

import pytest
import torch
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub("`[^`\n]*`", "", PAGES[page])
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), name
        titles = re.findall("^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
        assert not anchor or anchor in anchors, (name, anchor)
