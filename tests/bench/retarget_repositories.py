"""Retargets copies of repositories, and prints each mention of CUDA that has no finding.

Usage: retarget_repositories.py FOLDER... Comments are left out; the rest is for a reader to judge.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import tokenize
from pathlib import Path


def retarget(folder):
    command = ["irtool", "rewrite", "-w", "--pass=retarget", "--retarget=ascend", "--format=json"]
    return json.loads(subprocess.run([*command, folder], capture_output=True, check=True).stdout)


def unreported(path, findings):
    lines = {
        n for f in findings if f["path"] == str(path) for n in range(f["line"], f["end_line"] + 1)
    }
    with path.open("rb") as file:
        for token in tokenize.tokenize(file.readline):
            is_cuda = re.search("cuda|cudnn|nccl", token.string, re.IGNORECASE)
            if is_cuda and token.type != tokenize.COMMENT and token.start[0] not in lines:
                yield token.start[0], " ".join(token.line.split())[:110]


for original in sys.argv[1:]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(original, Path(scratch, "copy"))
        first, second = retarget(copy), retarget(copy)
        edits = sum(each["applied"] for each in first["findings"])
        print(f"{original}: {edits} edits, {len(second['findings'])} reported, ", end="")
        print(f"{len(second['changed'])} files change again")
        for path in sorted(copy.rglob("*.py")):
            for number, line in dict(unreported(path, second["findings"])).items():
                print(f"  {path.relative_to(copy)}:{number}: {line}")
