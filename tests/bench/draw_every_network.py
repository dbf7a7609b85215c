"""Draws every network class under some folders from source alone, and has `dot` lay each out.

    python tests/bench/draw_every_network.py FOLDER...

A network class is one at the top of a file that defines `forward` or `construct`, and is no
autograd Function.
"""

import ast
import collections
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def networks_in(folder):
    for path in sorted(Path(folder).rglob("*.py")):
        for node in ast.parse(path.read_bytes()).body:
            if not isinstance(node, ast.ClassDef):
                continue
            names = {getattr(part, "name", "") for part in node.body}
            is_function = any(ast.unparse(base).endswith("Function") for base in node.bases)
            if names & {"forward", "construct"} and not is_function:
                yield f"{path}:{node.name}"


def draw(model):
    start = time.perf_counter()
    drawn = subprocess.run(["irtool", "graph", model], capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if drawn.returncode:
        return "refused" if drawn.returncode == 2 else "crashed", seconds, drawn.stderr
    laid = subprocess.run(["dot", "-Tplain"], input=drawn.stdout, capture_output=True, check=False)
    if laid.returncode or laid.stderr:
        return "rejected by dot", seconds, laid.stderr
    return "partly unresolved" if b"unresolved" in drawn.stdout else "resolved", seconds, b""


def main():
    for folder in sys.argv[1:]:
        models = list(networks_in(folder))
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(draw, models))
        for model, (verdict, _, message) in zip(models, results):
            if "resolved" not in verdict:
                print(f"{model}: {verdict}: {message.decode()[-200:].strip()}")
        seconds, slowest = max((result[1], model) for model, result in zip(models, results))
        verdicts = dict(collections.Counter(result[0] for result in results))
        print(f"{folder}: {verdicts}; slowest {seconds:.2f} s, {slowest}", flush=True)


if __name__ == "__main__":
    main()
