"""Records what MindSpore 2.0 gives for the calls that raise, or mean something else, today.

Run it from the `tests` folder, under Python 3.9 with `mindspore==2.0.0`, `numpy==1.23.5` and
`pillow<10`:

    python -m rewrite.record_mindspore_2_0
"""

import json
import tempfile
from pathlib import Path

import mindspore as ms
from support import importing, method_cases, running


def record(expression, folder):
    cell = importing.load(method_cases.source_of(expression), folder).Net
    inputs = method_cases.inputs_of(expression)
    outputs = running.outputs(cell, inputs, running.EAGER)
    return {
        "outputs": outputs,
        "gradients": running.gradients(cell, inputs, running.EAGER, outputs),
    }


def main():
    assert ms.__version__ == "2.0.0"
    wanted = [c["old"] for c in method_cases.CASES if "raises_today" in c or "from_2_0" in c]
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"{json.dumps(old)}: {json.dumps(record(old, Path(folder)))}" for old in wanted]
    method_cases.RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
