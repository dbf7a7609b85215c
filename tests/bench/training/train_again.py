"""Trains old repositories for two steps: on their own stack, and today before and after irtool.

    python tests/bench/training/train_again.py REPOSITORIES STACKS WORK [NAME...] [--held-out]

REPOSITORIES has a git folder OWNER+NAME for each recipe, and STACKS a virtual environment for each
name in TODAY, with what the repositories import. WORK keeps the copies, logs and results; a side
that has a result there is not run again, except the rewritten one.
This script needs NumPy 1 and Pillow.
"""

import argparse
import contextlib
import importlib
import json
import math
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from recipe import RECIPES

HERE = Path(__file__).resolve().parent
TODAY = {"torch1.1": "today", "torch1.6": "today", "mindspore2.0": "mindspore2.10"}
SIDES = ("old", "untouched", "rewritten")
# Further sides, for `--sides`. They move nothing off CUDA, so they keep the pretence of a card.
PEERS = {
    "torchfix": ["torchfix", "--select=ALL", "--fix"],
    "ruff": ["ruff", "check", "--isolated", "--no-cache", "--select=NPY,UP", "--fix"],
}
SECONDS = 400


def check_out(recipe, repositories, top):
    owner, name, *folder = recipe.source.split("/")
    shutil.rmtree(top, ignore_errors=True)
    top.mkdir(parents=True)
    tree = f"{recipe.commit}:{'/'.join(folder)}"
    git = ["git", "--git-dir", repositories / f"{owner}+{name}", "--work-tree", top]
    environment = {**os.environ, "GIT_INDEX_FILE": str(top.with_suffix(".index"))}
    subprocess.run([*git, "read-tree", tree], env=environment, check=True)
    # This goes on past the large files that a mirror may lack, which `git archive` does not.
    subprocess.run(
        [*git, "checkout-index", "-a"], env=environment, capture_output=True, check=False
    )


def rewrite(recipe, top):
    """Returns the findings that are left."""
    package, release = re.fullmatch(r"([a-z]+)(.*)", recipe.stack).groups()
    options = [top, "--from", f"{package}={release}", "--format", "json"]
    if package == "torch":
        options += ["--retarget", "any"]
    done = subprocess.run(["irtool", "rewrite", "-w", *options], capture_output=True, check=False)
    (top.parent / "rewrite.json").write_bytes(done.stdout + done.stderr)
    left = subprocess.run(["irtool", "check", *options], capture_output=True, check=False)
    return json.loads(left.stdout)["findings"]


def run(command, top, environment, log):
    with log.open("a") as output:
        process = subprocess.Popen(
            command,
            cwd=top,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(SECONDS)
    with contextlib.suppress(ProcessLookupError):  # A loader's workers outlive the probe's exit.
        os.killpg(process.pid, signal.SIGKILL)
    return process.wait() == 0


def train(recipe, side, stacks, top):
    log, outcome = top.with_suffix(".log"), top.with_suffix(".probe")
    log.unlink(missing_ok=True)
    outcome.unlink(missing_ok=True)
    if side == "old":
        shutil.rmtree(top.parent / "tape", ignore_errors=True)
    python = stacks / (recipe.stack if side == "old" else TODAY[recipe.stack]) / "bin/python"
    environment = {
        **os.environ,
        "OMP_NUM_THREADS": "1",
        "MPLBACKEND": "agg",
        "PYTHONHASHSEED": "0",
        "PYTHONUNBUFFERED": "1",
        "PROBE": re.match("[a-z]+", recipe.stack)[0] + "_probe",
        "PROBE_SIDE": side,
        "PROBE_TAPE": str(top.parent / "tape"),
        "PROBE_OUTCOME": str(outcome),
        **(recipe.environment or {}),
    }
    environment["PYTHONPATH"] = f"{HERE / 'probes'}:{environment.get('PYTHONPATH', '')}"
    all(run([python, *each], top, environment, log) for each in recipe.prepare(top))
    result = json.loads(outcome.read_text()) if outcome.exists() else {"steps": 0, "loss": None}
    text = log.read_text(errors="replace").partition("Exception ignored in atexit")[0]
    frames = re.findall(r'File "([^"<]+)", line (\d+)', text)
    frames = [(str(top / path), int(line)) for path, line in frames if (top / path).is_file()]
    result["frames"] = [each for each in frames if each[0].startswith(f"{top}/")]
    errors = re.findall(r"^[\w.]*(?:Error|Exception)\b.*", text, re.MULTILINE)
    result["error"] = errors[-1] if errors else ""
    result["trains"] = result["steps"] >= 2 and result.get("finished", False)
    return result


def measure(name, side, arguments):
    recipe, top = RECIPES[name], arguments.work / name / side
    kept = top.with_suffix(".json")
    if kept.exists() and side != "rewritten" and not arguments.again:
        return json.loads(kept.read_text())
    check_out(recipe, arguments.repositories, top)
    findings = rewrite(recipe, top) if side == "rewritten" else []
    if side in PEERS:
        subprocess.run([*PEERS[side], top], capture_output=True, check=False)
    result = train(recipe, side, arguments.stacks, top)
    lines = {(f["path"], n) for f in findings for n in range(f["line"], f["end_line"] + 1)}
    result["had_finding"] = any(each in lines for each in result["frames"][-1:])
    kept.write_text(json.dumps(result))
    return result


def agree(old, new):
    return None not in (old, new) and math.isclose(old, new, rel_tol=1e-3, abs_tol=1e-6)


def describe(side, result):
    if result["trains"]:
        return f"  {side}: trains, first loss {result['loss']}"
    path, line = (result["frames"] or [("", 0)])[-1]
    finding = ", which has a finding" if result["had_finding"] else ""
    return f"  {side}: fails at {path}:{line}{finding}: {result['error'][:200]}"


def summarise(results):
    broken = [each for each in results if each["old"]["trains"] and not each["untouched"]["trains"]]
    mended = [each for each in broken if each["rewritten"]["trains"]]
    trained = [each for each in results if each["old"]["trains"] and each["rewritten"]["trains"]]
    left = [each["rewritten"] for each in results if not each["rewritten"]["trains"]]
    equal = sum(agree(each["old"]["loss"], each["rewritten"]["loss"]) for each in trained)
    print(f"{len(broken)} of {len(results)} fail today, and {len(mended)} of those train again.")
    print(f"The first loss agrees in {equal} of the {len(trained)} that train after the rewrite.")
    print(f"{sum(each['had_finding'] for each in left)} of {len(left)} failures have a finding.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("repositories", "stacks", "work"):
        parser.add_argument(folder, type=lambda path: Path(path).resolve())
    parser.add_argument("names", nargs="*")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--sides", type=lambda text: text.split(","), default=SIDES)
    parser.add_argument("--again", action="store_true", help="also run sides that have a result")
    arguments = parser.parse_args()
    for path in sorted(HERE.glob("recipes_*.py")):
        importlib.import_module(path.stem)
    chosen = [name for name, each in RECIPES.items() if each.held_out == arguments.held_out]
    results = []
    for name in arguments.names or chosen:
        results.append({side: measure(name, side, arguments) for side in arguments.sides})
        print(name, *(describe(*each) for each in results[-1].items()), sep="\n", flush=True)
    if set(arguments.sides) == set(SIDES):
        summarise(results)


if __name__ == "__main__":
    main()
