"""Upgrades zoo projects, and verifies one Cell of each against MindSpore 2.0.

Usage: verify_zoo_cells.py ZOO OLD_PYTHON [PART_OF_A_PATH...]. zoo_cells.txt has the files in the
order in which they were drawn, each with a Cell that has a `breaks` finding, and its inputs.
"""

import collections
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# `f` gives floats of a shape, `i` integers below its first argument, and `boxes` so many boxes.
INPUTS = """(lambda f, i, boxes: ({},))(
    lambda *shape: Tensor(np.random.rand(*shape), ms.float32),
    lambda high, *shape: Tensor(np.random.randint(0, high, shape), ms.int32),
    lambda count: Tensor(np.random.rand(count, 4) * 8 + [0, 0, 16, 16], ms.float32))"""


def verdict_of(zoo, old_python, path, model, inputs):
    parts = Path(path).parts
    depth = parts.index("src") if "src" in parts else 3
    project, inner = Path(zoo, *parts[:depth]), Path(*parts[depth:])
    model = model.replace("(N(", "(__import__('types').SimpleNamespace(").replace(
        " N(", " __import__('types').SimpleNamespace("
    )
    with tempfile.TemporaryDirectory() as scratch:
        new = shutil.copytree(project, Path(scratch, project.name))
        upgrade = ["irtool", "rewrite", "-w", "--from", "mindspore=2.0", new]
        subprocess.run(upgrade, capture_output=True, check=False)
        sides = [f"{top / inner}:{model}" for top in (project, new)]
        options = ["--inputs", INPUTS.format(inputs), "--old-python", old_python]
        command = [
            "irtool",
            "verify",
            *sides,
            *options,
            "--partial",
            "--timeout",
            "400",
            "--format",
            "json",
        ]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return "pass", []
    if not result.stdout:
        command = ["irtool", "run", sides[0], *options[:2], "--python", old_python]
        runs = subprocess.run(command, capture_output=True, check=False).returncode == 0
        errors = [line for line in result.stderr.splitlines() if line.startswith("irtool:")]
        return "fail" if runs else "does not run on 2.0", errors
    checks = [each for each in json.loads(result.stdout)["checks"] if each["status"] != "equal"]
    return "fail", ["{name}, {mode}, training={training}: {message}".format(**c) for c in checks]


def main(zoo, old_python, *wanted):
    verdicts = collections.Counter()
    for line in Path(__file__).with_name("zoo_cells.txt").read_text().splitlines():
        path, *call = line.split(" | ")
        if call and any(part in path for part in wanted or [""]):
            verdict, details = verdict_of(Path(zoo).resolve(), old_python, path, *call)
            verdicts[verdict] += 1
            print(f"{verdict}: {path}", *details, sep="\n    ", flush=True)
    print(dict(verdicts))


if __name__ == "__main__":
    main(*sys.argv[1:])
