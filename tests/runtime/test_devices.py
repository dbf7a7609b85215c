"""`irtool devices`, and how the other commands choose one."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from support import devices
from support.program import run

FIELDS = [
    "framework",
    "version",
    "kind",
    "index",
    "name",
    "memory",
    "capability",
    "usable",
    "reason",
]


def test_each_device_is_described_or_explained():
    result = run("devices", "--format", "json")
    assert (result.status, result.json["schema"]) == (0, 1)
    assert {row["framework"] for row in result.json["devices"]} == set(devices.FRAMEWORKS)
    for row in result.json["devices"]:
        assert list(row) == FIELDS
        assert (row["name"] and row["version"]) if row["usable"] else row["reason"]


def test_an_interpreter_without_frameworks_says_what_to_install(pt):
    venv.create("bare")
    listed = run("devices", "--python", "bare/bin/python")
    assert listed.status == 0
    assert "pip install torch" in listed.out
    assert "pip install mindspore" in listed.out
    pt.write("net.py", "return x")
    result = run("run", "net.py", "--input", "2", "--python", "bare/bin/python")
    assert result.status == 2
    assert "pip install torch" in result.err
    assert "cannot run nowhere" in run("run", "net.py", "--python", "nowhere").err


def test_an_absent_device_is_an_error(on_cpu):
    on_cpu.write("net.py", "return x")
    result = run("run", "net.py", "--input", "2", "--device", "gpu:99")
    assert (result.status, result.out) == (2, "")
    assert "there is no device gpu:99" in result.err


def test_mindspore_gets_its_device_before_the_file_runs(mind):
    Path("net.py").write_text("from block import Net as Block\nclass Net(Block): pass\n")
    mind.write("block.py", "return x + NOISE")
    with open("block.py", "a") as file:
        file.write(
            "import mindspore\nprint('seed', mindspore.get_seed())\nNOISE = ops.ones(2) * 2\n"
        )
    environment = {**os.environ, "DEVICE_ID": "3"}
    result = mind.irtool("run", "net.py", "--input", "2", "--seed", "5", env=environment)
    assert (result.status, "seed 5" in result.err) == (0, True), result.err


def test_auto_passes_over_excluded_devices(pt):
    pt.write("net.py", "return x")
    for excluded, status, words in (
        ("gpu,ascend", 0, "on cpu"),
        ("cpu,gpu,ascend", 2, "no device"),
    ):
        environment = {**os.environ, "IRTOOL_DEVICE_EXCEPT_FOR": excluded}
        result = run("run", "net.py", "--input", "2", env=environment)
        assert result.status == status
        assert words in result.out + result.err


def test_everything_is_placed_on_a_backend_named_npu(pt):
    if devices.count("torch", "ascend"):
        pytest.skip("the real backend has the name")
    script = Path(__file__).with_name("npu_placement.py")
    environment = {**os.environ, "IRTOOL_DEVICE_EXCEPT_FOR": ""}
    printed = subprocess.check_output([sys.executable, script], text=True, env=environment)
    assert printed.splitlines() == [
        "auto: ascend:0",
        "left on the CPU: True",
        "placed: [1] npu:1 ascend:1",
        "inside: [False, False] 7",
        "after: [True, False] 1",
        "compile: True",
    ]
