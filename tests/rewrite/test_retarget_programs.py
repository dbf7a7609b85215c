"""A program moves to Ascend whole or not at all."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import irtool
import pytest
from support.program import run, write_files

MODEL = "import torch\n\n\ndef build():\n    return torch.nn.Linear(2, 2).cuda()\n"
TRAIN = 'import torch\nfrom model import build\n\ny = build()(torch.ones(2, device="cuda"))\n'
STUCK = 'import torch\n\nkind = "cuda"\nx = torch.ones(2).to(kind)\ntorch.save(x, f"{kind}.pt")\n'
SETTINGS = "import yaml\nimport model\n\nsettings = yaml.safe_load(open(path))\n"
HELD = {
    "its importer": {"train.py": STUCK + "import model\n"},
    "what it imports": {
        "train.py": TRAIN + "import a.b\n",
        "a/b.py": "from . import c\n",
        "a/c.py": STUCK,
    },
    "a package on the way": {
        "train.py": TRAIN + "import a.b\n",
        "a/__init__.py": STUCK,
        "a/b.py": "",
    },
    "an importer in another folder": {"tools/deep/train.py": STUCK + "import model\n"},
    "a shared part": {"train.py": TRAIN, "evaluate.py": STUCK + "from model import *\n"},
    "an import by text": {"train.py": TRAIN + "importlib.import_module(name)\n", "data.py": STUCK},
    "no counterpart": {"train.py": TRAIN + "torch.cuda.nvtx.range_pop()\n"},
    "Python 2": {"train.py": TRAIN + "import old\n", "old.py": "print x.cuda()\n"},
    "a configuration": {"train.py": SETTINGS, "configs/base.yaml": "train:\n  device: cuda\n"},
    "a module that one names": {
        "train.py": SETTINGS,
        "a.yml": "_target_: data.Loader",
        "data.py": STUCK,
    },
    "a launch script": {
        "train.py": TRAIN,
        "scripts/go.sh": "python train.py \\\n  --device cuda:0\n",
    },
}


def move(*arguments, **options):
    report = run("rewrite", "-w", "--retarget=ascend", "--format=json", *arguments, **options)
    return report.json["changed"]


@pytest.mark.parametrize("name", HELD)
def test_one_part_that_must_stay_holds_the_program(name):
    write_files({"model.py": MODEL, **HELD[name]})
    result = run("rewrite", "-w", "--retarget=ascend", ".")
    assert "0 changed" in result.err and "would be half moved" in result.err
    assert "model.py" in move(".", "--unsafe")


def test_another_program_still_moves():
    write_files(
        {
            "model.py": MODEL,
            "train.py": TRAIN + "import common\ntorch.backends.cudnn.benchmark = True\n",
            "other.py": STUCK + "import common\n",
            "common.py": "",
            "other.sh": "python other.py --device cuda\n",
            "environment.yml": "dependencies:\n  - cuda\n",
        }
    )
    assert move(".") == ["model.py", "train.py"]


def test_a_part_that_is_not_given_holds_it_too():
    write_files({"model.py": MODEL, "train.py": TRAIN})
    assert move("model.py") == move("train.py") == move(".", "--exclude=train.py") == []
    assert move("model.py", "train.py") == ["model.py", "train.py"]


def test_a_failed_write_leaves_every_file():
    files = {"model.py": MODEL, "train.py": TRAIN + "# padding\n" * 1000}
    write_files(files)
    assert (
        move(".", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))) == []
    )
    assert {name: Path(name).read_text() for name in os.listdir()} == files


def test_a_network_moves_whole_under_apply():
    head = "import torch\n\n\nclass {}(torch.nn.Module):\n"
    write_files(
        {
            "part.py": head.format("Part")
            + "    def forward(self, x):\n        torch.cuda.nvtx.range_pop()\n",
            "net.py": "from part import Part\n"
            + head.format("Net")
            + "    def __init__(self):\n        self.part = Part()\n\n"
            + "    def forward(self, x):\n        return self.part(x.cuda())\n",
        }
    )
    tree = irtool.SymbolTree.load("net.py")
    assert not any(each.applied for each in tree.apply(retarget="ascend"))
    assert tree.diff() == ""


def test_a_program_runs_on_the_npu_once_its_obstacle_is_mended():
    main = 'def main():\n    kind = "cuda"\n    return {{"y": build()(torch.ones(2).to(kind))}}{}\n'
    program = "import torch\nfrom model import build\n\n\n" + main
    write_files({"model.py": MODEL, "train.py": program.format(' or open(kind + ".log")')})
    assert move(".") == []
    write_files({"train.py": program.format("")})
    assert move(".") == ["model.py", "train.py"]
    command = [sys.executable, Path(__file__).with_name("npu") / "run_script.py", "train.py"]
    printed = subprocess.check_output(command, text=True, env={**os.environ, "PYTHONPATH": "."})
    assert printed == "y npu:0\n"
