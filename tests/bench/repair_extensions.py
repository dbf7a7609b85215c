"""Repairs copies of C++ extensions, counts the sites beside a text search, and compiles CPU files.

Usage: repair_extensions.py REPOSITORY...
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path

import torch

SITE = re.compile(r"\.data<|\.type\(\)")
NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
TOOLKIT = Path("/usr/local/cuda/include")
HEADERS = Path(torch.__file__).with_name("include")


def irtool(*arguments):
    command = ["irtool", *arguments, "--exclude", "*.py", "--format", "json"]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def searched(files):
    """The line of each site that a text search finds outside comments and strings."""
    found = Counter()
    for path in files:
        code = NOT_CODE.sub(lambda match: "\n" * match[0].count("\n"), path.read_text())
        for number, line in enumerate(code.split("\n"), 1):
            found[str(path), number] += len(SITE.findall(line))
    return +found


def seconds(path):
    start = time.perf_counter()
    irtool("check", path)
    return time.perf_counter() - start


def compiled(path, top):
    folders = [
        *(each for each in path.parents if each.is_relative_to(top)),
        path.parent / "../include",
    ]
    system = [HEADERS, HEADERS / "torch/csrc/api/include", sysconfig.get_path("include")]
    command = ["g++", "-std=c++20", "-fsyntax-only", "-Werror=deprecated-declarations", path]
    command += ["-DTORCH_EXTENSION_NAME=extension", *(f"-I{each}" for each in folders)]
    command += [f"-isystem{each}" for each in system]
    if TOOLKIT.exists():  # Some CPU files include CUDA's headers.
        command += [
            f"-isystem{TOOLKIT}",
            "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE",
        ]
    errors = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    return next((line for line in errors.splitlines() if "error" in line), "compiles")


def measure(top):
    files = sorted(each for each in top.rglob("*") if each.suffix in (".cpp", ".cu", ".h", ".cuh"))
    expected = searched(files)
    irtool("check", "--cpp", top)  # Warms the cache.
    times = [seconds(each) for each in files if each.suffix in (".cpp", ".cu")]
    report = irtool("rewrite", "-w", "--cpp", top)
    findings = report["findings"]
    fixed = Counter(
        (each["path"], each["line"])
        for each in findings
        if each["rule"] in ("data", "type") and each["applied"]
    )
    print(
        f"{top.name}: {sum(expected.values())} sites, {sum((expected - fixed).values())} missed, "
        f"{sum((fixed - expected).values())} false; {len(report['changed'])} files changed, "
        f"{len(irtool('rewrite', '--cpp', top)['changed'])} by a second run; {len(times)} units, "
        f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"
    )
    print(" ", dict(Counter((each["rule"], each["applied"]) for each in findings)))
    manual = {each["path"] for each in findings if not each["applied"]}
    for path in files if report["changed"] else ():
        if path.suffix == ".cpp":
            print(f"  {path.name}:", "manual work" if str(path) in manual else compiled(path, top))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for repository in map(Path, sys.argv[1:]):
            measure(shutil.copytree(repository, Path(scratch, repository.name)))
