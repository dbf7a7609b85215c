"""No framework is imported here, so that a machine with only one of them can run its tests."""

import itertools
from pathlib import Path
from typing import NamedTuple

import pytest
from support import devices, spelling
from support.program import run


class Target(NamedTuple):
    framework: str
    device: str

    def write(self, path, body, init=""):
        """A file with a network that has the layers `a`, `b`, `relu` and `tanh`."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        text = spelling.source(spelling.network_text(body, init), self.framework)
        Path(path).write_text(text, encoding="utf-8")

    def irtool(self, *arguments, **options):
        return run(*arguments, "--device", self.device, timeout=600, **options)


def _target(framework, kind):
    devices.require(framework, kind)
    return Target(framework, kind)


@pytest.fixture(params=list(itertools.product(devices.FRAMEWORKS, devices.KINDS)), ids="-".join)
def target(request):
    """Each framework on each device."""
    return _target(*request.param)


@pytest.fixture(params=devices.FRAMEWORKS)
def on_cpu(request):
    """For what does not depend on the device."""
    return _target(request.param, "cpu")


@pytest.fixture
def pt():
    return _target("torch", "cpu")


@pytest.fixture
def mind():
    return _target("mindspore", "cpu")
