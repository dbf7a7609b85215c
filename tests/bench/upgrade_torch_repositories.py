"""Upgrades five old PyTorch repositories, beside TorchFix, and verifies a model of each.

Usage: upgrade_torch_repositories.py FOLDER OLD_PYTHON NEW_PYTHON TORCHFIX. FOLDER holds the
repositories under the names below. Both interpreters need their dependencies. OLD_PYTHON has
PyTorch 1.6, or 1.2 for first-order-model, whose results changed after that release.
"""

import collections
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

POINTS = '{"value": torch.rand(2, 3, 2) - 0.5}'
# The release that each was written for, a model, and its inputs.
REPOSITORIES = {
    "ssd.pytorch": ("0.3", "ssd.py:build_ssd('train')", "torch.rand(1, 3, 300, 300)"),
    "pytorch-semseg": (
        "0.4",
        "ptsemseg/models/frrn.py:frrn(3, 'A')",
        "torch.rand(2, 3, 64, 64)",
    ),
    "first-order-model": (
        "1.0",
        "modules/generator.py:OcclusionAwareGenerator(3, 3, 8, 16, 2, 1, True, "
        "dict(block_expansion=8, num_blocks=2, max_features=16))",
        f"(torch.rand(2, 3, 32, 32), {POINTS}, {POINTS})",
    ),
    "hifi-gan": ("1.4", "models.py:DiscriminatorP(3)", "torch.rand(1, 1, 512)"),
    "timm-0.3.2": ("1.6", "timm/models/resnet.py:resnet18()", "torch.rand(2, 3, 64, 64)"),
}


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def changed_lines(old, new):
    diff = run("diff", "-r", "-x", "__pycache__", old, new).stdout
    return len(re.findall("^> ", diff, re.MULTILINE))


def main(folder, old_python, new_python, torchfix):
    for name, (release, model, inputs) in REPOSITORIES.items():
        with tempfile.TemporaryDirectory() as scratch:
            old = Path(folder, name).resolve()
            ours, theirs = (shutil.copytree(old, Path(scratch, each)) for each in ("a", "b"))
            options = "--from", f"torch={release}", "--format", "json"
            findings = json.loads(run("irtool", "rewrite", "-w", ours, *options).stdout)["findings"]
            found = re.findall(r"TOR\d+", run(torchfix, "--select=ALL", theirs).stdout)
            run(torchfix, "--select=ALL", "--fix", theirs)
            print(name, changed_lines(old, ours), "and", changed_lines(old, theirs), "lines")
            print("  irtool", collections.Counter((each["rule"], each["fix"]) for each in findings))
            print("  TorchFix", collections.Counter(found))
            for label, new in ("untouched", old), ("irtool", ours), ("TorchFix", theirs):
                sides = f"{old}/{model}", f"{new}/{model}"
                pythons = "--old-python", old_python, "--python", new_python
                result = run("irtool", "verify", *sides, "--inputs", inputs, "--partial", *pythons)
                print(f"  {label}: status {result.returncode}", flush=True)
                if result.returncode:
                    print((result.stdout + result.stderr)[-600:])


if __name__ == "__main__":
    main(*sys.argv[1:])
