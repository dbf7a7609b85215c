"""`irtool verify --against REV`."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import devices
from support.program import run, write_files

MODEL = """
import json
from torch import nn
from layers import scaled

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc, self.shift = nn.Linear(4, 2), json.load(open("settings.json"))

    def forward(self, x):
        return scaled(self.fc(x)) + self.shift
"""


def git(*arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout


@pytest.fixture(autouse=True)
def _project():
    devices.require("torch", "cpu")
    helper = "def scaled(x):\n    return x * 2\n"
    write_files({"my src/net.py": MODEL, "my src/layers.py": helper, "settings.json": "1"})
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    np.save("x.npy", np.ones((3, 4), np.float32))


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"my src/layers.py": "def scaled(x):\n    return x + x\n"}, 0),
        ({"my src/layers.py": "def scaled(x):\n    return x * 3\n"}, 1),
        ({"settings.json": "2"}, 1),
    ],
)
def test_the_whole_project_is_the_old_one(files, status):
    write_files(files)
    before = git("status", "--porcelain"), Path(".git/index").read_bytes()
    arguments = ["my src/net.py:Net", "--against", "HEAD", "--input", "x.npy", "--device", "cpu"]
    result = run("verify", *arguments)
    assert result.status == status, result.err
    assert Path(".git/index").read_bytes() == before[1]
    assert git("status", "--porcelain") == before[0]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["my src/net.py", "--against", "nowhere"], "git rev-parse"),
        (["new.py", "--against", "HEAD"], "HEAD has no new.py"),
        (["torchvision.models:resnet18", "--against", "HEAD"], "needs a model's file"),
        (["new.py", "new.py", "--against", "HEAD"], "takes one model"),
    ],
)
def test_refusals(arguments, complaint):
    write_files({"new.py": MODEL})
    result = run("verify", *arguments, "--input", "3x4")
    assert (result.status, complaint in result.err) == (2, True), result.err
