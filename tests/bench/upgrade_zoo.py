"""Counts the lines of a corpus whose MindSpore and NumPy names or keywords do not resolve.

Usage: upgrade_zoo.py CORPUS OLD_PYTHON. The corpus is copied. Names are looked up in the installed
packages themselves, by each interpreter, and not in irtool's tables.
"""

import ast
import importlib
import inspect
import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path


def mentions(path):
    """Each is (line, the module that is imported, the attributes after it, a keyword or "")."""
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except SyntaxError:
        return
    bound = {}
    for node in nodes:
        for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
            is_from = isinstance(node, ast.ImportFrom)
            name = ((node.module or "") if is_from else alias.name, alias.name if is_from else "")
            if name[0].split(".")[0] in ("mindspore", "numpy") and alias.name != "*":
                yield alias.lineno, *name, ""
                top = name if is_from or alias.asname else (name[0].split(".")[0], "")
                bound[alias.asname or alias.name.split(".")[0]] = top
    for node in nodes:
        chain, parts = getattr(node, "func", node), []
        while isinstance(chain, ast.Attribute):
            chain, parts = chain.value, [chain.attr, *parts]
        if isinstance(chain, ast.Name) and chain.id in bound and node is not chain:
            module, first = bound[chain.id]
            rest = ".".join([first, *parts]).strip(".")
            yield node.lineno, module, rest, ""
            for keyword in getattr(node, "keywords", ()):
                yield keyword.lineno, module, rest, keyword.arg or ""


def resolves(module, rest, keyword):
    try:
        value = importlib.import_module(module)
        for part in filter(None, rest.split(".")):
            is_there = hasattr(value, part) or not inspect.ismodule(value)
            value = (
                getattr(value, part)
                if is_there
                else importlib.import_module(f"{value.__name__}.{part}")
            )
    except (Exception, SystemExit):
        return False
    function = value.__init__ if inspect.isclass(value) else value
    if not keyword or not inspect.isfunction(function):
        return True
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return True
    return keyword in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def failing(python, names):
    asked = json.dumps(sorted(names))
    answer = subprocess.run(
        [python, __file__], input=asked, capture_output=True, text=True, check=True
    )
    return set(map(tuple, json.loads(answer.stdout.splitlines()[-1])))


def scan(top):
    return [
        (str(path), line, tuple(name))
        for path in top.rglob("*.py")
        for line, *name in mentions(path)
    ]


def irtool(*arguments):
    command = ["irtool", *arguments, "--to", "mindspore=2.10", "--format", "json"]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def measure(top, old_python):
    before = scan(top)
    report = irtool("rewrite", "-w", top)
    changed = set(report["changed"])
    after = [each for each in before if each[0] not in changed]
    after += [(path, line, tuple(name)) for path in changed for line, *name in mentions(Path(path))]
    names = {name for *_, name in before + after}
    on_new, on_old = failing(sys.executable, names), failing(old_python, names)
    left = irtool("check", top)["findings"]
    reported = {(f["path"], n) for f in left for n in range(f["line"], f["end_line"] + 1)}
    # A use of a broken import is reported at the import.
    imports = {
        f["path"] for f in left if f["level"] == "breaks" and f["rule"] == "dataset-transforms"
    }
    for package in ("mindspore", "numpy"):
        gone = {name for name in on_new - on_old if name[0].startswith(package)}
        was, rest = ({(p, n) for p, n, name in each if name in gone} for each in (before, after))
        missed = sorted(rest - reported)
        silent = [each for each in missed if each[0] not in imports]
        print(
            f"{package}: {len(was)} lines, {len(rest)} left, of which {len(missed)} have no finding"
        )
        print(f"  nor at their import: {silent}")
    new = {(p, name) for p, _, name in after if name in on_new} - {
        (p, name) for p, _, name in before
    }
    for path in changed:
        compile(Path(path).read_bytes(), path, "exec")
    print(f"{len(changed)} files changed and compile; newly unresolved: {sorted(new)}")
    print(f"errors: {report['errors']}; a second run changes {irtool('rewrite', top)['changed']}")
    print(Counter(f["rule"] for f in report["findings"] if f["applied"]).most_common())
    return left


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if len(sys.argv) == 1:
        print("\n" + json.dumps([name for name in json.load(sys.stdin) if not resolves(*name)]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(
                sys.argv[1], Path(scratch, "corpus"), ignore=shutil.ignore_patterns(".git")
            )
            measure(copy, sys.argv[2])
