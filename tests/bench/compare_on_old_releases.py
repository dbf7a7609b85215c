"""Runs every rule's examples and cases on old releases, before and after the default fixes.

Usage: compare_on_old_releases.py PYTHON..., each of an environment with MindSpore, PyTorch or just
NumPy. A case is rewritten with `--to` what that environment has. The new code must give the
values and gradients that the old gives there, or else in an earlier environment where it ran. A
`--from` that names one environment's release must keep that one's results on each later one.
"""

import collections
import functools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import irtool
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import hook_programs, method_cases, upgrade_cases

from rewrite import test_hooks, test_upgrades

WORKER = Path(__file__).resolve().with_name("old_release_worker.py")
PACKAGES = ("mindspore", "torch", "torchvision", "numpy")


def cases():
    """The package that each needs, and its job: the source, and how the worker runs it."""
    for case in test_upgrades.CASES:
        if case.name not in test_upgrades.NOT_RUN:
            package = "torchvision" if "torchvision" in case.body else case.framework
            yield package, (upgrade_cases.source(case.framework, case.body), case.framework)
    for package, _, _, text in upgrade_cases.release_cases():
        yield package, (text, "torch" if package == "torchvision" else package)
    for case in method_cases.CASES:
        yield "mindspore", (method_cases.source_of(case["old"]), "method", case["old"])
    for case in test_hooks.CASES:
        yield "mindspore", (hook_programs.source_of(case.values[0]), "hook")


def releases_of(python):
    listed = subprocess.check_output([python, "-m", "pip", "list", "--format=json"])
    found = {each["name"]: re.match(r"\d+(\.\d+)*", each["version"]) for each in json.loads(listed)}
    return {package: found[package][0] for package in PACKAGES if package in found}


def ordinal(release):
    return [int(part) for part in release.split(".")]


@functools.cache
def depends_on_origin(text, package, release):
    """Most cases do not, and need no rewrite for each pair of releases."""
    rewrite = functools.partial(irtool.rewrite, text, to_versions={"numpy": "2.4"})
    return rewrite(from_versions={package: release}).code != rewrite().code


def comparisons(python, releases):
    """The Pythons for the old code, and the jobs of the old and the new code."""
    target = releases[python]
    for package, job in dict.fromkeys(cases()):
        if package not in target:
            continue
        known = {each: ordinal(had[package]) for each, had in releases.items() if package in had}
        earlier = [each for each in known if known[each] <= known[python]]
        result = irtool.rewrite(job[0], to_versions=target)
        plain = result.code
        if plain != job[0]:
            is_repaired = all(finding.applied for finding in result.findings)
            yield earlier if is_repaired else [python], job, (plain, *job[1:])
        for origin in earlier:
            dated = {package: releases[origin][package]}
            if depends_on_origin(job[0], package, dated[package]):
                new = irtool.rewrite(job[0], from_versions=dated, to_versions=target).code
                if new != plain:
                    yield [origin], job, (new, *job[1:])


def run(python, framework, jobs):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "jobs").write_text(json.dumps(jobs))
        command = [python, WORKER, framework, "jobs", "results"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return dict(zip(jobs, map(json.loads, Path(folder, "results").read_text().splitlines())))


def are_alike(new, old):
    if isinstance(old, dict) and isinstance(new, dict):
        return new.keys() == old.keys() and all(are_alike(new[key], old[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(new) == len(old) and all(map(are_alike, new, old))
    if isinstance(old, float) and isinstance(new, float):
        return np.isclose(new, old, rtol=1e-4, atol=1e-5, equal_nan=True)
    return new == old


def fault_of(new, old):
    for name in sorted(old.keys() - {"errors"}):
        if name not in new:
            return f"{name}: {new['errors'].get(name, new['errors'])}"
        if not are_alike(new[name], old[name]):
            return f"{name}: {str(old[name])[:200]} became {str(new[name])[:200]}"
    return None


def main(*pythons):
    releases = {str(Path(python).absolute()): releases_of(python) for python in pythons}
    wanted = {python: list(comparisons(python, releases)) for python in releases}
    jobs = {python: {} for python in releases}
    for python, pairs in wanted.items():
        for origins, old, new in pairs:
            jobs[python][new] = None
            for origin in origins:
                jobs[origin][old] = None
    results = {
        python: run(python, next(iter(had)), list(jobs[python])) for python, had in releases.items()
    }

    is_wrong = False
    for python, pairs in wanted.items():
        verdicts, experiments = collections.Counter(), collections.Counter()
        for origins, old, new in pairs:
            ran = [each for each in origins if len(results[each][old]) > 1]
            if not ran:
                verdicts["never ran"] += 1
                continue
            # Old releases differ among themselves: 1.10 gives `torch.solve` a wrong gradient.
            faults = {
                each: fault_of(results[python][new], results[each][old])
                for each in ([python] if python in ran else ran)
            }
            origin, fault = min(faults.items(), key=lambda item: bool(item[1]))
            verdicts["WRONG" if fault else "equal" if origin == python else "equal to earlier"] += 1
            experiments.update(results[origin][old].keys() - {"errors"})
            if fault:
                is_wrong = True
                changed = [line for line in new[0].splitlines() if line not in old[0].splitlines()]
                print(f"From {releases[origin]}:", *changed, f"  {fault}", sep="\n")
        print(releases[python], dict(verdicts), dict(experiments))
    return is_wrong


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
