"""Rewrites a copy of a folder of notebooks, and checks that only their code changed.

    python tests/bench/rewrite_notebooks.py FOLDER [OPTION...]

Where nothing is fixed, the bytes must stay. Elsewhere the notebook must be as valid as it was, and
equal but for `source`. No more lines of its JSON may change than lines of its code.
"""

import difflib
import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import nbformat


def is_valid(text):
    try:
        nbformat.validate(json.loads(text))
    except nbformat.ValidationError:
        return False
    return True


def changed(before, after):
    sides = [each.splitlines(True) for each in (before, after)]
    return sum(line[0] in "+-" for line in list(difflib.unified_diff(*sides, n=0))[2:])


def verdict(before, after, is_fixed):
    if before == after or not is_fixed:
        return "the same bytes" if before == after and not is_fixed else "WRONG: its report"
    if is_valid(before) != is_valid(after):
        return "WRONG: no longer valid"
    books = [json.loads(each) for each in (before, after)]
    code = [["".join(cell.pop("source")) for cell in book["cells"]] for book in books]
    if books[0] != books[1]:
        return "WRONG: more than source changed"
    if changed(before.decode(), after.decode()) > sum(map(changed, *code)):
        return "WRONG: other lines changed"
    return "fixed, and valid" if is_valid(after) else "fixed, and invalid before too"


def main():
    warnings.simplefilter("ignore")
    original, counts = Path(sys.argv[1]), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(original, Path(scratch, "copy"))
        command = [Path(sys.executable).with_name("irtool"), "rewrite", "-w", ".", "--format=json"]
        result = subprocess.run(
            [*command, *sys.argv[2:]], cwd=folder, capture_output=True, check=False
        )
        report = json.loads(result.stdout)
        errors = {each["path"]: each["message"] for each in report["errors"]}
        for path in sorted(each.relative_to(folder) for each in folder.rglob("*.ipynb")):
            texts = [(each / path).read_bytes() for each in (original, folder)]
            found = errors.get(str(path)) or verdict(*texts, str(path) in report["changed"])
            counts[found] += 1
            if found.startswith("WRONG") or str(path) in errors:
                print(path, found)
    for name, count in counts.most_common():
        print(f"{count:5} {name}")


if __name__ == "__main__":
    main()
