"""Rewrites a copy of a folder, and checks that it still compiles and that the result is stable.

python tests/bench/rewrite_corpus.py FOLDER COPY [IRTOOL OPTION...]
"""

import json
import shutil
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path


def rewrite(files, options):
    command = [
        sys.executable,
        "-m",
        "irtool",
        "rewrite",
        "-w",
        "--format",
        "json",
        *options,
        *files,
    ]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def main():
    folder, copy, *options = sys.argv[1:]
    shutil.copytree(folder, copy)
    # Naming each file takes in the hidden folders too.
    files = sorted(Path(copy).rglob("*.py"))
    report = rewrite(files, options)
    warnings.simplefilter("ignore")
    for path in files:
        compile(path.read_bytes(), path, "exec")
    assert rewrite(files, options)["changed"] == [], "the second run changed something"

    outcomes = Counter(
        "fixed" if f["applied"] else f["fix"] or "no fix" for f in report["findings"]
    )
    print(f"{report['files']} files, {len(report['changed'])} changed, {dict(outcomes)}")
    print("Every file compiles, and a second run changes nothing.")


if __name__ == "__main__":
    main()
