"""Records what the upgrade cases gave on an old release, in old_results.json.

Run it as `record_old_results.py FRAMEWORK OLD_PYTHON`, for MindSpore 2.0 and for PyTorch 1.6.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from support import upgrade_cases

RESULTS = Path(__file__).resolve().with_name("old_results.json")


def record(framework, cases):
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    results[framework] = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for number, (name, body) in enumerate(cases.items()):
            text = upgrade_cases.source(framework, body)
            try:
                value = upgrade_cases.result_of(framework, text, f"{scratch}/case_{number}.py")
                results[framework][name] = json.loads(json.dumps(value))
            except Exception as error:
                print(f"{name}: {error}"[:200], file=sys.stderr)
    parts = [
        f'"{each}": {{\n' + ",\n".join(f'"{k}": {json.dumps(v)}' for k, v in values.items()) + "}"
        for each, values in results.items()
    ]
    RESULTS.write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        record(sys.argv[1], json.load(sys.stdin))
    else:
        from test_upgrades import CASES

        bodies = {c.name: c.meant or c.body for c in CASES if c.framework == sys.argv[1] and c.runs}
        command = [sys.argv[2], Path(__file__).resolve(), sys.argv[1]]
        subprocess.run(command, input=json.dumps(bodies), text=True, check=True)
