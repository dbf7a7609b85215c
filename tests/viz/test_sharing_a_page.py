"""A page holds the statements that it draws, and nothing else of the files."""

from pathlib import Path

import pytest
from irtool import SymbolTree
from support.importing import load
from support.program import run, write_files

SOURCE = '''\
"""SECRET in a docstring."""
import hub
import torch
from torch import nn

from settings import KEY

TOKEN = "SECRET-token"


def timed(label):
    return lambda function: function


class Block(nn.Module):
    def __init__(self, token=None):
        super().__init__()
        self.password = "SECRET-password"
        self.conv = nn.Conv1d(4, 4, 3, padding="same")

    def forward(self, x):
        x = hub.send(x, api_key="SECRET-passed")
        return self.conv(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = Block(token=TOKEN)
        self.rest = nn.Sequential(  # SECRET beside a bracket
            # SECRET inside a statement
            Block(KEY),
            hub.load("SECRET-source", token=f"SECRET-{KEY}"),
            nn.Linear(hub.size("SECRET-nested"), 4),
        )

    @timed("SECRET-decorator")
    def forward(self, x, login: str = "SECRET-default"):
        """SECRET in another."""
        note = "密码 SECRET"; x = self.first(x)  # SECRET after a statement
        if x.sum() > 0: other = "SECRET-in-an-arm"; x = -x
        else:
            print("SECRET-printed")
        return self.rest(x).permute(0, 2, 1)
'''


def check(page):
    text = Path(page).read_text()
    assert "SECRET" not in text and str(Path.cwd()) not in text
    for drawn in ("x = self.first(x)", "if x.sum() > 0:", "return self.conv(x)", "same"):
        assert drawn in text


@pytest.fixture(autouse=True)
def _files():
    write_files({"settings.py": 'KEY = "SECRET-key"\n', "net.py": SOURCE})


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_from_the_command_line(newline):
    other = SOURCE.replace("SECRET", "SECRET-2").replace("permute(0, 2, 1)", "relu()")
    write_files(
        {"net.py": "\ufeff" + SOURCE.replace("\n", newline), "other.py": other, "out/_": ""}
    )
    for options in ([], ["--diff", "../other.py"]):
        assert run("graph", "../net.py", "-o", "net.html", *options, cwd="out").status == 0
        check("out/net.html")


def test_from_an_edited_tree(tmp_path):
    hub = "class hub: load = lambda *_, **__: nn.Tanh(); size = lambda _: 4\nKEY = 'SECRET-key'"
    text = SOURCE.replace("import hub\n", "").replace("from settings import KEY", hub)
    module = load(text, tmp_path)
    for tree in (SymbolTree.load("net.py"), SymbolTree.create(module.Net())):
        tree.wrap("first", "nn.Tanh()")
        tree.render("net.html")
        check("net.html")
