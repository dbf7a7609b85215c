"""Generates networks with a hook among aliases, branches and loops, and runs what irtool moves."""

import os
import random

import irtool
import pytest
from support import importing, running
from support.hook_programs import gradient, source_of

NAMES = ["a", "b", "c"]
TESTS = [
    "self.on",
    "self.off",
    "self.training",
    "flag",
    "not flag",
    "x.sum() > 0",
    "a.ndim == 1",
    "b.sum() > 0",
]
VALUES = [
    *["{0} * 2", "{0} * 3 + {1}", "{0} + {1} * 2"] * 3,
    "{0}",
    "triple({0})",
    "same({0})",
    "self.identity({0})",
    "self.block({0})",
    "{0} if self.on else {1} * 2",
    "({0} * 2, {1})[1]",
]
COUNT = int(os.environ.get("IRTOOL_RANDOM_PROGRAMS", "60"))


def block(generator, depth):
    lines = []
    for _ in range(generator.randint(1, 3) if depth else generator.randint(3, 5)):
        kind = generator.random()
        if depth < 2 and kind < 0.3:
            headers = generator.choice([["if {}:"], ["if {}:", "else:"], ["if {}:", "elif {}:"]])
            for header in ["for _ in range(2):"] if kind < 0.07 else headers:
                lines.append(header.format(generator.choice(TESTS)))
                lines += ["    " + line for line in block(generator, depth + 1)]
        elif depth and kind < 0.33:
            return [*lines, "return out + a"]
        elif kind < 0.38:
            lines.append("flag = not flag")
        else:
            value = generator.choice(VALUES).format(*generator.choices(NAMES, k=2))
            target = generator.choice([*NAMES, "out"])
            lines.append(f"out = out + ({value})" if target == "out" else f"{target} = {value}")
    return lines


def program(generator):
    lines = [*block(generator, 0), "return out + a * 5 + b * 7 + c * 11"]
    place = generator.choice(
        [i for i, line in enumerate(lines) if not line.lstrip().startswith("el")]
    )
    indent = lines[place][: -len(lines[place].lstrip())]
    lines.insert(place, f"{indent}{generator.choice(NAMES)}.register_hook(f)")
    start = ["flag = True", "out = x * 0", "a = x * 2", "b = x * 3", "c = x * 4"]
    return source_of("\n".join(start + lines))


@pytest.mark.parametrize("seed", range(COUNT))
def test_moved_hook_gives_the_eager_gradient_in_both_modes(seed, tmp_path):
    generator = random.Random(seed)
    while True:
        source = program(generator)
        fixed = irtool.rewrite(source).code
        if fixed != source:
            break
    assert irtool.rewrite(fixed).code == fixed
    expected = gradient(importing.load(source, tmp_path), running.EAGER)
    module = importing.load(fixed, tmp_path)
    assert gradient(module, running.EAGER) == pytest.approx(expected), fixed
    assert gradient(module, running.GRAPH) == pytest.approx(expected), fixed
