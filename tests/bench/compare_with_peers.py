"""Times `irtool rewrite` beside Ruff, one thread each, on folders and on 500-line files.

    python tests/bench/compare_with_ruff.py FOLDER...

Both programs are taken from the environment of the Python that runs this.
"""

import argparse
import json
import os
import statistics
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

SCRIPTS = Path(sysconfig.get_path("scripts"))
COMMANDS = {
    "irtool": [SCRIPTS / "irtool", "rewrite", "-j1"],
    "ruff": [SCRIPTS / "ruff", "check", "--no-cache", "--isolated", "--select", "NPY201"],
}
SAMPLE = Path(__file__).parent.parent.parent / "samples" / "model.py"


def measure(command):
    """CPU seconds, wall seconds and peak MiB. The peak is never below this script's own."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start = time.perf_counter()
    process = subprocess.Popen(command, env={**os.environ, "RAYON_NUM_THREADS": "1"}, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{command[0]} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024


def compare(label, path, rounds):
    # The tools take turns, and the first round only warms the file cache.
    runs = [[measure([*command, path]) for command in COMMANDS.values()] for _ in range(rounds + 1)]
    medians = [list(map(statistics.median, zip(*tool))) for tool in zip(*runs[1:])]
    print(f"{label}: irtool takes {medians[0][0] / medians[1][0]:.2f} of Ruff's CPU time")
    for name, (cpu, wall, peak) in zip(COMMANDS, medians):
        print(f"  {name:8}{cpu * 1000:9.1f} ms CPU{wall * 1000:9.1f} ms wall{peak:7.0f} MiB")


def nearest_to_500_lines(folder):
    """Among the files that irtool changes, if there are any."""
    command = [*COMMANDS["irtool"], "--format", "json", folder]
    changed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["changed"]
    lines = {
        path: path.read_bytes().count(b"\n") for path in map(Path, changed or folder.rglob("*.py"))
    }
    return min(sorted(lines.items()), key=lambda item: abs(item[1] - 500))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    for folder in parser.parse_args().folders:
        sizes = [path.stat().st_size for path in folder.rglob("*.py")]
        compare(f"{folder} ({len(sizes)} files, {sum(sizes) / 1e6:.1f} MB)", folder, rounds=7)
        path, lines = nearest_to_500_lines(folder)
        compare(f"{path} ({lines} lines)", path, rounds=51)

    # Copies of the sample, so that both passes have fixes to make all through the file.
    sample = SAMPLE.read_text()
    copies = range(500 // sample.count("\n") + 1)
    text = "".join(sample.replace("Pool", f"Pool{i}").replace("clip", f"clip{i}") for i in copies)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "model.py"
        path.write_text(text)
        compare(f"copies of the sample ({len(text.splitlines())} lines)", path, rounds=51)


if __name__ == "__main__":
    main()
