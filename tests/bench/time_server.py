"""Types into a file, and times how soon the findings follow, for `irtool server` and `ruff server`.

    PYTHONPATH=tests python tests/bench/time_server.py FILE [EDITS] [--pause=SECONDS]

The keys spell a statement on a new line before the last `return x`, and then delete it again.
"""

import asyncio
import os
import re
import statistics
import sys
import time
from pathlib import Path

from support.editor import at, started
from support.program import PROGRAM

STATEMENT = "scores = x.transpose(1, 2).softmax(dim=-1) * self.scale"


def megabytes(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


async def measure(program, path, edits, pause):
    async with started(program) as editor:
        start = time.perf_counter()
        uri = editor.open(path)
        await editor.findings(uri)
        first, times, memory = time.perf_counter() - start, [], []
        lines = editor.documents[uri].lines
        line = max(i for i, each in enumerate(lines) if each.startswith(" " * 8 + "return x"))
        editor.type(uri, at(line, 0), " " * 8 + "\n")
        await editor.findings(uri)
        for index in range(edits):
            step = index % (2 * len(STATEMENT))
            column = 8 + min(step, 2 * len(STATEMENT) - step - 1)
            start = time.perf_counter()
            if step < len(STATEMENT):
                editor.type(uri, at(line, column), STATEMENT[step])
            else:
                editor.type(uri, at(line, column), "", at(line, column + 1))
            await editor.findings(uri)
            times.append(1000 * (time.perf_counter() - start))
            if (index + 1) % 100 == 0 and program == PROGRAM:
                await editor.hints(uri)
            if (index + 1) % (edits // 5) == 0:
                memory.append(f"{megabytes(editor._server.pid):.1f}")
            await asyncio.sleep(pause)
        cuts = statistics.quantiles(times, n=100)
        print(f"{program.name}: {len(lines)} lines, first findings in {1000 * first:.0f} ms")
        print(f"  median {cuts[49]:.1f} ms, 95th percentile {cuts[94]:.1f} ms")
        print(f"  MB after each fifth of the edits: {', '.join(memory)}")


def main():
    words = [each for each in sys.argv[1:] if not each.startswith("--")]
    pause = next((float(each[8:]) for each in sys.argv if each.startswith("--pause=")), 0)
    path = Path(words[0]).resolve()
    os.chdir(path.parent)
    for program in (PROGRAM, PROGRAM.with_name("ruff")):
        asyncio.run(measure(program, path, int(words[1]) if words[1:] else 1000, pause))


if __name__ == "__main__":
    main()
