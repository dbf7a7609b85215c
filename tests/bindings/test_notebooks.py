"""Notebooks: what is read, and that a write changes only the edited lines."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from support.program import run, write_files

IMPORTS = "import numpy as np\nimport torch\nfrom torch import nn"
OLD = "# 计数 <b>\ncount = np.int(3.5)  # 取整\nprint(count)"
NETWORK = """class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(8, 4), nn.Linear(SIZE, 2)

    def forward(self, x):
        return self.second(self.first(x))"""


def notebook(*cells, split=True, language="python"):
    """The first cell is text. It, the outputs and the metadata look like code that needs a fix."""
    code = [
        {
            "cell_type": "code",
            "execution_count": 1,
            "id": f"c{index}",
            "metadata": {"source": ["np.int"], "size": 1e-07},
            "outputs": [{"name": "stdout", "output_type": "stream", "text": ["np.int(1)\n"]}],
            "source": cell.splitlines(True) if split else cell,
        }
        for index, cell in enumerate(cells)
    ]
    text = {"cell_type": "markdown", "id": "m", "metadata": {}, "source": ["np.int(3)"]}
    kernel = {"kernelspec": {"display_name": "x", "language": language, "name": "x"}}
    return {"cells": [text, *code], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}


def write_notebook(path, *cells, **options):
    write_files({path: json.dumps(notebook(*cells, **options))})


def rewritten(*cells):
    write_notebook("a.ipynb", *cells)
    result = run("rewrite", "-w", "a.ipynb")
    assert result.status == 0, result.err
    return [
        "".join(each["source"]) for each in json.loads(Path("a.ipynb").read_text())["cells"][1:]
    ]


LAYOUTS = {
    "Jupyter": lambda n: json.dumps(n, indent=1, ensure_ascii=False) + "\n",
    "Colab": lambda n: json.dumps(n, indent=2, ensure_ascii=False),
    "one line": lambda n: json.dumps(n, separators=(",", ":")),
    "Windows": lambda n: "\ufeff" + json.dumps(n, indent="\t").replace("\n", "\r\n"),
    "other escapes": lambda n: json.dumps(n, sort_keys=True).replace("<", "\\u003c"),
}


@pytest.mark.parametrize("split", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_stays(layout, split):
    """One cell is emptied, one grows by a line, and one has a line changed."""
    spell, path = LAYOUTS[layout], "my notes/笔记.ipynb"
    old = ["import numpy as np", "from collections import Iterable, deque", OLD, ""]
    new = ["", "from collections import deque\nfrom collections.abc import Iterable"]
    write_files({path: spell(notebook(*old, split=split))})
    assert run("rewrite", "-w", ".").status == 0
    expected = notebook(*new, OLD.replace("np.int", "int"), "", split=split)
    assert Path(path).read_bytes().decode() == spell(expected)
    nbformat.validate(expected)


def test_a_finding_has_its_cell_and_the_diff_is_of_cells():
    write_notebook("a.ipynb", IMPORTS, OLD, "np.e")
    (finding,) = run("check", "a.ipynb", "--format", "json").json["findings"]
    assert (finding["cell"], finding["line"], finding["column"]) == (3, 2, 9)
    assert "a.ipynb:cell_3:2:9: " in run("check", "a.ipynb").out
    assert "::cell 3, line 2: " in run("check", "a.ipynb", "--format", "github").out
    assert run("rewrite", "a.ipynb").out.splitlines()[1:6] == [
        "+++ b/a.ipynb:cell_3",
        "@@ -1,3 +1,3 @@",
        " # 计数 <b>",
        "-count = np.int(3.5)  # 取整",
        "+count = int(3.5)  # 取整",
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\n!pip install torch \\\n  numpy\n@",
        "files = !ls 'np.int(1)\nif files:\n    %time np.int(1)\n    @",
        "%%time\n@\nnp.int?",
        "text = '''\n%ls\n'''\nrest = (7\n% 2)\n@",
        "# irtool\r\n!echo (\r\n@\r\n",
        "pip install torch\n@",
    ],
)
def test_magics_stay_and_the_code_around_them_is_fixed(cell):
    found = rewritten(IMPORTS, cell.replace("@", "y = np.float(2)"))
    assert found[1] == cell.replace("@", "y = float(2)")


@pytest.mark.parametrize(
    "cell",
    [
        "%%bash\nnp.int(1)",
        "%%time\n%%bash\nnp.int(1)",
        "%%timeit\nnp.int(1)",
        "print np.int(1)",
        "%%writefile a.py\nnp.int",
    ],
)
def test_a_cell_that_is_no_python_stays(cell):
    assert rewritten(IMPORTS, cell, "y = np.float(2)")[1:] == [cell, "y = float(2)"]


TENSOR = "import mindspore as ms\nimport numpy as np\nx = ms.ops.ones((2, 2))"


@pytest.mark.parametrize(
    ("between", "is_fixed"),
    [
        ("!ls", True),
        ("%time x = np.ones((2, 2))", False),
        ("x = !ls", False),
        ("%%bash --out x\nls", False),
        ("%R -o x", False),
        ("%watermark -p numpy", True),
        ("%%capture x\nprint(1)", False),
        ("%run other.py", False),
        ("get_ipython().run_cell_magic('time', '', 'x = np.ones((2, 2))')", False),
        ("shell = get_ipython()\nshell.magic('time x = np.ones((2, 2))')", False),
        ("get_ipython().run_line_magic('matplotlib', 'inline')", True),
        ("import builtins\nbuiltins.exec('x = np.ones((2, 2))')", False),
        ("print 'old'\nx = np.ones((2, 2))", False),
    ],
)
def test_values_cross_cells_unless_a_magic_may_change_them(between, is_fixed):
    assert ("dim=" in rewritten(TENSOR, between, "x.sum(axis=1)")[2]) == is_fixed


def test_a_fixed_notebook_computes_what_it_did(monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", ".")
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    cells = [
        TENSOR + "\ny = z = x",
        "%%time\nfirst = x.max(axis=1)",
        "%time y = np.ones((2, 3))",
        "found = [first.asnumpy().tolist(), y.sum(axis=1).tolist(), z.max(axis=0).shape]",
    ]

    def found(cells):
        shell = InteractiveShell()
        for cell in cells:
            shell.run_cell(cell).raise_error()
        return shell.user_ns["found"]

    new = rewritten(*cells)
    assert "".join(new).count("dim=") == 2
    assert found(new) == found(cells) == [[1, 1], [3, 3], (2,)]


def test_a_release_that_it_installs_holds_fixes_back():
    assert "dim=" not in rewritten("!pip install -q 'mindspore==2.2.0'", TENSOR, "x.sum(axis=1)")[2]


def test_a_cell_magic_keeps_something_to_run():
    assert rewritten("%%time\nimport numpy as np", "np.int(1)") == ["%%time\npass", "int(1)"]


def test_a_fix_that_needs_a_magic_changed_is_refused():
    write_notebook("a.ipynb", "from torchvision.transforms import Scale", "%time Scale(4)")
    result = run("rewrite", "-w", "a.ipynb")
    assert result.status == 2 and "a.ipynb:cell_3:1:1: error" in result.err


def test_an_import_that_a_magic_uses_stays():
    assert "numpy" in rewritten("import numpy as np", "np.int(1)", "np.ones?")[0]
    assert "numpy" in rewritten("import numpy as np", "np.int(1)", "%timeit np.ones(3)")[0]
    for runner in ("get_ipython().run_cell(text)", "import pandas\npandas.eval(text)"):
        assert "numpy" in rewritten("import numpy as np", "np.int(1)", runner)[0]


def test_a_module_of_the_same_name_is_another_file():
    write_files({"a.py": "import mindspore\ndef total(x):\n    return x.sum(axis=1)\n"})
    write_notebook("a.ipynb", TENSOR, "from a import total\ntotal(x)")
    assert "x.sum(dim=1)" in run("rewrite", ".").out
    write_notebook("b.ipynb", "import a, numpy", "%time a.total(numpy.ones(2))")
    assert "x.sum(1)" in run("rewrite", ".").out


def test_it_is_shown_and_its_shapes_are_checked():
    write_notebook("a.ipynb", "%ls\n" + IMPORTS, "SIZE = 4", NETWORK)
    table = run("show", "a.ipynb:Net", "--shape", "3x8").out
    assert "3×2" in table and "a.ipynb:cell_4:7" in table
    nodes = run("graph", "a.ipynb", "--format", "json").json["nodes"]
    assert {(each["cell"], each["line"]) for each in nodes if each["kind"] == "module"} == {(4, 7)}
    write_notebook("a.ipynb", IMPORTS, "SIZE = 5", NETWORK)
    for options in ((), ("--shape", "3x8")):
        (finding,) = run("check", "a.ipynb", "--format", "json", *options).json["findings"]
        assert (finding["rule"], finding["cell"], finding["line"]) == ("mismatch", 4, 7)


def test_format_3_and_other_kernels():
    cells = [{"cell_type": "code", "input": ["import numpy\n", "numpy.int(numpy.e)"]}]
    write_files({"a.ipynb": json.dumps({"worksheets": [{"cells": cells}]})})
    write_notebook("r.ipynb", IMPORTS, OLD, language="R")
    result = run("rewrite", ".")
    assert "+int(numpy.e)" in result.out and "r.ipynb" not in result.out
    assert "r.ipynb: note: its kernel is not Python" in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ('{"cells": [\n<<<<<<< HEAD', "2:1: error: the"),
        ("[1]", "no notebook"),
    ],
)
def test_a_broken_notebook_is_named(text, message):
    write_files({"a.ipynb": text})
    result = run("rewrite", "-w", "a.ipynb")
    assert result.status == 2 and message in result.err
    assert Path("a.ipynb").read_text() == text
