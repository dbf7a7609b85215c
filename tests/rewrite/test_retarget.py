"""`--retarget`, on marked cases and on a backend named `npu`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import irtool
import pytest
from support import cases
from support.program import PROJECT, run

HERE = Path(__file__).parent
EDIT = re.compile("⟦(.*?)→(.*?)⟧", re.DOTALL)
CASES = [(case.name, case.fields.get("target"), case.body) for case in cases.read("retarget")]


def retarget(source, target="ascend", **options):
    return irtool.rewrite(source, passes="retarget", retarget=target, **options)


def silencing(mark):
    rules = ", ".join(f"retarget/{rule.rstrip('?')}" for rule in mark[1].split())
    return f"# irtool: ignore[{rules}]"


@pytest.mark.parametrize(("name", "target", "body"), CASES, ids=[case[0] for case in CASES])
def test_case(name, target, body):
    old, new = (EDIT.sub(side, "import torch\n" + body) for side in (r"\1", r"\2"))
    lines = enumerate(old.splitlines(), 1)
    marked = [(n, rule) for n, line in lines for rule in line.partition("# left:")[2].split()]
    result = retarget(old, target or "ascend")
    left = [f for f in result.findings if not f.applied and "half moved" not in str(f.notes)]
    assert [(f.line, f.rule + "?" * bool(f.fix)) for f in left] == marked
    if any(f.level == "breaks" and (f.fix or f.rule != "environment") for f in left):
        assert result.code == old
        old, new = (re.sub("# left:(.*)", silencing, text) for text in (old, new))
        result = retarget(old, target or "ascend")

    assert result.code.replace("import torch_npu\n", "", 1) == new
    assert ("import torch_npu\n" in result.code) == bool(re.search("→[^⟧]*(npu|hccl)", body))
    assert retarget(result.code, target or "ascend").code == result.code
    compile(retarget(old, target or "ascend", unsafe=True).code, name, "exec")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            '"""Doc."""\ndef f(x):\n    return x.cuda()\n',
            '"""Doc."""\nimport torch_npu\ndef f(x):\n    return x.npu()\n',
        ),
        (
            "def f():\n    import torch\n    torch.cuda.init()\n",
            "def f():\n    import torch\n    import torch_npu\n    torch.npu.init()\n",
        ),
        (
            "import torch, torch_npu\r\nx.to('cuda')\r\nx.to(0)",
            "import torch, torch_npu\r\nx.to('npu')\r\nx.to('npu:0')",
        ),
        (
            "from common import torch\ntorch.cuda.init()\n",
            "from common import torch\nimport torch_npu\ntorch.npu.init()\n",
        ),
        ('def f(device="cuda"):\n    return device == "cuda"\n',) * 2,
        ('DEVICE = "cuda"\n', 'DEVICE = "npu"\n'),
    ],
)
def test_the_backend_is_imported_once_where_it_is_needed(old, new):
    assert retarget(old).code == new


def test_values_are_followed_into_other_files():
    Path("settings.py").write_text('WHERE = "cuda"\nTITLE = "cuda"\nprint(WHERE, TITLE)\n')
    Path("helpers.py").write_text("def place(x, a, b):\n    print(b)\n    return x.to(a)\n")
    Path("train.py").write_text(
        "from helpers import place\nfrom settings import WHERE\n"
        'place(x.to(WHERE), "cuda", "cuda")\n'
    )
    assert run("rewrite", "-w", "--retarget", "ascend", ".").status == 0
    assert Path("settings.py").read_text().startswith('WHERE = "npu"\nTITLE = "cuda"\n')
    assert Path("train.py").read_text().endswith('"npu", "cuda")\n')


def test_a_device_that_names_a_file_two_imports_away_stays():
    Path("files.py").write_text("def save(x, kind):\n    open(f'{kind}.log', 'w')\n")
    Path("helpers.py").write_text(
        "from files import save\ndef place(x, kind):\n    save(x.to(kind), kind)\n"
    )
    Path("train.py").write_text('import torch\nfrom helpers import place\nplace(x, "cuda")\n')
    assert "also part of a path" in run("check", "--retarget", "ascend", ".").out


@pytest.mark.parametrize("read", ["options.device", "options['device']", "pick().type"])
def test_a_path_from_another_files_device_holds_the_program(read):
    Path("cards.py").write_text('import torch\ndef pick():\n    return torch.device("cuda")\n')
    Path("log.py").write_text(f'from cards import pick\nopen(f"{{{read}}}.log", "w")\n')
    assert run("rewrite", "--retarget", "ascend", ".").out == ""


def test_an_index_from_another_file_is_named():
    Path("moves.py").write_text("def place(x, card):\n    return x.to(card)\n")
    Path("train.py").write_text("import torch\nfrom moves import place\nplace(torch.ones(1), 0)\n")
    assert 'x.to(f"npu:{card}")' in run("rewrite", "--retarget", "ascend", ".").out


def test_the_default_passes_run_after_the_move():
    source = "import torch\nscaler = torch.cuda.amp.GradScaler()\ny = torch.linspace(0, 1)\n"
    assert irtool.rewrite(source, retarget="ascend").code == (
        "import torch\nimport torch_npu\nscaler = torch.npu.amp.GradScaler()\n"
        "y = torch.linspace(0, 1, steps=100)\n"
    )


def test_it_needs_a_known_target():
    assert irtool.rewrite("x.cuda()\n").findings == []
    for options, words in (("--pass=retarget", "needs a target"), ("--retarget=tpu", "or rocm")):
        result = run("rewrite", options, "-")
        assert (result.status, words in result.err) == (2, True)


def test_a_network_is_retargeted_by_apply():
    Path("net.py").write_text(
        "import torch\nclass Net(torch.nn.Module):\n    def forward(self, x):\n"
        '        return x.cuda() + torch.ones(2, device="cuda")\n'
    )
    tree = irtool.SymbolTree.load("net.py")
    assert [f.applied for f in tree.apply(retarget="ascend")] == [True, True]
    assert 'x.npu() + torch.ones(2, device="npu")' in tree.get_code()


def test_kernels_are_reported():
    Path("sum.cu").write_text(
        "#define WARP_SIZE 32\n"
        "__global__ void sum(float* x) { *x += __shfl_down_sync(0xffffffff, *x, 1); }\n"
        "#ifndef USE_ROCM\nconst int kWarpSize = 32;\n#endif\n"
    )
    for target, expected in ("ascend", ["cuda-kernel"]), ("rocm", ["warp-size"] * 2):
        report = run("check", "sum.cu", "--pass=retarget", "--retarget", target, "--format=json")
        assert [each["rule"] for each in report.json["findings"]] == expected


@pytest.mark.parametrize("rank", ["0", "1"])
def test_every_tensor_lands_on_the_npu(rank):
    run("rewrite", PROJECT / "samples/train_on_cuda.py", "--retarget=ascend", "-o", "train.py")
    command = [sys.executable, HERE / "npu/run_script.py", "train.py"]
    printed = subprocess.check_output(command, text=True, env={**os.environ, "LOCAL_RANK": rank})
    assert printed.splitlines() == [f"cuda.log npu:{rank}", f"weights npu:{rank}"]
