"""The one list of devices that the runtime tests run on."""

import functools
import os

import pytest

from support.program import run

FRAMEWORKS = ("mindspore", "torch")
KINDS = ("cpu", "gpu", "ascend")


@functools.cache
def _found():
    return run("devices", "--format", "json").json["devices"]


def require(framework, kind):
    """Skips the test, with the reason, unless that device is to be used."""
    if kind in os.environ.get("IRTOOL_DEVICE_EXCEPT_FOR", "").split(","):
        pytest.skip(f"IRTOOL_DEVICE_EXCEPT_FOR leaves out {kind}")
    rows = [row for row in _found() if row["framework"] == framework]
    row = next((row for row in rows if row["kind"] == kind), rows[0])
    if not row["usable"]:
        pytest.skip(row["reason"])


def count(framework, kind):
    return sum(
        row["usable"] for row in _found() if (row["framework"], row["kind"]) == (framework, kind)
    )
