"""Writes each fuzz target's first inputs, from the tests' own cases, and a dictionary.

Usage: seeds.py FOLDER, with `tests` on PYTHONPATH.
"""

import json
import random
import re
import sys
from pathlib import Path

from support import cases, spelling, upgrade_cases

PROJECT = Path(__file__).parent.parent.parent
TESTS = PROJECT / "tests"
PATTERNS = [
    "self.relu($X)\nops.relu($X) + 1",
    "$X + $Y\nops.add($Y, $X)",
    "self.a($$$A)\nf(0, $$$A, k=1)",
    "self.relu(self.a($X))\n$X if $X else None",
    "$X.sum(axis=$A)\n-$X[$A]",
]
SYNTAX = "if |else|elif |for |while |try:|except |lambda |del |with |return |yield |not |:=|**|\\\n"
SYNTAX += "|\n    |\n        |\r\n|;| # c\n|f'{|$X|$$$A|import | as |global |match |case |async "


def bodies(path):
    text = (TESTS / path).read_text(encoding="utf-8")
    return re.findall(r"^===? .*\n((?:(?!===? ).*\n)*)", text, re.MULTILINE)


def network(case, framework="mindspore"):
    init, _, body = case.replace("ACT", "nn.ReLU()").rpartition("--\n")
    return spelling.source(
        body if "class " in body else spelling.network_text(body, init), framework
    )


def files_to_rewrite():
    yield from (("cu", network(case.body)) for case in cases.read("hooks"))
    yield from (("u", network("return " + case.name)) for case in cases.read("tensor_methods")[::3])
    yield from (("c", "".join(case.parts.values())) for case in cases.read("projects"))
    for _, framework, _, _, body, _ in upgrade_cases.written_cases():
        yield "cumtn", upgrade_cases.source(framework, body)
    rules = (PROJECT / "docs/rules.md").read_text(encoding="utf-8")
    for body in re.findall(r"^Before.*\n\n((?:    .*\n|\n)+)", rules, re.MULTILINE):
        framework = "torch" if re.search(r"torch|\bF\.", body) else "mindspore"
        yield "cumtn", upgrade_cases.source(framework, "") + "def f(x: Tensor):\n" + body
    for _, _, body, _ in cases.read("retarget"):
        yield "au", "import torch\n" + re.sub("⟦(.*?)→.*?⟧", r"\1", body, flags=re.DOTALL)
    yield from (
        ("c", path.read_text("utf-8")) for path in sorted(TESTS.glob("rewrite/golden/*.in"))
    )


def unit():
    use = {"offset": 1, "owner": 2, "type": "T", "consumers": [1], "partner": 0, "generics": ["=é"]}
    message = {"offset": 3, "text": "a.h"}
    inclusion = {"path": "/a.cc", "hash": 7, "skipped": [{"begin": 0, "end": 2}], "uses": [use]}
    line = {"text": "pass", "path": "/a.cc", "first": 1, "last": 2}
    definition = {"owner": "A", "name": "f", "lines": [line], "mentions": [".g"], "problem": ""}
    return {
        "schema": 1,
        "has_torch": True,
        "inclusions": [{**inclusion, "missing": [message], "errors": [message]}],
        "declared": ["f"],
        "broken_calls": ["g"],
        "definitions": [{**definition, "is_defined": True}],
    }


def main(folder):
    generator = random.Random(0)
    files = list(files_to_rewrite())
    models = bodies("network/awkward_models.txt")
    networks = [network(case, each) for case in models for each in ("mindspore", "torch")]
    seeds = {
        "parse": [text for _, text in files] + networks,
        "rewrite": [f"{letters}\n{text}" for letters, text in files],
        "patterns": [f"{generator.choice(PATTERNS)}\n{text}" for text in networks],
        "edits": [f"{generator.randbytes(4).hex()}\n{text}" for text in networks],
        "helper_json": [json.dumps(unit())],
    }
    for target, texts in seeds.items():
        Path(folder, target).mkdir(parents=True, exist_ok=True)
        for index, text in enumerate(texts):
            Path(folder, target, f"seed-{index}").write_text(text, encoding="utf-8")
    words = {*SYNTAX.split("|"), *re.findall(r"\.?[A-Za-z_]\w{2,30}", " ".join(seeds["parse"]))}
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    Path(folder, "words").write_text("".join(f'"{word}"\n' for word in escaped))


if __name__ == "__main__":
    main(*sys.argv[1:])
