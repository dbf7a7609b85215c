"""Times `irtool rewrite` beside its peers, one thread each, on folders and on a file of each.

Usage: compare_with_peers.py FOLDER... It needs GNU time, and on the PATH `irtool` and what
`pip install ruff ast-grep-cli torchfix` gives. A peer that is missing is left out.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
IRTOOL = ["irtool", "rewrite", "-j1"]
PATTERN = ["-p", "$A[$B] = $A[$B] + $C", "-r", "$A[$B] += $C"]
NATIVE = {
    "irtool": IRTOOL,
    "Ruff": ["ruff", "check", "--no-cache", "--isolated", "--select", "NPY201"],
    "reading": ["sh", "-c", 'find "$0" -name "*.py" -exec wc -l {} +'],
}
AST_GREP = ["ast-grep", "run", "--lang", "python", "-j1", *PATTERN]
PARSE = "import libcst, sys\nfor path in sys.argv[1:]: libcst.parse_module(open(path, 'rb').read())"
# These take minutes for a whole folder, so they get a sample of it.
SAMPLED = {"LibCST": [sys.executable, "-c", PARSE], "TorchFix": ["torchfix", "-j1", "--select=ALL"]}
SAMPLE_FILES = 50


def measure(command):
    """CPU seconds and wall seconds."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env={**os.environ, "RAYON_NUM_THREADS": "1"}, **QUIET)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{command[0]} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, wall


def compare(path, rounds):
    # The tools take turns, and the first round only warms the file cache.
    runs = [[measure([*tool, path])[0] for tool in NATIVE.values()] for _ in range(rounds + 1)]
    return dict(zip(NATIVE, map(statistics.median, zip(*runs[1:]))))


def show(times):
    for name, seconds in times.items():
        print(f"  {name:9}{seconds * 1000:10.1f} ms CPU{seconds / times['Ruff']:8.2f} of Ruff's")


def size_of(files):
    return sum(path.stat().st_size for path in files)


def slow_peers(folder, files):
    """The Python ones are scaled up from their sample, less their start."""
    if shutil.which("ast-grep"):
        yield "ast-grep", measure([*AST_GREP, folder])[0]
    sample = random.Random(0).sample(files, min(SAMPLE_FILES, len(files)))
    smallest = min(files, key=lambda path: path.stat().st_size)
    for name, tool in SAMPLED.items() if shutil.which("torchfix") else ():
        seconds = measure([*tool, *sample])[0] - measure([*tool, smallest])[0]
        yield name, seconds * size_of(files) / size_of(sample)


def threads_and_memory(folder):
    # Shared cores are seldom worth two. Two separate runs at once show what these are worth.
    pair = ["sh", "-c", '"$@" & "$@"; wait', "sh", *IRTOOL, folder]
    commands = [[*IRTOOL, folder], [*IRTOOL, "-j2", folder], pair]
    runs = [[measure(command)[1] for command in commands] for _ in range(10)]
    one, two, both = map(min, zip(*runs))
    command = ["time", "-f", "%M", *IRTOOL, folder]
    peak = int(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1])
    print(f"  irtool peaks at {peak / 1024:.0f} MiB; two threads are {one / two:.2f} times as fast")
    print(f"  two separate runs at once are {2 * one / both:.2f} times as fast as in turn")


def nearest_to_500_lines(folder, files):
    """Among the files that irtool changes, if there are any."""
    command = [*IRTOOL, "--format", "json", folder]
    changed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["changed"]
    lines = {path: path.read_bytes().count(b"\n") for path in map(Path, changed or files)}
    return min(sorted(lines.items()), key=lambda item: abs(item[1] - 500))


def main(folders):
    for folder in folders:
        files = sorted(Path(folder).rglob("*.py"))
        print(f"{folder} ({len(files)} files, {size_of(files) / 1e6:.1f} MB)")
        show({**compare(folder, rounds=21), **dict(slow_peers(folder, files))})
        threads_and_memory(folder)
        path, lines = nearest_to_500_lines(folder, files)
        print(f"{path} ({lines} lines)")
        show(compare(path, rounds=51))


if __name__ == "__main__":
    main(sys.argv[1:])
