"""Records what the old programs gave, in old_programs.json. Run it in the Python of each old stack.

PyTorch 1.1 had Python 3.6, NumPy 1.16, SciPy 1.1, librosa 0.6 and scikit-image 0.15 beside it, and
1.6 had Python 3.8 and NumPy 1.19.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import cases, upgrade_cases

RESULTS = Path(__file__).resolve().with_name("old_programs.json")

if __name__ == "__main__":
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    programs = cases.read("old_programs")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, fields, body, _ in programs:
            if torch.__version__.startswith(fields["on"] + "."):
                results[name] = upgrade_cases.result_of_program(body)
    lines = [f'"{name}": {json.dumps(value)}' for name, value in sorted(results.items())]
    RESULTS.write_text("{" + ",\n".join(lines) + "}\n")
