"""Runs the installed `irtool` program."""

import json
import subprocess
import sysconfig
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sysconfig.get_path("scripts")) / "irtool"
PROJECT = Path(__file__).parent.parent.parent

NETWORK = """\
from mindspore import Tensor, nn


class Net(nn.Cell):
    def construct(self, x: Tensor):
        return x.sum(axis=1)
"""
FIXED = NETWORK.replace("axis=", "dim=")


def write_files(files):
    """Writes texts or bytes by path, in the working directory."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


class Finished(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def json(self):
        return json.loads(self.raw)


def run(*arguments, stdin=b"", launcher=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120, **options}
    process = subprocess.run([*launcher, PROGRAM, *arguments], input=stdin, check=False, **options)
    return Finished(
        process.returncode, process.stdout, (process.stderr or b"").decode(errors="replace")
    )
