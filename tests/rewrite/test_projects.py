"""Evidence from a whole project: who calls, subclasses, imports and stores, in any layout."""

import json
from pathlib import Path

import pytest
from support import cases, projects
from support.program import run, write_files

CASES = cases.read("projects")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    write_files(case.parts)
    stated = case.fields.get("result")
    expected = projects.plain(json.loads(stated)) if stated else projects.result_of(".")
    run("rewrite", "-w", ".")
    assert projects.result_of(".") == expected
    text = "".join(Path(path).read_text() for path in case.parts)
    assert case.fields.get("kept", "") in text
    assert case.fields.get("gone", "\0") not in text
    assert run("rewrite", ".", "--format=json").json["changed"] == []


LIBRARY = "from mindspore import nn\nproduct = nn.MatMul()\n"
TAKES = "from lib import product\n"
LAYOUTS = {
    "beside it": {"lib.py": LIBRARY, "use.py": TAKES},
    "a folder that is no package": {"lib.py": LIBRARY, "tools/use.py": TAKES},
    "five folders down": {"lib.py": LIBRARY, "a/b/c/d/e/use.py": TAKES},
    "five folders up": {
        "a/b/c/d/e/lib.py": LIBRARY,
        "use.py": "from a.b.c.d.e.lib import product\n",
    },
    "behind data": {
        "lib.py": LIBRARY,
        "z/use.py": TAKES,
        **{f"data/{i}.jpg": "" for i in range(5000)},
    },
    "beside src": {"src/lib.py": LIBRARY, "tests/use.py": TAKES},
    "a package in src": {
        "src/net/lib.py": LIBRARY,
        "src/net/__init__.py": "",
        "tests/unit/use.py": "from net.lib import product\n",
    },
    "any sibling": {"models/lib.py": LIBRARY, "training/use.py": "import sys\n" + TAKES},
    "two parts with a README": {
        "models/lib.py": LIBRARY,
        "tools/use.py": "import sys\nsys.path.append('../models')\n" + TAKES,
        "models/README.md": "",
        "tools/README.md": "",
    },
    "one more file": {
        "lib.py": LIBRARY,
        "all.py": "from lib import *\n",
        "use.py": "import all\nall.product\n",
    },
    "another name for the module": {
        "lib.py": LIBRARY,
        "use.py": "import lib as m\nf = m.product\n",
    },
    "by text": {
        "lib.py": LIBRARY,
        "use.py": "import importlib\nimportlib.import_module(name).product\n",
    },
    "getattr": {"lib.py": LIBRARY, "use.py": "import lib\ngetattr(lib, name)\n"},
    "a script with no suffix": {"lib.py": LIBRARY, "bin/use": "#!/usr/bin/python3\n" + TAKES},
    "GBK": {"lib.py": LIBRARY, "use.py": ("# coding: gbk\n# 乘积\n" + TAKES).encode("gbk")},
}


def fixes(path):
    findings = run("check", path, "--format=json").json["findings"]
    return [each["fix"] for each in findings if each["rule"] == "layer-to-function"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("is_whole", [True, False], ids=["folder", "file"])
def test_a_name_that_another_file_takes_stays(layout, is_whole):
    write_files({f"top/{path}": text for path, text in LAYOUTS[layout].items()})
    path = "top" if is_whole else "top/" + next(iter(LAYOUTS[layout]))
    assert fixes(path) == [None]
    next(Path("top").rglob("use*")).unlink()
    assert fixes(path) == ["safe"]


def test_a_linked_folder_leads_to_the_same_file():
    write_files({"top/real/lib.py": LIBRARY, "top/use.py": "from link.lib import product\n"})
    Path("top/link").symlink_to("real")
    assert fixes("top") == [None]


def test_a_data_frame_takes_no_axis_by_position():
    uses = "from mindspore import ops\nfrom masks import rows\nrows(ops.ones((2, 2)) > 0)\n"
    write_files({"masks.py": "def rows(x):\n    return x.any(axis=1)\n"})
    write_files({"main.py": uses + "import numpy\nrows(numpy.eye(2))\n"})
    assert "x.any(1)" in run("rewrite", ".").out
    write_files({"main.py": uses + "import pandas\nrows(pandas.read_csv('a.csv').isna())\n"})
    assert run("rewrite", ".").out == ""


def test_a_folder_above_is_not_taken_in_for_part_of_a_word():
    beside = {f"top/{i}.txt": "" for i in range(40)}
    write_files({"top/rt/lib.py": LIBRARY, "top/use.py": TAKES, **beside})
    assert fixes("top/rt") == ["safe"]


def test_projects_of_a_collection_stay_apart():
    other = {"b/README.md": "", "b/use.py": TAKES}
    write_files({"a/README.md": "", "a/lib.py": LIBRARY, **other})
    assert fixes(".") == ["safe"]


@pytest.mark.parametrize("count", [17, 100])
def test_no_number_of_layers_hides_the_last(count):
    cell = "class C{}(nn.Cell):\n    def construct(self, x):\n        return {}\n"
    text = "from mindspore import nn, ops\n" + "".join(
        cell.format(i, "ops.abs(x)") for i in range(count - 1)
    )
    text += cell.format(count - 1, "x.asnumpy()")
    text += f"layers = nn.CellList([{', '.join(f'C{i}()' for i in range(count))}])\n"
    write_files(
        {"net.py": text + "for layer in layers:\n    layer(ops.ones(3)).transpose(1, 2, 0)\n"}
    )
    assert [each["fix"] for each in run("check", "net.py", "--format=json").json["findings"]] == [
        "unsafe"
    ]


@pytest.mark.parametrize(
    "use",
    [
        "    @property\n    def scale(self):\n        return len({1, 2})\n"
        "    def construct(self, x):\n        return x * self.scale\n",
        "    def construct(self, x):\n        def scale():\n            return len({1, 2})\n"
        "        return x * scale()\n",
    ],
    ids=["property", "nested function"],
)
def test_graph_mode_follows_the_same_calls(use):
    write_files({"net.py": "from mindspore import nn\nclass Net(nn.Cell):\n" + use})
    findings = run("check", "net.py", "--format=json").json["findings"]
    assert [(each["pass"], each["rule"]) for each in findings] == [("graph-mode", "syntax")]
